//! Codex's rollouts: one file for each thread, a subagent's beside its parent's.

use std::collections::{BTreeMap, HashMap};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::reader;
use crate::hosts::ReadOptions;
use crate::hosts::transcript::{Transcript, TranscriptFiles};
use crate::model::Context;
use crate::model::ContextUsage;
use crate::model::HostId;
use crate::util::json::Json;
use crate::util::jsonl::{self, ReadProblems};
use crate::util::time::{HOUR, Time};
use crate::util::{files, text};

pub struct Files {
    pub id: String,
    pub parent: Option<String>,
    pub threads: Vec<(String, PathBuf)>,
    /// A thread that was reverted has several files. Oldest first.
    rollouts: Vec<PathBuf>,
}

/// What a rollout's first record says about it.
#[derive(Default)]
pub struct Header {
    pub id: String,
    /// For a subagent, the thread above it.
    pub parent: Option<String>,
    started: Option<Time>,
    pub context: Context,
}

impl Header {
    pub fn of(record: Json) -> Self {
        let meta = if record.get("payload").exists() {
            record.get("payload")
        } else {
            record
        };
        let (id, source) = (
            meta.get("id").string().unwrap_or_default(),
            meta.get("source").get("subagent"),
        );
        let parents = [
            meta.get("session_id"),
            meta.get("parent_thread_id"),
            source.get("thread_spawn").get("parent_thread_id"),
        ];
        let parent = parents
            .into_iter()
            .filter_map(Json::string)
            .find(|parent| *parent != id)
            .unwrap_or_default();
        let originator = meta.get("originator").tag();
        let context = Context {
            host_version: meta.get("cli_version").string(),
            cwd: meta.get("cwd").string(),
            branch: meta.get("git").get("branch").string(),
            unattended: (!originator.is_empty()).then(|| {
                text::contains_any(originator, &["exec", "sdk"])
                    || meta.get("thread_source").is("automation")
            }),
            ..Default::default()
        };
        let parent =
            (source.exists() || meta.get("thread_source").is("subagent")).then_some(parent);
        Self {
            id,
            parent,
            started: Time::from_rfc3339(meta.get("timestamp").tag()),
            context,
        }
    }

    fn read(path: &Path) -> Self {
        let mut header = Self::default();
        jsonl::read(path, |record, line| {
            // Line 2 of a subagent's file is its parent's header, so only line 1 counts.
            if is_header(record)
                && (line == 1 || id_in_name(path).is_none_or(|id| Self::of(record).id == id))
            {
                header = Self::of(record);
            }
            ControlFlow::Break(())
        });
        if header.id.is_empty() {
            header.id = id_in_name(path).unwrap_or(stem(path)).to_owned();
        }
        header
    }
}

fn stem(path: &Path) -> &str {
    files::name(path)
        .trim_end_matches(".zst")
        .trim_end_matches(".jsonl")
}

fn id_in_name(path: &Path) -> Option<&str> {
    let start = "rollout-2026-01-01T00-00-00-".len();
    stem(path)
        .get(start..start + 36)
        .filter(|id| text::is_uuid(id.as_bytes()))
}

impl Files {
    pub fn discover(home: &Path, since: Option<Time>, problems: &mut ReadProblems) -> Vec<Self> {
        let mut by_name = BTreeMap::new();
        for folder in ["sessions", "archived_sessions"]
            .map(|name| home.join(name))
            .iter()
            .filter(|folder| folder.exists())
        {
            for found in files::walk(folder) {
                match found {
                    // The plain file sorts first, and wins over its compressed twin.
                    Ok(path) if is_rollout(&path) => {
                        by_name.entry(stem(&path).to_owned()).or_insert(path);
                    }
                    Ok(_) => {}
                    Err(error) => problems.unreadable(folder, error),
                }
            }
        }
        let headers_since = |paths: &mut Vec<PathBuf>, since| -> Vec<(Header, PathBuf)> {
            let recent: Vec<_> = paths
                .extract_if(.., |path| files::modified(path) >= since)
                .collect();
            recent
                .into_par_iter()
                .map(|path| (Header::read(&path), path))
                .collect()
        };
        let mut paths: Vec<_> = by_name.into_values().collect();
        let mut headers = headers_since(&mut paths, since);
        // A recent session may have had subagents, or earlier files, before the period began.
        if let Some(earliest) = headers
            .iter()
            .filter_map(|(header, _)| header.started)
            .min()
        {
            headers.splice(..0, headers_since(&mut paths, Some(earliest)));
        }
        Self::group(headers)
    }

