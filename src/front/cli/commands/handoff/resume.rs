use std::path::PathBuf;

use crate::features::handoff::document::{self, Document};
use crate::features::handoff::{drift, storage, validate};
use crate::front::cli::commands::prelude::*;
use crate::model::HandoffAction;
use crate::timeline::current;

/// Print a handoff, and report what has changed since it was saved
#[derive(clap::Args)]
#[group(id = "resume")]
pub struct Args {
    /// The handoff [default: the newest that waits in this repository]
    path: Option<PathBuf>,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let path = super::chosen(app, out, self.path)?;
        let source = document::read_source(&path)?;
        let (front, here) = (Document::parse(&source).front, std::env::current_dir()?);
        let drift = drift::since(&front, &here);
        let validity = validate::validate(app, &path, &source);
        let warnings = [validity.problems, validity.warnings].concat();

        let session = current::session(app).ok().flatten().filter(|_| {
            !app.settings
                .policy
                .exclusions()
                .covers(&here.to_string_lossy())
        });
        let stored = front
            .origin
            .as_ref()
            .filter(|origin| origin.is_file())
            .unwrap_or(&path);
        let noted = storage::mark_resumed(&app.paths, stored).and_then(|()| {
            session.iter().try_for_each(|session| {
                storage::note(app, session.id.as_str(), HandoffAction::Resumed, stored)
            })
        });
        if let Err(error) = noted {
            out.notice(format!(
                "{error:#}; to keep the chain, save the next handoff with --previous {}",
                path.display()
            ))?;
        }

        let handoff = app.settings.policy.mask(&source);
        out.report(
            &serde_json::json!({ "path": path, "drift": drift, "warnings": warnings, "handoff": handoff }),
            |out, _| {
                say!(
                    out,
                    "Resuming {}, saved {} by session {}",
                    path.display(),
                    or_dash(front.created),
                    or_dash(front.session_id.as_ref())
                )?;
                say!(out, "{}\n\n# Drift since it was saved\n", text::front_matter(&handoff).1.trim_end())?;
                drift.iter().try_for_each(|drift| say!(out, "- {}", drift.detail))?;
                if drift.is_empty() {
                    say!(out, "None.")?;
                }
                warnings.iter().try_for_each(|warning| say!(out, "\nWarning: {warning}"))
            },
        )
    }
}
