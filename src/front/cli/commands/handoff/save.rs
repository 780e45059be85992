use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::analysis::check_history::CheckHistory;
use crate::features::handoff::compose::{self, Parts};
use crate::features::handoff::document::{Document, Section};
use crate::features::handoff::facts::{Facts, Tree};
use crate::features::handoff::notes::Notes;
use crate::features::handoff::storage;
use crate::front::cli::commands::prelude::*;
use crate::model::HandoffAction;
use crate::util::files;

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
        let history = CheckHistory::of(&session, &app.settings);
        let facts = Facts::gather(
            app,
            &session,
            &history,
            self.previous
                .as_ref()
                .map(std::path::absolute)
                .transpose()?,
        );
        let parts = Parts {
            session: &session,
            history: &history,
            facts: &facts,
            tree: &Tree::of(&session),
            policy: &app.settings.policy,
        };
        for line in parts.not_retired(&notes) {
            let line = crate::util::text::line(&app.settings.policy.mask(line), 200);
            out.notice(format!("warning: retire: no carried line reads {line:?}; give it word for word, as the draft shows it"))?;
        }
        let document = parts.compose(&notes, self.purpose.as_deref());
        if self.prompt_only {
            let prompt = compose::short_form(&document);
            return out.report(
                &serde_json::json!({ "path": null, "resume_prompt": prompt }),
                |out, _| say!(out, "{}", prompt.trim_end()),
            );
        }

        let path = self.write(app, out, &document)?;
        // A sandbox that forbids the data folder forbids this too, and the user has been told.
        let _ = storage::note(app, &session.id, HandoffAction::Saved, &path);
        let prompt = compose::resume_prompt(&path, &document);
        let unverified: Vec<_> = document
            .items(Section::Claims)
            .iter()
            .filter(|claim| claim.starts_with("UNVERIFIED"))
            .collect();
        out.report(&serde_json::json!({ "path": path, "resume_prompt": prompt, "copy": self.out, "unverified": unverified }), |out, _| {
            say!(out, "Saved {}", path.display())?;
            unverified.iter().try_for_each(|claim| say!(out, "  {claim}"))?;
            say!(out, "\nAfter /clear or a new start in this repository it is offered. Anywhere else, paste:\n{prompt}")
        })
    }

    /// Returns the stored handoff's path, or the copy's where none could be stored.
    fn write(&self, app: &App, out: &mut Out, document: &Document) -> Result<PathBuf> {
        let copy = self.out.as_ref().map(std::path::absolute).transpose()?;
        if let Some(copy) = &copy {
            anyhow::ensure!(
                !copy.exists(),
                "{} exists, and a handoff is never overwritten; give --out another name",
                copy.display()
            );
        }
        let (stored, folder) = (storage::store(&app.paths, document), app.paths.handoffs());
        let Some(copy) = copy else {
            return stored.with_context(|| {
                format!(
                    "cannot write in {}; where a sandbox forbids that, save with --out FILE",
                    folder.display()
                )
            });
        };
        let mut document = document.clone();
        document.front.origin = stored.as_ref().ok().cloned();
        files::write_new(&copy, document.render())
            .with_context(|| format!("cannot write {}", copy.display()))?;
        stored.or_else(|error| {
            out.notice(format!(
                "cannot write in {} ({error}), so only the copy was saved",
                folder.display()
            ))
            .map(|()| copy)
        })
    }
}
