//! What Claude Code says of a running session, outside its hooks.

use std::path::Path;

use super::wire::Record;
use super::{messages, usage};
use crate::hosts::hook::StatusLineInput;
use crate::model::{Context, ContextUsage, Pause, SessionId};
use crate::util::json::Json;
use crate::util::jsonl;
use crate::util::time::Time;

pub fn read_status_line(json: Json) -> Option<StatusLineInput> {
    let window = json.get("context_window");
    let current = window.get("current_usage");
    Some(StatusLineInput {
        session_id: SessionId::new(json.get("session_id").tag())?,
        context: Context {
            cwd: json.get("cwd").string(),
            transcript_path: json.get("transcript_path").string(),
            context_window: window.get("context_window_size").number(),
            ..Default::default()
        },
        usage: ContextUsage {
            tokens: current
                .is_object()
                .then(|| usage::context_size(&current.read())),
            window: None,
        },
    })
}

/// The main agent's last message decides.
pub fn cut_short(transcript: &Path, from: u64) -> Option<(Pause, Time)> {
    let last = jsonl::find_last(transcript, from, &["\"message\""], |json| {
        let record: Record = json.read();
        let is_message = matches!(record.kind, "user" | "assistant") && !record.is_sidechain;
        is_message.then(|| pause_in(&record).zip(Time::from_rfc3339(json.get("timestamp").tag())))
    });
    last.flatten()
}

fn pause_in(record: &Record) -> Option<Pause> {
    if record.is_api_error {
        return Some(Pause::ApiError);
    }
    let content = record.message.content;
    let blocks = content.items().map(|block| block.get("text"));
    let mut texts = blocks.chain([content]).filter_map(|text| text.start(64));
    let is_interrupt = texts.any(|text| text.starts_with(messages::INTERRUPTED));
    (record.kind == "user" && is_interrupt).then_some(Pause::Interrupted)
}
