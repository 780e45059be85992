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

/// How a host words the failures of its own tools, as lower-case phrases.
pub struct Wordings {
    /// How the host turns a call down.
    pub rejections: &'static [&'static str],
    /// Rejections in words that a program could also print, so they count for no command line.
    pub schema_faults: &'static [&'static str],
    /// How the host's editor says that a text is not in the file once. They count for no other tool.
    pub mismatches: &'static [&'static str],
    /// Phrases that give a failure its kind, whatever the tool.
    pub others: &'static [(FailureKind, &'static [&'static str])],
}

impl Wordings {
    pub const NONE: Self = Self {
        rejections: &[],
        schema_faults: &[],
        mismatches: &[],
        others: &[],
    };
}

/// How an MCP server turns a call down. The number is JSON-RPC's code for invalid parameters.
const REJECTIONS: &[&str] = &["-32602", "invalid arguments"];

const MISSING_COMMAND: (FailureKind, &[&str]) = (
    FailureKind::MissingCommand,
    &["command not found", "spawn enoent"],
);

/// Lower-case phrases of programs' error messages. The first row that fits decides.
const PHRASES: &[(FailureKind, &[&str])] = {
    use FailureKind::*;
    &[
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

/// Whether any line of a call's error says that a program is not installed.
pub fn lacks_program(tool: &ToolCall) -> bool {
    let error = tool.error.as_deref().unwrap_or("");
    contains_any(&error.to_lowercase(), MISSING_COMMAND.1)
}

pub fn classify(tool: &ToolCall, signature: &str, hosts: &[&Wordings]) -> FailureKind {
    let lower = signature.to_lowercase();
    let is_mismatch = || {
        hosts
            .iter()
            .any(|host| contains_any(&lower, host.mismatches))
    };
    match tool.outcome {
        Outcome::Interrupted => FailureKind::Interrupted,
        Outcome::Denied if tool.denied_by == Some(DeniedBy::Person) => FailureKind::RejectedByUser,
        Outcome::Denied => FailureKind::DeniedByHost,
        _ if was_rejected(tool, hosts) => FailureKind::RejectedArguments,
        _ if tool.is_editor() && is_mismatch() => FailureKind::EditMismatch,
        _ => by_wording(signature, &lower, hosts),
    }
}

/// A call with an exit code did run, whatever it printed.
fn was_rejected(tool: &ToolCall, hosts: &[&Wordings]) -> bool {
    let error = tool.error.as_deref().unwrap_or("").to_lowercase();
    let first_line = error.lines().next().unwrap_or("");
    let is_unknown_tool = first_line.starts_with("tool ")
        && contains_any(first_line, &[" not found", " does not exist"]);
    let is_schema_fault = |host: &&Wordings| contains_any(first_line, host.schema_faults);
    tool.exit_code.is_none()
        && (rejections(hosts).any(|phrases| contains_any(&error, phrases))
            || is_unknown_tool
            || tool.command.is_none() && hosts.iter().any(is_schema_fault))
}

fn rejections(hosts: &[&Wordings]) -> impl Iterator<Item = &'static [&'static str]> {
    hosts.iter().map(|host| host.rejections).chain([REJECTIONS])
}

fn by_wording(signature: &str, lower: &str, hosts: &[&Wordings]) -> FailureKind {
    let of_hosts = hosts.iter().flat_map(|host| host.others).copied();
    let misuses = rejections(hosts).map(|phrases| (FailureKind::UsageError, phrases));
    let kind = (of_hosts.chain([MISSING_COMMAND]).chain(misuses))
        .chain(PHRASES.iter().copied())
        .find(|(_, phrases)| contains_any(lower, phrases))
        .map_or(FailureKind::Other, |(kind, _)| kind);
    // A missing header or module is often reported as a missing file.
    let may_be_module = matches!(kind, FailureKind::Other | FailureKind::WrongPath);
    if may_be_module && signature::missing_name(signature).is_some() {
        FailureKind::MissingModule
    } else {
        kind
    }
}
