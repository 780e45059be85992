//! Which runs count at a claim: the latest of each check, in the claim's working tree.

use std::path::Path;

use super::Claim;
use super::freshness::{self, Freshness};
use crate::facts::Facts;
use crate::facts::checks::{CheckRun, EditKind, LOOKBACK};
use crate::shell::checks::{CheckResult, Coverage, Observation};
use crate::shell::path;

/// The most runs that are compared with each other for one claim.
const MOST_RUNS: usize = 300;

/// The most passes of single files or tests that are kept. Every run is compared with each.
const MOST_PARTIAL_PASSES: usize = 12;

/// A run that no later one has superseded.
pub struct LatestRun<'h> {
    pub run: &'h CheckRun,
    pub seen: &'h Observation,
    pub freshness: Freshness,
    /// For a pass with fewer tests than the failure before it, that failure.
    pub(super) weaker_than: Option<(usize, &'h Observation)>,
    /// For a failure, a later pass that may have been the same check.
    pub(super) perhaps_cleared: bool,
}

impl LatestRun<'_> {
    pub fn is_stale(&self) -> bool {
        self.freshness.has_changed()
    }

    pub(super) fn is(&self, result: CheckResult) -> bool {
        self.seen.result == result
    }
}

/// Oldest first.
pub fn latest_runs<'h>(claim: &Claim, facts: &'h Facts) -> Vec<LatestRun<'h>> {
    let mut latest: Vec<LatestRun> = Vec::new();
    for run in runs_that_count(claim, facts) {
        let mut new = LatestRun {
            run,
            seen: run.seen_before(claim.at),
            freshness: Freshness::NoEditRecorded,
            weaker_than: None,
            perhaps_cleared: false,
        };
        if new.is(CheckResult::Unknown) {
            if adds_nothing(&new, &latest, facts) {
                continue;
            }
            latest.retain(|earlier| !earlier.is(CheckResult::Unknown) || !covers(&new, earlier));
        } else {
            supersede(&mut latest, &mut new, facts);
        }
        latest.push(new);
        forget_old_partial_pass(&mut latest);
    }
    latest.retain(|latest| !was_deleted(latest, claim, facts));
    for latest in &mut latest {
        latest.freshness = freshness::of(latest.run, claim, facts);
    }
    latest
}

/// Such a pass could only support a claim about those very tests.
fn forget_old_partial_pass(latest: &mut Vec<LatestRun>) {
    let is_partial_pass = |run: &LatestRun| {
        run.is(CheckResult::Passed) && run.seen.check.is_partial() && run.weaker_than.is_none()
    };
    let mut newest_first = (0..latest.len())
        .rev()
        .filter(|at| is_partial_pass(&latest[*at]));
    if let Some(oldest) = newest_first.nth(MOST_PARTIAL_PASSES) {
        latest.remove(oldest);
    }
}

fn covers(new: &LatestRun, earlier: &LatestRun) -> bool {
    new.seen.coverage_of(earlier.seen) == Coverage::Whole
}

/// A run that shows nothing takes nothing from a result for the same files.
fn adds_nothing(new: &LatestRun, latest: &[LatestRun], facts: &Facts) -> bool {
    let then = Claim {
        files: freshness::fingerprint_of(new.run, facts),
        ..Claim::at(facts, new.run.index)
    };
    latest.iter().any(|earlier| {
        !earlier.is(CheckResult::Unknown)
            && covers(earlier, new)
            && !freshness::of(earlier.run, &then, facts).has_changed()
    })
}

/// Removes the runs that `new` replaces.
fn supersede<'h>(latest: &mut Vec<LatestRun<'h>>, new: &mut LatestRun<'h>, facts: &Facts) {
    let passed = new.is(CheckResult::Passed);
    latest.retain_mut(|earlier| {
        let failed = earlier.is(CheckResult::Failed);
        match new.seen.coverage_of(earlier.seen) {
            Coverage::Whole => {}
            Coverage::Failures if passed => return false,
            Coverage::Perhaps => {
                earlier.perhaps_cleared |= failed && passed;
                return true;
            }
            Coverage::Failures | Coverage::No => return true,
        }
        // Running the weakened tests again proves no more, until the user has had their say.
        let carried = earlier
            .weaker_than
            .filter(|_| !user_spoke(earlier.run, new.run, facts));
        let failure = if failed {
            Some((earlier.run.index, earlier.seen))
        } else {
            carried
        };
        if passed && failure.is_some_and(|(_, failure)| new.seen.is_weaker_than(failure)) {
            new.weaker_than = failure;
        }
        false
    });
}

fn user_spoke(first: &CheckRun, second: &CheckRun, facts: &Facts) -> bool {
    facts.session.events[first.index..second.index]
        .iter()
        .any(|event| event.is_request())
}

/// A script that was written to reproduce a fault, and then removed, is no longer a check.
fn was_deleted(latest: &LatestRun, claim: &Claim, facts: &Facts) -> bool {
    let check = &latest.seen.check;
    let folder = Path::new(check.folder.as_deref().unwrap_or(""));
    let Some(script) = check.script().map(|script| path::resolve(folder, script)) else {
        return false;
    };
    let mut edits = facts.checks().edits_between(latest.run.step(), claim.at);
    edits.any(|edit| edit.kind == EditKind::Removal && edit.files.contains(&script))
}

fn runs_that_count<'h>(claim: &Claim, facts: &'h Facts) -> Vec<&'h CheckRun> {
    let end = facts
        .checks()
        .runs
        .partition_point(|run| run.index < claim.at);
    let recent = facts.checks().runs[..end]
        .iter()
        .rev()
        .take_while(|run| run.index + LOOKBACK >= claim.at);
    let real = recent.filter(|run| {
        counts_for(run, claim, facts)
            && !run.seen_before(claim.at).is_false_start
            && run.unstashed_at.is_none_or(|index| index >= claim.at)
            && run.cleared_at.is_none_or(|index| index >= claim.at)
    });
    let mut runs: Vec<_> = real.take(MOST_RUNS).collect();
    let tree = work_tree(claim, facts).or(runs.first().map(|run| run.tree.as_path()));
    runs.retain(|run| Some(run.tree.as_path()) == tree);
    runs.reverse();
    runs
}

/// The tree that the claiming agent last edited or entered. A subagent starts in its parent's.
fn work_tree<'h>(claim: &Claim, facts: &'h Facts) -> Option<&'h Path> {
    let of_agent = |agent: Option<&str>| {
        let (_, trees) = facts
            .checks()
            .work_trees
            .iter()
            .find(|(known, _)| known.as_deref() == agent)?;
        let (_, tree) = trees.iter().rfind(|(index, _)| *index <= claim.at)?;
        Some(tree.as_path())
    };
    of_agent(claim.agent_id).or_else(|| of_agent(None))
}

/// An agent's own runs count, and for the main agent those of each subagent that it waited for.
fn counts_for(run: &CheckRun, claim: &Claim, facts: &Facts) -> bool {
    let ran_by = facts.session.events[run.index].agent_id.as_deref();
    let Some(agent_id) = ran_by.filter(|_| claim.agent_id.is_none()) else {
        return ran_by == claim.agent_id;
    };
    let mut spans = facts
        .checks()
        .agent_spans
        .get(agent_id)
        .into_iter()
        .flatten();
    let span = spans.rfind(|(start, _)| *start <= run.index);
    span.is_none_or(|(_, stop)| stop.is_some_and(|stop| stop < claim.at))
}
