//! The working trees in which a session ran checks, as they were at its last look at each.
//!
//! Files and agents are known by hashes alone, so this holds no name but a tree's own.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::config::Paths;
use crate::model::{Fingerprint, SessionId};
use crate::privacy::Storable;
use crate::store::error_log::or_note;
use crate::store::sketch::Sketch;
use crate::util::git_contents::KnownIds;
use crate::util::{files, lock};

const MOST_TREES: usize = 8;
/// How many agents, and how many outputs, are remembered for one tree.
const MOST_REMEMBERED: usize = 256;
const LOCK_WAIT: Duration = Duration::from_millis(200);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckedTree {
    /// The hash of its real path. The path in `last` may be masked.
    pub key: u64,
    pub last: Storable<Fingerprint>,
    pub sketch: Option<Sketch>,
    /// The agents whose latest check ran here.
    pub agents: Vec<u64>,
    /// The files and folders that checks wrote.
    pub output_files: Vec<u64>,
    pub known_ids: KnownIds,
}

impl CheckedTree {
    /// A tree is stored as soon as a check is about to run in it.
    pub fn has_had_check(&self) -> bool {
        !self.last.root.is_empty()
    }
}

/// The tree of the latest check comes last.
pub fn load(paths: &Paths, id: &SessionId) -> Vec<CheckedTree> {
    let bytes = files::read(&paths.checked_trees(id)).unwrap_or_default();
    serde_json::from_slice(&bytes).unwrap_or_default()
}

/// Changes the trees, while hooks that run beside this one wait.
pub fn update<T>(
    paths: &Paths,
    id: &SessionId,
    change: impl FnOnce(&mut Vec<CheckedTree>) -> T,
) -> T {
    // The trees' own file is replaced, so it cannot hold the lock.
    let lock_path = paths.starting_looks().join("lock");
    let lock_file = files::create(&lock_path, files::options().write(true));
    if let Ok(file) = &lock_file {
        lock::acquire(file, Instant::now() + LOCK_WAIT);
    }
    let stored = files::read(&paths.checked_trees(id)).unwrap_or_default();
    let mut trees = serde_json::from_slice(&stored).unwrap_or_default();
    let result = change(&mut trees);
    or_note(paths, save(paths, id, &trees, &stored));
    result
}

fn save(paths: &Paths, id: &SessionId, trees: &[CheckedTree], stored: &[u8]) -> Result<()> {
    let latest = serde_json::to_vec(&trees[trees.len().saturating_sub(MOST_TREES)..])?;
    if latest == stored {
        return Ok(());
    }
    files::replace(&paths.checked_trees(id), latest)
}

/// Puts an agent or an output first in its list.
pub fn remember(list: &mut Vec<u64>, item: u64) {
    list.retain(|known| *known != item);
    list.insert(0, item);
    list.truncate(MOST_REMEMBERED);
}
