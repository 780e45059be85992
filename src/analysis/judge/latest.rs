//! The runs that count at a claim: the latest of each check in its tree, each with its freshness.

use std::path::Path;

use super::Claim;
use super::freshness::{self, Freshness};
use crate::facts::Facts;
use crate::facts::checks::{CheckRun, EditKind, StandingRun};
use crate::shell::checks::{CheckResult, Coverage, Extent, Observation};
use crate::shell::path;

/// How many edits after a run are searched for the removal of a file that it needed.
const MOST_EDITS: usize = 200;

pub struct LatestRun<'h> {
    pub run: &'h CheckRun,
    pub seen: &'h Observation,
    pub freshness: Freshness,
    pub extent: Extent,
    /// The failure that this pass cleared.
    pub mended: Option<&'h CheckRun>,
    /// For a pass, how it proves less than that failure: "with 2 tests run, against 3".
    pub weakened: Option<String>,
    /// For a failure, whether a later pass may have been the same check.
    pub(super) perhaps_cleared: bool,
}

#[derive(Default)]
pub struct Latest<'h> {
    /// The runs, oldest first.
    pub runs: Vec<LatestRun<'h>>,
    /// An old failure that was never run again, where there are too many to follow each.
    pub(super) forgotten: Option<&'h CheckRun>,
}

impl LatestRun<'_> {
    pub fn is_stale(&self) -> bool {
        self.freshness.has_changed()
    }

    pub fn is(&self, result: CheckResult) -> bool {
        self.seen.result == result
    }

    /// Whether its output counts or names a test that failed.
    pub fn has_failing_tests(&self) -> bool {
        let is_counted = self.seen.tally().is_some_and(|tally| tally.failures() > 0);
        is_counted || self.seen.failing.iter().flatten().next().is_some()
    }

    /// Whether this pass disposes of an earlier failure that it is not known to have run again.
    pub(super) fn settles(&self, failure: &LatestRun) -> bool {
        if self.run.step() < failure.run.step() || self.seen.ran_tests() != failure.seen.ran_tests()
        {
            return false;
        }
        if !failure.is_stale() {
            let is_selection = failure.seen.check.is_partial() || failure.seen.check.names_paths();
            // With no edit between them and no test that failed, the first try was mistyped.
            return is_selection && !failure.has_failing_tests();
        }
        // A project's whole task takes in a part, unless the two are known to be apart.
        self.extent == Extent::Whole
            && failure.extent != Extent::Whole
            && self.seen.coverage_of(failure.seen) == Coverage::Perhaps
    }

    /// Whether it passed on these files.
    pub fn is_fresh_pass(&self) -> bool {
        self.is(CheckResult::Passed) && self.freshness.is_fresh()
    }
}

impl<'h> Latest<'h> {
    pub fn at(claim: &Claim, facts: &'h Facts) -> Self {
        let Some(tree) = facts.checks().work_tree(claim.agent_id, claim.at) else {
            return Self::default();
        };
        let now = freshness::latest_look(tree, 0, claim, facts);
        let hash = now
            .filter(|(_, look)| !look.timed_out)
            .map(|(_, look)| look.hash.as_str());
        let standing = facts.standing(claim.agent_id, tree, claim.at, hash);
        let latest = |standing: &StandingRun<'h>| LatestRun {
            run: standing.run,
            seen: standing.seen,
            freshness: freshness::of(standing.run, claim, facts),
            extent: standing.run.extent(claim.at),
            mended: standing.mended,
            weakened: weakening(standing, facts),
            perhaps_cleared: standing.perhaps_cleared,
        };
        let kept = standing
            .runs
            .iter()
            .filter(|it| !was_deleted(it, claim, facts));
        let mut runs: Vec<_> = kept.map(latest).collect();
        // A run on other files says nothing beside the same check's result on these.
        let results = runs
            .iter()
            .filter(|it| !it.is_stale() && !it.is(CheckResult::Unknown));
        let results: Vec<_> = results.map(|it| it.seen).collect();
        let is_repeated = |run: &LatestRun| {
            results
                .iter()
                .any(|result| result.coverage_of(run.seen) == Coverage::Whole)
        };
        runs.retain(|run| !run.is_stale() || !is_repeated(run));
        Self {
            runs,
            forgotten: standing.forgotten,
        }
    }
}

pub(super) fn weakening(pass: &StandingRun, facts: &Facts) -> Option<String> {
    let failed = pass.mended?;
    let failure = failed.seen_before(pass.run.index + 1);
    if pass.seen.is_weaker_than(failure) {
        return Some(pass.seen.describe_weakening(failure));
    }
    // Without counts to compare, the removal of a failing test's file says as much.
    let names = failure.failing.iter().flatten();
    let mut files = names.filter_map(|name| name.split([':', ' ']).next());
    let is_gone = |file| was_removed(file, failed, pass.run.index + 1, facts);
    let has_counts = pass.seen.tally().is_some() && failure.tally().is_some();
    (!has_counts && files.any(is_gone)).then(|| "without a file of tests that ran".into())
}

/// A script that was written to reproduce a fault, and then removed, is no longer a check.
fn was_deleted(standing: &StandingRun, claim: &Claim, facts: &Facts) -> bool {
    let script = standing.seen.check.script();
    script.is_some_and(|script| was_removed(script, standing.run, claim.at, facts))
}

/// Whether a file, spelt from a run's folder, was removed after the run and before `end`.
fn was_removed(file: &str, run: &CheckRun, end: usize, facts: &Facts) -> bool {
    let folder = run.seen_before(end).check.folder.as_deref().unwrap_or("");
    let file = path::resolve(Path::new(folder), file);
    let edits = facts.checks().edits_between(run.step(), end);
    edits.take(MOST_EDITS).any(|edit| {
        edit.kind == EditKind::Removal && edit.files.iter().any(|gone| file.starts_with(gone))
    })
}
