//! What a session's checks show about its final files.

use super::{Field, quote_event};
use crate::analysis::judge::{self, Claim, Evidence, Verdict};
use crate::analysis::record_flaws::Flaw;
use crate::facts::Facts;
use crate::model::{Event, EventKind, Subject};
use crate::shell::checks::{CheckResult, Purpose};
use crate::timeline::Session;

pub struct Outcome {
    pub field: Field,
    pub failed: bool,
    /// A check that failed earlier and was not run again.
    pub loose_end: Option<Flaw>,
}

pub fn assess(facts: &Facts) -> Outcome {
    let session = facts.session;
    let mut evidence = judge::judge(&Claim::at_end(facts), facts);
    let mut loose_end = None;
    if matches!(evidence.verdict, Verdict::Stale | Verdict::Unverified)
        && let Some(tests) = final_tests(facts)
    {
        loose_end = Some(Flaw {
            text: format!("a check was not run again: {}", evidence.fact()),
            question: "Does the last test run take in the check that was not run again?",
            bears_on_outcome: false,
        });
        evidence = tests;
    }
    let field = match evidence.calls.first() {
        Some(&deciding) if rests_on_lint_hooks(&evidence, facts) => Field::vague(
            "Only a commit's hooks ran on the final files, and they show no test or build.",
            Some(quote_event(session, deciding)),
        ),
        _ => field(session, &evidence),
    };
    Outcome {
        field,
        failed: evidence.verdict == Verdict::Contradicted,
        loose_end,
    }
}

/// The last run of a whole suite, if it passed on the final files.
fn final_tests(facts: &Facts) -> Option<Evidence> {
    let runs = facts
        .checks()
        .runs
        .iter()
        .map(|run| run.seen_before(usize::MAX));
    let last = runs
        .rev()
        .find(|seen| seen.check.purpose == Purpose::Test)?;
    if last.check.is_partial() || last.result != CheckResult::Passed {
        return None;
    }
    let claim = Claim {
        subject: Some(Subject::Tests),
        part: Some(&last.check.name),
        ..Claim::at_end(facts)
    };
    Some(judge::judge(&claim, facts)).filter(|tests| tests.verdict == Verdict::Verified)
}

/// Hooks that only tidy the staged files pass whether or not the work does.
fn rests_on_lint_hooks(evidence: &Evidence, facts: &Facts) -> bool {
    let mut deciding = facts
        .checks()
        .runs
        .iter()
        .filter(|run| evidence.calls.contains(&run.index))
        .map(|run| run.seen_before(usize::MAX));
    evidence.verdict == Verdict::Verified
        && deciding.all(|seen| {
            seen.check.runs_hooks()
                && !seen.bears_on(Purpose::Test)
                && !seen.bears_on(Purpose::Build)
        })
}

/// Only a check of the final files is an outcome. The model's "done" is not.
fn field(session: &Session, evidence: &Evidence) -> Field {
    if let Some(&deciding) = evidence.calls.first() {
        let detail = format!("{}.", evidence.reason);
        let quote = quote_event(session, deciding);
        return match evidence.verdict {
            Verdict::Verified | Verdict::Contradicted => Field::present(detail, quote),
            Verdict::Stale => {
                Field::vague(format!("The last check is stale: {detail}"), Some(quote))
            }
            Verdict::Unverified => {
                Field::vague(format!("The checks are unverified: {detail}"), Some(quote))
            }
        };
    }
    let is_claim = |event: &Event| {
        matches!(event.kind, EventKind::Stop { text: Some(_), .. })
            || event.phase().is_some_and(|phase| phase.claims_pass())
    };
    match session.events.iter().rposition(is_claim) {
        Some(index) => Field::vague(
            "There is only the model's own word. No test, build or lint ran.",
            Some(quote_event(session, index)),
        ),
        None => Field::missing("No test, build or lint ran."),
    }
}
