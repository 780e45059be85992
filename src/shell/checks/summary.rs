//! A call's summary: the runners' result lines, which still show when a pipe hides the exit code.
//!
//! What only the whole output shows follows them as notes, each of which starts with a tag.

use super::result_line::{self, Finding, Report, Role};
use super::tally::{self, Tally};
use super::{Purpose, filters, printed_status, steps, surroundings};
use crate::model::ToolCall;
use crate::shell::{self, Command};
use crate::util::text;

const LONGEST_LINE: usize = 300;
/// The names of failed tests are kept only if they fit in this many bytes.
const ROOM_FOR_NAMES: usize = 400;
const MOST_RUNS: usize = 8;

/// The sum of the counts, where the lines that are kept give another.
const IN_ALL: &str = "(in all) ";
/// Every test that failed, with tabs between them.
const FAILING: &str = "(failing) ";
/// The result of each run of tests in turn, on a line that has several.
const IN_TURN: &str = "(in turn) ";
/// A line that the command printed to show an exit code.
const PRINTED: &str = "(printed) ";
/// The output was too short for `head` or `tail` to cut it.
const UNCUT: &str = "(uncut)";
/// A task, a tab, and the command that its runner echoed.
const RAN: &str = "(ran) ";
/// A line that looks like an error follows the last pass.
const THEN_AN_ERROR: &str = "(then an error)";
/// The line before the first closing summary is in the output.
const SUMMARY_TOP: &str = "(whole summary)";
/// The output was so long that only its ends may have been read.
const LONG: &str = "(long)";

const LONG_OUTPUT: usize = 16 << 10;
/// The blank lines that may surround any output.
const MOST_BLANK_LINES: usize = 4;

/// A stored summary, read back.
#[derive(Default)]
pub(super) struct Summary<'a> {
    pub findings: Vec<Finding<'a>>,
    pub in_all: Option<Tally>,
    pub failing: Option<Vec<String>>,
    pub in_turn: Vec<Report>,
    pub printed: Vec<&'a str>,
    /// Each task with the command that it ran.
    pub echoes: Vec<(&'a str, &'a str)>,
    pub is_uncut: bool,
    pub ends_in_error: bool,
    pub has_summary_top: bool,
    pub lacks_middle: bool,
    /// The summary itself was too long to store, so a failure may be missing from it.
    pub is_cut: bool,
}

impl<'a> Summary<'a> {
    pub fn of(call: &'a ToolCall) -> Self {
        let stored = call.summary.as_deref().unwrap_or("");
        let mut summary = Self::default();
        for line in stored.lines() {
            summary.read(line);
        }
        // What a call in the background returns is not its output.
        summary.is_uncut &= !call.background;
        if stored.ends_with(text::ELLIPSIS) {
            summary.is_cut = summary.failing.take().is_none();
            summary.echoes.clear();
        }
        // Summaries of earlier versions hold no false starts, but the error does.
        let errors = call.error.iter().flat_map(|error| error.lines());
        let findings = errors.filter_map(|line| result_line::read(line.trim()));
        let false_starts = findings.filter(|finding| finding.role == Role::FalseStart);
        summary.findings.extend(false_starts);
        summary
    }

    pub fn may_show_failure(&self) -> bool {
        let is_failure = |finding: &Finding| finding.report == Report::Failed;
        self.findings.iter().any(is_failure) || !self.printed.is_empty() || self.ends_in_error
    }

    fn read(&mut self, line: &'a str) {
        if let Some(counts) = line.strip_prefix(IN_ALL) {
            self.in_all = Some(Tally::of(counts));
        } else if let Some(names) = line.strip_prefix(FAILING) {
            self.failing = Some(names.split('\t').map(Into::into).collect());
        } else if let Some(results) = line.strip_prefix(IN_TURN) {
            let report = |word| match word {
                "passed" => Report::Passed,
                "failed" => Report::Failed,
                _ => Report::RanNothing,
            };
            self.in_turn = results.split(", ").map(report).collect();
        } else if let Some(printed) = line.strip_prefix(PRINTED) {
            self.printed.push(printed);
        } else if let Some(echo) = line.strip_prefix(RAN) {
            self.echoes.extend(echo.split_once('\t'));
        } else {
            self.is_uncut |= line == UNCUT;
            self.ends_in_error |= line == THEN_AN_ERROR;
            self.has_summary_top |= line == SUMMARY_TOP;
            self.lacks_middle |= line == LONG;
            self.findings.extend(result_line::read(line));
        }
    }
}

