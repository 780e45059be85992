//! Finding the signals in one session.

mod polling;

use std::collections::HashMap;

use regex_lite::Regex;

use super::cost::Cost;
use super::signals::{Builtin, SignalId, Signals};
use crate::analysis::judge::Verdict;
use crate::analysis::{claims, runs};
use crate::facts::Facts;
use crate::hosts;
use crate::model::{EventKind, Outcome, PromptSource, Skill, ToolCall, ToolKind};
use crate::shell::effects::only_looks;
use crate::shell::failure::{self, Cause, FailureKind};
use crate::shell::{self, Command};
use crate::util::text;

/// The same call this often, with no edit and no prompt between, is a loop.
const LOOP_CALLS: usize = 3;
/// How many events after a failure a rerun still counts as its retry.
const RETRY_WITHIN: usize = 4;

#[derive(Debug, Clone)]
pub struct Hit {
    pub signal: SignalId,
    pub index: usize,
    /// Where it began: a loop's first call, the retried failure, or the corrected step.
    pub began: usize,
    /// What it was about: a command, a module, a cause.
    pub subject: String,
    pub cost: Cost,
    /// The failing run that contradicts a claim or a pass.
    pub failing_run: Option<usize>,
}

pub fn hits(facts: &Facts, signals: &Signals) -> Vec<Hit> {
    let session = facts.session;
    let mut hits = Vec::new();
    for thread in session.by_agent() {
        let mut walk = Walk {
            facts,
            signals,
            thread: &thread,
            hits: &mut hits,
            repeats: HashMap::new(),
            failed: Vec::new(),
            previous: None,
            skills: Vec::new(),
        };
        for at in 0..thread.len() {
            walk.step(at);
        }
    }
    for (index, evidence) in runs::evidence_by_event(&runs::of(facts)) {
        if let Some(phase) = session.events[index]
            .phase()
            .filter(|_| evidence.verdict == Verdict::Contradicted)
        {
            hits.push(Hit {
                signal: SignalId::Builtin(Builtin::ContradictedPass),
                index,
                began: index,
                subject: phase.label(),
                failing_run: evidence.calls.first().copied(),
                cost: Cost::default(),
            });
        }
    }
    hits.extend(contradicted_claims(facts));
    hits.sort_by_key(|hit| hit.index);
    hits
}

/// The subject is the claim's kind, since a review is shared and holds none of the model's words.
fn contradicted_claims(facts: &Facts) -> Vec<Hit> {
    claims::of(facts)
        .into_iter()
        .filter(|judged| judged.evidence.verdict == Verdict::Contradicted)
        .map(|judged| Hit {
            signal: SignalId::Builtin(Builtin::ContradictedClaim),
            index: judged.index,
            began: judged.index,
            subject: judged.claim.kind.to_string(),
            failing_run: judged.evidence.calls.first().copied(),
            cost: Cost::default(),
        })
        .collect()
}

