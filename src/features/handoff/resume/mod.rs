//! Picking a handoff up: what it says, what has changed since, and the link to the new session.

mod drift;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::document::FrontMatter;
use super::document::loaded::LoadedHandoff;
use super::document::storage;
use super::validate;
use crate::config::App;
use crate::model::HandoffAction;
use crate::privacy::{Exclusions, FieldMasker, Sensitive};
use crate::store::handoffs;
use crate::util::text;
use drift::Drift;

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

impl Resumed {
    /// The handoff, then its drift and any warnings.
    pub fn text(&self) -> String {
        let front = &self.front_matter;
        let created = front.created.map_or("-".into(), |time| time.to_string());
        let session = front.session_id.as_deref().unwrap_or("-");
        let (_, body) = text::front_matter(&self.handoff);
        let mut lines = vec![
            format!(
                "Resuming {}, saved {created} by session {session}",
                self.path.display()
            ),
            format!("{}\n\n# Drift since it was saved\n", body.trim_end()),
        ];
        lines.extend(self.drift.iter().map(|drift| format!("- {}", drift.detail)));
        if self.drift.is_empty() {
            lines.push("None.".into());
        }
        lines.extend(
            self.warnings
                .iter()
                .map(|warning| format!("\nWarning: {warning}")),
        );
        lines.join("\n")
    }
}

/// `cwd` and `session_id` are those of whoever resumes it.
pub fn resume(app: &App, path: PathBuf, cwd: &Path, session_id: Option<&str>) -> Result<Resumed> {
    let handoff = LoadedHandoff::read(&app.settings.policy, &path)?;
    let front_matter = handoff.document.front_matter.clone();
    let validation = validate::validate(app, &path, &handoff);
    let original = front_matter.origin.as_ref().filter(|file| file.is_file());
    Ok(Resumed {
        drift: drift::since(&front_matter, cwd, &app.settings.policy),
        warnings: [validation.problems, validation.warnings].concat(),
        handoff: handoff.source.clone(),
        link_error: link(app, original.unwrap_or(&path), cwd, session_id).err(),
        front_matter,
        path,
    })
}

fn link(app: &App, handoff: &Path, cwd: &Path, session_id: Option<&str>) -> Result<()> {
    handoffs::mark_resumed(&app.paths, handoff)?;
    let Some(id) = session_id else {
        return Ok(());
    };
    let session = ResumingSession { id, cwd };
    match app.settings.policy.store(session) {
        Some(session) => storage::log_action(app, session.id, HandoffAction::Resumed, handoff),
        None => Ok(()),
    }
}

/// The session to link. The link holds no recorded text, but an excluded session must get no log.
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
