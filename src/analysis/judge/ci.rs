//! Claims about CI. No local run bears on them, only a call that asked the forge.

use super::history::CheckHistory;
use super::{Claim, Evidence, LOOKBACK, Verdict};
use crate::model::{Outcome, ToolCall};
use crate::shell::{self, Command};

pub fn judge(claim: &Claim, history: &CheckHistory) -> Evidence {
    let events = &history.session.events[..claim.at];
    let recent = events.iter().enumerate().rev().take(LOOKBACK);
    let mut calls = recent
        .filter(|(_, event)| !event.undone)
        .filter_map(|(index, event)| Some((index, event.tool()?)));
    let latest = calls.find(|(_, call)| commands(call).iter().any(bears_on_ci));
    match latest.filter(|(_, call)| shows_green(call)) {
        Some((index, _)) => Evidence {
            verdict: Verdict::Verified,
            reason: format!(
                "`gh` found CI green at {}, and no push is recorded since",
                history.place(index)
            ),
            calls: vec![index],
        },
        None => Evidence {
            verdict: Verdict::Unverified,
            reason: "no result of CI was seen; `gh pr checks` on a line of its own would settle it"
                .into(),
            calls: Vec::new(),
        },
    }
}

fn commands(call: &ToolCall) -> Vec<Command> {
    let line = call.command.as_deref().unwrap_or("");
    if line.contains("gh ") || line.contains("push") {
        shell::parse(line)
    } else {
        Vec::new()
    }
}

fn bears_on_ci(command: &Command) -> bool {
    asks_the_forge(command) || command.program() == "git" && command.has_arg(&["push"])
}

/// These fail unless CI is green. They also fail while it runs, so a failure contradicts nothing.
fn asks_the_forge(command: &Command) -> bool {
    command.program() == "gh" && command.has_arg(&["checks", "--exit-status"])
}

fn shows_green(call: &ToolCall) -> bool {
    let last = commands(call).into_iter().rfind(bears_on_ci);
    // With `--json`, the exit code says nothing of the checks.
    let decides = |it: Command| it.decides && asks_the_forge(&it) && !it.has_arg(&["--json"]);
    call.outcome == Outcome::Ok && !call.background && last.is_some_and(decides)
}
