//! What survives a compaction: saved just before it, and given back just after.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::document::Section;
use super::facts::Facts;
use crate::analysis::check_history::CheckHistory;
use crate::config::App;
use crate::model::SessionId;
use crate::timeline::catalog;
use crate::util::{files, text};

/// All that SessionStart injects after a compaction, the id line included.
const RECALL_CHARACTERS: usize = 2000;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Checkpoint {
    pub open_phases: Vec<String>,
    goal: Option<String>,
    /// The likeliest rules first.
    constraints: Vec<String>,
    constraints_found: usize,
}

pub fn save(app: &App, id: &SessionId, transcript: Option<&str>) -> Result<Checkpoint> {
    let session = catalog::by_id(app, id.as_str(), transcript)?;
    let facts = Facts::gather(
        app,
        &session,
        &CheckHistory::of(&session, &app.settings),
        None,
    );
    let mut checkpoint = Checkpoint {
        open_phases: facts.open_phases.into_iter().rev().take(8).collect(),
        ..Default::default()
    };
    if app.settings.policy.keeps_content() {
        let resumed = facts
            .previous
            .iter()
            .flat_map(|previous| previous.items(Section::Constraints));
        let quotes = facts
            .constraint_candidates
            .iter()
            .map(|found| format!("turn {}: \"{}\"", found.turn, found.quote));
        let (best, rest): (Vec<_>, Vec<_>) =
            (quotes.clone().take(5).collect(), quotes.skip(5).collect());
        let constraints = best
            .into_iter()
            .chain(resumed.map(|rule| format!("from the handoff: {rule}")))
            .chain(rest);
        checkpoint.constraints = constraints
            .map(|line| app.settings.policy.mask_within(&line, 1500))
            .collect();
        checkpoint.constraints_found = checkpoint.constraints.len();
        checkpoint.constraints.truncate(40);
        checkpoint.goal = facts
            .goal
            .first()
            .map(|goal| app.settings.policy.mask(goal));
    }
    files::replace(&app.paths.checkpoint(id), serde_json::to_vec(&checkpoint)?)?;
    Ok(checkpoint)
}

/// `used` characters have been spent already. Only the user's words and phase names go in, never a tool's output.
pub fn recall(app: &App, id: &SessionId, used: usize) -> Option<String> {
    let checkpoint: Checkpoint = files::read_json(&app.paths.checkpoint(id)).ok()?;
    let mut lines = Vec::new();
    if !checkpoint.open_phases.is_empty() {
        lines.push(format!(
            "Open phases: {}",
            text::line(&checkpoint.open_phases.join(", "), 250)
        ));
    }
    if let Some(goal) = checkpoint
        .goal
        .filter(|_| app.settings.policy.keeps_content())
    {
        lines.push(
            "Earlier quotes from the user, from before the compaction. Later turns override them."
                .into(),
        );
        lines.push(format!("Goal: {}", text::line(&goal, 350)));
        const LAST_LINE: usize = 90;
        let mut room = RECALL_CHARACTERS.saturating_sub(
            used + LAST_LINE + lines.iter().map(|line| line.len() + 1).sum::<usize>(),
        );
        let mut left_out = checkpoint.constraints_found;
        for line in checkpoint
            .constraints
            .iter()
            .map(|rule| format!("- {}", text::line(rule, 330)))
        {
            if let Some(rest) = room.checked_sub(line.len() + 1) {
                (room, left_out) = (rest, left_out.saturating_sub(1));
                lines.push(line);
            }
        }
        lines.push(format!(
            "Possible constraints left out: {left_out}. `sesslog handoff draft` lists them."
        ));
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}
