//! Token counts.

use std::path::Path;

use super::wire::{Entry, Usage};
use crate::hosts::builder::Builder;
use crate::model::{ContextUsage, Tokens, Usd};
use crate::util::jsonl;

/// The model of a request by an extension that did not record one.
pub const UNKNOWN_MODEL: &str = "unknown";

/// A request's tokens, or `None` if it failed before it used any.
fn tokens(usage: &Usage) -> Option<Tokens> {
    let tokens = Tokens {
        input: usage.input.unwrap_or(0),
        output: usage.output.unwrap_or(0),
        cache_read: usage.cache_read.unwrap_or(0),
        cache_creation: usage.cache_write.unwrap_or(0),
    };
    (tokens.total() > 0).then_some(tokens)
}

/// Adds a request's usage. An empty `model` means the session's.
pub fn add(builder: &mut Builder, model: &str, usage: &Usage) {
    if let Some(tokens) = tokens(usage) {
        let reply = builder.add_usage(model, tokens);
        let billing = builder.billing(reply);
        billing.hour_cache_writes = usage.hour_cache_write.unwrap_or(0);
        billing.recorded = usage.cost.total.and_then(Usd::recorded);
    }
}

/// The file does not give the model's window.
pub fn context_usage(path: &Path, from: u64) -> ContextUsage {
    let latest = jsonl::find_last(path, from, &["\"usage\"", "\"compaction\""], |json| {
        let entry: Entry = json.read();
        match (entry.kind, entry.message.role) {
            ("compaction", _) => Some(None),
            (_, "assistant") => Some(Some(tokens(&entry.message.usage)?.total())),
            _ => None,
        }
    });
    ContextUsage {
        tokens: latest.flatten(),
        window: None,
    }
}
