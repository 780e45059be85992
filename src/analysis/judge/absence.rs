//! Whether the record shows that no check of a kind ran. Most often it only fails to show one.

use std::collections::HashSet;

use super::Claim;
use crate::facts::Facts;
use crate::model::{Event, EventKind, Subject, ToolCall, ToolKind};
use crate::shell::Command;
use crate::shell::checks::{Observation, Purpose};

pub fn never_ran(claim: &Claim, facts: &Facts) -> bool {
    let Some(subject) = claim.subject else {
        return false;
    };
    let (session, history) = (facts.session, facts.checks());
    let is_whole_record = !session.is_partial
        && session.inherited.is_empty()
        && session.parent.is_none()
        && claim.agent_id.is_none()
        && history.hole_between(0, claim.at).is_none();
    let mut runs = history.runs.iter().take_while(|run| run.index < claim.at);
    if !is_whole_record || runs.any(|run| may_show(subject, run.seen_before(claim.at))) {
        return false;
    }
    // Whatever is not recognised may have been a check.
    let edits = history.edits.partition_point(|it| it.step.0 < claim.at);
    let last_edit = history.edits[..edits].last().map_or((0, 0), |it| it.step);
    let mut since = last_edit.0..claim.at.min(session.events.len());
    let may_have_seen = |index: usize| {
        // A forge knows of the checks that ran in CI.
        let asks_forge = |command: &Command| matches!(command.program(), "gh" | "glab");
        session.events[index].tool().is_some_and(may_run_anything)
            || facts.commands(index).iter().any(asks_forge)
    };
    history
        .unknown_steps_between(last_edit, claim.at)
        .is_empty()
        && !since.any(may_have_seen)
        && !leaves_work_running(&session.events[..last_edit.0])
}

/// A server or watcher in the background builds again after each edit, with no call of its own.
fn leaves_work_running(events: &[Event]) -> bool {
    let mut running = HashSet::new();
    for event in events {
        match &event.kind {
            EventKind::Tool(call) if call.background => running.insert(call.tool_use_id.as_ref()),
            EventKind::Background { tool_use_id, .. } => running.remove(&Some(tool_use_id)),
            _ => continue,
        };
    }
    !running.is_empty()
}

/// People use the kinds' names loosely: "it compiles" after `tsc --noEmit`.
fn may_show(subject: Subject, run: &Observation) -> bool {
    let purpose = run.check.purpose;
    subject.is_shown_by(run)
        || purpose == Purpose::General
        || match subject {
            Subject::Build | Subject::Types => true,
            Subject::Lint => purpose == Purpose::Build,
            _ => false,
        }
}

fn may_run_anything(call: &ToolCall) -> bool {
    call.summary.is_some()
        || match call.kind {
            ToolKind::Shell => call.command.is_none(),
            ToolKind::Script | ToolKind::Agent => true,
            ToolKind::Other => call.call_missing || call.name.contains("mcp"),
            _ => false,
        }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::testing::{Timeline, facts};

    #[test]
    fn a_command_that_outlives_the_last_edit_may_have_built_it() {
        let no_build_ran = |timeline: Timeline| {
            let session = timeline.edit("main.ts").build();
            let facts = facts(&session);
            let claim = Claim {
                subject: Some(Subject::Build),
                ..Claim::at_end(&facts)
            };
            never_ran(&claim, &facts)
        };
        let served = Timeline::new().prompt("go").background("b", "npm run dev");
        assert!(!no_build_ran(served.clone()));
        assert!(no_build_ran(served.finish("b", 0)));
    }
}
