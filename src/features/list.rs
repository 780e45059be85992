//! The sessions that a filter selects, one row each.

use std::cmp::Reverse;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::config::App;
use crate::hosts::Detail;
use crate::timeline::catalog;
use crate::timeline::filter::Filter;
use crate::timeline::summary::Summary;
use crate::util::jsonl::ReadProblems;

/// The newest first. A subagent that its host keeps as a session has a row too.
pub fn summaries(app: &App, filter: &Filter) -> Result<(Vec<Summary>, ReadProblems)> {
    let (rows, problems) =
        catalog::collect(app, filter, |session| Summary::with_threads(&session))?;
    let mut rows: Vec<_> = rows.into_iter().flatten().collect();
    rows.sort_by_key(|row| Reverse(row.ended));
    Ok((rows, problems))
}

/// A session with records that could not be read.
#[derive(Serialize)]
pub struct Unread {
    pub session_id: String,
    #[serde(serialize_with = "crate::util::os::lossy_option")]
    pub file: Option<PathBuf>,
    #[serde(flatten)]
    pub problems: ReadProblems,
}

/// Every session that was not read whole, and what could not be read in all.
pub fn unread(app: &App) -> Result<(Vec<Unread>, ReadProblems)> {
    let filter = Filter::default().needing(Detail::Outcomes);
    let (sessions, all) = catalog::collect(app, &filter, |session| Unread {
        session_id: session.id,
        file: session.transcript.or(session.log),
        problems: session.problems,
    })?;
    let has_problems = |session: &Unread| !session.problems.phrases().is_empty();
    Ok((sessions.into_iter().filter(has_problems).collect(), all))
}
