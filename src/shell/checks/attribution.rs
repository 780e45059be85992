//! Which of a call's checks printed a result line.

use super::result_line::{Finding, Report};
use super::{Check, Purpose};

/// Whether a line counts for a check. A failure counts against every check that may have printed
/// it, and a success only for a check that surely did.
pub fn applies(finding: &Finding, check: &Check, checks: &[Check]) -> bool {
    let sources = possible_sources(finding, checks);
    let certain = sources.len() == 1 || is_from_runner_of(finding, check);
    sources
        .iter()
        .any(|source| source.position == check.position)
        && (certain || finding.report == Report::Failed)
}

/// Whether a false start can be this check's: its line names it, or names none of the others.
pub fn is_about(false_start: &str, check: &Check, checks: &[Check]) -> bool {
    let is_named = |check: &Check| {
        let task = check.task.as_deref();
        false_start.contains(&check.program) || task.is_some_and(|task| false_start.contains(task))
    };
    is_named(check) || !checks.iter().any(is_named)
}

/// The checks that may have printed a line.
pub fn possible_sources<'a>(finding: &Finding, checks: &'a [Check]) -> Vec<&'a Check> {
    let mut sources: Vec<_> = checks
        .iter()
        .filter(|check| fits_purpose(finding, check.purpose))
        .collect();
    let identified = prefer(&mut sources, |check| is_from_runner_of(finding, check));
    if !identified && finding.report != Report::Failed {
        prefer(&mut sources, |check| !prints_own_lines(check));
        prefer(&mut sources, |check| check.purpose == finding.purpose);
    }
    sources
}

/// Keeps only the checks that fit, if any do. Returns whether any did.
fn prefer(checks: &mut Vec<&Check>, fits: impl Fn(&Check) -> bool) -> bool {
    let found = checks.iter().any(|check| fits(check));
    if found {
        checks.retain(|check| fits(check));
    }
    found
}

/// Compilers and linters report alike, but a build that finished says nothing about tests.
fn fits_purpose(finding: &Finding, purpose: Purpose) -> bool {
    let about_tests = finding.purpose == Purpose::Test;
    match (finding.purpose, purpose) {
        (Purpose::General, _) => true,
        (_, Purpose::General) => true,
        _ => about_tests == (purpose == Purpose::Test),
    }
}

fn is_from_runner_of(finding: &Finding, check: &Check) -> bool {
    finding.runner == Some(check.runner().programs) && prints_own_lines(check)
}

fn prints_own_lines(check: &Check) -> bool {
    let runner = check.runner();
    let task = check.task.as_deref().unwrap_or("");
    !runner.own_lines.is_empty() && !runner.plugins.contains(&task)
}
