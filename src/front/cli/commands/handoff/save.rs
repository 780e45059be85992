use std::path::{Path, PathBuf};

use serde_json::json;

use crate::features::handoff::document::notes::Notes;
use crate::features::handoff::save::NewHandoff;
use crate::front::cli::commands::prelude::*;

/// Write a handoff from the record and the model's notes, given as JSON on stdin
#[derive(clap::Args)]
#[group(id = "save")]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,
    /// The next session's focus
    #[arg(long, value_name = "TEXT")]
    purpose: Option<String>,
    /// Print the short form and save nothing, which leaves a gap in the chain
    #[arg(long, conflicts_with = "out")]
    prompt_only: bool,
    /// Also write a copy here, for a colleague or where the data folder is out of reach
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The handoff that this one follows [default: the one this session resumed or last saved]
    #[arg(long, value_name = "FILE")]
    previous: Option<PathBuf>,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let notes = Notes::parse(&read_input(Path::new("-"))?)?;
        let session = self.session.load(app)?;
        let purpose = self.purpose.as_deref();
        let handoff =
            NewHandoff::compose(app, &session, &notes, purpose, self.previous.as_deref())?;
        for warning in handoff.warnings() {
            out.notice(warning)?;
        }
        if self.prompt_only {
            let prompt = handoff.short_form();
            let report = json!({ "path": null, "resume_prompt": prompt });
            return out.report(&report, |out, _| say!(out, "{}", prompt.trim_end()));
        }

        let saved = handoff.save(app, self.out.as_deref())?;
        if let Some(notice) = &saved.notice {
            out.notice(notice)?;
        }
        let report = json!({
            "path": saved.path.to_string_lossy(),
            "resume_prompt": handoff.resume_prompt(&saved.path),
            "copy": self.out.as_deref().map(Path::to_string_lossy),
            "unverified": handoff.unverified_claims(),
        });
        out.report(&report, |out, _| say!(out, "{}", handoff.receipt(&saved)))
    }
}
