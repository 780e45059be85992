//! Which commands are tests, builds and lints, and what a call shows about each.

mod result;
mod runners;
mod scope;
pub mod summary;
#[cfg(test)]
mod tests;

pub use result::result;
use scope::Scope;

use super::Command;
use crate::util::string_enum;

string_enum! {
    pub enum Purpose {
        Test,
        Build,
        Lint,
        /// Could be any of them: `make check`, or one that the user added.
        General,
    }
}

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
    reach: Scope,
    /// Where the line sent it, with `cd` or a flag.
    pub folder: Option<String>,
    /// Its place among the line's commands.
    pub position: usize,
}

impl Check {
    /// Whether running this also ran all of `other`: `pytest` covers `pytest tests/a.py`.
    pub fn covers(&self, other: &Check) -> bool {
        if self.program != other.program || self.folder != other.folder {
            return false;
        }
        match (&self.task, &other.task) {
            (Some(ours), Some(theirs)) if ours != theirs => {
                runners::compiles_too(&self.program, ours, theirs)
                    && self.reach.compiled().covers(&other.reach)
            }
            (ours, theirs) => ours == theirs && self.reach.covers(&other.reach),
        }
    }

    /// Whether it picks out single files or tests.
    pub fn is_partial(&self) -> bool {
        self.reach.is_partial()
    }
}

/// The checks among a line's commands. `added` holds the user's own, as the words that they start with.
pub fn find(commands: &[Command], added: &[Vec<String>]) -> Vec<Check> {
    let checks = commands
        .iter()
        .enumerate()
        .filter_map(|(position, command)| {
            let starts_with = |words: &&Vec<String>| {
                super::wrappers::program_name(&words[0]) == command.program()
                    && command.args().starts_with(&words[1..])
            };
            let own = added
                .iter()
                .find(starts_with)
                .map(|words| (Purpose::General, words.get(1).map(String::as_str)));
            let (purpose, task) = own
                .or_else(|| runners::recognise(command))
                .filter(|_| !runners::only_asks(command))?;
            let arguments = scope::read(command, task);
            let folder = match (super::folder_after(&commands[..position]), arguments.folder) {
                (Some(outer), Some(inner)) if !inner.starts_with('/') => {
                    Some(format!("{outer}/{inner}"))
                }
                (outer, inner) => inner.or(outer).map(Into::into),
            };
            Some(Check {
                purpose,
                name: arguments.shown.join(" "),
                program: command.program().into(),
                task: task.map(|task| if task == "t" { "test" } else { task }.into()),
                reach: arguments.reach,
                folder,
                position,
            })
        });
    checks.collect()
}
