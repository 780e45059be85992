//! Registering the plugin with Copilot CLI.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::scope::{self, COPIED_PLUGINS, SETTINGS};
use crate::hosts::installer::{
    Client, Destination, Installed, Installer, Layout, MARKETPLACE, PLUGIN, PluginFile, bundled,
    marketplace_command,
};
use crate::util::files;

pub struct CopilotInstaller;

impl Installer for CopilotInstaller {
    /// The hooks name a line for each shell, and no exec form: a hook that cannot be started denies
    /// the call, and only a shell can turn a missing binary into a success.
    fn plugin_files(&self, _destination: Destination) -> Result<Vec<PluginFile>> {
        Ok(vec![
            bundled!(".plugin/plugin.json"),
            bundled!(".plugin/hooks.json"),
        ])
    }

    fn layout(&self) -> &'static Layout {
        &Layout {
            manifest: ".plugin/plugin.json",
            hooks_file: ".plugin/hooks.json",
            root_variable: "COPILOT_PLUGIN_ROOT",
            session_variables: &["COPILOT_PROJECT_DIR"],
            settings_files: &[SETTINGS, "config.json"],
        }
    }

    /// AWS has a `copilot` too, whose version starts with a letter.
    fn accepts(&self, client: &Client) -> bool {
        client.version.is_some()
    }

    /// The client refuses to add a marketplace twice.
    fn register(&self, client: &Client, folder: &str) -> Result<()> {
        self.unregister(client)?;
        client.add_marketplace(folder, &Value::Null)?;
        client.run(&["plugin", "install", PLUGIN])
    }

    fn unregister(&self, client: &Client) -> Result<bool> {
        let had_plugin = client.remove_plugins("uninstall")?;
        let had_marketplace = client.remove_marketplace(&marketplace_source(client)?)?;
        remove_entry(&client.home)?;
        Ok(had_plugin || had_marketplace)
    }

    fn drops_comments_of(&self) -> Option<&'static str> {
        Some(SETTINGS)
    }

    fn installed(&self, client: &Client) -> Result<Option<Installed>> {
        let Some(plugin) = client.listed_plugin()? else {
            return Ok(None);
        };
        let field = |name: &str| plugin[name].as_str().unwrap_or("");
        let copies = client.home.join(COPIED_PLUGINS).join(field("marketplace"));
        Ok(Some(Installed {
            enabled: plugin["enabled"] == true,
            root: match field("source") {
                "live" => field("installedFrom").into(),
                _ => copies.join("sesslog"),
            },
        }))
    }

    fn hooks_disabled(&self, client: &Client) -> Option<&'static str> {
        let disabled = scope::settings(&client.home)["disableAllHooks"] == true;
        disabled.then_some("remove disableAllHooks from Copilot's settings.json")
    }

    fn next_step(&self) -> String {
        "Start a new Copilot CLI session and send a prompt, then run `sesslog doctor`.".into()
    }

    fn manual_command(&self, folder: &Path) -> Option<String> {
        Some(marketplace_command(super::NAME, folder))
    }
}

/// The client only switches a local plugin off, and has no command that removes the entry.
fn remove_entry(home: &Path) -> Result<()> {
    let mut settings = scope::settings(home);
    let Some(Value::Object(switches)) = settings.get_mut("enabledPlugins") else {
        return Ok(());
    };
    if switches.shift_remove(PLUGIN).is_none() {
        return Ok(());
    }
    files::replace(&home.join(SETTINGS), format!("{settings:#}\n"))
}

fn marketplace_source(client: &Client) -> Result<Value> {
    let listing = client.listing(&["plugin", "marketplace", "list", "--json"])?;
    let mut marketplaces = listing.as_array().into_iter().flatten();
    let ours = marketplaces.find(|marketplace| marketplace["name"] == MARKETPLACE);
    Ok(ours.map_or(Value::Null, |ours| ours["source"].clone()))
}
