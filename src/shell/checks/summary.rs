//! A call's summary: the runners' result lines, which still show when a pipe hides the exit code.
//!
//! What only the whole output shows follows them as notes, each of which starts with a tag.

use super::result_line::{self, Finding, Report, Role};
use super::tally::{self, Tally};
use super::{Purpose, filters, printed_status};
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
/// The result of each run of tests in turn, where they differ.
const IN_TURN: &str = "(in turn) ";
/// A line that the command printed to show an exit code.
const PRINTED: &str = "(printed) ";
/// The output was too short for `head` or `tail` to cut it.
const UNCUT: &str = "(uncut)";
const NO_OUTPUT: &str = "(no output)";

/// The blank lines that may surround any output, and those around a package manager's echo.
const MOST_BLANK_LINES: usize = 4;
const ECHO_BLANK_LINES: usize = 2;

/// A stored summary, read back.
#[derive(Default)]
pub(super) struct Summary<'a> {
    pub findings: Vec<Finding<'a>>,
    pub in_all: Option<Tally>,
    pub failing: Option<Vec<String>>,
    pub in_turn: Vec<Report>,
    pub printed: Vec<&'a str>,
    pub is_uncut: bool,
    pub is_empty: bool,
}

impl<'a> Summary<'a> {
    pub fn of(call: &'a ToolCall) -> Self {
        let stored = call.summary.as_deref().unwrap_or("");
        let mut summary = Self::default();
        for line in stored.lines() {
            summary.read(line);
        }
        if stored.ends_with(text::ELLIPSIS) {
            summary.failing = None;
        }
        // Summaries of earlier versions hold no false starts, but the error does.
        let errors = call.error.iter().flat_map(|error| error.lines());
        let findings = errors.filter_map(|line| result_line::read(line.trim()));
        let false_starts = findings.filter(|finding| finding.role == Role::FalseStart);
        summary.findings.extend(false_starts);
        summary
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
        } else {
            self.is_uncut |= line == UNCUT;
            self.is_empty |= line == NO_OUTPUT;
            self.findings.extend(result_line::read(line));
        }
    }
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
    let mut lines = result_lines(&output);
    if !lines.is_empty() && filters::cut_nothing(&commands, &output, MOST_BLANK_LINES) {
        lines.push(UNCUT.into());
    }
    let hidden = || {
        checks
            .iter()
            .filter(|check| !commands[check.position].decides)
    };
    if hidden().any(|check| check.purpose != Purpose::Test) && is_silent(&commands, &output) {
        lines.push(NO_OUTPUT.into());
    }
    if hidden().next().is_some() {
        let printed = printed_status::lines(&commands, &checks, &output);
        lines.extend(printed.iter().map(|line| format!("{PRINTED}{line}")));
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// The summary of an output that was read with no command line.
pub fn extract(output: &str) -> Option<String> {
    let output = text::plain(output);
    let lines: Vec<_> = output.lines().map(without_number).collect();
    let lines = result_lines(&lines.join("\n"));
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

/// Whether nothing was printed, or only a package manager's echo of the script.
fn is_silent(commands: &[Command], output: &str) -> bool {
    let is_echo = |line: &str| line.is_empty() || text::starts_with_any(line, &["> ", "$ "]);
    let lacks_text = matches!(output.trim(), "" | "(Bash completed with no output)");
    lacks_text
        || output.lines().all(is_echo) && filters::cut_nothing(commands, output, ECHO_BLANK_LINES)
}

/// For each runner and purpose, the last of the weightiest lines. Then the notes about tests.
fn result_lines(output: &str) -> Vec<String> {
    let lines = output.lines().map(str::trim);
    let mut whole_lines = Vec::new();
    let mut previous = "";
    for line in lines.filter(|line| !line.is_empty()) {
        let short = text::head(line, LONGEST_LINE);
        let joined = result_line::join(previous, short);
        whole_lines.push(joined.map_or(std::borrow::Cow::Borrowed(short), Into::into));
        previous = short;
    }
    let read = whole_lines
        .iter()
        .filter_map(|line| result_line::read(line));
    // A long line that holds a result's words is data, unless it starts with a test's name.
    let is_result =
        |finding: &Finding| finding.line.len() < LONGEST_LINE - 4 || finding.name.is_some();
    let findings: Vec<_> = read.filter(is_result).collect();
    let kept = weightiest(&findings);
    let mut lines: Vec<_> = kept.iter().map(|kept| kept.line.to_owned()).collect();
    let in_all = sum(&findings);
    if in_all != sum(&kept) {
        lines.push(format!("{IN_ALL}{}", in_all.words()));
    }
    lines.extend(in_turn(&findings));
    lines.extend(failing(&findings, in_all));
    lines
}

pub(super) fn sum(findings: &[Finding]) -> Tally {
    let tallies = findings.iter().map(Finding::tally);
    tallies.fold(Tally::default(), Tally::plus)
}

fn weightiest<'a>(findings: &[Finding<'a>]) -> Vec<Finding<'a>> {
    let key = |finding: &Finding| {
        let role = Some(finding.role).filter(|role| *role != Role::Suites);
        (finding.runner, finding.purpose, role.unwrap_or(Role::Run))
    };
    let mut kept: Vec<Finding> = Vec::new();
    for finding in findings {
        match kept.iter_mut().find(|other| key(other) == key(finding)) {
            Some(other) if other.report > finding.report => {}
            Some(other) => *other = *finding,
            None => kept.push(*finding),
        }
    }
    // One test's result adds nothing to a run's, unless it is worse.
    let of_runs = kept
        .iter()
        .filter(|it| it.role != Role::OneTest && it.purpose == Purpose::Test);
    let worst = of_runs.map(|finding| finding.report).max();
    kept.retain(|finding| {
        finding.role != Role::OneTest
            || finding.report == Report::Failed && worst < Some(Report::Failed)
    });
    kept
}

fn in_turn(findings: &[Finding]) -> Option<String> {
    let is_total = |finding: &&Finding| {
        finding.role == Role::Run && !finding.is_partial && finding.tally().ran() > 0
    };
    let word = |finding: &Finding| match finding.report {
        Report::Passed => "passed",
        Report::Failed => "failed",
        Report::RanNothing => "nothing",
    };
    let words: Vec<_> = findings.iter().filter(is_total).map(word).collect();
    let differ = words.windows(2).any(|pair| pair[0] != pair[1]);
    (differ && words.len() <= MOST_RUNS).then(|| format!("{IN_TURN}{}", words.join(", ")))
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
