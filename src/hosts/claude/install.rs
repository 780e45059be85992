//! Registering the plugin with Claude Code.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::NAME;
use crate::hosts::hook_command;
use crate::hosts::installer::{
    Client, Destination, Installed, Installer, Layout, MARKETPLACE, PLUGIN, PluginFile, bundled,
    marketplace_command,
};
use crate::util::files;

/// The earliest version that has been seen to know the Interrupt event.
const FIRST_WITH_INTERRUPT: [u32; 3] = [2, 1, 358];
/// The earliest version that has been seen to start a hook with no shell.
const FIRST_WITH_EXEC_FORM: [u32; 3] = [2, 1, 176];
const ROOT_VARIABLE: &str = "CLAUDE_PLUGIN_ROOT";
const SETTINGS: &str = "settings.json";
const MARKETPLACES: &str = "plugins/known_marketplaces.json";

pub struct ClaudeInstaller;

impl Installer for ClaudeInstaller {
    fn plugin_files(&self, destination: Destination) -> Result<Vec<PluginFile>> {
        let hooks = |file| hook_command::set_in_handlers(file, &hook_fields(destination));
        let mut manifest = bundled!(".claude-plugin/plugin.json");
        let mut files = vec![
            bundled!(".claude-plugin/marketplace.json"),
            hooks(bundled!("hooks/hooks.json"))?,
        ];
        // A client that does not know the Interrupt event refuses a file that names it.
        if destination.is_at_least(FIRST_WITH_INTERRUPT) {
            let interrupt = hooks(bundled!("hooks/interrupt.json"))?;
            let mut fields: Value = serde_json::from_str(&manifest.content)?;
            fields["hooks"] = format!("./{}", interrupt.path).into();
            manifest.content = format!("{fields:#}\n");
            files.push(interrupt);
        }
        files.push(manifest);
        Ok(files)
    }

    fn layout(&self) -> &'static Layout {
        &Layout {
            manifest: ".claude-plugin/plugin.json",
            hooks_file: "hooks/hooks.json",
            root_variable: ROOT_VARIABLE,
            session_variables: &["CLAUDE_ENV_FILE", "CLAUDE_PROJECT_DIR"],
            settings_files: &[SETTINGS, MARKETPLACES, "plugins/installed_plugins.json"],
        }
    }

    fn register(&self, client: &Client, folder: &str) -> Result<()> {
        client.add_marketplace(folder, &marketplace_source(client))?;
        // `plugin update` would keep a cached build of the same version, and a copy from another
        // marketplace could be loaded in place of this one.
        if matches!(self.installed(client), Ok(Some(_))) {
            client.remove_plugins("uninstall")?;
        }
        client.run(&["plugin", "install", PLUGIN])?;
        if let Ok(Some(Installed { enabled: false, .. })) = self.installed(client) {
            client.run(&["plugin", "enable", PLUGIN])?;
        }
        Ok(())
    }

    fn unregister(&self, client: &Client) -> Result<bool> {
        let had_plugin = client.remove_plugins("uninstall")?;
        let had_marketplace = client.remove_marketplace(&marketplace_source(client))?;
        Ok(had_plugin || had_marketplace)
    }

    fn installed(&self, client: &Client) -> Result<Option<Installed>> {
        let Some(plugin) = client.listed_plugin()? else {
            return Ok(None);
        };
        let field = |name: &str| plugin[name].as_str();
        let root = field("readFromFolder").or(field("installPath"));
        Ok(Some(Installed {
            enabled: plugin["enabled"] == true,
            root: root.map_or_else(|| client.home.join("plugins/cache/sesslog"), Into::into),
        }))
    }

    fn hooks_disabled(&self, client: &Client) -> Option<&'static str> {
        let disabled = read(client, SETTINGS)["disableAllHooks"] == true;
        disabled.then_some("remove disableAllHooks from settings.json")
    }

    fn next_step(&self) -> String {
        "Start a new Claude Code session, then run `sesslog doctor`.".into()
    }

    fn manual_command(&self, folder: &Path) -> Option<String> {
        Some(marketplace_command(NAME, folder))
    }
}

/// The fields that say how this client is to start the hook.
fn hook_fields(destination: Destination) -> Value {
    let exec_form = hook_command::exec_form(ROOT_VARIABLE, NAME);
    match destination.folder {
        _ if destination.is_at_least(FIRST_WITH_EXEC_FORM) => exec_form,
        Some(folder) => json!({ "command": hook_command::line(folder, NAME) }),
        // Without the folder's path, no line suits both Git Bash and PowerShell.
        None if cfg!(windows) => exec_form,
        None => json!({}),
    }
}

fn marketplace_source(client: &Client) -> Value {
    read(client, MARKETPLACES)[MARKETPLACE]["source"].clone()
}

/// One of the client's JSON files, or null if it cannot be read.
fn read(client: &Client, name: &str) -> Value {
    files::read_json(&client.home.join(name)).unwrap_or_default()
}
