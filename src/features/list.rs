//! The sessions that a filter selects, one row each.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use serde::Serialize;

use crate::analysis::check_state::Checks;
use crate::analysis::cost::Dollars;
use crate::config::App;
use crate::facts::{Facts, changed_files, commits};
use crate::hosts::Detail;
use crate::timeline::filter::Filter;
use crate::timeline::summary::Summary;
use crate::timeline::{Session, catalog};
use crate::util::jsonl::ReadProblems;
use crate::util::time::Time;

pub struct List {
    /// The newest first.
    pub rows: Vec<Row>,
    /// How many rows there would be with no limit.
    pub total: usize,
    pub problems: ReadProblems,
}

#[derive(Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub summary: Summary,
    #[serde(flatten)]
    pub results: Results,
}

/// What came of a session, with its subagents' work. So it is empty on the row of a subagent.
#[derive(Default, Serialize)]
pub struct Results {
    /// As they stood when the record ends.
    pub checks: Option<Checks>,
    #[serde(flatten)]
    pub dollars: Dollars,
    pub files_changed: Option<usize>,
    pub commits: Option<usize>,
}

impl Results {
    fn of(facts: &Facts) -> Self {
        let session = facts.session;
        Self {
            checks: Some(Checks::at_end(facts)),
            dollars: Dollars::of(&session.usage, &session.prices),
            files_changed: facts.has_commands().then(|| changed_files::of(facts).len()),
            commits: facts.has_commands().then(|| commits::count(facts)),
        }
    }
}

/// The newest `limit` rows. With `every_record`, a session in which nothing happened has a row too,
/// and so has a subagent that its host keeps as a session.
pub fn newest(app: &App, filter: &Filter, limit: usize, every_record: bool) -> Result<List> {
    let filter = Filter {
        newest_first: true,
        ..filter.clone().needing(Detail::Results)
    };
    let leaders = Leaders {
        limit,
        ends: Mutex::default(),
    };
    let rows_of = |session: Session| {
        let mut summaries = Summary::with_threads(&session);
        summaries.retain(|it| every_record || it.parent_session_id.is_none() && !it.is_empty());
        let can_be_shown = summaries
            .first()
            .is_some_and(|own| leaders.admit(own.ended));
        let mut results = can_be_shown.then(|| Results::of(&Facts::of(&session, &app.settings)));
        let row = |summary| Row {
            summary,
            results: results.take().unwrap_or_default(),
        };
        (
            summaries.into_iter().map(row).collect::<Vec<_>>(),
            session.id,
        )
    };
    let (mut sessions, problems) = catalog::collect(app, &filter, rows_of)?;
    sessions.sort_by(|(_, a), (_, b)| a.cmp(b));
    let mut rows: Vec<_> = sessions.into_iter().flat_map(|(rows, _)| rows).collect();
    rows.sort_by_key(|row| Reverse(row.summary.ended));
    let total = rows.len();
    rows.truncate(limit);
    Ok(List {
        rows,
        total,
        problems,
    })
}

/// When the newest sessions so far ended. One that is older than all of them need not be judged.
struct Leaders {
    limit: usize,
    ends: Mutex<BinaryHeap<Reverse<Option<Time>>>>,
}

impl Leaders {
    fn admit(&self, ended: Option<Time>) -> bool {
        let mut ends = self.ends.lock().unwrap_or_else(PoisonError::into_inner);
        ends.push(Reverse(ended));
        if ends.len() > self.limit {
            ends.pop();
        }
        ends.peek().is_some_and(|oldest| ended >= oldest.0)
    }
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

#[test]
fn only_a_session_that_can_still_be_shown_is_admitted() {
    let leaders = Leaders {
        limit: 2,
        ends: Mutex::default(),
    };
    let admitted = [5, 3, 2, 3, 9, 4].map(|end| leaders.admit(Some(Time(end))));
    assert_eq!(admitted, [true, true, false, true, true, false]);
}
