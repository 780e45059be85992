//! The runs that stand at each moment: the latest of each check, for one agent in one tree.
//!
//! One pass over the runs gives the answer for every moment, so judging is linear in the session.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{CheckHistory, CheckRun};
use crate::facts::Facts;
use crate::shell::checks::{CheckResult, Coverage, Extent, Observation};

/// The most failures that are kept. Each new run is compared with every one that stands.
const MOST_FAILURES: usize = 24;
/// The most passes of single files or tests, and the most other runs, that are kept.
const MOST_OTHERS: usize = 12;
/// How many of the runs on the very same files are looked at again.
const MOST_REVIVED: usize = 16;

/// A run that no later one has replaced.
#[derive(Clone, Copy)]
pub struct StandingRun<'h> {
    pub run: &'h CheckRun,
    pub seen: &'h Observation,
    /// The failure that this pass cleared.
    pub mended: Option<&'h CheckRun>,
    /// For a failure, whether a later pass may have been the same check.
    pub perhaps_cleared: bool,
}

#[derive(Default)]
pub struct Standing<'h> {
    /// The runs, oldest first.
    pub runs: Vec<StandingRun<'h>>,
    /// A failure for which there was no room, and which no whole pass has followed.
    pub forgotten: Option<&'h CheckRun>,
}

/// A [`StandingRun`], by places in the history's runs.
#[derive(Clone, Copy)]
struct Entry {
    run: usize,
    /// The event after the one that showed its result.
    known_at: usize,
    mended: Option<usize>,
    perhaps_cleared: bool,
}

#[derive(Clone, Default)]
struct Page {
    entries: Vec<Entry>,
    forgotten: Option<usize>,
}

/// What stood from each event on.
#[derive(Default)]
pub struct Ledger {
    pages: Vec<(usize, Page)>,
    /// For each hash of the files, the runs on them, each with the event from which it counts.
    by_files: HashMap<String, Vec<(usize, Entry)>>,
}

pub type Ledgers = HashMap<(Option<String>, PathBuf), Ledger>;

impl Facts<'_> {
    /// What stands before the event at `at`. Runs on the files that have this `hash` stand again,
    /// even if a run on other files replaced them.
    pub fn standing(
        &self,
        agent_id: Option<&str>,
        tree: &Path,
        at: usize,
        hash: Option<&str>,
    ) -> Standing<'_> {
        let history = self.checks();
        let mut ledgers = history.ledgers.borrow_mut();
        let ledger = ledgers
            .entry((agent_id.map(Into::into), tree.into()))
            .or_insert_with(|| Ledger::of(self, agent_id, tree));
        let known = ledger.pages.partition_point(|(from, _)| *from <= at);
        let Some((_, page)) = ledger.pages[..known].last() else {
            return Standing::default();
        };
        let mut page = page.clone();
        page.withdraw(at, history);
        if let Some(runs) = hash.and_then(|hash| ledger.by_files.get(hash)) {
            let runs = &runs[..runs.partition_point(|(from, _)| *from <= at)];
            page.revive(&runs[runs.len().saturating_sub(MOST_REVIVED)..], at, self);
        }
        let run = |entry: &Entry| StandingRun {
            run: &history.runs[entry.run],
            seen: entry.seen(history),
            mended: entry.mended.map(|at| &history.runs[at]),
            perhaps_cleared: entry.perhaps_cleared,
        };
        Standing {
            runs: page.entries.iter().map(run).collect(),
            forgotten: page.forgotten.map(|at| &history.runs[at]),
        }
    }
}

impl Ledger {
    fn of(facts: &Facts, agent_id: Option<&str>, tree: &Path) -> Self {
        let history = facts.checks();
        let mut arrivals = Vec::new();
        for (at, run) in history.runs.iter().enumerate() {
            let Some(from) = counts_from(run, agent_id, facts).filter(|_| run.tree == tree) else {
                continue;
            };
            for (index, _) in &run.observations {
                let entry = Entry {
                    run: at,
                    known_at: index + 1,
                    mended: None,
                    perhaps_cleared: false,
                };
                arrivals.push((from.max(entry.known_at), entry));
            }
        }
        arrivals.sort_by_key(|(from, _)| *from);
        let (mut ledger, mut page) = (Self::default(), Page::default());
        for (from, entry) in arrivals {
            page.withdraw(from, history);
            let entry = page.add(entry, facts);
            page.make_room(history);
            ledger.pages.push((from, page.clone()));
            if let Some(files) = history.runs[entry.run].fingerprint(facts.session) {
                let runs = ledger.by_files.entry(files.hash.clone()).or_default();
                runs.push((from, entry));
            }
        }
        ledger
    }
}

