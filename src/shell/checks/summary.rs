//! Runners' own summary lines, which still tell the truth when a pipe hides the exit code.

use super::{Check, Purpose};
use crate::util::phrases::Phrases;
use crate::util::text::{self, contains_any, starts_with_any};

/// In order of weight: one failure outweighs any success.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Report {
    RanNothing,
    Passed,
    Failed,
}

/// The runners whose summaries can be told from any other's.
#[derive(Clone, Copy, PartialEq)]
enum Voice {
    Cargo,
    Go,
    Pytest,
    Ruff,
    Mypy,
    Other,
}

type Reading = (Voice, Purpose, Report);

/// The lines of a check's output that settle it: for each runner and purpose, the last of the weightiest.
pub fn extract(output: &str) -> Option<String> {
    let output = text::plain(output);
    let mut kept: Vec<(Reading, String)> = Vec::new();
    let mut previous = "";
    for line in output
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && line.len() < 300)
    {
        // Python's unittest says a bare "OK", which means nothing without the line before it.
        let joined = (line.starts_with("OK") && previous.starts_with("Ran "))
            .then(|| format!("{previous}: {line}"));
        let text = joined.as_deref().unwrap_or(line);
        if let Some(reading @ (voice, purpose, report)) = read(text) {
            match kept
                .iter_mut()
                .find(|((by, about, _), _)| (*by, *about) == (voice, purpose))
            {
                Some(((.., earlier), _)) if *earlier > report => {}
                Some(earlier) => *earlier = (reading, text.into()),
                None => kept.push((reading, text.into())),
            }
        }
        previous = line;
    }
    // A failure's details, such as the name of a failed test, add nothing to its runner's own count.
    let counted = |purpose| {
        kept.iter().any(|((by, about, report), _)| {
            *by != Voice::Other && (*about, *report) == (purpose, Report::Failed)
        })
    };
    let lines: Vec<_> = (kept.iter())
        .filter(|((voice, purpose, _), line)| {
            !(*voice == Voice::Other && line.starts_with("FAIL") && counted(*purpose))
        })
        .map(|(_, line)| line.as_str())
        .collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// What those lines say about one of a call's checks. One runner's success is never lent to another.
pub fn report_on(check: &Check, checks: &[Check], summary: &str) -> Option<Report> {
    let reports = summary
        .lines()
        .filter_map(read)
        .filter(|reading @ (voice, _, report)| {
            let authors = possible_authors(*reading, checks);
            let certain = authors.len() == 1 || *voice != Voice::Other && voice_of(check) == *voice;
            authors.contains(&check) && (certain || *report == Report::Failed)
        });
    reports.map(|(.., report)| report).max()
}

fn possible_authors((voice, about, report): Reading, checks: &[Check]) -> Vec<&Check> {
    // Compilers and linters report alike, but a build that finished says nothing about tests.
    let fits = |check: &&Check| match (about, check.purpose) {
        (Purpose::General, _) => true,
        (_, Purpose::General) => about == Purpose::Test || report == Report::Failed,
        (_, purpose) => (about == Purpose::Test) == (purpose == Purpose::Test),
    };
    let mut authors: Vec<_> = checks.iter().filter(fits).collect();
    if voice != Voice::Other && authors.iter().any(|check| voice_of(check) == voice) {
        authors.retain(|check| voice_of(check) == voice);
        return authors;
    }
    let likelier: [&dyn Fn(&&Check) -> bool; 2] =
        [&|check| voice_of(check) == Voice::Other, &|check| {
            check.purpose == about
        }];
    for likely in likelier {
        if report != Report::Failed && authors.iter().any(likely) {
            authors.retain(likely);
        }
    }
    authors
}

fn voice_of(check: &Check) -> Voice {
    match (check.program.as_str(), check.task.as_deref()) {
        (_, Some("fmt" | "format" | "nextest")) => Voice::Other,
        ("cargo", _) => Voice::Cargo,
        ("go", _) => Voice::Go,
        ("pytest" | "py.test", _) => Voice::Pytest,
        ("ruff", _) => Voice::Ruff,
        ("mypy", _) => Voice::Mypy,
        _ => Voice::Other,
    }
}

