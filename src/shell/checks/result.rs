//! What one call proves about each of its checks: by the exit code, or else by the result lines.

use super::filters::{self, Losses};
use super::result_line::{Finding, Report, Role};
use super::summary::{self, Summary};
use super::tally::Tally;
use super::{Check, CheckResult, Purpose, attribution, printed_status};
use crate::model::{Outcome, ToolCall};
use crate::shell::runners::common;
use crate::shell::{Command, Operator};
use crate::util::text;

/// What the result lines of an output say about one check.
#[derive(Default)]
pub struct Shown<'a> {
    pub findings: Vec<Finding<'a>>,
    pub report: Option<Report>,
    /// `None` unless the counts are this check's alone.
    pub tally: Option<Tally>,
    /// A line of failure that is about a whole run, and that no other check can have printed.
    surely_failed: bool,
    has_false_start: bool,
}

impl<'a> Shown<'a> {
    pub fn of(check: &Check, checks: &[Check], summary: &Summary<'a>) -> Self {
        let all = summary.findings.iter().copied();
        let (false_starts, mut findings): (Vec<_>, Vec<_>) =
            all.partition(|finding| finding.role == Role::FalseStart);
        findings.retain(|finding| attribution::applies(finding, check, checks));
        let is_only_source =
            |finding: &Finding| attribution::possible_sources(finding, checks).len() == 1;
        let tests: Vec<_> = checks
            .iter()
            .filter(|other| other.purpose == Purpose::Test)
            .collect();
        let turn = tests
            .iter()
            .position(|other| other.position == check.position);
        let in_turn = turn.filter(|_| summary.in_turn.len() == tests.len());
        let of_tests = || {
            summary
                .findings
                .iter()
                .filter(|it| it.purpose == Purpose::Test)
        };
        let owns_counts = findings.iter().any(|it| it.purpose == Purpose::Test)
            && of_tests().all(|it| is_only_source(it) && attribution::applies(it, check, checks));
        let tally = owns_counts.then(|| summary.in_all.unwrap_or_else(|| summary::sum(&findings)));
        // That a part built or linted says nothing of the rest of a task.
        let proves = |finding: &&Finding| {
            check.purpose != Purpose::General
                || finding.report == Report::Failed
                || matches!(finding.purpose, Purpose::Test | Purpose::General)
        };
        let report = match findings
            .iter()
            .filter(proves)
            .map(|finding| finding.report)
            .max()
        {
            Some(Report::Passed) if tally.is_some_and(|tally| tally.passed == Some(0)) => {
                Some(Report::RanNothing)
            }
            report => report,
        };
        let is_sure_failure = |finding: &Finding| {
            finding.report == Report::Failed
                && finding.role != Role::OneTest
                && is_only_source(finding)
        };
        let is_about = |finding: &Finding| attribution::is_about(finding.line, check, checks);
        Self {
            report: in_turn.map(|turn| summary.in_turn[turn]).or(report),
            tally,
            surely_failed: findings.iter().any(is_sure_failure),
            has_false_start: false_starts.iter().any(is_about),
            findings,
        }
    }

    pub fn is_partial(&self) -> bool {
        self.findings.iter().any(|finding| finding.is_partial)
    }

    /// The result by these lines alone. `fails_midway` says that a failure need not be shown last.
    pub fn result(&self, losses: Losses, fails_midway: bool) -> CheckResult {
        let may_hide_failure =
            self.is_partial() && (losses.end || losses.failures) || fails_midway && losses.any();
        match self.report {
            Some(Report::Failed) => CheckResult::Failed,
            Some(Report::Passed) if !may_hide_failure => CheckResult::Passed,
            _ => CheckResult::Unknown,
        }
    }

    /// Whether a run that did not pass never reached the code.
    pub fn is_false_start(&self) -> bool {
        let reached_code = |finding: &Finding| match finding.purpose {
            Purpose::Test => {
                finding.report == Report::Passed
                    || finding.role != Role::Run
                    || finding.tally().ran() > 0
            }
            Purpose::Build | Purpose::Lint => finding.report == Report::Failed,
            Purpose::General => false,
        };
        let found_no_tests = self.report == Some(Report::RanNothing)
            && !self.is_partial()
            && self.tally.is_some_and(|tally| tally.skipped == 0);
        found_no_tests || self.has_false_start && !self.findings.iter().any(reached_code)
    }
}

/// One call, with all that it ran and printed.
pub struct Line<'a> {
    pub call: &'a ToolCall,
    pub commands: &'a [Command],
    pub checks: &'a [Check],
    pub summary: &'a Summary<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Ran(CheckResult),
    FalseStart,
}

/// An exit code, and the positions of the commands that can have caused it.
struct Status {
    succeeded: bool,
    code: Option<i32>,
    of: Vec<usize>,
}

impl<'a> Line<'a> {
    fn text(&self) -> &str {
        self.call.command.as_deref().unwrap_or("")
    }

