//! The part of a handoff that needs no judgment.

pub mod constraints;
pub mod goal;
pub mod retractions;
pub mod side_effects;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::document::Document;
use super::document::loaded::LoadedHandoff;
use super::document::storage;
use crate::analysis::judge::{Claim, Latest};
use crate::analysis::runs;
use crate::config::App;
use crate::facts::Facts;
use crate::facts::command_lines::{self, CommandLine};
use crate::facts::scratch::Scratch;
use crate::shell::checks::CheckResult;
use crate::shell::effects;
use crate::timeline::Session;
use crate::util::text;
use constraints::Candidate;
use side_effects::SideEffectCall;

#[derive(Debug, Serialize)]
pub struct Observed {
    pub session_id: String,
    /// The user's own words, from the start of the chain.
    pub goal: Vec<String>,
    /// Which record was scanned, and what it lacks.
    pub record: Vec<String>,
    pub compacted: bool,
    pub constraint_candidates: Vec<Candidate>,
    pub files_changed: BTreeSet<String>,
    pub side_effects: Vec<SideEffectCall>,
    pub checks: Vec<LatestCheck>,
    pub open_phases: Vec<String>,
    #[serde(serialize_with = "crate::util::os::lossy_option")]
    pub previous_handoff: Option<PathBuf>,
    #[serde(skip)]
    pub previous: Option<Document>,
}

#[derive(Debug, Serialize)]
pub struct LatestCheck {
    /// The command, as it can be run from the session's folder.
    pub command: String,
    /// The check's name, as verdicts give it.
    pub name: String,
    /// The check is the git hooks that the command set off.
    pub hooks: bool,
    pub result: CheckResult,
    pub stale: bool,
    pub tool_use_id: Option<String>,
}

impl Observed {
    /// `previous` overrides the handoff that the session resumed or last saved.
    pub fn gather(app: &App, facts: &Facts, previous: Option<PathBuf>) -> Self {
        let session = facts.session;
        let previous_handoff = previous.or_else(|| storage::latest_of(app, session));
        let previous = previous_handoff
            .as_ref()
            .and_then(|path| read_previous(app, path));
        let mut record = describe_record(session);
        if let (Some(path), None) = (&previous_handoff, &previous) {
            record.push(format!(
                "The previous handoff, {}, could not be read, so nothing was carried from it.",
                path.display()
            ));
        }
        let project = crate::shell::path::normalise(session.context.cwd.as_deref().unwrap_or(""));
        let lines = command_lines::of(facts);
        let scratch = facts.scratch();
        Self {
            session_id: session.id.clone(),
            goal: goal::of(facts, previous.as_ref()),
            record,
            compacted: session.compactions() > 0,
            constraint_candidates: constraints::scan(session),
            files_changed: files_changed(app, facts, scratch, &project),
            side_effects: side_effects::of(&lines, scratch, &project),
            checks: latest_checks(facts, &lines, &project),
            open_phases: open_phases(facts),
            previous_handoff,
            previous,
        }
    }
}

/// The skill that is saving the handoff is no part of the work that it hands off.
fn open_phases(facts: &Facts) -> Vec<String> {
    let mut runs = runs::of(facts);
    runs.retain(|run| !run.saves_a_handoff());
    runs::open_phases(&runs)
}

pub fn read_previous(app: &App, path: &Path) -> Option<Document> {
    let handoff = LoadedHandoff::read(&app.settings.policy, path).ok()?;
    Some(handoff.document.clone())
}

fn describe_record(session: &Session) -> Vec<String> {
    let turns = text::count(session.requests().count(), "user turn");
    let mut lines = vec![match (&session.transcript, &session.log) {
        (Some(transcript), _) => {
            format!(
                "Scanned {turns} in the whole transcript, {}.",
                transcript.display()
            )
        }
        (None, Some(log)) => format!(
            "The transcript is missing. Scanned {turns} in the log, {}; earlier turns \
             from before logging began, and the ends of long ones, were not scanned.",
            log.display()
        ),
        (None, None) => "There is no record, so earlier turns were not scanned.".into(),
    }];
    if let compactions @ 1.. = session.compactions() {
        let times = text::count(compactions, "time");
        lines.push(format!(
            "Degraded evidence: the session was compacted {times}, so the model's notes come \
             from a thinned context."
        ));
    }
    if session.problems.lost_data() {
        lines.push(format!(
            "Not read: {}.",
            session.problems.phrases().join(", ")
        ));
    }
    lines
}

fn files_changed(app: &App, facts: &Facts, scratch: &Scratch, project: &Path) -> BTreeSet<String> {
    let exclusions = app.settings.policy.exclusions();
    let files = facts.checks().edits.iter().flat_map(|edit| &edit.files);
    files
        .filter(|file| !scratch.holds(file))
        .filter(|file| {
            let name = file.to_string_lossy();
            !effects::is_by_product(&name) && !exclusions.covers_from(&name, project.to_str())
        })
        .map(|file| {
            file.strip_prefix(project)
                .unwrap_or(file)
                .display()
                .to_string()
        })
        .filter(|name| !name.is_empty())
        .collect()
}

fn latest_checks(facts: &Facts, lines: &[CommandLine], project: &Path) -> Vec<LatestCheck> {
    let latest = Latest::at(&Claim::at_end(facts), facts).runs;
    let checks = latest.iter().map(|latest| {
        let check = &latest.seen.check;
        let at = lines.binary_search_by_key(&latest.run.index, |line| line.index);
        // A commit's hooks are a check, but the commit is not to be run again.
        let line = at.ok().filter(|_| !check.runs_hooks()).map(|at| &lines[at]);
        let runnable = line
            .filter(|line| check.position < line.commands.len())
            .map(|line| line.runnable(check.position, project));
        LatestCheck {
            command: runnable.unwrap_or_else(|| check.name.clone()),
            name: check.name.clone(),
            hooks: check.runs_hooks(),
            result: latest.seen.result,
            stale: latest.is_stale(),
            tool_use_id: latest.run.call(facts.session).tool_use_id.clone(),
        }
    });
    checks.collect()
}
