//! What a thread's later files show to have been taken back from an earlier one.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::PathBuf;

use super::wire::{EventMessage, Record, SessionMeta};
use crate::util::{digest, jsonl};

/// A later file either points at the history that it keeps, or repeats it.
#[derive(Default)]
pub struct Revert {
    pub first_undone_ordinal: Option<u64>,
    /// The turns of the newest file, if it points at no history.
    kept_turns: Option<HashSet<u64>>,
    is_paginated: bool,
}

impl Revert {
    pub fn read(later_files: &[PathBuf]) -> Self {
        let mut revert = Self::default();
        for path in later_files {
            let mut base = None;
            let mut turns = HashSet::new();
            jsonl::read(path, |json, line| {
                let record = Record::new(json);
                let event: EventMessage = record.body();
                if line == 1 {
                    let meta: SessionMeta = record.body();
                    base = meta.history_base.end_ordinal_exclusive;
                    revert.is_paginated = meta.is_paginated();
                } else if event.kind == "task_started" {
                    turns.insert(digest::number(event.turn_id));
                }
                base.map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()))
            });
            revert.first_undone_ordinal = revert.first_undone_ordinal.into_iter().chain(base).min();
            if base.is_none() {
                revert.kept_turns = Some(turns);
            }
        }
        revert
    }

    /// The line of the first of these turns that the newest file does not repeat.
    pub fn first_undone_line(&self, turns: &[(u64, u32)]) -> Option<u32> {
        let kept = self.kept_turns.as_ref()?;
        let is_revert = self.is_paginated || turns.iter().any(|(turn, _)| kept.contains(turn));
        let (_, line) = turns.iter().find(|(turn, _)| !kept.contains(turn))?;
        is_revert.then_some(*line)
    }
}
