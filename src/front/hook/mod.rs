//! `sesslog hook`: the hot path, run on every tool call. It never fails, and prints only what its event accepts.

mod handler;
mod input;
mod messages;
mod recorder;

use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::config::App;
use crate::config::Paths;
use crate::hosts::payload::Payload;
use crate::store::error_log;
use crate::util::json::Parser;
use crate::util::os;

/// All waiting, for input and for locks, ends this long after the start.
const PATIENCE: Duration = Duration::from_millis(700);

pub fn run() {
    let deadline = Instant::now() + PATIENCE;
    os::survive_file_size_limit();
    panic::set_hook(Box::new(|panic| {
        // A panic's message may quote the payload, so only its place is kept.
        if let (Ok(paths), Some(place)) = (Paths::from_environment(), panic.location()) {
            error_log::note(
                &paths,
                &format!(
                    "a bug in sesslog {}: panic at {place}",
                    env!("CARGO_PKG_VERSION")
                ),
            );
        }
    }));
    let _ = panic::catch_unwind(AssertUnwindSafe(|| {
        if let Ok(app) = Paths::from_environment().map(App::new)
            && let Err(error) = respond(&app, deadline)
        {
            error_log::note(&app.paths, &format!("{error:#}"));
        }
    }));
}

fn respond(app: &App, deadline: Instant) -> Result<()> {
    let mut parser = Parser::default();
    let bytes = input::read(&mut parser, deadline)?;
    let payload = Payload::read(parser.root(&bytes), &app.settings)?;
    let event_name = payload.event_name;
    if let Some(reply) = handler::handle(app, payload, deadline).render(event_name) {
        writeln!(std::io::stdout(), "{reply}")?;
    }
    Ok(())
}
