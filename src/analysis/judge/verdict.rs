//! From the latest runs to a verdict and its reason.

use super::freshness::Freshness;
use super::latest::{self, LatestRun};
use super::{Claim, Evidence, Verdict, ci, scope};
use crate::facts::Facts;
use crate::model::{Expect, Subject};
use crate::shell::checks::{CheckResult, Coverage};
use crate::util::text;

/// The most checks that a reason names.
const MOST_NAMED: usize = 3;

pub fn judge(claim: &Claim, facts: &Facts) -> Evidence {
    if claim.subject == Some(Subject::Ci) {
        return ci::judge(claim, facts);
    }
    let latest = latest::latest_runs(claim, facts);
    let runs = scope::runs_meant(claim, latest.iter().rev().collect());
    let case = Case { claim, facts, runs };
    let has_own_run = case.runs.iter().any(|run| case.is_own(run));
    match claim.expect {
        _ if !has_own_run => case.nothing_ran(),
        Expect::Pass => case.passes(),
        Expect::Fail => case.fails(),
    }
}

/// A claim, with the latest runs of the checks that it is about. The newest is first.
struct Case<'c, 'h> {
    claim: &'c Claim<'c>,
    facts: &'c Facts<'c>,
    runs: Vec<&'c LatestRun<'h>>,
}

impl<'c, 'h> Case<'c, 'h> {
    fn passes(&self) -> Evidence {
        let mut support = self.with_result(CheckResult::Passed);
        support.retain(|run| !run.is_stale());
        if let Some(failure) = self
            .with_result(CheckResult::Failed)
            .into_iter()
            .find(|run| self.contradicts(run))
        {
            let reason = format!("{} and has not passed since", self.ended(failure));
            return evidence(Verdict::Contradicted, reason, &[failure]);
        }
        let mut open: Vec<_> = self
            .runs
            .iter()
            .copied()
            .filter(|run| self.needs_rerun(run, &support))
            .collect();
        if open.iter().any(|run| self.is_own(run)) {
            open.retain(|run| self.is_own(run));
        }
        // What is known to be wrong comes before what is only unknown.
        let outdated = open.iter().find(|run| {
            let was_run_again = run.perhaps_cleared || self.was_run_unseen(run);
            run.is_stale() && !run.is(CheckResult::Unknown) && !was_run_again
        });
        if let Some(run) = outdated.or(open.first()) {
            return self.not_shown(run);
        }
        support.retain(|run| self.is_own(run) && self.is_enough(run));
        if support.is_empty() {
            return self.nothing_ran();
        }
        self.agrees(&support)
    }

    fn fails(&self) -> Evidence {
        let own: Vec<_> = self
            .runs
            .iter()
            .copied()
            .filter(|run| self.is_own(run))
            .collect();
        let with = |result| own.iter().copied().filter(move |run| run.is(result));
        let fresh: Vec<_> = with(CheckResult::Failed)
            .filter(|run| !run.is_stale())
            .collect();
        if !fresh.is_empty() {
            return self.agrees(&fresh);
        }
        let other = with(CheckResult::Failed)
            .chain(with(CheckResult::Unknown))
            .next();
        if let Some(run) = other.or(own.iter().copied().find(|run| run.is_stale())) {
            return self.not_shown(run);
        }
        let reason = format!("a failure was expected, but {}", self.all_ended(&own));
        evidence(Verdict::Contradicted, reason, &own)
    }

    fn with_result(&self, result: CheckResult) -> Vec<&'c LatestRun<'h>> {
        self.runs
            .iter()
            .copied()
            .filter(|run| run.is(result))
            .collect()
    }

    fn is_own(&self, run: &LatestRun) -> bool {
        run.run.index >= self.claim.since
    }

    /// A failure contradicts only if it is of these files, and surely of the kind that is claimed.
    fn contradicts(&self, failure: &LatestRun) -> bool {
        matches!(
            failure.freshness,
            Freshness::SameFiles | Freshness::NoEditRecorded
        ) && !failure.perhaps_cleared
            && self
                .claim
                .subject
                .is_none_or(|subject| subject.is_refuted_by(failure.seen))
    }

