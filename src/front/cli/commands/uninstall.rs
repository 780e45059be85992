use serde_json::json;

use super::prelude::*;
use crate::features::install;

/// Remove the plugin from each host; logs and handoffs are kept
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let install::Removal {
            hosts: removed,
            notes,
        } = install::uninstall(&app.paths)?;
        if out.json {
            let hosts: Vec<_> = removed.iter().map(|host| host.info.name).collect();
            let kept = app.paths.data.to_string_lossy();
            return out.document(&json!({ "hosts": hosts, "kept": kept, "notes": notes }));
        }
        for host in &removed {
            say!(out, "Removed from {}", host.info.title)?;
        }
        for note in &notes {
            say!(out, "{note}")?;
        }
        if removed.is_empty() {
            say!(out, "No client on PATH had the plugin.")?;
        }
        say!(
            out,
            "Logs and handoffs are kept in {}. Delete that folder to remove them.",
            app.paths.data.display()
        )
    }
}
