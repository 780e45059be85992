//! Token counts.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Usd;
use crate::util::string_enum;
use crate::util::time::Time;

/// The tokens that one reply of the model used.
#[derive(Debug, Clone, Default)]
pub struct Usage {
    pub ts: Option<Time>,
    pub agent_id: Option<String>,
    /// The name as it was recorded, and masked. The replies of one model share it.
    pub model: Option<Arc<str>>,
    /// The branch that its agent was on, masked too.
    pub branch: Option<Arc<str>>,
    pub tokens: Tokens,
    pub billing: Billing,
}

/// What a reply's price depends on, beside its model and its tokens.
#[derive(Debug, Clone, Copy, Default)]
pub struct Billing {
    /// Served faster, for a higher price.
    pub fast: bool,
    /// Served only from the United States.
    pub us_only: bool,
    pub web_searches: u32,
    /// The part of `cache_creation` that is kept for an hour.
    pub hour_cache_writes: u64,
    /// The size of one request's prompt, where the tokens add up several requests.
    pub prompt: Option<u64>,
    /// What the host says that it cost.
    pub recorded: Option<Usd>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Tokens {
    /// Never includes cached tokens, whichever way the host counts.
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_creation: u64,
}

impl Tokens {
    /// Combines two counts field by field.
    pub fn zip(self, other: Self, with: fn(u64, u64) -> u64) -> Self {
        Self {
            input: with(self.input, other.input),
            output: with(self.output, other.output),
            cache_read: with(self.cache_read, other.cache_read),
            cache_creation: with(self.cache_creation, other.cache_creation),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        self.zip(other, u64::saturating_add)
    }

    /// All but cache reads. Those repeat the whole context on each request, and dwarf the rest.
    pub fn fresh(self) -> u64 {
        self.input
            .saturating_add(self.output)
            .saturating_add(self.cache_creation)
    }

    /// All that the model was sent.
    pub fn prompt(self) -> u64 {
        Self { output: 0, ..self }.total()
    }

    pub fn total(self) -> u64 {
        self.fresh().saturating_add(self.cache_read)
    }
}

/// How full the model's context is, according to the end of a transcript.
#[derive(Debug, Default)]
pub struct ContextUsage {
    /// `None` just after a compaction, when the last count is of a context that is gone.
    pub tokens: Option<u64>,
    pub window: Option<u64>,
}

string_enum! {
    /// How well a model can be expected to work, given how full its context is. Best first.
    #[derive(Default)]
    pub enum Zone { Unknown, #[default] Smart, Acceptable, Dumb }
}
