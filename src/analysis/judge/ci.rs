//! Claims about CI. No local run bears on them, only a call that asked the forge.

use super::{Claim, Evidence, Verdict};
use crate::facts::Facts;
use crate::facts::checks::LOOKBACK;
use crate::model::{Outcome, ToolCall};
use crate::shell::Command;

pub fn judge(claim: &Claim, facts: &Facts) -> Evidence {
    let events = &facts.session.events[..claim.at];
    let recent = events.iter().enumerate().rev().take(LOOKBACK);
    let mut calls = recent
        .filter(|(_, event)| !event.undone)
        .filter_map(|(index, event)| Some((index, event.tool()?)));
    let latest = calls.find(|(index, _)| facts.commands(*index).iter().any(bears_on_ci));
    match latest.filter(|(index, call)| shows_green(call, facts.commands(*index))) {
        Some((index, _)) => {
            let place = facts.place(index);
            let fact = format!("`gh` found CI green at {place}, and no push is recorded since");
            Evidence::new(Verdict::Verified, fact, vec![index])
        }
        None => Evidence::new(
            Verdict::Unverified,
            "no result of CI was seen".into(),
            Vec::new(),
        )
        .settled_by("`gh pr checks` on a line of its own would settle it".into()),
    }
}

fn bears_on_ci(command: &Command) -> bool {
    asks_the_forge(command) || command.program() == "git" && command.has_arg(&["push"])
}

/// These fail unless CI is green. They also fail while it runs, so a failure contradicts nothing.
fn asks_the_forge(command: &Command) -> bool {
    command.program() == "gh" && command.has_arg(&["checks", "--exit-status"])
}

fn shows_green(call: &ToolCall, commands: &[Command]) -> bool {
    let last = commands.iter().rfind(|it| bears_on_ci(it));
    // With `--json`, the exit code says nothing of the checks.
    let decides = |it: &Command| it.decides && asks_the_forge(it) && !it.has_arg(&["--json"]);
    call.outcome == Outcome::Ok && !call.background && last.is_some_and(decides)
}
