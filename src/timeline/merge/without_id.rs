//! Pairing the calls of a host whose hooks give them no id, by their tool, subject and time.
//!
//! Such a host must give a tool the same name in its hooks and in its transcripts.

use super::{Key, MOST_PARALLEL_CALLS, is_same_moment, opening};
use crate::model::{Event, Outcome, ToolCall, UNKNOWN_AGENT};

/// The surest come first. A call that never ended is logged late, when its turn ends, so it must
/// not be in line with the calls whose end was seen.
pub const KEYS: [Key; 5] = [by_agent, by_ending, by_subject, by_tool_and_ending, by_tool];

pub fn is_such_a_call(event: &Event) -> bool {
    event.tool().is_some_and(|call| call.tool_use_id.is_none())
}

/// Whether no hook saw this call end.
pub fn was_logged_late(event: &Event) -> bool {
    let is_late = |call: &ToolCall| !has_ended(call) && !call.background;
    is_such_a_call(event) && event.tool().is_some_and(is_late)
}

fn has_ended(call: &ToolCall) -> bool {
    matches!(call.outcome, Outcome::Ok | Outcome::Error)
}

pub fn could_be_same(logged: &Event, transcribed: &Event) -> bool {
    // With only metadata logged, such a call has neither a subject nor its own time.
    let is_blank = was_logged_late(logged)
        && logged.tool().is_some_and(|call| call.subject().is_empty())
        && transcribed.ts <= logged.ts;
    (logged.is_main() || has_unknown_agent(logged) || logged.agent_id == transcribed.agent_id)
        && (is_blank
            || by_subject(logged) == by_subject(transcribed)
            || is_same_moment(logged, transcribed))
}

pub fn has_unknown_agent(event: &Event) -> bool {
    event.agent_id.as_deref() == Some(UNKNOWN_AGENT)
}

/// Gives what a call logged that call's agent, now that the transcript has named it. A skill is
/// logged just after its call, and a phase or a handoff before its call ends. Returns whether any
/// event had no known agent.
pub fn name_agents(logged: &mut [Event]) -> bool {
    let unknown: Vec<_> = (0..logged.len())
        .filter(|&at| has_unknown_agent(&logged[at]) && logged[at].tool().is_none())
        .collect();
    for &at in &unknown {
        let could_log = |call: &ToolCall| {
            call.is_own() || call.command.iter().any(|line| line.contains("sesslog"))
        };
        let call = match logged[at].skill() {
            Some(_) => logged[..at].last(),
            None => (logged[at..].iter().take(MOST_PARALLEL_CALLS))
                .find(|event| event.tool().is_some_and(could_log)),
        };
        if let Some(agent_id) = call.map(|call| call.agent_id.clone()) {
            logged[at].agent_id = agent_id;
        }
    }
    !unknown.is_empty()
}

fn by_agent(event: &Event) -> Option<String> {
    Some(format!("{:?} {}", event.agent_id, by_ending(event)?))
}

fn by_ending(event: &Event) -> Option<String> {
    let outcome = event.tool().filter(|call| has_ended(call))?.outcome;
    Some(format!("{outcome} {}", by_subject(event)?))
}

fn by_subject(event: &Event) -> Option<String> {
    let call = event.tool()?;
    Some(format!("{} {}", call.name, opening(&call.subject())))
}

/// The key of a call whose subject was not logged, or whose input a hook changed.
fn by_tool_and_ending(event: &Event) -> Option<String> {
    let call = event.tool()?;
    let ending = has_ended(call).then_some(call.outcome);
    Some(format!("{} {ending:?}", call.name))
}

fn by_tool(event: &Event) -> Option<String> {
    Some(event.tool()?.name.clone())
}
