//! The context guard: how full the model's context is, and what to say or refuse because of it.

use std::path::Path;

use serde::Serialize;

use crate::config::settings::Guard;
use crate::hosts;
use crate::model::{Context, ContextUsage, ToolCall, Zone};
use crate::store::state::GuardState;
use crate::util::text::amount;

#[derive(Debug, Clone, Copy, Serialize)]
pub struct ContextLevel {
    pub zone: Zone,
    pub tokens: Option<u64>,
    /// The window that the host lets the context fill before it compacts.
    pub window: Option<u64>,
    /// The model's own window, if that is larger.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_window: Option<u64>,
}

impl ContextLevel {
    pub fn read(context: &Context, memory: &GuardState, limits: &Guard) -> Self {
        let host = context.host.as_ref().and_then(hosts::by_id);
        let reading = host
            .zip(context.transcript_path.as_ref())
            .map(|(host, path)| {
                host.transcripts
                    .context_usage(Path::new(path), memory.floor)
            })
            .unwrap_or_default();
        Self::of(&reading, context, limits)
    }

    pub fn of(reading: &ContextUsage, context: &Context, limits: &Guard) -> Self {
        let host = context.host.as_ref().and_then(hosts::by_id);
        let model_window = context.context_window.or(reading.window).or(limits.window);
        let window = model_window.map(|whole| {
            let by_default = host.map(|host| (host.info.compaction_window)(whole));
            // A context that has grown past that point shows that the host does not compact there.
            let holds = |window: &u64| *window < whole && reading.tokens <= Some(*window);
            limits
                .compacts_at
                .or(by_default)
                .filter(holds)
                .unwrap_or(whole)
        });
        Self {
            zone: zone(reading.tokens, window, model_window, limits),
            tokens: reading.tokens,
            window,
            model_window: model_window.filter(|_| model_window != window),
        }
    }

    /// The share of the window that is used. `None` unless the figures are plausible.
    pub fn percent(&self) -> Option<u64> {
        let (tokens, window) = self.tokens.zip(self.window)?;
        (self.zone != Zone::Unknown).then(|| tokens * 100 / window)
    }

    /// "120k of 200k tokens, 60%".
    pub fn fill(&self) -> Option<String> {
        let (tokens, window) = (amount(self.tokens?), amount(self.window?));
        Some(format!("{tokens} of {window} tokens, {}%", self.percent()?))
    }
}

/// Goes by the share of the window or by the count itself, whichever is worse. Quality falls with
/// length even in a large window.
fn zone(
    tokens: Option<u64>,
    window: Option<u64>,
    model_window: Option<u64>,
    limits: &Guard,
) -> Zone {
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
    let by_count = match model_window.unwrap_or(window) {
        1_000_000.. => by(limits.tokens_1m),
        200_000.. => by(limits.tokens),
        _ => Zone::Smart,
    };
    by(limits
        .percent
        .map(|percent| window.saturating_mul(percent) / 100))
    .max(by_count)
}

/// The guard's state after a compaction, which empties the context.
pub fn after_compaction(context: &Context) -> GuardState {
    let transcript = context
        .transcript_path
        .as_ref()
        .and_then(|path| std::fs::metadata(path).ok());
    GuardState {
        floor: transcript.map_or(0, |file| file.len()),
        ..GuardState::default()
    }
}

pub struct Warning {
    pub to_model: String,
    pub to_person: String,
}

/// Warns once for each move into a worse zone.
///
/// The options go to the person only. A model that is handed a menu stops work to pick from it.
pub fn warn(state: &mut GuardState, level: ContextLevel) -> Option<Warning> {
    const WHEN_DUMB: &str = "Answers get worse from here. \
        Save a handoff (the handoff skill) and /clear, or /compact.";
    const WHEN_ACCEPTABLE: &str = "Fine for finishing this task. \
        Before a new one, /clear, save a handoff (the handoff skill) or /compact.";
    let fill = level.fill()?;
    let zone = level.zone;
    if zone < Zone::Dumb {
        state.grace_used = 0;
    }
    let previous = std::mem::replace(&mut state.zone, zone);
    if zone <= previous {
        return None;
    }
    let options = if zone == Zone::Dumb {
        WHEN_DUMB
    } else {
        WHEN_ACCEPTABLE
    };
    Some(Warning {
        to_model: format!(
            "sesslog: the context is at {fill} ({zone} zone); \
             the user has been told, so carry on with the task."
        ),
        to_person: format!("sesslog: context is in the {zone} zone ({fill}). {options}"),
    })
}

/// In blocking mode, the reason to refuse a call.
///
/// Only new work is refused, so reading, shell commands, skills and a handoff always pass.
pub fn refusal(
    state: &mut GuardState,
    call: &ToolCall,
    context: &Context,
    limits: &Guard,
) -> Option<String> {
    if !(limits.enabled && limits.block && (call.is_editor() || call.starts_agent())) {
        return None;
    }
    let level = ContextLevel::read(context, state, limits);
    let fill = level.fill()?;
    state.grace_used = if level.zone == Zone::Dumb {
        state.grace_used.saturating_add(1)
    } else {
        0
    };
    (state.grace_used > limits.grace_calls).then(|| {
        format!(
            "sesslog: the context is in the dumb zone ({fill}) and the user's blocking mode \
             allows no more edits or new agents. Save a handoff (the handoff skill, or \
             `sesslog handoff save`) and ask the user to /clear or /compact."
        )
    })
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
            zone(Some(tokens), Some(window), None, &Guard::default()),
            expected,
            "{tokens} of {window}"
        );
    }
    assert_eq!(zone(Some(5), None, None, &Guard::default()), Unknown);
}
