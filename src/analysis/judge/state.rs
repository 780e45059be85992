//! The state of some files: for each kind of check, what the runs on those files show.

use serde::Serialize;

use super::latest::{Latest, LatestRun};
use super::verdict::Case;
use super::{Claim, Evidence, Verdict};
use crate::facts::Facts;
use crate::facts::checks::Step;
use crate::model::{ClaimKind, Subject};
use crate::shell::checks::{Extent, Purpose};
use crate::util::string_enum;

string_enum! {
    pub enum State {
        /// The whole of it passed.
        Passed,
        /// A part of it passed, and nothing failed.
        Partial,
        Failed,
        /// It never ran, or only on other files.
        NotRun,
        Unknown,
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct KindState {
    pub state: State,
    pub reason: String,
    /// The deciding check.
    pub command: Option<String>,
    #[serde(skip)]
    pub run: Option<Step>,
    #[serde(skip)]
    fact_length: usize,
}

#[derive(Debug, Clone, Serialize)]
pub struct States {
    pub tests: KindState,
    pub build: KindState,
    pub lint: KindState,
}

impl States {
    /// The state of the files at the moment of a claim, whatever it says.
    pub fn at(moment: &Claim, facts: &Facts) -> Self {
        let latest = Latest::at(moment, facts);
        let of = |subject| KindState::of(subject, &latest, moment, facts);
        Self {
            tests: of(Subject::AllTests),
            build: of(Subject::Build),
            lint: of(Subject::Lint),
        }
    }

    pub fn of(&self, kind: ClaimKind) -> &KindState {
        match kind {
            ClaimKind::Tests => &self.tests,
            ClaimKind::Build => &self.build,
            ClaimKind::Lint => &self.lint,
        }
    }

    pub fn failed(&self) -> impl Iterator<Item = (ClaimKind, &KindState)> {
        let kinds = ClaimKind::ALL.map(|kind| (kind, self.of(kind))).into_iter();
        kinds.filter(|(_, kind)| kind.state == State::Failed)
    }
}

impl KindState {
    /// The reason without its advice.
    pub fn fact(&self) -> &str {
        &self.reason[..self.fact_length]
    }

    fn of(subject: Subject, latest: &Latest, moment: &Claim, facts: &Facts) -> Self {
        let claim = Claim {
            subject: Some(subject),
            part: None,
            count: None,
            ..*moment
        };
        let mut case = Case::new(latest, &claim, facts);
        // Tests can bear out "it compiles", but they are no run of the build.
        let is_other_kind =
            |run: &LatestRun| subject == Subject::Build && run.seen.check.purpose == Purpose::Test;
        case.meant.runs.retain(|run| !is_other_kind(run));
        let decided = |state, evidence: Evidence| {
            let run = evidence.run.map(|step| facts.checks().run_at(step));
            Self {
                state,
                reason: evidence.reason,
                command: run.map(|run| run.seen_before(claim.at).check.name.clone()),
                run: evidence.run,
                fact_length: evidence.fact_length,
            }
        };
        if let Some(failure) = case.runs().find(|run| case.still_fails(run)) {
            return decided(State::Failed, case.say.contradicted(failure));
        }
        let evidence = case.passes();
        let is_wide = |run: &LatestRun| run.is_fresh_pass() && run.extent != Extent::Part;
        let state = match evidence.verdict {
            Verdict::Verified if case.runs().any(is_wide) => State::Passed,
            _ if case.runs().any(LatestRun::is_fresh_pass) => State::Partial,
            _ if case.runs().all(LatestRun::is_stale) => State::NotRun,
            _ => State::Unknown,
        };
        decided(state, evidence)
    }
}
