//! The working trees in which a session ran checks, as they were at its last look at each.
//!
//! Files and agents are known by hashes alone, so this holds no name but a tree's own.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::config::Paths;
use crate::model::{Fingerprint, SessionId};
use crate::privacy::Storable;
use crate::store::sketch::Sketch;
use crate::util::files;

const MOST_TREES: usize = 8;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckedTree {
    /// The hash of its real path. The path in `last` may be masked.
    pub key: u64,
    pub last: Storable<Fingerprint>,
    pub sketch: Option<Sketch>,
    /// The agents whose latest check ran here.
    pub agents: Vec<u64>,
    /// The files that took a check's output.
    pub output_files: Vec<u64>,
}

/// The tree of the latest check comes last.
pub fn load(paths: &Paths, id: &SessionId) -> Vec<CheckedTree> {
    let bytes = files::read(&paths.checked_trees(id)).unwrap_or_default();
    serde_json::from_slice(&bytes).unwrap_or_default()
}

pub fn save(paths: &Paths, id: &SessionId, trees: &[CheckedTree]) -> Result<()> {
    let latest = &trees[trees.len().saturating_sub(MOST_TREES)..];
    files::replace(&paths.checked_trees(id), serde_json::to_vec(latest)?)
}
