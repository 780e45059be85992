//! Whether the files at a claim are those that a check ran on.

use super::Claim;
use super::history::{CheckHistory, CheckRun, Edit, EditKind, Step};
use super::trees;
use crate::model::Fingerprint;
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
pub fn of(run: &CheckRun, claim: &Claim, history: &CheckHistory) -> Freshness {
    let later = later_fingerprints(run, claim, history);
    let (Some(then), Some(&(seen_at, now))) = (run.fingerprint, later.last()) else {
        return by_edits(run, run.step(), claim.at, history);
    };
    // A fingerprint is taken when a call ends, so it misses an edit later on the same line.
    let on_its_line = by_edits(run, run.step(), run.index + 1, history);
    if on_its_line.has_changed() {
        return on_its_line;
    }
    if then.hash != now.hash {
        return Freshness::Changed(changed_files(&later));
    }
    if seen_at == claim.at {
        return Freshness::SameFiles;
    }
    by_edits(run, (seen_at, usize::MAX), claim.at, history)
}

/// The looks at the run's tree after the run, up to the claim's own.
fn later_fingerprints<'a>(
    run: &CheckRun,
    claim: &Claim<'a>,
    history: &CheckHistory<'a>,
) -> Vec<(usize, &'a Fingerprint)> {
    let first = history
        .fingerprints
        .partition_point(|(index, _)| *index <= run.index);
    let recorded = history.fingerprints[first..]
        .iter()
        .take_while(|(index, _)| *index < claim.at);
    let all = recorded
        .copied()
        .chain(claim.files.map(|files| (claim.at, files)));
    all.filter(|(_, files)| trees::normalise(&files.root) == run.tree)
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

fn by_edits(run: &CheckRun, after: Step, end: usize, history: &CheckHistory) -> Freshness {
    let mut doubt = history
        .holes
        .iter()
        .copied()
        .find(|hole| (after.0..end).contains(hole));
    let edits = history.edits_between(after, end);
    for edit in edits.filter(|edit| edit.affects(&run.tree, history.settings)) {
        if edit.kind != EditKind::Possible {
            return Freshness::Changed(edited_file(edit, run, history));
        }
        doubt.get_or_insert(edit.step.0);
    }
    doubt.map_or(Freshness::NoEditRecorded, Freshness::InDoubt)
}

fn edited_file(edit: &Edit, run: &CheckRun, history: &CheckHistory) -> String {
    let file = edit.file_that_matters(&run.tree, history.settings);
    let name = file
        .and_then(|file| file.to_str())
        .filter(|name| !name.is_empty());
    name.map_or("files".into(), |name| text::code(name, 80))
}
