//! Matching one line of output against the result lines in the table of runners.

use crate::shell::runners::{self, Pattern, Purpose, ResultLine};
use crate::util::phrases::PrefixFilter;
use crate::util::text::{contains_any, starts_with_any};

/// In order of weight: one failure outweighs any success.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Report {
    RanNothing,
    Passed,
    Failed,
}

/// What a result line says.
#[derive(Clone, Copy)]
pub struct Finding {
    /// The programs of the runner that printed it, if the line tells.
    pub runner: Option<&'static [&'static str]>,
    pub purpose: Purpose,
    pub report: Report,
}

pub fn read(line: &str) -> Option<Finding> {
    if !FILTER.passes(line) {
        return None;
    }
    // A runner's fixed wording is surer than any reading of the numbers in a line.
    find_with(line, read_wording).or_else(|| find_with(line, read_counts))
}

/// The two lines as one, if together they are a result.
pub fn join(first: &str, second: &str) -> Option<String> {
    let fits = |pattern: &Pattern| match pattern {
        Pattern::TwoLines(one, two) => first.starts_with(one) && second.starts_with(two),
        _ => false,
    };
    let is_result = FILTER.passes_start(first)
        && runners::ALL
            .iter()
            .flat_map(|runner| runner.own_lines.iter().chain(runner.shared_lines))
            .filter_map(pattern_of)
            .any(fits);
    is_result.then(|| format!("{first}: {second}"))
}

type Reader = fn(&ResultLine, &str) -> Option<(Purpose, Report)>;

fn find_with(line: &str, reader: Reader) -> Option<Finding> {
    for runner in runners::ALL {
        let own = (runner.own_lines, Some(runner.programs));
        for (entries, runner) in [own, (runner.shared_lines, None)] {
            if let Some((purpose, report)) = entries.iter().find_map(|entry| reader(entry, line)) {
                return Some(Finding {
                    runner,
                    purpose,
                    report,
                });
            }
        }
    }
    None
}

fn read_wording(entry: &ResultLine, line: &str) -> Option<(Purpose, Report)> {
    let (pattern, purpose, report) = match entry {
        ResultLine::Pass(purpose, pattern) => (pattern, *purpose, Report::Passed),
        ResultLine::Fail(purpose, pattern) => (pattern, *purpose, Report::Failed),
        ResultLine::NoTests(pattern) => (pattern, Purpose::Test, Report::RanNothing),
        _ => return None,
    };
    let fits = match pattern {
        Pattern::Is(lines) => lines.contains(&line),
        Pattern::Starts(openings) => starts_with_any(without_rule(line), openings),
        Pattern::Contains(phrases) => contains_any(line, phrases),
        Pattern::ContainsBoth(one, two) => line.contains(one) && line.contains(two),
        Pattern::TwoLines(one, two) => line.starts_with(one) && line.contains(&format!(": {two}")),
    };
    fits.then_some((purpose, report))
}

fn read_counts(entry: &ResultLine, line: &str) -> Option<(Purpose, Report)> {
    let line = without_rule(line);
    let unlabelled = starts_with_digit(line);
    let tests = || Some((Purpose::Test, test_report(line)?));
    match entry {
        ResultLine::ErrorCount(labels) if starts_with_any(line, labels) => {
            match total(line, ERRORS)? {
                0 => Some((Purpose::Lint, Report::Passed)),
                _ => Some((Purpose::Lint, Report::Failed)),
            }
        }
        ResultLine::TestCounts(labels) if starts_with_any(line, labels) => tests(),
        ResultLine::TimedTestCounts if unlabelled && line.contains(" in ") => tests(),
        ResultLine::BareTestCounts if unlabelled => {
            // A bare "3 errors" is a linter's.
            total(line, FAILURES).or_else(|| total(line, PASSES))?;
            tests()
        }
        _ => None,
    }
}

const PASSES: &[&str] = &["passed", "passing", "pass"];
const FAILURES: &[&str] = &["failed", "failing", "fail", "failure", "failures"];
const ERRORS: &[&str] = &["error", "errors"];
const TESTS: &[&str] = &["examples", "example", "tests", "test", "runs"];
const SKIPS: &[&str] = &["skipped", "deselected"];

fn test_report(line: &str) -> Option<Report> {
    let failures = total(line, FAILURES);
    if failures.max(total(line, ERRORS)) > Some(0) {
        return Some(Report::Failed);
    }
    // "3 examples, 0 failures" gives no count of passes.
    match total(line, PASSES).or_else(|| failures.and_then(|_| total(line, TESTS))) {
        Some(0) => Some(Report::RanNothing),
        Some(_) => Some(Report::Passed),
        None => total(line, SKIPS).map(|_| Report::RanNothing),
    }
}

/// The sum of the numbers that come before one of these words.
fn total(line: &str, nouns: &[&str]) -> Option<u64> {
    let words = line
        .split(|c: char| c.is_whitespace() || ",;.()".contains(c))
        .filter(|word| !word.is_empty());
    words
        .clone()
        .zip(words.skip(1))
        .filter(|(_, noun)| nouns.contains(noun))
        .filter_map(|(count, _)| count.parse::<u64>().ok())
        .reduce(u64::saturating_add)
}

/// Drops the `=====` or `!!!!!` that is drawn before a result.
fn without_rule(line: &str) -> &str {
    line.trim_start_matches(['=', '!', ' '])
}

fn starts_with_digit(line: &str) -> bool {
    line.starts_with(|c: char| c.is_ascii_digit())
}

const fn pattern_of(entry: &ResultLine) -> Option<&Pattern> {
    match entry {
        ResultLine::Pass(_, pattern)
        | ResultLine::Fail(_, pattern)
        | ResultLine::NoTests(pattern) => Some(pattern),
        _ => None,
    }
}

/// Rules out nearly every line of an output without a walk through the table.
struct Filter {
    at_start: PrefixFilter,
    anywhere: PrefixFilter,
}

static FILTER: Filter = {
    let mut filter = Filter {
        at_start: PrefixFilter::NONE,
        anywhere: PrefixFilter::NONE,
    };
    let mut runners = runners::ALL;
    while let [runner, rest @ ..] = runners {
        filter.add(runner.own_lines);
        filter.add(runner.shared_lines);
        runners = rest;
    }
    filter
};

impl Filter {
    const fn add(&mut self, mut entries: &[ResultLine]) {
        while let [entry, rest @ ..] = entries {
            if let ResultLine::ErrorCount(labels) | ResultLine::TestCounts(labels) = entry {
                self.at_start.add(labels);
            }
            match pattern_of(entry) {
                Some(Pattern::Is(texts) | Pattern::Starts(texts)) => self.at_start.add(texts),
                Some(Pattern::TwoLines(first, _)) => self.at_start.add(&[*first]),
                Some(Pattern::Contains(texts)) => self.anywhere.add(texts),
                Some(Pattern::ContainsBoth(first, _)) => self.anywhere.add(&[*first]),
                None => {}
            }
            entries = rest;
        }
    }

    fn passes(&self, line: &str) -> bool {
        let bare = without_rule(line);
        let mut windows = line.as_bytes().windows(3);
        starts_with_digit(bare)
            || self.passes_start(bare)
            || windows.any(|window| self.anywhere.may_start(window))
    }

    fn passes_start(&self, line: &str) -> bool {
        line.len() >= 3 && self.at_start.may_start(line.as_bytes())
    }
}
