//! Records that we have seen and have no use for. Any other is counted as unknown.

use crate::util::text;

pub fn is_of_no_use(kind: &str) -> bool {
    RECORDS.contains(&kind) || text::starts_with_any(kind, FAMILIES)
}

const FAMILIES: &[&str] = &[
    "assistant.fusion_",
    "model.",
    "permission.",
    "session.canvas.",
    "session.fusion_",
    "session.schedule_",
];

const RECORDS: &[&str] = &[
    "assistant.reasoning",
    "assistant.turn_end",
    "assistant.turn_start",
    "external_tool.requested",
    "human_response.recorded",
    "mcp.oauth_recovery_completed",
    "session.auto_mode_resolved",
    "session.autopilot_objective_changed",
    "session.binary_asset",
    "session.compaction_start",
    "session.completion_receipt",
    "session.context_cleared",
    "session.handoff",
    "session.info",
    "session.mode_changed",
    "session.mode_notice_delivered",
    "session.model_deselected",
    "session.permission_recovery",
    "session.permissions_changed",
    "session.plan_changed",
    "session.remote_steerable_changed",
    "session.request_body_compression_disabled",
    "session.session_limits_changed",
    "session.truncation",
    "session.usage_checkpoint",
    "session.warning",
    "session.workspace_file_changed",
    "skill.context_delivered",
    "skill.context_delivered_ref",
    "subagent.configured",
    "subagent.deselected",
    "subagent.selected",
    "system.message",
    "tool_search.activated",
];
