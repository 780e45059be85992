//! Runners' own summary lines, which still tell the truth when a pipe hides the exit code.

use super::checks::{Purpose, Showing};
use crate::base::phrases::Phrases;
use crate::base::text::{self, starts_with_any};

/// The lines of a check's output that settle it: for each purpose the last failure, else the last success.
pub fn extract(output: &str) -> Option<String> {
    let output = text::plain(output);
    let mut kept: Vec<(Purpose, bool, String)> = Vec::new();
    let mut previous = "";
    for line in output.lines().map(str::trim).filter(|line| !line.is_empty() && line.len() < 300) {
        // Python's unittest says a bare "OK", which means nothing without the line before it.
        let joined =
            (line.starts_with("OK") && previous.starts_with("Ran ")).then(|| format!("{previous}: {line}"));
        let text = joined.as_deref().unwrap_or(line);
        if let Some((purpose, passed)) = read(text) {
            match kept.iter_mut().find(|(kind, ..)| *kind == purpose) {
                Some((_, false, _)) if passed => {}
                Some(earlier) => *earlier = (purpose, passed, text.into()),
                None => kept.push((purpose, passed, text.into())),
            }
        }
        previous = line;
    }
    (!kept.is_empty()).then(|| kept.into_iter().map(|(.., line)| line).collect::<Vec<_>>().join("\n"))
}

/// What those lines say about a check of this purpose.
pub fn showing(summary: &str, purpose: Purpose) -> Showing {
    let mut showing = Showing::Unknown;
    for (about, passed) in summary.lines().filter_map(read) {
        // Compilers and linters report alike, but a build that finished says nothing about tests.
        let same = (about == Purpose::Test) == (purpose == Purpose::Test);
        match (about, passed) {
            (Purpose::General, false) => return Showing::Failed,
            (_, false) if same || purpose == Purpose::General => return Showing::Failed,
            (Purpose::General, true) => showing = Showing::Passed,
            (Purpose::Test, true) if purpose == Purpose::General => showing = Showing::Passed,
            (_, true) if same && purpose != Purpose::General => showing = Showing::Passed,
            _ => {}
        }
    }
    showing
}

const OPENINGS: &[(Purpose, bool, &[&str])] = &[
    (
        Purpose::Test,
        true,
        &["test result: ok", "ok  \t", "OK (", "Passed!", "100% tests passed", "# fail 0", "ℹ fail 0"],
    ),
    (
        Purpose::Test,
        false,
        &[
            "test result: FAILED",
            "error: test failed",
            "error: test run failed",
            "error: doctest failed",
            "--- FAIL",
            "FAIL\t",
            "FAIL ",
            "FAILED ",
            "FAILURES!",
            "Failed!",
            "The following tests FAILED",
            "# fail ",
            "ℹ fail ",
        ],
    ),
    (Purpose::General, true, &["BUILD SUCCESS", "[INFO] BUILD SUCCESS"]),
    (
        Purpose::General,
        false,
        &[
            "error: could not compile",
            "BUILD FAILED",
            "[INFO] BUILD FAILURE",
            "Build FAILED",
            "make: ***",
            "ELIFECYCLE",
            "npm error Lifecycle script",
            "npm ERR! Test failed",
        ],
    ),
    (
        Purpose::Build,
        true,
        &[
            "Finished `",
            "Finished dev",
            "Finished release",
            "Build succeeded",
            "Build complete!",
            "✓ built in",
            "✓ Compiled successfully",
            "All checks passed!",
            "Success: no issues found",
        ],
    ),
    (Purpose::Build, false, &["Failed to compile"]),
];

fn read(line: &str) -> Option<(Purpose, bool)> {
    // Nearly every line of an output holds none of these, and is ruled out in one pass.
    const SIGNS: Phrases = Phrases::new(&[&[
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
    ]]);
    if !SIGNS.occur_in(line) {
        return None;
    }
    if let Some((purpose, passed, _)) = OPENINGS.iter().find(|(.., openings)| starts_with_any(line, openings))
    {
        return Some((*purpose, *passed));
    }
    let bare = line.trim_matches(['=', '!', ' ']);
    if matches!(line, "PASS" | "FAIL") || line.starts_with("Ran ") && line.contains(": OK") {
        return Some((Purpose::Test, line != "FAIL"));
    }
    if starts_with_any(bare, &["Found ", "✖ "]) {
        return total(bare, &["error", "errors"]).map(|errors| (Purpose::Build, errors == 0));
    }
    if line.contains(": error TS") || line.contains(" - error TS") {
        return Some((Purpose::Build, false));
    }
    let counts = bare.starts_with(|c: char| c.is_ascii_digit())
        || starts_with_any(
            bare,
            &["Tests:", "Tests ", "Test Suites:", "Test Files ", "Summary [", "Executed "],
        );
    if !counts {
        return None;
    }
    let failures = total(bare, &["failed", "failing", "fail", "failure", "failures"]);
    let errors = total(bare, &["error", "errors"]);
    let successes = total(bare, &["passed", "passing", "pass"])
        .or(failures.and(total(bare, &["examples", "example", "tests", "test", "runs"])));
    if failures.is_none() && successes.is_none() && !bare.contains(" in ") {
        return None;
    }
    match failures.unwrap_or(0).saturating_add(errors.unwrap_or(0)) {
        0 => successes.filter(|count| *count > 0).map(|_| (Purpose::Test, true)),
        _ => Some((Purpose::Test, false)),
    }
}

/// The sum of the numbers that stand before one of these words.
fn total(line: &str, nouns: &[&str]) -> Option<u64> {
    let words =
        || line.split(|c: char| c.is_whitespace() || ",;.()".contains(c)).filter(|word| !word.is_empty());
    let counted = words().zip(words().skip(1)).filter(|(_, noun)| nouns.contains(noun));
    counted.filter_map(|(count, _)| count.parse::<u64>().ok()).reduce(u64::saturating_add)
}
