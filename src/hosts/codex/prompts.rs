//! One event for each prompt, though a rollout records it up to three times.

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
    /// Stays 0 in a file that does not mark its turns.
    turn: usize,
    all: Vec<Prompt>,
}

impl Prompts {
    pub fn start_turn(&mut self) {
        self.turn += 1;
    }

    /// A turn's second prompt was typed while the model worked, so it counts as queued.
    pub fn add(&mut self, builder: &mut Builder, text: String, record: PromptRecord) {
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
        let text = Some(text);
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
