//! The files that Claude Code loads: instructions, settings, skills and plugins.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::hosts::scope::{self, ScopeFile, ScopeList};
use crate::model::FileRole;
use crate::util::{files, os};

const MOST_RULE_FILES: usize = 500;

pub fn files_in_scope(home: &Path, cwd: &Path) -> Vec<ScopeFile> {
    const INSTRUCTIONS: &[&str] = &["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"];
    let mut list = ScopeList::default();
    for folder in cwd.ancestors() {
        list.add(FileRole::Instructions, folder, INSTRUCTIONS);
    }
    list.add(FileRole::Settings, cwd, &[".mcp.json"]);
    let folders = config_folders(home, cwd);
    for folder in &folders {
        list.add(FileRole::Instructions, folder, &["CLAUDE.md"]);
        list.add(
            FileRole::Settings,
            folder,
            &["settings.json", "settings.local.json"],
        );
        let rules = files::walk(&folder.join("rules"))
            .flatten()
            .take(MOST_RULE_FILES);
        for rule in rules.filter(|rule| files::name(rule).ends_with(".md")) {
            list.add(
                FileRole::Instructions,
                files::parent(&rule),
                &[files::name(&rule)],
            );
        }
    }
    let plugins: Vec<_> = plugins(home)
        .into_iter()
        .map(|plugin| plugin.root)
        .collect();
    list.add_plugins_and_skills(&folders, &plugins);
    list.0
}

/// The file that is loaded for a skill or slash command of this name.
pub fn skill_file(name: &str, home: &Path, cwd: &Path) -> Option<PathBuf> {
    let (name, folders) = match name.split_once(':') {
        None => (name, config_folders(home, cwd)),
        Some(("sesslog", name)) => {
            let own_root = os::path_variable("CLAUDE_PLUGIN_ROOT");
            (name, Vec::from_iter(own_root))
        }
        Some((wanted, name)) => {
            let matching = plugins(home)
                .into_iter()
                .filter(|plugin| plugin.name == wanted);
            (name, matching.map(|plugin| plugin.root).collect())
        }
    };
    if name.contains(['/', '\\']) {
        return None;
    }
    let inside = [
        format!("skills/{name}/SKILL.md"),
        format!("commands/{name}.md"),
    ];
    folders
        .iter()
        .flat_map(|folder| inside.iter().map(|file| folder.join(file)))
        .find(|path| path.is_file())
}

/// The user's own folder, then the project's from the nearest outwards.
fn config_folders(home: &Path, cwd: &Path) -> Vec<PathBuf> {
    let of_project = cwd.ancestors().map(|folder| folder.join(".claude"));
    scope::config_folders(home.to_owned(), of_project)
}

struct Plugin {
    name: String,
    /// The folder that it is loaded from.
    root: PathBuf,
}

/// The plugins that are installed and enabled.
fn plugins(home: &Path) -> Vec<Plugin> {
    let installed = read(&home.join("plugins/installed_plugins.json"));
    let Some(installed) = installed["plugins"].as_object() else {
        return Vec::new();
    };
    let settings = read(&home.join("settings.json"));
    let marketplaces = read(&home.join("plugins/known_marketplaces.json"));
    let locate = |(id, installs): (&String, &Value)| {
        let (name, marketplace) = id.split_once('@')?;
        let cached = || {
            installs.get(0).unwrap_or(installs)["installPath"]
                .as_str()
                .map(PathBuf::from)
        };
        let root = local_source(&marketplaces[marketplace], name).or_else(cached)?;
        let name = name.to_owned();
        Some(Plugin { name, root })
    };
    installed
        .iter()
        .filter(|(id, _)| settings["enabledPlugins"][id] != false)
        .filter_map(locate)
        .collect()
}

/// A plugin from a local marketplace is loaded in place, not from the cache.
fn local_source(marketplace: &Value, name: &str) -> Option<PathBuf> {
    let folder = Path::new(marketplace["source"]["path"].as_str()?);
    let catalog = read(&folder.join(".claude-plugin/marketplace.json"));
    let mut entries = catalog["plugins"].as_array()?.iter();
    let source = entries.find(|entry| entry["name"] == name)?["source"].as_str()?;
    Some(folder.join(source).components().collect())
}

fn read(path: &Path) -> Value {
    files::read_json(path).unwrap_or_default()
}
