//! What the person or the model is told when the main agent ends its turn.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::turn_report::TurnReport;
use crate::config::App;
use crate::config::settings::AtStop;
use crate::english;
use crate::facts::Facts;
use crate::facts::checks::LOOKBACK;
use crate::hosts::{HookEvent, HookInput, Reply};
use crate::model::{ClosingClaim, Event, SessionId};
use crate::store::activity::Stage;
use crate::store::error_log::or_note;
use crate::store::state::{State, StateFile};
use crate::timeline::catalog;
use crate::util::time::Time;

const TIME_FOR_LOCK: Duration = Duration::from_millis(200);

/// The claims of a closing message or of a subagent's report.
pub fn claims_in(app: &App, input: &HookInput) -> Vec<ClosingClaim> {
    let message = match &input.event {
        _ if app.settings.claims.at_stop == AtStop::Off => None,
        HookEvent::Stop { message, .. } if input.agent_id.is_none() => message.as_deref(),
        HookEvent::AgentStop { report } => report.as_deref(),
        _ => None,
    };
    message.map(english::claims::find).unwrap_or_default()
}

/// A stop of the main agent. A subagent is never sent back, as its parent would lose its report.
pub struct TurnEnd<'a> {
    pub app: &'a App,
    pub id: &'a SessionId,
    pub turn: Option<String>,
    /// A time just before the stop was logged.
    pub began: Time,
}

impl TurnEnd<'_> {
    /// This reads the session and opens its state, so the session's locks must have been released.
    pub fn reply(&self, has_results: bool, transcript: Option<&str>) -> Reply {
        let settings = &self.app.settings.claims;
        let may_tell = has_results && settings.at_stop != AtStop::Off;
        if !may_tell && settings.require.is_empty() {
            return Reply::Silence;
        }
        self.judge(transcript).unwrap_or(Reply::Silence)
    }

    /// Reads the session back, so that the verdict is the one that `sesslog claims` will give.
    fn judge(&self, transcript: Option<&str>) -> Option<Reply> {
        let session = catalog::latest_part(self.app, self.id, transcript, LOOKBACK).ok()?;
        // If this stop could not be logged, an earlier one must not be judged in its place.
        let is_this_stop = |event: &Event| event.ts >= Some(self.began) && event.ends_turn();
        let index = session.events.iter().rposition(is_this_stop)?;
        let facts = Facts::of(&session, &self.app.settings);
        let report = TurnReport::at(self.app, &facts, index);
        if let Some(reason) = report.send_back()
            && or_note(
                &self.app.paths,
                self.change_state(|it| self.take_send_back(it)),
            ) == Some(true)
        {
            return Some(Reply::SendBack(reason));
        }
        let swap = |state: &mut State| std::mem::replace(&mut state.told, report.keys());
        let told = or_note(&self.app.paths, self.change_state(swap)).unwrap_or_default();
        report.notice(&told).map(Reply::Notice)
    }

    /// Uses up the turn's one send-back. Some hosts would go on obeying for ever.
    fn take_send_back(&self, state: &mut State) -> bool {
        let this_turn = Some(self.turn.clone().unwrap_or_default());
        if state.sent_back_in == this_turn {
            return false;
        }
        state.sent_back_in = this_turn;
        // The turn goes on after all, and its next stop has still to tell the person.
        state.turn.clone_from(&self.turn);
        state.activity.enter(Stage::InTurn);
        state.has_results = true;
        true
    }

    /// Gives what `change` returns, once the change is on record.
    fn change_state<T>(&self, change: impl FnOnce(&mut State) -> T) -> Result<T> {
        let deadline = Instant::now() + TIME_FOR_LOCK;
        let (file, mut state) = StateFile::open(&self.app.paths, self.id, deadline)?;
        anyhow::ensure!(file.locked, "the session's state is locked");
        let result = change(&mut state);
        file.save(&state)?;
        Ok(result)
    }
}
