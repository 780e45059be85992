use std::path::PathBuf;

use super::prelude::*;
use crate::features::install::client::Client;
use crate::features::install::known::HostId;
use crate::features::install::{self, TRUST_ADVICE, bundle};

/// Install the plugin in Claude Code and Codex; safe to run again
#[derive(clap::Args)]
pub struct Args {
    /// Set up this host alone [default: each one on PATH]
    #[arg(long)]
    host: Option<HostId>,
    /// Only write the plugin into this new folder, and register it nowhere
    #[arg(long, value_name = "DIR", conflicts_with = "host")]
    write_only: Option<PathBuf>,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let hosts = HostId::ALL.into_iter().filter(|host| {
            self.write_only.is_none() && self.host.is_none_or(|wanted| wanted == *host)
        });
        let clients: Vec<_> = hosts
            .filter_map(|host| Client::find(host, &app.paths))
            .collect();
        match &self.write_only {
            Some(folder) if !crate::util::files::entries(folder).is_empty() => {
                anyhow::bail!("{} is not empty; name a new folder", folder.display())
            }
            Some(folder) => bundle::write(folder, false)?,
            None => install::install(&app.paths, &clients)?,
        }
        let folder = self.write_only.unwrap_or(app.paths.plugin());
        let quoted = crate::shell::quote(&folder.to_string_lossy());
        let mut next: Vec<_> = (clients.iter())
            .map(|client| match client.host {
                HostId::Claude => {
                    "Start a new Claude Code session, then run `sesslog doctor`.".to_owned()
                }
                HostId::Codex => format!("For Codex, {TRUST_ADVICE}."),
            })
            .collect();
        if clients.is_empty() {
            next.push(format!(
                "It is registered with no client. Put `claude` or `codex` on PATH and run `sesslog install` again, or run:\n  \
                 claude plugin marketplace add {quoted} && claude plugin install sesslog@sesslog"
            ));
        }
        if which::which("sesslog").is_err() {
            next.push(format!(
                "To run `sesslog` from a terminal, add {quoted}/bin to PATH."
            ));
        }
        let hosts: Vec<_> = clients.iter().map(|client| client.host).collect();
        out.report(
            &serde_json::json!({ "plugin": folder, "hosts": hosts, "next": next }),
            |out, _| {
                say!(
                    out,
                    "Wrote sesslog {} to {}",
                    env!("CARGO_PKG_VERSION"),
                    folder.display()
                )?;
                clients
                    .iter()
                    .try_for_each(|client| say!(out, "Installed in {}", client.title()))?;
                say!(out, "\n{}", next.join("\n"))
            },
        )
    }
}
