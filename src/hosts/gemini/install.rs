//! Linking the plugin's extension into Gemini CLI.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::hosts::hook_command;
use crate::hosts::installer::{
    Client, Destination, Installed, Installer, Layout, PluginFile, bundled,
};
use crate::shell;
use crate::util::{files, real_path};

const EXTENSION: &str = "sesslog";
const FOLDER: &str = ".gemini-extension";
const ENABLEMENT: &str = "extensions/extension-enablement.json";

pub struct GeminiInstaller;

impl Installer for GeminiInstaller {
    fn plugin_files(&self, destination: Destination) -> Result<Vec<PluginFile>> {
        let mut hooks = bundled!(".gemini-extension/hooks/hooks.json");
        let line = match destination.folder {
            Some(folder) => Some(hook_command::line(folder, super::NAME)),
            None if cfg!(windows) => {
                Some("& \"${extensionPath}/../bin/sesslog.exe\" hook --host gemini".into())
            }
            None => None,
        };
        if let Some(line) = line {
            // The client takes a shell's "not found" for a refusal of the prompt or the call.
            let command = format!("{line}; exit 0");
            hooks = hook_command::set_in_handlers(hooks, &json!({ "command": command }))?;
        }
        let manifest = bundled!(".gemini-extension/gemini-extension.json");
        Ok(vec![manifest, hooks])
    }

    fn layout(&self) -> &'static Layout {
        &Layout {
            manifest: ".gemini-extension/gemini-extension.json",
            hooks_file: ".gemini-extension/hooks/hooks.json",
            root_variable: "extensionPath",
            session_variables: &["GEMINI_CLI", "GEMINI_SESSION_ID"],
            settings_files: &[
                ENABLEMENT,
                "extensions/sesslog/.gemini-extension-install.json",
                "extension_integrity.json",
            ],
        }
    }

    /// The client reads `hooks/hooks.json` too, with other events and with timeouts in
    /// milliseconds.
    fn own_folder(&self) -> Option<&'static str> {
        Some(FOLDER)
    }

    fn test_events(&self) -> [&'static str; 2] {
        ["BeforeAgent", "AfterTool"]
    }

    fn register(&self, client: &Client, folder: &str) -> Result<()> {
        let source = Path::new(folder).join(FOLDER);
        let linked = linked_folder(&entry(client)).and_then(|path| real_path::of(&path).ok());
        if linked != Some(real_path::of(&source)?) {
            self.unregister(client)?;
            // Consent also marks the folder that the command runs in as trusted, for good, unless
            // it is trusted for this run. So it runs in ours.
            let args = ["extensions", "link", &source.to_string_lossy(), "--consent"];
            client.run_with(&args, |command| {
                command.env("GEMINI_CLI_TRUST_WORKSPACE", "true");
                command.current_dir(&source);
            })?;
        }
        if !is_enabled(client) {
            client.run(&["extensions", "enable", EXTENSION, "--scope", "user"])?;
        }
        Ok(())
    }

    fn unregister(&self, client: &Client) -> Result<bool> {
        let entry = entry(client);
        if !entry.exists() {
            return Ok(false);
        }
        let source = linked_folder(&entry).unwrap_or(entry.clone());
        if source.join("gemini-extension.json").exists() {
            client.run(&["extensions", "uninstall", EXTENSION])?;
        } else {
            // The client cannot uninstall what it cannot load, nor link over it.
            std::fs::remove_dir_all(&entry)
                .with_context(|| format!("cannot remove {}", entry.display()))?;
        }
        Ok(true)
    }

    fn installed(&self, client: &Client) -> Result<Option<Installed>> {
        Ok(linked_folder(&entry(client)).map(|source| Installed {
            enabled: is_enabled(client),
            root: files::parent(&source).to_owned(),
        }))
    }

    fn hooks_disabled(&self, client: &Client) -> Option<&'static str> {
        let settings: Value = files::read_json(&client.home.join("settings.json")).ok()?;
        let hooks = &settings["hooksConfig"];
        let mut disabled = hooks["disabled"].as_array().into_iter().flatten();
        if hooks["enabled"] == false {
            Some("remove `enabled` from hooksConfig in settings.json")
        } else {
            let fix = "run `/hooks enable sesslog` in Gemini CLI";
            disabled.any(|name| name == EXTENSION).then_some(fix)
        }
    }

    fn next_step(&self) -> String {
        "Start a new Gemini CLI session, then run `sesslog doctor`.".into()
    }

    fn manual_command(&self, folder: &Path) -> Option<String> {
        let folder = shell::quote(&folder.join(FOLDER).to_string_lossy());
        Some(format!("gemini extensions link {folder}"))
    }
}

/// The client's folder for our extension.
fn entry(client: &Client) -> PathBuf {
    client.home.join("extensions").join(EXTENSION)
}

/// Where an extension's files are, if the client only has a link to them.
pub fn linked_folder(entry: &Path) -> Option<PathBuf> {
    let record: Value = files::read_json(&entry.join(".gemini-extension-install.json")).ok()?;
    let source = record["source"].as_str()?;
    (record["type"] == "link").then(|| source.into())
}

/// Whether the extension is on for the user. Each rule names folders, a `!` switches it off there,
/// and the rule for the user names the home folder.
fn is_enabled(client: &Client) -> bool {
    let all: Value = files::read_json(&client.home.join(ENABLEMENT)).unwrap_or_default();
    let home = files::parent(&client.home).to_string_lossy();
    let home = home.replace('\\', "/");
    let rules = all[EXTENSION]["overrides"].as_array().into_iter().flatten();
    let names_home = |rule: &&str| rule.trim_matches(['!', '/', '*']) == home.trim_matches('/');
    let last = rules.filter_map(Value::as_str).rfind(names_home);
    last.is_none_or(|rule| !rule.starts_with('!'))
}
