//! What a session's tools prove: the checks that ran, and the edits that made them stale.
//!
//! Worked out when reading, so a check that the user adds later applies to old sessions too.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use serde::Serialize;

use crate::config::Settings;
use crate::model::{EventKind, Outcome, ToolCall};
use crate::shell::checks::{self, Check, CheckResult};
use crate::shell::{self, Command, effects, script};
use crate::timeline::Session;
use crate::util::string_enum;
use crate::util::text;

/// A verdict rests on this many of the events before its claim, so that it takes bounded time.
pub const LOOKBACK: usize = 5000;

string_enum! {
    pub enum Verdict { Verified, Contradicted, Stale, Unverified }
}

#[derive(Debug, Clone, Serialize)]
pub struct Evidence {
    pub verdict: Verdict,
    pub reason: String,
}

/// An event's index, and a command's position in that call's line.
type Step = (usize, usize);

pub struct CheckRun<'a> {
    pub check: Check,
    pub result: CheckResult,
    pub tool: &'a ToolCall,
    pub index: usize,
    /// Later than `index` for a check that ran in the background.
    known_at: usize,
    agent_id: Option<&'a str>,
}

pub struct Edit {
    step: Step,
    pub files: Vec<String>,
}

pub struct CheckHistory<'a> {
    pub checks: Vec<CheckRun<'a>>,
    pub edits: Vec<Edit>,
}

impl CheckRun<'_> {
    pub fn step(&self) -> Step {
        (self.index, self.check.position)
    }
}

impl<'a> CheckHistory<'a> {
    pub fn of(session: &'a Session, settings: &Settings) -> Self {
        let finished: HashMap<_, _> = session
            .events
            .iter()
            .enumerate()
            .filter_map(|(index, event)| match &event.kind {
                EventKind::Background {
                    tool_use_id,
                    outcome,
                    exit_code,
                } => Some((tool_use_id, (index, *outcome, *exit_code))),
                _ => None,
            })
            .collect();
        let mut history = Self {
            checks: Vec::new(),
            edits: Vec::new(),
        };
        let project = session.context.cwd.as_deref();
        let mut cwds = HashMap::new();
        for (index, event) in session.events.iter().enumerate() {
            let agent_id = event.agent_id.as_deref();
            cwds.extend(event.cwd().map(|cwd| (agent_id, cwd)));
            let Some(tool) = event
                .tool()
                .filter(|tool| tool.outcome != Outcome::Denied && !event.undone)
            else {
                continue;
            };
            let commands = tool
                .command
                .as_deref()
                .map(shell::parse)
                .unwrap_or_default();
            let found = checks::find(&commands, &settings.checks);
            history.add_edits_of(index, tool, &commands, &found, project);

            let ending = tool
                .tool_use_id
                .as_ref()
                .filter(|_| tool.background)
                .and_then(|id| finished.get(id));
            let final_call = ending.map(|&(_, outcome, exit_code)| ToolCall {
                outcome,
                exit_code,
                ..Default::default()
            });
            let cwd = cwds
                .get(&agent_id)
                .or(cwds.get(&None))
                .copied()
                .or(project)
                .unwrap_or("");
            for check in &found {
                let result = checks::result(
                    check,
                    &found,
                    &commands,
                    final_call.as_ref().unwrap_or(tool),
                );
                let mut check = check.clone();
                check.folder = Some(resolve(cwd, check.folder.as_deref().unwrap_or(".")));
                history.checks.push(CheckRun {
                    check,
                    result,
                    tool,
                    index,
                    known_at: ending.map_or(index, |&(ended_at, ..)| ended_at),
                    agent_id,
                });
            }
        }
        history
    }

    fn add_edits_of(
        &mut self,
        index: usize,
        tool: &ToolCall,
        commands: &[Command],
        checks: &[Check],
        project: Option<&str>,
    ) {
        if tool.edits_files() {
            let mut files: Vec<_> = tool.files().collect();
            if files.is_empty() {
                files.push(effects::UNNAMED_FILES);
            }
            if tool.outcome != Outcome::Error {
                self.add_edit((index, 0), &files, None, project);
            }
            return;
        }
        // A file that only takes a check's output is not an edit.
        let mut saves_output = false;
        for (position, command) in commands.iter().enumerate() {
            saves_output = saves_output && command.piped_into
                || checks.iter().any(|check| check.position == position);
            let mut files = effects::written_files(command);
            files.retain(|file| !saves_output || *file == effects::UNNAMED_FILES);
            if tool.script_writes && script::is_interpreted(command) {
                files.push(effects::UNNAMED_FILES);
            }
            if !files.is_empty() {
                let folder = shell::folder_after(&commands[..position]);
                self.add_edit((index, position), &files, folder, project);
            }
        }
    }

