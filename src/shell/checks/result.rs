//! What one call proves about each of its checks.

use super::summary::{self, Report};
use super::{Check, CheckResult, Purpose};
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
    let later = &commands[check.position + 1..];
    let report_on =
        |check| summary::report_on(check, checks, tool.summary.as_deref().unwrap_or(""));
    let report = report_on(check);
    let reported = match report {
        Some(Report::Passed) => CheckResult::Passed,
        Some(Report::Failed) => CheckResult::Failed,
        Some(Report::RanNothing) | None => CheckResult::Unknown,
    };
    let never_ran = matches!(tool.exit_code, Some(126 | 127))
        || tool
            .error
            .as_ref()
            .is_some_and(|error| error.contains("cd: "));
    match tool.outcome {
        Outcome::Denied | Outcome::Interrupted => CheckResult::Unknown,
        Outcome::Ok if report == Some(Report::RanNothing) && check.purpose == Purpose::Test => {
            CheckResult::Unknown
        }
        Outcome::Ok if commands[check.position].decides => CheckResult::Passed,
        Outcome::Error if commands[check.position].decides => {
            let blames =
                |command: &Command| command.decides && !command.is_glue() && !command.piped_into;
            let next: Vec<_> = checks
                .iter()
                .filter(|next| next.position > check.position)
                .collect();
            match (later.iter().any(blames), reported) {
                (_, CheckResult::Unknown) if never_ran => CheckResult::Unknown,
                (false, _) => CheckResult::Failed,
                // The next command may be the one that failed. If that is a check and never reported, this one did.
                (true, CheckResult::Unknown) if !next.is_empty() => {
                    let went_on = next
                        .iter()
                        .any(|next| next.purpose == Purpose::Test && report_on(next).is_some());
                    if went_on {
                        CheckResult::Passed
                    } else {
                        CheckResult::Failed
                    }
                }
                (true, reported) => reported,
            }
        }
        _ => {
            // Cargo and Go print one summary for each package, so a filter may show only the good ones.
            let selects = |filter: &Command| match filter.program() {
                "grep" | "rg" => {
                    !text::contains_any(&filter.line().to_lowercase(), &["fail", "result"])
                }
                program => program == "head",
            };
            let partial = matches!(check.program.as_str(), "cargo" | "go")
                && check.purpose == Purpose::Test
                && later
                    .iter()
                    .take_while(|command| command.piped_into)
                    .any(selects);
            if partial && reported == CheckResult::Passed {
                CheckResult::Unknown
            } else {
                reported
            }
        }
    }
}
