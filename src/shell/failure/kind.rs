//! Classing a failure. The kind only labels a cause: grouping causes needs no rule.

use super::signature;
use crate::model::{DeniedBy, Outcome, ToolCall};
use crate::util::text::contains_any;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    Interrupted,
    RejectedByUser,
    /// The host's permission settings did not let the call run.
    DeniedByHost,
    /// The call never ran, because the host or a server did not accept its name or arguments.
    RejectedArguments,
    /// A program ran, and did not accept its arguments.
    UsageError,
    MissingCommand,
    MissingModule,
    WrongPath,
    /// The operating system refused.
    PermissionDenied,
    EditBeforeRead,
    EditMismatch,
    BlockedSleep,
    ReadTooLarge,
    SiblingCancelled,
    Other,
}

/// How a host or a server turns a call down.
const REJECTIONS: &[&str] = &[
    "inputvalidationerror",
    "failed to parse function arguments",
    "no such tool",
    "unsupported call",
    // JSON-RPC's code for invalid parameters, which MCP servers use.
    "-32602",
    "invalid arguments",
];

/// The same, in words that a program could also print about something else.
const SCHEMA_FAULTS: &[&str] = &[
    "validation failed for tool",
    "params must ",
    "params/",
    "\": required",
];

/// How an editor says that its text is not in the file once.
const MISMATCHES: &[&str] = &[
    "no match found",
    "multiple matches found",
    "could not find",
    "occurrence",
    "no changes",
];

/// Lower-case phrases of error messages. The first row that fits decides.
const PHRASES: &[(FailureKind, &[&str])] = {
    use FailureKind::*;
    &[
        (
            EditBeforeRead,
            &[
                "has not been read yet",
                "modified since read",
                "unexpectedly modified",
            ],
        ),
        (
            EditMismatch,
            &[
                "string to replace",
                "failed to find expected lines",
                "no changes to make",
            ],
        ),
        (BlockedSleep, &["blocked: sleep"]),
        (ReadTooLarge, &["exceeds maximum allowed"]),
        (
            SiblingCancelled,
            &["sibling tool call errored", "cancelled: parallel tool call"],
        ),
        (MissingCommand, &["command not found"]),
        (UsageError, REJECTIONS),
        (
            UsageError,
            &[
                "usage:",
                "unknown option",
                "unknown flag",
                "unknown command",
                "unknown argument",
                "unknown shorthand",
                "unrecognized",
                "invalid option",
                "illegal option",
                "unexpected argument",
                "invalid choice",
                "arguments are required",
                "missing script",
                "no such option",
                "no such command",
                "is not a git command",
                "no rule to make target",
                "flag provided but not defined",
                "requires an argument",
            ],
        ),
        (
            PermissionDenied,
            &[
                "permission denied",
                "operation not permitted",
                "eacces",
                "eperm",
                "read-only file system",
            ],
        ),
        (
            WrongPath,
            &[
                "no such file or directory",
                "file does not exist",
                "file not found:",
                "path does not exist",
                "directory does not exist",
                "enoent",
                "eisdir",
                "is a directory",
                "not a directory",
                "not a git repository",
                "no matches found",
                "file or directory not found",
                "cannot find main module",
                "or any parent directory",
            ],
        ),
    ]
};

pub fn classify(tool: &ToolCall, signature: &str) -> FailureKind {
    match tool.outcome {
        Outcome::Interrupted => FailureKind::Interrupted,
        Outcome::Denied if tool.denied_by == Some(DeniedBy::Person) => FailureKind::RejectedByUser,
        Outcome::Denied => FailureKind::DeniedByHost,
        _ if was_rejected(tool) => FailureKind::RejectedArguments,
        _ if tool.is_editor() && contains_any(&signature.to_lowercase(), MISMATCHES) => {
            FailureKind::EditMismatch
        }
        _ => by_wording(signature),
    }
}

/// A call with an exit code did run, whatever it printed.
fn was_rejected(tool: &ToolCall) -> bool {
    let error = tool.error.as_deref().unwrap_or("").to_lowercase();
    let first_line = error.lines().next().unwrap_or("");
    let is_unknown_tool = first_line.starts_with("tool ")
        && contains_any(first_line, &[" not found", " does not exist"]);
    tool.exit_code.is_none()
        && (contains_any(&error, REJECTIONS)
            || is_unknown_tool
            || tool.command.is_none() && contains_any(first_line, SCHEMA_FAULTS))
}

