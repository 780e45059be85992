//! Claude Code's tools: what each does, and what is kept of its input.

use crate::hosts::info::Tools;
use crate::hosts::{ReadOptions, call};
use crate::model::{OwnTool, ToolCall, ToolKind};
use crate::shell::failure::{FailureKind, Wordings};
use crate::util::json::{Json, wire};

pub const TOOLS: Tools = Tools {
    wordings: Wordings {
        rejections: &["inputvalidationerror", "no such tool"],
        others: &[
            (
                FailureKind::EditBeforeRead,
                &[
                    "has not been read yet",
                    "modified since read",
                    "unexpectedly modified",
                ],
            ),
            (
                FailureKind::EditMismatch,
                &["string to replace", "no changes to make"],
            ),
            (FailureKind::BlockedSleep, &["blocked: sleep"]),
            (FailureKind::ReadTooLarge, &["exceeds maximum allowed"]),
            (
                FailureKind::SiblingCancelled,
                &["sibling tool call errored", "cancelled: parallel tool call"],
            ),
        ],
        ..Wordings::NONE
    },
    // "Read" is an everyday word too, so it counts only at the start.
    names_pattern: Some(r"\b(Bash|Edit|Write|Grep|Glob|WebFetch|mcp__\w+)\b|^Read\b"),
    ..Tools::new(kind)
};

/// Which of our tools a name means, if it is served by our plugin.
pub fn of_our_plugin(name: &str) -> Option<OwnTool> {
    call::own_tool(name, "mcp__plugin_sesslog_sesslog__")
}

pub fn kind(name: &str) -> ToolKind {
    match name {
        "Bash" | "PowerShell" => ToolKind::Shell,
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => ToolKind::Edit,
        "Agent" | "Task" => ToolKind::Agent,
        "AskUserQuestion" => ToolKind::Question,
        "Skill" => ToolKind::Skill,
        "TodoWrite" | "TaskCreate" | "TaskUpdate" => ToolKind::Notes,
        _ => of_our_plugin(name).map_or_else(|| call::mcp_tool_kind(name), ToolKind::Own),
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
        call.target = call::questions(input);
    }
    if call.kind == ToolKind::Skill && call.target.is_none() {
        call.target = input.read::<Input>().command.string();
    }
    if name == "Write" {
        call::note_script(&mut call, input.read::<Input>().content);
    }
    call
}
