use super::prelude::*;
use crate::features::guard::ContextLevel;
use crate::model::SessionId;
use crate::store::state::State;

/// How full a session's context is
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let session = self.session.load(app)?;
        let state = SessionId::new(&session.id)
            .map(|id| State::peek(&app.paths, &id))
            .unwrap_or_default();
        let mut context = session.latest_context();
        context.transcript_path = session
            .transcript
            .as_ref()
            .map(|path| path.to_string_lossy().into_owned());
        let (level, compacted) = (
            ContextLevel::read(&context, &state.guard, &app.settings.guard),
            session.compactions() > 0,
        );
        out.report(&serde_json::json!({ "zone": level.zone, "tokens": level.tokens, "window": level.window, "compacted": compacted }), |out, _| {
            let why = match (level.tokens, level.window) {
                (None, _) if session.transcript.is_none() => "there is no transcript".into(),
                (None, _) => "the transcript has no current token count".into(),
                (Some(tokens), None) => format!("{} tokens, but the host did not report its window; set guard.window", text::amount(tokens)),
                (Some(tokens), Some(window)) => level.fill().unwrap_or(format!("{tokens} tokens in a window of {window} is not plausible")),
            };
            say!(out, "{}: {why}", level.zone)?;
            if compacted {
                say!(out, "The session was compacted, so its evidence is degraded: the model no longer holds all of it.")?;
            }
            Ok(())
        })
    }
}
