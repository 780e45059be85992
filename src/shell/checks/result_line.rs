//! Matching one line of output against the result lines in the table of runners.

use std::sync::LazyLock;

use super::tally::{self, ERRORS, FAILURES, Tally, count};
use crate::shell::runners::{self, Pattern, Purpose, ResultLine};
use crate::util::phrases::Openings;
use crate::util::text::{contains_any, starts_with_any};

/// In order of weight: one failure outweighs any success.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Report {
    RanNothing,
    Passed,
    Failed,
}

/// What a result line is about.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    /// A run, or one package of it.
    Run,
    /// Files of tests, and not tests.
    Suites,
    OneTest,
    /// A command that did not get as far as the code.
    FalseStart,
}

/// What a result line says.
#[derive(Debug, Clone, Copy)]
pub struct Finding<'a> {
    /// The line, without a task runner's label.
    pub line: &'a str,
    /// The programs of the runner that printed it, if the line tells.
    pub runner: Option<&'static [&'static str]>,
    pub purpose: Purpose,
    pub report: Report,
    pub role: Role,
    /// The run's other results, its failures among them, may be on other lines.
    pub is_partial: bool,
    /// The test or file that failed.
    pub name: Option<&'a str>,
}

impl Finding<'_> {
    pub fn tally(&self) -> Tally {
        match (self.purpose, self.role, self.report) {
            (Purpose::Test, Role::Run, _) => Tally::of(self.line),
            (_, Role::OneTest, Report::Passed | Report::RanNothing) => Tally {
                passed: Some(u64::from(self.report == Report::Passed)),
                skipped: u64::from(self.report == Report::RanNothing),
                ..Tally::default()
            },
            _ => Tally::default(),
        }
    }
}

pub fn read(line: &str) -> Option<Finding<'_>> {
    without_label(line)
        .and_then(read_bare)
        .or_else(|| read_bare(line))
}

fn read_bare(line: &str) -> Option<Finding<'_>> {
    if !FILTER.passes(line) {
        return None;
    }
    // A runner's fixed wording is surer than any reading of the numbers in a line.
    find_with(line, read_wording).or_else(|| find_with(line, read_counts))
}

/// Drops what task runners put before each line: `[test] `, `web:test: `, `packages/web test: `.
fn without_label(line: &str) -> Option<&str> {
    let (first, rest) = line.split_once(' ')?;
    let is_bracketed = first.starts_with('[') && first.ends_with(']');
    let is_task = first
        .strip_suffix(':')
        .is_some_and(|task| task.contains(':'));
    if is_bracketed || is_task {
        return Some(rest.trim_start());
    }
    let (second, rest) = rest.split_once(' ')?;
    (first.contains('/') && second.ends_with(':')).then(|| rest.trim_start())
}

/// The two lines as one, if together they are a result.
pub fn join(first: &str, second: &str) -> Option<String> {
    let fits = |pattern: &Pattern| match pattern {
        Pattern::TwoLines(one, two) => first.starts_with(one) && second.starts_with(two),
        _ => false,
    };
    let is_result = FILTER.at_start.open(first) && entries().filter_map(pattern_of).any(fits);
    is_result.then(|| format!("{first}: {second}"))
}

type Reading = (Purpose, Report, Role);
type Reader = fn(&ResultLine, &str) -> Option<Reading>;

fn find_with(line: &str, reader: Reader) -> Option<Finding<'_>> {
    for runner in runners::ALL {
        let own = (runner.own_lines, Some(runner.programs));
        for (entries, programs) in [own, (runner.shared_lines, None)] {
            for entry in entries {
                let Some((purpose, report, role)) = reader(entry, line) else {
                    continue;
                };
                let omits_failures =
                    matches!(entry, ResultLine::BareTestCounts) && count(line, FAILURES).is_none();
                let per_package =
                    runner.reports_per_package && programs.is_some() && purpose != Purpose::Build;
                return Some(Finding {
                    line,
                    runner: programs,
                    purpose,
                    report,
                    role,
                    is_partial: omits_failures || per_package,
                    name: failed_test(entry, line),
                });
            }
        }
    }
    None
}

fn failed_test<'a>(entry: &ResultLine, line: &'a str) -> Option<&'a str> {
    const BEFORE_DETAILS: [&str; 4] = [" - ", " > ", " (", " # "];
    let ResultLine::FailedTest(before, after) = entry else {
        return None;
    };
    let name = line.strip_prefix(before)?.strip_suffix(after)?;
    let ends = BEFORE_DETAILS.iter().filter_map(|mark| name.find(mark));
    Some(name[..ends.min().unwrap_or(name.len())].trim())
}

fn read_wording(entry: &ResultLine, line: &str) -> Option<Reading> {
    use {Purpose::*, Report::*};
    let reading = match entry {
        ResultLine::Pass(purpose, _) => (*purpose, Passed, Role::Run),
        ResultLine::Fail(purpose, _) => (*purpose, Failed, Role::Run),
        ResultLine::NoTests(_) | ResultLine::MoreCounts(_) => (Test, RanNothing, Role::Run),
        ResultLine::FalseStart(_) => (General, RanNothing, Role::FalseStart),
        ResultLine::PassedTest(_) => (Test, Passed, Role::OneTest),
        ResultLine::SkippedTest(_) => (Test, RanNothing, Role::OneTest),
        ResultLine::FailedTest(..) => {
            return failed_test(entry, line).map(|_| (Test, Failed, Role::OneTest));
        }
        _ => return None,
    };
    let fits = match pattern_of(entry)? {
        Pattern::Is(lines) => lines.contains(&line),
        Pattern::Starts(openings) => starts_with_any(without_rule(line), openings),
        Pattern::Contains(phrases) => contains_any(line, phrases),
        Pattern::ContainsBoth(one, two) => line.contains(one) && line.contains(two),
        Pattern::ContainsWithout(one, two) => line.contains(one) && !line.contains(two),
        Pattern::Diagnostic(ending, letters) => is_diagnostic(line, ending, letters),
        Pattern::TwoLines(one, two) => line.starts_with(one) && line.contains(&format!(": {two}")),
    };
    fits.then_some(reading)
}

