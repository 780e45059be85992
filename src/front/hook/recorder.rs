//! One hook's turn at a session's state and log, and the bookkeeping that gives each call exactly one line.

use std::time::Instant;

use anyhow::Result;

use crate::config::App;
use crate::model::{Context, DeniedBy, Event, EventKind, Outcome, SessionId, ToolCall};
use crate::store::error_log;
use crate::store::log::{self, Appended};
use crate::store::state::{OpenCall, State, StateFile};
use crate::util::text;

const OPEN_CALLS: usize = 512;
const ABANDONED: usize = 64;

pub struct Recorder<'a> {
    pub app: &'a App,
    pub id: &'a SessionId,
    pub agent_id: Option<String>,
    pub state: State,
    /// The circumstances now, with what earlier payloads said filling the gaps.
    pub context: Context,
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
        let (file, state) = noted(app, StateFile::open(&app.paths, id, deadline)).unzip();
        let state = state.unwrap_or_default();
        context.fill(&state.context);
        Self {
            app,
            id,
            agent_id,
            state,
            context,
            file,
            events: Vec::new(),
            deadline,
        }
    }

    pub fn is_main(&self) -> bool {
        self.agent_id.is_none()
    }

    /// Whether changes to the state will be seen by the next hook. Anything that counts needs this.
    pub fn remembers(&self) -> bool {
        self.file.as_ref().is_some_and(|file| file.locked)
    }

    pub fn record(&mut self, kind: EventKind) {
        let starts = matches!(kind, EventKind::SessionStart { .. });
        let mut event = Event {
            agent_id: self.agent_id.clone(),
            ..Event::new(kind)
        };
        if event
            .tool()
            .is_some_and(|tool| self.app.settings.excludes_call(tool))
        {
            return;
        }
        event.context = match self.is_main() {
            true => self.state.context.advance(&self.context),
            // A subagent's model and transcript are its own, and say nothing about the session's.
            false if self.context.cwd != self.state.context.cwd => Some(
                Context {
                    cwd: self.context.cwd.clone(),
                    ..Default::default()
                }
                .into(),
            ),
            false => None,
        };
        if starts {
            event.context = Some(self.context.clone().into());
        }
        self.events.push(event);
    }

    /// Notes a call outside the log, since a rejected or interrupted one fires no closing event.
    pub fn call_starting(&mut self, mut tool: ToolCall) {
        let settings = &self.app.settings;
        if tool.tool_use_id.is_none() || settings.excludes_call(&tool) {
            return;
        }
        let runs_sesslog = tool
            .command
            .as_ref()
            .is_some_and(|command| text::head(command, 16 << 10).contains("sesslog"));
        if settings.metadata_only {
            tool.drop_content();
        }
        tool.clean(&settings.masker);
        self.state
            .abandoned
            .retain(|id| Some(id) != tool.tool_use_id.as_ref());
        self.state
            .open_calls
            .retain(|open| open.tool.tool_use_id != tool.tool_use_id);
        self.state.open_calls.push(OpenCall {
            agent_id: self.agent_id.clone(),
            tool,
            runs_sesslog,
        });
        if self.state.open_calls.len() > OPEN_CALLS {
            let oldest = self.state.open_calls.remove(0);
            self.abandon(oldest, Outcome::Unknown);
        }
    }

    pub fn call_ended(&mut self, tool: ToolCall) {
        self.state
            .open_calls
            .retain(|open| open.tool.tool_use_id != tool.tool_use_id);
        if !tool
            .tool_use_id
            .as_ref()
            .is_some_and(|id| self.state.abandoned.contains(id))
        {
            self.record(EventKind::Tool(tool.into()));
        }
    }

    /// The log decides, so that a lost state cannot make a call count twice.
    pub fn has_recorded(&self, tool_use_id: &str) -> bool {
        tool_use_id.is_empty() || log::has_call(&self.app.paths.log(self.id), tool_use_id)
    }

    /// Closes the calls of this agent that never ended.
    pub fn close_own_calls(&mut self, outcome: Outcome) {
        let agent_id = self.agent_id.clone();
        self.close_calls(outcome, |open| open.agent_id == agent_id);
    }

    pub fn close_calls(&mut self, outcome: Outcome, whose: impl Fn(&OpenCall) -> bool) {
        for open in self
            .state
            .open_calls
            .extract_if(.., |open| whose(open))
            .collect::<Vec<_>>()
        {
            self.abandon(open, outcome);
        }
    }

    fn abandon(&mut self, open: OpenCall, outcome: Outcome) {
        let id = open.tool.tool_use_id.clone().unwrap_or_default();
        if !self.has_recorded(&id) {
            let tool = ToolCall {
                outcome,
                denied_by: (outcome == Outcome::Denied).then_some(DeniedBy::Person),
                ..open.tool
            };
            self.events.push(Event {
                agent_id: open.agent_id,
                ..Event::new(EventKind::Tool(tool.into()))
            });
            self.state.abandoned.insert(0, id);
            self.state.abandoned.truncate(ABANDONED);
        }
    }

    /// Writes the log before the state, so that a kill between the two loses nothing.
    pub fn finish(mut self) {
        let app = self.app;
        if !self.events.is_empty() {
            match noted(app, log::append(app, self.id, self.events, self.deadline)) {
                Some(Appended::Locked) => {}
                Some(Appended::WithoutLock) => error_log::note(
                    &app.paths,
                    &format!(
                        "the lock on the log of {} was not released; wrote without it",
                        self.id
                    ),
                ),
                // The log never got these circumstances, so the next line must carry them.
                None => self.state.context = Context::default(),
            }
        }
        self.state.context.clean(&app.settings.masker);
        if let Some(file) = self.file {
            if !file.locked {
                error_log::note(
                    &app.paths,
                    &format!(
                        "the lock on the state of {} was not released; went on without it",
                        self.id
                    ),
                );
            }
            noted(app, file.save(&self.state));
        }
    }
}

/// One failed step must not stop the others: the id line is still due on a full disk.
pub fn noted<T>(app: &App, result: Result<T>) -> Option<T> {
    result
        .inspect_err(|error| error_log::note(&app.paths, &format!("{error:#}")))
        .ok()
}
