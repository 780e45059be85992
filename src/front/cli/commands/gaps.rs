use std::path::PathBuf;

use super::prelude::*;
use crate::features::gaps::{self, Intent};
use crate::util::files;

/// Say what a session's record supports, and what to ask before using it
#[derive(clap::Args)]
#[command(after_help = "Exits 0 for either decision.\n\n\
                        Examples:\n  \
                        sesslog gaps last --intent score\n  \
                        sesslog gaps --stub notes.md --out gaps.md")]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,
    /// What the record is wanted for
    #[arg(long, value_enum, default_value_t = Intent::Summarize)]
    intent: Intent,
    /// Assess notes or JSON fields instead of a session; `-` for stdin
    #[arg(long, value_name = "FILE", conflicts_with = "session")]
    stub: Option<PathBuf>,
    /// Write the Markdown report to this file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let assessment = match &self.stub {
            Some(path) => {
                gaps::assess_stub(files::name(path), &read_input(path)?, &app.settings.policy)
            }
            None => gaps::assess_session(&self.session.load(app)?, &app.settings),
        };
        let report = assessment.decide(self.intent);
        if let Some(path) = &self.out {
            report.write_markdown(path, app)?;
        }
        out.report(&report, |out, report| match &self.out {
            Some(path) => say!(out, "{}: {}", report.decision, path.display()),
            None => say!(out, "{}", report.to_markdown().trim_end()),
        })
    }
}
