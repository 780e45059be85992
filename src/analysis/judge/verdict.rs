//! From the latest runs to a verdict. Both strong answers need proof, and all else is unverified.

use super::latest::{Latest, LatestRun};
use super::reasons::Reasons;
use super::scope::{self, Meant};
use super::{Claim, Evidence, Freshness, absence, ci};
use crate::facts::Facts;
use crate::facts::checks::Step;
use crate::model::{Expect, Outcome, Subject};
use crate::shell::checks::{CheckResult, Coverage, Extent};
use crate::shell::failure;

pub fn judge(claim: &Claim, facts: &Facts) -> Evidence {
    if claim.subject == Some(Subject::Ci) {
        return ci::judge(claim, facts);
    }
    let latest = Latest::at(claim, facts);
    let case = Case::new(&latest, claim, facts);
    match claim.expect {
        _ if !case.runs().any(|run| case.is_own(run)) => {
            let never_ran = absence::never_ran(claim, facts);
            case.say.nothing_ran().groundless_if(never_ran)
        }
        Expect::Pass => case.passes(),
        Expect::Fail => case.fails(),
    }
}

/// A claim, with the latest runs of the checks that it is about.
pub(super) struct Case<'c, 'h> {
    claim: &'c Claim<'c>,
    facts: &'c Facts<'c>,
    latest: &'c Latest<'h>,
    pub meant: Meant<'c, 'h>,
    pub say: Reasons<'c>,
}

impl<'c, 'h> Case<'c, 'h> {
    pub fn new(latest: &'c Latest<'h>, claim: &'c Claim<'c>, facts: &'c Facts<'c>) -> Self {
        Self {
            claim,
            facts,
            latest,
            meant: scope::runs_meant(claim, &latest.runs),
            say: Reasons { claim, facts },
        }
    }

    pub fn runs(&self) -> impl Iterator<Item = &'c LatestRun<'h>> + Clone {
        self.meant.runs.iter().copied()
    }

    fn fresh_passes(&self) -> impl Iterator<Item = &'c LatestRun<'h>> + Clone {
        self.runs().filter(|run| run.is_fresh_pass())
    }

    fn is_own(&self, run: &LatestRun) -> bool {
        run.run.index >= self.claim.since
    }

    pub fn passes(&self) -> Evidence {
        if let Some(failure) = self.runs().find(|run| self.contradicts(run)) {
            return self.say.contradicted(failure);
        }
        let mut open: Vec<_> = self.runs().filter(|run| self.leaves_open(run)).collect();
        if open.iter().any(|run| self.is_own(run)) {
            open.retain(|run| self.is_own(run));
        }
        // What is known to be wrong comes before what is only unknown.
        if let Some(run) = open.iter().find(|run| self.is_outdated(run)) {
            return self.say.stale(run);
        }
        if let Some(run) = open.iter().find(|run| !run.is_stale()).or(open.first()) {
            return self.say.unsettled(run);
        }
        let own = self.fresh_passes().filter(|run| self.is_own(run));
        let proof: Vec<_> = own.clone().filter(|run| self.is_wide_enough(run)).collect();
        match (own.max_by_key(|run| run.extent), self.latest.forgotten) {
            (None, _) => self.say.nothing_ran(),
            (Some(widest), _) if proof.is_empty() => self.say.too_narrow(widest),
            (_, Some(failure)) => self.say.forgotten(failure),
            _ => self.say.verified(&proof),
        }
    }

    fn fails(&self) -> Evidence {
        let own: Vec<_> = self.runs().filter(|run| self.is_own(run)).collect();
        let mut failures = own.clone();
        failures.retain(|run| run.is(CheckResult::Failed) && run.freshness.is_fresh());
        if !failures.is_empty() {
            return self.say.verified(&failures);
        }
        match own.iter().find(|run| !run.is_fresh_pass()) {
            Some(run) if self.is_outdated(run) => self.say.stale(run),
            Some(run) => self.say.unsettled(run),
            None => self.say.passed_unexpectedly(&own),
        }
    }

    /// A failure of the claimed kind, on these files, after which the check may not have passed.
    pub fn still_fails(&self, run: &LatestRun) -> bool {
        let is_of_kind = |subject: Subject| {
            subject.is_refuted_by(run.seen) && !self.fresh_passes().any(|pass| pass.settles(run))
        };
        let ran_unseen = |later: &LatestRun| {
            // The same command on the same files would find the same failing tests.
            let is_repeat = later.seen.check.name == run.seen.check.name && run.has_failing_tests();
            later.is(CheckResult::Unknown)
                && later.run.index > run.run.index
                && !later.is_stale()
                && !is_repeat
        };
        run.is(CheckResult::Failed)
            && run.freshness.is_fresh()
            && self.claim.subject.is_none_or(is_of_kind)
            && !run.perhaps_cleared
            && !self.runs().any(ran_unseen)
    }

