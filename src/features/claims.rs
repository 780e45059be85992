//! What agents claimed at the end of their turns, and whether it held.

use serde::Serialize;

use crate::analysis::claims;
use crate::analysis::judge::{CheckHistory, Verdict};
use crate::config::App;
use crate::model::{ClaimKind, Origin};
use crate::timeline::Session;

#[derive(Serialize)]
pub struct Row {
    pub session_id: String,
    pub origin: Option<Origin>,
    pub kind: ClaimKind,
    pub verdict: Verdict,
    pub reason: String,
    pub quote: Option<String>,
}

pub fn of(app: &App, session: &Session) -> Vec<Row> {
    if !claims::any_in(session) {
        return Vec::new();
    }
    let history = CheckHistory::of(session, &app.settings);
    let row = |judged: claims::JudgedClaim| Row {
        session_id: session.id.clone(),
        origin: session.events[judged.index].origin.clone(),
        kind: judged.claim.kind,
        verdict: judged.evidence.verdict,
        reason: judged.evidence.reason,
        quote: judged.claim.quote.clone(),
    };
    claims::of(session, &history).into_iter().map(row).collect()
}
