//! A call's summary: the runners' result lines, which still show when a pipe hides the exit code.

use super::result_line::{self, Finding, Report};
use super::{Check, Purpose};
use crate::util::text;

const LONGEST_LINE: usize = 300;

/// The result lines of an output: for each runner and purpose, the last of the weightiest.
pub fn extract(output: &str) -> Option<String> {
    let output = text::plain(output);
    let lines = output
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && line.len() < LONGEST_LINE);
    let mut kept = Vec::new();
    let mut previous = "";
    for line in lines {
        let joined = result_line::join(previous, line);
        let whole = joined.as_deref().unwrap_or(line);
        if let Some(finding) = result_line::read(whole) {
            keep(&mut kept, finding, whole);
        }
        previous = line;
    }
    // The name of a failed test adds nothing to its runner's own count of failures.
    let is_detail = |finding: &Finding, line: &str| {
        finding.runner.is_none()
            && line.starts_with("FAIL")
            && kept.iter().any(|(other, _)| {
                other.runner.is_some()
                    && other.purpose == finding.purpose
                    && other.report == Report::Failed
            })
    };
    let lines: Vec<_> = kept
        .iter()
        .filter(|(finding, line)| !is_detail(finding, line))
        .map(|(_, line)| line.as_str())
        .collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn keep(kept: &mut Vec<(Finding, String)>, finding: Finding, line: &str) {
    let earlier = kept
        .iter_mut()
        .find(|(other, _)| other.runner == finding.runner && other.purpose == finding.purpose);
    match earlier {
        Some((other, _)) if other.report > finding.report => {}
        Some(earlier) => *earlier = (finding, line.into()),
        None => kept.push((finding, line.into())),
    }
}

/// What a summary says about one of a call's checks. A failure counts against every check that
/// may have printed it, and a success only for a check that surely did.
pub(super) fn report_on(check: &Check, checks: &[Check], summary: &str) -> Option<Report> {
    let applies = |finding: &Finding| {
        let sources = possible_sources(finding, checks);
        let certain = sources.len() == 1 || is_from_runner_of(finding, check);
        sources.contains(&check) && (certain || finding.report == Report::Failed)
    };
    summary
        .lines()
        .filter_map(result_line::read)
        .filter(applies)
        .map(|finding| finding.report)
        .max()
}

/// The checks that may have printed a line.
fn possible_sources<'a>(finding: &Finding, checks: &'a [Check]) -> Vec<&'a Check> {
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
        (_, Purpose::General) => about_tests || finding.report == Report::Failed,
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
