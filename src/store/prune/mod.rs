//! Removing old logs, and what only they refer to.
//!
//! Handoffs, the hosts' transcripts and files that sesslog did not write are never touched.

mod own_files;

use std::collections::{BTreeSet, HashSet};
use std::io::ErrorKind;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::Serialize;
use tempfile::TempPath;

use super::snapshot::Snapshot;
use crate::config::Paths;
use crate::model::SessionId;
use crate::util::json::Json;
use crate::util::time::{HOUR, Time};
use crate::util::{files, jsonl, lock};
use own_files::size;

/// What was written this recently may still be in use.
const RECENT: i64 = HOUR;
/// Longer than any hook runs.
const HOOK_WAIT: Duration = Duration::from_secs(5);

/// What would be removed, or has been.
#[derive(Debug, Default, Serialize)]
pub struct Summary {
    pub sessions: Vec<String>,
    #[serde(serialize_with = "crate::util::os::lossy_paths")]
    pub files: Vec<PathBuf>,
    pub bytes: u64,
    pub kept_sessions: usize,
}

impl Summary {
    fn add_file(&mut self, path: &Path, bytes: u64) {
        self.files.push(path.to_owned());
        self.bytes += bytes;
    }
}

#[derive(Default)]
pub struct Plan {
    sessions: Vec<StoredSession>,
    /// Snapshots, then texts.
    shared_files: Vec<PathBuf>,
    other_files: Vec<PathBuf>,
    kept_sessions: usize,
}

struct StoredSession {
    id: SessionId,
    /// The log comes last, so that a prune that is killed leaves no orphan.
    files: Vec<PathBuf>,
    /// When its log was last written, or without a log, any of its files.
    modified: Option<Time>,
}

impl StoredSession {
    /// A session's files, unless sesslog wrote none or the log is not sesslog's to remove.
    fn find(paths: &Paths, id: SessionId) -> Option<Self> {
        let log = paths.log(&id);
        let has_log = log.symlink_metadata().is_ok();
        if has_log && !own_files::is_log(&log) {
            return None;
        }
        let mut own = vec![paths.checkpoint(&id), paths.state(&id)];
        own.retain(|file| has_log || own_files::is_state_or_checkpoint(file));
        own.extend([
            paths.lost_marker(&id),
            paths.watch_list(&id),
            paths.checked_trees(&id),
            paths.secret_marks(&id),
            log.clone(),
        ]);
        own.retain(|file| own_files::is_regular(file));
        let newest = own.iter().filter_map(|file| files::modified(file)).max()?;
        Some(Self {
            id,
            files: own,
            modified: files::modified(&log).or(Some(newest)),
        })
    }

    fn is_live(&self, paths: &Paths) -> bool {
        let ends_session = |line: Json| Some(line.get("event").is("session_end"));
        self.modified >= Some(Time::ago(RECENT))
            && jsonl::find_last(&paths.log(&self.id), 0, &["event"], ends_session) != Some(true)
    }

    /// Returns false, and removes nothing, if it has been written since it was found.
    fn remove_if_unchanged(&self, paths: &Paths, removed: &mut Summary) -> Result<bool> {
        let _lock = wait_for_hook(&paths.state(&self.id), Instant::now() + HOOK_WAIT);
        let now = Self::find(paths, self.id.clone());
        if now.is_some_and(|now| now.modified != self.modified) {
            return Ok(false);
        }
        for file in &self.files {
            remove(file, removed)?;
        }
        Ok(true)
    }
}

/// Keeps the newest sessions that were written since `before` and together fit `max_bytes`.
///
/// An age is taken at its word. A size alone never removes a live session.
pub fn plan(paths: &Paths, before: Option<Time>, max_bytes: Option<u64>) -> Plan {
    let mut sessions = Vec::new();
    let mut needed = HashSet::new();
    for id in session_ids(paths) {
        let log = paths.log(&id);
        match StoredSession::find(paths, id) {
            Some(session) => sessions.push(session),
            None => needed.extend(shared_files_of(paths, &log)),
        }
    }
    sessions.sort_by_key(|session| std::cmp::Reverse(session.modified));

    let mut plan = Plan::default();
    let mut released = HashSet::new();
    let mut room = Some(max_bytes.unwrap_or(u64::MAX));
    for session in sessions {
        let shared = shared_files_of(paths, &paths.log(&session.id));
        let added = shared.difference(&needed).chain(&session.files);
        let bytes = added.map(|file| size(file)).sum();
        let room_after = room.and_then(|room| room.checked_sub(bytes));
        if session.modified >= before && (room_after.is_some() || session.is_live(paths)) {
            // A live session that does not fit takes no room from the older ones.
            room = room_after.or(room);
            plan.kept_sessions += 1;
            needed.extend(shared);
        } else {
            room = None;
            plan.sessions.push(session);
            released.extend(shared);
        }
    }

    // A new file that no log names yet may belong to a session that is starting.
    let stale = Some(Time::ago(RECENT));
    let is_unused =
        |file: &PathBuf| released.contains(file) || files::modified(file) < before.max(stale);
    plan.shared_files = own_files::snapshots_and_texts(paths);
    plan.shared_files
        .retain(|file| !needed.contains(file) && is_unused(file));
    for (mut found, limit) in [
        (own_files::reports(paths), before),
        (own_files::temporary(paths), stale),
    ] {
        found.retain(|file| files::modified(file) < limit);
        plan.other_files.extend(found);
    }
    plan
}

fn session_ids(paths: &Paths) -> Vec<SessionId> {
    let folders = [paths.logs(), paths.states(), own_files::checkpoints(paths)];
    let found = folders.iter().flat_map(|folder| files::entries(folder));
    let names: BTreeSet<_> = found
        .filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()))
        .collect();
    names.iter().filter_map(|id| SessionId::new(id)).collect()
}

