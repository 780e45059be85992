//! Noting a gap in the session whose hook got no whole payload.

use std::time::Instant;

use anyhow::Result;

use super::activity::process_of;
use crate::config::App;
use crate::hosts::{self, Host};
use crate::model::{Event, EventKind, SessionId};
use crate::store::activity::Stage;
use crate::store::log;
use crate::store::state::State;

/// `part` is what arrived of the payload, and `flag` the value of `--host`.
pub fn note_lost(app: &App, part: &[u8], flag: Option<&str>, deadline: Instant) -> Result<()> {
    let id = hosts::session_named_in(part).or_else(|| {
        let mut senders = hosts::ALL
            .into_iter()
            .filter(|host| flag.is_none_or(|flag| flag == host.info.name));
        senders.find_map(|host| session_of_hook(app, host))
    });
    // A session with no log may be an excluded one.
    if let Some(id) = id.filter(|id| app.paths.log(id).is_file()) {
        let lost = Event::new(EventKind::Lost { count: Some(1) });
        log::append(app, &id, vec![lost], deadline)?;
    }
    Ok(())
}

/// The one live session of the process that ran this hook, or else the one in its environment.
fn session_of_hook(app: &App, host: &Host) -> Option<SessionId> {
    let of_process = process_of(host).and_then(|process| {
        let mut live = State::ids(&app.paths).filter(|id| {
            let activity = State::peek(&app.paths, id).activity;
            activity.stage != Stage::Ended && activity.process.as_ref() == Some(&process)
        });
        live.next().filter(|_| live.next().is_none())
    });
    of_process.or_else(|| Some(host.shell?.session(&app.paths)?.id))
}