fn by_wording(signature: &str) -> FailureKind {
    let lower = signature.to_lowercase();
    let kind = PHRASES
        .iter()
        .find(|(_, phrases)| contains_any(&lower, phrases))
        .map_or(FailureKind::Other, |(kind, _)| *kind);
    // A missing header or module is often reported as a missing file.
    let may_be_module = matches!(kind, FailureKind::Other | FailureKind::WrongPath);
    if may_be_module && signature::missing_name(signature).is_some() {
        FailureKind::MissingModule
    } else {
        kind
    }
}

#[cfg(test)]
mod tests {
    use super::FailureKind::*;
    use super::*;
    use crate::shell::failure::cause;

    fn kind_of(error: &str, exit_code: Option<i32>) -> FailureKind {
        let tool = ToolCall {
            outcome: Outcome::Error,
            error: Some(error.into()),
            exit_code,
            ..Default::default()
        };
        cause(&tool).unwrap().kind
    }

    #[test]
    fn classes_an_error_by_its_wording() {
        for (error, kind) in [
            ("sh: 1: jq: not found", MissingCommand),
            ("ModuleNotFoundError: No module named 'yaml'", MissingModule),
            (
                "fatal error: zlib.h: No such file or directory",
                MissingModule,
            ),
            ("cat: notes: No such file or directory", WrongPath),
            (
                "error: no `a.toml` in `/a` or any parent directory",
                WrongPath,
            ),
            ("error: unexpected argument '--fast' found", UsageError),
            ("npm error Missing script: \"lint\"", UsageError),
            ("mkdir: /a: Permission denied", PermissionDenied),
            ("File has not been read yet.", EditBeforeRead),
            ("String to replace not found in file.", EditMismatch),
            ("Blocked: sleep 30", BlockedSleep),
            ("File content exceeds maximum allowed size", ReadTooLarge),
            ("Sibling tool call errored", SiblingCancelled),
            ("KeyError: 'a'", Other),
        ] {
            assert_eq!(kind_of(error, Some(1)), kind, "{error}");
        }
    }

    #[test]
    fn only_a_call_that_never_ran_was_rejected() {
        let error = "InputValidationError: `path` is missing";
        assert_eq!(kind_of(error, None), RejectedArguments);
        assert_eq!(kind_of(error, Some(1)), UsageError);
        assert_eq!(
            kind_of("MCP error -32602: no `id`", None),
            RejectedArguments
        );
    }

    #[test]
    fn each_hosts_wording_of_a_fault_has_the_same_kind() {
        use crate::model::ToolKind;
        for (kind, error, expected) in [
            (ToolKind::Other, "\"path\": Required", RejectedArguments),
            (
                ToolKind::Other,
                "params must have required property 'a'",
                RejectedArguments,
            ),
            (
                ToolKind::Edit,
                "Validation failed for tool \"edit\":",
                RejectedArguments,
            ),
            (
                ToolKind::Other,
                "Tool 'a' does not exist.",
                RejectedArguments,
            ),
            (ToolKind::Other, "Tool a not found", RejectedArguments),
            (ToolKind::Other, "File not found: /a/b.txt", WrongPath),
            (ToolKind::Edit, "No match found", EditMismatch),
            (
                ToolKind::Edit,
                "Could not find the exact text in a.py.",
                EditMismatch,
            ),
            (
                ToolKind::Edit,
                "Expected 1 occurrence but found 2",
                EditMismatch,
            ),
            (ToolKind::Other, "No match found", Other),
        ] {
            let tool = ToolCall {
                kind,
                outcome: Outcome::Error,
                error: Some(error.into()),
                ..Default::default()
            };
            assert_eq!(cause(&tool).unwrap().kind, expected, "{error}");
        }
    }

    #[test]
    fn the_outcome_outweighs_the_wording() {
        for (outcome, denied_by, kind) in [
            (Outcome::Interrupted, None, Some(Interrupted)),
            (
                Outcome::Denied,
                Some(DeniedBy::Person),
                Some(RejectedByUser),
            ),
            (Outcome::Denied, None, Some(DeniedByHost)),
            (Outcome::Ok, None, None),
        ] {
            let tool = ToolCall {
                outcome,
                denied_by,
                error: Some("jq: command not found".into()),
                ..Default::default()
            };
            assert_eq!(cause(&tool).map(|cause| cause.kind), kind);
        }
    }
}
