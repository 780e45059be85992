//! The facts that the judge works from: the checks that ran, and what changed the files.
//!
//! They are worked out when a session is read, so a check that the user adds to the settings
//! applies to old sessions too. Each fact is dated by the event that made it known, so that a
//! verdict never depends on what came after its claim.

mod collect;
mod edits;
mod pool;
mod standing;
mod trees;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Facts;
use crate::model::{Event, Fingerprint, ToolCall};
use crate::shell::checks::{CheckResult, Extent, Observation};
use crate::shell::{self, path};
use crate::timeline::Session;
pub use edits::{Edit, EditKind};
pub use pool::{LoneRun, Pool};
pub use standing::StandingRun;
pub use trees::worktree_around;

/// How many of a session's latest events are read where someone waits for the answer.
pub const LOOKBACK: usize = 5000;

/// An event's index, and a command's position in that call's line.
pub type Step = (usize, usize);

pub struct CheckRun {
    pub index: usize,
    /// The top of the working tree that it ran in.
    pub tree: PathBuf,
    /// It ran at the top of its tree, or in the folder that the session started in.
    at_top: bool,
    /// What was known of it from each event on. A result can arrive after the call.
    observations: Vec<(usize, Observation)>,
    /// The step that had stashed the work when it ran.
    stashed_since: Option<Step>,
    /// From this event on it does not count: the stashed work came back, or a commit got past the
    /// hook that it was refused by.
    withdrawn_at: Option<usize>,
}

#[derive(Default)]
pub struct CheckHistory {
    pub runs: Vec<CheckRun>,
    /// Every edit, those of prose and of files outside the project included.
    pub edits: Vec<Edit>,
    /// The commands whose effect is not known. Any of them may have mended a failure.
    unknown_steps: Vec<Step>,
    /// The commands that only format files.
    format_steps: Vec<Step>,
    /// For each tree, the events that have a fingerprint of it.
    looks: HashMap<PathBuf, Vec<usize>>,
    /// For each agent, the tree that it was working in from each event on.
    work_trees: HashMap<Option<String>, Vec<(usize, PathBuf)>>,
    /// Where each subagent started, and where it stopped.
    agent_spans: HashMap<String, Vec<(usize, Option<usize>)>>,
    /// The events that follow a gap in the record, in order.
    holes: Vec<usize>,
    /// The places in `edits` of those that matter to a tree, for each that was asked about.
    tree_edits: RefCell<HashMap<PathBuf, Rc<[usize]>>>,
    ledgers: RefCell<standing::Ledgers>,
}

impl CheckRun {
    pub fn call<'a>(&self, session: &'a Session) -> &'a ToolCall {
        let call = session.events[self.index].call();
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

    /// The event that showed the last of what is known of it.
    pub fn known_at(&self) -> usize {
        self.observations.last().map_or(self.index, |it| it.0)
    }

    /// Whether it does not count even for the files of its own fingerprint. One that ran while the
    /// work was stashed does, unless the work was back when its call ended.
    pub fn is_withdrawn_from_its_files(&self) -> bool {
        let is_void = |at| self.stashed_since.is_none() || at == self.index;
        self.withdrawn_at.is_some_and(is_void)
    }

    /// All that is known of it, as if it had run in another tree with the same files.
    pub fn seen_in(&self, tree: &Path) -> Observation {
        let mut seen = self.seen_before(usize::MAX).clone();
        let folder = path::join(&tree.to_string_lossy(), &self.inner_folder());
        seen.check.folder = Some(folder);
        seen
    }

    /// Its folder, from the top of its tree.
    fn inner_folder(&self) -> String {
        let folder = self.observations[0].1.check.folder.as_deref();
        let inner = Path::new(folder.unwrap_or("")).strip_prefix(&self.tree);
        inner.map_or(String::new(), |it| it.to_string_lossy().into())
    }

    /// The line that runs it again from the top of its tree, without the pipes that it had.
    pub fn command(&self, facts: &Facts) -> String {
        let check = &self.observations[0].1.check;
        let command = &facts.commands(self.index)[check.position];
        // A commit ran it through a hook, and must not be made again.
        if check.runs_hooks() {
            return check.name.clone();
        }
        let start = facts.folder(self.index);
        let folder = path::enter(start, command.shell_folder.as_deref());
        match folder.strip_prefix(&self.tree).ok().and_then(Path::to_str) {
            None | Some("") => command.written.clone(),
            Some(inner) => format!("cd {} && {}", shell::quote(inner), command.written),
        }
    }

    /// How much of its tree's checks it took in. A run in a sub-folder is a part.
    pub fn extent(&self, at: usize) -> Extent {
        if self.at_top {
            self.seen_before(at).extent()
        } else {
            Extent::Part
        }
    }

    /// The look at its tree when its call ended.
    pub fn fingerprint<'a>(&self, session: &'a Session) -> Option<&'a Fingerprint> {
        look_at(&session.events[self.index], &self.tree)
    }

    /// Adds what a later event shows, unless that is less than was known.
    fn learn(&mut self, index: usize, mut seen: Observation) {
        if seen.result != CheckResult::Unknown || seen.is_false_start {
            seen.check = self.observations[0].1.check.clone();
            self.observations.push((index, seen));
        }
    }
}

