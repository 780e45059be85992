//! Finding the signals in one session.

use std::collections::HashMap;

use super::cost::Cost;
use super::signals::{Builtin, SignalId, Signals};
use crate::analysis::check_history::{CheckHistory, Verdict};
use crate::analysis::runs;
use crate::analysis::wording;
use crate::model::{EventKind, Outcome, PromptSource, Skill, ToolCall};
use crate::shell::failure::{self, Cause};
use crate::shell::{self, Command, effects};
use crate::timeline::Session;
use crate::util::text;

/// The same call this often, with no edit and no prompt between, is a loop.
const LOOP: usize = 3;
/// How many events after a failure a rerun still counts as its retry.
const RETRY_WITHIN: usize = 4;

#[derive(Debug, Clone)]
pub struct Hit {
    pub signal: SignalId,
    pub index: usize,
    /// Where it began: a loop's first call, the failure that was retried, the step that was corrected.
    pub began: usize,
    /// What it was about: a command, a module, a cause.
    pub subject: String,
    pub cost: Cost,
}

pub fn hits(session: &Session, history: &CheckHistory, signals: &Signals) -> Vec<Hit> {
    let mut hits = Vec::new();
    for thread in session.by_agent() {
        let mut walk = Walk {
            session,
            history,
            signals,
            thread: &thread,
            hits: &mut hits,
            repeats: HashMap::new(),
            failed: Vec::new(),
            previous: None,
            skills: Vec::new(),
        };
        (0..thread.len()).for_each(|at| walk.step(at));
    }
    for (index, evidence) in runs::evidence_by_event(&runs::of(session, history)) {
        if let Some(phase) = session.events[index]
            .phase()
            .filter(|_| evidence.verdict == Verdict::Contradicted)
        {
            hits.push(Hit {
                signal: SignalId::Builtin(Builtin::ContradictedPass),
                index,
                began: index,
                subject: phase.label(),
                cost: Cost::default(),
            });
        }
    }
    hits.sort_by_key(|hit| hit.index);
    hits
}

/// One agent's events, in order. Positions are in `thread`.
struct Walk<'a> {
    session: &'a Session,
    history: &'a CheckHistory<'a>,
    signals: &'a Signals,
    thread: &'a [usize],
    hits: &'a mut Vec<Hit>,
    /// Since the last edit or prompt, where each call was first made and how often.
    repeats: HashMap<String, (usize, usize)>,
    /// Since then too, the commands that failed.
    failed: Vec<(usize, Vec<String>)>,
    /// The latest call of this turn.
    previous: Option<usize>,
    skills: Vec<&'a str>,
}