/// What a reader is shown of a summary: the lines that were printed, without the notes.
pub fn printed_lines(summary: &str) -> impl Iterator<Item = &str> {
    const NOTES: &[&str] = &[
        IN_ALL,
        FAILING,
        IN_TURN,
        UNCUT,
        RAN,
        THEN_AN_ERROR,
        SUMMARY_TOP,
        LONG,
    ];
    let lines = summary
        .lines()
        .filter(|line| !text::starts_with_any(line, NOTES));
    lines.map(|line| line.strip_prefix(PRINTED).unwrap_or(line))
}

/// The summary of a command line. `output` is called only if the line can show a check's result.
pub fn of_command<T: AsRef<str>>(
    line: &str,
    added: &[Vec<String>],
    output: impl FnOnce() -> T,
) -> Option<String> {
    let commands = shell::parse(line);
    let checks = super::find(&commands, added);
    let reads_log =
        |command: &Command| filters::is_reader(command) && command.operands().any(is_log);
    if checks.is_empty()
        && super::find_unnamed(&commands, &checks).is_none()
        && !commands.iter().any(reads_log)
    {
        return None;
    }
    let output = output();
    let output = text::plain(output.as_ref());
    let (mut lines, failing) = result_lines(&output, checks.len() > 1);
    let shows_check = !lines.is_empty() || !checks.is_empty();
    if shows_check && filters::cut_nothing(&commands, &output, MOST_BLANK_LINES) {
        lines.push(UNCUT.into());
    }
    if checks.iter().any(|it| !commands[it.position].decides) {
        let printed = printed_status::lines(&commands, &checks, &output);
        lines.extend(printed.iter().map(|line| format!("{PRINTED}{line}")));
    }
    let echoes = steps::echoes(&commands, &output).into_iter();
    lines.extend(echoes.map(|(task, echo)| format!("{RAN}{task}\t{echo}")));
    lines.extend(failing);
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// The summary of an output that was read with no command line.
pub fn extract(output: &str) -> Option<String> {
    let output = text::plain(output);
    let lines: Vec<_> = output.lines().map(without_number).collect();
    let (mut lines, failing) = result_lines(&lines.join("\n"), false);
    lines.extend(failing);
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// Whether a file is named as saved output is. No other file's lines are ever kept.
pub fn is_log(path: &str) -> bool {
    let name = text::basename(path);
    let is_temporary = shell::path::is_scratch(path);
    match name.rsplit_once('.') {
        Some((_, "log" | "out" | "output")) => true,
        Some((stem, "txt")) => is_temporary || text::contains_any(stem, &["out", "test", "result"]),
        Some(_) => false,
        None => is_temporary,
    }
}

/// A tool that shows a file may number its lines.
fn without_number(line: &str) -> &str {
    let rest = line
        .trim_start()
        .trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix(['\t', '→']).unwrap_or(line)
}

/// The result lines that are kept with the notes about them, and the note of the tests that failed.
fn result_lines(output: &str, has_several_checks: bool) -> (Vec<String>, Option<String>) {
    let lines = output.lines().map(str::trim);
    let mut whole_lines = Vec::new();
    let mut previous = "";
    for line in lines.filter(|line| !line.is_empty()) {
        let short = text::head(line, LONGEST_LINE);
        let joined = result_line::join(previous, short);
        whole_lines.push(joined.map_or(std::borrow::Cow::Borrowed(short), Into::into));
        previous = short;
    }
    // A long line that holds a result's words is data, unless it starts with a test's name.
    let is_result =
        |finding: &Finding| finding.line.len() < LONGEST_LINE - 4 || finding.name.is_some();
    let read: Vec<_> = whole_lines
        .iter()
        .map(|line| (&**line, result_line::read(line).filter(is_result)))
        .collect();
    let findings: Vec<_> = read.iter().filter_map(|(_, finding)| *finding).collect();
    let kept = weightiest(&findings);
    let mut lines: Vec<_> = kept.iter().map(|kept| kept.line.to_owned()).collect();
    let in_all = sum(&findings);
    if in_all != sum(&kept) {
        lines.push(format!("{IN_ALL}{}", in_all.words()));
    }
    lines.extend(in_turn(&findings).filter(|_| has_several_checks));
    let notes = [
        (THEN_AN_ERROR, surroundings::ends_in_error(&read)),
        (SUMMARY_TOP, surroundings::has_summary_top(&read)),
        (LONG, !kept.is_empty() && output.len() >= LONG_OUTPUT),
    ];
    lines.extend(notes.iter().filter(|it| it.1).map(|it| it.0.into()));
    (lines, failing(&findings, in_all))
}

pub(super) fn sum(findings: &[Finding]) -> Tally {
    let tallies = findings.iter().map(Finding::tally);
    tallies.fold(Tally::default(), Tally::plus)
}

/// Of each kind of line, the last of the weightiest and any pass after it, in the output's order.
fn weightiest<'a>(findings: &[Finding<'a>]) -> Vec<Finding<'a>> {
    let key = |it: &Finding| (it.entry.programs, it.runner, it.purpose, it.role);
    let mut kept: Vec<Finding> = Vec::new();
    for finding in findings {
        let is_alike = |other: &Finding| key(other) == key(finding);
        let is_outweighed = kept
            .iter()
            .any(|it| is_alike(it) && it.report > finding.report);
        if finding.is_closing_pass() || !is_outweighed {
            kept.retain(|it| !is_alike(it) || it.report > finding.report);
            kept.push(*finding);
        }
    }
    // One test's result adds nothing to a run's, unless it is worse.
    let of_runs = kept
        .iter()
        .filter(|it| it.role != Role::OneTest && it.is_of_tests());
    let worst = of_runs.map(|finding| finding.report).max();
    kept.retain(|finding| {
        finding.role != Role::OneTest
            || finding.report == Report::Failed && worst < Some(Report::Failed)
    });
    kept
}

