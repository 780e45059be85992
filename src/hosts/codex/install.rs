//! Registering the plugin with Codex.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::NAME;
use crate::hosts::hook_command;
use crate::hosts::installer::{
    Client, Destination, HostCheck, Installed, Installer, Layout, MARKETPLACE, PLUGIN,
    PLUGIN_PREFIX, PluginFile, bundled,
};
use crate::util::files;

const ROOT_VARIABLE: &str = "PLUGIN_ROOT";
const CONFIG: &str = "config.toml";
const TRUST_ADVICE: &str = "start `codex` and trust the sesslog hooks when it asks; until then \
    it skips them silently, and it asks again after each upgrade";

pub struct CodexInstaller;

impl Installer for CodexInstaller {
    fn plugin_files(&self, destination: Destination) -> Result<Vec<PluginFile>> {
        // On Windows, Codex uses PowerShell, and cmd where it finds none.
        let line = match destination.folder {
            Some(folder) => hook_command::line(folder, NAME),
            None => hook_command::powershell_line(ROOT_VARIABLE, NAME),
        };
        let fields = json!({ "commandWindows": line });
        Ok(vec![
            bundled!(".codex-plugin/plugin.json"),
            hook_command::set_in_handlers(bundled!(".codex-plugin/hooks.json"), &fields)?,
            bundled!(".codex-plugin/mcp.json"),
        ])
    }

    fn layout(&self) -> &'static Layout {
        &Layout {
            manifest: ".codex-plugin/plugin.json",
            hooks_file: ".codex-plugin/hooks.json",
            root_variable: ROOT_VARIABLE,
            session_variables: &[],
            settings_files: &[CONFIG],
        }
    }

    fn register(&self, client: &Client, folder: &str) -> Result<()> {
        client.add_marketplace(folder, &marketplace_source(client))?;
        client.run(&["plugin", "add", PLUGIN])
    }

    fn unregister(&self, client: &Client) -> Result<bool> {
        let had_plugin = client.remove_plugins("remove")?;
        let had_marketplace = client.remove_marketplace(&marketplace_source(client))?;
        Ok(had_plugin || had_marketplace)
    }

    fn installed(&self, client: &Client) -> Result<Option<Installed>> {
        let Some(plugin) = client.listed_plugin()? else {
            return Ok(None);
        };
        let field = |name: &str| plugin[name].as_str().unwrap_or("");
        let cache = client.home.join("plugins/cache");
        let marketplace = cache.join(field("marketplaceName"));
        Ok(Some(Installed {
            enabled: plugin["enabled"] == true,
            root: marketplace.join("sesslog").join(field("version")),
        }))
    }

    fn extra_checks(&self, client: &Client) -> Vec<HostCheck> {
        vec![HostCheck {
            name: "trust",
            result: check_trust(client),
            fix: TRUST_ADVICE,
        }]
    }

    fn next_step(&self) -> String {
        format!("For Codex, {TRUST_ADVICE}.")
    }

    fn fix_for_unrecorded(&self) -> Option<&'static str> {
        Some(TRUST_ADVICE)
    }
}

/// Only the user may trust the hooks, so an install never does it for them.
fn check_trust(client: &Client) -> Result<String> {
    let config = config(client);
    let mut states = config["hooks"]["state"].as_object().into_iter().flatten();
    let trusted = states
        .any(|(name, state)| name.starts_with(PLUGIN_PREFIX) && state["trusted_hash"].is_string());
    ensure!(trusted, "the hooks are not trusted yet");
    Ok("the hooks have been trusted".into())
}

fn marketplace_source(client: &Client) -> Value {
    config(client)["marketplaces"][MARKETPLACE]["source"].clone()
}

/// The client's settings, or null if they cannot be read.
fn config(client: &Client) -> Value {
    let text = files::read_text(&client.home.join(CONFIG)).unwrap_or_default();
    toml::from_str(&text).unwrap_or_default()
}
