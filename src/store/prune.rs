//! Removing old logs, and what only they refer to.
//!
//! Handoffs and the hosts' transcripts are never touched.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::snapshot::Snapshot;
use crate::config::Paths;
use crate::model::SessionId;
use crate::util::time::Time;
use crate::util::{files, jsonl};

#[derive(Debug, Default, Serialize)]
pub struct Plan {
    pub sessions: Vec<String>,
    pub files: Vec<PathBuf>,
    pub bytes: u64,
    pub kept_sessions: usize,
}

struct Stored {
    id: SessionId,
    /// When it was last written.
    modified: Option<Time>,
    own_files: [PathBuf; 3],
    /// Snapshots and texts, which other sessions may refer to as well.
    shared_files: Vec<PathBuf>,
}

/// Keeps the newest sessions that were written since `before` and together fit `max_bytes`.
pub fn plan(paths: &Paths, before: Option<Time>, max_bytes: Option<u64>) -> Plan {
    let ids = [paths.logs(), paths.states()]
        .into_iter()
        .flat_map(|folder| files::entries(&folder));
    let ids: std::collections::BTreeSet<_> = ids
        .filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()))
        .collect();
    let mut sessions: Vec<_> = ids
        .iter()
        .filter_map(|id| SessionId::new(id))
        .map(|id| stored(paths, id))
        .collect();
    sessions.sort_by_key(|session| std::cmp::Reverse(session.modified));

    let mut plan = Plan::default();
    let mut kept = HashSet::new();
    let mut total = 0;
    for session in sessions {
        let newly_kept = session
            .shared_files
            .iter()
            .filter(|file| !kept.contains(*file));
        total += session
            .own_files
            .iter()
            .chain(newly_kept)
            .map(|file| size(file))
            .sum::<u64>();
        if session.modified >= before && max_bytes.is_none_or(|most| total <= most) {
            plan.kept_sessions += 1;
            kept.extend(session.shared_files);
        } else {
            plan.sessions.push(session.id.to_string());
            plan.files
                .extend(session.own_files.into_iter().filter(|file| file.exists()));
        }
    }
    // Snapshots go first: one that exists is taken to have its texts.
    let shared = [paths.snapshots(), paths.texts()]
        .into_iter()
        .flat_map(|folder| files::entries(&folder));
    plan.files
        .extend(shared.filter(|file| !kept.contains(file)));
    let reports = files::walk(&paths.reviews()).flatten();
    plan.files
        .extend(reports.filter(|report| files::modified(report) < before));
    plan.bytes = plan.files.iter().map(|file| size(file)).sum();
    plan
}

fn stored(paths: &Paths, id: SessionId) -> Stored {
    let own_files = [paths.log(&id), paths.state(&id), paths.checkpoint(&id)];
    let mut names = HashSet::new();
    jsonl::read(&own_files[0], |record, _| {
        names.extend(record.get("snapshot").string());
        ControlFlow::Continue(())
    });
    let snapshots = names
        .iter()
        .filter_map(|name| Snapshot::load_whole(paths, name));
    let texts = snapshots
        .flat_map(|snapshot| snapshot.files)
        .map(|entry| paths.texts().join(entry.hash));
    let shared_files = texts
        .chain(names.iter().map(|name| paths.snapshots().join(name)))
        .collect::<HashSet<_>>()
        .into_iter()
        .collect();
    Stored {
        id,
        modified: own_files.iter().find_map(|file| files::modified(file)),
        own_files,
        shared_files,
    }
}

fn size(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}

impl Plan {
    pub fn carry_out(&self) -> Result<()> {
        self.files
            .iter()
            .try_for_each(|file| match std::fs::remove_file(file) {
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
                removed => removed.with_context(|| format!("cannot remove {}", file.display())),
            })
    }
}
