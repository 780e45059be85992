use std::path::PathBuf;

use serde_json::json;

use super::prelude::*;
use crate::features::install;
use crate::hosts::Host;

/// Install the plugin in each host; safe to run again
#[derive(clap::Args)]
pub struct Args {
    /// Set up this host alone [default: each one on PATH]
    #[arg(long, value_parser = host_parser())]
    host: Option<&'static Host>,
    /// Only write the plugin into this new folder, and register it nowhere
    #[arg(long, value_name = "DIR", conflicts_with = "host")]
    write_only: Option<PathBuf>,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let installation = match self.write_only {
            Some(folder) => install::write_only(folder)?,
            None => install::install(&app.paths, self.host)?,
        };
        let install::Installation { folder, targets } = &installation;
        let next = installation.next_steps();
        if out.json {
            let hosts: Vec<_> = targets.iter().map(|target| target.host.info.name).collect();
            let folder = folder.to_string_lossy();
            return out.document(&json!({ "plugin": folder, "hosts": hosts, "next": next }));
        }
        let version = env!("CARGO_PKG_VERSION");
        say!(out, "Wrote sesslog {version} to {}", folder.display())?;
        for target in targets {
            say!(out, "Installed in {}", target.title())?;
        }
        say!(out, "\n{}", next.join("\n"))
    }
}
