//! Why a call failed, read with the hosts' wordings.

use super::ALL;
use crate::model::ToolCall;
use crate::shell::failure::{self, Cause};

/// Why a call failed, or `None` if it did not. A call does not say which host made it, and one
/// host can run inside another, so the wordings of all are tried.
pub fn cause_of(call: &ToolCall) -> Option<Cause> {
    failure::cause(call, &ALL.map(|host| &host.info.tools.wordings))
}

#[cfg(test)]
mod tests {
    use super::{Cause, cause_of};
    use crate::model::{DeniedBy, Outcome, ToolCall, ToolKind};
    use crate::shell::failure::FailureKind::*;

    fn failed(error: &str, exit_code: Option<i32>) -> Cause {
        let tool = ToolCall {
            outcome: Outcome::Error,
            error: Some(error.into()),
            exit_code,
            ..Default::default()
        };
        cause_of(&tool).unwrap()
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
            assert_eq!(failed(error, Some(1)).kind, kind, "{error}");
        }
    }

    #[test]
    fn only_a_call_that_never_ran_was_rejected() {
        let error = "InputValidationError: `path` is missing";
        assert_eq!(failed(error, None).kind, RejectedArguments);
        assert_eq!(failed(error, Some(1)).kind, UsageError);
        assert_eq!(
            failed("MCP error -32602: no `id`", None).kind,
            RejectedArguments
        );
    }

    #[test]
    fn each_hosts_wording_of_a_fault_has_the_same_kind() {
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
            assert_eq!(cause_of(&tool).unwrap().kind, expected, "{error}");
        }
    }

    #[test]
    fn a_hosts_two_wordings_of_one_cause_share_a_key() {
        let key = |error| failed(error, None).key;
        assert_eq!(
            key("Sibling tool call errored"),
            key("Cancelled: parallel tool call Bash(ls) errored")
        );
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
            assert_eq!(cause_of(&tool).map(|cause| cause.kind), kind);
        }
    }
}
