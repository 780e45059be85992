//! A host's own command line, through which the plugin is registered and inspected.

use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::config::Paths;
use crate::features::install::known::HostId;
use crate::util::{files, os, text};

const MARKETPLACE: &str = "sesslog";
const PLUGIN: &str = "sesslog@sesslog";
/// The earliest Claude Code that has been seen to know the Interrupt event.
const FIRST_WITH_INTERRUPT: [u32; 3] = [2, 1, 358];

pub struct Client {
    pub host: HostId,
    pub version: Option<String>,
    program: PathBuf,
    config: PathBuf,
}

/// The plugin as a client has it.
pub struct Installed {
    pub enabled: bool,
    /// The folder that its hooks run from.
    pub root: PathBuf,
}

impl Client {
    pub fn find(host: HostId, paths: &Paths) -> Option<Self> {
        let mut client = Self {
            host,
            version: None,
            program: which::which(host.to_string()).ok()?,
            config: host.home(paths),
        };
        let said = client.run(&["--version"]).unwrap_or_default();
        client.version = said
            .split_whitespace()
            .find(|word| word.starts_with(|c: char| c.is_ascii_digit()))
            .map(Into::into);
        Some(client)
    }

    pub fn title(&self) -> String {
        format!(
            "{} {}",
            self.host.title(),
            self.version.as_deref().unwrap_or("(unknown version)")
        )
    }

    pub fn knows_interrupt(&self) -> bool {
        let numbers: Vec<u32> = self
            .version
            .iter()
            .flat_map(|version| version.split('.'))
            .map_while(|part| part.parse().ok())
            .collect();
        self.host == HostId::Claude && numbers.as_slice() >= FIRST_WITH_INTERRUPT.as_slice()
    }

    /// The files that registering changes.
    pub fn settings_files(&self) -> Vec<PathBuf> {
        let names: &[&str] = match self.host {
            HostId::Claude => &[
                "settings.json",
                "plugins/known_marketplaces.json",
                "plugins/installed_plugins.json",
            ],
            HostId::Codex => &["config.toml"],
        };
        names.iter().map(|name| self.config.join(name)).collect()
    }

    /// Safe to run again, over an older version, or over an install from another place.
    pub fn register(&self, folder: &Path) -> Result<()> {
        let folder = folder
            .to_str()
            .context("the plugin folder's path is not UTF-8")?;
        if self
            .marketplace_source()
            .is_some_and(|source| source != folder)
        {
            self.run(&["plugin", "marketplace", "remove", MARKETPLACE])?;
        }
        self.run(&["plugin", "marketplace", "add", folder])?;
        if self.host == HostId::Codex {
            return self.run(&["plugin", "add", PLUGIN]).map(drop);
        }
        let before = self.installed().ok().flatten();
        self.run(&["plugin", "install", PLUGIN])?;
        if before.is_some() {
            self.run(&["plugin", "update", PLUGIN])?;
        }
        if self
            .installed()
            .ok()
            .flatten()
            .is_some_and(|plugin| !plugin.enabled)
        {
            self.run(&["plugin", "enable", PLUGIN])?;
        }
        Ok(())
    }

    /// Returns whether there was anything to remove.
    pub fn unregister(&self) -> Result<bool> {
        let installed = self.installed()?.is_some();
        if installed {
            self.run(&[
                "plugin",
                if self.host == HostId::Claude {
                    "uninstall"
                } else {
                    "remove"
                },
                PLUGIN,
            ])?;
        }
        let listed = self.marketplace_source().is_some();
        if listed {
            self.run(&["plugin", "marketplace", "remove", MARKETPLACE])?;
        }
        Ok(installed || listed)
    }

    pub fn installed(&self) -> Result<Option<Installed>> {
        let listing: Value = serde_json::from_str(&self.run(&["plugin", "list", "--json"])?)
            .context("cannot understand the client's list of plugins")?;
        let plugins = listing
            .as_array()
            .or(listing["installed"].as_array())
            .into_iter()
            .flatten();
        let ours = plugins.filter(|plugin| {
            plugin["id"]
                .as_str()
                .or(plugin["pluginId"].as_str())
                .is_some_and(|id| id.starts_with("sesslog@"))
        });
        Ok(ours
            .max_by_key(|plugin| plugin["enabled"] == true)
            .map(|plugin| {
                let field = |name: &str| plugin[name].as_str();
                let cached = || {
                    self.config
                        .join("plugins/cache")
                        .join(field("marketplaceName").unwrap_or(""))
                        .join("sesslog")
                        .join(field("version").unwrap_or(""))
                };
                Installed {
                    enabled: plugin["enabled"] == true,
                    root: field("readFromFolder")
                        .or(field("installPath"))
                        .map_or_else(cached, Into::into),
                }
            }))
    }

    /// Whether the user has trusted the plugin's hooks in Codex. Only they may.
    pub fn trusts_hooks(&self) -> bool {
        let config = self.codex_config();
        let trusted = |(name, state): (&String, &Value)| {
            name.starts_with("sesslog@") && state["trusted_hash"].is_string()
        };
        config["hooks"]["state"]
            .as_object()
            .is_some_and(|states| states.iter().any(trusted))
    }

    pub fn disables_all_hooks(&self) -> bool {
        files::read_json::<Value>(&self.config.join("settings.json"))
            .is_ok_and(|settings| settings["disableAllHooks"] == true)
    }

    fn codex_config(&self) -> Value {
        files::read_text(&self.config.join("config.toml"))
            .ok()
            .and_then(|text| toml::from_str(&text).ok())
            .unwrap_or_default()
    }

    fn marketplace_source(&self) -> Option<Value> {
        let source = match self.host {
            HostId::Claude => {
                files::read_json::<Value>(&self.config.join("plugins/known_marketplaces.json"))
                    .ok()?[MARKETPLACE]["source"]
                    .clone()
            }
            HostId::Codex => self.codex_config()["marketplaces"][MARKETPLACE]["source"].clone(),
        };
        Some(source.get("path").unwrap_or(&source).clone()).filter(|source| !source.is_null())
    }

    fn run(&self, args: &[&str]) -> Result<String> {
        run(Command::new(&self.program).args(args), "")
            .with_context(|| format!("`{} {}` failed", self.host, args.join(" ")))
    }
}

/// Runs a program to its end, and returns what it printed. Gives up after two minutes, or at Ctrl-C.
pub fn run(command: &mut Command, input: &str) -> Result<String> {
    let [mut stdin, stdout, stderr] = [
        tempfile::tempfile()?,
        tempfile::tempfile()?,
        tempfile::tempfile()?,
    ];
    std::io::Write::write_all(&mut stdin, input.as_bytes())?;
    stdin.rewind()?;
    let mut child = command
        .stdin(Stdio::from(stdin))
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn()?;
    let deadline = Instant::now() + Duration::from_secs(120);
    let status = loop {
        if os::interrupted() || Instant::now() > deadline {
            child.kill()?;
            child.wait()?;
            bail!(if os::interrupted() {
                "interrupted"
            } else {
                "timed out"
            });
        }
        match child.try_wait()? {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(2)),
        }
    };
    let [stdout, stderr] = [stdout, stderr].map(|mut file| {
        let mut bytes = Vec::new();
        let _ = file.rewind().and_then(|()| file.read_to_end(&mut bytes));
        files::decode(bytes)
    });
    ensure!(
        status.success(),
        "{} ({status})",
        text::line(&format!("{stdout} {stderr}"), 400)
    );
    Ok(stdout)
}
