//! The words of a verdict: a recorded fact, and the one step that would settle the claim.

use super::freshness::{Doubt, Freshness};
use super::latest::LatestRun;
use super::mending::only_tests_changed;
use super::{Claim, Evidence, Verdict};
use crate::facts::Facts;
use crate::facts::checks::CheckRun;
use crate::model::{Expect, Subject};
use crate::shell::checks::{CheckResult, Extent};
use crate::util::text;

/// The most checks that a reason names.
const MOST_NAMED: usize = 3;

/// The words of a fact that speak of now, each with its words for a moment that is past.
const SINCE_FAILED: [&str; 2] = ["has not passed since", "had not passed by then"];
const SAME_FILES: [&str; 2] = ["the files are the same", "the files were still the same"];
const NO_EDIT: [&str; 2] = [
    "no edit is recorded since",
    "no edit was recorded in between",
];
const UNCLEAR: [&str; 2] = ["whether that still holds", "whether that still held"];

/// A fact as it reads when more has happened since.
pub fn in_retrospect(fact: &str) -> String {
    let tenses = [SINCE_FAILED, SAME_FILES, NO_EDIT, UNCLEAR].into_iter();
    tenses.fold(fact.into(), |fact, [now, then]| fact.replace(now, then))
}

pub struct Reasons<'c> {
    pub claim: &'c Claim<'c>,
    pub facts: &'c Facts<'c>,
}

impl Reasons<'_> {
    pub fn verified(&self, runs: &[&LatestRun]) -> Evidence {
        let compared = runs.iter().all(|run| run.freshness == Freshness::SameFiles);
        let since = if compared { SAME_FILES[0] } else { NO_EDIT[0] };
        let expected = if self.claim.expect == Expect::Fail {
            ", as expected"
        } else {
            ""
        };
        let mut fact = format!("{}{expected}, and {since}", self.all_ended(runs));
        let mut mended = runs.iter().filter_map(|run| Some((run.mended?, run.run)));
        if let Some((failure, _)) =
            mended.find(|(failure, pass)| only_tests_changed(failure, pass, self.facts))
        {
            let place = self.facts.place(failure.index);
            fact += &format!("; only test files changed since it failed at {place}");
        }
        evidence(Verdict::Verified, fact, runs)
    }

    pub fn contradicted(&self, failure: &LatestRun) -> Evidence {
        let fact = format!("{} and {}", self.ended(failure), SINCE_FAILED[0]);
        evidence(Verdict::Contradicted, fact, &[failure])
    }

    pub fn passed_unexpectedly(&self, runs: &[&LatestRun]) -> Evidence {
        let fact = format!("a failure was expected, but {}", self.all_ended(runs));
        evidence(Verdict::Contradicted, fact, runs)
    }

    pub fn stale(&self, run: &LatestRun) -> Evidence {
        let files = run.freshness.change().unwrap_or("files");
        let fact = format!("{files} changed after {}", self.ended(run));
        let is_seen = matches!(run.freshness, Freshness::OtherFiles(_));
        evidence(Verdict::Stale, fact, &[run]).groundless_if(is_seen)
    }

    /// Why a run does not settle the claim, and what would.
    pub fn unsettled(&self, run: &LatestRun) -> Evidence {
        let ended = self.ended(run);
        let place = |index| self.facts.place(index);
        let again = || format!("run {} again", name(run));
        let (fact, step) = match (&run.freshness, run.weakened.as_ref().zip(run.mended)) {
            _ if run.is(CheckResult::Unknown) => (
                ended,
                "run it so that its exit code or its summary shows".into(),
            ),
            (Freshness::InDoubt(doubt), _) => (
                match *doubt {
                    Doubt::MayHaveChanged(index) => {
                        format!("files may have changed at {}, after {ended}", place(index))
                    }
                    Doubt::ChangedWhileItRan => format!("{ended}, but files changed while it ran"),
                    Doubt::LookTimedOut => format!("{ended}, but a look at the files timed out"),
                    Doubt::Gap(_) => format!("{ended}, but later events were lost"),
                },
                "run it again".into(),
            ),
            (_, Some((how, failure))) => (
                format!(
                    "{ended}, but {how} when it failed at {}",
                    place(failure.index)
                ),
                "check that no test was skipped or removed".into(),
            ),
            (Freshness::OtherFiles(files) | Freshness::Edited(files), _)
                if run.is(CheckResult::Passed) =>
            {
                (format!("{files} changed after {ended}"), again())
            }
            _ => (
                format!("{ended}, and it is unclear {}", UNCLEAR[0]),
                again(),
            ),
        };
        // Another command may run fewer tests for any reason.
        let is_same_check =
            |failure: &CheckRun| failure.seen_before(0).check.covers(&run.seen.check);
        let is_weakened =
            run.is_fresh_pass() && run.weakened.is_some() && run.mended.is_some_and(is_same_check);
        let evidence = evidence(Verdict::Unverified, fact, &[run]);
        evidence.settled_by(step).groundless_if(is_weakened)
    }

    pub fn too_narrow(&self, pass: &LatestRun) -> Evidence {
        let is = if pass.extent == Extent::Part {
            "is"
        } else {
            "may be"
        };
        let fact = format!(
            "{}, but that {is} only a part of the tests",
            self.ended(pass)
        );
        evidence(Verdict::Unverified, fact, &[pass]).settled_by("run them all".into())
    }

    pub fn forgotten(&self, failure: &CheckRun) -> Evidence {
        let fact = format!(
            "many checks failed and were not run again, such as {} at {}",
            text::code(&failure.seen_before(self.claim.at).check.name, 80),
            self.facts.place(failure.index)
        );
        Evidence::new(Verdict::Unverified, fact, vec![failure.index])
            .settled_by("run them all".into())
    }

    pub fn nothing_ran(&self) -> Evidence {
        let what = match self.claim.subject {
            Some(subject) => subject.what_shows_it(),
            None => "a test, build or lint",
        };
        let when = if self.claim.since > 0 {
            " in this phase"
        } else {
            ""
        };
        let fact = match self
            .claim
            .part
            .filter(|_| self.claim.subject != Some(Subject::Ci))
        {
            Some(part) => format!("no run is known to be of {}", text::code(part, 80)),
            None => format!("no result of {what} was seen{when}"),
        };
        evidence(Verdict::Unverified, fact, &[]).settled_by("running one would settle it".into())
    }

    /// "`pytest` failed at 14".
    pub fn ended(&self, run: &LatestRun) -> String {
        let place = self.facts.place(run.run.index);
        match run.seen.result {
            CheckResult::Unknown => format!("the result of {} at {place} was not seen", name(run)),
            result => format!("{} {result} at {place}", name(run)),
        }
    }

    fn all_ended(&self, runs: &[&LatestRun]) -> String {
        let named = runs.iter().take(MOST_NAMED).rev();
        named
            .map(|run| self.ended(run))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

fn name(run: &LatestRun) -> String {
    text::code(&run.seen.check.name, 80)
}

fn evidence(verdict: Verdict, fact: String, runs: &[&LatestRun]) -> Evidence {
    let calls = runs.iter().map(|run| run.run.index).collect();
    Evidence {
        run: runs.first().map(|run| run.run.step()),
        ..Evidence::new(verdict, fact, calls)
    }
}