fn snapshot_names(log: &Path) -> HashSet<String> {
    let mut names = HashSet::new();
    jsonl::read(log, |record, _| {
        names.extend(record.get("snapshot").string());
        ControlFlow::Continue(())
    });
    names
}

fn texts_of(paths: &Paths, snapshot: &str) -> Vec<PathBuf> {
    let entries = Snapshot::load_whole(paths, snapshot)
        .unwrap_or_default()
        .files;
    let texts = entries.iter().map(|entry| paths.texts().join(&entry.hash));
    texts.collect()
}

/// The snapshots and texts that a log refers to, as other logs may too.
fn shared_files_of(paths: &Paths, log: &Path) -> HashSet<PathBuf> {
    let mut shared = HashSet::new();
    for name in snapshot_names(log) {
        shared.extend(texts_of(paths, &name));
        shared.insert(paths.snapshots().join(name));
    }
    shared
}

impl Plan {
    pub fn summary(&self) -> Summary {
        let mut summary = Summary {
            sessions: self.sessions.iter().map(|it| it.id.to_string()).collect(),
            kept_sessions: self.kept_sessions,
            ..Summary::default()
        };
        let own = self.sessions.iter().flat_map(|session| &session.files);
        for file in own.chain(&self.shared_files).chain(&self.other_files) {
            summary.add_file(file, size(file));
        }
        summary
    }

    /// Spares what has come into use since the plan was made. Returns what it removed.
    pub fn carry_out(&self, paths: &Paths) -> Result<Summary> {
        let mut removed = Summary {
            kept_sessions: self.kept_sessions,
            ..Summary::default()
        };
        for session in &self.sessions {
            if session.remove_if_unchanged(paths, &mut removed)? {
                removed.sessions.push(session.id.to_string());
            } else {
                removed.kept_sessions += 1;
            }
        }
        if !self.shared_files.is_empty() {
            self.remove_shared_files(paths, &mut removed)?;
        }
        for file in &self.other_files {
            remove(file, &mut removed)?;
        }
        Ok(removed)
    }

    /// A starting session reuses a stored file before it logs the name. So the files are first
    /// moved aside, which makes later hooks store their own, and are put back if a hook that was
    /// already running turns out to name them.
    fn remove_shared_files(&self, paths: &Paths, removed: &mut Summary) -> Result<()> {
        let mut aside = Vec::new();
        for file in self.shared_files.iter().filter(|file| file.exists()) {
            aside.push((file, move_aside(file).with_context(|| cannot_remove(file))?));
        }
        let deadline = Instant::now() + HOOK_WAIT;
        for state in files::entries(&paths.states()) {
            wait_for_hook(&state, deadline);
        }
        let logs = files::entries(&paths.logs());
        let names: HashSet<_> = logs.iter().flat_map(|log| snapshot_names(log)).collect();
        let mut needed = HashSet::new();
        for name in &names {
            needed.extend(texts_of(paths, name));
            needed.insert(paths.snapshots().join(name));
        }
        for (file, moved) in aside {
            if !needed.contains(file) {
                removed.add_file(file, size(&moved));
                moved.close().with_context(|| cannot_remove(file))?;
                continue;
            }
            moved.persist(file)?;
            // A snapshot that is put back needs its texts, which come later in the list.
            needed.extend(texts_of(paths, files::name(file)));
        }
        Ok(())
    }
}

/// A hook holds the lock on its session's state while it runs. Returns that file, locked.
fn wait_for_hook(state: &Path, deadline: Instant) -> Option<std::fs::File> {
    let (file, _) = files::open(state).ok()?;
    lock::acquire(&file, deadline).then_some(file)
}

fn move_aside(file: &Path) -> std::io::Result<TempPath> {
    let aside = tempfile::NamedTempFile::new_in(files::parent(file))?.into_temp_path();
    std::fs::rename(file, &aside)?;
    Ok(aside)
}

fn remove(file: &Path, removed: &mut Summary) -> Result<()> {
    let bytes = size(file);
    match std::fs::remove_file(file) {
        Ok(()) => removed.add_file(file, bytes),
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(error) => return Err(error).with_context(|| cannot_remove(file)),
    }
    Ok(())
}

fn cannot_remove(file: &Path) -> String {
    format!("cannot remove {}", file.display())
}

#[test]
fn what_comes_into_use_after_the_plan_is_spared() {
    let folder = tempfile::tempdir().unwrap();
    let paths = Paths::scratch(folder.path());
    let log = |id| paths.log(&SessionId::new(id).unwrap());
    let hash = "0123456789abcdef";
    let start = format!("{{\"v\":1,\"event\":\"session_start\",\"snapshot\":\"{hash}\"}}\n");
    let listing = format!(r#"{{"files":[{{"role":"skill","path":"a","hash":"{hash}"}}]}}"#);
    let stored = [
        (log("old"), start.as_str()),
        (log("resumed"), ""),
        (paths.snapshots().join(hash), &listing),
        (paths.texts().join(hash), "rules"),
    ];
    for (path, content) in &stored {
        files::replace(path, content).unwrap();
        let file = files::options().write(true).open(path).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    let plan = plan(&paths, Some(Time::ago(HOUR)), None);
    assert_eq!(plan.summary().files.len(), 4);

    files::replace(&log("resumed"), &start).unwrap();
    assert_eq!(plan.carry_out(&paths).unwrap().files, [log("old")]);
    assert!(stored[1..].iter().all(|(path, _)| path.exists()));
}