    pub fn shown(&self, check: &Check) -> Shown<'a> {
        let files = filters::output_files(self.commands, check.position);
        let is_saved = !self.commands[check.position].redirects.is_empty() && !files.is_empty();
        let reads_other_file = self.commands.iter().any(filters::is_reader)
            && filters::readers_of(&self.commands[check.position..], &files).is_empty();
        if is_saved && reads_other_file {
            return Shown::default();
        }
        Shown::of(check, self.checks, self.summary)
    }

    /// What the check's pipe, and the commands that print its saved output, may have dropped.
    pub fn losses(&self, check: &Check) -> Losses {
        let files = filters::output_files(self.commands, check.position);
        let readers = filters::readers_of(&self.commands[check.position..], &files);
        let pipe = filters::pipe_after(self.commands, check.position);
        Losses::default().through(pipe.chain(readers), self.summary.is_uncut)
    }

    pub fn fails_midway(&self, check: &Check) -> bool {
        let args = self.commands[check.position].args().iter();
        let mut flags = args.filter_map(|arg| arg.split('=').next());
        flags.any(|flag| common::FAILS_MIDWAY_FLAGS.contains(&flag))
    }

    pub fn ending(&self, check: &Check, shown: &Shown) -> Ending {
        if matches!(self.call.outcome, Outcome::Denied | Outcome::Interrupted) {
            return Ending::Ran(CheckResult::Unknown);
        }
        let reported = shown.result(self.losses(check), self.fails_midway(check));
        match self.status(check) {
            Some(status) if status.succeeded => self.after_success(check, shown),
            _ if shown.is_false_start() => Ending::FalseStart,
            Some(status) => self.after_failure(check, &status, reported),
            None if self.was_silent(check) => Ending::Ran(CheckResult::Passed),
            None => Ending::Ran(reported),
        }
    }

    pub fn has_exit_code(&self, check: &Check) -> bool {
        self.status(check).is_some()
    }

    fn status(&self, check: &Check) -> Option<Status> {
        let printed = &self.summary.printed;
        if let Some((code, of)) = printed_status::of(check.position, self.commands, printed) {
            return Some(Status {
                succeeded: code == 0,
                code: Some(code),
                of,
            });
        }
        let mut of = printed_status::passed_on(self.commands);
        if of.is_empty() {
            of.extend((0..self.commands.len()).filter(|at| self.commands[*at].decides));
        }
        let is_known = self.call.outcome != Outcome::Unknown && of.contains(&check.position);
        is_known.then_some(Status {
            succeeded: self.call.outcome == Outcome::Ok,
            code: self.call.exit_code,
            of,
        })
    }

    /// A script can swallow a failure, and a runner can succeed at running nothing.
    fn after_success(&self, check: &Check, shown: &Shown) -> Ending {
        let may_be_absent = self.commands[check.position].has_arg(common::OPTIONAL_TASK_FLAGS);
        let ran_nothing =
            shown.report == Some(Report::RanNothing) && check.purpose == Purpose::Test;
        if shown.surely_failed {
            Ending::Ran(CheckResult::Failed)
        } else if ran_nothing && shown.is_false_start() {
            Ending::FalseStart
        } else if ran_nothing || may_be_absent && shown.report.is_none() {
            Ending::Ran(CheckResult::Unknown)
        } else {
            Ending::Ran(CheckResult::Passed)
        }
    }

    /// Decides whether this check is the one that failed, of the commands that can have.
    fn after_failure(&self, check: &Check, status: &Status, reported: CheckResult) -> Ending {
        let others = self
            .checks
            .iter()
            .filter(|other| status.of.contains(&other.position));
        let (earlier, later): (Vec<_>, Vec<_>) = others
            .filter(|other| other.position != check.position)
            .partition(|other| other.position < check.position);
        if reported == CheckResult::Failed {
            return Ending::Ran(reported);
        }
        let was_not_reached = earlier.iter().any(|other| self.shown(other).surely_failed);
        if reported == CheckResult::Unknown
            && (was_not_reached || matches!(status.code, Some(126 | 127)))
        {
            return Ending::FalseStart;
        }
        // The codes of `timeout`, and of signals that stop a run from outside.
        if matches!(status.code, Some(124 | 130 | 137 | 141 | 143)) {
            return Ending::Ran(CheckResult::Unknown);
        }
        // Git also fails when there is nothing to commit.
        if check.runner().runs_hooks() {
            return Ending::Ran(reported);
        }
        // A search fails when it finds nothing, but `tail` and `tee` do not fail.
        let can_fail = |at: &usize| {
            let command = &self.commands[*at];
            *at > check.position
                && !command.is_glue()
                && (!command.is_piped_into() || self.losses(check).some)
        };
        if !status.of.iter().any(can_fail) {
            return Ending::Ran(CheckResult::Failed);
        }
        if reported != CheckResult::Unknown || later.is_empty() {
            return Ending::Ran(reported);
        }
        // A later check that printed a result of its own must have run, so the line got past this.
        let has_run = |other: &&Check| {
            let shown = self.shown(other);
            shown.surely_failed || shown.report == Some(Report::Passed)
        };
        if later.iter().any(has_run) {
            Ending::Ran(CheckResult::Passed)
        } else {
            Ending::Ran(CheckResult::Failed)
        }
    }

    /// A compiler or linter that fails says why, so silence through `head` or `tail` is a pass.
    fn was_silent(&self, check: &Check) -> bool {
        let mut pipe = filters::pipe_after(self.commands, check.position).peekable();
        let is_last =
            pipe.peek().is_some() && check.position + pipe.count() + 1 == self.commands.len();
        let span = self.commands[check.position].span.clone();
        let spelt = self.text().get(span).unwrap_or_default();
        self.summary.is_empty
            && is_last
            && self.call.outcome == Outcome::Ok
            && matches!(check.purpose, Purpose::Build | Purpose::Lint)
            && !self.losses(check).some
            && self.commands[check.position..].iter().all(|command| command.redirects.is_empty())
            // These can end or skip a check without a word.
            && !text::contains_any(spelt, &["timeout", "--if-present"])
            && self.commands.iter().all(|command| command.after != Operator::Or)
            && self.commands.last().is_some_and(|last| last.decides)
    }
}
