//! Making a handoff from a session and the model's notes, and writing it.

mod citations;
pub mod compose;
mod fact_lines;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::document::claims::Line;
use super::document::notes::Notes;
use super::document::storage;
use super::document::{Document, FrontMatter, Section};
use super::observed::Observed;
use super::working_tree::WorkingTree;
use crate::config::App;
use crate::features::fingerprint;
use crate::model::HandoffAction;
use crate::privacy::Storable;
use crate::shell;
use crate::store::{self, handoffs};
use crate::timeline::Session;
use compose::Composer;

pub struct NewHandoff {
    session_id: String,
    document: Document,
    /// Lines that the notes retire but the previous handoff does not hold.
    unmatched_retirements: Vec<String>,
    /// Lines of the notes that the message they cite does not bear out.
    miscitations: Vec<String>,
}

pub struct Saved {
    /// The stored handoff, or the copy if none could be stored.
    pub path: PathBuf,
    /// Says so if only the copy was saved.
    pub notice: Option<String>,
    /// The copy, if the handoff was stored too.
    copy: Option<PathBuf>,
}

impl NewHandoff {
    /// `previous` overrides the handoff that the session resumed or last saved.
    pub fn compose(
        app: &App,
        session: &Session,
        notes: &Notes,
        purpose: Option<&str>,
        previous: Option<&Path>,
    ) -> Result<Self> {
        app.settings.policy.require_content()?;
        let previous = previous.map(std::path::absolute).transpose()?;
        let facts = fingerprint::facts_now(app, session);
        let composer = Composer {
            facts: &facts,
            observed: &Observed::gather(app, &facts, previous),
            tree: &WorkingTree::of(&facts),
            policy: &app.settings.policy,
        };
        Ok(Self {
            session_id: session.id.clone(),
            document: composer.compose(notes, purpose),
            unmatched_retirements: composer.unmatched_retirements(notes),
            miscitations: composer.miscitations(notes),
        })
    }

    /// Stores the handoff, writes a copy if one is asked for, and links it to its session.
    pub fn save(&self, app: &App, copy: Option<&Path>) -> Result<Saved> {
        let saved = self.write(app, copy)?;
        // This fails where a sandbox forbids the data folder, which `saved.notice` reports.
        let _ = storage::log_action(app, &self.session_id, HandoffAction::Saved, &saved.path);
        Ok(saved)
    }

    fn write(&self, app: &App, copy: Option<&Path>) -> Result<Saved> {
        let copy = copy.map(std::path::absolute).transpose()?;
        if let Some(copy) = &copy {
            ensure!(
                !copy.exists(),
                "{} exists, and a handoff is never overwritten; give --out another name",
                copy.display()
            );
        }
        let front = &self.document.front_matter;
        let folder = handoffs::folder(&app.paths, front.repository.as_deref().unwrap_or(""));
        let stored = handoffs::create(&folder, &file_stem(front), &self.render(app, None)?);
        if let Some(copy) = &copy {
            let content = self.render(app, stored.as_ref().ok().cloned())?;
            store::write_new(copy, &content)
                .with_context(|| format!("cannot write {}", copy.display()))?;
        }
        let failure = format!("cannot write in {}", app.paths.handoffs().display());
        match (stored, copy) {
            (Ok(path), copy) => Ok(Saved {
                path,
                notice: None,
                copy,
            }),
            (Err(error), Some(path)) => Ok(Saved {
                path,
                notice: Some(format!("{failure} ({error}), so only the copy was saved")),
                copy: None,
            }),
            (Err(error), None) => Err(error).context(format!(
                "{failure}; where a sandbox forbids that, use the save_handoff tool or --out FILE"
            )),
        }
    }

    /// The file's text. A copy names the stored handoff as its `origin`.
    fn render(&self, app: &App, origin: Option<PathBuf>) -> Result<Storable<String>> {
        let mut document = self.document.clone();
        document.front_matter.origin = origin;
        let document = app.settings.policy.store(document).context(
            "the session works in an excluded folder, so no handoff was saved; \
             see `exclude` in the settings",
        )?;
        Ok(document.map(|document| document.render()))
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let miscited = self.miscitations.iter().map(|line| {
            format!(
                "warning: the user's messages do not bear out {line:?}; check its number and \
                 words in the draft, and save again"
            )
        });
        miscited.chain(self.unmatched_retirements.iter().map(|line| {
            format!(
                "warning: retire: no carried line reads {line:?}; give it word for word, as the \
                 draft shows it"
            )
        }))
    }

    /// Where the handoff was saved, what it leaves unverified, and how to resume it.
    pub fn receipt(&self, saved: &Saved) -> String {
        let claims = self.unverified_claims().into_iter();
        let claims: String = claims.map(|claim| format!("  {claim}\n")).collect();
        let when = match saved.notice {
            Some(_) => "No new session will find this copy, so",
            None => "After /clear or a new start in this repository it is offered. Anywhere else,",
        };
        let (path, prompt) = (saved.path.display(), self.resume_prompt(&saved.path));
        let copy = saved.copy.iter().map(|copy| {
            format!(
                "Copied to {}; on another machine, resume that file.\n",
                copy.display()
            )
        });
        format!(
            "Saved {path}\n{claims}{}\n{when} paste:\n{prompt}",
            copy.collect::<String>()
        )
    }

    pub fn unverified_claims(&self) -> Vec<&String> {
        let claims = self.document.items(Section::Claims).iter();
        claims
            .filter(|claim| matches!(Line::parse(claim), Line::Unverified { .. }))
            .collect()
    }

    /// The prompt opens with an order: a model that gets only a description sums it up and waits.
    pub fn resume_prompt(&self, path: &Path) -> String {
        let focus = match self.document.items(Section::Focus).first() {
            Some(focus) => format!(" Focus: {focus}"),
            None => String::new(),
        };
        let path = shell::quote(&path.to_string_lossy());
        format!(
            "Resume this work now: run `sesslog handoff resume {path}`, test its UNVERIFIED \
             claims first, then do the remaining actions.{focus}"
        )
    }

    /// A prompt that holds the handoff itself, for when no file is saved.
    pub fn short_form(&self) -> String {
        let is_essential = |section| !matches!(section, Section::Files | Section::Checks);
        format!(
            "Continue this work now. Test each unverified claim before you rely on it.\n{}\n\
             This handoff was not saved, so it leaves a gap in the chain.\n",
            self.document.body(is_essential)
        )
    }
}

fn file_stem(front: &FrontMatter) -> String {
    let id = front.session_id.as_deref().unwrap_or("").chars();
    let short_id: String = id.filter(char::is_ascii_alphanumeric).take(8).collect();
    let created = front.created.unwrap_or_default().utc("%Y%m%d-%H%M%S");
    format!("{created}-{short_id}")
}
