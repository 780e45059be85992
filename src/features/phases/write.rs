//! Logging a phase. `sesslog log` and the `session_log` tool both come here.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::analysis::judge::{Evidence, Verdict};
use crate::analysis::runs;
use crate::config::App;
use crate::facts::Facts;
use crate::facts::checks::LOOKBACK;
use crate::features::caller::Caller;
use crate::features::fingerprint::Fingerprinter;
use crate::model::{Event, EventKind, Phase, SessionId};
use crate::store::log;
use crate::timeline::Session;
use crate::timeline::{Hidden, catalog};
use crate::util::text;

#[derive(Debug, Default, Serialize)]
pub struct LogResult {
    pub recorded: bool,
    pub session_id: Option<String>,
    pub claimed_id: Option<String>,
    pub evidence: Option<Verdict>,
    /// All of the above, in words for the model.
    pub message: String,
}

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
    let id = caller.session(app).context("nothing was logged")?;
    phase.claimed_id = caller.wrong_id().or(phase.claimed_id);
    // A session that has left no record may have left none because it is excluded.
    if !app.settings.policy.exclusions().is_empty()
        && let Err(error) = catalog::latest_part(app, &id, None, 0)
        && (error.downcast_ref() == Some(&Hidden::Excluded)
            || caller.excluded.is_none() && !app.paths.state(&id).exists())
    {
        return unrecorded();
    }

    let fingerprinter = Fingerprinter {
        app,
        id: &id,
        agent_id: caller.agent_id.as_deref(),
    };
    let cwd = caller.context.as_ref().and_then(|it| it.cwd.as_deref());
    let taken = phase.claims_pass().then(|| fingerprinter.for_log(cwd));
    let taken = taken.unwrap_or_default();
    let event = Event {
        agent_id: caller.agent_id,
        context: caller.context.map(Box::new),
        fingerprint: taken.of_latest_check,
        folder_fingerprint: taken.of_folder,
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
    let same = |event: &Event| {
        event.agent_id == written.agent_id
            && event
                .phase()
                .is_some_and(|other| other.claims_pass() && other.label() == phase.label())
    };
    let evidence_in = |session: &Session| {
        let index = session.events.iter().rposition(same)?;
        runs::evidence_by_event(&runs::of(&Facts::of(session, &app.settings))).remove(&index)
    };
    let latest = catalog::latest_part(app, id, None, LOOKBACK).ok()?;
    let evidence = evidence_in(&latest)?;
    // The part that was not read may hold a failure that was never run again.
    if latest.is_partial && evidence.verdict == Verdict::Verified {
        return evidence_in(&catalog::by_id(app, id.as_str(), None).ok()?);
    }
    Some(evidence)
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