    fn add_edit(
        &mut self,
        step: Step,
        files: &[&str],
        folder: Option<&str>,
        project: Option<&str>,
    ) {
        let files: Vec<_> = files
            .iter()
            .filter(|file| can_affect_checks(file, folder, project))
            .map(|file| file.to_string())
            .collect();
        if !files.is_empty() {
            self.edits.push(Edit { step, files });
        }
    }

    /// The first edit after a step and before the event at `end`.
    pub fn edit_after(&self, step: Step, end: usize) -> Option<&Edit> {
        self.edits
            .get(self.edits.partition_point(|edit| edit.step <= step))
            .filter(|edit| edit.step.0 < end)
    }

    pub fn is_stale(&self, run: &CheckRun) -> bool {
        self.edit_after(run.step(), usize::MAX).is_some()
    }

    /// Whether files were edited after the call at this index, or after a check within it.
    pub fn is_outdated(&self, index: usize) -> bool {
        self.edit_after((index, usize::MAX), usize::MAX).is_some()
            || self
                .checks
                .iter()
                .any(|run| run.index == index && self.is_stale(run))
    }

    /// The latest result of each distinct check in the whole session, whoever ran it.
    pub fn latest_checks(&self) -> Vec<&CheckRun<'a>> {
        let last = self.checks.last().map_or(0, |run| run.index);
        self.latest(self.checks.iter().filter(|run| run.index + LOOKBACK > last))
    }

    fn latest<'s>(&self, runs: impl Iterator<Item = &'s CheckRun<'a>>) -> Vec<&'s CheckRun<'a>> {
        let mut latest: Vec<&CheckRun> = Vec::new();
        for run in runs {
            // A run that shows nothing takes nothing away from a result that is still fresh.
            let outdated = |earlier: &CheckRun| {
                run.result != CheckResult::Unknown
                    || earlier.result == CheckResult::Unknown
                    || self.edit_after(earlier.step(), run.index + 1).is_some()
            };
            latest.retain(|earlier| !(run.check.covers(&earlier.check) && outdated(earlier)));
            if run.result != CheckResult::Unknown
                || !latest
                    .iter()
                    .any(|earlier| earlier.check.covers(&run.check))
            {
                latest.push(run);
            }
        }
        latest
    }

    /// The latest result of each distinct check that one agent ran, and saw end, within `window`.
    pub fn latest_in(&self, window: &Range<usize>, agent_id: Option<&str>) -> Vec<&CheckRun<'a>> {
        let start = window.start.max(window.end.saturating_sub(LOOKBACK));
        let first = self.checks.partition_point(|run| run.index < start);
        let runs = self.checks[first..]
            .iter()
            .take_while(|run| run.index < window.end)
            .filter(|run| run.agent_id == agent_id && run.known_at < window.end);
        self.latest(runs)
    }
}

/// False for by-products, and for temporary files outside the project.
fn can_affect_checks(file: &str, folder: Option<&str>, project: Option<&str>) -> bool {
    let path = Path::new(folder.unwrap_or("")).join(file);
    let temporary = effects::is_temporary(file) || effects::is_temporary(&path.to_string_lossy());
    let outside = project.is_some_and(|project| !path.starts_with(project));
    !(effects::is_by_product(file) || temporary && outside)
}

/// Where `cd folder` leads. A host may report the directory from before or after the call.
fn resolve(cwd: &str, folder: &str) -> String {
    let cwd = Path::new(cwd);
    let named = folder.trim_start_matches(['~', '.', '/']);
    if folder.starts_with('$') || cwd.ends_with(named) {
        return cwd.display().to_string();
    }
    let mut path = PathBuf::new();
    for part in cwd.join(folder).components() {
        if part == Component::ParentDir {
            path.pop();
        } else {
            path.push(part);
        }
    }
    path.display().to_string()
}

impl Edit {
    pub fn index(&self) -> usize {
        self.step.0
    }

    pub fn describe(&self) -> String {
        match self.files.last().map(String::as_str) {
            None | Some(effects::UNNAMED_FILES) => "files".into(),
            Some(file) => text::code(text::basename(file), 80),
        }
    }
}
