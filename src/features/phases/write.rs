//! Logging a phase. `sesslog log` and the `session_log` tool both come here.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::Serialize;

use crate::analysis::judge::{CheckHistory, Evidence, LOOKBACK, Verdict};
use crate::analysis::runs;
use crate::config::App;
use crate::features::fingerprint::Fingerprinter;
use crate::model::{Event, EventKind, Phase, SessionId};
use crate::store::log;
use crate::timeline::catalog::{self, Excluded};
use crate::timeline::current;
use crate::util::text;

#[derive(Default)]
pub struct Caller {
    /// The session that the host named. It overrides an id that the model gives.
    pub host_id: Option<SessionId>,
    pub given_id: Option<String>,
    pub agent_id: Option<String>,
    /// Whether the call comes from an excluded folder, where that is known.
    pub excluded: Option<bool>,
}

impl Caller {
    /// Whoever runs this process from a shell. `given_id` is the session that they named.
    pub fn in_shell(app: &App, given_id: Option<String>) -> Result<Self> {
        let given_id = given_id.filter(|id| !id.is_empty());
        let session = match current::session(app) {
            // Where it is unclear which host is the inner one, a named session settles it.
            Err(_) if given_id.is_some() => None,
            found => found?,
        };
        let exclusions = app.settings.policy.exclusions();
        let cwd = std::env::current_dir().ok();
        Ok(Self {
            host_id: session.as_ref().map(|session| session.id.clone()),
            given_id,
            agent_id: session.and_then(|session| session.agent_id),
            excluded: cwd.map(|cwd| exclusions.covers(&cwd.to_string_lossy())),
        })
    }
}

#[derive(Debug, Default, Serialize)]
pub struct LogResult {
    pub recorded: bool,
    pub session_id: Option<String>,
    pub claimed_id: Option<String>,
    pub evidence: Option<Verdict>,
    /// All of the above, in words for the model.
    pub message: String,
}

const HOW_TO_GET_AN_ID: &str = "The real id is on the `session_id:` line that sesslog adds \
    to the context, and `sesslog id` prints it. \
                                If there is none, the hooks are not running: see `sesslog doctor`.";

pub fn write(app: &App, caller: Caller, mut phase: Phase) -> Result<LogResult> {
    let unrecorded = || {
        Ok(LogResult {
            message: "Not recorded: the user's settings exclude this folder. Carry on.".into(),
            ..Default::default()
        })
    };
    if caller.excluded == Some(true) {
        return unrecorded();
    }
    let id = match (caller.host_id, caller.given_id) {
        (Some(id), given) => {
            phase.claimed_id = given
                .filter(|given| given != id.as_str())
                .or(phase.claimed_id);
            id
        }
        (None, Some(given)) => match SessionId::new(&given).filter(|id| catalog::is_known(app, id))
        {
            Some(id) => id,
            None => bail!(
                "nothing was logged: no host has announced a session {:?}. {HOW_TO_GET_AN_ID}",
                app.settings.policy.mask_within(&given, 80)
            ),
        },
        (None, None) => {
            bail!(
                "nothing was logged: the host named no session, and none was given. \
                 {HOW_TO_GET_AN_ID}"
            )
        }
    };
    // A session that has left no record may have left none because it is excluded.
    if !app.settings.policy.exclusions().is_empty()
        && let Err(error) = catalog::latest_part(app, &id, None, 0)
        && (error.is::<Excluded>() || caller.excluded.is_none() && !app.paths.state(&id).exists())
    {
        return unrecorded();
    }

    let fingerprinter = Fingerprinter {
        app,
        id: &id,
        agent_id: caller.agent_id.as_deref(),
    };
    let fingerprint = phase
        .claims_pass()
        .then(|| fingerprinter.for_logged_claim());
    let event = Event {
        agent_id: caller.agent_id,
        fingerprint: fingerprint.flatten().map(Box::new),
        ..Event::new(EventKind::Phase(phase.into()))
    };
    log::append(
        app,
        &id,
        vec![event.clone()],
        Instant::now() + Duration::from_secs(2),
    )?;
    // As the log has it, so that the reply repeats no secret.
    let Some(event) = app.settings.policy.load(event) else {
        return unrecorded();
    };
    let phase = event.phase().cloned().unwrap_or_default();
    let evidence = evidence_for(app, &id, &event);
    Ok(LogResult {
        recorded: true,
        message: message(&id, &phase, evidence.as_ref()),
        session_id: Some(id.to_string()),
        claimed_id: phase.claimed_id,
        evidence: evidence.map(|evidence| evidence.verdict),
    })
}

/// Reads the session back, so that the reply gives the verdict that `show` and `stats` will.
fn evidence_for(app: &App, id: &SessionId, written: &Event) -> Option<Evidence> {
    let phase = written.phase().filter(|phase| phase.claims_pass())?;
    let session = catalog::latest_part(app, id, None, LOOKBACK).ok()?;
    let same = |event: &Event| {
        event.agent_id == written.agent_id
            && event
                .phase()
                .is_some_and(|other| other.claims_pass() && other.label() == phase.label())
    };
    let index = session.events.iter().rposition(same)?;
    runs::evidence_by_event(&runs::of(
        &session,
        &CheckHistory::of(&session, &app.settings),
    ))
    .remove(&index)
}

fn message(id: &SessionId, phase: &Phase, evidence: Option<&Evidence>) -> String {
    let what = Some(text::line(&phase.describe(), 200))
        .filter(|what| !what.is_empty())
        .unwrap_or("a note".into());
    let mut message = format!("Logged {what} in session {id}.");
    if let Some(claimed) = &phase.claimed_id {
        message += &format!(
            " You gave {:?}, which is not this session's id; \
             it is kept as claimed_id. Leave the id out.",
            text::line(claimed, 80)
        );
    }
    if let Some(Evidence {
        verdict, reason, ..
    }) = evidence
    {
        message += &format!("\nEvidence: {verdict}: {reason}.");
        message += match verdict {
            Verdict::Contradicted => " Put it right and log again, or log fail.",
            Verdict::Stale => " Run it again before relying on it.",
            Verdict::Verified | Verdict::Unverified => "",
        };
    }
    message
}
