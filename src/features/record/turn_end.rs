//! Checking what the main agent claims at the end of its turn.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::messages;
use crate::analysis::claims;
use crate::analysis::judge::Verdict;
use crate::config::App;
use crate::config::settings::AtStop;
use crate::english;
use crate::facts::Facts;
use crate::facts::checks::LOOKBACK;
use crate::hosts::{HookEvent, HookInput, Reply};
use crate::model::{ClosingClaim, Event, SessionId};
use crate::store::activity::Stage;
use crate::store::error_log::or_note;
use crate::store::state::StateFile;
use crate::timeline::catalog;
use crate::util::time::Time;

const TIME_FOR_LOCK: Duration = Duration::from_millis(200);

/// The claims to log and judge. A subagent's are left alone: sent back, it would lose its report.
pub fn claims_in(app: &App, input: &HookInput) -> Vec<ClosingClaim> {
    let is_checked = input.agent_id.is_none() && app.settings.claims.at_stop != AtStop::Off;
    match &input.event {
        HookEvent::Stop {
            message: Some(message),
            ..
        } if is_checked => english::claims::find(message),
        _ => Vec::new(),
    }
}

/// A stop that makes a claim.
pub struct TurnEnd<'a> {
    pub app: &'a App,
    pub id: &'a SessionId,
    pub turn: Option<String>,
    /// A time just before the stop was logged.
    pub began: Time,
}

impl TurnEnd<'_> {
    /// The reply to the turn's end. This reads the session and opens its state, so the session's
    /// locks must have been released.
    pub fn reply(&self, transcript: Option<&str>) -> Reply {
        let Some(fact) = self.contradiction(transcript) else {
            return Reply::Silence;
        };
        let sends_back = self.app.settings.claims.at_stop == AtStop::SendBack
            && or_note(&self.app.paths, self.take_send_back()) == Some(true);
        if sends_back {
            Reply::SendBack(messages::send_back(&fact))
        } else {
            Reply::Notice(messages::notice(&fact, self.id))
        }
    }

    /// Reads the session back, so that the verdict is the one that `sesslog claims` will give.
    fn contradiction(&self, transcript: Option<&str>) -> Option<String> {
        let session = catalog::latest_part(self.app, self.id, transcript, LOOKBACK).ok()?;
        // If this stop could not be logged, an earlier one must not be judged in its place.
        let is_this_stop =
            |event: &Event| event.ts >= Some(self.began) && !event.claims().is_empty();
        let index = session.events.iter().rposition(is_this_stop)?;
        let facts = Facts::of(&session, &self.app.settings);
        let judged = claims::at(&facts, index);
        let first = judged
            .iter()
            .find(|judged| judged.evidence.verdict == Verdict::Contradicted)?;
        Some(messages::contradiction(first.claim, &first.evidence.reason))
    }

    /// Uses up the turn's one send-back. True only once that is on record: some hosts would go on
    /// obeying for ever.
    fn take_send_back(&self) -> Result<bool> {
        let deadline = Instant::now() + TIME_FOR_LOCK;
        let (file, mut state) = StateFile::open(&self.app.paths, self.id, deadline)?;
        let this_turn = Some(self.turn.clone().unwrap_or_default());
        if !file.locked || state.sent_back_in == this_turn {
            return Ok(false);
        }
        state.sent_back_in = this_turn;
        // The turn goes on after all.
        state.turn.clone_from(&self.turn);
        state.activity.enter(Stage::InTurn);
        file.save(&state)?;
        Ok(true)
    }
}
