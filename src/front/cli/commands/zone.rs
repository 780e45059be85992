use super::prelude::*;
use crate::features::guard::ContextLevel;
use crate::features::zone;
use crate::timeline::Session;

/// How full a session's context is
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let session = self.session.load(app)?;
        let report = zone::report(app, &session);
        if out.json {
            return out.document(&report);
        }
        say!(
            out,
            "{}: {}",
            report.level.zone,
            reason(&report.level, &session)
        )?;
        if let Some(whole) = report.level.model_window {
            let whole = text::amount(whole);
            say!(
                out,
                "The model holds {whole} tokens, but the host compacts before that."
            )?;
        }
        if report.compacted {
            say!(
                out,
                "The session was compacted, so its evidence is degraded: \
                 the model no longer holds all of it, and the zone is acceptable at best."
            )?;
        }
        Ok(())
    }
}

fn reason(level: &ContextLevel, session: &Session) -> String {
    match (level.tokens, level.window) {
        (None, _) if session.transcript.is_none() => "there is no transcript".into(),
        (None, _) => "the transcript has no current token count".into(),
        (Some(tokens), None) => format!(
            "{} tokens, but the host did not report its window; set guard.window",
            text::amount(tokens)
        ),
        (Some(tokens), Some(window)) => level.fill().unwrap_or(format!(
            "{tokens} tokens in a window of {window} is not plausible"
        )),
    }
}
