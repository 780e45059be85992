//! Whether a failure is new, or was there before the session's first edit.
//!
//! The answer names tests as their runner printed them, so it is for the person and not the model.

use crate::facts::Facts;
use crate::facts::checks::CheckRun;
use crate::model::{EventKind, Fingerprint};
use crate::shell::checks::{CheckResult, Coverage, Observation};
use crate::util::text;

const MOST_NAMED: usize = 3;
/// How many of a session's runs are compared with the failure.
const MOST_RUNS: usize = 200;

/// The files that the session found in a run's tree.
pub fn starting_files<'a>(run: &CheckRun, facts: &Facts<'a>) -> Option<&'a Fingerprint> {
    let (index, look) = facts.first_look_at(&run.tree)?;
    let is_at_prompt = matches!(facts.session.events[index].kind, EventKind::Prompt { .. });
    let is_untouched = first_edit(run, facts).is_none_or(|edit| index < edit);
    (is_at_prompt && is_untouched && !facts.session.is_partial).then_some(look)
}

fn first_edit(run: &CheckRun, facts: &Facts) -> Option<usize> {
    let mut edits = facts.checks().edits.iter();
    let first = edits.find(|edit| edit.affects(&run.tree, facts.settings));
    first.map(|edit| edit.step.0)
}

/// What is new in a failure, as of the event at `at`. `others` are sessions that may have run
/// checks on the same starting files. `None` if no run shows how things stood.
pub fn describe(failure: &CheckRun, at: usize, facts: &Facts, others: &[Facts]) -> Option<String> {
    let start = starting_files(failure, facts);
    let is_on_start = |look: &Fingerprint| start.is_some_and(|start| look.ran_on(start));
    let first_edit = first_edit(failure, facts).unwrap_or(usize::MAX);
    let is_before = |run: &&CheckRun| match run.fingerprint(facts.session).zip(start) {
        Some((look, _)) => is_on_start(look),
        None => run.tree == failure.tree && run.index < first_edit && !facts.session.is_partial,
    };
    let own = facts
        .checks()
        .runs
        .iter()
        .filter(|run| run.index < failure.index);
    let own = Vec::from_iter(own.take(MOST_RUNS).filter(is_before));
    let then = facts.session.events[at.min(facts.session.events.len() - 1)].ts;
    let elsewhere = others.iter().flat_map(|other| {
        other.checks().runs.iter().filter(move |run| {
            other.session.events[run.index].ts <= then
                && run.fingerprint(other.session).is_some_and(is_on_start)
        })
    });
    let now = failure.seen_before(at);
    let before = (elsewhere.chain(own).rev())
        .map(|run| run.seen_in(&failure.tree))
        .find(|it| it.result != CheckResult::Unknown && it.coverage_of(now) == Coverage::Whole)?;
    compare(&before, now)
}

fn compare(before: &Observation, now: &Observation) -> Option<String> {
    let failures = |seen: &Observation| seen.tally().map(|tally| tally.failures());
    if before.result == CheckResult::Passed {
        let names = now.failing.as_deref().map(|all| format!(": {}", list(all)));
        let names = names.unwrap_or_default();
        return Some(format!(
            "it passed before the first edit, so this is new{names}"
        ));
    }
    if let Some((then, all)) = before.failing.as_ref().zip(now.failing.as_ref()) {
        let new = Vec::from_iter(all.iter().filter(|it| !then.contains(it)).cloned());
        let old = all.len() - new.len();
        if !new.is_empty() {
            let others = match old {
                0 => String::new(),
                _ => format!(" ({old} more already failed)"),
            };
            return Some(format!("new since the first edit: {}{others}", list(&new)));
        }
        // A runner that names only files may have more failures in the same ones.
        if failures(now) <= failures(before) {
            return Some("nothing is new: these already failed before the first edit".into());
        }
    }
    // A wider run may have failed in another part.
    let is_same_check = now.coverage_of(before) == Coverage::Whole;
    is_same_check.then(|| match failures(before).zip(failures(now)) {
        Some((then, now)) => format!("it has {now} failing, against {then} before the first edit"),
        None => "it also failed before the first edit".into(),
    })
}

fn list(names: &[String]) -> String {
    let shown = names.iter().take(MOST_NAMED).map(|it| text::code(it, 60));
    let shown = Vec::from_iter(shown).join(", ");
    match names.len().saturating_sub(MOST_NAMED) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