/// As in `a.py:6:2: E225 missing whitespace`.
fn is_diagnostic(line: &str, ending: &str, letters: &[&str]) -> bool {
    let (place, message) = line.split_once(": ").unwrap_or_default();
    let mut numbers = letters
        .iter()
        .filter_map(|letter| message.strip_prefix(letter));
    place.contains(ending) && numbers.any(|number| number.starts_with(|c: char| c.is_ascii_digit()))
}

fn read_counts(entry: &ResultLine, line: &str) -> Option<Reading> {
    let line = without_rule(line);
    let unlabelled = starts_with_count(line);
    let tests = |role| Some((Purpose::Test, test_report(line)?, role));
    match entry {
        ResultLine::ErrorCount(labels) if starts_with_any(line, labels) => {
            match count(line, &["remaining"]).or_else(|| count(line, ERRORS))? {
                0 => Some((Purpose::Lint, Report::Passed, Role::Run)),
                _ => Some((Purpose::Lint, Report::Failed, Role::Run)),
            }
        }
        ResultLine::IssueCount if unlabelled => match line.split_once(' ')? {
            ("0", "issues.") => Some((Purpose::Lint, Report::Passed, Role::Run)),
            (_, "issues:") => Some((Purpose::Lint, Report::Failed, Role::Run)),
            _ => None,
        },
        ResultLine::SuiteCounts(labels) if starts_with_any(line, labels) => tests(Role::Suites),
        ResultLine::TestCounts(labels) if starts_with_any(line, labels) => tests(Role::Run),
        ResultLine::TimedTestCounts if unlabelled && line.contains(" in ") => tests(Role::Run),
        ResultLine::BareTestCounts if unlabelled => {
            // A bare "3 errors" is a linter's.
            let only_skips = Tally::of(line).skipped > 0 && line.split(' ').count() == 2;
            tests(Role::Run).filter(|_| only_skips || tally::counts_results(line))
        }
        _ => None,
    }
}

fn test_report(line: &str) -> Option<Report> {
    let tally = Tally::of(line);
    if tally.failures() > 0 {
        return Some(Report::Failed);
    }
    match tally.passed.filter(|_| tally::counts_results(line)) {
        Some(0) => Some(Report::RanNothing),
        Some(_) => Some(Report::Passed),
        None if tally.skipped > 0 => Some(Report::RanNothing),
        None => count(line, &["deselected"]).map(|_| Report::RanNothing),
    }
}

/// A number and a word, unlike the time at the start of a line in a log.
fn starts_with_count(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let word = rest.strip_prefix(' ').filter(|_| rest.len() < line.len());
    word.is_some_and(|word| word.starts_with(|c: char| c.is_ascii_lowercase()))
}

/// Drops the `=====` or `!!!!!` that is drawn before a result.
fn without_rule(line: &str) -> &str {
    line.trim_start_matches(['=', '!', ' '])
}

fn pattern_of(entry: &ResultLine) -> Option<&Pattern> {
    match entry {
        ResultLine::Pass(_, pattern)
        | ResultLine::Fail(_, pattern)
        | ResultLine::NoTests(pattern)
        | ResultLine::MoreCounts(pattern)
        | ResultLine::FalseStart(pattern)
        | ResultLine::PassedTest(pattern)
        | ResultLine::SkippedTest(pattern) => Some(pattern),
        _ => None,
    }
}

/// Rules out nearly every line of an output without a walk through the table.
struct Filter {
    at_start: Openings,
    anywhere: Openings,
}

static FILTER: LazyLock<Filter> = LazyLock::new(Filter::new);

impl Filter {
    fn new() -> Self {
        let (mut at_start, mut anywhere) = (Vec::new(), Vec::new());
        for entry in entries() {
            match entry {
                ResultLine::ErrorCount(labels)
                | ResultLine::TestCounts(labels)
                | ResultLine::SuiteCounts(labels) => at_start.extend(*labels),
                ResultLine::FailedTest(before, _) => at_start.push(*before),
                _ => {}
            }
            match pattern_of(entry) {
                Some(Pattern::Is(texts) | Pattern::Starts(texts)) => at_start.extend(*texts),
                Some(Pattern::TwoLines(first, _)) => at_start.push(first),
                Some(Pattern::Contains(texts)) => anywhere.extend(*texts),
                Some(
                    Pattern::ContainsBoth(first, _)
                    | Pattern::ContainsWithout(first, _)
                    | Pattern::Diagnostic(first, _),
                ) => anywhere.push(*first),
                None => {}
            }
        }
        Self {
            at_start: Openings::new(at_start),
            anywhere: Openings::new(anywhere),
        }
    }

    fn passes(&self, line: &str) -> bool {
        let bare = without_rule(line);
        starts_with_count(bare) || self.at_start.open(bare) || self.anywhere.occur_in(line)
    }
}

fn entries() -> impl Iterator<Item = &'static ResultLine> {
    let runners = runners::ALL.iter();
    runners.flat_map(|runner| runner.own_lines.iter().chain(runner.shared_lines))
}
