//! Which of the programs on a line rejected its arguments.

use super::actor;
use crate::model::ToolCall;
use crate::shell::Command;
use crate::util::text::basename;

/// The program that the error speaks for, which may be a wrapper or come late in a pipe.
pub fn culprit(call: &ToolCall, commands: &[Command]) -> String {
    let error = call.error.as_deref().unwrap_or("");
    let programs = || {
        let words = commands
            .iter()
            .flat_map(|command| command.before_words.iter().chain(command.words.first()));
        words.map(|word| basename(word))
    };
    let speaker = error.lines().find_map(|line| {
        let name = match line.trim().split_once(':')? {
            ("usage" | "Usage" | "USAGE", rest) => rest.split_whitespace().next()?,
            (name, _) => name,
        };
        programs().find(|program| *program == basename(name))
    });
    // A program does not quote its own name as the argument that it cannot take.
    let wrapper = || {
        let is_quoted = |command: &&Command| {
            let mut quoted = error.split(['\'', '"', '`']).skip(1).step_by(2);
            quoted.any(|word| word == command.program())
        };
        let (outermost, _) = commands.iter().find(is_quoted)?.invocation()?;
        Some(basename(outermost))
    };
    let named = speaker.or_else(wrapper);
    let named = named.or_else(|| commands.iter().find_map(built_and_run));
    named.map_or_else(|| actor(call), Into::into)
}

/// `go run ./cmd/tix` hands every later argument to `tix`.
fn built_and_run(command: &Command) -> Option<&str> {
    match command.args() {
        [run, package, ..] if command.program() == "go" && run == "run" => {
            Some(basename(package)).filter(|_| package.starts_with("./"))
        }
        _ => None,
    }
}
