//! Picking the line that says what went wrong.

use super::lines::lines_of;
use crate::shell::runners;
use crate::util::phrases::Phrases;
use crate::util::text::{self, contains_any, starts_with_any};

/// How much a line says about the cause, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// Frames, warnings, banners and advice.
    Noise,
    Plain,
    /// Says that something failed, not why.
    Notice,
    /// Was logged by a test, perhaps only in passing.
    Logged,
    /// Holds a word that failures use.
    Hint,
    /// Is labelled as an error.
    Labelled,
    /// Opens the reason behind a labelled error.
    Chained,
    /// Names a cause: an exception, a coded diagnostic, an errno's text.
    Specific,
}

/// Openings of lines that never name the cause.
const NOISE: &[&str] = &[
    "exit code",
    "at ",
    "file \"",
    "traceback",
    "warning",
    "warn ",
    "[warn",
    "npm warn",
    "note:",
    "help:",
    "hint:",
    "info ",
    "[info",
    "debug ",
    "[debug",
    "-->",
    "|",
    "= ",
    "> ",
    "raise ",
    "throw ",
    "except ",
    "for more information",
    "node.js v",
    "✓",
    "ok ",
    "pass ",
    "(pass)",
    "--- pass",
    "$ ",
    "finished in ",
    "compiling ",
    "downloading ",
    "during handling",
    "the above exception",
    "shell cwd was reset",
    "+ ",
    "//",
    "# ",
];
const NOISE_INSIDE: &[&str] = &[
    "a complete log of this run",
    "warning:",
    "... ok",
    " passed [",
    " 0 errors",
    "error: 0",
    "errors: 0",
];
/// Phrases that say that something failed, not why. Runners list their own in their entries.
const NOTICES: &[&str] = &[
    "command failed",
    "failed with exit code",
    "exited with",
    "script failed",
    "script error",
    "failed to push some refs",
    "exit status",
    "usage:",
    "errors were emitted",
];
const NOTICE_OPENINGS: &[&str] = &[
    "fail ",
    "fail\t",
    "failed (",
    "(fail)",
    "tests:",
    "error: found ",
];
const CAUSES: &[&str] = &[
    "command not found",
    "no module named",
    "cannot find module",
    "no such file or directory",
    "permission denied",
    "connection refused",
    "address already in use",
    "no space left",
    "read-only file system",
    "segmentation fault",
    "error[e",
    "error ts",
    "panicked",
    "missing script",
    "[rejected]",
    "conflict (",
    "failed to spawn",
    "executable file not found",
    "is not recognized as",
    "unable to locate package",
    "no matching distribution",
    "sibling tool call errored",
];
const LABELS: &[&str] = &[
    "error:",
    "error ",
    "error]",
    "error[",
    "fatal",
    "panic:",
    "err!",
    "exception",
];
/// What pytest and Biome put before an error.
const MARKS: &[&str] = &["E ", "× "];
const HINTS: &[&str] = &[
    "error:",
    "fail",
    "cannot",
    "can't",
    "could not",
    "couldn't",
    "unable to",
    "not found",
    "no such",
    "not exist",
    "invalid",
    "unknown",
    "unrecognized",
    "unexpected",
    "illegal",
    "denied",
    "refused",
    "timed out",
    "timeout",
    "missing",
    "undefined",
    "not a ",
    "is a directory",
    "not been",
    "no matches",
    "exceed",
    "already exists",
    "must ",
    "required",
    "killed",
    "blocked",
    "expected",
    "unsupported",
    "not allowed",
    " want ",
];

