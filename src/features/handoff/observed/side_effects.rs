//! What a session did that must not be done twice.

use std::path::Path;

use serde::Serialize;

use crate::facts::command_lines::CommandLine;
use crate::facts::commits::{self, PullRequest};
use crate::facts::scratch::Scratch;
use crate::model::Outcome;
use crate::shell::effects::{self, SideEffect, receipts};
use crate::util::text;
use crate::util::time::Time;

#[derive(Debug, Serialize)]
pub struct SideEffectCall {
    pub kind: SideEffect,
    pub command: String,
    pub outcome: Outcome,
    pub ts: Option<Time>,
    pub tool_use_id: Option<String>,
    pub commit: Option<CommitName>,
    pub pull_request: Option<PullRequest>,
}

#[derive(Debug, Serialize)]
pub struct CommitName {
    pub id: Option<String>,
    pub subject: Option<String>,
    pub amends: bool,
    /// Where the commit was made, if that is outside the session's folder.
    pub folder: Option<String>,
}

/// The calls in order, with each command as it would be run from the folder `from`.
pub fn of(lines: &[CommandLine], scratch: &Scratch, from: &Path) -> Vec<SideEffectCall> {
    let mut commits = commits::of(lines).into_iter().peekable();
    let mut found = Vec::new();
    for line in lines {
        for (position, command) in line.commands.iter().enumerate() {
            let Some(kind) = effects::side_effect(command) else {
                continue;
            };
            let folder = line.folder(position);
            let is_scratch = match kind {
                SideEffect::Commit | SideEffect::Tag => scratch.holds(&folder),
                SideEffect::Push => scratch.holds_repository(&folder),
                SideEffect::Migration if command.program() == "sqlite3" => command
                    .operands()
                    .next()
                    .is_some_and(|file| file == ":memory:" || scratch.holds(&folder.join(file))),
                _ => false,
            };
            let effect = |outcome| SideEffectCall {
                kind,
                command: text::line(&line.runnable(position, from), 400),
                outcome,
                ts: line.ts,
                tool_use_id: line.call.tool_use_id.clone(),
                commit: None,
                pull_request: None,
            };
            let listed = found.len();
            if receipts::makes_commit(command) {
                while let Some(commit) = commits.next_if(|commit| {
                    (commit.line.index, commit.position) == (line.index, position)
                }) {
                    let name = CommitName {
                        id: commit.id.map(Into::into),
                        subject: commit.subject.map(Into::into),
                        amends: commit.amends,
                        folder: (!folder.starts_with(from)).then(|| folder.display().to_string()),
                    };
                    found.push(SideEffectCall {
                        commit: Some(name),
                        ..effect(commit.outcome)
                    });
                }
            } else if let Some((request, outcome)) = commits::pull_request(line, position) {
                found.push(SideEffectCall {
                    pull_request: Some(request),
                    ..effect(outcome)
                });
            } else {
                found.push(effect(line.outcome(position)));
            }
            if is_scratch {
                found.truncate(listed);
            }
        }
    }
    found
}
