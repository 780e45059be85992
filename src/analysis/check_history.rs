//! What a session's tools prove: the checks that ran, and the edits that made them stale.
//!
//! Worked out when reading, so a check that the user adds later applies to old sessions too.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use serde::Serialize;

use crate::config::Settings;
use crate::model::{EventKind, Expect, Outcome, ToolCall};
use crate::shell::checks::{self, Check, CheckResult, Purpose};
use crate::shell::{self, Command, effects, script};
use crate::timeline::Session;
use crate::util::string_enum;
use crate::util::text;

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
        let finished: HashMap<_, _> = (session.events.iter().enumerate())
            .filter_map(|(index, event)| match &event.kind {
                EventKind::Background {
                    tool_use_id,
                    outcome,
                    exit_code,
                } => Some((tool_use_id, (index, *outcome, *exit_code))),
                _ => None,
            })
            .collect();
        let (mut history, project) = (
            Self {
                checks: Vec::new(),
                edits: Vec::new(),
            },
            session.context.cwd.as_deref(),
        );
        let mut cwds = HashMap::new();
        for (index, event) in session.events.iter().enumerate() {
            let agent_id = event.agent_id.as_deref();
            cwds.extend(event.cwd().map(|cwd| (agent_id, cwd)));
            let Some(tool) = event.tool().filter(|tool| tool.outcome != Outcome::Denied) else {
                continue;
            };
            let commands = tool
                .command
                .as_deref()
                .map(shell::parse)
                .unwrap_or_default();
            let found = checks::find(&commands, &settings.checks);
            history.note_edits(index, tool, &commands, &found, project);

            let later = tool
                .tool_use_id
                .as_ref()
                .filter(|_| tool.background)
                .and_then(|id| finished.get(id));
            let settled = later.map(|&(_, outcome, exit_code)| ToolCall {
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
                let result =
                    checks::result(check, &found, &commands, settled.as_ref().unwrap_or(tool));
                let mut check = check.clone();
                check.folder = Some(resolve(cwd, check.folder.as_deref().unwrap_or(".")));
                history.checks.push(CheckRun {
                    check,
                    result,
                    tool,
                    index,
                    known_at: later.map_or(index, |later| later.0),
                    agent_id,
                });
            }
        }
        history
    }

    fn note_edits(
        &mut self,
        index: usize,
        tool: &ToolCall,
        commands: &[Command],
        checks: &[Check],
        project: Option<&str>,
    ) {
        let mut note = |position, folder: Option<&str>, files: Vec<&str>| {
            let matters = |file: &&str| {
                let path = Path::new(folder.unwrap_or("")).join(file);
                let scratch =
                    effects::is_temporary(file) || effects::is_temporary(&path.to_string_lossy());
                let elsewhere =
                    scratch && project.is_some_and(|project| !path.starts_with(project));
                !effects::is_by_product(file) && !elsewhere
            };
            let files: Vec<_> = files
                .into_iter()
                .filter(matters)
                .map(String::from)
                .collect();
            if !files.is_empty() {
                self.edits.push(Edit {
                    step: (index, position),
                    files,
                });
            }
        };
        if tool.edits_files() {
            let files: Vec<_> = tool.files().collect();
            if tool.outcome != Outcome::Error {
                note(
                    0,
                    None,
                    if files.is_empty() {
                        vec![effects::UNNAMED_FILES]
                    } else {
                        files
                    },
                );
            }
            return;
        }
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
                note(position, shell::folder_after(&commands[..position]), files);
            }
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
        self.latest(self.checks.iter())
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

    /// Compares a claimed pass with what one agent's tools did in a stretch of the timeline.
    pub fn judge(&self, window: Range<usize>, agent_id: Option<&str>, expect: Expect) -> Evidence {
        let first = self.checks.partition_point(|run| run.index < window.start);
        let runs = self.checks[first..]
            .iter()
            .take_while(|run| run.index < window.end);
        let latest =
            self.latest(runs.filter(|run| run.agent_id == agent_id && run.known_at < window.end));
        let result = |result| {
            latest
                .iter()
                .copied()
                .filter(|run| run.result == result)
                .collect::<Vec<_>>()
        };
        let (passed, failed, hidden) = (
            result(CheckResult::Passed),
            result(CheckResult::Failed),
            result(CheckResult::Unknown),
        );
        let names = |runs: &[&CheckRun]| {
            runs.iter()
                .take(4)
                .map(|run| text::code(&run.check.name, 80))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let evidence = |verdict, reason| Evidence { verdict, reason };

        let (agreeing, said) = match expect {
            Expect::Pass if !failed.is_empty() => {
                return evidence(
                    Verdict::Contradicted,
                    format!("the latest run of {} failed", names(&failed)),
                );
            }
            Expect::Pass => (&passed, "passed"),
            Expect::Fail if failed.is_empty() && hidden.is_empty() && !passed.is_empty() => {
                return evidence(
                    Verdict::Contradicted,
                    format!("a failure was expected, but {} passed", names(&passed)),
                );
            }
            Expect::Fail => (&failed, "failed, as expected"),
        };
        // A lint that passed cannot stand in for tests whose result nobody saw.
        let unseen_tests = expect == Expect::Pass
            && hidden
                .iter()
                .any(|run| matches!(run.check.purpose, Purpose::Test | Purpose::General));
        if agreeing.is_empty() || unseen_tests {
            return evidence(
                Verdict::Unverified,
                match hidden.as_slice() {
                    [] => "no test, build or lint result was seen".into(),
                    hidden => format!(
                        "the result of {} was not seen: it did not run, or its exit code was hidden",
                        names(hidden)
                    ),
                },
            );
        }
        match agreeing
            .iter()
            .find_map(|run| Some((run, self.edit_after(run.step(), window.end)?)))
        {
            Some((run, edit)) => evidence(
                Verdict::Stale,
                format!("{} changed after {} ran", edit.describe(), names(&[run])),
            ),
            None => evidence(Verdict::Verified, format!("{} {said}", names(agreeing))),
        }
    }
}

/// Where `cd folder` leads. A host may report the directory from before the call, or from after it.
fn resolve(cwd: &str, folder: &str) -> String {
    let cwd = Path::new(cwd);
    let named = folder.trim_start_matches(['~', '.', '/']);
    if folder.starts_with('$') || cwd.ends_with(named) {
        return cwd.display().to_string();
    }
    let mut path = PathBuf::new();
    for part in cwd.join(folder).components() {
        match part {
            Component::ParentDir => drop(path.pop()),
            part => path.push(part),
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
