//! Claude Code's transcripts: `projects/<folder>/<session>.jsonl`, with subagents in one of three layouts.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::folder::Folder;
use super::forks;
use super::reader::Reader;
use crate::hosts::ReadOptions;
use crate::hosts::transcript::{Transcript, TranscriptFiles};
use crate::model::HostId;
use crate::model::{ContextUsage, Tokens};
use crate::util::files;
use crate::util::json::Json;
use crate::util::jsonl;
use crate::util::jsonl::ReadProblems;

pub struct Files {
    pub id: String,
    /// The main transcript, by its index in its folder. A session that moved can leave one in each, oldest first.
    copies: Vec<(Arc<Folder>, usize)>,
}

impl Files {
    pub fn discover(projects: &Path, problems: &mut ReadProblems) -> Vec<Self> {
        let mut sessions: BTreeMap<String, Vec<_>> = BTreeMap::new();
        // A link to a folder that is listed anyway must not count its sessions twice.
        let mut folders = files::entries(projects);
        folders.sort_by_key(|folder| folder.is_symlink());
        let mut seen = std::collections::HashSet::new();
        folders.retain(|folder| {
            !folder.is_file() && seen.insert(folder.canonicalize().unwrap_or(folder.clone()))
        });
        for path in folders {
            let folder = Arc::new(Folder::list(&path, problems));
            for (index, main) in folder.mains.iter().enumerate() {
                sessions
                    .entry(main.id().to_owned())
                    .or_default()
                    .push((folder.clone(), index));
            }
        }
        sessions
            .values_mut()
            .for_each(|copies| copies.sort_by_key(|(folder, index)| folder.mains[*index].modified));
        sessions
            .into_iter()
            .map(|(id, copies)| Self { id, copies })
            .collect()
    }

    pub fn at(path: &Path) -> Self {
        let (folder, index) = Folder::around(path);
        Self {
            id: folder.mains[index].id().to_owned(),
            copies: vec![(Arc::new(folder), index)],
        }
    }
}

impl TranscriptFiles for Files {
    fn id(&self) -> &str {
        &self.id
    }

    fn host(&self) -> HostId {
        HostId::new("claude")
    }

    fn path(&self) -> &Path {
        let (folder, index) = &self.copies[self.copies.len() - 1];
        &folder.mains[*index].path
    }

    fn read(&self, options: ReadOptions) -> Transcript {
        let mut reader = Reader::new(&self.id, options);
        for (folder, index) in &self.copies {
            let main = &folder.mains[*index];
            reader.read(&main.path, None, &forks::inherited(main, folder));
        }
        for path in self
            .copies
            .iter()
            .flat_map(|(folder, _)| folder.agent_files(&self.id))
        {
            let agent_id = files::name(&path)
                .trim_start_matches("agent-")
                .trim_end_matches(".jsonl");
            reader.read(&path, Some(agent_id), &Default::default());
        }
        reader.finish()
    }
}

pub fn is_headless(entrypoint: &str) -> bool {
    entrypoint.starts_with("sdk") || entrypoint.contains("github-action")
}

/// A reply's usage. The client's own stand-in replies have none.
pub fn tokens(message: Json) -> Option<Tokens> {
    let usage = message.get("usage");
    let field = |name| usage.get(name).number().unwrap_or(0);
    (usage.fields().next().is_some() && !message.get("model").is("<synthetic>")).then(|| Tokens {
        input: field("input_tokens"),
        output: field("output_tokens"),
        cache_read: field("cache_read_input_tokens"),
        cache_creation: field("cache_creation_input_tokens"),
    })
}

pub fn context_usage(transcript: &Path, from: u64) -> ContextUsage {
    jsonl::find_last(
        transcript,
        from,
        &["\"usage\"", "compact_boundary"],
        usage_in,
    )
    .unwrap_or_default()
}

fn usage_in(record: Json) -> Option<ContextUsage> {
    match record.get("type").tag() {
        _ if record.get("isSidechain").is_true() => None,
        "assistant" => Some(ContextUsage {
            tokens: Some(tokens(record.get("message"))?.total()),
            window: None,
        }),
        "system" => record
            .get("subtype")
            .is("compact_boundary")
            .then(ContextUsage::default),
        _ => None,
    }
}
