//! Putting the plugin into a host, through the host's own command line.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::shell::Dialect;
use crate::util::process;

pub const MARKETPLACE: &str = "sesslog";
pub const PLUGIN: &str = "sesslog@sesslog";
/// How the plugin's id starts, whichever marketplace it came from.
pub const PLUGIN_PREFIX: &str = "sesslog@";
/// The binary's place in the plugin.
pub const BINARY: &str = if cfg!(windows) {
    "bin/sesslog.exe"
} else {
    "bin/sesslog"
};
/// How long a client, or a program that sesslog tests, may run.
pub const TIMEOUT: Duration = Duration::from_secs(120);

/// What `install`, `uninstall` and `doctor` need from a host.
pub trait Installer: Sync {
    /// The host's own files in the plugin.
    fn plugin_files(&self, destination: Destination) -> Result<Vec<PluginFile>>;

    fn layout(&self) -> &'static Layout;

    /// Whether the program that was found is the host, and no other of the same name.
    fn accepts(&self, _client: &Client) -> bool {
        true
    }

    /// The folder in the plugin that the host loads, if it cannot load the plugin's top. Its root
    /// variable names that folder, and it gets a copy of the skills.
    fn own_folder(&self) -> Option<&'static str> {
        None
    }

    /// The events that `doctor` sends: one that is answered with the id line, and a call's end.
    fn test_events(&self) -> [&'static str; 2] {
        ["SessionStart", "PostToolUse"]
    }

    /// Adds the plugin to the client, also over an older version or an install from another place.
    fn register(&self, client: &Client, folder: &str) -> Result<()>;

    /// Returns whether there was anything to remove.
    fn unregister(&self, client: &Client) -> Result<bool>;

    /// The file in the host's own folder that loses its comments when the client changes it.
    fn drops_comments_of(&self) -> Option<&'static str> {
        None
    }

    fn installed(&self, client: &Client) -> Result<Option<Installed>>;

    /// If the user has switched off all hooks, how to switch them on again.
    fn hooks_disabled(&self, _client: &Client) -> Option<&'static str> {
        None
    }

    /// What else `doctor` checks in this host.
    fn extra_checks(&self, _client: &Client) -> Vec<HostCheck> {
        Vec::new()
    }

    /// What the user must do after an install.
    fn next_step(&self) -> String;

    /// The fix for a session that was not recorded, where a restart is not enough.
    fn fix_for_unrecorded(&self) -> Option<&'static str> {
        None
    }

    /// A shell line that registers the plugin without our help.
    fn manual_command(&self, _folder: &Path) -> Option<String> {
        None
    }
}

/// The [`Installer::manual_command`] of a client that has marketplaces.
pub fn marketplace_command(program: &str, folder: &Path) -> String {
    let dialect = Dialect::here();
    let folder = dialect.quote(&folder.to_string_lossy());
    dialect.and(
        &format!("{program} plugin marketplace add {folder}"),
        &format!("{program} plugin install {PLUGIN}"),
    )
}

/// What is known of where a plugin will run.
#[derive(Clone, Copy, Default)]
pub struct Destination<'a> {
    /// The client's version.
    pub version: Option<&'a str>,
    /// The plugin's absolute path. `None` for one that may be moved, as in an archive.
    pub folder: Option<&'a Path>,
}

impl Destination<'_> {
    /// Whether the client is known to be this version or a later one.
    pub fn is_at_least(self, first: [u32; 3]) -> bool {
        let parts = self.version.unwrap_or("").split('.');
        parts.map_while(|part| part.parse::<u32>().ok()).ge(first)
    }
}

/// The files and variables through which a host and the plugin meet.
pub struct Layout {
    /// The file in the plugin that gives its `version`.
    pub manifest: &'static str,
    /// The file in the plugin that lists the hook commands.
    pub hooks_file: &'static str,
    /// The variable that gives a hook command the plugin's folder.
    pub root_variable: &'static str,
    /// The variables that tie a hook to a live session. A self-test must not inherit them.
    pub session_variables: &'static [&'static str],
    /// The files in the host's own folder that registering changes.
    pub settings_files: &'static [&'static str],
}

pub struct PluginFile {
    /// The file's path, which is the same in the plugin's folder as in this repository.
    pub path: &'static str,
    pub content: String,
}

