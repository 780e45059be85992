//! Whose event it is, in a host whose hooks do not mark a subagent's.
//!
//! While a subagent runs, a call may be its own or a parallel one of the main agent's. So its agent
//! is logged as unknown, and the transcript settles that when the session is read.

use super::recorder::Recorder;
use crate::hosts::{HookEvent, Host};
use crate::model::{ToolCall, ToolKind, UNKNOWN_AGENT};

pub fn set_agent(recorder: &mut Recorder, host: &Host, event: &HookEvent) {
    let open_calls = &recorder.state.open_calls;
    let agent_runs = (open_calls.iter()).any(|open| {
        open.agent_id.is_none() && (host.info.tools.kind)(&open.call.name) == ToolKind::Agent
    });
    let began_before = |call: &ToolCall| {
        let mut starts = open_calls.iter().filter(|open| open.call.name == call.name);
        let same = (starts.clone()).rfind(|open| open.call.subject() == call.subject());
        (same.or_else(|| starts.next_back())).is_some_and(|open| open.agent_id.is_none())
    };
    let is_unknown = match event {
        // A subagent cannot start another.
        HookEvent::CallStarting(starting) => agent_runs && !starting.call.starts_agent(),
        HookEvent::CallEnded(call) => agent_runs && !began_before(call),
        // No subagent outlives a turn.
        HookEvent::Input(_) | HookEvent::Stop { .. } => return recorder.close_all_calls(),
        _ => false,
    };
    recorder.agent_id = is_unknown.then(|| UNKNOWN_AGENT.into());
}
