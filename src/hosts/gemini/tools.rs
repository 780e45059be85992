//! Gemini CLI's tools: what each does, and what is kept of its input.

use crate::hosts::info::Tools;
use crate::hosts::{ReadOptions, call};
use crate::model::{ToolCall, ToolKind};
use crate::shell::failure::Wordings;
use crate::util::json::Json;

pub const TOOLS: Tools = Tools {
    wordings: Wordings {
        schema_faults: &["params must ", "params/"],
        mismatches: &["could not find", "occurrence", "no changes"],
        ..Wordings::NONE
    },
    names_pattern: Some(r"\b(run_shell_command|activate_skill|invoke_agent|grep_search)\b"),
    ..Tools::new(kind)
};

pub const SHELL: &str = "run_shell_command";

fn kind(name: &str) -> ToolKind {
    match name {
        SHELL => ToolKind::Shell,
        "replace" | "write_file" => ToolKind::Edit,
        "invoke_agent" => ToolKind::Agent,
        "ask_user" => ToolKind::Question,
        "activate_skill" => ToolKind::Skill,
        "write_todos" | "update_topic" | "complete_task" => ToolKind::Notes,
        // An MCP tool is `mcp_<server>_<tool>`.
        _ => match name
            .strip_prefix("mcp_")
            .and_then(|rest| rest.split_once('_'))
        {
            Some((server, tool)) if !server.is_empty() => {
                call::mcp_tool_kind(&format!("mcp__{server}__{tool}"))
            }
            _ => ToolKind::Other,
        },
    }
}

/// A call whose outcome is not known yet. `cwd` is the session's folder.
pub fn describe(name: &str, input: Json, cwd: Option<&str>, options: ReadOptions) -> ToolCall {
    let mut tool = call::describe(name, kind(name), None, input);
    let folder = input.get("dir_path");
    match tool.kind {
        ToolKind::Shell => tool.workdir = call::workdir(folder, cwd),
        ToolKind::Edit => call::note_script(&mut tool, input.get("content")),
        ToolKind::Agent => tool.target = input.get("agent_name").string(),
        ToolKind::Skill => tool.target = input.get("name").string(),
        ToolKind::Question => tool.target = call::questions(input),
        _ if name == "read_many_files" => {
            // Not in `paths`, which are files that a call changed.
            let patterns = input.first_of(&["paths", "include"]).items();
            let mut patterns: Vec<_> = patterns.filter_map(Json::string).collect();
            tool.path = patterns.pop();
            tool.target = Some(patterns.join(" ")).filter(|rest| !rest.is_empty());
        }
        _ => tool.path = tool.path.or_else(|| folder.string()),
    }
    tool.names_excluded = options.settings.policy.exclusions().named_in_input(input);
    tool
}
