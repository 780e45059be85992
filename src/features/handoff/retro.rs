//! Totals for one piece of work, over the chain of sessions that it took.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::document::chain::Chain;
use super::document::storage;
use crate::analysis::cost::{Cost, Dollars};
use crate::analysis::failures;
use crate::analysis::stats::{self, SkillStats};
use crate::config::App;
use crate::facts::Facts;
use crate::model::{Origin, Tokens};
use crate::shell::failure::Cause;
use crate::timeline::filter::Filter;
use crate::timeline::summary::{Counts, Summary};
use crate::timeline::{Session, active_ms, catalog};
use crate::util::text;

#[derive(Debug, Default, Serialize)]
pub struct Retro {
    /// The sessions of the work, oldest first.
    pub sessions: Vec<Summary>,
    #[serde(serialize_with = "crate::util::os::lossy_paths")]
    pub handoffs: Vec<PathBuf>,
    pub missing_sessions: Vec<String>,
    pub broken_chain: Option<String>,
    pub totals: Totals,
    /// A failure for each cause, the one that took longest first.
    pub costly_failures: Vec<CostlyFailure>,
    pub skills: Vec<SkillStats>,
}

#[derive(Debug, Serialize)]
pub struct CostlyFailure {
    pub signature: String,
    pub events: usize,
    /// What was spent until the agent recovered, over all of its events.
    pub cost: Cost,
    pub costliest: FailedCall,
}

/// One failed call.
#[derive(Debug, Clone, Serialize)]
pub struct FailedCall {
    pub session_id: String,
    /// The call's number in `sesslog show`.
    pub event: usize,
    pub origin: Option<Origin>,
    pub call: String,
    pub cost: Cost,
}

/// Subagents included.
#[derive(Debug, Default, Serialize)]
pub struct Totals {
    pub active_ms: u64,
    pub tokens: Option<Tokens>,
    #[serde(flatten)]
    pub dollars: Dollars,
    pub prompts: usize,
    pub tool_calls: usize,
    pub tool_errors: usize,
    pub tool_unknown: usize,
    pub compactions: usize,
    pub tools: BTreeMap<String, usize>,
    pub failures: BTreeMap<String, usize>,
}

/// The chain that ends with this session.
pub fn of_session(app: &App, session: Session) -> Retro {
    let handoff = storage::latest_of(app, &session);
    walk(app, Some(session), handoff.as_deref())
}

/// The chain that ends with this handoff.
pub fn of_handoff(app: &App, handoff: &Path) -> Retro {
    walk(app, None, Some(handoff))
}

/// `last` is the session at the end of the chain, and `handoff` the one that it resumed or saved.
fn walk(app: &App, mut last: Option<Session>, handoff: Option<&Path>) -> Retro {
    let chain = handoff
        .map(|path| Chain::ending_at(app, path))
        .unwrap_or_default();
    let mut retro = Retro {
        broken_chain: chain.broken,
        ..Default::default()
    };
    let mut ids = Vec::new();
    for (path, front_matter) in chain.links.into_iter().rev() {
        ids.push(
            front_matter
                .session_id
                .unwrap_or_else(|| format!("(not named in {})", path.display())),
        );
        retro.handoffs.push(path);
    }
    ids.extend(last.as_ref().map(|session| session.id.clone()));
    let mut seen = HashSet::new();
    let mut runs = Vec::new();
    let mut causes = HashMap::new();
    for id in ids {
        if !seen.insert(id.clone()) {
            continue;
        }
        let loaded = last.take_if(|session| session.id == id);
        match loaded.or_else(|| catalog::by_id(app, &id, None).ok()) {
            Some(session) => {
                retro.totals.add(&session);
                let facts = Facts::of(&session, &app.settings);
                retro.add_failures(&facts, &mut causes);
                retro.sessions.push(Summary::of(&session));
                runs.extend(stats::runs_in(&facts, &Filter::default()));
            }
            None => retro.missing_sessions.push(id),
        }
    }
    let mut costly_failures: Vec<_> = causes.into_values().collect();
    costly_failures.sort_by_cached_key(|cause| {
        (
            Reverse((cause.cost.clone(), cause.events)),
            cause.signature.clone(),
        )
    });
    Retro {
        costly_failures,
        skills: stats::count(runs, None),
        ..retro
    }
}

impl Totals {
    fn add(&mut self, session: &Session) {
        let counts = Counts::of(session, |_| true);
        self.tokens = self
            .tokens
            .into_iter()
            .chain(counts.tokens)
            .reduce(Tokens::plus);
        self.dollars
            .add(&Dollars::of(&session.usage, &session.prices));
        self.prompts += counts.prompts;
        self.tool_calls += counts.tool_calls;
        self.tool_errors += counts.tool_errors;
        self.tool_unknown += counts.tool_unknown;
        self.compactions += counts.compactions;
        self.active_ms += active_ms(&session.events);
        for (_, tool) in session.tools() {
            *self.tools.entry(tool.name.clone()).or_default() += 1;
        }
    }
}

impl Retro {
    fn add_failures(&mut self, facts: &Facts, causes: &mut HashMap<String, CostlyFailure>) {
        let session = facts.session;
        for failure in failures::of(facts) {
            let Cause { key, signature, .. } = failure.cause;
            *self.totals.failures.entry(signature.clone()).or_default() += 1;
            let place = FailedCall {
                session_id: session.id.clone(),
                event: failure.index + 1,
                origin: session.events[failure.index].origin.clone(),
                call: text::line(&failure.call.label(), 120),
                cost: failure.cost,
            };
            let cause = causes.entry(key).or_insert_with(|| CostlyFailure {
                signature,
                events: 0,
                cost: Cost::default(),
                costliest: place.clone(),
            });
            cause.events += 1;
            cause.cost += &place.cost;
            if place.cost > cause.costliest.cost {
                cause.costliest = place;
            }
        }
    }
}
