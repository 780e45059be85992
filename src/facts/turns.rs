//! Where a turn begins: at a request that finds the main agent waiting.
//!
//! A prompt that is typed while the agent works joins the turn in hand.

use std::collections::HashSet;
use std::ops::Range;

use super::Facts;
use crate::model::{Event, EventKind, PromptSource, Skill};

pub struct Turns {
    /// The index of each turn's first event.
    starts: Vec<usize>,
    /// The requests that joined a turn.
    joined: HashSet<usize>,
    end: usize,
}

impl Turns {
    pub(super) fn of(facts: &Facts) -> Self {
        let mut joined = HashSet::new();
        let mut starts = Vec::new();
        // The main agent's latest request or work.
        let mut previous: Option<(usize, &Event)> = None;
        for (index, event) in facts.whole_history() {
            if event.is_request() {
                match previous {
                    Some((load, skill)) if asks_for(event, skill) => starts.push(load),
                    Some((_, work)) if is_queued(event) && !ends_work(work) => {
                        joined.insert(index);
                    }
                    _ => starts.push(index),
                }
            }
            if event.is_request() || event.is_main() && is_work(event) {
                previous = Some((index, event));
            }
        }
        let end = facts.session.events.len();
        starts.retain(|start| *start < end);
        Self {
            starts,
            joined,
            end,
        }
    }

    /// The events of each turn. What comes before the first request is the first of these.
    pub fn all(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = std::iter::once(0).chain(self.starts.iter().copied());
        let ends = self.starts.iter().copied().chain([self.end]);
        starts.zip(ends).map(|(start, end)| start..end)
    }

    /// Where each turn starts, up to and with the turn that holds the event at `index`.
    pub fn until(&self, index: usize) -> &[usize] {
        &self.starts[..self.starts.partition_point(|&start| start <= index)]
    }

    /// Whether the request at `index` was typed in the middle of a turn.
    pub fn is_joined_by(&self, index: usize) -> bool {
        self.joined.contains(&index)
    }
}

fn is_queued(event: &Event) -> bool {
    matches!(event.kind, EventKind::Prompt { via, .. } if via == PromptSource::Queued)
}

/// A log has the load of a typed skill before the prompt that asked for it.
fn asks_for(request: &Event, load: &Event) -> bool {
    load.skill().is_some_and(|load| {
        request.request().is_none_or(|text| {
            let command = text.split_whitespace().next().unwrap_or("");
            Skill::same_name(command.trim_start_matches('/'), &load.skill)
        })
    })
}

pub fn ends_work(event: &Event) -> bool {
    matches!(event.kind, EventKind::Stop { .. } | EventKind::Interrupt)
}

/// What happens while the agent waits for the person is no work.
pub fn is_work(event: &Event) -> bool {
    let is_action = matches!(
        event.kind,
        EventKind::Tool(_) | EventKind::Skill(_) | EventKind::Phase(_) | EventKind::ApiError { .. }
    );
    !event.undone && (is_action || ends_work(event))
}

#[test]
fn a_prompt_in_the_middle_of_work_joins_its_turn() {
    let queued = || EventKind::Prompt {
        text: Some("and the docs".into()),
        via: PromptSource::Queued,
    };
    let timeline = super::testing::Timeline::new()
        .prompt("fix it")
        .edit("a.py");
    let timeline = timeline.event(queued()).interrupt().event(queued());
    let session = timeline.skill("ship").prompt("/ship now").build();
    let turns: Vec<_> = super::testing::facts(&session).turns().all().collect();
    assert_eq!(turns, [0..0, 0..4, 4..5, 5..7]);
}
