use std::path::PathBuf;

use crate::features::handoff::resume;
use crate::front::cli::commands::prelude::*;
use crate::timeline::current;

/// Print a handoff, and report what has changed since it was saved
#[derive(clap::Args)]
#[group(id = "resume")]
pub struct Args {
    /// The handoff [default: the one that this session is offered, else the newest]
    path: Option<PathBuf>,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let path = super::choose(app, out, self.path)?;
        let session = current::session(app).ok().flatten();
        let id = session.as_ref().map(|session| session.id.as_str());
        let resumed = resume::resume(app, path, &std::env::current_dir()?, id)?;
        if let Some(error) = &resumed.link_error {
            out.notice(format!(
                "{error:#}; to keep the chain, call the resume_handoff tool, or save the next \
                 handoff with --previous {}",
                resumed.path.display()
            ))?;
        }
        out.report(&resumed, |out, resumed| say!(out, "{}", resumed.text()))
    }
}
