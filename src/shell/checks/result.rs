//! What one call proves about each of its checks.

use super::result_line::Report;
use super::{Check, CheckResult, Purpose, summary};
use crate::model::{Outcome, ToolCall};
use crate::shell::Command;
use crate::util::text;

/// `check` is one of `checks`, which are those among `commands`.
pub fn result(
    check: &Check,
    checks: &[Check],
    commands: &[Command],
    tool: &ToolCall,
) -> CheckResult {
    let decides = commands[check.position].decides;
    let later = &commands[check.position + 1..];
    let report = report_on(check, checks, tool);
    let reported = match report {
        Some(Report::Passed) => CheckResult::Passed,
        Some(Report::Failed) => CheckResult::Failed,
        Some(Report::RanNothing) | None => CheckResult::Unknown,
    };
    let ran_no_tests = report == Some(Report::RanNothing) && check.purpose == Purpose::Test;
    match tool.outcome {
        Outcome::Denied | Outcome::Interrupted => CheckResult::Unknown,
        Outcome::Ok if ran_no_tests => CheckResult::Unknown,
        Outcome::Ok if decides => CheckResult::Passed,
        Outcome::Error if decides => result_in_failed_call(check, checks, later, tool, reported),
        _ if reported == CheckResult::Passed && may_hide_failures(check, later) => {
            CheckResult::Unknown
        }
        _ => reported,
    }
}

fn report_on(check: &Check, checks: &[Check], tool: &ToolCall) -> Option<Report> {
    summary::report_on(check, checks, tool.summary.as_deref().unwrap_or(""))
}

/// Decides whether the call failed because of this check, or because of a `later` command.
fn result_in_failed_call(
    check: &Check,
    checks: &[Check],
    later: &[Command],
    tool: &ToolCall,
    reported: CheckResult,
) -> CheckResult {
    if reported == CheckResult::Unknown && never_started(tool) {
        return CheckResult::Unknown;
    }
    let can_fail = |command: &Command| command.decides && !command.is_glue() && !command.piped_into;
    if !later.iter().any(can_fail) {
        return CheckResult::Failed;
    }
    let mut later_checks = checks
        .iter()
        .filter(|other| other.position > check.position)
        .peekable();
    if reported != CheckResult::Unknown || later_checks.peek().is_none() {
        return reported;
    }
    // Later tests that reported a result must have run, so the line got past this check.
    if later_checks
        .any(|other| other.purpose == Purpose::Test && report_on(other, checks, tool).is_some())
    {
        CheckResult::Passed
    } else {
        CheckResult::Failed
    }
}

/// Whether the shell could not start the program, or could not enter its folder.
fn never_started(tool: &ToolCall) -> bool {
    matches!(tool.exit_code, Some(126 | 127))
        || tool.error.as_deref().unwrap_or("").contains("cd: ")
}

/// With one result for each package, a filter may let only the good ones through.
fn may_hide_failures(check: &Check, later: &[Command]) -> bool {
    let drops_lines = |filter: &Command| match filter.program() {
        "grep" | "rg" => !text::contains_any(&filter.line().to_lowercase(), &["fail", "result"]),
        program => program == "head",
    };
    let mut filters = later.iter().take_while(|command| command.piped_into);
    check.runner().reports_per_package && check.purpose == Purpose::Test && filters.any(drops_lines)
}
