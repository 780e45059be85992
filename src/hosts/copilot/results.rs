//! How a Copilot call ended. Hooks and transcripts hold the same text.

use super::tools;
use crate::hosts::{ReadOptions, call, output};
use crate::model::{DeniedBy, Outcome, ToolCall, ToolKind};
use crate::util::json::Json;

/// What the client says of a command, on the last line of its output.
enum Trailer<'a> {
    Exited(i32),
    Running { shell_id: &'a str },
    Missing,
}

/// Settles a call that the client counts as a success, as it does a command that failed.
/// `exit_code` is known only in a transcript.
pub fn succeeded(tool: &mut ToolCall, result: Json, exit_code: Option<i32>, options: ReadOptions) {
    if tool.is_shell() {
        return command_returned(tool, &call::output(result), exit_code, options);
    }
    tool.outcome = Outcome::Ok;
    if tool.kind == ToolKind::Question {
        tool.user_words = answer(&call::output(result));
    } else if tool.task.is_some() {
        // A command that still runs has printed only some of its results.
        if let (printed, Trailer::Exited(_)) = split(&call::output(result)) {
            output::keep_results(tool, options, || printed.into());
        }
    } else {
        call::summarise(tool, options, || call::output(result));
    }
}

fn command_returned(tool: &mut ToolCall, text: &str, code: Option<i32>, options: ReadOptions) {
    let (printed, trailer) = split(text);
    match code.map_or(trailer, Trailer::Exited) {
        Trailer::Exited(code) => {
            call::exit(tool, code, options, || printed.into());
            output::keep_no_change_note(tool, options, || printed.into());
        }
        Trailer::Running { shell_id } => {
            tool.background = true;
            tool.task = Some(tools::task_of_shell(shell_id));
        }
        Trailer::Missing => call::summarise(tool, options, || printed.into()),
    }
}

/// The exit code that a result gives for a command.
pub fn exit_code_in(result: Json) -> Option<i32> {
    match split(&call::output(result)).1 {
        Trailer::Exited(code) => Some(code),
        _ => None,
    }
}

/// `code` is the client's word for the kind of failure.
pub fn failed(tool: &mut ToolCall, message: &str, code: &str, options: ReadOptions) {
    if code == "rejected" || message.starts_with("The user rejected") {
        call::deny(tool, DeniedBy::Person);
        let feedback = message.split_once("User feedback: ");
        tool.user_words = feedback.map(|(_, words)| words.trim().to_owned());
    } else if code == "denied" {
        call::deny(tool, DeniedBy::Rule);
    } else {
        call::fail(tool, message, options);
    }
}

/// A result without what the client and hooks added to it.
pub fn printed(result: &str) -> &str {
    split(result).0
}

/// What a command printed, and what the client added to that.
fn split(result: &str) -> (&str, Trailer<'_>) {
    let result = without_guidance(result).trim_end();
    let (printed, last) = result.rsplit_once('\n').unwrap_or(("", result));
    let note = last.strip_prefix('<').and_then(|it| it.strip_suffix('>'));
    match note.and_then(trailer) {
        Some(trailer) => (printed, trailer),
        None => (result, Trailer::Missing),
    }
}

fn trailer(note: &str) -> Option<Trailer<'_>> {
    if let Some((_, code)) = note.rsplit_once(" with exit code ") {
        return code.parse().ok().map(Trailer::Exited);
    }
    let (_, rest) = note.split_once("shellId: ")?;
    let shell_id = rest.split(' ').next()?;
    Some(Trailer::Running { shell_id })
}

/// A transcript has the hooks' replies after the result.
fn without_guidance(result: &str) -> &str {
    let before = result.rsplit_once(" Additional guidance from postToolUse hooks:");
    let own = before.and_then(|(before, _)| before.rsplit_once('\n'));
    own.map_or(result, |(own, _)| own)
}

fn answer(result: &str) -> Option<String> {
    let result = without_guidance(result);
    let mut openings = ["User responded:", "User selected:"].into_iter();
    let words = openings.find_map(|opening| result.strip_prefix(opening))?;
    Some(words.trim().to_owned())
}