impl CheckHistory {
    pub fn run_at(&self, step: Step) -> &CheckRun {
        &self.runs[self.runs.partition_point(|run| run.step() < step)]
    }

    /// The edits after a step and before the event at `end`, less stashes that were popped.
    pub fn edits_between(&self, step: Step, end: usize) -> impl Iterator<Item = &Edit> {
        let first = self.edits.partition_point(|edit| edit.step <= step);
        let edits = self.edits[first..].iter();
        edits
            .take_while(move |edit| edit.step.0 < end)
            .filter(move |edit| edit.stands_at(end))
    }

    /// The commands of unknown effect after a step and before the event at `end`.
    pub fn unknown_steps_between(&self, step: Step, end: usize) -> &[Step] {
        between(&self.unknown_steps, step, end)
    }

    pub fn formats_between(&self, step: Step, end: usize) -> bool {
        !between(&self.format_steps, step, end).is_empty()
    }

    /// The first gap in the record between the events at `start` and `end`.
    pub fn hole_between(&self, start: usize, end: usize) -> Option<usize> {
        let first = self.holes.partition_point(|hole| *hole <= start);
        self.holes.get(first).copied().filter(|hole| *hole <= end)
    }

    /// The tree that an agent last edited or entered. A subagent starts in its parent's.
    pub fn work_tree(&self, agent_id: Option<&str>, at: usize) -> Option<&Path> {
        let of_agent = |agent_id: Option<&str>| {
            let trees = self.work_trees.get(&agent_id.map(Into::into))?;
            let known = trees.partition_point(|(index, _)| *index <= at);
            Some(trees[..known].last()?.1.as_path())
        };
        let of_latest_run = || {
            let known = self.runs.partition_point(|run| run.index < at);
            Some(self.runs[..known].last()?.tree.as_path())
        };
        of_agent(agent_id)
            .or_else(|| of_agent(None))
            .or_else(of_latest_run)
    }
}

impl<'a> Facts<'a> {
    /// Like [`CheckHistory::edits_between`], but only those that can change a check in `tree`.
    pub fn edits_in(
        &self,
        tree: &Path,
        step: Step,
        end: usize,
    ) -> impl Iterator<Item = &Edit> + use<'_> {
        let all = &self.checks().edits;
        let matters = |at: &usize| all[*at].affects(tree, self.settings);
        let mut known = self.checks().tree_edits.borrow_mut();
        let places = known.entry(tree.into());
        let places = places
            .or_insert_with(|| (0..all.len()).filter(matters).collect())
            .clone();
        let first = places.partition_point(|at| all[*at].step <= step);
        (first..places.len())
            .map(move |at| &all[places[at]])
            .take_while(move |edit| edit.step.0 < end)
            .filter(move |edit| edit.stands_at(end))
    }

    /// The session's first look at a tree, with its event's index.
    pub fn first_look_at(&self, tree: &Path) -> Option<(usize, &'a Fingerprint)> {
        self.next_look_at(tree, 0)
    }

    /// The first look at a tree from the event at `start` on.
    pub fn next_look_at(&self, tree: &Path, start: usize) -> Option<(usize, &'a Fingerprint)> {
        let all = self.checks().looks.get(tree)?;
        let index = *all.get(all.partition_point(|index| *index < start))?;
        Some((index, look_at(&self.session.events[index], tree)?))
    }

    /// The looks at a tree between the events at `start` and `end`, newest first.
    pub fn looks_at(
        &self,
        tree: &Path,
        start: usize,
        end: usize,
    ) -> impl Iterator<Item = (usize, &'a Fingerprint)> {
        let all = self.checks().looks.get(tree).map_or(&[][..], Vec::as_slice);
        let earlier = all[..all.partition_point(|index| *index < end)]
            .iter()
            .rev();
        let look = move |&index: &usize| Some((index, look_at(&self.session.events[index], tree)?));
        earlier
            .take_while(move |index| **index > start)
            .filter_map(look)
    }
}

fn between(steps: &[Step], after: Step, end: usize) -> &[Step] {
    let later = &steps[steps.partition_point(|step| *step <= after)..];
    &later[..later.partition_point(|(index, _)| *index < end)]
}

/// An event's fingerprint of a tree.
pub fn look_at<'e>(event: &'e Event, tree: &Path) -> Option<&'e Fingerprint> {
    let mut looks = event.fingerprints();
    looks.find(|files| path::normalise(&files.root) == tree)
}
