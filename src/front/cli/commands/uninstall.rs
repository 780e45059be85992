use super::prelude::*;
use crate::features::install::known::HostId;
use crate::features::install::{self, client::Client};

/// Remove the plugin from each host; logs and handoffs are kept
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let mut removed = Vec::new();
        for client in HostId::ALL
            .into_iter()
            .filter_map(|host| Client::find(host, &app.paths))
        {
            removed.extend(client.unregister()?.then_some(client.host));
        }
        install::remove_folder(&app.paths.plugin())?;
        out.report(
            &serde_json::json!({ "hosts": removed, "kept": app.paths.data }),
            |out, _| {
                removed
                    .iter()
                    .try_for_each(|host| say!(out, "Removed from {}", host.title()))?;
                if removed.is_empty() {
                    say!(out, "No client on PATH had the plugin.")?;
                }
                say!(
                    out,
                    "Logs and handoffs are kept in {}. Delete that folder to remove them.",
                    app.paths.data.display()
                )
            },
        )
    }
}
