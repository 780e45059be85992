//! What one call proves about each of its checks: by an exit code, or else by the result lines.

use super::exits::{self, Observed};
use super::filters;
use super::losses::{self, Losses};
use super::result_line::Report;
use super::shown::Shown;
use super::summary::Summary;
use super::{Check, CheckResult, Purpose, printed_status};
use crate::model::{Outcome, ToolCall};
use crate::shell::runners::common;
use crate::shell::{Command, Operator};

/// The codes of `timeout`, and of signals that stop a run from outside.
const STOPPED: &[i32] = &[124, 129, 130, 137, 141, 143];
/// The codes with which a shell says that it could not start a program.
const NOT_STARTED: &[i32] = &[126, 127];
/// Programs that fail only with a message that starts with their name.
const EXPLAIN_THEMSELVES: &[&str] = &[
    "cat", "chmod", "cp", "head", "ls", "mkdir", "mv", "pwd", "rm", "sed", "sleep", "tail", "tee",
    "touch", "wc",
];

/// One call, with all that it ran and printed.
pub struct Line<'a> {
    call: &'a ToolCall,
    commands: &'a [Command],
    checks: &'a [Check],
    summary: &'a Summary<'a>,
    /// What the output shows of each check, in their order.
    shown: Vec<Shown<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    ByExitCode(CheckResult),
    ByOutput(CheckResult),
    FalseStart,
}

const UNKNOWN: Ending = Ending::ByOutput(CheckResult::Unknown);

/// An exit code, and the positions of the commands that can have caused it.
struct Status {
    succeeded: bool,
    code: Option<i32>,
    of: Vec<usize>,
}

impl Status {
    fn new(code: i32, of: Vec<usize>) -> Self {
        Self {
            succeeded: code == 0,
            code: Some(code),
            of,
        }
    }
}

impl<'a> Line<'a> {
    pub fn new(
        call: &'a ToolCall,
        commands: &'a [Command],
        checks: &'a [Check],
        summary: &'a Summary<'a>,
    ) -> Self {
        let shown = |check: &Check| {
            let files = filters::output_files(commands, check.position);
            let is_saved = !commands[check.position].redirects.is_empty() && !files.is_empty();
            let reads_other_file = commands.iter().any(filters::is_reader)
                && filters::readers_of(&commands[check.position..], &files).is_empty();
            if is_saved && reads_other_file {
                Shown::default()
            } else {
                Shown::of(check, checks, summary)
            }
        };
        Self {
            call,
            commands,
            checks,
            summary,
            shown: checks.iter().map(shown).collect(),
        }
    }

    pub fn checks(&self) -> impl Iterator<Item = (&Check, &Shown<'a>)> {
        self.checks.iter().zip(&self.shown)
    }

    /// What the host, the check's pipe, and the commands that print its saved output may have lost.
    pub fn losses(&self, check: &Check) -> Losses {
        let (commands, position) = (self.commands, check.position);
        let command = &commands[position];
        let files = filters::output_files(commands, position);
        let readers = filters::readers_of(&commands[position..], &files);
        let pipe = filters::pipe_after(commands, position);
        let mut losses = Losses::default().through(pipe.chain(readers), self.call, self.summary);
        // The output of every round of a loop goes through what follows the loop.
        let later = commands[position..].iter().skip_while(|it| it.in_loop);
        let mut after_loop = later.filter(|it| it.is_piped_into() || filters::is_reader(it));
        losses.end |= command.in_loop && after_loop.any(|it| losses::loses(it, self.summary));
        // Compilers and linters may report failures only where errors go.
        losses.end |= check.purpose != Purpose::Test
            && command.redirects.iter().any(|file| file == "/dev/null");
        let mut flags = command.args().iter().filter_map(|it| it.split('=').next());
        losses.fails_midway = flags.any(|flag| common::FAILS_MIDWAY_FLAGS.contains(&flag));
        let mut rest = commands[position + 1..].iter();
        let next = rest.find(|it| !it.is_piped_into());
        // `tail` prints nothing until the run has ended.
        let is_held_back = filters::pipe_after(commands, position).any(|it| it.program() == "tail");
        losses.unfinished = self.call.background && !is_held_back
            || next.is_some_and(|next| next.after == Operator::Background)
            || command
                .written
                .split(' ')
                .any(|it| it.ends_with("timeout") && !it.starts_with('-'));
        losses
    }

    pub fn ending(&self, check: &Check, shown: &Shown, losses: &Losses) -> Ending {
        let status = match exits::observed(self.call, self.commands, check.position) {
            Observed::NeverRan => return Ending::FalseStart,
            Observed::Code(code) => Some(Status::new(code, vec![check.position])),
            _ if matches!(self.call.outcome, Outcome::Denied | Outcome::Interrupted) => {
                return UNKNOWN;
            }
            Observed::Unknown => self.inferred_status(check),
        };
        if check.does_nothing() && !shown.has_run() {
            return Ending::FalseStart;
        }
        // A task runner's word of failure is then about a later command.
        let is_blamed_in_general = shown.report == Some(Report::Failed)
            && shown
                .findings
                .iter()
                .all(|it| it.purpose == Purpose::General);
        if is_blamed_in_general && self.is_known_to_have_succeeded(check.position) {
            return Ending::ByExitCode(CheckResult::Passed);
        }
        let ending = match status {
            Some(status) if status.succeeded => self.after_success(check, shown, losses),
            _ if shown.is_false_start() || self.was_not_reached(check, shown) => Ending::FalseStart,
            Some(status) => self.after_failure(check, shown, &status, shown.result(losses)),
            None => self.without_status(shown, losses),
        };
        match ending {
            Ending::ByExitCode(CheckResult::Failed) | Ending::ByOutput(CheckResult::Failed)
                if check.runs_only_scratch_files() =>
            {
                Ending::FalseStart
            }
            ending => ending,
        }
    }

