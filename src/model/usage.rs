//! Token counts.

use serde::{Deserialize, Serialize};

use crate::util::string_enum;
use crate::util::time::Time;

/// The tokens that one reply of the model used.
#[derive(Debug, Clone)]
pub struct Usage {
    pub ts: Option<Time>,
    pub agent_id: Option<String>,
    pub tokens: Tokens,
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
