//! The state of a git working tree, as a handoff records it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::storage;
use crate::timeline::Session;
use crate::util::git::Checkout;
use crate::util::{digest, files};

const MAX_DIRTY_FILES: usize = 500;

#[derive(Debug, Default, Serialize)]
pub struct WorkingTree {
    pub repository: String,
    pub checkout: Option<PathBuf>,
    pub branch: Option<String>,
    pub commit: Option<String>,
    /// Each uncommitted file with a hash of its content. `None` if git could not say.
    pub dirty: Option<BTreeMap<String, String>>,
}

impl WorkingTree {
    pub fn at(folder: &Path) -> Self {
        let Some(checkout) = Checkout::find(folder) else {
            return Self {
                repository: crate::timeline::repository_of(&folder.to_string_lossy()),
                ..Self::default()
            };
        };
        let hashed = |file: String| {
            let hash = content_hash(&checkout.root.join(&file));
            (file, hash)
        };
        let head = checkout.head();
        Self {
            repository: checkout.repository().to_string_lossy().into_owned(),
            dirty: checkout.dirty_files().map(|files| {
                files
                    .into_iter()
                    .take(MAX_DIRTY_FILES)
                    .map(hashed)
                    .collect()
            }),
            checkout: Some(checkout.root),
            branch: head.branch,
            commit: head.commit,
        }
    }

    /// Where the session last worked. A worktree that is gone still belongs to its repository.
    pub fn of(session: &Session) -> Self {
        let folders = [session.latest_context().cwd, session.context.cwd.clone()];
        let in_git = folders
            .iter()
            .flatten()
            .map(Path::new)
            .find(|folder| folder.is_dir() && Checkout::find(folder).is_some());
        in_git.map_or_else(
            || Self {
                repository: session
                    .repository()
                    .unwrap_or_else(storage::current_repository),
                ..Self::default()
            },
            Self::at,
        )
    }
}

pub fn content_hash(file: &Path) -> String {
    files::read(file).map_or("absent".into(), digest::hex)
}
