//! The holes in a session's record.

use std::collections::HashSet;

use crate::model::{Event, EventKind, StartSource, ToolCall};
use crate::timeline::Session;
use crate::util::text::{self, count};

/// Something that a record lacks or gets wrong.
#[derive(Debug)]
pub struct Flaw {
    pub text: String,
    /// What to ask in order to make up for it.
    pub question: &'static str,
    /// It could change whether the work counts as a success.
    pub bears_on_outcome: bool,
}

pub fn of(session: &Session) -> Vec<Flaw> {
    let mut flaws = Vec::from_iter(calls_without_result(session));
    flaws.extend(lost_or_unfinished(session));
    if session.transcript.is_some() {
        return flaws;
    }
    if session.compactions() > 0 {
        flaws.push(lost_part(
            "the session was compacted and its transcript is gone, \
             so what the model still knew is unknown",
        ));
    }
    if begins_midway(session) {
        flaws.push(lost_part(
            "the log begins in mid-session and there is no transcript, so the start is unknown",
        ));
    }
    flaws
}

fn lost_part(text: &str) -> Flaw {
    Flaw {
        text: text.into(),
        question: "Is there a fuller copy of this session's record? (user-only)",
        bears_on_outcome: false,
    }
}

fn calls_without_result(session: &Session) -> Option<Flaw> {
    let ended: HashSet<_> = session
        .events
        .iter()
        .filter_map(|event| match &event.kind {
            EventKind::Background { tool_use_id, .. } => Some(tool_use_id),
            _ => None,
        })
        .collect();
    // What a call prints as it goes into the background is no result.
    let has_result = |tool: &ToolCall| {
        if tool.background {
            tool.tool_use_id.iter().any(|id| ended.contains(id))
        } else {
            tool.has_output
        }
    };
    let calls: Vec<_> = session
        .tools()
        .filter(|(_, tool)| tool.is_unknown() && !has_result(tool))
        .collect();
    let &(index, tool) = calls.last()?;
    let (last_call, _) = session.tools().next_back()?;
    Some(Flaw {
        text: format!(
            "{} with no result, the last at event {}: {}",
            count(calls.len(), "call"),
            index + 1,
            text::code(&tool.label(), 100)
        ),
        question: "How did the calls with no result end?",
        bears_on_outcome: index == last_call,
    })
}

/// A request only counts as unanswered if no lines were lost: they could hold the answer.
fn lost_or_unfinished(session: &Session) -> Option<Flaw> {
    let problems = &session.problems;
    if problems.cut_off {
        return Some(Flaw {
            bears_on_outcome: true,
            ..lost_part("the record is cut off in the middle of a line")
        });
    }
    if problems.lost_data() {
        let losses = problems.phrases().join(", ");
        let text = format!("part of the record was not read: {losses}");
        return Some(lost_part(&text));
    }
    let last = session
        .events
        .iter()
        .rfind(|event| event.is_request() || answers_request(event))?;
    last.is_request().then(|| Flaw {
        text: "the record ends with a request that has no answer".into(),
        question: "What happened after the last request?",
        bears_on_outcome: false,
    })
}

fn answers_request(event: &Event) -> bool {
    event.is_main()
        && matches!(
            event.kind,
            EventKind::Tool(_)
                | EventKind::Stop { .. }
                | EventKind::Interrupt
                | EventKind::ApiError { .. }
                | EventKind::SessionEnd { .. }
        )
}

fn begins_midway(session: &Session) -> bool {
    let first_start = session.events.iter().find_map(|event| match event.kind {
        EventKind::SessionStart { source, .. } => Some(source),
        _ => None,
    });
    matches!(
        first_start,
        Some(StartSource::Resume | StartSource::Fork | StartSource::Compact)
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::testing::Timeline;

    #[test]
    fn finds_the_holes_in_a_record() {
        let asked = || Timeline::new().prompt("fix the cart");
        let whole = || asked().edit("a.py");
        let running = || asked().background("b", "make");
        let compact = EventKind::Compact {
            trigger: Default::default(),
        };
        let resume = EventKind::SessionStart {
            source: StartSource::Resume,
            commit: None,
            snapshot: None,
        };
        let unknown = |has_output| {
            asked().call(ToolCall {
                has_output,
                ..ToolCall::default()
            })
        };
        // The flaw's words, and whether it bears on the outcome.
        for (timeline, expected) in [
            (whole(), None),
            (unknown(true), None),
            (unknown(false), Some(("1 call with no result", true))),
            (running().finish("b", 0), None),
            (running(), Some(("1 call with no result", true))),
            (running().edit("a.py"), Some(("at event 2", false))),
            (asked(), Some(("has no answer", false))),
            (whole().event(compact), Some(("was compacted", false))),
            (whole().event(resume), Some(("in mid-session", false))),
        ] {
            let flaws = of(&timeline.build());
            assert_eq!(flaws.len(), expected.iter().len(), "{flaws:?}");
            if let Some((words, bears_on_outcome)) = expected {
                assert!(flaws[0].text.contains(words), "{flaws:?}");
                assert_eq!(flaws[0].bears_on_outcome, bears_on_outcome, "{flaws:?}");
            }
        }
    }

    #[test]
    fn a_cut_off_record_is_not_blamed_for_a_missing_answer() {
        let mut session = Timeline::new().prompt("fix the cart").build();
        session.problems.cut_off = true;
        let flaws = of(&session);
        assert_eq!(flaws.len(), 1);
        assert!(flaws[0].text.contains("cut off") && flaws[0].bears_on_outcome);
    }
}
