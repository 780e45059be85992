//! Token counts in a rollout.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::wire::{EventMessage, Record, TokenInfo, Usage, UsageRecord};
use crate::hosts::builder::{Builder, UsageIndex};
use crate::model::{Billing, ContextUsage, Tokens};
use crate::util::jsonl;

/// Turns either way of recording usage into the tokens of each response.
#[derive(Default)]
pub struct TokenCounter {
    /// The last cumulative count. Unused once the file shows usage for each response.
    total: Option<Tokens>,
    /// Every cumulative count so far, by its sum.
    totals: HashSet<u64>,
    /// Where the count rose by more than one response: that usage and the whole rise, by the sum
    /// before it.
    jumps: HashMap<u64, (UsageIndex, Tokens)>,
    responses: HashSet<String>,
    /// The billing of the response that is counted next.
    billing: Billing,
}

impl TokenCounter {
    pub fn set_service_tier(&mut self, tier: &str) {
        self.billing.fast = matches!(tier, "priority" | "fast");
    }

    pub fn count_search(&mut self) {
        self.billing.web_searches = self.billing.web_searches.saturating_add(1);
    }

    fn add(&mut self, builder: &mut Builder, model: &str, tokens: Tokens) -> UsageIndex {
        let usage = builder.add_usage(model, tokens);
        *builder.billing(usage) = self.billing;
        self.billing.web_searches = 0;
        usage
    }

    /// Counts a response, unless that was done before.
    pub fn response(&mut self, builder: &mut Builder, record: UsageRecord) {
        let id = record
            .response_id
            .unwrap_or_else(|| self.responses.len().to_string());
        if self.responses.insert(id) {
            self.add(builder, record.model, tokens(&record.usage));
        }
    }

    /// Counts can repeat, start again on a resume, step back, or come from two writers in turn. So
    /// each new count adds its own last response.
    pub fn cumulative(&mut self, builder: &mut Builder, info: &TokenInfo, has_parent: bool) {
        if !info.total_token_usage.is_object() || !self.responses.is_empty() {
            return;
        }
        let total = tokens(&info.total_token_usage.read());
        let previous = self.total.replace(total);
        let before = previous
            .filter(|before| before.total() <= total.total())
            .unwrap_or_default();
        let rise = total.zip(before, u64::saturating_sub);
        let is_new = self.totals.insert(total.total());
        if !info.last_token_usage.is_object() {
            self.add(builder, "", rise);
            return;
        }
        let last = tokens(&info.last_token_usage.read());
        let base = total.total().saturating_sub(last.total());
        let has_restarted = base == 0 && previous.is_some_and(|previous| previous != total);
        if !is_new && !has_restarted {
            return;
        }
        let usage = self.add(builder, "", last.zip(total, u64::min));
        // A count that goes on from before a jump shows that the jump was another writer's.
        self.jumps.remove(&base);
        // A fork that copies no history still starts from its parent's count.
        let may_have_missed = previous.map_or(!has_parent, |previous| previous.total() < base);
        if base > 0 && may_have_missed && !self.totals.contains(&base) {
            builder.billing(usage).prompt = Some(last.prompt());
            self.jumps.insert(before.total(), (usage, rise));
        }
    }

    /// Adds the responses that the file has no count of their own for.
    pub fn end_file(&mut self, builder: &mut Builder) {
        for (_, (usage, rise)) in self.jumps.drain() {
            builder.raise_usage(usage, rise);
        }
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
