//! Claude Code's tools: what each does, and what is kept of its input.

use crate::hosts::call;
use crate::model::{ToolCall, ToolKind};
use crate::shell::script;
use crate::util::json::{Json, wire};

pub const PLUGIN_SESSION_LOG: &str = "mcp__plugin_sesslog_sesslog__session_log";

pub fn kind(name: &str) -> ToolKind {
    match name {
        "Bash" | "PowerShell" => ToolKind::Shell,
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => ToolKind::Edit,
        "Agent" | "Task" => ToolKind::Agent,
        "Skill" => ToolKind::Skill,
        "TodoWrite" | "TaskCreate" | "TaskUpdate" => ToolKind::Notes,
        PLUGIN_SESSION_LOG => ToolKind::SessionLog,
        _ => call::mcp_tool_kind(name),
    }
}

wire! {
    /// The input fields that only these tools have.
    struct Input<'a> {
        /// The text that Write writes.
        content: Json<'a>,
        /// What older clients called the Skill tool's `skill`.
        command: Json<'a>,
    }
}

/// A call whose outcome is not known yet.
pub fn describe(name: &str, id: Option<String>, input: Json) -> ToolCall {
    let mut call = call::describe(name, kind(name), id, input);
    if call.kind == ToolKind::Skill && call.target.is_none() {
        call.target = input.read::<Input>().command.string();
    }
    if name == "Write" && call.path.as_deref().is_some_and(script::is_throwaway) {
        let content = input.read::<Input>().content.start(16 << 10);
        call.script = content.and_then(|content| script::fingerprint(&content));
    }
    call
}
