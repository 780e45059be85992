//! Finding where a session went wrong, from what was recorded at the time.

pub mod changes;
pub mod cohort;
pub mod exchanges;
pub mod lifecycle;
pub mod preserve;

use serde::Serialize;

use crate::analysis::leads::{self, Lead};
use crate::analysis::record_flaws;
use crate::config::App;
use crate::facts::Facts;
use crate::model::EventKind;
use crate::timeline::Session;
use changes::Change;

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub session_id: String,
    /// Where it may have gone wrong, strongest first. These are leads to check, not findings.
    pub boundaries: Vec<Lead>,
    pub changes: Vec<Change>,
    /// How many of the files that were in scope are the same now.
    pub unchanged: usize,
    pub unknowns: Vec<String>,
    /// A command for the user to run. sesslog never does.
    pub fork_command: Option<String>,
}

pub fn diagnose(app: &App, session: &Session) -> Diagnosis {
    let comparison = changes::compare(app, session);
    let mut unknowns = unknowns(session);
    unknowns.extend(comparison.unknowns);
    Diagnosis {
        session_id: session.id.clone(),
        boundaries: leads::find(&Facts::of(session, &app.settings)),
        changes: comparison.changes,
        unchanged: comparison.unchanged,
        unknowns,
        fork_command: session
            .context
            .host
            .as_ref()
            .and_then(crate::hosts::by_id)
            .and_then(|host| {
                let transcript = session.transcript.as_ref();
                let argument =
                    transcript.map(|path| host.transcripts.session_argument(&session.id, path));
                let fork = host.info.commands.fork?;
                Some(fork(&crate::shell::quote(argument.unwrap_or(&session.id))))
            }),
    }
}

fn unknowns(session: &Session) -> Vec<String> {
    let context = &session.context;
    let commit = session.events.iter().any(|event| {
        matches!(
            event.kind,
            EventKind::SessionStart {
                commit: Some(_),
                ..
            }
        )
    });
    let known = [
        ("host version", context.host_version.is_some()),
        ("model", context.model.is_some()),
        ("directory", context.cwd.is_some()),
        ("commit", commit),
    ];
    let unrecorded: Vec<_> = known
        .into_iter()
        .filter(|(_, known)| !known)
        .map(|(name, _)| name)
        .collect();
    let lacks_prompt_text = session
        .events
        .iter()
        .any(|event| event.is_request() && event.request().is_none());
    let mut notes = Vec::new();
    if let Some(host) = &context.host
        && crate::hosts::by_id(host).is_none()
    {
        notes.push(format!(
            "The host {:?} is not recognised, so only sesslog's own log was read.",
            host.as_str()
        ));
    }
    if session.transcript.is_none() {
        notes.push(
            "There is no transcript: the model's words, tool output and token use are unknown, \
             and the host cannot fork the session."
                .into(),
        );
    }
    if lacks_prompt_text {
        notes.push("Only metadata was recorded, so prompts and commands are unknown.".into());
    }
    if !unrecorded.is_empty() {
        notes.push(format!("Not recorded: {}.", unrecorded.join(", ")));
    }
    if !session.problems.unknown_records.is_empty() {
        let problems = session.problems.phrases().join(", ");
        notes.push(format!("Not understood: {problems}."));
    }
    for flaw in record_flaws::of(session) {
        notes.push(format!("In the record: {}.", flaw.text));
    }
    notes
}
