//! Commands that answer a question with their exit code.

use super::error_line::{self, Weight};
use crate::model::{Outcome, ToolCall};
use crate::shell::{self, Command};

/// A search that finds nothing, or a test of a condition, exits 1 without anything being wrong.
pub fn is_negative_answer(tool: &ToolCall) -> bool {
    let Some(line) = tool.command.as_deref() else {
        return false;
    };
    if tool.outcome != Outcome::Error || tool.exit_code != Some(1) {
        return false;
    }
    let commands = shell::parse(line);
    // Any of these may have given the exit code.
    let mut deciding = commands
        .iter()
        .filter(|command| command.decides && !command.is_glue());
    let ends_with_question = commands.last().is_some_and(asks);
    match tool.error.as_deref().and_then(error_line::line) {
        None => ends_with_question || deciding.any(asks),
        Some((_, weight)) if weight <= Weight::Plain => ends_with_question,
        // A file that the line printed first may hold any word.
        Some((_, weight)) => ends_with_question && weight <= Weight::Hint && deciding.all(asks),
    }
}

fn asks(command: &Command) -> bool {
    match command.program() {
        "grep" | "egrep" | "fgrep" | "rg" | "ag" | "ack" | "findstr" | "pgrep" | "lsof"
        | "test" | "[" | "[[" | "cmp" | "diff" | "which" | "type" => true,
        "command" => command.has_arg(&["-v", "-V"]),
        "git" => match command.subcommand().0 {
            "grep" | "check-ignore" | "check-ref-format" | "show-ref" | "merge-base" | "config" => {
                true
            }
            "diff" | "diff-index" | "rev-parse" | "symbolic-ref" => {
                command.has_arg(&["--quiet", "-q", "--exit-code", "--no-index"])
            }
            _ => false,
        },
        _ => false,
    }
}