/// An agent's own runs count at once. For the main agent, a subagent's do once it has stopped.
fn counts_from(run: &CheckRun, agent_id: Option<&str>, facts: &Facts) -> Option<usize> {
    let ran_by = facts.session.events[run.index].agent_id.as_deref();
    let Some(subagent) = ran_by.filter(|_| agent_id.is_none()) else {
        return (ran_by == agent_id).then_some(0);
    };
    let spans = facts.checks().agent_spans.get(subagent);
    match spans
        .into_iter()
        .flatten()
        .rfind(|(start, _)| *start <= run.index)
    {
        Some((_, stop)) => stop.map(|stop| stop + 1),
        None => Some(0),
    }
}

impl Entry {
    fn seen<'h>(&self, history: &'h CheckHistory) -> &'h Observation {
        history.runs[self.run].seen_before(self.known_at)
    }

    fn is(&self, result: CheckResult, history: &CheckHistory) -> bool {
        self.seen(history).result == result
    }

    /// Whether this later run takes the place of `earlier`. Notes what each learns of the other.
    fn replaces(&mut self, earlier: &mut Entry, facts: &Facts) -> bool {
        let history = facts.checks();
        let (run, earlier_run) = (&history.runs[self.run], &history.runs[earlier.run]);
        // The work may come back from the stash, and with it what was known of it.
        if run
            .stashed_since
            .is_some_and(|stash| earlier_run.step() < stash)
        {
            return false;
        }
        let passed = self.is(CheckResult::Passed, history);
        let mends = passed && earlier.is(CheckResult::Failed, history);
        let is_known = |entry: &Entry| !entry.is(CheckResult::Unknown, history);
        if !is_known(self) && is_known(earlier) {
            return false;
        }
        match self.seen(history).coverage_of(earlier.seen(history)) {
            Coverage::Whole if mends => self.mended = Some(earlier.run),
            // To run weakened tests again proves no more, until the person has had their say.
            Coverage::Whole => {
                let turn = |run: &CheckRun| facts.turns().until(run.index).len();
                let carried = earlier
                    .mended
                    .filter(|_| passed && turn(run) == turn(earlier_run));
                self.mended = self.mended.or(carried);
            }
            Coverage::Failures if passed => {}
            Coverage::Perhaps => {
                earlier.perhaps_cleared |= mends;
                return false;
            }
            Coverage::Failures | Coverage::No => return false,
        }
        true
    }
}

impl Page {
    /// A result may arrive after those of later runs, which then replace it.
    fn add(&mut self, mut new: Entry, facts: &Facts) -> Entry {
        let history = facts.checks();
        self.entries.retain(|entry| entry.run != new.run);
        if new.seen(history).is_false_start {
            return new;
        }
        let earlier = self.entries.partition_point(|entry| entry.run < new.run);
        let mut later = self.entries.split_off(earlier);
        self.entries
            .retain_mut(|earlier| !new.replaces(earlier, facts));
        if !later
            .iter_mut()
            .any(|later| later.replaces(&mut new, facts))
        {
            self.entries.push(new);
        }
        self.entries.append(&mut later);
        let is_whole_pass = new.is(CheckResult::Passed, history)
            && history.runs[new.run].extent(new.known_at) == Extent::Whole;
        let purpose = |run: usize| history.runs[run].observations[0].1.check.purpose;
        self.forgotten
            .take_if(|run| is_whole_pass && purpose(*run) == purpose(new.run));
        new
    }

    fn withdraw(&mut self, at: usize, history: &CheckHistory) {
        let counts = |run: &CheckRun| run.withdrawn_at.is_none_or(|index| index >= at);
        self.entries
            .retain(|entry| counts(&history.runs[entry.run]));
    }

    /// Adds the latest of these runs, which are all of the same files.
    fn revive(&mut self, runs: &[(usize, Entry)], at: usize, facts: &Facts) {
        let mut revived = Page::default();
        for (_, entry) in runs {
            revived.add(*entry, facts);
        }
        revived.withdraw(at, facts.checks());
        self.entries.extend(revived.entries);
        self.entries.sort_by_key(|entry| entry.run);
        self.entries.dedup_by_key(|entry| entry.run);
    }

    /// Drops the oldest of each sort of run that there are too many of.
    fn make_room(&mut self, history: &CheckHistory) {
        let sort = |entry: &Entry| {
            let seen = entry.seen(history);
            (
                seen.result,
                seen.result == CheckResult::Passed && seen.check.is_partial(),
            )
        };
        for (dropped, most) in [
            ((CheckResult::Failed, false), MOST_FAILURES),
            ((CheckResult::Passed, true), MOST_OTHERS),
            ((CheckResult::Passed, false), MOST_OTHERS),
            ((CheckResult::Unknown, false), MOST_OTHERS),
        ] {
            let newest_first = (0..self.entries.len()).rev();
            let oldest = newest_first
                .filter(|at| sort(&self.entries[*at]) == dropped)
                .nth(most);
            if let Some(entry) = oldest.map(|at| self.entries.remove(at))
                && entry.is(CheckResult::Failed, history)
            {
                self.forgotten = Some(entry.run);
            }
        }
    }
}
