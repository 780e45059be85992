//! Messages that wait while the model works.
//!
//! Newer clients record one that reaches the model in mid-turn as an attachment. Older ones record
//! only that it entered the queue and was removed from it.

use std::collections::VecDeque;

use super::messages;
use crate::util::json::{Json, wire};

pub const RECORD: &str = "queue-operation";

/// How the client's note to itself starts, that a background task has begun.
const TASK_NOTICE: &str = r#"{"task_id":"#;

wire! {
    pub struct Operation<'a> {
        operation: &'a str,
        content: Json<'a>,
    }
}

#[derive(Default)]
pub struct Queue {
    /// The queued messages. `None` keeps the place of what has been read already, or is no message.
    waiting: VecDeque<Option<String>>,
    /// Messages that were read at their removal, and whose attachment may follow.
    removed: Vec<String>,
}

impl Queue {
    /// Returns the message that reaches the model here, if no other record gives it.
    pub fn apply(&mut self, operation: &Operation, is_new: bool) -> Option<String> {
        match operation.operation {
            "enqueue" => {
                self.removed.clear();
                let text = messages::text_of(operation.content);
                self.waiting
                    .push_back((is_new && is_message(&text)).then_some(text));
            }
            // A client that names what it removes also writes the attachment.
            "remove" if !operation.content.exists() => {
                let text = self.waiting.pop_front()??;
                self.removed.push(text.clone());
                return Some(text);
            }
            // A dequeued message starts a turn, and so has a record of its own.
            "remove" | "dequeue" => drop(self.waiting.pop_front()),
            // The person took them back to edit them.
            _ => self.waiting.clear(),
        }
        None
    }

    /// Notes an attachment's message, and returns whether it has not been read yet.
    pub fn attach(&mut self, text: &str) -> bool {
        if let Some(index) = self.removed.iter().position(|removed| removed == text) {
            self.removed.remove(index);
            return false;
        }
        let mut places = self.waiting.iter_mut();
        if let Some(place) = places.find(|place| place.as_deref() == Some(text)) {
            *place = None;
        }
        true
    }
}

/// A bare slash command is run by the client, and leaves a record of its own.
fn is_message(text: &str) -> bool {
    let is_command = text.starts_with('/') && !text.contains(' ');
    !text.is_empty() && !text.starts_with(TASK_NOTICE) && !is_command
}
