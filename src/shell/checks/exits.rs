//! The exit code that the shell itself noted for one command of a line.

use super::recognise;
use crate::model::{Exit, ToolCall};
use crate::shell::{self, Command, runners};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Observed {
    /// For a command that ran several times, the first code that was not 0.
    Code(i32),
    /// The watch was in place, and the line skipped the command.
    NeverRan,
    Unknown,
}

/// How the command at `position` ended. `commands` are those of the call's line.
///
/// An exit is found by its text, which is parsed as the line was, so a change to the parser or a
/// masked word affects both alike. Commands that read the same are told apart by their order.
pub fn observed(call: &ToolCall, commands: &[Command], position: usize) -> Observed {
    let Some(command) = commands.get(position).filter(|_| !call.exits.is_empty()) else {
        return Observed::Unknown;
    };
    let is_twin = |other: &&Command| other.words == command.words;
    let is_its = |exit: &&Exit| {
        shell::parse(&exit.command)
            .last()
            .as_ref()
            .is_some_and(is_twin)
    };
    let exits: Vec<_> = call.exits.iter().filter(is_its).collect();
    if exits.len() != commands.iter().filter(is_twin).count() {
        return Observed::Unknown;
    }
    let exit = exits[commands[..position].iter().filter(is_twin).count()];
    match exit.code {
        Some(code) => Observed::Code(code),
        None if exit.never_ran => Observed::NeverRan,
        None => Observed::Unknown,
    }
}

/// The line's checks, with the scripts and tasks that may turn out to be checks, unless its exit
/// code will tell how each of them ended.
pub fn hidden<'a>(commands: &'a [Command], added: &[Vec<String>]) -> Vec<&'a Command> {
    let named = super::find(commands, added);
    let may_be_check = |(position, command): &(usize, &Command)| {
        let runner = runners::find(command.program());
        named.iter().any(|check| check.position == *position)
            || !runner.runs_hooks() && recognise::unnamed(runner, command).is_some()
    };
    let found = commands.iter().enumerate().filter(may_be_check);
    let mut found = Vec::from_iter(found.map(|(_, command)| command));
    // The failure of `lint && test` could be either's.
    let deciding = commands.iter().filter(|it| it.decides && !it.is_glue());
    if deciding.count() <= 1 && found.iter().all(|command| command.decides) {
        found.clear();
    }
    found
}

#[test]
fn an_exit_is_found_by_its_text_and_its_order_among_twins() {
    let exit = |command: &str, code| Exit {
        command: command.into(),
        code,
        never_ran: code.is_none(),
    };
    let call = ToolCall {
        exits: vec![
            exit("pytest -q", Some(1)),
            exit("timeout 9 pytest -q", Some(0)),
            exit("ruff check", None),
        ],
        ..ToolCall::default()
    };
    let all = |line: &str| {
        let commands = shell::parse(line);
        Vec::from_iter((0..commands.len()).map(|at| observed(&call, &commands, at)))
    };
    use Observed::{Code, NeverRan, Unknown};
    assert_eq!(
        all("pytest -q | tail; timeout 9 pytest -q || ruff check"),
        [Code(1), Unknown, Code(0), NeverRan]
    );
    // The stored line was cut, so which of the twins is left is not known.
    assert_eq!(all("pytest -q | tail; timeo…"), [Unknown; 3]);
}
