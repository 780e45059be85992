//! What a task really ran, as far as its runner echoed the commands.

use super::{Check, Purpose, recognise};
use crate::shell::runners::{self, Runner};
use crate::shell::{self, Command};

/// A longer echo is not kept, since a part of a command says nothing sure.
const LONGEST_ECHO: usize = 200;
const MOST_ECHOES: usize = 8;

/// The checks in a task's echoed command.
#[derive(Debug, Clone, PartialEq)]
pub struct Steps {
    checks: Vec<Check>,
    /// Nothing else in the command does any work.
    is_complete: bool,
}

impl Steps {
    pub fn of(echo: &str) -> Self {
        let commands = shell::parse(echo);
        let checks = super::find(&commands, &[]);
        let is_idle = |command: &&Command| match command.program() {
            "source" | "." => false,
            program => command.is_glue() || program == "exit",
        };
        let is_complete = checks.len() + commands.iter().filter(is_idle).count() == commands.len();
        Self {
            checks,
            is_complete,
        }
    }

    /// The kind of check that these steps make, if they are all known.
    pub fn purpose(&self) -> Option<Purpose> {
        // A task that compiles only to check types is a lint.
        let purpose = |check: &Check| match check.purpose {
            Purpose::Build if check.is_type_check() => Purpose::Lint,
            purpose => purpose,
        };
        let purposes = self.checks.iter().map(purpose).filter(|_| self.is_complete);
        purposes.reduce(|one, other| match (one, other) {
            _ if one == other => one,
            (Purpose::Build, Purpose::Lint) | (Purpose::Lint, Purpose::Build) => Purpose::Lint,
            _ => Purpose::General,
        })
    }
}

impl Check {
    /// With the steps that it echoed, which say more of its kind than its name does.
    pub(super) fn with_echo(mut self, echoes: &[(&str, &str)]) -> Self {
        let echo = echoes
            .iter()
            .find(|(task, _)| Some(*task) == self.task.as_deref());
        self.steps = echo.map(|(_, command)| Steps::of(command));
        let shown = self.steps.as_ref().and_then(Steps::purpose);
        match (self.purpose, shown) {
            (Purpose::Test | Purpose::General, Some(shown @ (Purpose::Lint | Purpose::Build)))
                if !self.runs_hooks() =>
            {
                self.purpose = shown;
            }
            _ => {}
        }
        self
    }

    pub(super) fn known_steps(&self) -> &[Check] {
        self.steps.as_ref().map_or(&[], |steps| &steps.checks)
    }

    /// Whether it runs what the project wrote, which may be anything.
    pub(super) fn is_project_code(&self) -> bool {
        self.is_task() || self.script().is_some() || self.runs_hooks()
    }

    pub(super) fn has_only_known_steps(&self) -> bool {
        let are_runners = |steps: &Steps| !steps.checks.iter().any(Check::is_project_code);
        let steps = self.steps.as_ref().filter(|_| !self.runs_hooks());
        !self.is_project_code() || steps.is_some_and(|it| it.is_complete && are_runners(it))
    }

    /// Whether it is one runner, or a task that only calls one.
    pub(super) fn is_direct(&self) -> bool {
        self.has_only_known_steps() && self.known_steps().len() <= 1
    }

    /// Whether it is a task that only prints.
    pub(super) fn does_nothing(&self) -> bool {
        self.steps.is_some() && self.has_only_known_steps() && self.known_steps().is_empty()
    }
}

/// Each task of a line whose command the output shows, with that command.
pub fn echoes<'a>(commands: &'a [Command], output: &str) -> Vec<(&'a str, String)> {
    let task = |command: &'a Command| {
        let runner = runners::find(command.program());
        let (_, task) = recognise::recognise(runner, command)
            .or_else(|| recognise::unnamed(runner, command))?;
        let echoes = runner.runs_package_scripts() || runner.runs_tasks() || runner.runs_hooks();
        Some((runner, task.filter(|_| echoes)?))
    };
    let tasks: Vec<_> = commands.iter().filter_map(task).take(MOST_ECHOES).collect();
    if tasks.is_empty() {
        return Vec::new();
    }
    let lines: Vec<_> = output.lines().filter(|line| !line.is_empty()).collect();
    let prompted = lines.iter().filter_map(|line| line.strip_prefix("$ "));
    let prompted: Vec<_> = prompted.take(MOST_ECHOES + 1).collect();
    // Echoes that name no task are in the order of the line, unless one task calls another.
    let calls_task = |echo: &&str| {
        let mut commands = shell::parse(echo).into_iter();
        commands.any(|it| runners::find(it.program()).runs_package_scripts())
    };
    let are_in_turn =
        tasks.len() == 1 || tasks.len() == prompted.len() && !prompted.iter().any(calls_task);
    let echo = |(turn, (runner, task)): (usize, &(&Runner, &'a str))| {
        let found = if runner.runs_hooks() {
            prompted
                .iter()
                .copied()
                .filter(|_| tasks.len() == 1)
                .collect()
        } else if runner.runs_tasks() {
            recipe(&lines).filter(|_| tasks.len() == 1)?
        } else {
            let named = under_heading(&lines, task);
            let own = prompted
                .get(turn)
                .filter(|_| are_in_turn && named.is_empty());
            own.map_or(named, |echo| vec![*echo])
        };
        let echo = found.join("; ");
        let steps = Steps::of(&echo);
        let is_telling = steps.is_complete || !steps.checks.is_empty();
        let fits = (1..=LONGEST_ECHO).contains(&echo.len());
        let task = if *task == "t" { "test" } else { *task };
        (is_telling && fits).then_some((task, echo))
    };
    tasks.iter().enumerate().filter_map(echo).collect()
}

/// The commands that follow `> shop@1.0.0 TASK`, of which each package of a workspace has one.
fn under_heading<'a>(lines: &[&'a str], task: &str) -> Vec<&'a str> {
    let task = if task == "t" { "test" } else { task };
    let echo = |pair: &[&'a str]| {
        let mut heading = pair[0].strip_prefix("> ")?.split(' ');
        let named = match (heading.next()?, heading.next()) {
            (package, Some(name)) if package.contains('@') => name,
            (name, None) => name,
            _ => return None,
        };
        pair[1].strip_prefix("> ").filter(|_| named == task)
    };
    let mut echoes: Vec<_> = lines.windows(2).filter_map(echo).collect();
    echoes.dedup();
    echoes
}

/// `make` echoes commands with no mark, so they are known only if they are all that was printed.
fn recipe<'a>(lines: &[&'a str]) -> Option<Vec<&'a str>> {
    match lines {
        [echo, _] if echo.starts_with("echo ") => Some(vec![echo]),
        _ if lines.len() > MOST_ECHOES => None,
        _ => {
            let is_check = |line: &&str| !super::named_in(line).is_empty();
            lines.iter().all(is_check).then(|| lines.to_vec())
        }
    }
}
