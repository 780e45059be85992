//! Finding the cause in a failure's output, and classing it.

mod answer;
mod culprit;
mod error_line;
mod excerpt;
mod kind;
mod lines;
mod message;
mod node;
mod reported;
mod signature;
#[cfg(test)]
mod tests;

use crate::model::{DeniedBy, Outcome, ToolCall};
use crate::shell;
use crate::util::text;
use answer::is_negative_answer;
pub use culprit::culprit;
use error_line::Weight;
pub use excerpt::{NO_MESSAGE, excerpt};
pub use kind::{FailureKind, Wordings, lacks_program};
pub use reported::reports_failure;
pub use signature::{diagnostic_code, missing_name};

#[derive(Debug, Clone, PartialEq)]
pub struct Cause {
    /// The line that names the error, with placeholders for what varies.
    pub signature: String,
    /// Equal for failures of one cause. An error code or a linter's rule says more than the wording.
    pub key: String,
    pub kind: FailureKind,
}

/// Whether a call did not succeed. A search with no match did.
pub fn is_failure(tool: &ToolCall) -> bool {
    tool.failed() && !is_negative_answer(tool)
}

/// Why a call failed, or `None` if it did not. `hosts::cause_of` supplies the hosts' wordings.
pub fn cause(tool: &ToolCall, hosts: &[&Wordings]) -> Option<Cause> {
    if !is_failure(tool) {
        return None;
    }
    // Older logs hold the fields as they were printed.
    let error = tool.error.as_deref().map(node::with_exceptions);
    let line = error.as_deref().and_then(error_line::line);
    let signature = match (tool.result(), &line) {
        (Outcome::Ok | Outcome::Unknown, _) => return None,
        (Outcome::Interrupted, _) => "interrupted by the user".into(),
        (Outcome::Denied, _) if tool.denied_by == Some(DeniedBy::Person) => {
            "rejected by the user".into()
        }
        (Outcome::Denied, _) => format!("permission denied for {}", actor(tool)),
        (Outcome::Error, Some((line, weight))) => {
            let signature = signature::signature(line);
            // Output with no sign of an error in it: alone it would group unrelated programs.
            if tool.is_shell() && (*weight <= Weight::Plain || !has_words(&signature)) {
                format!("{}: {signature}", actor(tool))
            } else {
                signature
            }
        }
        (Outcome::Error, None) => format!("{} failed with no message", actor(tool)),
    };
    let signature = text::line(&signature, 200);
    let kind = kind::classify(tool, &signature, hosts);
    let rule = || error_line::lint_rule(&line.as_ref()?.0);
    let key = match kind {
        // A host words these in several ways.
        FailureKind::SiblingCancelled | FailureKind::ReadTooLarge => format!("{kind:?}"),
        _ => diagnostic_code(&signature)
            .or_else(rule)
            .unwrap_or(signature.trim_end_matches('.'))
            .to_owned(),
    };
    Some(Cause {
        signature,
        key,
        kind,
    })
}

/// Whether a signature holds more than placeholders.
fn has_words(signature: &str) -> bool {
    signature
        .split(' ')
        .any(|word| !word.contains('<') && word.contains(char::is_alphabetic))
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
