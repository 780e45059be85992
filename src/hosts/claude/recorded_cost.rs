//! What the client itself says that a session cost. It knows a new model before our table does.

use crate::model::{Tokens, Usage, Usd};
use crate::util::json::{Json, wire};

pub const RECORD: &str = "cost-state";

wire! {
    struct Total {
        input as "inputTokens": Option<u64>,
        output as "outputTokens": Option<u64>,
        cache_read as "cacheReadInputTokens": Option<u64>,
        cache_write as "cacheCreationInputTokens": Option<u64>,
        dollars as "costUSD": Option<f64>,
    }
}

/// For each model, the dollars for one unit of [`weight`].
#[derive(Default)]
pub struct RecordedCost(Vec<(String, f64)>);

impl RecordedCost {
    /// Each record has the totals so far, and replaces the one before.
    pub fn add(&mut self, record: Json) {
        // The client then guessed, and does not say for which model.
        if record.get("hasUnknownModelCost").is_true() {
            return;
        }
        let rate = |(model, total): (Json, Json)| {
            let total: Total = total.read();
            let tokens = Tokens {
                input: total.input.unwrap_or(0),
                output: total.output.unwrap_or(0),
                cache_read: total.cache_read.unwrap_or(0),
                cache_creation: total.cache_write.unwrap_or(0),
            };
            let model = model.tag().split('[').next()?.to_owned();
            Some((model, total.dollars? / weight(tokens)))
        };
        self.0 = record.get("modelUsage").fields().filter_map(rate).collect();
    }

    /// Gives each reply its share of its model's total. A fork's total includes its parent's
    /// replies, whose share goes to none of these.
    pub fn share_among(&self, replies: &mut [Usage]) {
        for reply in replies {
            let model = reply.model.as_deref();
            if let Some((_, rate)) = self.0.iter().find(|(name, _)| model == Some(name)) {
                reply.billing.recorded = Usd::recorded(rate * weight(reply.tokens));
            }
        }
    }
}

/// Tokens in the usual proportions of their prices.
fn weight(tokens: Tokens) -> f64 {
    tokens.input as f64
        + tokens.output as f64 * 5.0
        + tokens.cache_read as f64 * 0.1
        + tokens.cache_creation as f64 * 1.25
}
