//! Finding the cause in a failure's output, and classing it.

mod error_line;
mod kind;
mod signature;
#[cfg(test)]
mod tests;

use crate::model::{DeniedBy, Outcome, ToolCall};
use crate::shell;
use crate::util::text;
pub use error_line::excerpt;
pub use kind::FailureKind;
pub use signature::{diagnostic_code, missing_name};

#[derive(Debug, Clone, PartialEq)]
pub struct Cause {
    /// The line that names the error, with placeholders for what varies.
    pub signature: String,
    /// Equal for failures of one cause. A compiler's error code says more than its wording does.
    pub key: String,
    pub kind: FailureKind,
}

/// Why a call failed, or `None` if it did not.
pub fn cause(tool: &ToolCall) -> Option<Cause> {
    let line = tool.error.as_deref().and_then(error_line::line);
    let signature = match (tool.outcome, line) {
        (Outcome::Ok | Outcome::Unknown, _) => return None,
        (Outcome::Interrupted, _) => "interrupted by the user".into(),
        (Outcome::Denied, _) if tool.denied_by == Some(DeniedBy::Person) => {
            "rejected by the user".into()
        }
        (Outcome::Denied, _) => format!("permission denied for {}", actor(tool)),
        (Outcome::Error, Some((line, looks_like_error)))
            if looks_like_error || !tool.is_shell() =>
        {
            signature::signature(&line)
        }
        // Output with no sign of an error in it: alone it would group unrelated programs.
        (Outcome::Error, Some((line, _))) => {
            format!("{}: {}", actor(tool), signature::signature(&line))
        }
        (Outcome::Error, None) => format!("{} failed with no message", actor(tool)),
    };
    let signature = text::line(&signature, 200);
    Some(Cause {
        kind: kind::classify(tool, &signature),
        key: diagnostic_code(&signature).unwrap_or(&signature).to_owned(),
        signature,
    })
}

/// The program of a shell call, else the tool.
pub fn actor(tool: &ToolCall) -> String {
    let commands = tool
        .command
        .as_deref()
        .map(shell::parse)
        .unwrap_or_default();
    Some(shell::main_program(&commands))
        .filter(|program| !program.is_empty())
        .unwrap_or(&tool.name)
        .to_owned()
}
