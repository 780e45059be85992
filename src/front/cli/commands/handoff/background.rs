use std::path::PathBuf;

use crate::features::handoff::background::{Job, Launch};
use crate::front::cli::commands::prelude::*;
use crate::hosts::Host;

/// Start a background session on a handoff, or print a prompt to paste
#[derive(clap::Args)]
#[group(id = "background")]
pub struct Args {
    /// The handoff [default: the one that this session last saved]
    path: Option<PathBuf>,
    /// Check the handoff and the tree, print the command, and start nothing
    #[arg(long)]
    print: bool,
    /// The host to start [default: this shell's, else the handoff's]
    #[arg(long, value_parser = host_parser())]
    host: Option<&'static Host>,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let job = Job::prepare(app, self.path, self.host)?;
        let launch = if self.print {
            job.describe(&app.settings.policy)
        } else {
            job.start(app)
        };
        out.report(&launch, print)
    }
}

fn print(out: &mut Out, launch: &Launch) -> Result<()> {
    let Launch { folder, prompt, .. } = launch;
    if let Some(output) = &launch.client_output {
        return say!(out, "Started a background session in {folder}.\n{output}");
    }
    match &launch.reason {
        Some(reason) => say!(
            out,
            "Not started: {reason}\n\nOpen a session in {folder}, and paste:\n{prompt}"
        ),
        None => say!(out, "{}", or_dash(launch.command.as_ref())),
    }
}
