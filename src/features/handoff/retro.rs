//! Totals for one piece of work, over the chain of sessions that it took.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::chain::Chain;
use super::storage;
use crate::analysis::stats::{self, SkillStats};
use crate::config::App;
use crate::model::Tokens;
use crate::timeline::filter::Filter;
use crate::timeline::summary::{Counts, Summary};
use crate::timeline::{Session, active_ms, catalog};

#[derive(Debug, Default, Serialize)]
pub struct Retro {
    /// Oldest first.
    pub sessions: Vec<Summary>,
    #[serde(serialize_with = "crate::util::os::lossy_paths")]
    pub handoffs: Vec<PathBuf>,
    pub missing_sessions: Vec<String>,
    pub broken_chain: Option<String>,
    pub totals: Totals,
    pub skills: Vec<SkillStats>,
}

/// Subagents included.
#[derive(Debug, Default, Serialize)]
pub struct Totals {
    pub active_ms: u64,
    pub tokens: Option<Tokens>,
    pub prompts: usize,
    pub tool_calls: usize,
    pub tool_errors: usize,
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
    for id in ids {
        if !seen.insert(id.clone()) {
            continue;
        }
        let loaded = last.take_if(|session| session.id == id);
        match loaded.or_else(|| catalog::by_id(app, &id, None).ok()) {
            Some(session) => {
                retro.totals.add(&session);
                retro.sessions.push(Summary::of(&session));
                runs.extend(stats::runs_in(&session, &Filter::default(), &app.settings));
            }
            None => retro.missing_sessions.push(id),
        }
    }
    Retro {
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
        self.prompts += counts.prompts;
        self.tool_calls += counts.tool_calls;
        self.tool_errors += counts.tool_errors;
        self.compactions += counts.compactions;
        self.active_ms += active_ms(&session.events);
        for (_, tool) in session.tools() {
            *self.tools.entry(tool.name.clone()).or_default() += 1;
            if let Some(cause) = crate::shell::failure::cause(tool) {
                *self.failures.entry(cause.signature).or_default() += 1;
            }
        }
    }
}
