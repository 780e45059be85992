//! Record types that we know and that make no event. Any other is counted as unknown.

use std::ops::ControlFlow;
use std::path::Path;

use super::wire::Record;
use crate::util::jsonl::{self, ReadProblems};

/// Whether a file holds a message of this host's shape or, before the first one, nothing foreign.
pub fn is_transcript(path: &Path) -> bool {
    let (mut has_message, mut has_foreign) = (false, false);
    let problems = jsonl::read(path, |json, _| {
        let record: Record = json.read();
        has_message =
            matches!(record.kind, "user" | "assistant") && record.message.content.exists();
        has_foreign |= !RECORDS.contains(&record.kind)
            && !matches!(record.kind, "system" | "attachment" | "permission-mode");
        if has_message {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    has_message || !has_foreign && problems.damaged_lines == 0
}

/// A message of a new shape would otherwise read as one in which nothing happened.
pub fn note_unknown_content(record: &Record, problems: &mut ReadProblems) {
    let kind = record.kind;
    if !record.message.content.exists() {
        problems.unknown(&format!("{kind}:no-content"));
    }
    for block in record.message.blocks().map(|block| block.kind) {
        // Tools that run at the provider: `server_tool_use`, `web_search_tool_result`.
        if !BLOCKS.contains(&block)
            && block != "server_tool_use"
            && !block.ends_with("_tool_result")
        {
            problems.unknown(&format!("{kind}:{block}"));
        }
    }
}

const BLOCKS: &[&str] = &[
    "text",
    "tool_use",
    "tool_result",
    "thinking",
    "redacted_thinking",
    "image",
    "document",
];

pub const RECORDS: &[&str] = &[
    "agent-color",
    "agent-name",
    "agent-setting",
    "ai-title",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "attribution-snapshot",
    "bridge-session",
    "call-started",
    "content-replacement",
    "cost-state",
    "custom-title",
    "declined-call",
    "file-history-delta",
    "file-history-snapshot",
    "frame-link",
    "last-prompt",
    "mode",
    "pr-link",
    "progress",
    "relocated",
    "summary",
    "tag",
    "tools-used",
    "worktree-state",
];

pub const SYSTEM: &[&str] = &[
    "",
    "agents_killed",
    "away_summary",
    "bridge_status",
    "informational",
    "memory_saved",
    "microcompact_boundary",
    "model_refusal_fallback",
    "scheduled_task_fire",
    "stop_hook_summary",
    "turn_duration",
];

pub const ATTACHMENTS: &[&str] = &[
    "agent_listing_delta",
    "async_hook_response",
    "auto_mode",
    "auto_mode_exit",
    "auto_mode_rules",
    "batching_reminder_sent",
    "budget_usd",
    "command_permissions",
    "compact_file_reference",
    "companion_intro",
    "date",
    "date_change",
    "deferred_tools_delta",
    "deferred_tools_record",
    "diagnostics",
    "directory",
    "dynamic_skill",
    "environment",
    "file",
    "goal_status",
    "hook_blocking_error",
    "hook_cancelled",
    "hook_error_during_execution",
    "hook_non_blocking_error",
    "hook_permission_decision",
    "hook_stopped_continuation",
    "hook_system_message",
    "invoked_skills",
    "max_turns_reached",
    "mcp_instructions_delta",
    "model",
    "opened_file_in_ide",
    "output_style",
    "plan_file_reference",
    "plan_mode",
    "plan_mode_exit",
    "plan_mode_reentry",
    "prompt_snapshot",
    "read_truncation_notice",
    "remote_session_change",
    "selected_lines_in_ide",
    "session_context",
    "silent_turn_reminder",
    "structured_output",
    "task_reminder",
    "task_status",
    "team_context",
    "todo",
    "todo_reminder",
    "total_tokens_reminder",
    "ultra_effort_enter",
    "ultra_effort_exit",
    "ultrathink_effort",
];
