//! The state of a session's checks at the end of its record, in a word.

use serde::Serialize;

use super::judge::{Claim, Evidence, State, States, Verdict, judge};
use crate::facts::Facts;
use crate::model::Subject;
use crate::shell::checks::CheckResult;
use crate::util::string_enum;
use crate::util::time::Time;

string_enum! {
    pub enum CheckState {
        TestsGreen,
        /// A build or a lint passes, and no tests were run.
        ChecksGreen,
        Red,
        EditedSince,
        /// A check ran, and the record does not show whether it passes.
        Unclear,
        NotRun,
        /// The part of the record that was read cannot say.
        Unknown,
    }
}

#[derive(Debug, Serialize)]
pub struct Checks {
    pub state: CheckState,
    /// When the deciding check ran. For `Red`, when it began to fail.
    pub since: Option<Time>,
    /// The judge's own words.
    pub reason: Option<String>,
    /// The session has changed files.
    #[serde(skip)]
    pub has_edits: bool,
    #[serde(flatten)]
    pub kinds: Option<States>,
}

impl Checks {
    const UNKNOWN: Self = Self {
        state: CheckState::Unknown,
        since: None,
        reason: None,
        has_edits: false,
        kinds: None,
    };

    pub fn at_end(facts: &Facts) -> Self {
        let session = facts.session;
        if !facts.has_commands() {
            return Self::UNKNOWN;
        }
        let claim = Claim::at_end(facts);
        let holds = |subject| {
            let subject = Some(subject);
            judge(&Claim { subject, ..claim }, facts).verdict == Verdict::Verified
        };
        let kinds = States::at(&claim, facts);
        let evidence = match kinds.failed().next() {
            Some((_, failed)) => {
                let calls = Vec::from_iter(failed.run.map(|(index, _)| index));
                Evidence::new(Verdict::Contradicted, failed.reason.clone(), calls)
            }
            None => judge(&claim, facts),
        };
        let mut deciding = evidence.calls.iter().max().copied();
        let state = match evidence.verdict {
            Verdict::Contradicted => {
                deciding = deciding.map(|index| first_failure(facts, index));
                CheckState::Red
            }
            Verdict::Stale => CheckState::EditedSince,
            Verdict::Unverified if deciding.is_some() => CheckState::Unclear,
            // The part that was not read may hold a failure which only a full run would clear.
            _ if session.is_partial && !holds(Subject::AllTests) => return Self::UNKNOWN,
            Verdict::Unverified => CheckState::NotRun,
            Verdict::Verified if holds(Subject::Tests) => CheckState::TestsGreen,
            Verdict::Verified => CheckState::ChecksGreen,
        };
        Self {
            state,
            since: deciding.and_then(|index| session.events[index].ts),
            reason: Some(evidence.reason),
            has_edits: facts.has_edit_after(0),
            kinds: Some(kinds),
        }
    }

    /// Whether the tests that pass are only a part.
    pub fn is_partial(&self) -> bool {
        let tests = self.kinds.as_ref().map(|kinds| kinds.tests.state);
        tests == Some(State::Partial)
    }
}

/// The first of the unbroken failures of one check that end with the call at `last`.
fn first_failure(facts: &Facts, last: usize) -> usize {
    let runs = facts.checks().runs.iter().rev();
    let mut runs = runs
        .map(|run| (run.index, run.seen_before(usize::MAX)))
        .skip_while(|(index, seen)| *index > last || seen.result != CheckResult::Failed);
    let Some((_, failure)) = runs.next() else {
        return last;
    };
    runs.filter(|(_, seen)| seen.check.name == failure.check.name && !seen.is_false_start)
        .take_while(|(_, seen)| seen.result == CheckResult::Failed)
        .last()
        .map_or(last, |(index, _)| index)
}
