//! Claude Code's tools: what each does, and what is kept of its input.

use crate::hosts::{ReadOptions, call};
use crate::model::{ToolCall, ToolKind};
use crate::shell::script;
use crate::util::json::{Json, List, wire};

pub const PLUGIN_SESSION_LOG: &str = "mcp__plugin_sesslog_sesslog__session_log";

pub fn kind(name: &str) -> ToolKind {
    match name {
        "Bash" | "PowerShell" => ToolKind::Shell,
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => ToolKind::Edit,
        "Agent" | "Task" => ToolKind::Agent,
        "AskUserQuestion" => ToolKind::Question,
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
        questions: List<'a, Question>,
    }

    struct Question {
        question: Option<String>,
    }
}

/// A call whose outcome is not known yet.
pub fn describe(name: &str, id: Option<String>, input: Json, options: ReadOptions) -> ToolCall {
    let mut call = call::describe(name, kind(name), id, input);
    call.names_excluded = options.settings.policy.exclusions().named_in_input(input);
    if matches!(name, "TaskOutput" | "BashOutput") {
        call.task = input.first_of(&["task_id", "bash_id", "shell_id"]).string();
    }
    if name == "SlashCommand" {
        call.target = call.command.take();
    }
    if call.kind == ToolKind::Question {
        let questions = input.read::<Input>().questions;
        let texts: Vec<_> = questions.iter().filter_map(|item| item.question).collect();
        call.target = Some(texts.join("\n")).filter(|text| !text.is_empty());
    }
    if call.kind == ToolKind::Skill && call.target.is_none() {
        call.target = input.read::<Input>().command.string();
    }
    if name == "Write" && call.path.as_deref().is_some_and(script::is_throwaway) {
        let content = input.read::<Input>().content.start(16 << 10);
        call.script = content.and_then(|content| script::fingerprint(&content));
    }
    call
}
