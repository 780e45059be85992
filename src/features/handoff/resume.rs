//! Picking a handoff up: what it says, what has changed since, and the link to the new session.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::document::FrontMatter;
use super::drift::{self, Drift};
use super::loaded::LoadedHandoff;
use super::{storage, validate};
use crate::config::App;
use crate::model::HandoffAction;
use crate::privacy::{Exclusions, FieldMasker, Sensitive};
use crate::store::handoffs;
use crate::timeline::current;

#[derive(Serialize)]
pub struct Resumed {
    #[serde(serialize_with = "crate::util::os::lossy_path")]
    pub path: PathBuf,
    pub drift: Vec<Drift>,
    pub warnings: Vec<String>,
    /// The file's text.
    pub handoff: String,
    #[serde(skip)]
    pub front_matter: FrontMatter,
    /// Why the resumption could not be recorded. The handoff is usable all the same.
    #[serde(skip)]
    pub link_error: Option<anyhow::Error>,
}

pub fn resume(app: &App, path: PathBuf) -> Result<Resumed> {
    let handoff = LoadedHandoff::read(&app.settings.policy, &path)?;
    let front_matter = handoff.document.front_matter.clone();
    let cwd = std::env::current_dir()?;
    let validation = validate::validate(app, &path, &handoff);
    let original = front_matter.origin.as_ref().filter(|file| file.is_file());
    Ok(Resumed {
        drift: drift::since(&front_matter, &cwd, &app.settings.policy),
        warnings: [validation.problems, validation.warnings].concat(),
        handoff: handoff.source.clone(),
        link_error: link(app, original.unwrap_or(&path), &cwd).err(),
        front_matter,
        path,
    })
}

fn link(app: &App, handoff: &Path, cwd: &Path) -> Result<()> {
    handoffs::mark_resumed(&app.paths, handoff)?;
    let Ok(Some(current)) = current::session(app) else {
        return Ok(());
    };
    let session = ResumingSession {
        id: current.id.as_str(),
        cwd,
    };
    match app.settings.policy.store(session) {
        Some(session) => storage::log_action(app, session.id, HandoffAction::Resumed, handoff),
        None => Ok(()),
    }
}

/// It holds no recorded text, but a session in an excluded folder must not get a log.
struct ResumingSession<'a> {
    id: &'a str,
    cwd: &'a Path,
}

impl Sensitive for ResumingSession<'_> {
    fn mask(&mut self, _: &FieldMasker) {}

    fn drop_content(&mut self) {}

    fn is_excluded(&self, exclusions: &Exclusions) -> bool {
        exclusions.covers(&self.cwd.to_string_lossy())
    }
}
