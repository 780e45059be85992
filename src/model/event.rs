//! One thing that happened in a session.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ClosingClaim;
use super::{Context, Fingerprint, Outcome, Phase, ToolCall, is_default};
use crate::util::string_enum;
use crate::util::time::Time;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Event {
    /// Always known in a log. Old transcripts have records without one.
    pub ts: Option<Time>,
    #[serde(flatten)]
    pub kind: EventKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<String>,
    /// What changed in the context since the previous event.
    #[serde(flatten)]
    pub context: Option<Box<Context>>,
    /// On a check or a prompt, the files of its tree. On a stop or a claim, those of the latest
    /// check's tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Box<Fingerprint>>,
    /// On a stop or a claim, the files of the agent's own folder, if that is another checked tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder_fingerprint: Option<Box<Fingerprint>>,
    /// The user rewound or rolled back the turn that this was in. Only transcripts show that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub undone: bool,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
}

#[derive(Debug, Clone, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(tag = "event", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EventKind {
    SessionStart {
        #[serde(default)]
        source: StartSource,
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
        via: PromptSource,
    },
    Tool(Box<ToolCall>),
    /// A check that `sesslog run` ran. It is no call of an agent's, though one may have started it.
    Check(Box<ToolCall>),
    /// The end of a call that was sent to the background.
    Background {
        tool_use_id: String,
        outcome: Outcome,
        #[serde(skip_serializing_if = "Option::is_none")]
        exit_code: Option<i32>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        exits: Vec<super::Exit>,
    },
    Skill(Skill),
    Phase(Box<Phase>),
    Compact {
        #[serde(default)]
        trigger: CompactTrigger,
    },
    AgentStart {
        #[serde(skip_serializing_if = "Option::is_none")]
        agent_type: Option<String>,
    },
    AgentStop {
        /// What its report claims.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        claims: Vec<ClosingClaim>,
    },
    Interrupt,
    Stop {
        /// The model's closing words. Only transcripts have them.
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        claims: Vec<ClosingClaim>,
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
    /// The host saw a file change other than by an editing tool. Only transcripts have these.
    FileChanged {
        #[serde(skip_serializing_if = "Option::is_none")]
        path: Option<String>,
    },
    /// Stands where events could not be written, as on a full disk.
    Lost {
        #[serde(skip_serializing_if = "Option::is_none")]
        count: Option<u64>,
    },
    SessionEnd {
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
}

string_enum! {
    #[derive(Default)]
    pub enum StartSource {
        Startup,
        Resume,
        Clear,
        Compact,
        Fork,
        #[default]
        #[serde(other)]
        Unknown,
    }
}

string_enum! {
    #[derive(Default)]
    pub enum CompactTrigger { Manual, Auto, #[default] #[serde(other)] Unknown }
}

string_enum! {
    /// How the user's words arrived.
    #[derive(Default)]
    pub enum PromptSource {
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

string_enum! {
    /// Why the main agent is not in a turn.
    pub enum Pause { Started, TurnEnded, Interrupted, ApiError }
}

string_enum! {
    /// What a file is to the host that loads it.
    pub enum FileRole { Instructions, Skill, Settings, Plugin }
}

string_enum! {
    pub enum HandoffAction { Saved, Resumed }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Skill {
    pub skill: String,
    /// The skill's version. A transcript gives only that of its text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
    /// The version of its text alone, where `hash` covers more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text_hash: Option<String>,
    /// Every version that fits, where a transcript mixes the arguments into the skill's text.
    #[serde(skip)]
    pub possible_hashes: Vec<String>,
}

impl Skill {
    pub fn new(name: &str, hash: Option<String>) -> Self {
        Self {
            skill: name.to_owned(),
            hash,
            text_hash: None,
            possible_hashes: Vec::new(),
        }
    }

    /// Hosts put the plugin before a skill's name ("tools:debug"); the skill itself often does not.
    pub fn same_name(a: &str, b: &str) -> bool {
        let qualifies =
            |long: &str, short| long.rsplit_once(':').is_some_and(|(_, name)| name == short);
        a == b || qualifies(a, b) || qualifies(b, a)
    }
}

/// The file and line that an event was read from.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Origin {
    #[serde(serialize_with = "crate::util::os::lossy_path")]
    pub file: Arc<Path>,
    pub line: u32,
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

impl Event {
    pub fn new(kind: EventKind) -> Self {
        Self {
            ts: None,
            kind,
            agent_id: None,
            context: None,
            fingerprint: None,
            folder_fingerprint: None,
            undone: false,
            origin: None,
        }
    }

    pub fn name(&self) -> &'static str {
        (&self.kind).into()
    }

    pub fn is_main(&self) -> bool {
        self.agent_id.is_none()
    }

    pub fn tool(&self) -> Option<&ToolCall> {
        if let EventKind::Tool(tool) = &self.kind {
            Some(tool)
        } else {
            None
        }
    }

    /// An agent's call, or what `sesslog run` ran.
    pub fn call(&self) -> Option<&ToolCall> {
        match &self.kind {
            EventKind::Tool(call) | EventKind::Check(call) => Some(call),
            _ => None,
        }
    }

    /// Whether it is a failed call, or a failed request to the model.
    pub fn is_failure(&self) -> bool {
        self.tool().is_some_and(ToolCall::failed) || matches!(self.kind, EventKind::ApiError { .. })
    }

    /// Whether a rewind took it back. That takes back words, and not what a call did.
    pub fn is_taken_back(&self) -> bool {
        self.undone && self.call().is_none()
    }

    /// At most one for each tree.
    pub fn fingerprints(&self) -> impl Iterator<Item = &Fingerprint> {
        let both = [&self.fingerprint, &self.folder_fingerprint];
        both.into_iter().filter_map(Option::as_deref)
    }

    pub fn claims(&self) -> &[ClosingClaim] {
        match &self.kind {
            EventKind::Stop { claims, .. } | EventKind::AgentStop { claims } => claims,
            _ => &[],
        }
    }

    /// Whether the main agent ends its turn here.
    pub fn ends_turn(&self) -> bool {
        self.is_main() && !self.undone && matches!(self.kind, EventKind::Stop { .. })
    }

    pub fn phase(&self) -> Option<&Phase> {
        if let EventKind::Phase(phase) = &self.kind {
            Some(phase)
        } else {
            None
        }
    }

    pub fn skill(&self) -> Option<&Skill> {
        if let EventKind::Skill(skill) = &self.kind {
            Some(skill)
        } else {
            None
        }
    }

    /// Whether the user asked something of the model here, and did not undo it.
    pub fn is_request(&self) -> bool {
        self.is_main()
            && !self.undone
            && matches!(self.kind, EventKind::Prompt { via, .. } if via != PromptSource::Local)
    }

    /// The user's words, if this is a request and they were recorded.
    pub fn request(&self) -> Option<&str> {
        match &self.kind {
            EventKind::Prompt { text, .. } if self.is_request() => text.as_deref(),
            _ => None,
        }
    }

    /// Anything that the user typed for the model here: a request, a refusal or an answer.
    pub fn user_words(&self) -> Option<&str> {
        let on_call = self.tool().and_then(|call| call.user_words.as_deref());
        self.request().or(on_call.filter(|_| !self.undone))
    }

    /// A command line that the user ran themselves, with `!`.
    pub fn user_command(&self) -> Option<&str> {
        match &self.kind {
            EventKind::Prompt {
                text,
                via: PromptSource::Local,
            } => text.as_deref()?.strip_prefix('!'),
            _ => None,
        }
    }

    pub fn cwd(&self) -> Option<&str> {
        self.context.as_ref()?.cwd.as_deref()
    }

    /// What happened, in words. May be long, and span lines.
    pub fn describe(&self) -> String {
        let excerpt = |text: &Option<String>| {
            text.as_deref()
                .map(|text| crate::util::text::head(text, 2000))
                .unwrap_or("")
                .to_owned()
        };
        match &self.kind {
            EventKind::SessionStart { source, .. } => source.to_string(),
            EventKind::Prompt { text: None, .. } => "(text not recorded)".into(),
            EventKind::Prompt { text, .. }
            | EventKind::Stop { text, .. }
            | EventKind::ApiError { error: text } => excerpt(text),
            EventKind::AgentStart { agent_type: name } | EventKind::SessionEnd { reason: name } => {
                excerpt(name)
            }
            EventKind::Tool(tool) | EventKind::Check(tool) => {
                let error = tool
                    .error
                    .as_ref()
                    .map(|error| format!(": {error}"))
                    .unwrap_or_default();
                format!(
                    "{} → {}{error}",
                    crate::util::text::line(&tool.label(), 120),
                    tool.ending()
                )
            }
            EventKind::Background {
                tool_use_id,
                outcome,
                exit_code,
                ..
            } => {
                format!(
                    "{tool_use_id} → {}",
                    ToolCall {
                        outcome: *outcome,
                        exit_code: *exit_code,
                        ..Default::default()
                    }
                    .ending()
                )
            }
            EventKind::Skill(skill) => skill.skill.clone(),
            EventKind::Phase(phase) => phase.describe(),
            EventKind::Compact { trigger } => format!("compaction ({trigger})"),
            EventKind::Handoff { action, path } => format!("{action} {path}"),
            EventKind::Interrupt => "the user interrupted".into(),
            EventKind::Lost { count } => {
                let events = count.map_or("events".into(), |n| {
                    crate::util::text::count(n as usize, "event")
                });
                format!("{events} could not be written here")
            }
            EventKind::FileChanged { path } => excerpt(path),
            EventKind::AgentStop { .. } => String::new(),
        }
    }

    /// "file:line", for an event that was read from one.
    pub fn place(&self) -> String {
        self.origin
            .as_ref()
            .map(Origin::to_string)
            .unwrap_or_default()
    }
}
