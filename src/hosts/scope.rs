//! The instructions, settings, skills and plugins that a host would find from a folder.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::config::Paths;
use crate::model::{FileRole, HostId};
use crate::util::{files, os};

/// A file that may be in scope. It need not exist.
pub struct Candidate {
    pub role: FileRole,
    pub path: PathBuf,
}

pub fn candidates(host: HostId, paths: &Paths, cwd: &Path) -> Vec<Candidate> {
    let config = paths.host(host);
    let mut found = Vec::new();
    let mut add = |role, folder: &Path, names: &[&str]| {
        found.extend(names.iter().map(|name| Candidate {
            role,
            path: folder.join(name),
        }))
    };
    let own_folders = config_folders(host, paths, cwd);
    match host {
        HostId::Claude => {
            cwd.ancestors().for_each(|folder| {
                add(
                    FileRole::Instructions,
                    folder,
                    &["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"],
                )
            });
            add(FileRole::Settings, cwd, &[".mcp.json"]);
            for folder in &own_folders {
                add(FileRole::Instructions, folder, &["CLAUDE.md"]);
                add(
                    FileRole::Settings,
                    folder,
                    &["settings.json", "settings.local.json"],
                );
                for rule in files::walk(&folder.join("rules"))
                    .flatten()
                    .take(500)
                    .filter(|rule| files::name(rule).ends_with(".md"))
                {
                    add(
                        FileRole::Instructions,
                        files::parent(&rule),
                        &[files::name(&rule)],
                    );
                }
            }
        }
        HostId::Codex => {
            cwd.ancestors().chain([config]).for_each(|folder| {
                add(
                    FileRole::Instructions,
                    folder,
                    &["AGENTS.md", "AGENTS.override.md"],
                )
            });
            own_folders
                .iter()
                .for_each(|folder| add(FileRole::Settings, folder, &["config.toml"]));
        }
    }
    let plugins: Vec<_> = plugins(host, config)
        .into_iter()
        .map(|(_, root)| root)
        .collect();
    plugins.iter().for_each(|root| {
        add(
            FileRole::Plugin,
            root,
            &[".claude-plugin/plugin.json", ".codex-plugin/plugin.json"],
        )
    });
    for folder in own_folders.iter().chain(&plugins) {
        files::entries(&folder.join("skills"))
            .iter()
            .for_each(|skill| add(FileRole::Skill, skill, &["SKILL.md"]));
    }
    found
}

/// The file that Claude Code loads for a skill or slash command of this name.
pub fn find_skill(name: &str, paths: &Paths, cwd: &Path) -> Option<PathBuf> {
    let (name, folders) = match name.split_once(':') {
        None => (name, config_folders(HostId::Claude, paths, cwd)),
        Some(("sesslog", name)) => (
            name,
            os::variable("CLAUDE_PLUGIN_ROOT")
                .map(PathBuf::from)
                .into_iter()
                .collect(),
        ),
        Some((plugin, name)) => {
            let plugins = plugins(HostId::Claude, paths.host(HostId::Claude)).into_iter();
            (
                name,
                plugins
                    .filter(|(installed, _)| installed == plugin)
                    .map(|(_, root)| root)
                    .collect(),
            )
        }
    };
    let files = folders.iter().flat_map(|folder| {
        [
            folder.join(format!("skills/{name}/SKILL.md")),
            folder.join(format!("commands/{name}.md")),
        ]
    });
    files
        .filter(|_| !name.contains(['/', '\\']))
        .find(|path| path.is_file())
}

/// The user's own folder, then the project's from the nearest outwards.
fn config_folders(host: HostId, paths: &Paths, cwd: &Path) -> Vec<PathBuf> {
    let names: &[&str] = if host == HostId::Claude {
        &[".claude"]
    } else {
        &[".codex", ".agents"]
    };
    let mut folders = vec![paths.host(host).to_owned()];
    let shared = (host == HostId::Codex).then(|| paths.home.join(".agents"));
    for folder in cwd
        .ancestors()
        .flat_map(|folder| names.iter().map(|name| folder.join(name)))
        .chain(shared)
    {
        if !folders.contains(&folder) && folder.is_dir() {
            folders.push(folder);
        }
    }
    folders
}

/// Each installed plugin's name, and the folder that it is loaded from.
fn plugins(host: HostId, config: &Path) -> Vec<(String, PathBuf)> {
    if host == HostId::Codex {
        let plugins = files::entries(&config.join("plugins/cache"))
            .into_iter()
            .flat_map(|market| files::entries(&market));
        let newest = |plugin: &Path| {
            files::entries(plugin)
                .into_iter()
                .max_by_key(|version| files::modified(version))
        };
        return plugins
            .filter_map(|plugin| Some((files::name(&plugin).to_owned(), newest(&plugin)?)))
            .collect();
    }
    let read = |path: PathBuf| files::read_json::<Value>(&path).unwrap_or_default();
    let installed = read(config.join("plugins/installed_plugins.json"));
    let Some(installed) = installed["plugins"].as_object() else {
        return Vec::new();
    };
    let (settings, markets) = (
        read(config.join("settings.json")),
        read(config.join("plugins/known_marketplaces.json")),
    );
    let located = installed
        .iter()
        .filter(|(id, _)| settings["enabledPlugins"][id] != false)
        .filter_map(|(id, installs)| {
            let (name, market) = id.split_once('@')?;
            // A plugin from a local marketplace is loaded in place, not from the cache.
            let in_place = || {
                let folder = Path::new(markets[market]["source"]["path"].as_str()?);
                let catalog = read(folder.join(".claude-plugin/marketplace.json"));
                let source = catalog["plugins"]
                    .as_array()?
                    .iter()
                    .find(|plugin| plugin["name"] == name)?["source"]
                    .as_str()?;
                Some(folder.join(source).components().collect())
            };
            let cached = || {
                installs.get(0).unwrap_or(installs)["installPath"]
                    .as_str()
                    .map(PathBuf::from)
            };
            Some((name.to_owned(), in_place().or_else(cached)?))
        });
    located.collect()
}