    /// Whether a run leaves open something that the fresh passes in `support` do not settle.
    fn needs_rerun(&self, run: &LatestRun, support: &[&LatestRun]) -> bool {
        let is_passing = run.is(CheckResult::Passed) && !run.is_stale();
        if is_passing {
            return run.weaker_than.is_some() || matches!(run.freshness, Freshness::InDoubt(_));
        }
        if support.is_empty() {
            return self.is_own(run);
        }
        if run.is(CheckResult::Failed) && (self.is_own(run) || !run.is_stale()) {
            return true;
        }
        // Once other checks have passed, only tests must still be shown: a lint does not stand in
        // for them, nor does a part of them for the whole.
        let mut fresh_tests = support
            .iter()
            .filter(|pass| pass.seen.ran_tests())
            .peekable();
        let is_part = |pass: &&LatestRun| {
            pass.seen.check.is_partial() && run.seen.coverage_of(pass.seen) == Coverage::Whole
        };
        let is_latest =
            run.is(CheckResult::Unknown) && !run.is_stale() && !run.seen.check.is_partial();
        run.seen.ran_tests()
            && self.claim.subject.is_none_or(Subject::includes_tests)
            && (fresh_tests.peek().is_none()
                || self.means_all() && (is_latest || fresh_tests.all(is_part)))
    }

    /// Whether it was run again on these files, with a result that was not seen.
    fn was_run_unseen(&self, earlier: &LatestRun) -> bool {
        self.with_result(CheckResult::Unknown).iter().any(|later| {
            !later.is_stale() && later.seen.coverage_of(earlier.seen) == Coverage::Whole
        })
    }

    fn means_all(&self) -> bool {
        self.claim.subject.is_none_or(Subject::means_all)
    }

    fn is_enough(&self, pass: &LatestRun) -> bool {
        self.claim
            .subject
            .is_none_or(|subject| subject.is_proved_by(pass.seen))
    }

    fn agrees(&self, runs: &[&LatestRun]) -> Evidence {
        if let Some(run) = runs
            .iter()
            .find(|run| matches!(run.freshness, Freshness::InDoubt(_)))
        {
            return self.not_shown(run);
        }
        let compared = runs.iter().all(|run| run.freshness == Freshness::SameFiles);
        let since = if compared {
            "the files are the same"
        } else {
            "no edit is recorded since"
        };
        let expected = if self.claim.expect == Expect::Fail {
            ", as expected"
        } else {
            ""
        };
        let reason = format!("{}{expected}, and {since}", self.all_ended(runs));
        evidence(Verdict::Verified, reason, runs)
    }

    /// Why a run does not settle the claim, and what would.
    fn not_shown(&self, run: &LatestRun) -> Evidence {
        let ended = self.ended(run);
        let name = name(run);
        let (verdict, reason) = match (&run.freshness, run.weaker_than) {
            _ if run.is(CheckResult::Unknown) => (
                Verdict::Unverified,
                format!("{ended}; run it so that its exit code or its summary shows"),
            ),
            (Freshness::Changed(files), _) if !run.perhaps_cleared => {
                (Verdict::Stale, format!("{files} changed after {ended}"))
            }
            (Freshness::InDoubt(index), _) => {
                let place = self.facts.place(*index);
                (
                    Verdict::Unverified,
                    format!("files may have changed at {place}, after {ended}; run it again"),
                )
            }
            (_, Some((index, failure))) => {
                let counts = run.seen.describe_weakening(failure);
                let place = self.facts.place(index);
                (
                    Verdict::Unverified,
                    format!(
                        "{ended}, but {counts} when it failed at {place}; check that no test was skipped or removed"
                    ),
                )
            }
            _ => (
                Verdict::Unverified,
                format!("{ended}, and it is unclear whether that still holds; run {name} again"),
            ),
        };
        evidence(verdict, reason, &[run])
    }

    fn nothing_ran(&self) -> Evidence {
        let what = self
            .claim
            .subject
            .map_or("a test, build or lint", Subject::what_shows_it);
        let when = if self.claim.since > 0 {
            " in this phase"
        } else {
            ""
        };
        let reason = format!("no result of {what} was seen{when}; running one would settle it");
        evidence(Verdict::Unverified, reason, &[])
    }

    /// "`pytest` failed at 14".
    fn ended(&self, run: &LatestRun) -> String {
        let place = self.facts.place(run.run.index);
        match run.seen.result {
            CheckResult::Unknown => format!("the result of {} at {place} was not seen", name(run)),
            result => format!("{} {result} at {place}", name(run)),
        }
    }

    fn all_ended(&self, runs: &[&LatestRun]) -> String {
        let named = runs
            .iter()
            .take(MOST_NAMED)
            .rev()
            .map(|run| self.ended(run));
        named.collect::<Vec<_>>().join(", ")
    }
}

fn name(run: &LatestRun) -> String {
    text::code(&run.seen.check.name, 80)
}

fn evidence(verdict: Verdict, reason: String, runs: &[&LatestRun]) -> Evidence {
    Evidence {
        verdict,
        reason,
        calls: runs.iter().map(|run| run.run.index).collect(),
    }
}
