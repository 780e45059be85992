use std::path::PathBuf;

use crate::features::handoff::resume::{self, Resumed};
use crate::front::cli::commands::prelude::*;

/// Print a handoff, and report what has changed since it was saved
#[derive(clap::Args)]
#[group(id = "resume")]
pub struct Args {
    /// The handoff [default: the newest that waits in this worktree, else in this repository]
    path: Option<PathBuf>,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let resumed = resume::resume(app, super::choose(app, out, self.path)?)?;
        if let Some(error) = &resumed.link_error {
            out.notice(format!(
                "{error:#}; to keep the chain, save the next handoff with --previous {}",
                resumed.path.display()
            ))?;
        }
        out.report(&resumed, print)
    }
}

fn print(out: &mut Out, resumed: &Resumed) -> Result<()> {
    say!(
        out,
        "Resuming {}, saved {} by session {}",
        resumed.path.display(),
        or_dash(resumed.front_matter.created),
        or_dash(resumed.front_matter.session_id.as_ref())
    )?;
    let (_, body) = text::front_matter(&resumed.handoff);
    say!(out, "{}\n\n# Drift since it was saved\n", body.trim_end())?;
    for drift in &resumed.drift {
        say!(out, "- {}", drift.detail)?;
    }
    if resumed.drift.is_empty() {
        say!(out, "None.")?;
    }
    for warning in &resumed.warnings {
        say!(out, "\nWarning: {warning}")?;
    }
    Ok(())
}
