//! What a session is doing right now. Hooks keep it in the session's state, for `status`.

use serde::{Deserialize, Serialize};

use crate::model::{Pause, ToolCall, is_default};
use crate::privacy::Storable;
use crate::util::process_id::ProcessId;
use crate::util::time::Time;

/// The most requests, and the most background tasks, that are kept.
const MOST_KEPT: usize = 32;
/// How long a host may take from the end of a cleared session to the start of the next.
const LONGEST_CLEAR_MS: u64 = 10_000;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Activity {
    pub stage: Stage,
    /// When the session entered its stage.
    pub since: Time,
    /// The host's process, if it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub process: Option<ProcessId>,
    /// When the person cleared another session, if that is how this one began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cleared_at: Option<Time>,
    /// The requests for permission that are open, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<Request>,
    /// Work that goes on when the main agent's turn ends. Each has its `task` id.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub background: Vec<Storable<ToolCall>>,
    /// The turn ended with a question, so the session needs the person though that work goes on.
    #[serde(skip_serializing_if = "is_default")]
    pub has_asked: bool,
}

/// Where the main agent is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// No hook has said.
    #[default]
    Unknown,
    InTurn,
    Paused(Pause),
    Ended,
}

/// A prompt that was put to the person. No event marks their answer, so it stands until its call
/// or its turn ends.
#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub agent_id: Option<String>,
    pub at: Time,
    /// The call that is asked about, unless the host did not name it or it is excluded.
    pub call: Option<Storable<ToolCall>>,
}

/// Where and how a session began, which shows the session that it took the place of.
#[derive(Default)]
pub struct Seat {
    process: Option<ProcessId>,
    cleared_at: Option<Time>,
}

impl Seat {
    pub fn shares_process_with(&self, other: &Activity) -> bool {
        self.process.is_some() && self.process == other.process
    }

    /// No host names the session that was cleared. It is the one that ended just then, and in the
    /// same process where the system shows processes.
    pub fn was_cleared_of(&self, other: &Activity) -> bool {
        let is_then = |at: Time| at.0.abs_diff(other.since.0) <= LONGEST_CLEAR_MS;
        other.stage == Stage::Ended
            && self.process == other.process
            && self.cleared_at.is_some_and(is_then)
    }
}

impl Request {
    pub fn call_id(&self) -> Option<&str> {
        self.call.as_ref()?.tool_use_id.as_deref()
    }
}

impl Activity {
    pub fn seat(&self) -> Seat {
        Seat {
            process: self.process.clone(),
            cleared_at: self.cleared_at,
        }
    }

    pub fn enter(&mut self, stage: Stage) {
        if self.stage != stage {
            self.stage = stage;
            self.since = Time::now();
        }
    }

    /// The main agent's turn is over. An interrupt also stops the subagents that it waited for, and
    /// those that go on show themselves by their next call.
    pub fn pause(&mut self, why: Pause, at: Time) {
        self.drop_requests_of(None);
        if matches!(why, Pause::Interrupted | Pause::Started) {
            self.requests.clear();
            self.background.clear();
        }
        self.has_asked = false;
        self.stage = Stage::Paused(why);
        self.since = at;
    }

    pub fn ask(&mut self, agent_id: Option<String>, call: Option<Storable<ToolCall>>) {
        let at = Time::now();
        self.requests.truncate(MOST_KEPT - 1);
        self.requests.push(Request { agent_id, at, call });
    }

    /// A request that could not be tied to a call is settled by the end of any.
    pub fn call_ended(&mut self, id: Option<&str>) {
        let is_open = |request: &Request| request.call_id().is_some_and(|own| Some(own) != id);
        self.requests.retain(is_open);
    }

    pub fn drop_requests_of(&mut self, agent_id: Option<&str>) {
        self.requests
            .retain(|request| request.agent_id.as_deref() != agent_id);
    }

    pub fn has_task(&self, id: &str) -> bool {
        let mut tasks = self.background.iter();
        tasks.any(|task| task.task.as_deref() == Some(id))
    }

    pub fn task_started(&mut self, task: Storable<ToolCall>) {
        self.background.truncate(MOST_KEPT - 1);
        self.background.push(task);
    }

    pub fn agent_stopped(&mut self, id: &str) {
        self.drop_requests_of(Some(id));
        if self.has_task(id) && !self.has_asked && matches!(self.stage, Stage::Paused(_)) {
            self.since = Time::now();
        }
        self.background
            .retain(|task| task.task.as_deref() != Some(id));
    }
}
