//! The one vocabulary: what a log line holds, and what transcripts are read into.

mod clean;
mod phase;
mod tool;

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::time::Time;
pub use clean::Room;
pub use phase::{Expect, Phase, Status};
pub use tool::{Denier, Outcome, Tool};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Event {
    /// Always known in a log. Old transcripts have records without one.
    pub ts: Option<Time>,
    #[serde(flatten)]
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<String>,
    /// What changed about the circumstances since the previous event.
    #[serde(flatten)]
    pub context: Option<Box<Context>>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
}

#[derive(Debug, Clone, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(tag = "event", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    SessionStart {
        #[serde(default)]
        source: Source,
        #[serde(skip_serializing_if = "Option::is_none")]
        commit: Option<String>,
        /// Names the stored list of instructions, skills and settings that were in scope.
        #[serde(skip_serializing_if = "Option::is_none")]
        snapshot: Option<String>,
    },
    Prompt {
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        via: Via,
    },
    Tool(Box<Tool>),
    /// The end of a call that was sent to the background.
    Background {
        tool_use_id: String,
        outcome: Outcome,
        #[serde(skip_serializing_if = "Option::is_none")]
        exit_code: Option<i32>,
    },
    Skill(Skill),
    Phase(Box<Phase>),
    Compact {
        #[serde(default)]
        trigger: Trigger,
    },
    AgentStart {
        #[serde(skip_serializing_if = "Option::is_none")]
        agent_type: Option<String>,
    },
    AgentStop,
    Interrupt,
    Stop {
        /// The model's closing words. Only transcripts have them.
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<String>,
    },
    /// A failed request to the model. Only transcripts have these.
    ApiError {
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<String>,
    },
    Handoff {
        action: HandoffAction,
        path: String,
    },
    SessionEnd {
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
}

/// Declares an enum that reads, parses and prints as its variants' names in snake case.
macro_rules! vocabulary {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident { $($body:tt)* }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, strum::Display, strum::EnumString)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        $(#[$meta])*
        $visibility enum $name { $($body)* }
    };
}
pub(crate) use vocabulary;

vocabulary! {
    #[derive(clap::ValueEnum)]
    pub enum Host {
        #[serde(alias = "claude-code", alias = "claude_code")]
        #[value(alias = "claude-code")]
        Claude,
        Codex,
    }
}

