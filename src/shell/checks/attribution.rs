//! Which of a call's checks printed a result line.

use super::result_line::{self, Finding, Report};
use super::{Check, Purpose};

/// The lines that are surely this check's. `turn` is its result by the order of the summaries.
pub fn own_findings<'a>(
    all: &[Finding<'a>],
    check: &Check,
    checks: &[Check],
    turn: Option<Report>,
) -> Vec<Finding<'a>> {
    let is_own = |finding: &&Finding| {
        let sources = possible_sources(finding, checks);
        // With a line for each package, no count tells one run's lines from the next one's.
        let are_alike = finding.entry.reports_per_package
            && finding.report != Report::Failed
            && sources.iter().all(|it| is_from_runner_of(finding, it));
        is_among(check, &sources)
            && (sources.len() == 1 || are_alike || turn == Some(finding.report))
    };
    let own: Vec<_> = all.iter().filter(is_own).copied().collect();
    // A task may turn out to be of another kind than its name says.
    let is_only_task = checks.iter().filter(|it| it.is_project_code()).count() == 1;
    if own.iter().all(|it| it.purpose == Purpose::General)
        && check.is_project_code()
        && is_only_task
    {
        let fits = |it: &&Finding| is_own(it) || possible_sources(it, checks).is_empty();
        return all.iter().filter(fits).copied().collect();
    }
    own
}

pub fn is_only_source_of_tests(findings: &[Finding], checks: &[Check]) -> bool {
    let mut of_tests = findings.iter().filter(|it| it.is_of_tests());
    of_tests.all(|it| possible_sources(it, checks).len() <= 1)
}

/// Whether a failure may be this check's, and is not explained by a sure failure of another.
pub fn may_have_failed(all: &[Finding], check: &Check, checks: &[Check]) -> bool {
    let failures = all.iter().filter(|it| it.report == Report::Failed);
    let sources: Vec<_> = failures
        .map(|it| (it.purpose, possible_sources(it, checks)))
        .collect();
    let surely_failed = |other: &&Check| {
        let mut sources = sources.iter();
        sources.any(|(_, sources)| sources.len() == 1 && is_among(other, sources))
    };
    sources.iter().any(|(purpose, sources)| {
        let is_explained = *purpose == Purpose::General && sources.iter().any(surely_failed);
        is_among(check, sources) && !is_explained
    })
}

/// A run of tests has the summary at its own place, if each run that started printed one.
pub fn turn_of(check: &Check, checks: &[Check], in_turn: &[Report]) -> Option<Report> {
    let may_test = |it: &&Check| matches!(it.purpose, Purpose::Test | Purpose::General);
    let runs: Vec<_> = checks.iter().filter(may_test).collect();
    let turn = runs.iter().position(|it| it.position == check.position)?;
    let (started, skipped) = runs.split_at_checked(in_turn.len())?;
    let is_stopped = |later: &&Check| {
        in_turn.last() == Some(&Report::Failed)
            && started.iter().all(|it| later.needs.contains(&it.position))
    };
    let each_printed_once = skipped.iter().all(is_stopped) && !runs.iter().any(|it| it.is_repeated);
    in_turn
        .get(turn)
        .copied()
        .filter(|_| each_printed_once && runs.len() > 1)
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
    if sources.len() < 2 {
        return sources;
    }
    if sources.iter().any(|check| runs_its_printer(finding, check)) {
        sources.retain(|it| runs_its_printer(finding, it) || may_run_its_printer(finding, it));
    } else if finding.purpose != Purpose::General {
        prefer(&mut sources, |check| !prints_own_lines(check));
    }
    let are_alike = sources.iter().all(|it| is_from_runner_of(finding, it));
    if finding.report != Report::Failed && !are_alike {
        prefer(&mut sources, |check| check.purpose == finding.purpose);
    }
    sources
}

fn is_among(check: &Check, sources: &[&Check]) -> bool {
    sources.iter().any(|it| it.position == check.position)
}

/// Keeps only the checks that fit, if any do.
fn prefer(checks: &mut Vec<&Check>, fits: impl Fn(&Check) -> bool) {
    if checks.iter().any(|check| fits(check)) {
        checks.retain(|check| fits(check));
    }
}

/// Compilers and linters report alike, but a build that finished says nothing about tests.
fn fits_purpose(finding: &Finding, purpose: Purpose) -> bool {
    finding.purpose == Purpose::General
        || purpose == Purpose::General
        || finding.is_of_tests() == (purpose == Purpose::Test)
}

/// Whether the check is, or is seen to run, a program whose entry lists the line.
fn runs_its_printer(finding: &Finding, check: &Check) -> bool {
    let lists_it = |check: &Check| {
        let runner = check.runner();
        let is_handed_over = finding.runner.is_some() && !prints_own_lines(check);
        !runner.programs.is_empty()
            && !is_handed_over
            && result_line::is_listed_by(runner, finding.line)
    };
    lists_it(check) || check.known_steps().iter().any(lists_it)
}

/// Whether the check has steps that are not known, of which one may have printed the line.
fn may_run_its_printer(finding: &Finding, check: &Check) -> bool {
    let ecosystems = check.runner().ecosystem.zip(finding.entry.ecosystem);
    !check.has_only_known_steps() && ecosystems.is_none_or(|(own, other)| own == other)
}

fn is_from_runner_of(finding: &Finding, check: &Check) -> bool {
    finding.runner == Some(check.runner().programs) && prints_own_lines(check)
}

fn prints_own_lines(check: &Check) -> bool {
    let runner = check.runner();
    let task = check.task.as_deref().unwrap_or("");
    !runner.own_lines.is_empty() && !runner.plugins.contains(&task)
}
