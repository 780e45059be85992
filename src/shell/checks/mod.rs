//! Which commands are tests, builds and lints, and what a call shows about each.
//!
//! All knowledge of particular runners is in [`runners`]. This module only reads that table.

mod attribution;
mod coverage;
pub mod exits;
mod extent;
mod filters;
mod hooks;
mod losses;
mod observation;
mod printed_status;
mod recognise;
mod result;
mod result_line;
mod scope;
mod search;
mod shown;
mod steps;
pub mod summary;
mod surroundings;
mod tally;
#[cfg(test)]
mod tests;

pub use super::runners::Purpose;
pub use coverage::Coverage;
pub use extent::Extent;
pub use hooks::passed_hooks;
pub use observation::{Observation, hides_failure, observe, observe_output};
pub use tally::counts_results;

use super::runners::{self, Runner};
use super::{Command, path, wrappers};
use crate::util::{string_enum, text};
use recognise::Recognised;
use scope::Scope;

string_enum! {
    pub enum CheckResult { Passed, Failed, Unknown }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Check {
    pub purpose: Purpose,
    /// The command, for people.
    pub name: String,
    program: String,
    /// Its subcommand, script or target, if it has one.
    task: Option<String>,
    script: Option<String>,
    scope: Scope,
    /// The folder that `cd` or a flag made it run in.
    pub folder: Option<String>,
    /// Its place among the line's commands.
    pub position: usize,
    /// The positions of the commands that must have succeeded for it to start.
    needs: Vec<usize>,
    /// It is in a loop.
    is_repeated: bool,
    /// No command before it prints anything.
    prints_first: bool,
    /// `sesslog run --as` says that it is the project's check of its kind.
    is_declared_whole: bool,
    steps: Option<steps::Steps>,
}

impl Check {
    /// Whether it picks out single files or tests.
    pub fn is_partial(&self) -> bool {
        self.scope.is_partial()
    }

    pub fn names_paths(&self) -> bool {
        self.scope.paths().next().is_some()
    }

    /// Whether it names a workspace's package, and so does the same from any folder in it.
    pub fn names_a_package(&self) -> bool {
        self.scope.names_a_package()
    }

    /// The file that it runs, if it is a script and not a runner.
    pub fn script(&self) -> Option<&str> {
        self.script.as_deref()
    }

    /// Takes on what another record of the same run shows of its variables and wrappers.
    pub fn narrow_as(&mut self, other: &Self) {
        self.scope.clone_from(&other.scope);
    }

    /// Whether all that it runs is files that are meant to be thrown away.
    fn runs_only_scratch_files(&self) -> bool {
        // Further down, a temporary folder may hold whole projects.
        let is_scratch = |file: &str| {
            let start = file.rmatch_indices('/').nth(1).map_or(0, |(at, _)| at + 1);
            let is_file = text::basename(file).contains('.');
            is_file && file.contains('/') && path::is_scratch(&file[start..])
        };
        let mut files = self
            .script()
            .into_iter()
            .chain(self.scope.paths())
            .peekable();
        files.peek().is_some() && files.all(is_scratch) && !self.is_declared_whole
    }

    fn runner(&self) -> &'static Runner {
        runners::find(&self.program)
    }
}

/// The checks among a line's commands. `added` holds the first words of the user's own checks.
pub fn find(commands: &[Command], added: &[Vec<String>]) -> Vec<Check> {
    (0..commands.len())
        .filter_map(|position| check_at(commands, position, added))
        .collect()
}

/// The checks of a command that a sentence quotes.
pub fn named_in(text: &str) -> Vec<Check> {
    find(&super::parse(text), &[])
}

fn check_at(commands: &[Command], position: usize, added: &[Vec<String>]) -> Option<Check> {
    let command = &commands[position];
    let runner = runners::find(command.program());
    let recognised = user_check(command, added).or_else(|| recognise::recognise(runner, command));
    let Some(kind) = wrappers::declared_kind(&command.before_words) else {
        return build(commands, position, recognised?);
    };
    let task = recognised.and_then(|(_, task)| task);
    let mut check = build(commands, position, (Purpose::of(kind), task))?;
    // Only the person knows what their own script takes in. A runner's arguments still count.
    if recognised.is_none() || check.script.is_some() {
        check.name = super::Dialect::Posix.command(&command.words);
        check.scope = Scope::default();
        check.is_declared_whole = true;
    }
    Some(check)
}

/// The last task, script or commit on a line that is not a check by its name.
fn find_unnamed(commands: &[Command], checks: &[Check]) -> Option<Check> {
    let is_named = |position: &usize| checks.iter().any(|check| check.position == *position);
    let mut others = (0..commands.len()).rev().filter(|at| !is_named(at));
    others.find_map(|position| {
        let command = &commands[position];
        let recognised = recognise::unnamed(runners::find(command.program()), command)?;
        build(commands, position, recognised)
    })
}

fn build(commands: &[Command], position: usize, (purpose, task): Recognised) -> Option<Check> {
    let command = &commands[position];
    let runner = runners::find(command.program());
    if recognise::only_prints_info(runner, command) {
        return None;
    }
    // A commit's message and flags say nothing about what its hooks check.
    let bare = Command {
        words: [command.program()]
            .into_iter()
            .chain(task)
            .map(Into::into)
            .collect(),
        ..Command::default()
    };
    let mut arguments = scope::read(
        runner,
        if runner.runs_hooks() { &bare } else { command },
        task,
    );
    if runner.runs_hooks() {
        let before_task = command.args().windows(2);
        let mut pairs = before_task.take_while(|pair| Some(pair[0].as_str()) != task);
        arguments.folder = pairs
            .find(|pair| pair[0] == "-C")
            .map(|pair| pair[1].as_str());
    }
    let folder = match (
        super::folder_at(commands, position).as_deref(),
        arguments.folder,
    ) {
        (Some(outer), Some(inner)) if !inner.starts_with('/') => Some(format!("{outer}/{inner}")),
        (outer, inner) => inner.or(outer).map(Into::into),
    };
    Some(Check {
        purpose,
        name: arguments.significant.join(" "),
        program: command.program().into(),
        task: task.map(|task| if task == "t" { "test" } else { task }.into()),
        script: recognise::script(runner, command).map(Into::into),
        scope: arguments.scope,
        folder,
        position,
        needs: command.needs.clone(),
        is_repeated: command.in_loop,
        prints_first: commands[..position].iter().all(is_quiet),
        is_declared_whole: false,
        steps: None,
    })
}

fn is_quiet(command: &Command) -> bool {
    matches!(
        command.program(),
        "" | "cd" | "export" | "set" | "source" | "."
    )
}

fn user_check<'a>(command: &Command, added: &'a [Vec<String>]) -> Option<Recognised<'a>> {
    let words = added.iter().find(|words| {
        wrappers::program_name(&words[0]) == command.program()
            && command.args().starts_with(&words[1..])
    })?;
    Some((Purpose::General, words.get(1).map(String::as_str)))
}
