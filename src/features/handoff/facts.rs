//! The part of a handoff that needs no judgment.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::constraints::{self, Candidate};
use super::document::Document;
use super::loaded::LoadedHandoff;
use super::{goal, storage};
use crate::analysis::judge::{self, CheckHistory, Claim};
use crate::analysis::runs;
use crate::config::App;
use crate::model::Outcome;
use crate::shell;
use crate::shell::checks::CheckResult;
use crate::shell::effects::{self, SideEffect};
use crate::timeline::Session;
use crate::util::text;

#[derive(Debug, Serialize)]
pub struct Facts {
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
pub struct SideEffectCall {
    pub kind: SideEffect,
    pub command: String,
    pub outcome: Outcome,
}

#[derive(Debug, Serialize)]
pub struct LatestCheck {
    pub command: String,
    pub result: CheckResult,
    pub stale: bool,
    pub tool_use_id: Option<String>,
}

impl Facts {
    /// `previous` overrides the handoff that the session resumed or last saved.
    pub fn gather(
        app: &App,
        session: &Session,
        history: &CheckHistory,
        previous: Option<PathBuf>,
    ) -> Self {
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
        let project = session.context.cwd.as_deref().unwrap_or("");
        let changed = history
            .edits
            .iter()
            .flat_map(|edit| &edit.files)
            .filter_map(|file| file.to_str())
            .filter(|file| {
                !effects::is_by_product(file)
                    && (file.starts_with(project) || !effects::is_temporary(file))
            })
            .filter(|file| {
                !app.settings
                    .policy
                    .exclusions()
                    .covers_from(file, Some(project))
            });
        let latest = judge::latest_runs(&Claim::at_end(history), history);
        let checks = latest.iter().map(|latest| LatestCheck {
            command: latest.seen.check.name.clone(),
            result: latest.seen.result,
            stale: latest.is_stale(),
            tool_use_id: latest.run.call.tool_use_id.clone(),
        });
        Self {
            session_id: session.id.clone(),
            goal: goal::of(session, previous.as_ref()),
            record,
            compacted: session.compactions() > 0,
            constraint_candidates: constraints::scan(session),
            files_changed: changed
                .map(|file| {
                    Path::new(file)
                        .strip_prefix(project)
                        .unwrap_or(Path::new(file))
                        .display()
                        .to_string()
                })
                .collect(),
            side_effects: side_effects(session),
            checks: checks.collect(),
            open_phases: runs::open_phases(&runs::of(session, history)),
            previous_handoff,
            previous,
        }
    }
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

/// When a command line with several commands fails, it is unknown which of them took effect.
fn side_effects(session: &Session) -> Vec<SideEffectCall> {
    let mut found = Vec::new();
    for (_, tool) in session
        .tools()
        .filter(|(index, tool)| tool.outcome != Outcome::Denied && !session.events[*index].undone)
    {
        let commands = shell::parse(tool.command.as_deref().unwrap_or(""));
        let deciding_commands = commands
            .iter()
            .filter(|command| command.decides && !command.is_glue())
            .count();
        for command in &commands {
            let Some(kind) = effects::side_effect(command) else {
                continue;
            };
            let known = command.decides && (!tool.failed() || deciding_commands == 1);
            let outcome = if known {
                tool.outcome
            } else {
                Outcome::Unknown
            };
            found.push(SideEffectCall {
                kind,
                command: text::line(&command.line(), 160),
                outcome,
            });
        }
    }
    found
}
