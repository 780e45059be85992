//! Matching one line of output against the result lines in the table of runners.

use std::sync::LazyLock;

use super::tally::{self, ERRORS, Tally, count};
use crate::shell::runners::{self, Failures, Pattern, Purpose, ResultLine, Runner};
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
    /// One step of a run, which may yet fail.
    Step,
    /// A command that did not get as far as the code.
    FalseStart,
}

/// What a result line says.
#[derive(Clone, Copy)]
pub struct Finding<'a> {
    /// The line, without a task runner's label.
    pub line: &'a str,
    /// The programs of the runner that printed it, if the line tells.
    pub runner: Option<&'static [&'static str]>,
    /// The entry that lists the line.
    pub entry: &'static Runner,
    pub purpose: Purpose,
    pub report: Report,
    pub role: Role,
    /// The run's other counts are on lines of their own.
    pub is_lone_count: bool,
    /// It adds to the counts of another line, which has the result.
    pub only_counts: bool,
    /// The test or file that failed.
    pub name: Option<&'a str>,
}

impl Finding<'_> {
    pub fn is_of_tests(&self) -> bool {
        self.purpose == Purpose::Test
    }

    pub fn is_closing_pass(&self) -> bool {
        self.report == Report::Passed && matches!(self.role, Role::Run | Role::Suites)
    }

    pub fn is_failed_run(&self) -> bool {
        self.report == Report::Failed && self.role != Role::OneTest
    }

    /// Whether the run's other packages, or hooks, have lines of their own.
    pub fn is_of_one_package(&self) -> bool {
        let is_own = self.runner.is_some() || self.entry.own_lines.is_empty();
        self.entry.reports_per_package
            && is_own
            && matches!(self.purpose, Purpose::Test | Purpose::Lint)
    }

    /// Whether it counts all the tests of a run.
    pub fn is_total(&self) -> bool {
        let tally = self.tally();
        self.role == Role::Run
            && !self.is_lone_count
            && !self.is_of_one_package()
            && (tally.ran() > 0 || tally.errors > 0)
    }

    /// Where a failure that this pass does not show would be.
    pub fn failures(&self) -> Failures {
        let speaks_for_all = matches!(self.purpose, Purpose::Build | Purpose::General)
            || self.entry.reports_per_package && !self.is_of_one_package();
        if speaks_for_all {
            Failures::WithPasses
        } else {
            self.entry.failures
        }
    }

    pub fn tally(&self) -> Tally {
        match (self.purpose, self.role, self.report) {
            // A package that did not build.
            (Purpose::Test, Role::Run, Report::Failed) if self.line.ends_with(" failed]") => {
                Tally {
                    errors: 1,
                    ..Tally::default()
                }
            }
            (Purpose::Test, Role::Run, _) => Tally::of(self.line),
            (_, Role::OneTest, Report::Passed | Report::RanNothing) => Tally {
                passed: Some(u64::from(self.report == Report::Passed)),
                skipped: u64::from(self.report == Report::RanNothing),
                ..Tally::default()
            },
            (_, Role::OneTest, Report::Failed) if self.entry.gives_no_counts() => Tally {
                failed: 1,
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

/// Whether this runner's entry has the line, which an earlier entry may have too.
pub fn is_listed_by(runner: &Runner, line: &str) -> bool {
    let mut entries = runner.own_lines.iter().chain(runner.shared_lines);
    entries.any(|entry| {
        read_wording(entry, line)
            .or_else(|| read_counts(entry, line))
            .is_some()
    })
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
                return Some(Finding {
                    line,
                    runner: programs,
                    entry: runner,
                    purpose,
                    report,
                    role,
                    is_lone_count: matches!(entry, ResultLine::LoneCounts(_)),
                    only_counts: matches!(entry, ResultLine::MoreCounts(_)),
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
    // TAP numbers its tests: `not ok 2 - adds`.
    let name = match name.split_once(' ') {
        Some((number, rest)) if number.parse::<u32>().is_ok() => rest.trim_start_matches("- "),
        _ => name,
    };
    let ends = BEFORE_DETAILS.iter().filter_map(|mark| name.find(mark));
    Some(name[..ends.min().unwrap_or(name.len())].trim())
}

fn read_wording(entry: &ResultLine, line: &str) -> Option<Reading> {
    use {Purpose::*, Report::*};
    let reading = match entry {
        ResultLine::Pass(purpose, _) => (*purpose, Passed, Role::Run),
        ResultLine::Fail(purpose, _) => (*purpose, Failed, Role::Run),
        ResultLine::NoTests(_) | ResultLine::MoreCounts(_) => (Test, RanNothing, Role::Run),
        ResultLine::Step(purpose, _) => (*purpose, Passed, Role::Step),
        ResultLine::NothingDone(_) => (General, RanNothing, Role::Run),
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
        ResultLine::LoneCounts(nouns) if unlabelled => {
            let (count, _time) = line.split_once(" (").unwrap_or((line, ""));
            tests(Role::Run).filter(|_| {
                count
                    .split_once(' ')
                    .is_some_and(|it| nouns.contains(&it.1))
            })
        }
        // A bare "3 errors" is a linter's.
        ResultLine::BareTestCounts if unlabelled && tally::counts_results(line) => tests(Role::Run),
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

/// A number and one word, unlike the time in a log or the sentence "2 failed jobs were requeued".
fn starts_with_count(line: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_lowercase();
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let word = rest.strip_prefix(' ').filter(|_| rest.len() < line.len());
    let Some(word) = word.filter(|word| word.starts_with(is_letter)) else {
        return false;
    };
    let next = word.trim_start_matches(is_letter).strip_prefix(' ');
    next.is_none_or(|next| {
        !next.starts_with(char::is_alphabetic)
            || starts_with_any(next, &["in ", "and ", "out of ", "completed, ", "run, "])
    })
}

/// Drops the `=====` or `!!!!!` that is drawn before a result.
fn without_rule(line: &str) -> &str {
    line.trim_start_matches(['=', '!', ' '])
}

fn pattern_of(entry: &ResultLine) -> Option<&Pattern> {
    match entry {
        ResultLine::Pass(_, pattern)
        | ResultLine::Fail(_, pattern)
        | ResultLine::Step(_, pattern)
        | ResultLine::NothingDone(pattern)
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
