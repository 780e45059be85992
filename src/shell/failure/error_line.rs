//! Picking the line that says what went wrong.

use crate::util::phrases::Phrases;
use crate::util::text::{self, contains_any, starts_with_any};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    /// Frames, warnings, banners and advice.
    Noise,
    Plain,
    /// Says that something failed, not why.
    Verdict,
    /// Was printed by a Go test, perhaps only in passing.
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
const VERDICTS: &[&str] = &[
    "could not compile",
    "aborting due to",
    "test failed, to rerun",
    "command failed",
    "failed with exit code",
    "exited with",
    "make: ***",
    "]: ***",
    "elifecycle",
    "lifecycle script",
    "npm err! code",
    "npm error code",
    "build failed",
    "test result:",
    "tests failed",
    "... failed",
    "=====",
    "failures:",
    "--- fail",
    " failed,",
    " failed in ",
    "script failed",
    "script error",
    "failed to push some refs",
    "exit status",
    "usage:",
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

fn weigh(line: &str) -> Weight {
    const SIGNS: Phrases = Phrases::new(&[CAUSES, VERDICTS, LABELS, HINTS, &["error"]]);
    if line == "Caused by:" {
        return Weight::Chained;
    } else if line
        .split_once(' ')
        .is_some_and(|(first, _)| super::signature::is_code(first))
    {
        return Weight::Labelled;
    } else if !SIGNS.occur_in(text::head(line, 400)) && !line.starts_with("E ") && !is_located(line)
    {
        return if is_noise(line) {
            Weight::Noise
        } else {
            Weight::Plain
        };
    }
    if is_noise(line) {
        return Weight::Noise;
    }
    let lower = text::head(line, 400).to_ascii_lowercase();
    let weight = match () {
        _ if contains_any(&lower, CAUSES)
            || lower.ends_with(": not found")
            || is_exception(line) =>
        {
            Weight::Specific
        }
        _ if failed_test_reason(line).is_some() => Weight::Hint,
        _ if contains_any(&lower, VERDICTS)
            || starts_with_any(&lower, &["fail ", "fail\t", "failed (", "tests:"]) =>
        {
            Weight::Verdict
        }
        _ if line == "FAIL" || line.starts_with("FAILED ") || line.contains(" FAILED") => {
            Weight::Verdict
        }
        _ if line.starts_with("E ") || is_labelled(&lower) => Weight::Labelled,
        _ if contains_any(&lower, HINTS) => Weight::Hint,
        _ if is_located(line) => {
            if line.contains("_test.go:") {
                Weight::Logged
            } else {
                Weight::Hint
            }
        }
        _ => Weight::Plain,
    };
    if weight > Weight::Plain && contains_any(&lower, NOISE_INSIDE) {
        Weight::Noise
    } else {
        weight
    }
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
    gutter || banner || source || !line.contains(char::is_alphabetic) || NOISE.iter().any(opens)
}

/// The reason in pytest's `FAILED tests/a.py::test_b - KeyError: 'c'`.
fn failed_test_reason(line: &str) -> Option<&str> {
    Some(line.strip_prefix("FAILED ")?.split_once(" - ")?.1)
}

/// `main.go:7:2: message`, which is how Go reports everything.
fn is_located(line: &str) -> bool {
    let place = line
        .split_once(' ')
        .filter(|(_, message)| !message.starts_with("in "))
        .and_then(|(place, _)| place.strip_suffix(':')?.split_once(':'));
    place.is_some_and(|(file, at)| {
        file.contains('.') && at.bytes().all(|byte| byte.is_ascii_digit() || byte == b':')
    })
}

/// A label opens the line or follows a place, a time or a program's name. In mid-sentence it is only a word.
fn is_labelled(lower: &str) -> bool {
    LABELS
        .iter()
        .filter_map(|label| lower.find(label))
        .any(|at| {
            let before = lower[..at].trim_end_matches([' ', '-']);
            at == 0
                || before == "npm"
                || before.ends_with(|c: char| !c.is_alphabetic() && !"_./\"'(".contains(c))
                || before.ends_with('z')
        })
}

/// `ValueError: …`, `E   sqlite3.OperationalError: …`, `java.io.IOException`.
fn is_exception(line: &str) -> bool {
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

/// The index and weight of the telling line.
fn pick(lines: &[&str]) -> Option<(usize, Weight)> {
    // In very long output the cause is near one end, and weighing every line would slow the hook.
    let near_an_end = |(index, _): &(usize, &&str)| *index < 250 || lines.len() - index <= 250;
    let weighed = lines
        .iter()
        .enumerate()
        .filter(near_an_end)
        .map(|(index, line)| (index, weigh(line)));
    // The first error causes the later ones, except in Python, which prints the deciding exception last.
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

fn lines_of(output: &str) -> Vec<&str> {
    // Terraform draws a frame around its errors.
    let unframed = output.lines().map(str::trim).map(|line| {
        line.strip_prefix("│ ")
            .filter(|rest| rest.starts_with("Error"))
            .unwrap_or(line)
    });
    // Jest repeats what a test logged, passing or not, from `console.error` to the place of that call.
    let mut logged = false;
    let own = |line: &&str| {
        logged = matches!(*line, "console.error" | "console.warn" | "console.log")
            || logged && !starts_with_any(line, &["at ", "FAIL", "●"]);
        !logged && !line.is_empty()
    };
    unframed.filter(own).collect()
}

/// The part of a failure's output that is worth storing: the telling line with its neighbours, and the last.
/// Expects masked text.
pub fn excerpt(output: &str) -> Option<String> {
    let lines = lines_of(output);
    let (index, weight) = pick(&lines)?;
    let around = match weight {
        Weight::Plain => index.saturating_sub(2)..index + 1,
        _ => index..lines.len().min(index + 3),
    };
    let last = (around.end < lines.len() && weight > Weight::Plain).then(|| lines.len() - 1);
    // A source line that a compiler quotes is file content.
    let kept = around.chain(last).filter(|at| {
        *at == index || lines[*at].starts_with("-->") || weigh(lines[*at]) > Weight::Noise
    });
    Some(
        kept.map(|at| text::line(lines[at], 300))
            .collect::<Vec<_>>()
            .join("\n"),
    )
}

/// The telling line, and whether it shows any sign of being about a failure.
pub fn line(output: &str) -> Option<(String, bool)> {
    let lines = lines_of(output);
    let (index, weight) = pick(&lines)?;
    let line = match (lines[index], lines.get(index + 1)) {
        (line, Some(next)) if line.contains("panicked at") && line.ends_with(':') => {
            format!("panicked: {next}")
        }
        (line, Some(next)) if line.ends_with(':') => format!("{line} {next}"),
        (line, _) => failed_test_reason(line)
            .unwrap_or(line)
            .trim_matches('=')
            .trim()
            .to_owned(),
    };
    Some((line, weight > Weight::Plain))
}
