//! What is wrong with a handoff file, and walking the chain behind it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::claims::Line;
use super::compose::identity;
use super::document::{Document, FORMAT, Section};
use super::storage;
use crate::config::App;
use crate::config::Paths;
use crate::util::{files, text};

#[derive(Debug, Default, Serialize)]
pub struct Validity {
    pub problems: Vec<String>,
    /// What is missing around a handoff that is sound in itself.
    pub warnings: Vec<String>,
}

pub fn validate(app: &App, path: &Path, source: &str) -> Validity {
    let (document, mut validity) = (Document::parse(source), Validity::default());
    let mut problem = |text: String| validity.problems.push(app.settings.policy.mask(&text));
    match document.front.format {
        Some(FORMAT) => {}
        Some(other) => problem(format!(
            "format {other} is not one that this sesslog knows; upgrade it"
        )),
        None => problem("the front matter has no format".into()),
    }
    if document.front.session_id.is_none() {
        problem("the front matter has no session_id".into());
    }
    if document.items(Section::Record).is_empty() {
        problem(format!(
            "the section \"{}\" is missing, so it is not known which turns were scanned",
            Section::Record
        ));
    }
    let mut seen = HashSet::new();
    for claim in document.items(Section::Claims) {
        if matches!(Line::parse(claim), Line::Bare { .. }) {
            problem(format!(
                "a claim has neither evidence nor a marker, so take it as UNVERIFIED: {claim}"
            ));
        }
        if !seen.insert(identity(claim)) {
            problem(format!("a claim appears twice: {claim}"));
        }
    }
    let plain = text::plain(source);
    let unmasked =
        |line: &str| !line.starts_with("dirty:") && app.settings.policy.mask(line) != line;
    if let Some(index) = plain
        .lines()
        .position(|line| unmasked(line) && !line.contains(crate::privacy::masker::MASK))
    {
        problem(format!("line {} seems to hold a secret", index + 1));
    }
    if document.items(Section::Goal).is_empty() {
        validity.warnings.push("it states no goal".into());
    }
    validity
        .warnings
        .extend(Chain::ending_at(&app.paths, path).broken);
    validity
}

#[derive(Debug, Default)]
pub struct Chain {
    /// Newest first.
    pub links: Vec<(PathBuf, Document)>,
    /// Why the walk ended before the chain's start.
    pub broken: Option<String>,
}

impl Chain {
    pub fn ending_at(paths: &Paths, path: &Path) -> Self {
        let (mut chain, mut seen, mut next) =
            (Self::default(), HashSet::new(), Some(path.to_owned()));
        while let Some(path) = next.take() {
            match Document::read(&path) {
                Err(_) => {
                    chain.broken = Some(format!(
                        "the chain has a hole: {} is missing",
                        path.display()
                    ))
                }
                Ok(_) if !seen.insert(path.canonicalize().unwrap_or(path.clone())) => {
                    chain.broken = Some(format!(
                        "the chain has a cycle: it comes back to {}",
                        path.display()
                    ));
                }
                Ok(document) => {
                    next = document.front.previous_handoff.as_ref().map(|previous| {
                        storage::locate(paths, &files::parent(&path).join(previous))
                    });
                    chain.links.push((path, document));
                }
            }
        }
        chain
    }
}
