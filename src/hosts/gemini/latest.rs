//! What the end of a chat says of a running session, which the hooks do not.

use std::ops::ControlFlow;
use std::path::Path;

use super::wire::Record;
use crate::hosts::builder::LONGEST_REPLY;
use crate::hosts::hook::HistoryCut;
use crate::model::{ContextUsage, Pause, Tokens};
use crate::util::jsonl;
use crate::util::time::Time;

/// The client takes every Gemini model to have this window.
const WINDOW: u64 = 1 << 20;
/// The most bytes that one hook searches for a loss of history.
const MOST_SEARCHED: u64 = 8 << 20;
const MESSAGE: &str = "\"type\"";

pub fn history_cut(chat: &Path, read_to: &mut u64) -> Option<HistoryCut> {
    let length = chat.metadata().ok()?.len();
    let from = std::mem::replace(read_to, length).max(length.saturating_sub(MOST_SEARCHED));
    let mut cut = None;
    let mut follows_reload = false;
    jsonl::read_after(chat, from, |json, _| {
        let record: Record = json.read();
        if record.is_summary(follows_reload) {
            cut = Some(HistoryCut::Compacted);
            return ControlFlow::Break(());
        } else if record.removes_messages() {
            cut = Some(HistoryCut::Shortened);
        }
        follows_reload = record.is_reload();
        ControlFlow::Continue(())
    });
    cut
}

#[derive(Default)]
pub struct LastReply {
    pub text: Option<String>,
    pub model: Option<String>,
}

/// The chat's last message, if that is the model's.
pub fn reply(chat: &Path) -> Option<LastReply> {
    let last = jsonl::find_last(chat, 0, &[MESSAGE], |json| {
        let record: Record = json.read();
        match record.kind {
            "gemini" => Some(Some(LastReply {
                text: record.content.start(LONGEST_REPLY).map(Into::into),
                model: record.model.string(),
            })),
            "user" => Some(None),
            _ => None,
        }
    });
    last.flatten()
}

pub fn context_usage(chat: &Path, from: u64) -> ContextUsage {
    let needles = ["\"tokens\"", "\"removeIds\"", "\"$rewindTo\""];
    let last = jsonl::find_last(chat, from, &needles, |json| {
        let record: Record = json.read();
        let tokens = record.usage().map(Tokens::total);
        let window = record.model.tag().starts_with("gemini").then_some(WINDOW);
        (tokens.is_some() || record.removes_messages()).then_some(ContextUsage { tokens, window })
    });
    last.unwrap_or_default()
}

/// No hook fires when a turn is cancelled or fails.
pub fn cut_short(chat: &Path, from: u64) -> Option<(Pause, Time)> {
    let last = jsonl::find_last(chat, from, &[MESSAGE], |json| {
        let record: Record = json.read();
        let why = match record.kind {
            _ if record.is_cancellation() => Some(Pause::Interrupted),
            _ if record.is_api_error() => Some(Pause::ApiError),
            "user" | "gemini" => None,
            _ => return None,
        };
        Some(why.zip(Time::from_rfc3339(record.timestamp)))
    });
    last.flatten()
}
