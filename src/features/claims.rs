//! What agents claimed at the end of their turns, and whether it held.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use crate::analysis::claims::{self, JudgedClaim};
use crate::analysis::judge::Verdict;
use crate::config::App;
use crate::facts::Facts;
use crate::model::{ClaimKind, Origin};
use crate::timeline::filter::Filter;
use crate::timeline::{Session, catalog};
use crate::util::jsonl::ReadProblems;
use crate::util::time::Time;

#[derive(Serialize)]
pub struct Row {
    pub session_id: String,
    /// The number of the event that ends the turn.
    pub n: usize,
    pub ts: Option<Time>,
    pub origin: Option<Origin>,
    pub kind: ClaimKind,
    pub verdict: Verdict,
    pub reason: String,
    pub quote: Option<String>,
    /// The number of the call that decides the verdict.
    #[serde(skip)]
    pub deciding_call: Option<usize>,
    #[serde(skip)]
    pub cwd: Option<String>,
}

/// The claims of the sessions that a filter selects.
pub struct Scan {
    /// The claims, newest first.
    pub rows: Vec<Row>,
    /// How many sessions were read, with or without a claim.
    pub sessions: usize,
    pub problems: ReadProblems,
}

pub fn scan(app: &App, filter: &Filter) -> Result<Scan> {
    let (mut sessions, problems) = catalog::collect(app, filter, |session| {
        let mut rows = of(app, &session);
        rows.retain(|row| filter.period.holds(row.ts.or(session.modified)));
        (session.parent.is_some(), rows)
    })?;
    // A subagent with a file of its own is read both alone and with its parent. The parent's
    // timeline has more of the evidence, so its row is the one to keep.
    sessions.sort_by_key(|(is_subagent, _)| *is_subagent);
    let count = sessions.len();
    let mut seen = HashSet::new();
    let mut rows = Vec::new();
    for row in sessions.into_iter().flat_map(|(_, rows)| rows) {
        let place = row.origin.as_ref().map(Origin::to_string);
        if place.is_none() || seen.insert((place, row.kind)) {
            rows.push(row);
        }
    }
    sort_newest_first(&mut rows);
    Ok(Scan {
        rows,
        sessions: count,
        problems,
    })
}

/// One session's claims, newest first. Those that a fork inherited belong to its parent.
pub fn of(app: &App, session: &Session) -> Vec<Row> {
    if !claims::any_in(session) {
        return Vec::new();
    }
    let facts = Facts::of(session, &app.settings);
    let row = |judged: JudgedClaim| Row {
        session_id: session.id.clone(),
        n: judged.index + 1,
        ts: session.events[judged.index].ts,
        origin: session.events[judged.index].origin.clone(),
        kind: judged.claim.kind,
        verdict: judged.evidence.verdict,
        deciding_call: judged.evidence.calls.first().map(|index| index + 1),
        reason: judged.evidence.reason,
        quote: judged.claim.quote.clone(),
        cwd: session.context.cwd.clone(),
    };
    let mut rows: Vec<_> = claims::of(&facts).into_iter().map(row).collect();
    sort_newest_first(&mut rows);
    rows
}

fn sort_newest_first(rows: &mut [Row]) {
    rows.sort_by_key(|row| Reverse((row.ts, row.n)));
}
