//! Finding where a session went wrong, from what was recorded then. Today's files never stand in for it.

pub mod boundaries;
pub mod changes;
pub mod cohort;
pub mod lifecycle;
pub mod preserve;

use serde::Serialize;

use crate::base::text;
use crate::event::{Event, Kind, Origin};
use crate::evidence::Ledger;
use crate::gaps;
use crate::session::Session;
use crate::settings::App;
use boundaries::Boundary;
use changes::Change;

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub session_id: String,
    /// Leads, not findings.
    pub boundaries: Vec<Boundary>,
    pub changes: Vec<Change>,
    /// How many of the files that were in scope are the same now.
    pub unchanged: usize,
    pub unknowns: Vec<String>,
    /// For the user to run. sesslog never does.
    pub fork_command: Option<String>,
}

/// A place in the record.
#[derive(Debug, Clone, Serialize)]
pub struct Pointer {
    /// The event's number in the timeline.
    pub event: usize,
    pub text: String,
    pub origin: Option<Origin>,
}

impl Pointer {
    fn to(session: &Session, index: usize) -> Self {
        let event = &session.events[index];
        Self { event: index + 1, text: text::line(&event.describe(), 200), origin: event.origin.clone() }
    }
}

pub fn diagnose(app: &App, session: &Session) -> Diagnosis {
    let comparison = changes::compare(app, session);
    let mut unknowns = unknowns(session);
    unknowns.extend(comparison.unknowns);
    Diagnosis {
        session_id: session.id.clone(),
        boundaries: boundaries::find(session, &Ledger::of(session, &app.settings)),
        changes: comparison.changes,
        unchanged: comparison.unchanged,
        unknowns,
        fork_command: session.context.host.map(|host| host.fork_command(&session.id)),
    }
}

fn unknowns(session: &Session) -> Vec<String> {
    let context = &session.context;
    let commit =
        session.events.iter().any(|event| matches!(event.kind, Kind::SessionStart { commit: Some(_), .. }));
    let known = [
        ("host version", context.host_version.is_some()),
        ("model", context.model.is_some()),
        ("directory", context.cwd.is_some()),
        ("commit", commit),
    ];
    let unrecorded: Vec<_> = known.into_iter().filter(|(_, known)| !known).map(|(name, _)| name).collect();
    let wordless = session.events.iter().any(|event| Event::is_request(event) && event.request().is_none());
    let notes = [
        (session.transcript.is_none(), "There is no transcript: the model's words, tool output and token use are unknown, and the host cannot fork the session.".into()),
        (wordless, "Only metadata was recorded, so prompts and commands are unknown.".into()),
        (!unrecorded.is_empty(), format!("Not recorded: {}.", unrecorded.join(", "))),
        (!session.health.unknown_records.is_empty(), format!("Not understood: {}.", session.health.phrases().join(", "))),
    ];
    let notes = notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note);
    notes
        .chain(gaps::record_flaws(session).into_iter().map(|flaw| format!("In the record: {}.", flaw.text)))
        .collect()
}
