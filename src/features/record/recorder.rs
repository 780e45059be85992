//! One hook's access to a session's state and log. It sees to it that each call gets one line.

use std::cell::LazyCell;
use std::time::Instant;

use crate::config::App;
use crate::features::fingerprint::Taken;
use crate::model::{Context, DeniedBy, Event, EventKind, Outcome, SessionId, ToolCall};
use crate::store::error_log::{self, or_note};
use crate::store::log::{self, Appended};
use crate::store::secret_marks;
use crate::store::state::{OpenCall, State, StateFile};
use crate::util::text;

const MOST_OPEN_CALLS: usize = 512;
const MOST_ABANDONED_CALLS: usize = 64;

pub struct Recorder<'a> {
    app: &'a App,
    id: &'a SessionId,
    pub agent_id: Option<String>,
    pub state: State,
    /// The files at the check or the stop that this hook reports. They go on that event's line.
    pub fingerprints: Option<Taken>,
    /// The context now. What this payload does not say comes from earlier ones.
    pub context: Context,
    /// The context as the log will have it once `events` are written.
    logged_context: Context,
    file: Option<StateFile>,
    events: Vec<Event>,
    deadline: Instant,
}

impl<'a> Recorder<'a> {
    pub fn open(
        app: &'a App,
        id: &'a SessionId,
        agent_id: Option<String>,
        mut context: Context,
        deadline: Instant,
    ) -> Self {
        let (file, state) = or_note(&app.paths, StateFile::open(&app.paths, id, deadline)).unzip();
        let mut state = state.unwrap_or_default();
        (app.settings.policy).recall(secret_marks::load(&app.paths, id));
        let logged_context = std::mem::take(&mut state.context).into_inner();
        context.fill(&logged_context);
        Self {
            app,
            id,
            agent_id,
            state,
            fingerprints: None,
            context,
            logged_context,
            file,
            events: Vec::new(),
            deadline,
        }
    }

    pub fn is_main(&self) -> bool {
        self.agent_id.is_none()
    }

    /// Whether the next hook will see changes to the state. Anything that counts needs this.
    pub fn keeps_state(&self) -> bool {
        self.file.as_ref().is_some_and(|file| file.locked)
    }

    pub fn record(&mut self, kind: EventKind) {
        let event = Event {
            agent_id: self.agent_id.clone(),
            ..Event::new(kind)
        };
        // The log would drop it too, and with it the changes to the context that it carries.
        let policy = &self.app.settings.policy;
        let Some(mut event) = policy.without_excluded(event, self.context.cwd.as_deref()) else {
            return;
        };
        self.state.has_results |= may_be_result(&event);
        if let EventKind::Tool(_)
        | EventKind::Prompt { .. }
        | EventKind::Stop { .. }
        | EventKind::AgentStop { .. } = event.kind
            && let Some(taken) = self.fingerprints.take()
        {
            event.fingerprint = taken.of_latest_check;
            event.folder_fingerprint = taken.of_folder;
        }
        event.context = self.context_changes();
        if matches!(event.kind, EventKind::SessionStart { .. }) {
            event.context = Some(self.context.clone().into());
        }
        self.events.push(event);
    }

    fn context_changes(&mut self) -> Option<Box<Context>> {
        if self.is_main() {
            return self.logged_context.advance(&self.context);
        }
        // A subagent's model and transcript are its own, and say nothing about the session's.
        (self.context.cwd != self.logged_context.cwd).then(|| {
            Context {
                cwd: self.context.cwd.clone(),
                ..Default::default()
            }
            .into()
        })
    }

    /// Keeps a call in the state, since a rejected or interrupted one fires no closing event.
    pub fn call_starting(&mut self, mut call: ToolCall) {
        // If it never ends, its line is written later, when its agent's folder is not known.
        if !self.is_main() && call.workdir.is_none() && self.context.cwd != self.logged_context.cwd
        {
            call.workdir.clone_from(&self.context.cwd);
        }
        let exclusions = self.app.settings.policy.exclusions();
        call.names_excluded = exclusions.covers_call(&call, self.context.cwd.as_deref());
        let command = call.command.as_deref().unwrap_or("");
        let runs_sesslog = text::head(command, 16 << 10).contains("sesslog");
        let Some(call) = self.app.settings.policy.store(call) else {
            return;
        };
        if let Some(id) = &call.tool_use_id {
            self.state.abandoned.retain(|abandoned| abandoned != id);
            self.forget_open_call(&call);
        }
        self.state.open_calls.push(OpenCall {
            agent_id: self.agent_id.clone(),
            call,
            runs_sesslog,
            log_length: self
                .app
                .paths
                .log(self.id)
                .metadata()
                .map_or(0, |log| log.len()),
        });
        if self.state.open_calls.len() > MOST_OPEN_CALLS {
            let oldest = self.state.open_calls.remove(0);
            self.abandon(oldest, Outcome::Unknown);
        }
    }

