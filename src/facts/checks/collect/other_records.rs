//! What another event says of a run: `sesslog run`, a background task's end, or a read of its output.

use super::Reader;
use crate::facts::checks::CheckRun;
use crate::model::{Exit, Outcome, ToolCall};
use crate::shell::Command;
use crate::shell::checks::{self, Observation};

/// How many of the latest runs are searched for the one whose output a call reads.
const RUNS_AWAITING_OUTPUT: usize = 20;

impl Reader<'_> {
    /// Whether this call's check is one that `sesslog run` has just recorded, with a surer result.
    pub(super) fn was_reported(&mut self, seen: &Observation) -> bool {
        let call = self.facts.session.events[self.index].tool();
        let line = call.and_then(|call| call.command.as_deref());
        if self.reported.is_empty() || !line.is_some_and(|line| line.contains("sesslog")) {
            return false;
        }
        let runs = &mut self.history.runs;
        let is_it = |at: &usize| runs[*at].observations[0].1.check.name == seen.check.name;
        let Some(place) = self.reported.iter().position(is_it) else {
            return false;
        };
        let reported = &mut runs[self.reported.remove(place)].observations[0].1;
        reported.check.narrow_as(&seen.check);
        true
    }

    pub(super) fn background_ended(
        &mut self,
        tool_use_id: &str,
        outcome: Outcome,
        exit_code: Option<i32>,
        exits: &[Exit],
    ) {
        let Some(&index) = self.in_background.get(tool_use_id) else {
            return;
        };
        let Some(call) = self.facts.session.events[index].tool() else {
            return;
        };
        let runs = &mut self.history.runs;
        let ended = ToolCall {
            outcome,
            exit_code,
            exits: exits.to_vec(),
            background: false,
            ..call.clone()
        };
        let commands = self.facts.commands(index);
        let first = runs.partition_point(|run| run.index < index);
        for seen in checks::observe(&ended, commands, &self.facts.settings.checks) {
            let step = (index, seen.check.position);
            if let Some(run) = runs[first..].iter_mut().find(|run| run.step() == step) {
                run.learn(self.index, seen);
            }
        }
    }

    /// A check's output may go to a file or a background task, and be read by a later call.
    pub(super) fn output_read(&mut self, reader: &ToolCall, commands: &[Command]) {
        if reader.summary.is_none() && reader.task.is_none() {
            return;
        }
        let (session, subject) = (self.facts.session, reader.subject());
        let is_read = |run: &&mut CheckRun| {
            let files = &run.observations[0].1.output_files;
            let task = run.call(session).task.as_ref();
            task.is_some_and(|task| reader.task.as_ref() == Some(task) || subject.contains(task))
                || files.iter().any(|file| subject.contains(file.as_str()))
        };
        let runs = self
            .history
            .runs
            .iter_mut()
            .rev()
            .take(RUNS_AWAITING_OUTPUT);
        let mut written_by = None;
        for run in runs.filter(is_read) {
            // Only the last call that wrote to that place can be what is read.
            if *written_by.get_or_insert(run.index) != run.index {
                break;
            }
            let known = run.seen_before(self.index);
            if let Some(seen) = checks::observe_output(known, reader, commands) {
                run.learn(self.index, seen);
            }
        }
    }
}
