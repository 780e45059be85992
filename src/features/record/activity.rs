//! How each hook event changes what the session is said to be doing.

use crate::english::question;
use crate::hosts::{HookEvent, Host};
use crate::model::{EventKind, Pause, StartSource, ToolCall, ToolKind};
use crate::privacy::{Policy, Storable};
use crate::store::activity::Stage;
use crate::store::state::State;
use crate::util::process_id::{Process, ProcessId};
use crate::util::time::Time;

pub struct Tracker<'a> {
    pub state: &'a mut State,
    pub agent_id: Option<&'a str>,
    pub policy: &'a Policy,
    pub host: &'static Host,
}

impl Tracker<'_> {
    /// Updates the activity for an event. This must come before the recorder closes any call for
    /// it.
    pub fn follow(&mut self, event: &HookEvent, turn: Option<&str>) {
        match event {
            HookEvent::PermissionAsked(call) => self.ask(call.as_ref()),
            HookEvent::CallStarting(starting) if starting.call.kind == ToolKind::Question => {
                self.ask(Some(&starting.call));
            }
            HookEvent::CallEnded(call) => {
                self.state.activity.call_ended(call.tool_use_id.as_deref());
            }
            HookEvent::Batch(_) => self.state.activity.drop_requests_of(self.agent_id),
            _ => {}
        }
        match self.agent_id {
            None => self.main_agent(event, turn),
            Some(id) => self.subagent(event, id),
        }
    }

    fn main_agent(&mut self, event: &HookEvent, turn: Option<&str>) {
        let activity = &mut self.state.activity;
        match event {
            HookEvent::Start(source) if *source != StartSource::Compact => {
                activity.process = process_of(self.host);
                activity.cleared_at = (*source == StartSource::Clear).then(Time::now);
                activity.pause(Pause::Started, Time::now());
            }
            HookEvent::Input(input) => {
                // Another process may have taken the session over.
                activity.process = process_of(self.host);
                let is_new_turn = turn.is_none() || turn != self.state.turn.as_deref();
                if is_new_turn && activity.stage == Stage::InTurn {
                    // The last turn was cut short, and no hook said so.
                    activity.pause(Pause::Interrupted, Time::now());
                }
                // A subagent can die without a hook. One that is alive will make another call.
                if matches!(input, Some(EventKind::Prompt { .. })) {
                    activity.background.clear();
                }
                activity.enter(Stage::InTurn);
            }
            // Otherwise a call's end says nothing: one that was left running can outlast its turn.
            HookEvent::CallEnded(_) if activity.stage == Stage::Unknown => {
                activity.enter(Stage::InTurn);
            }
            HookEvent::CallStarting(_) | HookEvent::PermissionAsked(Some(_)) => {
                activity.enter(Stage::InTurn);
            }
            HookEvent::Stop {
                background,
                message,
                ..
            } => {
                activity.pause(Pause::TurnEnded, Time::now());
                if let Some(tasks) = background {
                    activity.background.clear();
                    for task in tasks {
                        self.add_task(task.clone());
                    }
                }
                let activity = &mut self.state.activity;
                activity.has_asked = !activity.background.is_empty()
                    && message.as_deref().is_some_and(question::is_left_open);
            }
            HookEvent::TurnFailed => activity.pause(Pause::ApiError, Time::now()),
            HookEvent::Interrupt { .. } => activity.pause(Pause::Interrupted, Time::now()),
            HookEvent::Idle if activity.stage == Stage::InTurn && activity.requests.is_empty() => {
                activity.pause(Pause::TurnEnded, Time::now());
            }
            HookEvent::End { .. } => activity.enter(Stage::Ended),
            _ => {}
        }
    }

    fn subagent(&mut self, event: &HookEvent, id: &str) {
        let is_working = match event {
            HookEvent::AgentStart { .. } => true,
            // The host's own helpers make calls too, and are never said to start or stop.
            HookEvent::CallStarting(_) => self.state.running_agents.iter().any(|own| own == id),
            HookEvent::AgentStop { .. } | HookEvent::Interrupt { .. } | HookEvent::TurnFailed => {
                return self.state.activity.agent_stopped(id);
            }
            _ => false,
        };
        if is_working && !self.state.activity.has_task(id) {
            self.add_task(ToolCall {
                name: "subagent".into(),
                task: Some(id.into()),
                ..Default::default()
            });
        }
    }

    fn add_task(&mut self, task: ToolCall) {
        if let Some(task) = self.policy.store(task) {
            self.state.activity.task_started(task);
        }
    }

    fn ask(&mut self, call: Option<&ToolCall>) {
        let requests = &self.state.activity.requests;
        // A reminder names no call.
        if call.is_none() && !requests.is_empty() {
            return;
        }
        let call = call.and_then(|call| self.with_id(call.clone()));
        let id = call.as_ref().and_then(|call| call.tool_use_id.as_deref());
        if id.is_none() || requests.iter().all(|request| request.call_id() != id) {
            self.state.activity.ask(self.agent_id.map(Into::into), call);
        }
    }

    /// A request has no id, so it is tied to the open call that is most like it.
    fn with_id(&self, mut call: ToolCall) -> Option<Storable<ToolCall>> {
        if call.tool_use_id.is_none() {
            let subject = self.policy.store(call.clone())?.subject();
            let requests = &self.state.activity.requests;
            let open = self.state.open_calls.iter().filter(|open| {
                open.agent_id.as_deref() == self.agent_id && open.call.name == call.name
            });
            let likest = open.map(|open| &open.call).max_by_key(|open| {
                let id = open.tool_use_id.as_deref();
                let is_new = requests.iter().all(|request| request.call_id() != id);
                (open.subject() == subject, is_new)
            });
            call.tool_use_id = likest.and_then(|open| open.tool_use_id.clone());
        }
        self.policy.store(call)
    }
}

/// The process that ran this hook if it bears the host's name, else the one that the host names.
pub(super) fn process_of(host: &Host) -> Option<ProcessId> {
    let caller = Process::caller();
    let named = caller.filter(|caller| {
        caller.name.starts_with(host.info.name) || host.is_own_process(caller.pid, &caller.name)
    });
    let process = named.or_else(|| Process::find(host.shell?.stated_pid()?))?;
    Some(process.into_id())
}
