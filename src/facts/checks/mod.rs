//! The facts that the judge works from: the checks that ran, and what changed the files.
//!
//! They are worked out when a session is read, so a check that the user adds to the settings
//! applies to old sessions too. Each fact is dated by the event that made it known, so that a
//! verdict never depends on what came after its claim.

mod collect;
mod trees;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::config::Settings;
use crate::model::ToolCall;
use crate::shell::checks::{CheckResult, Observation};
use crate::timeline::Session;

pub use trees::worktree_around;

/// A verdict rests on this many of the events before its claim, so that it takes bounded time.
pub const LOOKBACK: usize = 5000;

/// An event's index, and a command's position in that call's line.
pub type Step = (usize, usize);

pub struct CheckRun {
    pub index: usize,
    /// The top of the working tree that it ran in.
    pub tree: PathBuf,
    /// What was known of it from each event on. A result can arrive after the call.
    pub observations: Vec<(usize, Observation)>,
    /// It ran while the work was stashed, and this event brought the work back.
    pub unstashed_at: Option<usize>,
    /// It was a commit that a hook refused, and this event got a commit through.
    pub cleared_at: Option<usize>,
}

pub struct Edit {
    pub step: Step,
    pub kind: EditKind,
    /// The files that it changed. Empty if the command does not name them.
    pub files: Vec<PathBuf>,
    /// Where its command ran.
    pub folder: PathBuf,
    /// The tree that it was in, as far as the trees were known then.
    pub tree: Option<PathBuf>,
    /// For a stash, the step that popped it.
    pub reverted_at: Option<Step>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum EditKind {
    Write,
    Removal,
    /// A command that changes files only if it finds something to fix.
    Possible,
}

#[derive(Default)]
pub struct CheckHistory {
    pub runs: Vec<CheckRun>,
    /// Prose and files outside the project included.
    pub edits: Vec<Edit>,
    /// The events that have a fingerprint.
    pub fingerprints: Vec<usize>,
    /// For each agent, the tree that it was working in from each event on.
    pub work_trees: HashMap<Option<String>, Vec<(usize, PathBuf)>>,
    /// Where each subagent started, and where it stopped.
    pub agent_spans: HashMap<String, Vec<(usize, Option<usize>)>>,
    /// The events that stand for events which could not be written.
    pub holes: Vec<usize>,
}

impl CheckRun {
    pub fn call<'a>(&self, session: &'a Session) -> &'a ToolCall {
        let call = session.events[self.index].tool();
        call.expect("only a call runs a check")
    }

    pub fn step(&self) -> Step {
        (self.index, self.observations[0].1.check.position)
    }

    /// What the events before `at` show of it.
    pub fn seen_before(&self, at: usize) -> &Observation {
        let known = self.observations.iter().rfind(|(index, _)| *index < at);
        &known.unwrap_or(&self.observations[0]).1
    }
}

impl CheckHistory {
    /// The edits after a step and before the event at `end`, less stashes that were popped.
    pub fn edits_between(&self, step: Step, end: usize) -> impl Iterator<Item = &Edit> {
        let first = self.edits.partition_point(|edit| edit.step <= step);
        let edits = self.edits[first..].iter();
        edits
            .take_while(move |edit| edit.step.0 < end)
            .filter(move |edit| edit.reverted_at.is_none_or(|(index, _)| index >= end))
    }
}

impl CheckRun {
    /// Adds what a later event shows, unless that is less than was known.
    fn learn(&mut self, index: usize, mut seen: Observation) {
        if seen.result != CheckResult::Unknown {
            seen.check = self.observations[0].1.check.clone();
            self.observations.push((index, seen));
        }
    }
}

impl Edit {
    /// Whether it can change what checks show in a tree.
    pub fn affects(&self, tree: &Path, settings: &Settings) -> bool {
        if self.files.is_empty() {
            return self.is_in(&self.folder, tree);
        }
        self.file_that_matters(tree, settings).is_some()
    }

    /// The last of its files that is in the tree, and is neither prose nor a by-product.
    pub fn file_that_matters(&self, tree: &Path, settings: &Settings) -> Option<&Path> {
        let inside = self.files.iter().filter(|file| self.is_in(file, tree));
        inside
            .filter_map(|file| file.strip_prefix(tree).ok())
            .rfind(|file| super::files::matters(&file.to_string_lossy(), settings))
    }

    /// A worktree may lie inside another tree's folder, and is no part of it.
    fn is_in(&self, path: &Path, tree: &Path) -> bool {
        let in_nested_tree =
            |own: &PathBuf| own != tree && own.starts_with(tree) && path.starts_with(own);
        path.starts_with(tree) && !self.tree.as_ref().is_some_and(in_nested_tree)
    }
}
