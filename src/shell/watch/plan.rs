//! Which commands of a line to watch, and how to know each when it runs.

use serde::{Deserialize, Serialize};

use super::screen;
use crate::shell::checks::exits;
use crate::shell::{self, Command};

const MOST_COMMANDS: usize = 32;
/// Ends a pattern that is a whole command. No word of a pattern has it.
const END: &str = "$";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    /// In the line's order.
    pub(super) slots: Vec<Slot>,
    /// The line's other first words, which may be the user's functions.
    pub(super) others: Vec<String>,
}

/// A command that runs a watched program, or that reads the same as a check.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Slot {
    pub text: String,
    /// The word that the shell looks up. Empty if it is not watched.
    pub program: String,
    /// How the words of its runs begin.
    pub pattern: String,
    /// Its exit is wanted. Any other slot only accounts for runs of the same program.
    pub is_wanted: bool,
    pub in_loop: bool,
    /// It may run at the same time as the command before it.
    pub is_piped_into: bool,
}

impl Plan {
    /// `None` unless the line hides a check's exit code and can be watched unnoticed. `added` holds
    /// the first words of the user's own checks.
    pub fn of(line: &str, added: &[Vec<String>]) -> Option<Self> {
        if !line.contains(['|', ';', '&', '\n', '!', '(']) {
            return None;
        }
        let commands = shell::parse(line);
        if commands.len() > MOST_COMMANDS {
            return None;
        }
        let checks = exits::hidden(&commands, added);
        if checks.is_empty() || !screen::is_safe(line, &commands) {
            return None;
        }
        let mut programs = Vec::from_iter(checks.iter().filter_map(|check| program_of(check)));
        programs.retain(|program| can_watch(program, line, &commands));

        let mut plan = Self::default();
        for command in &commands {
            let is_wanted = checks.iter().any(|check| check.words == command.words);
            let (watched, other): (Vec<_>, Vec<_>) = program_of(command)
                .into_iter()
                .partition(|program| programs.contains(program));
            plan.others.extend(other.into_iter().map(String::from));
            if is_wanted || !watched.is_empty() {
                plan.slots.push(Slot {
                    text: command.written.clone(),
                    program: watched.concat(),
                    pattern: pattern_of(command),
                    is_wanted,
                    in_loop: command.in_loop,
                    is_piped_into: command.is_piped_into(),
                });
            }
        }
        // An empty list would make the shell look through all of its functions.
        plan.others.push(":".into());
        Some(plan).filter(|_| !programs.is_empty())
    }

    pub(super) fn programs(&self) -> Vec<&str> {
        self.distinct(|slot| &slot.program)
    }

    /// A note names a pattern by its place in this list.
    pub(super) fn patterns(&self) -> Vec<&str> {
        self.distinct(|slot| &slot.pattern)
    }

    fn distinct(&self, field: fn(&Slot) -> &String) -> Vec<&str> {
        let watched = self.slots.iter().filter(|slot| !slot.program.is_empty());
        let mut values = Vec::from_iter(watched.map(|slot| field(slot).as_str()));
        values.sort_unstable();
        values.dedup();
        values
    }
}

fn program_of(command: &Command) -> Option<&str> {
    let (first, _) = command.invocation()?;
    Some(first).filter(|word| !command.in_new_shell && screen::is_plain(word))
}

fn can_watch(program: &str, line: &str, commands: &[Command]) -> bool {
    let background = screen::last_background(line);
    commands.iter().all(|command| {
        if command.in_new_shell {
            // The command that started that shell is not among the parsed ones.
            let outer = line.get(command.span.clone()).unwrap_or(line);
            let mut before_script = outer.split(['\'', '"']).next().unwrap_or("").split(' ');
            !before_script.any(|word| word == program)
        } else {
            program_of(command) != Some(program) || background < Some(command.span.start)
        }
    })
}

/// A command's words, up to the first that the shell may expand or that was masked.
fn pattern_of(command: &Command) -> String {
    let (first, args) = command.invocation().unwrap_or_default();
    let is_literal = |word: &&&str| !word.contains(['$', '*', '?', '[', '{', '~', '\\', '\n']);
    let literal = args.iter().take_while(is_literal).count();
    let end = if literal == args.len() { END } else { "" };
    [&[first], &args[..literal], &[end]].concat().join(" ")
}
