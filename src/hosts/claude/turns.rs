//! Which turns a rewind undid.
//!
//! Each record names its parent. Parallel calls and retries branch within a turn, so only the
//! links between turns matter: the turns that the last one does not descend from were undone.

use std::ops::Range;

use foldhash::HashMap;

use super::wire::Record;

#[derive(Default)]
pub struct Turns {
    turns: Vec<Turn>,
    /// The turn of each record, by its uuid. `None` before the first prompt.
    of_record: HashMap<Box<str>, Option<usize>>,
    /// The turn of the latest record.
    current: Option<usize>,
}

struct Turn {
    lines: Range<u32>,
    follows: Option<usize>,
}

impl Turns {
    /// `is_request` if the record is a prompt that starts a turn.
    pub fn add(&mut self, record: &Record, line: u32, is_request: bool) {
        if record.uuid.is_empty() || self.of_record.contains_key(record.uuid) {
            return;
        }
        // Without a known parent, as after a compaction, a record goes on from the one before it.
        // So does a report of progress, which hangs from a call that may be long past.
        if let Some(&turn) = self.of_record.get(record.parent_uuid)
            && record.kind != "progress"
        {
            self.current = turn;
        }
        if is_request {
            self.turns.push(Turn {
                lines: line..line,
                follows: self.current,
            });
            self.current = Some(self.turns.len() - 1);
        }
        if self.current == self.turns.len().checked_sub(1)
            && let Some(latest) = self.turns.last_mut()
        {
            latest.lines.end = line.saturating_add(1);
        }
        self.of_record.insert(record.uuid.into(), self.current);
    }

    /// The lines of each undone turn.
    pub fn undone(self) -> Vec<Range<u32>> {
        let mut undone = Vec::new();
        let mut kept = self.turns.len().checked_sub(1);
        for (index, turn) in self.turns.into_iter().enumerate().rev() {
            if kept == Some(index) {
                kept = turn.follows;
            } else {
                undone.push(turn.lines);
            }
        }
        undone
    }
}
