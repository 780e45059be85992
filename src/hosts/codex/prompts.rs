//! One event for each prompt, though a rollout records it up to three times.

use std::collections::BTreeMap;

use super::messages;
use crate::hosts::builder::{Builder, EventIndex};
use crate::model::{EventKind, PromptSource};

/// The kinds of record that hold a prompt, the most trustworthy first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PromptRecord {
    Event,
    Item,
    Message,
}

struct Prompt {
    event: EventIndex,
    record: PromptRecord,
    turn: usize,
}

#[derive(Default)]
pub struct Prompts {
    /// The turn's number. It stays 0 in a file that does not mark its turns.
    turn: usize,
    all: Vec<Prompt>,
    /// The lines of the messages that a rollback counts, which include scheduled ones.
    lines: BTreeMap<PromptRecord, Vec<u32>>,
    /// The last message that the host marked as its own. Only one of its records has the mark.
    pub injected: Option<String>,
    /// The person's last shell line, until its other record is read.
    shell_line: Option<(String, PromptRecord)>,
}

impl Prompts {
    pub fn start_turn(&mut self) {
        self.turn += 1;
        self.injected = None;
    }

    pub fn add_shell_line(&mut self, builder: &mut Builder, line: &str, record: PromptRecord) {
        let last = self.shell_line.take();
        if last.is_some_and(|(last, last_record)| last == line && last_record != record) {
            return;
        }
        self.shell_line = Some((line.to_owned(), record));
        builder.push(EventKind::Prompt {
            text: Some(format!("!{line}")),
            via: PromptSource::Local,
        });
    }

    /// Takes back the last `count` turns, and gives the line where the first of them began.
    pub fn roll_back(&mut self, count: usize) -> Option<u32> {
        let best = self.lines.values().find(|lines| !lines.is_empty())?;
        let first = *best.get(best.len().saturating_sub(count))?;
        for lines in self.lines.values_mut() {
            lines.truncate(lines.len().saturating_sub(count));
        }
        Some(first)
    }

    /// A turn's second prompt was typed while the model worked, so it counts as queued.
    pub fn add(&mut self, builder: &mut Builder, message: &str, record: PromptRecord, line: u32) {
        let request =
            messages::request(message).filter(|_| self.injected.as_deref() != Some(message));
        if request.is_some() || record != PromptRecord::Message {
            self.lines.entry(record).or_default().push(line);
        }
        let Some(text) = request else {
            return;
        };
        let turn = self.turn;
        let mut this_turn = self
            .all
            .iter()
            .rev()
            .take_while(|prompt| prompt.turn == turn);
        let queued = turn > 0 && this_turn.any(|prompt| prompt.record == record);
        let via = if queued {
            PromptSource::Queued
        } else {
            PromptSource::Typed
        };
        let text = Some(text.to_owned());
        let event = builder.push(EventKind::Prompt { text, via });
        self.all.push(Prompt {
            event,
            record,
            turn,
        });
    }

    /// Keeps only the prompts from the best kind of record that the file has.
    pub fn finish(self, builder: &mut Builder) {
        let best = self.all.iter().map(|prompt| prompt.record).min();
        for prompt in self.all.iter().filter(|prompt| Some(prompt.record) != best) {
            builder.remove(prompt.event);
        }
    }
}
