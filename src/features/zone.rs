//! How full a recorded session's context is.

use serde::Serialize;

use super::guard::ContextLevel;
use crate::config::App;
use crate::model::SessionId;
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
    Report {
        compacted: session.compactions() > 0,
        level: ContextLevel::read(&context, &state.guard, &app.settings.guard),
    }
}
