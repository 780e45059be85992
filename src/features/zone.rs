//! How full a recorded session's context is.

use serde::Serialize;

use super::guard::ContextLevel;
use crate::config::App;
use crate::model::{SessionId, Zone};
use crate::store::state::State;
use crate::timeline::Session;

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub level: ContextLevel,
    pub compacted: bool,
}

pub fn report(app: &App, session: &Session) -> Report {
    let state = SessionId::new(&session.id)
        .map(|id| State::peek(&app.paths, &id))
        .unwrap_or_default();
    let mut context = session.latest_context();
    context.transcript_path = session
        .transcript
        .as_ref()
        .map(|path| path.to_string_lossy().into_owned());
    let compacted = session.compactions() > 0;
    let mut level = ContextLevel::read(&context, &state.guard, &app.settings.guard);
    // A compaction frees room, but the model is left with a summary of what it knew.
    if compacted && level.zone == Zone::Smart {
        level.zone = Zone::Acceptable;
    }
    Report { level, compacted }
}
