//! Listing the instructions, settings, skills and plugins that a host would load.

use std::path::{Path, PathBuf};

use crate::model::FileRole;
use crate::util::files;

/// A file that may be in scope. It need not exist.
pub struct ScopeFile {
    pub role: FileRole,
    pub path: PathBuf,
}

#[derive(Default)]
pub struct ScopeList(pub Vec<ScopeFile>);

impl ScopeList {
    pub fn add(&mut self, role: FileRole, folder: &Path, names: &[&str]) {
        for name in names {
            let path = folder.join(name);
            self.0.push(ScopeFile { role, path });
        }
    }

    /// Adds each plugin's manifest, then the skills of the configuration folders and the plugins.
    pub fn add_plugins_and_skills(&mut self, config_folders: &[PathBuf], plugins: &[PathBuf]) {
        const MANIFESTS: &[&str] = &[
            ".claude-plugin/plugin.json",
            ".codex-plugin/plugin.json",
            ".plugin/plugin.json",
        ];
        for plugin in plugins {
            self.add(FileRole::Plugin, plugin, MANIFESTS);
        }
        for folder in config_folders.iter().chain(plugins) {
            for skill in files::entries(&folder.join("skills")) {
                self.add(FileRole::Skill, &skill, &["SKILL.md"]);
            }
        }
    }
}

/// The host's own folder, then each of the others that exists, once.
pub fn config_folders(home: PathBuf, others: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut folders = vec![home];
    for folder in others {
        if !folders.contains(&folder) && folder.is_dir() {
            folders.push(folder);
        }
    }
    folders
}
