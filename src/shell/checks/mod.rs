//! Which commands are tests, builds and lints, and what a call shows about each.
//!
//! All knowledge of particular runners is in [`runners`]. This module only reads that table.

mod coverage;
mod observation;
mod recognise;
mod result;
mod result_line;
mod scope;
pub mod summary;
#[cfg(test)]
mod tests;

pub use super::runners::Purpose;
pub use coverage::Coverage;
pub use observation::{Observation, observe, observe_output};

use super::runners::{self, Runner};
use super::{Command, wrappers};
use crate::util::string_enum;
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
    scope: Scope,
    /// The folder that `cd` or a flag made it run in.
    pub folder: Option<String>,
    /// Its place among the line's commands.
    pub position: usize,
}

impl Check {
    /// Whether it picks out single files or tests.
    pub fn is_partial(&self) -> bool {
        self.scope.is_partial()
    }

    /// The file that it runs, if it is a script and not a runner.
    pub fn script(&self) -> Option<&str> {
        self.task.as_deref().filter(|task| task.contains('.'))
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

fn check_at(commands: &[Command], position: usize, added: &[Vec<String>]) -> Option<Check> {
    let command = &commands[position];
    let runner = runners::find(command.program());
    let (purpose, task) =
        user_check(command, added).or_else(|| recognise::recognise(runner, command))?;
    if recognise::only_prints_info(runner, command) {
        return None;
    }
    let arguments = scope::read(runner, command, task);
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
        scope: arguments.scope,
        folder,
        position,
    })
}

fn user_check<'a>(command: &Command, added: &'a [Vec<String>]) -> Option<Recognised<'a>> {
    let words = added.iter().find(|words| {
        wrappers::program_name(&words[0]) == command.program()
            && command.args().starts_with(&words[1..])
    })?;
    Some((Purpose::General, words.get(1).map(String::as_str)))
}
