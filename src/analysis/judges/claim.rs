//! Judging a handoff's claim by the call that it cites.

use crate::analysis::check_history::{CheckHistory, CheckRun};
use crate::analysis::claimed_checks::{self, Subject};
use crate::model::{Outcome, ToolCall};
use crate::shell::{self, checks::CheckResult};
use crate::timeline::Session;
use crate::util::text;

/// The cited call and its outcome, or why it does not support the claim.
pub fn support(
    claim: &str,
    id: &str,
    session: &Session,
    history: &CheckHistory,
) -> Result<String, String> {
    let (index, tool) = session
        .tools()
        .rfind(|(index, tool)| {
            tool.tool_use_id.as_deref() == Some(id) && !session.events[*index].undone
        })
        .ok_or("the cited call is not in this session")?;
    let runs: Vec<_> = history
        .checks
        .iter()
        .filter(|run| run.index == index)
        .collect();
    if !matches!(tool.outcome, Outcome::Ok | Outcome::Error)
        && runs.iter().all(|run| run.result == CheckResult::Unknown)
    {
        return Err("the cited call did not finish".into());
    }
    if history.is_outdated(index) {
        return Err("stale: files were edited after the cited call".into());
    }
    let latest = history.latest_checks();
    for subject in claimed_checks::of(claim) {
        if subject == Subject::Ci && tool.outcome == Outcome::Ok && asks_ci(tool) {
            continue;
        }
        let fits = |run: &CheckRun| subject.is_shown_by(&run.check);
        if !runs
            .iter()
            .any(|run| fits(run) && run.result == CheckResult::Passed)
            || runs
                .iter()
                .any(|run| fits(run) && run.result == CheckResult::Failed)
        {
            return Err("the cited call shows no such check passing".into());
        }
        if latest
            .iter()
            .any(|later| later.index > index && fits(later) && later.result == CheckResult::Failed)
        {
            return Err("a later check failed".into());
        }
    }
    let summary = tool
        .summary
        .as_ref()
        .map(|summary| format!(", {}", text::code(summary, 120)))
        .unwrap_or_default();
    Ok(format!(
        "{} → {}{summary} ({})",
        text::code(&tool.label(), 160),
        tool.ending(),
        text::code(id, 100)
    ))
}

/// Whether a call asked the forge about CI in a way that fails unless it is green.
fn asks_ci(tool: &ToolCall) -> bool {
    shell::parse(tool.command.as_deref().unwrap_or(""))
        .iter()
        .any(|command| {
            command.decides
                && command.program() == "gh"
                && command.has_arg(&["checks", "--exit-status"])
        })
}