    pub fn call_ended(&mut self, call: ToolCall) {
        self.forget_open_call(&call);
        let id = call.tool_use_id.as_ref();
        if !id.is_some_and(|id| self.state.abandoned.contains(id)) {
            self.record(EventKind::Tool(call.into()));
        }
    }

    fn forget_open_call(&mut self, call: &ToolCall) {
        if let Some(index) = self.start_of(call) {
            self.state.open_calls.remove(index);
        }
    }

    /// Which open call this is. Without an id, it is the tool's latest call on the same subject, or
    /// else just its latest, since another hook may have changed the input.
    fn start_of(&self, call: &ToolCall) -> Option<usize> {
        let subject = LazyCell::new(|| {
            let stored = self.app.settings.policy.store(call.clone());
            stored.map(|call| call.subject())
        });
        let open_calls = self.state.open_calls.iter().enumerate().rev();
        let mut candidates = open_calls.filter(|(_, open)| {
            open.agent_id == self.agent_id
                && open.call.tool_use_id == call.tool_use_id
                && (call.tool_use_id.is_some() || open.call.name == call.name)
        });
        let latest = candidates.next()?;
        // Masking the call is work, which only a choice between several needs.
        let is_same = |(_, open): &(usize, &OpenCall)| Some(open.call.subject()) == *subject;
        let earlier = candidates.find(is_same).filter(|_| !is_same(&latest));
        Some(earlier.unwrap_or(latest).0)
    }

    /// Whether this agent has a call, or a request for permission, that has not been seen to end.
    pub fn awaits_a_result(&self) -> bool {
        let open_calls = &self.state.open_calls;
        open_calls.iter().any(|open| open.agent_id == self.agent_id)
            || !self.state.activity.requests.is_empty()
    }

    /// The log decides, so that a lost state cannot make a call count twice.
    pub fn has_recorded(&self, tool_use_id: &str) -> bool {
        let mut open_calls = self.state.open_calls.iter();
        let open = open_calls.find(|open| open.call.tool_use_id.as_deref() == Some(tool_use_id));
        self.is_logged(tool_use_id, open.map_or(0, |open| open.log_length))
    }

    fn is_logged(&self, tool_use_id: &str, from: u64) -> bool {
        tool_use_id.is_empty() || log::has_call(&self.app.paths.log(self.id), tool_use_id, from)
    }

    /// Logs the calls of this agent that never ended.
    pub fn close_own_calls(&mut self, outcome: Outcome) {
        let is_own = |open: &mut OpenCall| open.agent_id == self.agent_id;
        let own: Vec<_> = self.state.open_calls.extract_if(.., is_own).collect();
        for open in own {
            self.abandon(open, outcome);
        }
    }

    /// Logs the calls of every agent that never ended.
    pub fn close_all_calls(&mut self) {
        for open in std::mem::take(&mut self.state.open_calls) {
            self.abandon(open, Outcome::Unknown);
        }
    }

    fn abandon(&mut self, open: OpenCall, outcome: Outcome) {
        if let Some(id) = &open.call.tool_use_id {
            if self.is_logged(id, open.log_length) {
                return;
            }
            self.state.abandoned.insert(0, id.clone());
            self.state.abandoned.truncate(MOST_ABANDONED_CALLS);
        }
        let call = ToolCall {
            outcome,
            denied_by: (outcome == Outcome::Denied).then_some(DeniedBy::Person),
            ..open.call.into_inner()
        };
        self.events.push(Event {
            agent_id: open.agent_id,
            ..Event::new(EventKind::Tool(call.into()))
        });
    }

    /// Writes the log before the state, so that a kill between the two loses nothing.
    pub fn finish(mut self) {
        let paths = &self.app.paths;
        let id = self.id;
        let note_lock = |file: &str, went_on: &str| {
            let error =
                format!("the lock on the {file} of {id} was not released; {went_on} without it");
            error_log::note(paths, &error);
        };
        if !self.events.is_empty() {
            match or_note(paths, log::append(self.app, id, self.events, self.deadline)) {
                Some(Appended::Locked) => {}
                Some(Appended::WithoutLock) => note_lock("log", "wrote"),
                // The log never got this context, so the next line must carry all of it.
                None => self.logged_context = Context::default(),
            }
        }
        secret_marks::save(paths, id, &self.app.settings.policy);
        let Some(file) = self.file else { return };
        if !file.locked {
            note_lock("state", "went on");
        }
        self.state.context = self
            .app
            .settings
            .policy
            .store(self.logged_context)
            .unwrap_or_default();
        or_note(paths, file.save(&self.state));
    }
}

/// Whether the end of the turn is worth a read of the session.
fn may_be_result(event: &Event) -> bool {
    match &event.kind {
        EventKind::Tool(call) => {
            let has_lines = call.summary.is_some() || !call.exits.is_empty() || call.hidden_failure;
            has_lines || call.command.is_some() && call.outcome != Outcome::Ok
        }
        EventKind::Background { .. } => true,
        _ => !event.claims().is_empty(),
    }
}
