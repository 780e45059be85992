//! The files that Copilot loads: instructions, settings, skills and plugins.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::hosts::scope::{self, ScopeFile, ScopeList};
use crate::model::{FileRole, Skill};
use crate::util::files;

pub const SETTINGS: &str = "settings.json";
pub const COPIED_PLUGINS: &str = "installed-plugins";

pub fn files_in_scope(home: &Path, user_home: &Path, cwd: &Path) -> Vec<ScopeFile> {
    const INSTRUCTIONS: &[&str] = &[
        "AGENTS.md",
        "CLAUDE.md",
        "GEMINI.md",
        ".github/copilot-instructions.md",
    ];
    let mut list = ScopeList::default();
    for folder in cwd.ancestors() {
        list.add(FileRole::Instructions, folder, INSTRUCTIONS);
    }
    list.add(FileRole::Instructions, home, &["copilot-instructions.md"]);
    list.add(FileRole::Settings, home, &[SETTINGS]);
    let others = cwd
        .ancestors()
        .take_while(|folder| *folder != user_home)
        .flat_map(|folder| [".github", ".agents", ".claude"].map(|name| folder.join(name)))
        .chain([user_home.join(".agents")]);
    let folders = scope::config_folders(home.to_owned(), others);
    list.add_plugins_and_skills(&folders, &plugins(home));
    list.0
}

/// The file of the skill with this name, if only one fits.
pub fn skill_file(name: &str, in_scope: Vec<ScopeFile>) -> Option<PathBuf> {
    let mut fitting = in_scope.into_iter().filter(|file| {
        let folder = files::name(files::parent(&file.path));
        file.role == FileRole::Skill && Skill::same_name(name, folder) && file.path.is_file()
    });
    let first = fitting.next()?;
    fitting.next().is_none().then_some(first.path)
}

/// The client's settings, or null if they cannot be read.
pub fn settings(home: &Path) -> Value {
    files::read_json(&home.join(SETTINGS)).unwrap_or_default()
}

/// The plugins that were copied, and the local marketplaces, which are loaded in place.
fn plugins(home: &Path) -> Vec<PathBuf> {
    let settings = settings(home);
    let marketplaces = settings["extraKnownMarketplaces"].as_object();
    let local = marketplaces
        .into_iter()
        .flat_map(|all| all.values())
        .filter_map(|marketplace| Some(marketplace["source"]["path"].as_str()?.into()));
    let copied = files::entries(&home.join(COPIED_PLUGINS));
    let copied = copied.iter().flat_map(|folder| files::entries(folder));
    copied.chain(local).collect()
}
