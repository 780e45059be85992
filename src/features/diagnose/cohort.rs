//! A bounded set of sessions, traced one by one before anything is totalled.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use crate::analysis::leads::{self, LeadKind};
use crate::analysis::rate::Rate;
use crate::analysis::runs;
use crate::config::App;
use crate::facts::Facts;
use crate::hosts;
use crate::model::{Event, Status};
use crate::shell::failure::FailureKind;
use crate::timeline::filter::Filter;
use crate::timeline::split::{Side, Split, SplitKey};
use crate::timeline::versions::Versions;
use crate::timeline::{Session, catalog};
use crate::util::jsonl::ReadProblems;
use crate::util::string_enum;
use crate::util::time::{DAY, Time};

/// How close in time an unused session must be to one that used the skill.
const NEARBY: i64 = 3 * DAY;

string_enum! {
    /// How far a failed call got.
    pub enum Stage { RejectedArguments, Refused, Running }
}

impl Stage {
    fn of(kind: FailureKind) -> Self {
        match kind {
            FailureKind::RejectedArguments => Self::RejectedArguments,
            FailureKind::Interrupted | FailureKind::RejectedByUser | FailureKind::DeniedByHost => {
                Self::Refused
            }
            _ => Self::Running,
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Cohort {
    /// How many sessions matched, of which `sessions` are traced.
    pub matched: usize,
    pub sessions: Vec<Trace>,
    /// For a skill: sessions in the same repositories, around the same time, that never used it.
    pub nearby_unused: Vec<Trace>,
    pub totals: Totals,
    pub split: Option<Comparison>,
}

#[derive(Debug, Serialize)]
pub struct Trace {
    pub session_id: String,
    pub started: Option<Time>,
    pub repository: Option<String>,
    pub host_version: Option<String>,
    pub model: Option<String>,
    pub side: Option<Side>,
    pub skill: Option<SkillUse>,
    /// How many calls match `--tool`.
    pub calls: usize,
    pub unknown_calls: usize,
    pub failures: Vec<Failure>,
    pub first_lead: Option<(LeadKind, usize)>,
    #[serde(skip)]
    split_key: SplitKey,
}

#[derive(Debug, Serialize)]
pub struct SkillUse {
    /// `None` if the record does not say what the model was offered.
    pub listed: Option<bool>,
    pub loaded: bool,
    pub logged: bool,
    /// Each run's final status, `None` for an open one.
    pub runs: Vec<Option<Status>>,
}

#[derive(Debug, Serialize)]
pub struct Failure {
    pub stage: Stage,
    pub cause: String,
    pub event: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Totals {
    pub sessions: usize,
    pub listed: usize,
    pub loaded: usize,
    pub logged: usize,
    pub passed: Rate,
    pub failed_calls: Rate,
    pub unknown_calls: usize,
    pub by_cause: BTreeMap<Stage, BTreeMap<String, usize>>,
    pub by_host_version: BTreeMap<String, Rate>,
    pub by_model: BTreeMap<String, Rate>,
}

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub at: String,
    pub before: Totals,
    pub after: Totals,
    pub unclassified: usize,
}

/// Traces the latest `limit` sessions. With a split, half are the last before it and half the
/// first after it.
pub fn trace(
    app: &App,
    filter: &Filter,
    split: Option<&Split>,
    limit: usize,
) -> Result<(Cohort, ReadProblems)> {
    let any_skill = Filter {
        skill: None,
        ..filter.clone()
    };
    let (mut traces, problems) = catalog::collect(app, &any_skill, |session| {
        (!session.events.is_empty()).then(|| Trace::of(&session, filter, app))
    })?;
    traces.sort_by_key(|trace| trace.as_ref().map(|trace| trace.started));
    let used = |trace: &Trace| {
        trace
            .skill
            .as_ref()
            .is_none_or(|skill| skill.loaded || skill.logged)
    };
    let (mut sessions, mut unused): (Vec<_>, Vec<_>) = traces.into_iter().flatten().partition(used);
    let matched = sessions.len();

    let versions = Versions::of(sessions.iter().flat_map(|trace| &trace.split_key.loads));
    let mut comparison = None;
    if let Some(split) = split {
        for trace in &mut sessions {
            trace.side = split.side(&trace.split_key, &versions);
        }
        let unclassified = sessions
            .extract_if(.., |trace| trace.side.is_none())
            .count();
        let (mut before, mut after): (Vec<_>, Vec<_>) = sessions
            .into_iter()
            .partition(|trace| trace.side == Some(Side::Before));
        before.drain(..before.len().saturating_sub(limit.div_ceil(2)));
        after.truncate(limit.div_ceil(2));
        comparison = Some(Comparison {
            at: split.to_string(),
            before: Totals::of(&before),
            after: Totals::of(&after),
            unclassified,
        });
        sessions = before.into_iter().chain(after).collect();
    } else {
        sessions.drain(..matched.saturating_sub(limit));
    }
    let near = |a: &Trace, b: &Trace| {
        a.repository == b.repository
            && a.started
                .zip(b.started)
                .is_some_and(|(a, b)| a.since(b).abs() <= NEARBY)
    };
    // Where the skill was never used, every session that was offered it is of interest.
    let offered = |trace: &Trace| {
        matched == 0
            && trace
                .skill
                .as_ref()
                .is_some_and(|skill| skill.listed == Some(true))
    };
    unused.retain(|trace| offered(trace) || sessions.iter().any(|using| near(trace, using)));
    unused.drain(..unused.len().saturating_sub(limit));
    Ok((
        Cohort {
            matched,
            totals: Totals::of(&sessions),
            sessions,
            nearby_unused: unused,
            split: comparison,
        },
        problems,
    ))
}

impl Trace {
    fn of(session: &Session, filter: &Filter, app: &App) -> Self {
        let facts = Facts::of(session, &app.settings);
        let skill = filter.skill.as_ref().map(|_| SkillUse {
            listed: session
                .listed_skills
                .as_ref()
                .map(|listed| listed.iter().any(|name| filter.passes_skill(name))),
            loaded: session
                .skills()
                .any(|load| filter.passes_skill(&load.skill)),
            logged: session.events.iter().filter_map(Event::phase).any(|phase| {
                phase
                    .skill
                    .as_ref()
                    .is_some_and(|name| filter.passes_skill(name))
            }),
            runs: runs::of(&facts)
                .iter()
                .filter(|run| filter.passes_skill(&run.skill))
                .map(|run| run.final_status)
                .collect(),
        });
        let any_outcome = Filter {
            error: None,
            ..filter.clone()
        };
        let failures = session
            .tools()
            .filter(|(_, tool)| filter.passes_call(tool))
            .filter_map(|(index, tool)| {
                let cause = hosts::cause_of(tool)?;
                Some(Failure {
                    stage: Stage::of(cause.kind),
                    cause: cause.signature,
                    event: index + 1,
                })
            });
        let calls = || {
            session
                .tools()
                .filter(|(_, tool)| any_outcome.passes_call(tool))
        };
        Self {
            session_id: session.id.clone(),
            started: session.started(),
            repository: session.repository(),
            host_version: session.context.host_version.clone(),
            model: session.model(None).map(Into::into),
            side: None,
            skill,
            calls: calls().count(),
            unknown_calls: calls().filter(|(_, tool)| tool.is_unknown()).count(),
            failures: failures.collect(),
            first_lead: leads::find(&facts)
                .first()
                .map(|found| (found.lead, found.at.event)),
            split_key: SplitKey::of(session),
        }
    }
}

impl Totals {
    fn of(traces: &[Trace]) -> Self {
        let mut totals = Self {
            sessions: traces.len(),
            ..Self::default()
        };
        let add = |rate: &mut Rate, count, of| *rate = Rate::new(rate.count + count, rate.of + of);
        for trace in traces {
            let or_unknown = |value: &Option<String>| value.clone().unwrap_or("unknown".into());
            let by_version = totals
                .by_host_version
                .entry(or_unknown(&trace.host_version));
            let by_model = totals.by_model.entry(or_unknown(&trace.model));
            for rate in [
                &mut totals.failed_calls,
                by_version.or_default(),
                by_model.or_default(),
            ] {
                add(rate, trace.failures.len(), trace.calls);
            }
            totals.unknown_calls += trace.unknown_calls;
            for failure in &trace.failures {
                *totals
                    .by_cause
                    .entry(failure.stage)
                    .or_default()
                    .entry(failure.cause.clone())
                    .or_default() += 1;
            }
            if let Some(skill) = &trace.skill {
                totals.listed += usize::from(skill.listed == Some(true));
                totals.loaded += usize::from(skill.loaded);
                totals.logged += usize::from(skill.logged);
                let ended = |status| {
                    skill
                        .runs
                        .iter()
                        .filter(|run| **run == Some(status))
                        .count()
                };
                add(
                    &mut totals.passed,
                    ended(Status::Pass),
                    ended(Status::Pass) + ended(Status::Fail),
                );
            }
        }
        totals
    }
}
