use serde::Serialize;

use crate::analysis::check_history::CheckHistory;
use crate::features::handoff::compose::Parts;
use crate::features::handoff::document::Section;
use crate::features::handoff::facts::{Facts, Tree};
use crate::features::handoff::notes::{Notes, SLOTS};
use crate::front::cli::commands::prelude::*;
use crate::model::Outcome;

const CITABLE_CALLS: usize = 30;

/// Gather what needs no judgment, and show the slots that the model must fill
#[derive(clap::Args)]
#[group(id = "draft")]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,
}

#[derive(Serialize)]
struct Citable {
    tool_use_id: String,
    command: String,
    outcome: String,
    stale: bool,
}

#[derive(Serialize)]
struct Draft<'a> {
    #[serde(flatten)]
    facts: &'a Facts,
    git: &'a Tree,
    calls: Vec<Citable>,
    slots: serde_json::Map<String, serde_json::Value>,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let session = self.session.load(app)?;
        let history = CheckHistory::of(&session, &app.settings);
        let (facts, tree) = (
            Facts::gather(app, &session, &history, None),
            Tree::of(&session),
        );
        let finished = session.tools().rev().filter(|(_, tool)| {
            matches!(tool.outcome, Outcome::Ok | Outcome::Error) && !tool.is_session_log()
        });
        // The latest calls, and each check's latest run however long ago it was.
        let standing: Vec<_> = history
            .latest_checks()
            .iter()
            .map(|run| run.index)
            .collect();
        let listed = finished
            .enumerate()
            .filter(|(nth, (index, _))| *nth < CITABLE_CALLS || standing.contains(index));
        let calls = listed.filter_map(|(_, (index, tool))| {
            let stale = history.is_outdated(index);
            Some(Citable {
                tool_use_id: tool.tool_use_id.clone()?,
                command: text::line(&tool.label(), 120),
                outcome: tool.ending(),
                stale,
            })
        });
        let slots = SLOTS
            .iter()
            .map(|(name, about)| (name.to_string(), (*about).into()))
            .collect();

        out.report(&Draft { facts: &facts, git: &tree, calls: calls.collect(), slots }, |out, draft| {
            let parts = Parts { session: &session, history: &history, facts: &facts, tree: &tree, policy: &app.settings.policy };
            say!(out, "# Handoff draft for session {}\n\nWhat follows is saved for you. Do not repeat it in the notes.", session.id)?;
            say!(out, "Previous handoff: {}", facts.previous_handoff.as_ref().map_or("none".into(), |path| path.display().to_string()))?;
            say!(out, "{}", parts.compose(&Notes::default(), None).body(|_| true))?;
            let undecided = |section| matches!(section, Section::Remaining | Section::Questions | Section::Blockers);
            if let Some(body) = facts.previous.as_ref().map(|previous| previous.body(undecided)).filter(|body| !body.is_empty()) {
                say!(out, "# From the previous handoff, and not carried over: restate what still holds\n{}", app.settings.policy.mask(&body))?;
            }
            say!(out, "# Calls that a claim can cite, newest first\n")?;
            let fresh: Vec<_> = draft.calls.iter().filter(|call| !call.stale).collect();
            fresh.iter().try_for_each(|call| say!(out, "- {}: {} → {}", call.tool_use_id, text::code(&call.command, 120), call.outcome))?;
            say!(out, "{}Calls from before the last edit are stale. Run a check again to cite it.", if fresh.is_empty() { "None. " } else { "\n" })?;
            say!(out, "\n# Slots to fill\n\nPipe one JSON object to `sesslog handoff save`. Each slot is a list; leave out those with nothing to say.\n")?;
            SLOTS.iter().try_for_each(|(name, about)| say!(out, "- {name}: {about}"))
        })
    }
}
