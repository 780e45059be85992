//! What a scan takes from one session, or why it leaves the session out.

use std::collections::HashSet;

use super::errors::{self, Failure};
use super::findings::{SampledSession, Window};
use super::occurrences::{self, Occurrence};
use super::options::Options;
use super::repeats::{self, Sentence};
use super::window;
use crate::analysis::cost::SessionInfo;
use crate::analysis::detect::{self, Hit};
use crate::analysis::failures;
use crate::analysis::signals::{Builtin, SignalId};
use crate::analysis::stats::{self, PlacedRun};
use crate::config::Settings;
use crate::facts::Facts;
use crate::model::Event;
use crate::shell::path;
use crate::timeline::Session;
use crate::timeline::split::SplitKey;
use crate::util::time::{MINUTE, Time};

pub enum LeftOut {
    Scratch,
    Subagent,
    Live,
    NoUserTurn,
}

pub struct Found {
    pub hit: Hit,
    /// The fingerprint of a helper script.
    pub script: Option<String>,
    /// Each signal's first hit has one.
    pub window: Option<Window>,
}

pub struct SessionScan {
    pub info: SessionInfo,
    pub split_key: SplitKey,
    pub subagents_left_out: usize,
    pub tool_calls: usize,
    pub tool_errors: usize,
    pub tool_unknown: usize,
    pub hits: Vec<Found>,
    pub occurrences: Vec<Occurrence>,
    pub sentences: Vec<Sentence>,
    pub unclassified: Vec<Failure>,
    pub runs: Vec<PlacedRun>,
    /// The sample, if the session is interactive.
    pub sample: Option<SampledSession>,
}

impl SessionScan {
    pub fn of(
        mut session: Session,
        options: &Options,
        settings: &Settings,
    ) -> Result<Self, LeftOut> {
        if let Some(reason) = left_out(&session, options, settings) {
            return Err(reason);
        }
        let filter = &options.filter;
        let signals = &options.signals;
        let facts = Facts::of(&session, settings);
        let is_counted = |event: &Event| {
            (options.include_subagents || event.is_main())
                && filter.period.holds(event.ts.or(session.modified))
        };
        // Uncounted subagents stay in the timeline, since their edits make evidence stale.
        let mut hits = detect::hits(&facts, signals);
        hits.retain(|hit| is_counted(&session.events[hit.index]));
        let failures = failures::of(&facts);
        let occurrences = occurrences::of(&facts, &failures, &hits, signals, is_counted);
        let mut seen = HashSet::new();
        let with_window = |hit: Hit| {
            let script = session.events[hit.index]
                .tool()
                .filter(|_| hit.signal == SignalId::Builtin(Builtin::HelperScript))
                .and_then(|tool| tool.script.clone());
            let window = seen
                .insert((hit.signal, script.clone()))
                .then(|| window::around(&session, hit.index));
            Found {
                hit,
                script,
                window,
            }
        };
        let hits = hits.into_iter().map(with_window).collect();
        let calls: Vec<_> = session
            .events
            .iter()
            .filter(|event| is_counted(event))
            .filter_map(Event::tool)
            .collect();
        let tool_calls = calls.len();
        let tool_errors = calls.iter().filter(|tool| tool.failed()).count();
        let tool_unknown = calls.iter().filter(|tool| tool.is_unknown()).count();
        let runs = stats::runs_in(&facts, filter);
        let has_a_person = !session.is_unattended() && !is_delegated(&session);
        let sample = has_a_person.then(|| window::sample(&session));
        let sentences = repeats::sentences(&session, |event| has_a_person && is_counted(event));
        let mut unclassified = errors::selected(&session, failures, filter, signals);
        unclassified.retain(|failure| {
            failure.signal.is_none() && (options.include_subagents || failure.is_main)
        });
        let mut subagents_left_out = 0;
        if !options.include_subagents {
            subagents_left_out = session.by_agent().len() - 1;
            // The skills that they loaded must not decide the session's side of a split.
            session.events.retain(Event::is_main);
        }
        Ok(Self {
            info: SessionInfo::of(&session),
            split_key: SplitKey::of(&session),
            subagents_left_out,
            tool_calls,
            tool_errors,
            tool_unknown,
            hits,
            occurrences,
            sentences,
            unclassified,
            runs,
            sample,
        })
    }
}

/// Whether another agent gave it its work: it is a subagent, or a teammate that nobody spoke to.
fn is_delegated(session: &Session) -> bool {
    session.parent.is_some()
        || session.context.teammate == Some(true) && !session.events.iter().any(Event::is_request)
}

fn left_out(session: &Session, options: &Options, settings: &Settings) -> Option<LeftOut> {
    let scratch_name = |name: &str| {
        ["scratch", "scratchpad", "tmp", "eval", "evals"].contains(&name.trim_start_matches('.'))
            || settings.scratch.iter().any(|own| own == name)
    };
    let scratch = session
        .context
        .cwd
        .as_deref()
        .is_some_and(|cwd| path::is_scratch(cwd) || cwd.split(['/', '\\']).any(scratch_name));
    let is_subagent = is_delegated(session);
    let is_live = session.modified > Some(Time::now().plus(-10 * MINUTE));
    if is_subagent && !options.include_subagents {
        Some(LeftOut::Subagent)
    } else if !is_subagent && !session.events.iter().any(Event::is_request) {
        Some(LeftOut::NoUserTurn)
    } else if scratch && !options.include_scratch {
        Some(LeftOut::Scratch)
    } else if is_live && !options.include_live {
        Some(LeftOut::Live)
    } else {
        None
    }
}
