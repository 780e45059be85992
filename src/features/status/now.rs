//! A session's state at this moment, from what its hooks left.

use std::path::Path;

use serde::Serialize;

use crate::hosts;
use crate::model::{Pause, ToolCall, ToolKind};
use crate::privacy::Policy;
use crate::store::activity::Stage;
use crate::store::state::State;
use crate::util::time::Time;
use crate::util::{string_enum, text};

const LONGEST_LABEL: usize = 400;
/// The bytes at a transcript's end in which the end of a turn is looked for.
const TRANSCRIPT_TAIL: u64 = 256 << 10;

string_enum! {
    /// The states that need the person most come first.
    pub enum SessionState { NeedsPermission, Waiting, Working, Lost, Ended }
}

impl SessionState {
    pub fn is_live(self) -> bool {
        !matches!(self, Self::Lost | Self::Ended)
    }
}

#[derive(Debug, Serialize)]
pub struct Now {
    pub state: SessionState,
    /// When the state began. For a lost session, when it was last heard from.
    pub since: Time,
    /// Why it is waiting.
    pub cause: Option<Pause>,
    /// The call that is running, or that needs permission.
    pub call: Option<String>,
    pub question: Option<String>,
    /// The work that goes on, its own turn having ended.
    pub background: Vec<String>,
}

impl Now {
    pub fn new(state: SessionState, since: Time) -> Self {
        Self {
            state,
            since,
            cause: None,
            call: None,
            question: None,
            background: Vec::new(),
        }
    }

    /// What a session that may be running does. `None` if no hook has said what it does.
    pub fn of(state: &State, policy: &Policy) -> Option<Self> {
        let activity = &state.activity;
        let host = state.context.host.as_ref();
        let label = |call: &ToolCall| shown(call, policy, ToolCall::label);
        let working = Self::new(SessionState::Working, activity.since);
        Some(match (activity.stage, activity.requests.first()) {
            (Stage::Ended, _) => Self::new(SessionState::Ended, activity.since),
            (_, Some(request)) => {
                let mut now = Self::new(SessionState::NeedsPermission, request.at);
                match request.call.as_deref() {
                    Some(call) if hosts::tool_kind(host, &call.name) == ToolKind::Question => {
                        now.question = shown(call, policy, |call| {
                            call.target.clone().unwrap_or_else(|| call.name.clone())
                        });
                    }
                    call => now.call = call.and_then(label),
                }
                now
            }
            (Stage::Unknown, _) => return None,
            (Stage::InTurn, _) => {
                // Calls that never ended stay open, so the latest is the one to trust.
                let own = state
                    .open_calls
                    .iter()
                    .rfind(|open| open.agent_id.is_none());
                Self {
                    call: own.and_then(|open| label(&open.call)),
                    ..working
                }
            }
            (Stage::Paused(Pause::ApiError), _) => Self {
                cause: Some(Pause::ApiError),
                ..Self::new(SessionState::Waiting, activity.since)
            },
            (Stage::Paused(cause), _) => {
                let tasks = activity.background.iter();
                let background = tasks.filter_map(|task| label(task)).collect();
                if activity.background.is_empty() || activity.has_asked {
                    Self {
                        cause: Some(cause),
                        background,
                        ..Self::new(SessionState::Waiting, activity.since)
                    }
                } else {
                    Self {
                        background,
                        ..working
                    }
                }
            }
        })
    }
}

/// A stored call is masked again, since the user may have added a pattern.
fn shown(call: &ToolCall, policy: &Policy, words: fn(&ToolCall) -> String) -> Option<String> {
    let call = policy.load(call.clone())?;
    Some(text::line(&words(&call), LONGEST_LABEL))
}

/// Some hosts fire no hook when an interrupt or an error ends a turn. Their transcripts show it.
pub fn catch_up(state: &mut State, transcript: &Path) {
    let activity = &mut state.activity;
    if activity.stage == Stage::InTurn
        && let Some(host) = state.context.host.as_ref().and_then(hosts::by_id)
        && let Ok(file) = transcript.metadata()
        && let Some((why, at)) = host
            .transcripts
            .cut_short(transcript, file.len().saturating_sub(TRANSCRIPT_TAIL))
        && at >= activity.since
    {
        activity.pause(why, at);
    }
}
