//! What is stored of a failure's output.

use super::error_line::{Weight, pick, weigh};
use super::lines::lines_of;
use super::message::{self, Source};
use crate::model::ToolCall;
use crate::util::text;

/// Stands in place of output that holds no message.
pub const NO_MESSAGE: &str = "(output with no recognised error)";

/// The part of a failure's output that is worth storing: the error line, and those of its
/// neighbours and the last line that are messages too. Expects masked text.
pub fn excerpt(call: &ToolCall, output: &str) -> Option<String> {
    let output = super::node::with_exceptions(output);
    let lines = lines_of(&output);
    // Any other tool fails with nothing but its message.
    let has_output = call.is_shell()
        || call.command.is_some()
        || call.exit_code.is_some()
        || call.task.is_some()
        || call.script.is_some();
    let source = has_output.then(|| Source::of(call));
    let weigh = |line: &str| {
        source
            .as_ref()
            .map_or_else(|| weigh(line), |source| source.weigh(line))
    };
    let (index, weight) = pick(&lines, weigh)?;
    let around = match weight {
        Weight::Plain if (source.iter()).any(|source| !source.is_sole_message(&lines)) => {
            return Some(NO_MESSAGE.into());
        }
        Weight::Plain => index.saturating_sub(2)..index + 1,
        _ => index..lines.len().min(index + 3),
    };
    let last = (around.end < lines.len() && weight > Weight::Plain).then(|| lines.len() - 1);
    let ends_message =
        |at: usize| at == index + 1 && lines[index].ends_with(':') && !message::is_row(lines[at]);
    let kept = around.chain(last).filter(|&at| match weigh(lines[at]) {
        _ if at == index || lines[at].starts_with("-->") => true,
        // A source line that a compiler quotes is file content.
        Weight::Noise => false,
        Weight::Plain => !has_output || ends_message(at),
        _ => true,
    });
    Some(
        kept.map(|at| text::line(lines[at], 300))
            .collect::<Vec<_>>()
            .join("\n"),
    )
}
