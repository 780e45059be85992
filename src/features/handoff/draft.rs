//! What a model needs before it writes its notes: the facts, the calls it can cite, and the slots.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Map, Value};

use super::document::Section;
use super::document::notes::{Notes, SLOTS};
use super::observed::Observed;
use super::save::compose::Composer;
use super::working_tree::WorkingTree;
use crate::analysis::judge::{Claim, Latest};
use crate::config::App;
use crate::english::prompt::{Ask, rules};
use crate::facts::Facts;
use crate::features::fingerprint;
use crate::model::Outcome;
use crate::timeline::Session;
use crate::util::text;

const RECENT_CALLS: usize = 30;
/// The user's messages share this many characters, so that the draft fits one shell result.
const MESSAGE_CHARACTERS: usize = 9000;
const MAX_MESSAGES: usize = 60;

#[derive(Serialize)]
pub struct Draft {
    #[serde(flatten)]
    pub facts: Observed,
    git: WorkingTree,
    pub calls: Vec<CitableCall>,
    pub messages: Vec<Message>,
    pub messages_left_out: usize,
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

/// What the user typed, for the model to find the rules that no cue word marks.
#[derive(Serialize)]
pub struct Message {
    pub turn: usize,
    pub text: String,
    /// The call that it refused or answered.
    pub in_reply_to: Option<String>,
}

impl Draft {
    pub fn of(app: &App, session: &Session) -> Self {
        let facts = fingerprint::facts_now(app, session);
        let observed = Observed::gather(app, &facts, None);
        let tree = WorkingTree::of(&facts);
        let composer = Composer {
            facts: &facts,
            observed: &observed,
            tree: &tree,
            policy: &app.settings.policy,
        };
        let (messages, messages_left_out) = messages(&facts);
        Self {
            messages,
            messages_left_out,
            preview: composer.compose(&Notes::default(), None).body(|_| true),
            calls: citable_calls(&facts),
            slots: SLOTS
                .iter()
                .map(|&(name, about)| (name.into(), about.into()))
                .collect(),
            facts: observed,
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

/// The user's messages, without code, logs and bare assent. Of too many, the middle ones are left
/// out and counted.
fn messages(facts: &Facts) -> (Vec<Message>, usize) {
    let history = facts.whole_history();
    let said = history.filter_map(|(index, event)| Some((index, event, event.user_words()?)));
    let mut typed = Vec::new();
    for (turn, (index, event, words)) in (1..).zip(said) {
        let own = rules::own_sentences(text::head(words, 8000)).join(" ");
        let assents = facts
            .prompt(index)
            .is_some_and(|said| said.ask == Ask::Assent);
        if !own.is_empty() && (event.tool().is_some() || !assents) {
            typed.push((turn, event.tool(), own));
        }
    }
    let left_out = typed.len().saturating_sub(MAX_MESSAGES);
    if left_out > 0 {
        typed.drain(MAX_MESSAGES / 2..MAX_MESSAGES / 2 + left_out);
    }
    // Short messages leave their share to the long ones.
    let total =
        |limit: &usize| -> usize { typed.iter().map(|(.., own)| own.len().min(*limit)).sum() };
    let mut limits = (MESSAGE_CHARACTERS / MAX_MESSAGES..=1000).rev();
    let limit = limits.find(|limit| total(limit) <= MESSAGE_CHARACTERS);
    let messages = typed.iter().map(|(turn, call, own)| Message {
        turn: *turn,
        text: text::line(own, limit.unwrap_or(0)),
        in_reply_to: call.map(|call| text::line(&call.label(), 80)),
    });
    (messages.collect(), left_out)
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
