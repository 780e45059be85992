//! Token counts in a Claude Code transcript.

use std::hash::BuildHasher;
use std::path::Path;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::wire::{Message, Record, SearchResponse, Usage};
use crate::hosts::builder::{Builder, UsageIndex};
use crate::model::{ContextUsage, Tokens};
use crate::util::json::Json;
use crate::util::jsonl;

/// Identifies a reply. A gateway may give all replies one id, but their inputs differ in size.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ReplyKey {
    id: u64,
    input: u64,
}

impl ReplyKey {
    pub fn new(id: &str, usage: &Usage) -> Self {
        Self {
            id: FixedState::default().hash_one(id),
            input: counts(usage).prompt(),
        }
    }
}

/// Counts each of a thread's replies once. Each line of a reply repeats its usage, and early lines
/// may hold a partial count.
#[derive(Default)]
pub struct Replies {
    counted: HashMap<ReplyKey, UsageIndex>,
    /// The work beside a reply, by that reply and its place there.
    asides: HashMap<(UsageIndex, usize), UsageIndex>,
    latest: Option<(ReplyKey, UsageIndex)>,
    /// Whether the model has been sent anything since the latest line of a reply.
    answered: bool,
}

impl Replies {
    pub fn note_answer(&mut self) {
        self.answered = true;
    }

    /// `in_session` has the replies of all threads, since a subagent may repeat its parent's.
    pub fn count(
        &mut self,
        builder: &mut Builder,
        record: &Record,
        is_new_record: bool,
        in_session: &mut HashSet<ReplyKey>,
    ) {
        let Some(usage) = usage_of(&record.message) else {
            return;
        };
        let model = record.message.model.tag();
        let tokens = counts(&usage);
        let id = match (record.message.id, record.uuid) {
            ("", "") => {
                let index = builder.add_usage(model, tokens);
                return self.update(builder, index, model, &usage);
            }
            ("", id) | (id, _) => id,
        };
        let key = ReplyKey::new(id, &usage);
        let is_new_reply = in_session.insert(key) || builder.agent_id.is_none();
        let index = match self.earlier_line(key) {
            Some(index) => index,
            None if is_new_record && is_new_reply => builder.add_usage(model, tokens),
            None => return,
        };
        self.update(builder, index, model, &usage);
        self.counted.insert(key, index);
        self.latest = Some((key, index));
        self.answered = false;
    }

    /// Takes in one line's account of a reply. An aside may be the work of another model.
    fn update(&mut self, builder: &mut Builder, reply: UsageIndex, model: &str, usage: &Usage) {
        raise(builder, reply, usage);
        for (place, iteration) in usage.iterations.items().map(Json::read).enumerate() {
            if is_aside(&iteration) {
                let model = if iteration.model.is_empty() {
                    model
                } else {
                    iteration.model
                };
                let aside = self.asides.entry((reply, place));
                let aside = aside.or_insert_with(|| builder.add_usage(model, Tokens::default()));
                raise(builder, *aside, &iteration);
            } else if place > 0 {
                let prompt = &mut builder.billing(reply).prompt;
                *prompt = Some(counts(&iteration).prompt()).max(*prompt);
            }
        }
    }

    /// The client searches in a request of its own, of which only the call's result tells.
    pub fn count_searches(&self, builder: &mut Builder, response: &SearchResponse) {
        let listed = || response.results.items().filter(|item| item.is_object());
        let searches = (response.search_count).unwrap_or_else(|| listed().count() as u32);
        if let Some((_, reply)) = self.latest {
            let known = &mut builder.billing(reply).web_searches;
            *known = known.saturating_add(searches);
        }
    }

    fn earlier_line(&self, key: ReplyKey) -> Option<UsageIndex> {
        if let Some(index) = self.counted.get(&key) {
            return Some(*index);
        }
        let (latest, index) = self.latest?;
        let is_partial = !self.answered || latest.input == 0 || key.input == 0;
        (latest.id == key.id && is_partial).then_some(index)
    }
}

pub fn usage_of<'a>(message: &Message<'a>) -> Option<Usage<'a>> {
    let has_counts = !message.is_synthetic() && message.usage.fields().next().is_some();
    has_counts.then(|| message.usage.read())
}

fn counts(usage: &Usage) -> Tokens {
    Tokens {
        input: usage.input_tokens.unwrap_or(0),
        output: usage.output_tokens.unwrap_or(0),
        cache_read: usage.cache_read_input_tokens.unwrap_or(0),
        cache_creation: usage.cache_creation_input_tokens.unwrap_or(0),
    }
}

/// Whether an iteration is work beside the conversation, which a reply's own counts leave out.
fn is_aside(iteration: &Usage) -> bool {
    matches!(iteration.kind, "advisor_message" | "compaction")
}

/// Keeps the most that any line says of a reply.
pub fn raise(builder: &mut Builder, reply: UsageIndex, usage: &Usage) {
    builder.raise_usage(reply, counts(usage));
    let for_an_hour = usage.cache_creation.ephemeral_1h_input_tokens.unwrap_or(0);
    let searches = usage.server_tool_use.web_search_requests.unwrap_or(0);
    let billing = builder.billing(reply);
    billing.fast |= usage.speed == "fast";
    billing.us_only |= usage.inference_geo == "us";
    billing.hour_cache_writes = billing.hour_cache_writes.max(for_an_hour);
    billing.web_searches = billing.web_searches.max(searches);
}

/// A reply's own counts add up its iterations, each of which read the whole context.
pub fn context_size(usage: &Usage) -> u64 {
    let iterations = usage.iterations.items().map(Json::read::<Usage>);
    iterations
        .filter(|iteration| !is_aside(iteration))
        .map(|iteration| counts(&iteration).total())
        .filter(|size| *size > 0)
        .last()
        .unwrap_or(counts(usage).total())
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
            tokens: Some(context_size(&usage_of(&record.message)?)),
            window: None,
        }),
        ("system", "compact_boundary") => Some(ContextUsage::default()),
        _ => None,
    }
}
