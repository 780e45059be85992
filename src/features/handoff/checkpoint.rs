//! What survives a compaction: saved just before it, and given back just after.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::document::storage;
use super::document::{Document, Section};
use super::observed;
use super::observed::constraints;
use super::observed::goal;
use super::observed::goal::Label;
use super::observed::retractions::Retractions;
use crate::analysis::runs;
use crate::config::App;
use crate::facts::Facts;
use crate::model::SessionId;
use crate::privacy::{Exclusions, FieldMasker, Sensitive};
use crate::store;
use crate::timeline::{Session, catalog};
use crate::util::{files, text};

/// The most that is injected after a compaction, including the line with the session id.
const RECALL_CHARACTERS: usize = 2000;
/// Room kept for the line that counts the constraints left out.
const LAST_LINE_CHARACTERS: usize = 90;
const MAX_PHASES: usize = 8;
const MAX_GOAL_CONTEXT: usize = 3;
const MAX_CONSTRAINT_BYTES: usize = 1500;
/// This many of the user's quotes rank above the constraints of a resumed handoff.
const TOP_QUOTES: usize = 5;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Checkpoint {
    pub open_phases: Vec<String>,
    goal: Option<String>,
    /// What followed that request, and the requests before it.
    goal_context: Vec<String>,
    /// The likeliest rules first.
    constraints: Vec<String>,
    constraints_found: usize,
    #[serde(skip)]
    cwd: Option<String>,
}

impl Sensitive for Checkpoint {
    fn mask(&mut self, masker: &FieldMasker) {
        masker.whole(self.open_phases.iter_mut().chain(&mut self.goal));
        masker.whole(&mut self.goal_context);
        masker.within(MAX_CONSTRAINT_BYTES, &mut self.constraints);
    }

    fn drop_content(&mut self) {
        self.goal = None;
        self.goal_context.clear();
        self.constraints.clear();
        self.constraints_found = 0;
    }

    fn is_excluded(&self, exclusions: &Exclusions) -> bool {
        self.cwd.as_ref().is_some_and(|cwd| exclusions.covers(cwd))
    }
}

pub fn save(app: &App, id: &SessionId, transcript: Option<&str>) -> Result<Checkpoint> {
    let session = catalog::by_id(app, id.as_str(), transcript)?;
    let previous =
        storage::latest_of(app, &session).and_then(|path| observed::read_previous(app, &path));
    let constraints = ranked_constraints(&session, previous.as_ref());
    // Checks decide a phase's verdict, but not whether it is open, so none is read.
    let facts = Facts::without_checks(&session, &app.settings);
    let newest_phases = runs::open_phases(&runs::of(&facts)).into_iter().rev();
    let mut goal = goal::of(&facts, previous.as_ref()).into_iter();
    let lead = goal.next();
    // The model's reply may repeat a tool's output.
    let mut goal_context: Vec<_> = goal
        .filter(|line| goal::parse(line).0 != Some(Label::Proposal))
        .collect();
    goal_context.drain(..goal_context.len().saturating_sub(MAX_GOAL_CONTEXT));
    let checkpoint = Checkpoint {
        open_phases: newest_phases.take(MAX_PHASES).collect(),
        goal: lead,
        goal_context,
        constraints_found: constraints.len(),
        constraints: constraints
            .into_iter()
            .take(constraints::MAX_SHOWN)
            .collect(),
        cwd: session.context.cwd.clone(),
    };
    let storable = app.settings.policy.store(checkpoint);
    let storable = storable.context("the session works in an excluded folder")?;
    let saved = Checkpoint::clone(&storable);
    let json = storable.map(|checkpoint| serde_json::json!(checkpoint).to_string());
    store::write(&app.paths.checkpoint(id), &json)?;
    Ok(saved)
}

fn ranked_constraints(session: &Session, previous: Option<&Document>) -> Vec<String> {
    let candidates = constraints::scan(session);
    let quotes = candidates.iter().map(|found| {
        format!(
            "turn {}: \"{}\"{}",
            found.turn,
            found.quote,
            found.retraction_note()
        )
    });
    let retractions = Retractions::of(session, previous);
    let resumed = previous
        .into_iter()
        .flat_map(|previous| previous.items(Section::Constraints))
        .map(|rule| format!("from the handoff: {}", retractions.annotate(rule)));
    let top = quotes.clone().take(TOP_QUOTES);
    top.chain(resumed).chain(quotes.skip(TOP_QUOTES)).collect()
}

/// The text for the model, of which `used` characters are already spent. It holds only the user's
/// words and phase names, never a tool's output.
pub fn recall(app: &App, id: &SessionId, used: usize) -> Option<String> {
    let stored: Checkpoint = files::read_json(&app.paths.checkpoint(id)).ok()?;
    // The settings may have become stricter since it was saved.
    let checkpoint = app.settings.policy.share(stored);
    let mut lines = Vec::new();
    if !checkpoint.open_phases.is_empty() {
        let phases = text::line(&checkpoint.open_phases.join(", "), 250);
        lines.push(format!("Open phases: {phases}"));
    }
    if let Some(goal) = &checkpoint.goal {
        let heading = "Earlier quotes from the user, from before the compaction. \
                       Later turns override them.";
        lines.push(heading.into());
        lines.push(format!("Goal: {}", text::line(goal, 350)));
        let context = checkpoint.goal_context.iter();
        lines.extend(context.map(|line| text::line(text::head(line, 200), 160)));
        let spent = used + lines.iter().map(|line| line.len() + 1).sum::<usize>();
        let room = RECALL_CHARACTERS.saturating_sub(spent + LAST_LINE_CHARACTERS);
        lines.extend(constraint_lines(&checkpoint, room));
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// The constraints that fit in `room` characters, then a count of the rest.
fn constraint_lines(checkpoint: &Checkpoint, mut room: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for rule in &checkpoint.constraints {
        let line = format!("- {}", text::line(rule, 560));
        if let Some(rest) = room.checked_sub(line.len() + 1) {
            room = rest;
            lines.push(line);
        }
    }
    let left_out = checkpoint.constraints_found.saturating_sub(lines.len());
    lines.push(format!(
        "Possible constraints left out: {left_out}. `sesslog handoff draft` lists them."
    ));
    lines
}