/// The first entry that opens a line decides.
const OPENINGS: &[(Reading, &[&str])] = {
    use {Purpose::*, Report::*, Voice::*};
    &[
        ((Cargo, Test, RanNothing), &["test result: ok. 0 passed"]),
        ((Cargo, Test, Passed), &["test result: ok"]),
        (
            (Cargo, Test, Failed),
            &[
                "test result: FAILED",
                "error: test failed",
                "error: doctest failed",
            ],
        ),
        (
            (Cargo, Build, Passed),
            &["Finished `", "Finished dev", "Finished release"],
        ),
        ((Cargo, General, Failed), &["error: could not compile"]),
        ((Go, Test, Passed), &["ok  \t"]),
        ((Go, Test, Failed), &["--- FAIL", "FAIL\t"]),
        ((Pytest, Test, RanNothing), &["no tests ran"]),
        (
            (Pytest, Test, Failed),
            &["KeyboardInterrupt", "Interrupted: "],
        ),
        ((Ruff, Lint, Passed), &["All checks passed!"]),
        ((Mypy, Lint, Passed), &["Success: no issues found"]),
        (
            (Other, Test, RanNothing),
            &[
                "No tests found",
                "No test files found",
                "No tests were found",
                "Ran 0 tests",
            ],
        ),
        (
            (Other, Test, Passed),
            &[
                "OK (",
                "Passed!",
                "100% tests passed",
                "# fail 0",
                "ℹ fail 0",
            ],
        ),
        (
            (Other, Test, Failed),
            &[
                "error: test run failed",
                "FAIL ",
                "FAILED ",
                "FAILURES",
                "Failed!",
                "The following tests FAILED",
                "# fail ",
                "ℹ fail ",
            ],
        ),
        (
            (Other, Build, Passed),
            &[
                "Build succeeded",
                "Build complete",
                "✓ built in",
                "✓ Compiled successfully",
            ],
        ),
        ((Other, Build, Failed), &["Failed to compile"]),
        (
            (Other, General, Passed),
            &["BUILD SUCCESS", "[INFO] BUILD SUCCESS"],
        ),
        (
            (Other, General, Failed),
            &[
                "BUILD FAILED",
                "[INFO] BUILD FAILURE",
                "Build FAILED",
                "make: ***",
                "ELIFECYCLE",
                "npm error Lifecycle script",
                "npm ERR! Test failed",
            ],
        ),
    ]
};

fn read(line: &str) -> Option<Reading> {
    use {Purpose::*, Report::*, Voice::*};
    // Nearly every line of an output holds none of these, and is ruled out in one pass.
    const SIGNS: Phrases = Phrases::new(&[
        &[
            "pass",
            "fail",
            "error",
            "succe",
            "finished",
            "built in",
            "complete!",
            "ok  ",
            "ok (",
            ": ok",
            "***",
            "elifecycle",
        ],
        &["no test", "skipped", "deselected", "interrupt", "threshold"],
    ]);
    if !SIGNS.occur_in(line) {
        return None;
    }
    if contains_any(line, &["[no test files]", "[no tests to run]"]) {
        return Some((Go, Test, RanNothing));
    }
    let bare = line.trim_start_matches(['=', '!', ' ']);
    if let Some((reading, _)) = OPENINGS
        .iter()
        .find(|(_, openings)| starts_with_any(bare, openings))
    {
        return Some(*reading);
    }
    match line {
        "PASS" => Some((Go, Test, Passed)),
        "FAIL" => Some((Go, Test, Failed)),
        _ if line.starts_with("Ran ") && line.contains(": OK") => Some((Other, Test, Passed)),
        _ if line.contains("threshold") && contains_any(line, &["not met", "does not meet"]) => {
            Some((Other, Test, Failed))
        }
        _ if contains_any(line, &[": error TS", " - error TS"]) => Some((Other, Build, Failed)),
        _ if starts_with_any(bare, &["Found ", "✖ "]) => total(bare, &["error", "errors"])
            .map(|errors| (Other, Lint, if errors == 0 { Passed } else { Failed })),
        _ => counts(bare),
    }
}

/// "3 passed, 1 failed in 0.2s", "Tests: 4 passed, 4 total".
fn counts(line: &str) -> Option<Reading> {
    let numeric = line.starts_with(|c: char| c.is_ascii_digit());
    if !numeric
        && !starts_with_any(
            line,
            &[
                "Tests:",
                "Tests ",
                "Test Suites:",
                "Test Files ",
                "Errors  ",
                "Summary [",
                "Executed ",
            ],
        )
    {
        return None;
    }
    let failures = total(line, &["failed", "failing", "fail", "failure", "failures"]);
    let errors = total(line, &["error", "errors"]);
    let successes = total(line, &["passed", "passing", "pass"]).or(failures.and(total(
        line,
        &["examples", "example", "tests", "test", "runs"],
    )));
    let timed = numeric && line.contains(" in ");
    let report = match (
        failures.unwrap_or(0).saturating_add(errors.unwrap_or(0)),
        successes,
    ) {
        // A bare "3 errors" is a linter's.
        _ if numeric && !timed && failures.is_none() && successes.is_none() => return None,
        (1.., _) => Report::Failed,
        (0, Some(1..)) => Report::Passed,
        (0, _) => successes
            .or(total(line, &["skipped", "deselected"]))
            .map(|_| Report::RanNothing)?,
    };
    Some((
        if timed { Voice::Pytest } else { Voice::Other },
        Purpose::Test,
        report,
    ))
}

/// The sum of the numbers that stand before one of these words.
fn total(line: &str, nouns: &[&str]) -> Option<u64> {
    let words = || {
        line.split(|c: char| c.is_whitespace() || ",;.()".contains(c))
            .filter(|word| !word.is_empty())
    };
    let counted = words()
        .zip(words().skip(1))
        .filter(|(_, noun)| nouns.contains(noun));
    counted
        .filter_map(|(count, _)| count.parse::<u64>().ok())
        .reduce(u64::saturating_add)
}
