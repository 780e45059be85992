//! The context guard: how full the model's context is, and what to say or refuse because of it.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::config::settings::Guard;
use crate::hosts::{self, reply::Reply};
use crate::model::{Context, HostId, ToolCall};
use crate::util::string_enum;
use crate::util::text::amount;

string_enum! {
    /// From better to worse.
    #[derive(Default)]
    pub enum Zone { Unknown, #[default] Smart, Acceptable, Dumb }
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct ContextLevel {
    pub zone: Zone,
    pub tokens: Option<u64>,
    pub window: Option<u64>,
}

/// What the guard remembers between hooks.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GuardState {
    zone: Zone,
    grace_used: u32,
    /// The transcript's length at the last compaction. What stands before it describes a context that is gone.
    floor: u64,
}

impl ContextLevel {
    pub fn read(context: &Context, memory: &GuardState, limits: &Guard) -> Self {
        let host = context.host.unwrap_or(HostId::Claude);
        let reading = context
            .transcript_path
            .as_ref()
            .map(|path| hosts::context_usage(host, Path::new(path), memory.floor))
            .unwrap_or_default();
        let window = context.context_window.or(reading.window).or(limits.window);
        Self {
            zone: zone(reading.tokens, window, limits),
            tokens: reading.tokens,
            window,
        }
    }

    /// "120k of 200k tokens, 60%".
    pub fn fill(&self) -> Option<String> {
        let (tokens, window) = self
            .tokens
            .zip(self.window)
            .filter(|_| self.zone != Zone::Unknown)?;
        Some(format!(
            "{} of {} tokens, {}%",
            amount(tokens),
            amount(window),
            tokens * 100 / window
        ))
    }
}

/// The worse of the share of the window and the count itself: quality falls with length even in a large window.
fn zone(tokens: Option<u64>, window: Option<u64>, limits: &Guard) -> Zone {
    let plausible = |&(tokens, window): &(u64, u64)| {
        (1..=window).contains(&tokens) && (1_000..=1_000_000_000).contains(&window)
    };
    let Some((tokens, window)) = tokens.zip(window).filter(plausible) else {
        return Zone::Unknown;
    };
    let by = |[smart, acceptable]: [u64; 2]| match tokens {
        _ if tokens <= smart => Zone::Smart,
        _ if tokens <= acceptable => Zone::Acceptable,
        _ => Zone::Dumb,
    };
    let by_count = match window {
        1_000_000.. => by(limits.tokens_1m),
        200_000.. => by(limits.tokens),
        _ => Zone::Smart,
    };
    by(limits
        .percent
        .map(|percent| window.saturating_mul(percent) / 100))
    .max(by_count)
}

impl GuardState {
    pub fn after_compaction(context: &Context) -> Self {
        let length = context
            .transcript_path
            .as_ref()
            .and_then(|path| std::fs::metadata(path).ok())
            .map_or(0, |file| file.len());
        Self {
            floor: length,
            ..Self::default()
        }
    }

    /// Speaks once for each move into a worse zone.
    ///
    /// The options go to the person. A model that is handed a menu stops work to pick from it.
    pub fn announce(&mut self, level: ContextLevel) -> Option<(String, String)> {
        let (fill, zone) = (level.fill()?, level.zone);
        if zone < Zone::Dumb {
            self.grace_used = 0;
        }
        let options = match zone {
            _ if zone <= std::mem::replace(&mut self.zone, zone) => return None,
            Zone::Dumb => {
                "Answers get worse from here. Save a handoff (the handoff skill) and /clear, or /compact."
            }
            _ => {
                "Fine for finishing this task. Before a new one, /clear, save a handoff (the handoff skill) or /compact."
            }
        };
        let model = format!(
            "sesslog: the context is at {fill} ({zone} zone); the user has been told, so carry on with the task."
        );
        Some((
            model,
            format!("sesslog: context is in the {zone} zone ({fill}). {options}"),
        ))
    }

    /// Blocking mode. Only new work is refused, so reading, shell commands, skills and a handoff always pass.
    pub fn gate(&mut self, tool: &ToolCall, context: &Context, limits: &Guard) -> Option<Reply> {
        if !(limits.enabled && limits.block && (tool.is_editor() || tool.starts_agent())) {
            return None;
        }
        let level = ContextLevel::read(context, self, limits);
        let fill = level.fill()?;
        self.grace_used = if level.zone == Zone::Dumb {
            self.grace_used.saturating_add(1)
        } else {
            0
        };
        (self.grace_used > limits.grace_calls).then(|| {
            Reply::Deny(format!(
                "sesslog: the context is in the dumb zone ({fill}) and the user's blocking mode allows no more edits or new \
                 agents. Save a handoff (the handoff skill, or `sesslog handoff save`) and ask the user to /clear or /compact."
            ))
        })
    }
}

#[test]
fn the_zone_is_the_worse_of_share_and_count() {
    use Zone::*;
    for (tokens, window, expected) in [
        (100_000, 200_000, Smart),
        (100_001, 200_000, Acceptable),
        (150_001, 200_000, Dumb),
        (161_000, 400_000, Dumb),
        (199_000, 1_000_000, Smart),
        (401_000, 1_000_000, Dumb),
        (70_000, 128_000, Acceptable),
        (0, 200_000, Unknown),
        (250_000, 200_000, Unknown),
    ] {
        assert_eq!(
            zone(Some(tokens), Some(window), &Guard::default()),
            expected,
            "{tokens} of {window}"
        );
    }
    assert_eq!(zone(Some(5), None, &Guard::default()), Unknown);
}
