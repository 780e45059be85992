//! Token counts in a Claude Code transcript.

use std::path::Path;

use super::wire::{Message, Record, Usage};
use crate::model::{ContextUsage, Tokens};
use crate::util::jsonl;

pub fn tokens(message: &Message) -> Option<Tokens> {
    if message.is_synthetic() || message.usage.fields().next().is_none() {
        return None;
    }
    let usage: Usage = message.usage.read();
    Some(Tokens {
        input: usage.input_tokens.unwrap_or(0),
        output: usage.output_tokens.unwrap_or(0),
        cache_read: usage.cache_read_input_tokens.unwrap_or(0),
        cache_creation: usage.cache_creation_input_tokens.unwrap_or(0),
    })
}

pub fn context_usage(transcript: &Path, from: u64) -> ContextUsage {
    let needles = ["\"usage\"", "compact_boundary"];
    jsonl::find_last(transcript, from, &needles, |json| usage_in(&json.read())).unwrap_or_default()
}

fn usage_in(record: &Record) -> Option<ContextUsage> {
    if record.is_sidechain {
        return None;
    }
    match (record.kind, record.subtype) {
        ("assistant", _) => Some(ContextUsage {
            tokens: Some(tokens(&record.message)?.total()),
            window: None,
        }),
        ("system", "compact_boundary") => Some(ContextUsage::default()),
        _ => None,
    }
}
