//! Whether the files at a claim are those that a check ran on.

use super::Claim;
use crate::facts::Facts;
use crate::facts::checks::{CheckRun, Edit, EditKind, Step};
use crate::model::Fingerprint;
use crate::shell::path;
use crate::util::text;

#[derive(Debug, Clone, PartialEq)]
pub enum Freshness {
    /// The fingerprints agree.
    SameFiles,
    /// No edit is recorded. An edit from outside the session would not be seen.
    NoEditRecorded,
    /// What changed: "`cart.py`", or "files".
    Changed(String),
    /// The event that may have changed files, or that stands for events which were lost.
    InDoubt(usize),
}

impl Freshness {
    pub fn has_changed(&self) -> bool {
        matches!(self, Self::Changed(_))
    }
}

/// Fingerprints decide as far as they reach. From the last of them on, recorded edits do.
pub fn of(run: &CheckRun, claim: &Claim, facts: &Facts) -> Freshness {
    let later = later_fingerprints(run, claim, facts);
    let (Some(then), Some(&(seen_at, now))) = (fingerprint_of(run, facts), later.last()) else {
        return by_edits(run, run.step(), claim.at, facts);
    };
    // A fingerprint is taken when a call ends, so it misses an edit later on the same line.
    let on_its_line = by_edits(run, run.step(), run.index + 1, facts);
    if on_its_line.has_changed() {
        return on_its_line;
    }
    if then.hash != now.hash {
        return Freshness::Changed(changed_files(&later));
    }
    if seen_at == claim.at {
        return Freshness::SameFiles;
    }
    by_edits(run, (seen_at, usize::MAX), claim.at, facts)
}

pub fn fingerprint_of<'a>(run: &CheckRun, facts: &Facts<'a>) -> Option<&'a Fingerprint> {
    let fingerprint = facts.session.events[run.index].fingerprint.as_deref();
    fingerprint.filter(|files| path::normalise(&files.root) == run.tree)
}

/// The looks at the run's tree after the run, up to the claim's own.
fn later_fingerprints<'a>(
    run: &CheckRun,
    claim: &Claim<'a>,
    facts: &Facts<'a>,
) -> Vec<(usize, &'a Fingerprint)> {
    let first = facts
        .checks()
        .fingerprints
        .partition_point(|index| *index <= run.index);
    let recorded = facts.checks().fingerprints[first..]
        .iter()
        .take_while(|index| **index < claim.at);
    let all = recorded
        .filter_map(|&index| Some((index, facts.session.events[index].fingerprint.as_deref()?)))
        .chain(claim.files.map(|files| (claim.at, files)));
    all.filter(|(_, files)| path::normalise(&files.root) == run.tree)
        .collect()
}

/// Each fingerprint names the files that differ from the one before it.
fn changed_files(fingerprints: &[(usize, &Fingerprint)]) -> String {
    let mut files: Vec<&str> = Vec::new();
    for file in fingerprints
        .iter()
        .rev()
        .flat_map(|(_, files)| &files.changed)
    {
        if !files.contains(&file.as_str()) {
            files.push(file);
        }
    }
    match files.as_slice() {
        [] => "files".into(),
        [file] => text::code(file, 80),
        [file, ..] => format!("{} and other files", text::code(file, 80)),
    }
}

fn by_edits(run: &CheckRun, after: Step, end: usize, facts: &Facts) -> Freshness {
    let mut doubt = facts
        .checks()
        .holes
        .iter()
        .copied()
        .find(|hole| (after.0..end).contains(hole));
    let edits = facts.checks().edits_between(after, end);
    for edit in edits.filter(|edit| edit.affects(&run.tree, facts.settings)) {
        if edit.kind != EditKind::Possible {
            return Freshness::Changed(edited_file(edit, run, facts));
        }
        doubt.get_or_insert(edit.step.0);
    }
    doubt.map_or(Freshness::NoEditRecorded, Freshness::InDoubt)
}

fn edited_file(edit: &Edit, run: &CheckRun, facts: &Facts) -> String {
    let file = edit.file_that_matters(&run.tree, facts.settings);
    let name = file
        .and_then(|file| file.to_str())
        .filter(|name| !name.is_empty());
    name.map_or("files".into(), |name| text::code(name, 80))
}
