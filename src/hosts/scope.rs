//! Listing the instructions, settings, skills and plugins that a host would load.

use std::path::{Path, PathBuf};

use super::skill_version;
use crate::config::Paths;
use crate::model::{FileRole, Skill, ToolCall, ToolKind};
use crate::util::files;

/// Where a host finds instructions and skills, which a hook notes as they are at the time.
pub trait Scope: Sync {
    /// The instructions, settings, skills and plugins that the host would find from a folder.
    fn files(&self, paths: &Paths, cwd: &Path) -> Vec<ScopeFile>;

    fn skill_file(&self, _name: &str, _paths: &Paths, _cwd: &Path) -> Option<PathBuf> {
        None
    }

    /// The skill with this name, with its version if its file can be found.
    fn skill(&self, name: &str, paths: &Paths, cwd: &Path) -> Skill {
        skill_version::on_disk(name, self.skill_file(name, paths, cwd).as_deref())
    }

    /// The skills that a successful call loaded.
    fn skills_loaded_by(&self, call: &ToolCall, paths: &Paths, cwd: &Path) -> Vec<Skill> {
        let invoked = call.target.iter().filter(|_| call.kind == ToolKind::Skill);
        let load = |name: &String| self.skill(name, paths, cwd);
        invoked.map(load).collect()
    }
}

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
