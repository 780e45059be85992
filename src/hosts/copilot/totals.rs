//! The tokens of a client that does not record each request's. It notes each reply's output, and
//! writes each model's totals when it shuts down.

use std::collections::BTreeMap;

use super::wire::{AssistantMessage, Charge, Record, Usage};
use crate::model::{Tokens, Usd};
use crate::util::json::Json;

/// A reply, with the tokens that are booked to it.
#[derive(Clone)]
pub struct Reply {
    pub agent_id: String,
    pub line: u32,
    pub timestamp: String,
    pub model: String,
    pub tokens: Tokens,
    /// The mean size of its run's prompts, if the totals give that.
    pub prompt: Option<u64>,
    /// Its part of what the client charged.
    pub recorded: Option<Usd>,
}

#[derive(Clone, Copy, Default)]
struct Total {
    tokens: Tokens,
    requests: u64,
    nano_credits: Option<f64>,
}

type ByModel = BTreeMap<String, Total>;

#[derive(Default)]
pub struct Totals {
    booked: Vec<Reply>,
    /// The replies that the next shutdown will cover.
    open: Vec<Reply>,
    /// What the latest shutdown gave.
    last: ByModel,
    /// The client records each request, and its totals only repeat that.
    is_itemised: bool,
}

impl Totals {
    /// `model` is the one in use, for a reply that names none.
    pub fn record(&mut self, record: &Record, line: u32, model: Option<&str>) {
        let here = |model: &str, output: u64| Reply {
            agent_id: record.agent_id.into(),
            line,
            timestamp: record.timestamp.into(),
            model: model.into(),
            tokens: Tokens {
                output,
                ..Tokens::default()
            },
            prompt: None,
            recorded: None,
        };
        match record.kind {
            _ if self.is_itemised => {}
            "session.usage_record" => {
                self.is_itemised = true;
                self.open.clear();
            }
            "assistant.message" => {
                let message: AssistantMessage = record.data.read();
                let named = message.model.text();
                let model = named.as_deref().or(model).unwrap_or("");
                self.open.push(here(model, message.output.unwrap_or(0)));
            }
            // A run that ended with no shutdown is in no later totals.
            "session.resume" if !record.data.get("sessionWasActive").is_true() => {
                self.booked.append(&mut self.open);
            }
            "session.shutdown" if record.is_main() => {
                self.shut_down(record.data.get("modelMetrics"), here("", 0));
            }
            _ => {}
        }
    }

    /// What came so far was copied from another session.
    pub fn forked(&mut self) {
        self.booked.clear();
        self.open.clear();
    }

    pub fn finish(self) -> impl Iterator<Item = Reply> {
        let all = self.booked.into_iter().chain(self.open);
        all.filter(|reply| reply.tokens.total() > 0)
    }

    fn shut_down(&mut self, metrics: Json, shutdown: Reply) {
        let totals = by_model(metrics);
        if totals.is_empty() {
            return;
        }
        let mut run = totals.clone();
        if self.runs_on(&totals) {
            for (model, total) in &mut run {
                let before = self.last.get(model).copied().unwrap_or_default();
                total.tokens = total.tokens.zip(before.tokens, u64::saturating_sub);
                total.requests = total.requests.saturating_sub(before.requests);
                let charged = before.nano_credits.unwrap_or(0.0);
                total.nano_credits = total.nano_credits.map(|all| all - charged);
            }
        }
        self.last = totals;
        run.retain(|_, total| total.tokens.total() > 0);
        if run.is_empty() {
            return;
        }
        let latest = self.open.last().cloned().unwrap_or(shutdown);
        let mut replies: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for reply in self.open.drain(..) {
            let model = run.contains_key(&reply.model).then(|| reply.model.clone());
            replies.entry(model).or_default().push(reply);
        }
        for (model, total) in run {
            // A reply may bear another name for its model, such as `auto`.
            let own = replies.remove(&Some(model.clone()));
            let own = own.or_else(|| replies.remove(&None));
            let mut own = own.unwrap_or_else(|| vec![latest.clone()]);
            share(&model, total, &mut own);
            self.booked.append(&mut own);
        }
    }

    /// Whether these totals include the last ones. Older clients start again at each resume, and a
    /// resume does not say which client made it. So take the reading that fits the replies better.
    fn runs_on(&self, totals: &ByModel) -> bool {
        let has_grown = self.last.iter().all(|(model, before)| {
            totals.get(model).is_some_and(|now| {
                now.requests >= before.requests
                    && now.tokens.prompt() >= before.tokens.prompt()
                    && now.tokens.output >= before.tokens.output
            })
        });
        let (seen, count): (u64, fn(&Total) -> u64) = match output_of(&self.open) {
            0 => (self.open.len() as u64, |total| total.requests),
            output => (output, |total| total.tokens.output),
        };
        let sum = |all: &ByModel| all.values().map(count).fold(0, u64::saturating_add);
        let (now, before) = (sum(totals), sum(&self.last));
        has_grown && (now - before).abs_diff(seen) <= now.abs_diff(seen)
    }
}

fn by_model(metrics: Json) -> ByModel {
    let total = |of: Json| Total {
        tokens: of.get("usage").read::<Usage>().tokens(),
        requests: of.get("requests").get("count").number().unwrap_or(0),
        nano_credits: of.read::<Charge>().nano_credits,
    };
    let models = metrics.fields();
    models
        .map(|(model, of)| (model.tag().into(), total(of)))
        .collect()
}

fn output_of(replies: &[Reply]) -> u64 {
    let outputs = replies.iter().map(|reply| reply.tokens.output);
    outputs.fold(0, u64::saturating_add)
}

/// Books a run's total to its replies, so that it falls on the days that spent it. Each keeps its
/// own output, and takes an equal part of the rest.
fn share(model: &str, total: Total, replies: &mut [Reply]) {
    let nano_credits = total.nano_credits.map(|all| all / replies.len() as f64);
    let recorded = Charge { nano_credits }.usd();
    let mut left = total.tokens;
    for reply in replies.iter_mut() {
        reply.tokens.output = reply.tokens.output.min(left.output);
        left.output -= reply.tokens.output;
    }
    for (others, reply) in replies.iter_mut().enumerate().rev() {
        let part = |count: u64| count / (others as u64 + 1);
        let part = Tokens {
            input: part(left.input),
            output: part(left.output),
            cache_read: part(left.cache_read),
            cache_creation: part(left.cache_creation),
        };
        left = left.zip(part, u64::saturating_sub);
        reply.tokens = reply.tokens.plus(part);
        reply.model = model.into();
        reply.recorded = recorded;
        reply.prompt = total.tokens.prompt().checked_div(total.requests);
    }
}