pub fn weigh(line: &str) -> Weight {
    static KEYWORDS: Phrases = Phrases::new(&[
        CAUSES,
        NOTICES,
        runners::FAILURE_NOTICES,
        LABELS,
        HINTS,
        &["error"],
    ]);
    if line == "Caused by:" {
        return Weight::Chained;
    }
    if line
        .split_once(' ')
        .is_some_and(|(first, _)| super::signature::is_code(first))
    {
        return Weight::Labelled;
    }
    if is_noise(line) {
        return Weight::Noise;
    }
    if is_from_the_shell(line) {
        return Weight::Specific;
    }
    // Most lines hold no keyword, and one pass rules them out.
    let head = text::head(line, 400);
    if !KEYWORDS.occur_in(head) && !starts_with_any(line, MARKS) && !is_located(line) {
        return Weight::Plain;
    }
    let lower = head.to_ascii_lowercase();
    let weight = weigh_wording(line, &lower);
    if weight > Weight::Plain && contains_any(&lower, NOISE_INSIDE) && !is_exception(line) {
        Weight::Noise
    } else {
        weight
    }
}

fn weigh_wording(line: &str, lower: &str) -> Weight {
    if contains_any(lower, CAUSES) || lower.ends_with(": not found") || is_exception(line) {
        Weight::Specific
    } else if failed_test_reason(line).is_some() {
        Weight::Hint
    } else if is_notice(line, lower) {
        Weight::Notice
    } else if starts_with_any(line, MARKS) || is_labelled(lower) {
        Weight::Labelled
    } else if contains_any(lower, HINTS) {
        Weight::Hint
    } else if !is_located(line) {
        Weight::Plain
    } else if line.contains("_test.go:") && !has_column(line) {
        Weight::Logged
    } else {
        Weight::Hint
    }
}

pub fn names_cause(line: &str) -> bool {
    contains_any(&text::head(line, 400).to_ascii_lowercase(), CAUSES)
}

/// Whether a line starts as only a diagnostic does: with the shell's name, an exception, a code, or
/// a place with a column.
pub fn opens_with_cause(line: &str) -> bool {
    let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
    is_from_the_shell(line)
        || is_exception(line)
            && (first.ends_with(':') || rest.is_empty() || rest.starts_with("[ERR_"))
        || super::signature::is_code(first)
        || is_located(line) && has_column(line)
        || first.ends_with(':') && first.contains('.') && rest.starts_with("error")
}

/// The shell's own complaint about the command line.
pub fn is_from_the_shell(line: &str) -> bool {
    starts_with_any(line, &["(eval):", "zsh:", "bash: ", "/bin/bash: "])
        && !line.contains("warning")
}

/// A compiler or a linter gives a column, and a test's log does not.
fn has_column(line: &str) -> bool {
    line.split(' ').next().unwrap_or("").matches(':').count() > 2
}

/// The rule in a linter's `a.go:7:2: message (errcheck)`.
pub fn lint_rule(line: &str) -> Option<&str> {
    let rule = line.strip_suffix(')')?.rsplit_once(" (")?.1;
    // Under `typecheck` come all of the compiler's errors.
    let is_rule = rule.bytes().all(|byte| byte.is_ascii_lowercase()) && rule != "typecheck";
    (is_rule && has_column(line)).then_some(rule)
}

fn is_notice(line: &str, lower: &str) -> bool {
    contains_any(lower, NOTICES)
        || contains_any(lower, runners::FAILURE_NOTICES)
        || starts_with_any(lower, NOTICE_OPENINGS)
        || line == "FAIL"
        || line.starts_with("FAILED ")
        || line.contains(" FAILED")
}

fn is_noise(line: &str) -> bool {
    let opens = |opening: &&str| {
        line.as_bytes()
            .get(..opening.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(opening.as_bytes()))
    };
    let gutter = line
        .trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ')
        .starts_with(['|', '│']);
    let banner = starts_with_any(line, &["===", "___", "!!!"]) && !line.contains(" in ");
    let source = line.ends_with('{') && !is_exception(line) && !opens(&"error");
    // A linter repeats the Go compiler's heading for a package.
    let heading = text::contains(line, ": : # ");
    gutter
        || banner
        || heading
        || source
        || !line.contains(char::is_alphabetic)
        || NOISE.iter().any(opens)
}

