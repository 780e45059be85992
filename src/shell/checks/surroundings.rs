//! What the lines around a closing summary say about whether it is whole, and the last word.

use super::result_line::{Finding, Report};
use crate::shell::runners::Failures;

/// A line of output, and what the table of runners makes of it.
type Read<'a> = (&'a str, Option<Finding<'a>>);

const ERROR_WORDS: &[&str] = &[
    "aborted",
    "err",
    "error",
    "errors",
    "exception",
    "fail",
    "failed",
    "failure",
    "failures",
    "fatal",
    "killed",
    "panic",
    "rejection",
    "segmentation",
    "terminated",
    "traceback",
];

/// Whether the last result is a pass, and something that no runner's entry lists then went wrong.
pub fn ends_in_error(lines: &[Read]) -> bool {
    let is_result = |it: &Finding| it.is_closing_pass() || it.report == Report::Failed;
    let last = lines
        .iter()
        .rposition(|(_, it)| it.as_ref().is_some_and(is_result));
    last.is_some_and(|last| {
        let mut later = lines[last + 1..].iter();
        lines[last].1.is_some_and(|it| it.is_closing_pass())
            && later.any(|(line, finding)| finding.is_none() && looks_like_error(line))
    })
}

fn looks_like_error(line: &str) -> bool {
    let words = line
        .split(' ')
        .map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation()));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let is_none = |word: &&str| *word == "0" || word.eq_ignore_ascii_case("no");
    let is_error = |(at, word): (usize, &&str)| {
        let is_named = ERROR_WORDS.iter().any(|it| word.eq_ignore_ascii_case(it));
        let is_denied = words[..at].last().is_some_and(is_none) || words.get(at + 1) == Some(&"0");
        (is_named || at == 0 && word.ends_with("Error")) && !is_denied
    };
    // A table of coverage may have a row for a folder named `errors`.
    let is_row = line.contains(" | ");
    !is_row && !line.ends_with(" no errors") && words.iter().enumerate().any(is_error)
}

/// Whether the output starts before a summary that gives its failures above its passes.
pub fn has_summary_top(lines: &[Read]) -> bool {
    let is_pass = |it: &Finding| it.is_closing_pass() && it.failures() == Failures::JustBefore;
    let Some(pass) = lines
        .iter()
        .position(|(_, it)| it.as_ref().is_some_and(is_pass))
    else {
        return false;
    };
    // The summary is counts, each followed by a list of its tests.
    let mut is_in_list = false;
    for (line, finding) in lines[..pass].iter().rev() {
        if finding.is_some_and(|it| it.is_lone_count) || line.ends_with(" flaky") {
            is_in_list = false;
        } else if is_listed_test(line) {
            is_in_list = true;
        } else {
            return !is_in_list;
        }
    }
    false
}

/// A test's name alone, without the tick or number that shows progress.
fn is_listed_test(line: &str) -> bool {
    let is_progress = line.starts_with(['✓', '-'])
        || line.starts_with("ok ")
        || line
            .strip_prefix('[')
            .is_some_and(|it| it.starts_with(char::is_numeric));
    line.contains(" › ") && !is_progress
}
