//! The sessions that a filter selects, one row each.

use std::cmp::Reverse;

use anyhow::Result;

use crate::config::App;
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
