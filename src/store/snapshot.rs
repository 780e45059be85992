//! What was in scope when a session started, kept so that "then" is known after the files have changed.
//!
//! Snapshots and texts are stored under their own hash, so each distinct one is kept once.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::config::App;
use crate::config::Paths;
use crate::hosts::scope::{self};
use crate::model::FileRole;
use crate::model::HostId;
use crate::util::{digest, files};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub files: Vec<Entry>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub role: FileRole,
    pub path: String,
    pub hash: String,
}

impl Entry {
    /// Settings and manifests can hold credentials in any shape, so only their hash is kept.
    pub fn has_copy(&self) -> bool {
        matches!(self.role, FileRole::Instructions | FileRole::Skill)
    }

    /// The masked text that the file had.
    pub fn text(&self, paths: &Paths) -> Option<String> {
        files::read_text(&stored(paths.texts(), &self.hash)?)
            .ok()
            .filter(|_| self.has_copy())
    }
}

impl Snapshot {
    /// The files in scope now. Stores nothing.
    pub fn survey(app: &App, host: HostId, cwd: &Path) -> Self {
        let entry = |candidate: scope::Candidate| {
            let hash = digest::hex(files::read(&candidate.path).ok()?);
            let path = candidate
                .path
                .into_os_string()
                .into_string()
                .ok()
                .filter(|path| !app.settings.excludes(path))?;
            Some(Entry {
                role: candidate.role,
                path,
                hash,
            })
        };
        Self {
            files: scope::candidates(host, &app.paths, cwd)
                .into_iter()
                .filter_map(entry)
                .collect(),
        }
    }

    /// Stores what is new, and returns the snapshot's name.
    pub fn store(&self, app: &App) -> Result<String> {
        let listing = serde_json::to_vec(self)?;
        // A snapshot is stored after its texts, so one that exists is complete. One without texts is another.
        let name = digest::hex(
            [
                &listing[..],
                if app.settings.metadata_only {
                    b"-"
                } else {
                    b""
                },
            ]
            .concat(),
        );
        let path = app.paths.snapshots().join(&name);
        if path.exists() {
            return Ok(name);
        }
        for entry in self
            .files
            .iter()
            .filter(|entry| entry.has_copy() && !app.settings.metadata_only)
        {
            let copy = app.paths.texts().join(&entry.hash);
            if !copy.exists()
                && let Some(bytes) = files::read(Path::new(&entry.path))
                    .ok()
                    .filter(|bytes| digest::hex(bytes) == entry.hash)
            {
                files::replace(
                    &copy,
                    app.settings.masker.clean(&files::decode(bytes), 1 << 20),
                )?;
            }
        }
        files::replace(&path, listing)?;
        Ok(name)
    }

    pub fn load(paths: &Paths, name: &str) -> Option<Self> {
        files::read_json(&stored(paths.snapshots(), name)?).ok()
    }
}

/// A name comes from a log, which anyone can edit, so it is checked before it becomes a path.
fn stored(folder: PathBuf, name: &str) -> Option<PathBuf> {
    name.bytes()
        .all(|byte| byte.is_ascii_hexdigit())
        .then(|| folder.join(name))
}
