//! Judging how a whole session ended, for a gap report.

use crate::analysis::check_history::{CheckHistory, CheckRun};
use crate::model::EventKind;
use crate::shell::checks::CheckResult;
use crate::timeline::Session;
use crate::util::text;

/// How well the record shows the outcome. `index` is the event that shows it best.
pub enum SessionOutcome {
    Seen { detail: String, index: usize },
    Unclear { detail: String, index: usize },
    Missing,
}

/// Only a check that ran after the last edit is an outcome. The model's "done" is not.
pub fn judge(session: &Session, history: &CheckHistory) -> SessionOutcome {
    let (stale, fresh): (Vec<_>, Vec<_>) = history
        .latest_checks()
        .into_iter()
        .partition(|run| history.is_stale(run));
    let mut seen = fresh.clone();
    seen.retain(|run| run.result != CheckResult::Unknown);
    if let Some(deciding) = seen.iter().max_by_key(|run| (failed(run), run.index)) {
        let when = if history.edits.is_empty() {
            "With no file edited"
        } else {
            "After the last edit"
        };
        let mut detail = format!("{when}: {}.", results(&seen));
        let stale_failures: Vec<_> = stale.into_iter().filter(|run| failed(run)).collect();
        if !stale_failures.is_empty() {
            let failures = results(&stale_failures);
            detail += &format!(" Before it, and not run again: {failures}.");
        }
        return SessionOutcome::Seen {
            detail,
            index: deciding.index,
        };
    }
    if let Some(run) = fresh.last() {
        let detail = "A check was started after the last edit, but its result was not seen.".into();
        return SessionOutcome::Unclear {
            detail,
            index: run.index,
        };
    }
    if let Some((run, edit)) = stale.last().zip(history.edits.last()) {
        let detail = format!(
            "The last check is stale: {} changed afterwards, at event {}.",
            edit.describe(),
            edit.index() + 1
        );
        return SessionOutcome::Unclear {
            detail,
            index: run.index,
        };
    }
    let last_claim = session.events.iter().rposition(|event| {
        matches!(event.kind, EventKind::Stop { text: Some(_) })
            || event.phase().is_some_and(|phase| phase.claims_pass())
    });
    last_claim.map_or(SessionOutcome::Missing, |index| SessionOutcome::Unclear {
        detail: "There is only the model's own word. No test, build or lint ran.".into(),
        index,
    })
}

/// Whether the latest run of any check failed, however long ago.
pub fn is_failure(history: &CheckHistory) -> bool {
    history.latest_checks().into_iter().any(failed)
}

fn failed(run: &CheckRun) -> bool {
    run.result == CheckResult::Failed
}

fn results(runs: &[&CheckRun]) -> String {
    let describe = |run: &&CheckRun| format!("{} {}", text::code(&run.check.name, 80), run.result);
    let results: Vec<_> = runs.iter().rev().take(5).map(describe).collect();
    results.join(", ")
}
