//! What a model needs before it writes its notes: the facts, the calls it can cite, and the slots.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Map, Value};

use super::compose::Composer;
use super::document::Section;
use super::facts::Facts;
use super::notes::{Notes, SLOTS};
use super::working_tree::WorkingTree;
use crate::analysis::judge::{self, CheckHistory, Claim};
use crate::config::App;
use crate::features::fingerprint;
use crate::model::Outcome;
use crate::timeline::Session;
use crate::util::text;

const RECENT_CALLS: usize = 30;

#[derive(Serialize)]
pub struct Draft {
    #[serde(flatten)]
    pub facts: Facts,
    git: WorkingTree,
    pub calls: Vec<CitableCall>,
    slots: Map<String, Value>,
    /// The handoff's body as it would be saved without notes.
    #[serde(skip)]
    pub preview: String,
}

#[derive(Serialize)]
pub struct CitableCall {
    pub tool_use_id: String,
    pub command: String,
    pub outcome: String,
    pub stale: bool,
}

impl Draft {
    pub fn of(app: &App, session: &Session) -> Self {
        let history = fingerprint::history_now(app, session);
        let facts = Facts::gather(app, session, &history, None);
        let tree = WorkingTree::of(session, &app.settings.policy);
        let composer = Composer {
            session,
            history: &history,
            facts: &facts,
            tree: &tree,
            policy: &app.settings.policy,
        };
        Self {
            preview: composer.compose(&Notes::default(), None).body(|_| true),
            calls: citable_calls(session, &history),
            slots: SLOTS
                .iter()
                .map(|&(name, about)| (name.into(), about.into()))
                .collect(),
            facts,
            git: tree.masked(&app.settings.policy),
        }
    }

    /// The previous handoff's sections that are lost unless the model restates them.
    pub fn not_carried_over(&self) -> Option<String> {
        let sections = [Section::Remaining, Section::Questions, Section::Blockers];
        let previous = self.facts.previous.as_ref()?;
        let body = previous.body(|section| sections.contains(&section));
        (!body.is_empty()).then_some(body)
    }
}

/// The most recent finished calls, and each check's latest run however old. Newest first.
fn citable_calls(session: &Session, history: &CheckHistory) -> Vec<CitableCall> {
    let latest = judge::latest_runs(&Claim::at_end(history), history);
    let latest_checks: HashMap<_, _> = latest
        .iter()
        .map(|latest| (latest.run.index, latest.is_stale()))
        .collect();
    let finished = session.tools().rev().filter(|(index, tool)| {
        matches!(tool.outcome, Outcome::Ok | Outcome::Error)
            && !tool.is_own()
            && !session.events[*index].undone
    });
    finished
        .enumerate()
        .filter(|(age, (index, _))| *age < RECENT_CALLS || latest_checks.contains_key(index))
        .filter_map(|(_, (index, tool))| {
            Some(CitableCall {
                tool_use_id: tool.tool_use_id.clone()?,
                command: text::line(&tool.label(), 120),
                outcome: tool.ending(),
                stale: latest_checks
                    .get(&index)
                    .copied()
                    .unwrap_or_else(|| history.has_edit_after(index)),
            })
        })
        .collect()
}
