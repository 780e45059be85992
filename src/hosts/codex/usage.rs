//! Token counts in a rollout.

use std::collections::HashSet;
use std::path::Path;

use super::wire::{EventMessage, Record, TokenInfo, Usage, UsageRecord};
use crate::model::{ContextUsage, Tokens};
use crate::util::jsonl;

/// Turns either way of recording usage into the tokens of each response.
#[derive(Default)]
pub struct TokenCounter {
    /// The last cumulative count. Unused once the file shows usage for each response.
    total: Option<Tokens>,
    responses: HashSet<String>,
}

impl TokenCounter {
    /// `None` for a response that was counted before. `position` stands in for a missing id.
    pub fn response(&mut self, record: UsageRecord, position: usize) -> Option<Tokens> {
        let id = record.response_id.unwrap_or_else(|| position.to_string());
        let is_new = self.responses.insert(id);
        is_new.then(|| tokens(&record.usage))
    }

    /// Counts can repeat, and start again from nothing when a thread is resumed.
    pub fn cumulative(&mut self, info: &TokenInfo, has_parent: bool) -> Option<Tokens> {
        if !info.total_token_usage.is_object() || !self.responses.is_empty() {
            return None;
        }
        let total = tokens(&info.total_token_usage.read());
        // A fork that copies no history still starts from its parent's count.
        let inherited = (has_parent && info.last_token_usage.is_object())
            .then(|| total.zip(tokens(&info.last_token_usage.read()), u64::saturating_sub));
        let previous = self.total.replace(total).or(inherited);
        let before = previous.filter(|before| before.total() <= total.total());
        Some(total.zip(before.unwrap_or_default(), u64::saturating_sub))
    }
}

/// Codex counts cached tokens as input too. We do not.
fn tokens(usage: &Usage) -> Tokens {
    let cache_read = usage.cached_input_tokens.unwrap_or(0);
    let cache_creation = usage.cache_write_input_tokens.unwrap_or(0);
    let all_input = usage.input_tokens.unwrap_or(0);
    Tokens {
        input: all_input
            .saturating_sub(cache_read)
            .saturating_sub(cache_creation),
        output: usage.output_tokens.unwrap_or(0),
        cache_read,
        cache_creation,
    }
}

pub fn context_usage(rollout: &Path, from: u64) -> ContextUsage {
    let needles = ["\"token_count\"", "\"compacted\""];
    jsonl::find_last(rollout, from, &needles, |json| usage_in(&Record::new(json)))
        .unwrap_or_default()
}

fn usage_in(record: &Record) -> Option<ContextUsage> {
    if record.envelope.kind.is("compacted") {
        return Some(ContextUsage::default());
    }
    let info = record.body::<EventMessage>().info;
    if !info.is_object() {
        return None;
    }
    let info: TokenInfo = info.read();
    let last: Usage = info.last_token_usage.read();
    Some(ContextUsage {
        // After a compaction comes an estimate with no input.
        tokens: last.total_tokens.filter(|_| last.input_tokens > Some(0)),
        window: info.model_context_window,
    })
}
