//! Copilot's tools: what each does, and what is kept of its input.

use crate::hosts::info::Tools;
use crate::hosts::{ReadOptions, call};
use crate::model::{ToolCall, ToolKind};
use crate::shell::failure::Wordings;
use crate::util::json::Json;

pub const TOOLS: Tools = Tools {
    wordings: Wordings {
        schema_faults: &["\": required"],
        mismatches: &["no match found", "multiple matches found"],
        ..Wordings::NONE
    },
    names_pattern: Some(r"\b(read_bash|ask_user|web_fetch)\b"),
    ..Tools::new(kind)
};

/// Hooks rename some tools. A transcript's calls get the same names, so that the two can be paired.
fn name_in_hooks(name: &str) -> &str {
    match name {
        "bash" | "powershell" => "Bash",
        "view" => "Read",
        "create" => "Write",
        "edit" | "str_replace_editor" | "apply_patch" => "Edit",
        "grep" | "rg" => "Grep",
        "glob" => "Glob",
        "web_fetch" => "WebFetch",
        "web_search" => "WebSearch",
        "ask_user" => "AskUserQuestion",
        "update_todo" => "TodoWrite",
        "task" => "Agent",
        other => other,
    }
}

fn kind(name: &str) -> ToolKind {
    match name {
        "Bash" => ToolKind::Shell,
        "Edit" | "Write" => ToolKind::Edit,
        "Agent" => ToolKind::Agent,
        "AskUserQuestion" => ToolKind::Question,
        "skill" => ToolKind::Skill,
        "TodoWrite" | "report_intent" | "sql" => ToolKind::Notes,
        // An MCP tool is `<server>-<tool>`.
        _ => match name.rsplit_once('-').filter(|_| !name.contains("__")) {
            Some((server, tool)) => call::mcp_tool_kind(&format!("mcp__{server}__{tool}")),
            None => ToolKind::Other,
        },
    }
}

/// A call whose outcome is not known yet. `input` is an object, or for a patch its text.
pub fn describe(name: &str, id: Option<String>, input: Json, options: ReadOptions) -> ToolCall {
    let name = match name_in_hooks(name) {
        "Edit" if input.get("command").is("view") => "Read",
        name => name,
    };
    let mut call = call::describe(name, kind(name), id, input);
    call.names_excluded = options.settings.policy.exclusions().named_in_input(input);
    if matches!(name, "read_bash" | "read_powershell") {
        call.task = input.get("shellId").text().as_deref().map(task_of_shell);
    }
    if call.kind == ToolKind::Question {
        call.target = input.first_of(&["message", "question"]).string();
    }
    // The client refuses to create a file that is there.
    if name == "Write" {
        call::mark_created(&mut call);
    }
    call::note_script(&mut call, input.get("file_text"));
    match input.get("input").or(input).text() {
        Some(patch) if call.is_editor() => call::with_patch(call, &patch),
        _ => call,
    }
}

/// A shell's id is a small number, which alone would be found in any command.
pub fn task_of_shell(shell_id: &str) -> String {
    format!("shell-{shell_id}")
}
