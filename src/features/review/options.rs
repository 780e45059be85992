//! What a scan takes in, and what it looks for.

use anyhow::Result;
use serde::Deserialize;

use crate::analysis::signals::Signals;
use crate::config::settings::{self, UserSignal};
use crate::timeline::filter::Filter;
use crate::timeline::split::Split;

pub struct Options {
    pub filter: Filter,
    pub signals: Signals,
    pub split: Option<Split>,
    pub include_scratch: bool,
    pub include_subagents: bool,
    pub include_live: bool,
    /// The findings quote what the person keeps typing.
    pub include_words: bool,
}

/// Reads a file of `[[signal]]` tables.
pub fn parse_signals(toml: &str) -> Result<Vec<UserSignal>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct File {
        signal: Vec<UserSignal>,
    }
    Ok(settings::parse_toml::<File>(toml)?.signal)
}
