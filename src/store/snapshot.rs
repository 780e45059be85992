//! The instructions, skills and settings that a session started with, kept for later comparison.
//!
//! Snapshots and texts are stored under their own hash, so each distinct one is kept once.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::config::{App, Paths};
use crate::hosts::{Host, ScopeFile};
use crate::model::FileRole;
use crate::privacy::{Exclusions, FieldMasker, Sensitive};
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

    /// The text that the file had, masked with today's patterns too.
    pub fn text(&self, app: &App) -> Option<String> {
        app.settings.policy.require_content().ok()?;
        let copy = stored(app.paths.texts(), &self.hash).filter(|_| self.has_copy())?;
        Some(app.settings.policy.mask(&files::read_text(&copy).ok()?))
    }

    fn store_text(&self, app: &App) -> Result<()> {
        let copy = app.paths.texts().join(&self.hash);
        if copy.exists() {
            return Ok(());
        }
        // The file may have changed since it was hashed.
        let bytes = files::read(Path::new(&self.path)).ok();
        let unchanged = bytes.filter(|bytes| digest::hex(bytes) == self.hash);
        match unchanged.and_then(|bytes| app.settings.policy.store(FileText(files::decode(bytes))))
        {
            Some(text) => super::write(&copy, &text.map(|text| text.0)),
            None => Ok(()),
        }
    }
}

/// The text of an instruction file or a skill.
struct FileText(String);

impl Sensitive for FileText {
    fn mask(&mut self, masker: &FieldMasker) {
        masker.within(1 << 20, [&mut self.0]);
    }

    fn drop_content(&mut self) {
        self.0.clear();
    }

    /// A file's text is never excluded here: its entry has been checked, by its path.
    fn is_excluded(&self, _: &Exclusions) -> bool {
        false
    }
}

impl Snapshot {
    /// The files in scope now, less those in excluded folders. Stores nothing.
    pub fn take(app: &App, host: &Host, cwd: &Path) -> Self {
        let entry = |file: ScopeFile| {
            let hash = digest::hex(files::read(&file.path).ok()?);
            let path = file.path.into_os_string().into_string().ok()?;
            Some(Entry {
                role: file.role,
                path,
                hash,
            })
        };
        let files = (host.plugin.iter())
            .flat_map(|plugin| plugin.scope.files(&app.paths, cwd))
            .filter_map(entry);
        Self {
            files: files.collect(),
        }
        .without(app.settings.policy.exclusions())
    }

    /// Stores what is new, and returns the snapshot's name.
    pub fn store(&self, app: &App) -> Result<String> {
        let with_texts = app.settings.policy.keeps_content();
        let listing = serde_json::to_vec(self)?;
        // A snapshot is stored after its texts, so one that exists is complete. For that to hold,
        // a snapshot without texts needs a name of its own.
        let suffix: &[u8] = if with_texts { b"" } else { b"-" };
        let name = digest::hex([&listing, suffix].concat());
        let path = app.paths.snapshots().join(&name);
        if path.exists() {
            return Ok(name);
        }
        for entry in self
            .files
            .iter()
            .filter(|entry| with_texts && entry.has_copy())
        {
            entry.store_text(app)?;
        }
        files::replace(&path, listing)?;
        Ok(name)
    }

    fn without(mut self, exclusions: &Exclusions) -> Self {
        self.files.retain(|entry| !exclusions.covers(&entry.path));
        self
    }

    /// A stored snapshot, less the files in folders that are excluded now.
    pub fn load(app: &App, name: &str) -> Option<Self> {
        Some(Self::load_whole(&app.paths, name)?.without(app.settings.policy.exclusions()))
    }

    pub(super) fn load_whole(paths: &Paths, name: &str) -> Option<Self> {
        files::read_json(&stored(paths.snapshots(), name)?).ok()
    }
}

/// A name comes from a log, which anyone can edit, so it is checked before it becomes a path.
fn stored(folder: PathBuf, name: &str) -> Option<PathBuf> {
    name.bytes()
        .all(|byte| byte.is_ascii_hexdigit())
        .then(|| folder.join(name))
}
