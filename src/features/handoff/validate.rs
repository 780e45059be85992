//! What is wrong with a handoff file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::document::chain::Chain;
use super::document::claims::Line;
use super::document::loaded::LoadedHandoff;
use super::document::{FORMAT, Section};
use super::save::compose::comparison_key;
use crate::config::App;
use crate::privacy::Masked;

#[derive(Debug, Serialize)]
pub struct Validation {
    #[serde(serialize_with = "crate::util::os::lossy_path")]
    pub path: PathBuf,
    pub valid: bool,
    pub problems: Vec<String>,
    /// What is missing around a handoff that is sound in itself.
    pub warnings: Vec<String>,
}

pub fn check(app: &App, path: &Path) -> Result<Validation> {
    let handoff = LoadedHandoff::read(&app.settings.policy, path)?;
    Ok(validate(app, path, &handoff))
}

pub(super) fn validate(app: &App, path: &Path, handoff: &Masked<LoadedHandoff>) -> Validation {
    let problems = problems(handoff);
    let mut warnings = Vec::new();
    if handoff.document.items(Section::Goal).is_empty() {
        warnings.push("it states no goal".into());
    }
    warnings.extend(Chain::ending_at(app, path).broken);
    Validation {
        path: path.to_owned(),
        valid: problems.is_empty(),
        problems,
        warnings,
    }
}

fn problems(handoff: &LoadedHandoff) -> Vec<String> {
    let document = &handoff.document;
    let mut problems = Vec::new();
    match document.front_matter.format {
        Some(FORMAT) => {}
        Some(other) => problems.push(format!(
            "format {other} is not one that this sesslog knows; upgrade it"
        )),
        None => problems.push("the front matter has no format".into()),
    }
    if document.front_matter.session_id.is_none() {
        problems.push("the front matter has no session_id".into());
    }
    if document.items(Section::Record).is_empty() {
        problems.push(format!(
            "the section \"{}\" is missing, so it is not known which turns were scanned",
            Section::Record
        ));
    }
    let mut seen = HashSet::new();
    for claim in document.items(Section::Claims) {
        if matches!(Line::parse(claim), Line::Bare { .. }) {
            problems.push(format!(
                "a claim has neither evidence nor a marker, so take it as UNVERIFIED: {claim}"
            ));
        }
        if !seen.insert(comparison_key(claim)) {
            problems.push(format!("a claim appears twice: {claim}"));
        }
    }
    if let Some(line) = handoff.secret_line {
        problems.push(format!("line {line} seems to hold a secret"));
    }
    problems
}
