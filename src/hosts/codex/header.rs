//! What a rollout's name and first record say about it.

use std::path::Path;

use super::wire::{Record, SessionMeta, Subagent};
use crate::model::Context;
use crate::util::time::Time;
use crate::util::{files, jsonl, text};

#[derive(Default)]
pub struct Header {
    pub id: String,
    /// For a subagent, the thread above it. Empty if the record does not name that thread.
    pub parent: Option<String>,
    pub started: Option<Time>,
    pub context: Context,
}

impl Header {
    pub fn of(meta: &SessionMeta) -> Self {
        let id = meta.id.clone().unwrap_or_default();
        let unattended = text::contains_any(meta.originator, &["exec", "sdk"])
            || meta.thread_source == "automation";
        Self {
            parent: parent(meta, &id),
            id,
            started: Time::from_rfc3339(meta.timestamp),
            context: Context {
                host_version: meta.cli_version.clone(),
                cwd: meta.cwd.clone(),
                branch: meta.git.branch.clone(),
                unattended: (!meta.originator.is_empty()).then_some(unattended),
                ..Default::default()
            },
        }
    }

    pub fn read(path: &Path) -> Self {
        // Line 2 of a subagent's file is its parent's header. If line 1 is damaged, the name tells
        // the two apart.
        let is_own = |(header, line): &(Self, u32)| {
            *line == 1 || id_in_name(path).is_none_or(|id| header.id == id)
        };
        let own = first_record_as_header(path).filter(is_own);
        let mut header = own.map(|(header, _)| header).unwrap_or_default();
        if header.id.is_empty() {
            header.id = id_in_name(path).unwrap_or(stem(path)).to_owned();
        }
        header
    }
}

fn parent(meta: &SessionMeta, id: &str) -> Option<String> {
    if !meta.source.subagent.exists() && meta.thread_source != "subagent" {
        return None;
    }
    let spawn = meta.source.subagent.read::<Subagent>().thread_spawn;
    let candidates = [
        &meta.session_id,
        &meta.parent_thread_id,
        &spawn.parent_thread_id,
    ];
    let parent = candidates.into_iter().flatten().find(|other| *other != id);
    Some(parent.cloned().unwrap_or_default())
}

/// The header and its line number.
fn first_record_as_header(path: &Path) -> Option<(Header, u32)> {
    jsonl::first(path, |json, line| {
        let record = Some(Record::new(json)).filter(Record::is_header)?;
        Some((Header::of(&record.body()), line))
    })
}

pub fn starts_with_header(path: &Path) -> bool {
    first_record_as_header(path).is_some()
}

pub fn is_rollout(path: &Path) -> bool {
    let name = files::name(path);
    name.starts_with("rollout-") && (name.ends_with(".jsonl") || name.ends_with(".jsonl.zst"))
}

pub fn stem(path: &Path) -> &str {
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