impl Walk<'_> {
    fn hit(&mut self, signal: Builtin, began: usize, at: usize, subject: &str, cost: Cost) {
        self.hit_any(SignalId::Builtin(signal), began, at, subject, cost);
    }

    fn hit_any(&mut self, signal: SignalId, began: usize, at: usize, subject: &str, cost: Cost) {
        self.hits.push(Hit {
            signal,
            index: self.thread[at],
            began: self.thread[began],
            subject: text::line(subject, 120),
            cost,
        });
    }

    fn cost(&self, from: usize, to: usize) -> Cost {
        Cost::across(self.session, &self.thread[from..=to])
    }

    fn step(&mut self, at: usize) {
        let session = self.session;
        match &session.events[self.thread[at]].kind {
            EventKind::Tool(tool) if tool.is_bookkeeping() && !tool.failed() => {}
            EventKind::Tool(tool) => self.call(at, tool),
            EventKind::Skill(skill) => self.skills.push(&skill.skill),
            EventKind::Interrupt => self.hit(
                Builtin::Interrupt,
                self.previous.unwrap_or(at),
                at,
                "",
                Cost::default(),
            ),
            EventKind::Prompt { text, via } => self.prompt(at, text.as_deref().unwrap_or(""), *via),
            _ => {}
        }
    }

    fn prompt(&mut self, at: usize, said: &str, via: PromptSource) {
        if via == PromptSource::Local && !said.starts_with('!') {
            return;
        }
        let previous = self.previous.take();
        let spoke_before = || {
            self.thread[..at]
                .iter()
                .any(|&index| self.session.events[index].is_request())
        };
        if wording::is_correction(said) && (previous.is_some() || spoke_before()) {
            self.hit(
                Builtin::Correction,
                previous.unwrap_or(at),
                at,
                "",
                Cost::default(),
            );
        }
        let failure = previous
            .and_then(|previous| self.session.events[self.thread[previous]].tool())
            .filter(|tool| tool.outcome == Outcome::Error && !only_answered_no(tool));
        if let (Some(previous), Some(cause)) = (
            previous,
            failure
                .and_then(failure::cause)
                .filter(|_| !self.session.is_unattended()),
        ) {
            self.hit(
                Builtin::SteppedIn,
                previous,
                at,
                &cause.signature,
                self.cost(previous, at),
            );
        }
        self.repeats.clear();
        self.failed.clear();
    }

    fn call(&mut self, at: usize, tool: &ToolCall) {
        let (index, commands) = (
            self.thread[at],
            tool.command
                .as_deref()
                .map(shell::parse)
                .unwrap_or_default(),
        );
        // After an edit, running something again is how work is checked.
        if self.previous.is_some_and(|previous| {
            self.history
                .edit_after((self.thread[previous].saturating_sub(1), usize::MAX), index)
                .is_some()
        }) {
            self.repeats.clear();
            self.failed.clear();
        }
        self.previous = Some(at);
        let cause = failure::cause(tool);
        let cost = |walk: &Self| {
            if tool.failed() {
                Cost::of_recovery(walk.session, &walk.thread[at..])
            } else {
                walk.cost(at.saturating_sub(1), at)
            }
        };
        let kind = cause
            .as_ref()
            .and_then(|cause| Builtin::of_failure(tool, cause));
        if let (Some(kind), Some(cause)) = (kind.filter(|kind| *kind != Builtin::Interrupt), &cause)
        {
            self.hit(kind, at, at, &cause.signature, cost(self));
        }
        for signal in self.custom(tool, &commands, cause.as_ref()) {
            self.hit_any(
                signal,
                at,
                at,
                &cause
                    .as_ref()
                    .map_or_else(|| failure::actor(tool), |cause| cause.signature.clone()),
                cost(self),
            );
        }
        if tool.outcome == Outcome::Denied
            || matches!(
                kind,
                Some(Builtin::BlockedSleep | Builtin::SiblingCancelled)
            )
        {
            return;
        }
        if let Some(script) = &tool.script {
            self.hit(
                Builtin::HelperScript,
                at,
                at,
                script,
                self.cost(at.saturating_sub(1), at),
            );
        }
        let waits = |command: &&Command| {
            command.program() == "sleep"
                && (command.in_loop || !command.operands().all(|length| length.starts_with('0')))
        };
        // A pause after a kill gives the process time to end; it watches nothing.
        let after_kill = |sleep: usize| {
            !commands[sleep].in_loop
                && commands[..sleep]
                    .iter()
                    .any(|command| command.program().contains("kill"))
        };
        if let Some(sleep) = commands
            .iter()
            .position(|command| waits(&command))
            .filter(|sleep| !after_kill(*sleep))
        {
            let others = commands[sleep + 1..]
                .iter()
                .chain(&commands[..sleep])
                .filter(|command| command.program() != "sleep")
                .cloned();
            return self.hit(
                Builtin::SleepPolling,
                at,
                at,
                shell::main_program(&others.collect::<Vec<_>>()),
                self.cost(at.saturating_sub(1), at),
            );
        }
        self.repetition(at, tool, &commands);
    }

    fn repetition(&mut self, at: usize, tool: &ToolCall, commands: &[Command]) {
        // Flags and filters are what trial and error varies.
        let work = commands
            .iter()
            .filter(|command| !command.is_glue() && !command.piped_into);
        let gist: Vec<String> = work
            .flat_map(|command| std::iter::once(command.program()).chain(command.operands()))
            .map(Into::into)
            .collect();
        self.failed
            .retain(|(failed, _)| at - failed <= RETRY_WITHIN);
        if let Some(retried) = self.failed.iter().position(|(_, failed)| *failed == gist) {
            let (failed, _) = self.failed.remove(retried);
            self.hit(
                Builtin::Retry,
                failed,
                at,
                shell::main_program(commands),
                self.cost(failed, at),
            );
        }
        if tool.outcome == Outcome::Error && !gist.is_empty() {
            self.failed.push((at, gist));
        }
        // After a commit or a push, looking again shows something new.
        if tool.outcome == Outcome::Ok
            && commands
                .iter()
                .any(|command| effects::side_effect(command).is_some())
        {
            self.repeats.retain(|label, _| *label == tool.label());
        }
        // Reads of one file differ in a range that is not recorded.
        if !tool.subject().is_empty()
            && (tool.command.is_some() || tool.target.is_some() || tool.failed())
        {
            let (first, count) = *self
                .repeats
                .entry(tool.label())
                .and_modify(|(_, count)| *count += 1)
                .or_insert((at, 1));
            if count == LOOP {
                self.hit(
                    Builtin::Loop,
                    first,
                    at,
                    &failure::actor(tool),
                    self.cost(first, at),
                );
            }
        }
    }

    /// A command pattern is tried on each command that ran, from its start, so that an argument is not mistaken for one.
    fn custom(
        &self,
        tool: &ToolCall,
        commands: &[Command],
        cause: Option<&Cause>,
    ) -> Vec<SignalId> {
        let matching = self
            .signals
            .custom
            .iter()
            .enumerate()
            .filter(|(_, signal)| {
                let ran = |pattern: &regex_lite::Regex| {
                    let starts = |line: String| {
                        pattern
                            .find(&line)
                            .is_some_and(|found| line[..found.start()].trim().is_empty())
                    };
                    commands.iter().any(|command| {
                        starts(command.line())
                            || starts(format!(
                                "{} {}",
                                command.program(),
                                command.args().join(" ")
                            ))
                    })
                };
                let owned = |skill: &String| {
                    self.skills
                        .iter()
                        .any(|loaded| Skill::same_name(loaded, skill))
                };
                signal.matches_failure(tool, cause)
                    && signal.command.as_ref().is_none_or(ran)
                    && !signal.without_skill.as_ref().is_some_and(owned)
            });
        matching.map(|(index, _)| SignalId::User(index)).collect()
    }
}

/// A search that finds nothing, or a test of a condition, exits 1 without anything being wrong.
fn only_answered_no(tool: &ToolCall) -> bool {
    let last = tool
        .command
        .as_deref()
        .and_then(|line| shell::parse(line).pop());
    tool.exit_code == Some(1)
        && tool.error.is_none()
        && last.is_some_and(|last| {
            matches!(
                last.program(),
                "grep" | "rg" | "test" | "[" | "pgrep" | "cmp"
            )
        })
}
