//! Timelines built in memory, for tests.
//!
//! ```text
//! Timeline::new().prompt("fix the cart").edit("a.py").shell("pytest", 1, "1 failed").build()
//! ```

use std::sync::LazyLock;

use super::Facts;
use crate::config::Settings;
use crate::model::{
    Context, Event, EventKind, Outcome, Phase, PromptSource, Skill, Status, ToolCall, ToolKind,
};
use crate::timeline::Session;
use crate::util::time::Time;

/// Each method adds events at the end. They are a second apart, in the folder `/project`.
#[derive(Clone, Default)]
pub struct Timeline {
    events: Vec<Event>,
}

impl Timeline {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn event(mut self, kind: EventKind) -> Self {
        self.events.push(Event::new(kind));
        self
    }

    pub fn prompt(self, text: &str) -> Self {
        self.event(EventKind::Prompt {
            text: Some(text.into()),
            via: PromptSource::Typed,
        })
    }

    /// Any call. Unless it has an id, it gets `call-N`, where N is its index in this builder.
    pub fn call(self, mut call: ToolCall) -> Self {
        let index = self.events.len();
        call.tool_use_id.get_or_insert(format!("call-{index}"));
        self.event(EventKind::Tool(Box::new(call)))
    }

    /// A command line. `output` is kept as the runner's summary, and as the error if it failed.
    pub fn shell(self, command: &str, exit_code: i32, output: &str) -> Self {
        let output = (!output.is_empty()).then(|| output.to_owned());
        self.call(ToolCall {
            outcome: outcome_of(exit_code),
            exit_code: Some(exit_code),
            error: output.clone().filter(|_| exit_code != 0),
            summary: output,
            ..shell_call(command)
        })
    }

    /// A command line that goes on in the background, until [`Self::finish`].
    pub fn background(self, id: &str, command: &str) -> Self {
        self.call(ToolCall {
            tool_use_id: Some(id.into()),
            background: true,
            ..shell_call(command)
        })
    }

    pub fn finish(self, id: &str, exit_code: i32) -> Self {
        self.event(EventKind::Background {
            tool_use_id: id.into(),
            outcome: outcome_of(exit_code),
            exit_code: Some(exit_code),
            exits: Vec::new(),
        })
    }

    pub fn edit(self, path: &str) -> Self {
        self.call(ToolCall {
            name: "editor".into(),
            kind: ToolKind::Edit,
            outcome: Outcome::Ok,
            path: Some(path.into()),
            ..ToolCall::default()
        })
    }

    pub fn skill(self, name: &str) -> Self {
        self.event(EventKind::Skill(Skill::new(name, None)))
    }

    pub fn phase(self, skill: &str, phase: &str, status: Status) -> Self {
        self.event(EventKind::Phase(Box::new(Phase {
            skill: Some(skill.into()),
            phase: Some(phase.into()),
            status: Some(status),
            ..Phase::default()
        })))
    }

    pub fn end_run(self, skill: &str, status: Status) -> Self {
        self.event(EventKind::Phase(Box::new(Phase {
            skill: Some(skill.into()),
            final_status: Some(status),
            ..Phase::default()
        })))
    }

    pub fn interrupt(self) -> Self {
        self.event(EventKind::Interrupt)
    }

    /// The events that `work` adds are a subagent's.
    pub fn agent(self, id: &str, work: impl FnOnce(Self) -> Self) -> Self {
        let first = self.events.len();
        let mut timeline = work(self);
        for event in &mut timeline.events[first..] {
            event.agent_id.get_or_insert(id.into());
        }
        timeline
    }

    /// The events that `work` adds were rewound.
    pub fn undone(self, work: impl FnOnce(Self) -> Self) -> Self {
        let first = self.events.len();
        let mut timeline = work(self);
        for event in &mut timeline.events[first..] {
            event.undone = true;
        }
        timeline
    }

    pub fn repeat(self, times: usize, work: impl Fn(Self) -> Self) -> Self {
        (0..times).fold(self, |timeline, _| work(timeline))
    }

    pub fn build(mut self) -> Session {
        for (second, event) in (0..).zip(&mut self.events) {
            event.ts = Some(Time(second * 1000));
        }
        let context = Context {
            cwd: Some("/project".into()),
            ..Context::default()
        };
        Session::of(context, self.events)
    }
}

/// A session's facts, with the default settings.
pub fn facts(session: &Session) -> Facts<'_> {
    static SETTINGS: LazyLock<Settings> = LazyLock::new(Settings::default);
    Facts::of(session, &SETTINGS)
}

fn shell_call(command: &str) -> ToolCall {
    ToolCall {
        name: "terminal".into(),
        kind: ToolKind::Shell,
        command: Some(command.into()),
        ..ToolCall::default()
    }
}

fn outcome_of(exit_code: i32) -> Outcome {
    if exit_code == 0 {
        Outcome::Ok
    } else {
        Outcome::Error
    }
}
