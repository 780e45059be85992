//! Codex's tools: what each does, and what is kept of its input.

use crate::hosts::call;
use crate::model::{ToolCall, ToolKind};
use crate::util::json::Json;

pub fn kind(name: &str) -> ToolKind {
    match name {
        // Hooks call every shell tool "Bash".
        "Bash" | "shell" | "shell_command" | "exec_command" | "local_shell_call"
        | "container.exec" => ToolKind::Shell,
        "exec" => ToolKind::Script,
        "apply_patch" => ToolKind::Edit,
        "update_plan" => ToolKind::Notes,
        _ if name.ends_with("spawn_agent") => ToolKind::Agent,
        _ => call::mcp_tool_kind(name),
    }
}

/// A call whose outcome is not known yet. `input` is an object, or for a patch its text.
pub fn describe(name: &str, id: Option<String>, input: Json) -> ToolCall {
    let kind = kind(name);
    if kind != ToolKind::Edit {
        return call::describe(name, kind, id, input);
    }
    let patch = if input.is_object() {
        input.first_of(&["command", "input", "patch"])
    } else {
        input
    };
    let files = call::patched_files(&patch.text().unwrap_or_default());
    call::with_files(call::describe(name, kind, id, Json::default()), files)
}