    /// The exit code that the line prints, that the next command needed, or that the line ends with.
    fn inferred_status(&self, check: &Check) -> Option<Status> {
        let printed = &self.summary.printed;
        let printed = printed_status::of(check.position, self.commands, printed);
        if self.is_known_to_have_succeeded(check.position) {
            return Some(Status::new(0, vec![check.position]));
        }
        if let Some((code, of)) = printed {
            return Some(Status::new(code, of));
        }
        let mut of = printed_status::passed_on(self.commands);
        if of.is_empty() {
            of.extend((0..self.commands.len()).filter(|at| self.commands[*at].decides));
        }
        let call = self.call;
        let is_known = call.outcome != Outcome::Unknown && of.contains(&check.position);
        is_known.then_some(Status {
            // A host may call exit code 1 a success, as it is for `grep`.
            succeeded: call.outcome == Outcome::Ok && call.exit_code.is_none_or(|code| code == 0),
            code: call.exit_code,
            of,
        })
    }

    /// Whether a check that follows this command by `&&` has surely started.
    fn is_known_to_have_succeeded(&self, position: usize) -> bool {
        self.checks().any(|(later, shown)| {
            later.needs.contains(&position)
                && !later.is_repeated
                && (shown.has_run() || later.steps.is_some())
        })
    }

    fn was_not_reached(&self, check: &Check, shown: &Shown) -> bool {
        let stopped_it = |(earlier, shown): (&Check, &Shown)| {
            check.needs.contains(&earlier.position)
                && !self.is_known_to_have_succeeded(earlier.position)
                && shown.result(&Losses::default()) == CheckResult::Failed
        };
        !shown.has_run() && self.checks().any(stopped_it)
    }

    /// A runner can succeed at running nothing.
    fn after_success(&self, check: &Check, shown: &Shown, losses: &Losses) -> Ending {
        if shown.found_nothing() {
            return Ending::FalseStart;
        }
        let command = &self.commands[check.position];
        let may_be_absent = command.has_arg(common::OPTIONAL_TASK_FLAGS) && check.steps.is_none();
        // A runner that left out its summary may have done another job, at a flag that is not known.
        let may_have_idled = check.purpose == Purpose::Test
            && check.runner().has_result_lines()
            && !check.is_task()
            && check.script().is_none()
            && check.scope.has_unknown_flag()
            && command.redirects.is_empty()
            && !losses.any();
        match shown.result_after_success() {
            _ if !shown.has_run() && (may_be_absent || may_have_idled) => UNKNOWN,
            CheckResult::Passed => Ending::ByExitCode(CheckResult::Passed),
            result => Ending::ByOutput(result),
        }
    }

    /// Decides whether this check is the one that failed, of the commands that can have.
    fn after_failure(
        &self,
        check: &Check,
        shown: &Shown,
        status: &Status,
        reported: CheckResult,
    ) -> Ending {
        let has_code = |codes: &[i32]| status.code.is_some_and(|code| codes.contains(&code));
        let is_suspect = |at: &usize| {
            let has_passed = *at < check.position && (shown.has_run() || check.steps.is_some());
            *at != check.position && !has_passed && self.can_fail(*at)
        };
        let is_only_suspect = !status.of.iter().any(is_suspect);
        let mut pipe = filters::pipe_after(self.commands, check.position);
        let was_stopped = has_code(STOPPED) || pipe.any(|it| losses::closes(it, self.summary));
        match reported {
            CheckResult::Failed if is_only_suspect => Ending::ByExitCode(reported),
            CheckResult::Failed => Ending::ByOutput(reported),
            CheckResult::Unknown if has_code(NOT_STARTED) && is_only_suspect => Ending::FalseStart,
            _ if was_stopped => UNKNOWN,
            // Git also fails when there is nothing to commit.
            _ if is_only_suspect && !check.runs_hooks() => Ending::ByExitCode(CheckResult::Failed),
            _ => Ending::ByOutput(reported),
        }
    }

    fn can_fail(&self, position: usize) -> bool {
        let command = &self.commands[position];
        let is_blamed = |error: &String| error.contains(&format!("{}: ", command.program()));
        if EXPLAIN_THEMSELVES.contains(&command.program()) {
            self.call.error.as_ref().is_some_and(is_blamed)
        } else {
            !command.is_glue()
        }
    }

    fn without_status(&self, shown: &Shown, losses: &Losses) -> Ending {
        let is_alone = self.checks.len() == 1;
        match shown.result(losses) {
            CheckResult::Passed if self.call.hidden_failure => UNKNOWN,
            CheckResult::Unknown if self.call.hidden_failure && is_alone && !shown.has_run() => {
                Ending::ByOutput(CheckResult::Failed)
            }
            result => Ending::ByOutput(result),
        }
    }
}
