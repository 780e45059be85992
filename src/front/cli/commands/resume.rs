use super::prelude::*;
use crate::features::resume;
use crate::timeline::catalog;

const AFTER_HELP: &str = r#"Examples:
  sesslog resume 35135aaa
  eval "$(sesslog resume last)"
  sesslog resume last | Invoke-Expression    (in PowerShell)"#;

/// Print the command that continues a session in its host
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// An id, a unique prefix, `last`, or a transcript's path
    session: String,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let session = catalog::resolve(app, Some(&self.session))?;
        out.report(&resume::command(&session)?, |out, resume| {
            say!(out, "{}", resume.command)
        })
    }
}
