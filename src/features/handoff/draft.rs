//! What a model needs before it writes its notes: the facts, the calls it can cite, and the slots.

use std::collections::HashMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value};

use super::document::Section;
use super::document::notes::{Notes, SLOTS};
use super::messages::{Page, Selection};
use super::observed::Observed;
use super::save::compose::Composer;
use super::working_tree::WorkingTree;
use crate::analysis::judge::{Claim, Latest};
use crate::config::App;
use crate::facts::Facts;
use crate::features::fingerprint;
use crate::model::Outcome;
use crate::timeline::Session;
use crate::util::text;

const RECENT_CALLS: usize = 30;

#[derive(Serialize)]
pub struct Draft {
    #[serde(flatten)]
    pub facts: Observed,
    git: WorkingTree,
    pub calls: Vec<CitableCall>,
    #[serde(flatten)]
    pub page: Page,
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
    pub fn of(app: &App, session: &Session, selection: Selection) -> Result<Self> {
        let facts = fingerprint::facts_now(app, session);
        let observed = Observed::gather(app, &facts, None);
        let tree = WorkingTree::of(&facts);
        let composer = Composer {
            facts: &facts,
            observed: &observed,
            tree: &tree,
            policy: &app.settings.policy,
        };
        Ok(Self {
            page: Page::of(&facts, selection)?,
            preview: composer.compose(&Notes::default(), None).body(|_| true),
            calls: citable_calls(&facts),
            slots: SLOTS
                .iter()
                .map(|&(name, about)| (name.into(), about.into()))
                .collect(),
            facts: observed,
            git: tree.masked(&app.settings.policy),
        })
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
fn citable_calls(facts: &Facts) -> Vec<CitableCall> {
    let session = facts.session;
    let latest = Latest::at(&Claim::at_end(facts), facts).runs;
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
                    .unwrap_or_else(|| facts.has_edit_after(index)),
            })
        })
        .collect()
}