    fn group(headers: Vec<(Header, PathBuf)>) -> Vec<Self> {
        let parents: HashMap<_, _> = headers
            .iter()
            .map(|(header, _)| (header.id.clone(), header.parent.clone()))
            .collect();
        let mut sessions = BTreeMap::new();
        for (header, path) in headers {
            let ancestors = std::iter::successors(Some(&header.id), |id| {
                parents[*id]
                    .as_ref()
                    .filter(|parent| parents.contains_key(*parent))
            });
            // Damaged headers could name each other, and a thread in such a circle stands alone.
            let root = ancestors
                .take(64)
                .enumerate()
                .last()
                .filter(|(depth, _)| *depth < 63)
                .map_or(&header.id, |(_, id)| id)
                .clone();
            let session = sessions
                .entry(root.clone())
                .or_insert_with(|| Self::new(root.clone(), parents[&root].clone()));
            match root == header.id {
                true => session.rollouts.push(path),
                false => session.threads.push((header.id, path)),
            }
        }
        sessions
            .into_values()
            .filter(|session| !session.rollouts.is_empty())
            .collect()
    }

    fn new(id: String, parent: Option<String>) -> Self {
        Self {
            id,
            parent,
            threads: Vec::new(),
            rollouts: Vec::new(),
        }
    }

    pub fn at(path: &Path, home: &Path) -> Self {
        let header = Header::read(path);
        let with_threads = || {
            let sessions = Self::discover(
                home,
                Some(header.started?.plus(-HOUR)),
                &mut ReadProblems::default(),
            );
            sessions.into_iter().find(|session| session.id == header.id)
        };
        path.starts_with(home)
            .then(with_threads)
            .flatten()
            .unwrap_or_else(|| Self {
                rollouts: vec![path.to_owned()],
                ..Self::new(header.id, header.parent)
            })
    }
}

impl TranscriptFiles for Files {
    fn id(&self) -> &str {
        &self.id
    }

    fn host(&self) -> HostId {
        HostId::new("codex")
    }

    fn threads(&self) -> &[(String, PathBuf)] {
        &self.threads
    }

    fn parent(&self) -> Option<&str> {
        self.parent.as_deref()
    }

    fn path(&self) -> &Path {
        &self.rollouts[self.rollouts.len() - 1]
    }

    fn read(&self, options: ReadOptions) -> Transcript {
        let own = self.rollouts.iter().map(|path| (&self.id, None, path));
        let threads = self
            .threads
            .iter()
            .map(|(id, path)| (id, Some(id.clone()), path));
        let mut earlier = reader::Earlier::default();
        Transcript::join(
            own.chain(threads).map(|(id, agent_id, path)| {
                reader::read(path, id, agent_id, &mut earlier, options)
            }),
        )
    }
}

pub fn is_rollout(path: &Path) -> bool {
    let name = files::name(path);
    name.starts_with("rollout-") && (name.ends_with(".jsonl") || name.ends_with(".jsonl.zst"))
}

pub fn is_header(record: Json) -> bool {
    record.get("type").is("session_meta")
        || !record.get("type").exists() && record.get("id").exists()
}

pub fn header_context(rollout: &Path) -> Context {
    Header::read(rollout).context
}

/// Whether a message in the user's role was written by the host.
pub fn is_injected(said: &str) -> bool {
    text::starts_with_any(
        said.trim_start(),
        &[
            "<environment_context>",
            "<user_instructions>",
            "# AGENTS.md instructions",
            "<turn_aborted>",
            "<user_shell_command>",
            "<subagent_notification>",
            "<skill>",
        ],
    )
}

pub fn starts_with_header(path: &Path) -> bool {
    let mut found = false;
    jsonl::read(path, |record, _| {
        found = is_header(record);
        ControlFlow::Break(())
    });
    found
}

pub fn context_usage(transcript: &Path, from: u64) -> ContextUsage {
    jsonl::find_last(
        transcript,
        from,
        &["\"token_count\"", "\"compacted\""],
        usage_in,
    )
    .unwrap_or_default()
}

fn usage_in(record: Json) -> Option<ContextUsage> {
    if record.get("type").is("compacted") {
        return Some(ContextUsage::default());
    }
    let info = Some(record.get("payload").get("info")).filter(|info| info.is_object())?;
    let last = info.get("last_token_usage");
    // After a compaction comes an estimate with no input.
    let tokens = last
        .get("total_tokens")
        .number()
        .filter(|_| last.get("input_tokens").number::<u64>() > Some(0));
    Some(ContextUsage {
        tokens,
        window: info.get("model_context_window").number(),
    })
}