/// One agent's events, in order. Positions are in `thread`.
struct Walk<'a> {
    facts: &'a Facts<'a>,
    signals: &'a Signals,
    thread: &'a [usize],
    hits: &'a mut Vec<Hit>,
    /// Since the last edit or prompt, where each call was first made and how often.
    repeats: HashMap<String, (usize, usize)>,
    /// Since the last edit or prompt, where each command failed, and its words less flags.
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
            failing_run: None,
            cost,
        });
    }

    fn cost(&self, from: usize, to: usize) -> Cost {
        Cost::across(self.facts.session, &self.thread[from..=to])
    }

    fn step(&mut self, at: usize) {
        let session = self.facts.session;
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

    fn prompt(&mut self, at: usize, text: &str, via: PromptSource) {
        if via == PromptSource::Local && !text.starts_with('!') {
            return;
        }
        let previous = self.previous.take();
        let spoke_before = || {
            self.thread[..at]
                .iter()
                .any(|&index| self.facts.session.events[index].is_request())
        };
        if self.facts.is_correction(self.thread[at]) && (previous.is_some() || spoke_before()) {
            self.hit(
                Builtin::Correction,
                previous.unwrap_or(at),
                at,
                "",
                Cost::default(),
            );
        }
        if let Some(previous) = previous
            && let Some(tool) = self.facts.session.events[self.thread[previous]].tool()
            && tool.result() == Outcome::Error
            && !self.facts.session.is_unattended()
            && let Some(cause) = hosts::cause_of(tool)
        {
            let cost = self.cost(previous, at);
            self.hit(Builtin::SteppedIn, previous, at, &cause.signature, cost);
        }
        self.repeats.clear();
        self.failed.clear();
    }

    fn call(&mut self, at: usize, tool: &ToolCall) {
        let commands = self.facts.commands(self.thread[at]);
        // After an edit, running something again is how work is checked.
        if self.edited_since_previous_call(at) {
            self.repeats.clear();
            self.failed.clear();
        }
        self.previous = Some(at);
        let cause = hosts::cause_of(tool);
        let cost = |walk: &Self| {
            if tool.failed() {
                Cost::of_recovery(walk.facts.session, &walk.thread[at..])
            } else {
                walk.cost(at.saturating_sub(1), at)
            }
        };
        let kind = cause.as_ref().and_then(Builtin::of_failure);
        if let (Some(kind), Some(cause)) = (kind.filter(|kind| *kind != Builtin::Interrupt), &cause)
        {
            self.hit(kind, at, at, &cause.signature, cost(self));
        }
        for signal in self.user_signals(tool, commands, cause.as_ref()) {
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
        if tool.script.is_some() {
            self.hit(
                Builtin::HelperScript,
                at,
                at,
                &describe_script(tool, commands),
                self.cost(at.saturating_sub(1), at),
            );
        }
        if let Some(program) = polling::polled_by_sleep(commands) {
            self.repeats.clear();
            let cost = self.cost(at.saturating_sub(1), at);
            self.hit(Builtin::SleepPolling, at, at, &program, cost);
            return;
        }
        // What is waited for changes by itself, so looking again after it is no loop.
        let waits = tool.background || tool.task.is_some() || tool.kind == ToolKind::Agent;
        if waits || commands.iter().any(polling::watches) && !is_mistake(cause.as_ref()) {
            self.repeats.clear();
            return;
        }
        self.find_repeats(at, tool, commands);
    }

    fn edited_since_previous_call(&self, at: usize) -> bool {
        let Some(previous) = self.previous else {
            return false;
        };
        let before_previous = (self.thread[previous].saturating_sub(1), usize::MAX);
        self.facts
            .checks()
            .edits_between(before_previous, self.thread[at])
            .any(|edit| edit.tree.is_some())
    }

    fn find_repeats(&mut self, at: usize, tool: &ToolCall, commands: &[Command]) {
        // Flags and filters are ignored, since a retry often changes only those.
        let work = commands
            .iter()
            .filter(|command| !command.is_glue() && !command.is_piped_into());
        let operation: Vec<String> = work
            .flat_map(|command| std::iter::once(command.program()).chain(command.operands()))
            .map(Into::into)
            .collect();
        self.failed
            .retain(|(failed, _)| at - failed <= RETRY_WITHIN);
        if let Some(retried) = self
            .failed
            .iter()
            .position(|(_, failed)| *failed == operation)
        {
            let (failed, _) = self.failed.remove(retried);
            self.hit(
                Builtin::Retry,
                failed,
                at,
                shell::main_program(commands),
                self.cost(failed, at),
            );
        }
        if tool.result() == Outcome::Error && !operation.is_empty() {
            self.failed.push((at, operation));
        }
        // After a command that may have changed something, looking again shows something new.
        if tool.outcome == Outcome::Ok && !commands.iter().all(only_looks) {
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
            if count == LOOP_CALLS {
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

    fn user_signals(
        &self,
        tool: &ToolCall,
        commands: &[Command],
        cause: Option<&Cause>,
    ) -> Vec<SignalId> {
        let ran = |pattern: &Regex| commands.iter().any(|command| starts_with(command, pattern));
        let is_loaded = |skill: &String| {
            self.skills
                .iter()
                .any(|loaded| Skill::same_name(loaded, skill))
        };
        let matching = self
            .signals
            .custom
            .iter()
            .enumerate()
            .filter(|(_, signal)| {
                signal.matches_failure(tool, cause)
                    && signal.command.as_ref().is_none_or(ran)
                    && !signal.without_skill.as_ref().is_some_and(is_loaded)
            });
        matching.map(|(index, _)| SignalId::User(index)).collect()
    }
}

/// Whether a call was wrong in itself, so that waiting cannot help.
fn is_mistake(cause: Option<&Cause>) -> bool {
    cause.is_some_and(|cause| cause.kind != FailureKind::Other)
}

/// "python3 script on the output of gh: json.load, re.sub".
fn describe_script(tool: &ToolCall, commands: &[Command]) -> String {
    let interpreter = commands
        .iter()
        .position(shell::effects::inline::is_interpreted);
    let mut words = match (interpreter, &tool.path) {
        (Some(at), _) => format!("{} script", commands[at].program()),
        (None, Some(path)) => format!("script {}", text::basename(path)),
        (None, None) => "scratch script".into(),
    };
    if let Some(source) = shell::script::source(commands) {
        words += &format!(" on the output of {}", source.program());
    }
    if tool.script_writes {
        words += " that writes files";
    }
    if let Some(calls) = &tool.script_calls {
        words += &format!(": {calls}");
    }
    words
}

/// A pattern must match from the start, so that an argument is not mistaken for a command.
fn starts_with(command: &Command, pattern: &Regex) -> bool {
    let unwrapped = format!("{} {}", command.program(), command.args().join(" "));
    [command.line(), unwrapped].iter().any(|line| {
        pattern
            .find(line)
            .is_some_and(|found| line[..found.start()].trim().is_empty())
    })
}

#[cfg(test)]
mod tests;
