//! Whose exit status a list of commands has, and which commands show a status on the way.

use std::ops::Range;

use super::state::{Options, State};
use super::{Command, Operator};

/// How far back an `echo $?` is followed, which keeps a long line linear.
const MOST_ITEMS: usize = 32;
const LAST_STATUS: &[&str] = &["$?", "${?}", "$LASTEXITCODE"];
const FIRST_IN_PIPE: &[&str] = &["${PIPESTATUS[0]}", "$PIPESTATUS", "${pipestatus[1]}"];

/// An exit status that a command prints, exits with, or runs only after.
#[derive(Debug, Clone)]
pub struct Status {
    /// The positions of the commands that must all succeed for it to be 0.
    pub of: Vec<usize>,
    /// The variable that holds it, as the command spells it. `None` for a condition.
    pub variable: Option<String>,
}

/// A command or group in a list, with the operator after it and the options then in force.
pub struct Item {
    pub commands: Range<usize>,
    pub operator: Operator,
    pub options: Options,
}

/// Whether a failure of the item at `index` makes the list fail, if it ends after these items.
pub fn decides(items: &[Item], index: usize, commands: &[Command]) -> bool {
    let is_last = |at: usize| at + 1 == items.len();
    let is_optional = index > 0 && items[index - 1].operator == Operator::Or;
    let feeds_pipe = items[index].operator == Operator::Pipe && !is_last(index);
    if is_optional || feeds_pipe && !items[index].options.pipefail {
        return false;
    }
    let mut chained = false;
    for (at, item) in items.iter().enumerate().skip(index) {
        match item.operator {
            Operator::Background => return false,
            _ if is_last(at) => break,
            Operator::Pipe => {}
            Operator::And => chained = true,
            Operator::Or => {
                let next = commands[items[at + 1].commands.clone()].last();
                return next.is_some_and(|next| next.program() == "exit" && next.args() != ["0"]);
            }
            // `set -e` does not stop for a failure in the middle of an `&&` chain.
            _ => return item.options.errexit && !chained,
        }
    }
    true
}

/// The commands whose status a list has after these items.
pub fn deciding(items: &[Item], commands: &[Command]) -> Vec<usize> {
    let first = items.len().saturating_sub(MOST_ITEMS);
    (first..items.len())
        .filter(|index| decides(items, *index, commands))
        .flat_map(|index| items[index].commands.clone())
        .filter(|position| commands[*position].decides)
        .collect()
}

/// What has run before a command, as far as it bears on a status.
pub struct Earlier<'a> {
    pub items: &'a [Item],
    pub commands: &'a [Command],
    /// The positions of the commands inside an `if` or a loop, in order. They may not have run.
    pub conditional: &'a [usize],
    /// The commands of the condition, inside an `if`.
    pub condition: &'a [usize],
    pub state: &'a State,
}

impl Earlier<'_> {
    pub fn status_shown_by(&self, command: &Command) -> Option<Status> {
        let text = match command.program() {
            "echo" | "exit" => command.args().join(" "),
            "wait" if command.after == Operator::Background && command.args() == ["$!"] => {
                let job = self.items.last()?.commands.clone();
                let of = job.filter(|at| self.commands[*at].decides).collect();
                return Some(Status { of, variable: None });
            }
            _ => return None,
        };
        if let Some(dollar) = text.find('$') {
            return self.status_at(&text[dollar..]);
        }
        let of = match command.after {
            _ if command.program() == "exit" => return None,
            Operator::And | Operator::Or => self.latest(),
            Operator::Then | Operator::Else => self.condition.to_vec(),
            _ => return None,
        };
        Some(Status { of, variable: None })
    }

    /// The status in the variable that `text` starts with.
    pub fn status_at(&self, text: &str) -> Option<Status> {
        let spelt = |names: &[&'static str]| names.iter().copied().find(|it| text.starts_with(it));
        let (variable, of) = if let Some(variable) = spelt(LAST_STATUS) {
            (variable, self.latest())
        } else if let Some(variable) = spelt(FIRST_IN_PIPE) {
            let first = self.commands.iter().rposition(|it| !it.is_piped_into())?;
            (variable, vec![first])
        } else {
            let is_name = |c: char| c.is_ascii_alphanumeric() || "${}_".contains(c);
            let variable = text.split(|c| !is_name(c)).next()?;
            let name = variable.strip_prefix('$')?.trim_matches(['{', '}']);
            (variable, self.state.saved_status(name)?.to_vec())
        };
        let variable = Some(variable.into());
        Some(Status { of, variable })
    }

    /// The commands whose status `$?` now has.
    pub fn latest(&self) -> Vec<usize> {
        let mut of = deciding(self.items, self.commands);
        of.retain(|position| self.conditional.binary_search(position).is_err());
        of
    }
}
