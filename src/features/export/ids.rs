//! The ids of a session's events. Databases hold them, so a key's spelling must never change.

use std::collections::HashMap;

use crate::model::{Event, EventKind, Usage};
use crate::store::export_cursor::EventIds;
use crate::util::{digest, text};

/// Gives ids to one session's events, in order.
#[derive(Default)]
pub struct IdMaker {
    seen: HashMap<String, usize>,
}

impl IdMaker {
    pub fn ids_of(&mut self, event: &Event) -> EventIds {
        let name = event.name();
        let agent = event.agent_id.as_deref().unwrap_or("");
        let call_id = event.tool().and_then(|call| call.tool_use_id.clone());
        let time = event.ts.unwrap_or_default();
        let timed = self.ranked(call_id.unwrap_or_else(|| format!("{name} {agent} {time}")));
        let stable = match subject(event) {
            Some(subject) => self.ranked(format!("{name}\n{agent}\n{subject}")),
            None => timed.clone(),
        };
        EventIds { stable, timed }
    }

    /// Only the transcript has replies, so each has one time.
    pub fn ids_of_reply(&mut self, reply: &Usage) -> EventIds {
        let agent = reply.agent_id.as_deref().unwrap_or("");
        let timed = self.ranked(format!("usage {agent} {}", reply.ts.unwrap_or_default()));
        EventIds {
            stable: timed.clone(),
            timed,
        }
    }

    /// Only events with the same key share a count, so no other event can shift an id.
    fn ranked(&mut self, key: String) -> String {
        let rank = self.seen.entry(key.clone()).or_default();
        let id = digest::hex(format!("{key} {rank}"));
        *rank += 1;
        id
    }
}

/// What the log and the transcript agree on about an event. `None` for a call, which has an id of
/// its own, and for an event that only one of them records, which has only one time.
fn subject(event: &Event) -> Option<String> {
    match &event.kind {
        EventKind::Prompt { text, .. } => Some(opening_words(text.as_deref().unwrap_or(""))),
        EventKind::Skill(skill) => Some(without_plugin(&skill.skill).to_owned()),
        EventKind::Background { tool_use_id, .. } => Some(tool_use_id.clone()),
        EventKind::SessionStart { .. }
        | EventKind::Compact { .. }
        | EventKind::AgentStart { .. }
        | EventKind::AgentStop { .. }
        | EventKind::Interrupt
        | EventKind::Stop { .. } => Some(String::new()),
        EventKind::Tool(_)
        | EventKind::Check(_)
        | EventKind::Phase(_)
        | EventKind::ApiError { .. }
        | EventKind::Handoff { .. }
        | EventKind::FileChanged { .. }
        | EventKind::Lost { .. }
        | EventKind::SessionEnd { .. } => None,
    }
}

/// The log cuts a long prompt, and may have `/fix` where the transcript has `/tools:fix`.
fn opening_words(prompt: &str) -> String {
    let mut words = text::head(prompt.trim_start(), 400).split_whitespace();
    let first = words.next().unwrap_or("");
    if let Some(command) = first.strip_prefix('/') {
        return format!("/{}", without_plugin(command));
    }
    let words: Vec<_> = std::iter::once(first).chain(words.take(20)).collect();
    words.join(" ")
}

fn without_plugin(name: &str) -> &str {
    name.rsplit_once(':').map_or(name, |(_, name)| name)
}