/// The reason in pytest's `FAILED tests/a.py::test_b - KeyError: 'c'`.
fn failed_test_reason(line: &str) -> Option<&str> {
    Some(line.strip_prefix("FAILED ")?.split_once(" - ")?.1)
}

/// `main.go:7:2: message`, which is how Go reports everything.
pub fn is_located(line: &str) -> bool {
    let place = line
        .split_once(' ')
        .filter(|(_, message)| !message.starts_with("in "))
        .and_then(|(place, _)| place.strip_suffix(':')?.split_once(':'));
    place.is_some_and(|(file, at)| {
        file.contains('.') && at.bytes().all(|byte| byte.is_ascii_digit() || byte == b':')
    })
}

/// Whether a label opens the line, or follows a place, a time or a program's name. In the middle
/// of a sentence, "error" is only a word.
fn is_labelled(lower: &str) -> bool {
    LABELS
        .iter()
        .filter_map(|label| lower.find(label))
        .any(|at| {
            let before = lower[..at].trim_end_matches([' ', '-']);
            at == 0
                || matches!(before, "npm" | "mise")
                || before.ends_with(|c: char| !c.is_alphabetic() && !"_./\"'(".contains(c))
                || before.ends_with('z')
        })
}

/// `ValueError: …`, `E   sqlite3.OperationalError: …`, `java.io.IOException`.
pub fn is_exception(line: &str) -> bool {
    let line = line
        .trim_start_matches("E ")
        .trim_start_matches("Caused by:")
        .trim_start_matches("Uncaught ")
        .trim_start();
    let name = line.split([':', ' ']).next().unwrap_or("");
    name.len() > 5
        && (name.ends_with("Error") || name.ends_with("Exception"))
        && !line[name.len()..].starts_with(" =")
}

/// The index and weight of the line that names the error.
pub fn pick(lines: &[&str], weigh: impl Fn(&str) -> Weight) -> Option<(usize, Weight)> {
    // In very long output the cause is near one end, and weighing every line would slow the hook.
    let near_an_end = |(index, _): &(usize, &&str)| *index < 250 || lines.len() - index <= 250;
    let weighed = lines
        .iter()
        .enumerate()
        .filter(near_an_end)
        .map(|(index, line)| (index, weigh(line)));
    // The first error causes the later ones, but a traceback ends with the deciding exception.
    let last_wins = |(index, weight): (usize, Weight)| {
        matches!(weight, Weight::Plain | Weight::Logged | Weight::Chained)
            || is_exception(lines[index]) && traceback_before(lines, index)
    };
    let best = weighed.reduce(|best, next| {
        if next.1 > best.1 || next.1 == best.1 && last_wins(next) {
            next
        } else {
            best
        }
    });
    best.filter(|(_, weight)| *weight > Weight::Noise)
}

fn traceback_before(lines: &[&str], index: usize) -> bool {
    lines[index.saturating_sub(5)..index]
        .iter()
        .any(|line| line.starts_with("File \""))
}

/// The line that names the error, and how much it says.
pub fn line(output: &str) -> Option<(String, Weight)> {
    let lines = lines_of(output);
    let (index, weight) = pick(&lines, weigh)?;
    let line = match (lines[index], lines.get(index + 1)) {
        (line, Some(next)) if line.contains("panicked at") && line.ends_with(':') => {
            format!("panicked: {next}")
        }
        // The values that were compared follow, and are not kept.
        (line, _) if line.contains("[ERR_ASSERTION]") => line.trim_end_matches(':').to_owned(),
        (line, Some(next)) if line.ends_with(':') && !line.starts_with('×') => {
            format!("{line} {next}")
        }
        (line, _) => failed_test_reason(line)
            .unwrap_or(line)
            .trim_matches('=')
            .trim()
            .to_owned(),
    };
    Some((line, weight))
}
