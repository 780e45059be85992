//! Record types that we have seen and have no use for. Any other is counted as unknown.

use super::wire::Record;
use crate::util::jsonl::ReadProblems;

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
    "progress",
    "file-history-snapshot",
    "queue-operation",
    "last-prompt",
    "summary",
    "ai-title",
    "custom-title",
    "agent-name",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "bridge-session",
    "call-started",
    "cost-state",
    "declined-call",
    "frame-link",
    "mode",
    "pr-link",
    "relocated",
    "tools-used",
    "worktree-state",
];

pub const SYSTEM: &[&str] = &[
    "",
    "away_summary",
    "stop_hook_summary",
    "turn_duration",
    "informational",
    "model_refusal_fallback",
];

pub const ATTACHMENTS: &[&str] = &[
    "agent_listing_delta",
    "auto_mode",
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
    "dynamic_skill",
    "edited_text_file",
    "environment",
    "file",
    "goal_status",
    "hook_blocking_error",
    "hook_non_blocking_error",
    "hook_system_message",
    "invoked_skills",
    "mcp_instructions_delta",
    "model",
    "opened_file_in_ide",
    "plan_mode",
    "plan_mode_exit",
    "prompt_snapshot",
    "read_truncation_notice",
    "remote_session_change",
    "session_context",
    "silent_turn_reminder",
    "task_reminder",
    "task_status",
    "todo_reminder",
    "total_tokens_reminder",
    "ultra_effort_enter",
    "ultra_effort_exit",
];
