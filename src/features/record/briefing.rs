//! The id line and what goes with it: when the main agent is owed them, and their text.

use std::path::Path;

use super::messages;
use crate::config::App;
use crate::features::handoff::checkpoint;
use crate::features::handoff::document::storage;
use crate::hosts::{IdDelivery, Plugin, Reply};
use crate::model::{Context, SessionId, StartSource};
use crate::store::activity::Seat;
use crate::store::error_log::or_note;

pub struct Briefing<'a> {
    pub app: &'a App,
    pub plugin: &'static Plugin,
    pub id: &'a SessionId,
    pub context: Context,
    pub seat: Seat,
    /// What gave the model a context without the id line.
    pub cause: StartSource,
}

impl Briefing<'_> {
    /// The reply to a start. The person hears of a waiting handoff before they type, in any host.
    pub fn at_start(&self) -> Reply {
        let (model, person) = self.texts();
        match self.plugin.id_delivery {
            IdDelivery::WithPrompt => person.map_or(Reply::Silence, Reply::Notice),
            _ => Reply::Context { model, person },
        }
    }

    /// Puts the briefing before the reply to a prompt or a call. It may read the session, so the
    /// session's locks must have been released.
    pub fn ahead_of(&self, reply: Reply) -> Reply {
        // Such a host need not announce a compaction, but its transcript keeps what came before.
        if self.cause == StartSource::Compact && self.plugin.id_delivery == IdDelivery::WithPrompt {
            let transcript = self.context.transcript_path.as_deref();
            let saved = checkpoint::save(self.app, self.id, transcript);
            or_note(&self.app.paths, saved);
        }
        let (briefing, _) = self.texts();
        match reply {
            Reply::Context { model, person } => Reply::Context {
                model: format!("{briefing}\n{model}"),
                person,
            },
            _ => Reply::to_model(briefing),
        }
    }

    /// The briefing for the model, and the line for the person.
    fn texts(&self) -> (String, Option<String>) {
        let id_line = messages::id_line(self.id, self.plugin);
        let (more, person) = match (self.cause, &self.context.cwd) {
            (StartSource::Startup | StartSource::Clear, Some(cwd)) => {
                let repository = self.context.repository.as_ref().unwrap_or(cwd);
                let offer = storage::offer(self.app, repository, Path::new(cwd), &self.seat);
                offer.map(|offer| (offer.to_model, offer.to_person)).unzip()
            }
            (StartSource::Compact, _) => {
                let recalled = checkpoint::recall(self.app, self.id, id_line.len() + 1);
                (recalled, None)
            }
            _ => (None, None),
        };
        let lines: Vec<_> = [id_line].into_iter().chain(more).collect();
        (lines.join("\n"), person)
    }
}
