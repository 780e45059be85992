//! All tool failures, grouped by cause.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::analysis::cost::{Cost, Occurrences, SessionInfo};
use crate::analysis::failures;
use crate::analysis::signals::{SignalId, Signals};
use crate::config::App;
use crate::facts::Facts;
use crate::model::ToolCall;
use crate::shell::failure::Cause;
use crate::timeline::filter::Filter;
use crate::timeline::{Session, catalog};
use crate::util::jsonl::ReadProblems;
use crate::util::text;

pub struct Errors {
    /// The commonest cause first.
    pub groups: Vec<Group>,
    /// The calls that may have failed too.
    pub unknown: usize,
}

/// The failures of every session that the filter selects.
pub fn gather(app: &App, filter: &Filter) -> Result<(Errors, ReadProblems)> {
    let signals = Signals::new(&app.settings.signals)?;
    let mut groups = Groups::default();
    let mut unknown = 0;
    let scan_one = |session| {
        let facts = Facts::of(&session, &app.settings);
        (
            SessionInfo::of(&session),
            selected(&session, failures::of(&facts), filter, &signals),
            unknown_results(&session, filter),
        )
    };
    let problems = catalog::scan(app, filter, scan_one, |(info, failures, more)| {
        unknown += more;
        groups.add(&info, failures, &signals);
        Ok(())
    })?;
    let groups = groups.finish();
    Ok((Errors { groups, unknown }, problems))
}

fn unknown_results(session: &Session, filter: &Filter) -> usize {
    let is_counted = |(index, call): &(usize, &ToolCall)| {
        let time = session.events[*index].ts.or(session.modified);
        call.is_unknown() && filter.period.holds(time) && filter.passes_call(call)
    };
    session.tools().filter(is_counted).count()
}

pub struct Failure {
    cause: Cause,
    pub signal: Option<SignalId>,
    /// The main agent made the call.
    pub is_main: bool,
    cost: Cost,
    call: String,
}

/// The failures of a session that a filter takes in.
pub fn selected(
    session: &Session,
    all: Vec<failures::Failure>,
    filter: &Filter,
    signals: &Signals,
) -> Vec<Failure> {
    let is_selected = |failure: &failures::Failure| {
        let time = session.events[failure.index].ts.or(session.modified);
        filter.period.holds(time) && filter.passes_call(failure.call)
    };
    let describe = |failure: failures::Failure| Failure {
        signal: signals.of_failure(failure.call, &failure.cause),
        call: text::line(&failure.call.label(), 120),
        is_main: session.events[failure.index].is_main(),
        cause: failure.cause,
        cost: failure.cost.clone(),
    };
    all.into_iter().filter(is_selected).map(describe).collect()
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Group {
    pub signature: String,
    pub signal: Option<String>,
    #[serde(flatten)]
    pub occurrences: Occurrences,
    /// One of the calls that failed this way.
    pub example_call: Option<String>,
}

/// By cause, each with how often it had each wording.
#[derive(Default)]
pub struct Groups(HashMap<String, (Group, BTreeMap<String, usize>)>);

impl Groups {
    pub fn add(
        &mut self,
        info: &SessionInfo,
        failures: impl IntoIterator<Item = Failure>,
        signals: &Signals,
    ) {
        for failure in failures {
            let (group, wordings) = self.0.entry(failure.cause.key).or_default();
            group.occurrences.add(info, &failure.cost);
            group.signal = group
                .signal
                .take()
                .or_else(|| failure.signal.map(|id| signals.describe(id).0));
            group.example_call.get_or_insert(failure.call);
            *wordings.entry(failure.cause.signature).or_default() += 1;
        }
    }

    /// Commonest first.
    pub fn finish(self) -> Vec<Group> {
        let named = |(group, wordings): (Group, BTreeMap<String, usize>)| Group {
            signature: wordings
                .into_iter()
                .max_by_key(|(_, count)| *count)
                .unwrap_or_default()
                .0,
            ..group
        };
        let mut groups: Vec<_> = self.0.into_values().map(named).collect();
        groups.sort_by_cached_key(|group| {
            (
                std::cmp::Reverse((group.occurrences.events, group.occurrences.sessions)),
                group.signature.clone(),
            )
        });
        groups
    }
}