vocabulary! {
    #[derive(Default)]
    pub enum Source { Startup, Resume, Clear, Compact, Fork, #[default] #[serde(other)] Unknown }
}

vocabulary! {
    #[derive(Default)]
    pub enum Trigger { Manual, Auto, #[default] #[serde(other)] Unknown }
}

vocabulary! {
    /// How the user's words arrived.
    #[derive(Default)]
    pub enum Via {
        /// Typed while the agent was working.
        Queued,
        /// A slash command that the model acts on.
        Command,
        /// A command of the client's own, or a shell line. No request to the model.
        Local,
        #[default]
        #[serde(other)]
        Typed,
    }
}

vocabulary! {
    pub enum HandoffAction { Saved, Resumed }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Skill {
    pub skill: String,
    /// The version of the skill's text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
    /// Other versions that a transcript's text could be, where arguments cannot be told from the text.
    #[serde(skip)]
    pub could_be: Vec<String>,
}

impl Skill {
    /// Hosts put the plugin before a skill's name ("tools:debug"); the skill itself often does not.
    pub fn same_name(a: &str, b: &str) -> bool {
        let qualifies = |long: &str, short| long.rsplit_once(':').is_some_and(|(_, name)| name == short);
        a == b || qualifies(a, b) || qualifies(b, a)
    }
}

/// The file and line that an event was read from.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Origin {
    pub file: Arc<Path>,
    pub line: u32,
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

macro_rules! context {
    ($($(#[$meta:meta])* $field:ident: $type:ty,)*) => {
        /// The circumstances of an event. An absent field is unchanged or unknown.
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        pub struct Context {
            $($(#[$meta])* #[serde(skip_serializing_if = "Option::is_none")] pub $field: Option<$type>,)*
        }

        impl Context {
            /// Takes on what `now` knows, and returns the part that was news.
            pub fn advance(&mut self, now: &Context) -> Option<Box<Context>> {
                let mut news = Context::default();
                $(if now.$field.is_some() && now.$field != self.$field {
                    self.$field.clone_from(&now.$field);
                    news.$field.clone_from(&now.$field);
                })*
                (!is_default(&news)).then(|| Box::new(news))
            }

            /// Takes from `other` only what is not known yet.
            pub fn fill(&mut self, other: &Context) {
                $(if self.$field.is_none() {
                    self.$field.clone_from(&other.$field);
                })*
            }
        }
    };
}

context! {
    host: Host,
    host_version: String,
    model: String,
    /// The permission mode.
    mode: String,
    cwd: String,
    /// The main checkout, which outlives a worktree.
    repository: String,
    branch: String,
    transcript_path: String,
    context_window: u64,
    /// Headless or scheduled: nobody was watching.
    unattended: bool,
}

impl Event {
    pub fn new(kind: Kind) -> Self {
        Self { ts: None, kind, agent_id: None, context: None, origin: None }
    }

    pub fn name(&self) -> &'static str {
        (&self.kind).into()
    }

    pub fn is_main(&self) -> bool {
        self.agent_id.is_none()
    }

    pub fn tool(&self) -> Option<&Tool> {
        if let Kind::Tool(tool) = &self.kind { Some(tool) } else { None }
    }

    pub fn phase(&self) -> Option<&Phase> {
        if let Kind::Phase(phase) = &self.kind { Some(phase) } else { None }
    }

    pub fn skill(&self) -> Option<&Skill> {
        if let Kind::Skill(skill) = &self.kind { Some(skill) } else { None }
    }

    /// Whether the user asked something of the model here.
    pub fn is_request(&self) -> bool {
        self.is_main() && matches!(self.kind, Kind::Prompt { via, .. } if via != Via::Local)
    }

    /// The user's words, if this is a request and they were recorded.
    pub fn request(&self) -> Option<&str> {
        match &self.kind {
            Kind::Prompt { text, .. } if self.is_request() => text.as_deref(),
            _ => None,
        }
    }

    pub fn cwd(&self) -> Option<&str> {
        self.context.as_ref()?.cwd.as_deref()
    }

    /// What happened, in words. May be long, and span lines.
    pub fn describe(&self) -> String {
        let said = |text: &Option<String>| {
            text.as_deref().map(|text| crate::base::text::head(text, 2000)).unwrap_or("").to_owned()
        };
        match &self.kind {
            Kind::SessionStart { source, .. } => source.to_string(),
            Kind::Prompt { text: None, .. } => "(text not recorded)".into(),
            Kind::Prompt { text, .. } | Kind::Stop { text } | Kind::ApiError { error: text } => said(text),
            Kind::AgentStart { agent_type: name } | Kind::SessionEnd { reason: name } => said(name),
            Kind::Tool(tool) => {
                let error = tool.error.as_ref().map(|error| format!(": {error}")).unwrap_or_default();
                format!("{} → {}{error}", crate::base::text::line(&tool.label(), 120), tool.ending())
            }
            Kind::Background { tool_use_id, outcome, exit_code } => {
                format!(
                    "{tool_use_id} → {}",
                    Tool { outcome: *outcome, exit_code: *exit_code, ..Default::default() }.ending()
                )
            }
            Kind::Skill(skill) => skill.skill.clone(),
            Kind::Phase(phase) => phase.describe(),
            Kind::Compact { trigger } => format!("compaction ({trigger})"),
            Kind::Handoff { action, path } => format!("{action} {path}"),
            Kind::Interrupt => "the user interrupted".into(),
            Kind::AgentStop => String::new(),
        }
    }

    /// "file:line", for an event that was read from one.
    pub fn place(&self) -> String {
        self.origin.as_ref().map(Origin::to_string).unwrap_or_default()
    }
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// An id that is safe to use as a file name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SessionId(String);

impl SessionId {
    pub fn new(id: &str) -> Option<Self> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
        ((1..=128).contains(&id.len()) && id.bytes().all(allowed)).then(|| Self(id.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Display for SessionId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}