/// A file of this repository, compiled into the binary.
macro_rules! bundled {
    ($path:literal) => {
        $crate::hosts::installer::PluginFile {
            path: $path,
            content: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $path)).into(),
        }
    };
}
pub(crate) use bundled;

/// The plugin as a client has it.
pub struct Installed {
    pub enabled: bool,
    /// The folder that its hooks run from.
    pub root: PathBuf,
}

pub struct HostCheck {
    pub name: &'static str,
    /// What was found, or what is wrong.
    pub result: Result<String>,
    pub fix: &'static str,
}

/// A host's program on this machine.
pub struct Client {
    pub version: Option<String>,
    /// The host's own folder.
    pub home: PathBuf,
    name: &'static str,
    program: PathBuf,
}

impl Client {
    /// The host's program, if it is on PATH.
    pub fn find(name: &'static str, home: PathBuf) -> Option<Self> {
        let mut client = Self {
            version: None,
            home,
            name,
            program: which::which(name).ok()?,
        };
        let output = client.output(&["--version"]).unwrap_or_default();
        client.version = output
            .split_whitespace()
            .find(|word| word.starts_with(|c: char| c.is_ascii_digit()))
            .map(|word| word.trim_end_matches('.').into());
        Some(client)
    }

    pub fn run(&self, args: &[&str]) -> Result<()> {
        self.run_with(args, |_| {}).map(drop)
    }

    /// Runs the program after `prepare` has set its folder or its variables, and returns its stdout.
    pub fn run_with(&self, args: &[&str], prepare: impl FnOnce(&mut Command)) -> Result<String> {
        let mut command = Command::new(&self.program);
        prepare(command.args(args));
        process::run(&mut command, "", TIMEOUT)
            .with_context(|| format!("`{} {}` failed", self.name, args.join(" ")))
    }

    /// The output of a command that prints JSON.
    pub fn listing(&self, args: &[&str]) -> Result<Value> {
        serde_json::from_str(&self.output(args)?)
            .with_context(|| format!("cannot understand `{} {}`", self.name, args.join(" ")))
    }

    /// Our entries in `plugin list --json`: one for each marketplace and scope that has the plugin.
    fn listed_plugins(&self) -> Result<Vec<Value>> {
        let listing = self.listing(&["plugin", "list", "--json"])?;
        let plugins = listing.as_array().or(listing["installed"].as_array());
        let entries = plugins.into_iter().flatten();
        Ok(entries
            .filter(|plugin| plugin_id(plugin).starts_with(PLUGIN_PREFIX))
            .cloned()
            .collect())
    }

    /// Our entry in the client's list, the enabled one if there are several.
    pub fn listed_plugin(&self) -> Result<Option<Value>> {
        let entries = self.listed_plugins()?.into_iter();
        Ok(entries.max_by_key(|plugin| plugin["enabled"] == true))
    }

    /// Runs `plugin VERB ID` on each copy that the user installed, and returns whether there was
    /// one. A copy that a project or an administrator asks for is not ours to remove.
    pub fn remove_plugins(&self, verb: &str) -> Result<bool> {
        let mut plugins = self.listed_plugins()?;
        plugins.retain(|plugin| plugin.get("scope").is_none_or(|scope| scope == "user"));
        for plugin in &plugins {
            self.run(&["plugin", verb, &plugin_id(plugin)])?;
        }
        Ok(!plugins.is_empty())
    }

    /// Points our marketplace at `folder`. `source` is where the client's settings have it now.
    pub fn add_marketplace(&self, folder: &str, source: &Value) -> Result<()> {
        if source.get("path").unwrap_or(source) != folder {
            self.remove_marketplace(source)?;
        }
        self.run(&["plugin", "marketplace", "add", folder])
    }

    /// Returns whether the client had it, which is when `source` is not null.
    pub fn remove_marketplace(&self, source: &Value) -> Result<bool> {
        if source.is_null() {
            return Ok(false);
        }
        self.run(&["plugin", "marketplace", "remove", MARKETPLACE])?;
        Ok(true)
    }

    fn output(&self, args: &[&str]) -> Result<String> {
        self.run_with(args, |_| {})
    }
}

fn plugin_id(entry: &Value) -> String {
    let field = |name: &str| entry[name].as_str();
    match (field("id").or(field("pluginId")), field("name")) {
        (Some(id), _) => id.into(),
        (None, name) => [name, field("marketplace")]
            .map(Option::unwrap_or_default)
            .join("@"),
    }
}
