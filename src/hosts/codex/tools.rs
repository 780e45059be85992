//! Codex's tools: what each does, and what is kept of its input.

use crate::hosts::info::Tools;
use crate::hosts::{ReadOptions, call};
use crate::model::{ToolCall, ToolKind};
use crate::shell::failure::{FailureKind, Wordings};
use crate::util::json::Json;

pub const TOOLS: Tools = Tools {
    wordings: Wordings {
        rejections: &["failed to parse function arguments", "unsupported call"],
        others: &[(
            FailureKind::EditMismatch,
            &["failed to find expected lines"],
        )],
        ..Wordings::NONE
    },
    names_pattern: Some(r"\b(apply_patch|exec_command|mcp__\w+)\b"),
    scripted_id_prefix: Some("exec-"),
    kind,
};

pub fn kind(name: &str) -> ToolKind {
    match name {
        // Hooks call every shell tool "Bash".
        "Bash" | "shell" | "shell_command" | "exec_command" | "local_shell_call"
        | "container.exec" => ToolKind::Shell,
        "exec" => ToolKind::Script,
        "wait" | "write_stdin" => ToolKind::Wait,
        "apply_patch" => ToolKind::Edit,
        "request_user_input" => ToolKind::Question,
        "update_plan" => ToolKind::Notes,
        _ if name.ends_with("spawn_agent") => ToolKind::Agent,
        _ => call::mcp_tool_kind(name),
    }
}

/// A call whose outcome is not known yet. `input` is an object, or for a patch its text.
/// `cwd` is the thread's folder.
pub fn describe(
    name: &str,
    id: Option<String>,
    input: Json,
    cwd: Option<&str>,
    options: ReadOptions,
) -> ToolCall {
    let mut tool = match kind(name) {
        ToolKind::Edit => describe_patch(name, id, input),
        kind => call::describe(name, kind, id, input),
    };
    if tool.kind == ToolKind::Question {
        tool.target = call::questions(input);
    }
    tool.workdir = call::workdir(input.first_of(&["workdir", "working_directory"]), cwd);
    tool.names_excluded = options.settings.policy.exclusions().named_in_input(input);
    tool
}

fn describe_patch(name: &str, id: Option<String>, input: Json) -> ToolCall {
    let patch = if input.is_object() {
        input.first_of(&["command", "input", "patch"])
    } else {
        input
    };
    let call = call::describe(name, ToolKind::Edit, id, Json::default());
    call::with_patch(call, &patch.text().unwrap_or_default())
}
