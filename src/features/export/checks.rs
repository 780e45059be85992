//! The check runs of each event, and the commit that each happened on.

use std::collections::HashMap;

use serde::Serialize;

use crate::analysis::judge::lone;
use crate::facts::{Facts, command_lines, commits};
use crate::model::{ClaimKind, Event, EventKind};
use crate::shell::checks::{CheckResult, Extent};

#[derive(Serialize)]
pub struct ExportedCheck<'a> {
    kind: ClaimKind,
    command: &'a str,
    result: CheckResult,
    scope: Extent,
    #[serde(skip_serializing_if = "Option::is_none")]
    passed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failed: Option<u64>,
    /// The fingerprint's hash, if those files stood for the whole run.
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<&'a str>,
}

/// By the index of the event that showed their result, so that no row changes later.
pub fn by_event<'a>(facts: &'a Facts) -> HashMap<usize, Vec<ExportedCheck<'a>>> {
    let mut all: HashMap<_, Vec<_>> = HashMap::new();
    for run in &facts.checks().runs {
        let seen = run.seen_before(usize::MAX);
        if seen.is_false_start {
            continue;
        }
        let mut kinds = ClaimKind::ALL.into_iter();
        let files = lone::files_of(run, facts);
        all.entry(run.known_at()).or_default().push(ExportedCheck {
            kind: kinds.find(|it| seen.is_of(*it)).unwrap_or(ClaimKind::Lint),
            command: &seen.check.name,
            result: seen.result,
            scope: run.extent(usize::MAX),
            passed: seen.tally().and_then(|tally| tally.passed),
            failed: seen.tally().map(|tally| tally.failures()),
            files: files.map(|files| files.hash.as_str()),
        });
    }
    all
}

/// For each event, the latest commit that the record shows as checked out or made on its branch.
pub fn commit_of_each(facts: &Facts) -> Vec<Option<String>> {
    let lines = command_lines::of(facts);
    let made = commits::of(&lines);
    let made: HashMap<_, _> = made.iter().map(|it| (it.line.index, it.id)).collect();
    let mut latest = None;
    let of_event = |(index, event): (usize, &Event)| {
        if event.is_main() && event.context.iter().any(|it| it.branch.is_some()) {
            latest = None;
        }
        if let Some(id) = made.get(&index) {
            latest = id.map(String::from);
        }
        let seen = match &event.kind {
            EventKind::SessionStart { commit, .. } => commit.as_ref(),
            _ => event.fingerprint.as_ref().and_then(|it| it.head.as_ref()),
        };
        latest = seen.cloned().or(latest.take());
        latest.clone()
    };
    let events = facts.session.events.iter().enumerate();
    events.map(of_event).collect()
}