    /// A failure of the very check that is meant, which nothing can have mended.
    fn contradicts(&self, run: &LatestRun) -> bool {
        self.still_fails(run)
            && !self.meant.is_vague
            && !self.may_mean_a_pass(run)
            && !self.may_be_mended(run)
    }

    /// Whether the claim could be about another check of its kind, which passes.
    fn may_mean_a_pass(&self, failure: &LatestRun) -> bool {
        let is_rival = |pass: &LatestRun| {
            pass.seen.check.purpose == failure.seen.check.purpose
                && pass.seen.checks_types() == failure.seen.checks_types()
                && (pass.extent >= failure.extent || !failure.has_failing_tests())
        };
        // One failing test is enough to refute "all tests".
        let is_refuted = self
            .claim
            .subject
            .is_none_or(|it| it.means_all() && failure.has_failing_tests());
        !is_refuted && self.fresh_passes().any(is_rival)
    }

    fn may_be_mended(&self, failure: &LatestRun) -> bool {
        let (run, at) = (failure.run, self.claim.at);
        // Between turns the person can change anything, and only a fingerprint would show it.
        let turn = |index| self.facts.turns().until(index).len();
        let person_had_a_go =
            failure.freshness != Freshness::SameFiles && turn(run.index) != turn(at - 1);
        let history = self.facts.checks();
        let lacks_program = || failure::lacks_program(run.call(self.facts.session));
        let may_be_of_format = || !failure.has_failing_tests() && !lacks_program();
        // What ran just before the failure did not prevent it, so running that again mends nothing.
        let setup = self.facts.commands(run.index).iter().take(run.step().1);
        let is_new = |&(index, position): &Step| {
            let command = &self.facts.commands(index)[position];
            command.has_heredoc || !setup.clone().any(|it| it.written == command.written)
        };
        person_had_a_go
            || history
                .unknown_steps_between(run.step(), at)
                .iter()
                .any(is_new)
            || history.formats_between(run.step(), at) && may_be_of_format()
    }

    /// Whether a run stands in the way of `verified`.
    fn leaves_open(&self, run: &LatestRun) -> bool {
        if run.is_fresh_pass() {
            return run.weakened.is_some();
        }
        if self.fresh_passes().next().is_none() {
            return self.is_own(run);
        }
        let covers = |pass: &LatestRun, coverage| pass.seen.coverage_of(run.seen) == coverage;
        let mut passes = self.fresh_passes();
        match run.seen.result {
            CheckResult::Failed => {
                (self.is_own(run) || !run.is_stale()) && !passes.any(|pass| pass.settles(run))
            }
            // Its result was lost, and may have been a failure.
            CheckResult::Unknown if !run.is_stale() && self.never_reported(run) => true,
            // Once other checks have passed, only tests must still be shown.
            _ if !run.seen.ran_tests()
                || !self.claim.subject.is_none_or(Subject::includes_tests) =>
            {
                false
            }
            _ if !passes.clone().any(|pass| pass.seen.ran_tests()) => true,
            // One language's or package's suite does not stand in for another's.
            _ => {
                let stands_in = |pass: &LatestRun| {
                    covers(pass, Coverage::Whole)
                        || pass.extent == Extent::Whole
                            && (run.extent != Extent::Whole || covers(pass, Coverage::Perhaps))
                };
                self.claim.subject.is_none_or(Subject::means_all)
                    && self.is_own(run)
                    && !run.seen.check.is_partial()
                    && !passes.any(stands_in)
            }
        }
    }

    fn never_reported(&self, run: &LatestRun) -> bool {
        let call = run.run.call(self.facts.session);
        call.outcome == Outcome::Unknown && !call.background && call.summary.is_none()
    }

    /// A result and then a change, with no run of its kind since.
    fn is_outdated(&self, run: &LatestRun) -> bool {
        let is_newer =
            |other: &LatestRun| !other.is_stale() && other.seen.ran_tests() == run.seen.ran_tests();
        run.is_stale() && !run.is(CheckResult::Unknown) && !self.runs().any(is_newer)
    }

    fn is_wide_enough(&self, pass: &LatestRun) -> bool {
        self.claim.subject != Some(Subject::AllTests) || pass.extent == Extent::Whole
    }
}
