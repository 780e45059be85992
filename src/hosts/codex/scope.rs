//! The files that Codex loads: instructions, settings, skills and plugins.

use std::path::{Path, PathBuf};

use crate::hosts::scope::{self, ScopeFile, ScopeList};
use crate::model::FileRole;
use crate::util::files;

pub fn files_in_scope(home: &Path, user_home: &Path, cwd: &Path) -> Vec<ScopeFile> {
    let mut list = ScopeList::default();
    for folder in cwd.ancestors().chain([home]) {
        list.add(
            FileRole::Instructions,
            folder,
            &["AGENTS.md", "AGENTS.override.md"],
        );
    }
    let others = cwd
        .ancestors()
        .flat_map(|folder| [folder.join(".codex"), folder.join(".agents")])
        .chain([user_home.join(".agents")]);
    let folders = scope::config_folders(home.to_owned(), others);
    for folder in &folders {
        list.add(FileRole::Settings, folder, &["config.toml"]);
    }
    list.add_plugins_and_skills(&folders, &plugins(home));
    list.0
}

/// The newest version of each plugin in the cache.
fn plugins(home: &Path) -> Vec<PathBuf> {
    let newest_version = |plugin: PathBuf| {
        files::entries(&plugin)
            .into_iter()
            .max_by_key(|version| files::modified(version))
    };
    files::entries(&home.join("plugins/cache"))
        .iter()
        .flat_map(|marketplace| files::entries(marketplace))
        .filter_map(newest_version)
        .collect()
}
