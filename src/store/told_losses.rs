//! The unreadable lines that the user has been told of. A file has a hash of each one's place.

use std::collections::BTreeSet;

use crate::config::Paths;
use crate::util::jsonl::ReadProblems;
use crate::util::{digest, files};

/// The problems that are worth telling, which now count as told. A line stays damaged for good, so
/// lines are left out unless one of them is new.
pub fn news(paths: &Paths, problems: &ReadProblems) -> ReadProblems {
    let lines = problems.losses.iter().filter(|loss| loss.line.is_some());
    let places: BTreeSet<_> = lines.map(|loss| digest::hex(loss.to_string())).collect();
    if places.is_empty() || !problems.lists_every_loss() {
        return problems.clone();
    }
    let path = paths.told_losses();
    let told = files::read_text(&path).unwrap_or_default();
    let mut told: BTreeSet<_> = told.lines().map(String::from).collect();
    if places.is_subset(&told) {
        return problems.without_lines();
    }
    told.extend(places);
    // If this fails, they are only told again.
    let _ = files::replace(&path, Vec::from_iter(told).join("\n"));
    problems.clone()
}
