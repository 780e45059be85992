//! What a hook receives and replies, in terms that hold for every host.

use std::borrow::Cow;

use serde_json::Value;

use super::transcript::ReadOptions;
use crate::model::{
    CompactTrigger, Context, ContextUsage, EventKind, SessionId, StartSource, ToolCall,
};
use crate::util::json::Json;

pub struct HookInput<'a> {
    /// The event as the host names it, which a reply must repeat.
    pub event_name: &'a str,
    pub session_id: SessionId,
    pub agent_id: Option<String>,
    /// The turn's id. It stays the same for a prompt that is queued in mid-turn.
    pub turn: Option<String>,
    pub context: Context,
    /// Where the host was started, if that can differ from the context's `cwd`.
    pub project_folder: Option<String>,
    pub event: HookEvent<'a>,
}

pub enum HookEvent<'a> {
    Start(StartSource),
    /// A turn's input: a prompt, news of a background task, or nothing that we record.
    Input(Option<EventKind>),
    SkillTyped(String),
    CallStarting(StartingCall<'a>),
    CallEnded(ToolCall),
    /// Every call of one reply. Some of them have no other event.
    Batch(Vec<BatchCall<'a>>),
    AgentStart {
        agent_type: Option<String>,
    },
    AgentStop {
        report: Option<Cow<'a, str>>,
    },
    PreCompact(CompactTrigger),
    PostCompact(CompactTrigger),
    /// `rejected` if the user stopped the turn by refusing a call.
    Interrupt {
        rejected: bool,
    },
    Stop {
        /// The model's closing message.
        message: Option<Cow<'a, str>>,
        /// The work that goes on, if the host lists it.
        background: Option<Vec<ToolCall>>,
    },
    /// An error from the model's API ended the turn.
    TurnFailed,
    /// The person is being asked to allow a call, which the host may not name.
    PermissionAsked(Option<ToolCall>),
    /// The host has been waiting for a prompt for some time.
    Idle,
    End {
        reason: Option<String>,
    },
    /// An event that we know, and have no use for.
    Ignored,
    Unknown,
}

/// The line that gives a model its session id. It is public interface: skills read it.
pub fn id_line(session_id: &str) -> String {
    format!("session_id: {session_id}")
}

/// Which replies carry the id line to a host's main agent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum IdDelivery {
    /// The reply to each start. The host ends a compaction with another start.
    AtEachStart,
    /// The reply to a start. No event ends a compaction, so the next prompt or result repeats it.
    AtStartAndAfterCompaction,
    /// The reply to the next prompt or result after a start or a compaction.
    WithPrompt,
}

/// How a model lost earlier messages.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum HistoryCut {
    Compacted,
    /// A rewind or a cancelled turn took messages away.
    Shortened,
}

/// What a host tells the command that draws its status line.
pub struct StatusLineInput {
    pub session_id: SessionId,
    pub context: Context,
    pub usage: ContextUsage,
}

pub struct StartingCall<'a> {
    pub call: ToolCall,
    pub input: Json<'a>,
    /// The call goes to this plugin's own server. Any project could name another server "sesslog".
    pub to_our_plugin: bool,
}

/// A call that is read only if the log does not have it yet.
pub struct BatchCall<'a> {
    pub id: &'a str,
    pub(super) json: Json<'a>,
    pub(super) reader: fn(Json, ReadOptions) -> ToolCall,
}

impl BatchCall<'_> {
    pub fn read(&self, options: ReadOptions) -> ToolCall {
        (self.reader)(self.json, options)
    }
}

#[derive(Debug)]
pub enum Reply {
    Silence,
    /// Text for the model, and perhaps for the person.
    Context {
        model: String,
        person: Option<String>,
    },
    /// Instructions for the model that summarises the session in a compaction.
    ToSummariser(String),
    /// Replaces a call's whole input.
    ReplaceInput {
        input: Value,
        approve: bool,
    },
    /// Lets a call run with no question to the person.
    Approve,
    /// Refuses a call, with the reason.
    Deny(String),
    /// A line for the person alone.
    Notice(String),
    /// Keeps the turn from ending, and tells the model why.
    SendBack(String),
}

impl Reply {
    pub fn to_model(model: String) -> Self {
        Self::Context {
            model,
            person: None,
        }
    }
}