/// Each total's result. A failure that no total counts leaves it open whose that is.
fn in_turn(findings: &[Finding]) -> Option<String> {
    let mut words = Vec::new();
    let mut has_failed_suite = false;
    for finding in findings {
        let has_failed = finding.report == Report::Failed;
        if finding.role == Role::Suites {
            has_failed_suite = has_failed;
        } else if finding.is_total() {
            let has_failed = std::mem::take(&mut has_failed_suite) || has_failed;
            words.push(if has_failed { "failed" } else { "passed" });
        }
    }
    let is_of_tests = |it: &&Finding| matches!(it.purpose, Purpose::Test | Purpose::General);
    let has_failure = findings
        .iter()
        .filter(is_of_tests)
        .any(Finding::is_failed_run);
    let is_sure = has_failure == words.contains(&"failed") && !has_failed_suite;
    let fits = (1..=MOST_RUNS).contains(&words.len());
    (is_sure && fits).then(|| format!("{IN_TURN}{}", words.join(", ")))
}

/// The names are complete when there are as many as the runner counts of failed tests or files.
fn failing(findings: &[Finding], in_all: Tally) -> Option<String> {
    let mut names: Vec<_> = findings.iter().filter_map(|finding| finding.name).collect();
    names.sort_unstable();
    names.dedup();
    let suites = findings.iter().filter(|it| it.role == Role::Suites);
    let failed_suites = suites.filter_map(|it| tally::count(it.line, tally::FAILURES));
    let failures = failed_suites.reduce(u64::saturating_add);
    let is_complete = names.len() as u64 == failures.unwrap_or(in_all.failures());
    let names = names.join("\t");
    let fits = (1..=ROOM_FOR_NAMES).contains(&names.len());
    (is_complete && fits).then(|| format!("{FAILING}{names}"))
}
