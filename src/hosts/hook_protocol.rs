//! The hook protocol that Claude Code defined and Codex follows. Each host adds its own events.

use anyhow::{Context as _, Result, ensure};
use serde_json::{Value, json};

use super::builder::LONGEST_REPLY;
use super::hook::{HookEvent, HookInput, Reply};
use crate::model::{Context, EventKind, HostId, PromptSource, SessionId, ToolCall};
use crate::util::json::{Json, wire};
use crate::util::text;

/// Bytes read from the start of a prompt. The log keeps far fewer.
const PROMPT_BYTES: usize = 128 << 10;

wire! {
    /// The fields of every event. Each has only some of them.
    pub struct Payload<'a> {
        hook_event_name: &'a str,
        session_id: &'a str,
        agent_id: Option<String>,
        agent_type: Json<'a>,
        transcript_path: Option<String>,
        cwd: Option<String>,
        model: Option<String>,
        source: &'a str,
        trigger: &'a str,
        reason: Option<String>,
        prompt: Json<'a>,
        last_assistant_message: Json<'a>,
        background_tasks: Json<'a>,
        session_crons: Json<'a>,
    }

    struct Task {
        id: Option<String>,
        kind as "type": Option<String>,
        description: Option<String>,
    }

    /// The fields that describe a call.
    pub struct CallFields<'a> {
        tool_name: Option<String>,
        tool_use_id: Option<String>,
        tool_input: Json<'a>,
        tool_response: Json<'a>,
        duration_ms: Option<u64>,
    }
}

impl CallFields<'_> {
    pub fn name(&self) -> &str {
        self.tool_name.as_deref().unwrap_or("unknown")
    }
}

impl<'a> Payload<'a> {
    pub fn parse(json: Json<'a>) -> Result<Self> {
        ensure!(json.is_object(), "the payload is not a JSON object");
        Ok(json.read())
    }

    pub fn prompt(&self) -> std::borrow::Cow<'a, str> {
        self.prompt.start(PROMPT_BYTES).unwrap_or_default()
    }

    /// The events that mean the same in each host.
    pub fn common_event(&self) -> HookEvent<'a> {
        let trigger = self.trigger.parse().unwrap_or_default();
        match self.hook_event_name {
            "SessionStart" => HookEvent::Start(self.source.parse().unwrap_or_default()),
            "SubagentStart" => HookEvent::AgentStart {
                agent_type: self.agent_type.string(),
            },
            // A compaction ends with the stop of an agent that never started.
            "SubagentStop" if self.agent_type.is("") || self.agent_id.is_none() => {
                HookEvent::Ignored
            }
            "SubagentStop" => HookEvent::AgentStop {
                report: self.last_assistant_message.start(LONGEST_REPLY),
            },
            "PreCompact" => HookEvent::PreCompact(trigger),
            "PostCompact" => HookEvent::PostCompact(trigger),
            "Interrupt" => HookEvent::Interrupt {
                rejected: self.reason.as_deref() == Some("permission_denied"),
            },
            "Stop" => HookEvent::Stop {
                message: self.last_assistant_message.start(LONGEST_REPLY),
                background: self.background(),
            },
            "StopFailure" => HookEvent::TurnFailed,
            "SessionEnd" => HookEvent::End {
                reason: self.reason.clone(),
            },
            _ => HookEvent::Unknown,
        }
    }

    /// Running tasks and scheduled prompts, each of which will start another turn.
    fn background(&self) -> Option<Vec<ToolCall>> {
        let tasks = self.background_tasks.items().map(|task| (task, "task"));
        let scheduled = self.session_crons.items();
        let all = tasks.chain(scheduled.map(|cron| (cron, "scheduled prompt")));
        let as_call = |(json, name): (Json, &str)| {
            let task: Task = json.read();
            ToolCall {
                name: task.kind.unwrap_or_else(|| name.into()),
                task: task.id,
                target: task.description,
                ..Default::default()
            }
        };
        let is_listed = self.background_tasks.exists();
        is_listed.then(|| all.map(as_call).collect())
    }

    pub fn into_input(self, host: HostId, event: HookEvent<'a>) -> Result<HookInput<'a>> {
        Ok(HookInput {
            event_name: self.hook_event_name,
            session_id: SessionId::new(self.session_id)
                .context("the payload has no usable session_id")?,
            agent_id: self.agent_id,
            turn: None,
            context: Context {
                host: Some(host),
                model: self.model,
                cwd: self.cwd,
                transcript_path: self.transcript_path,
                ..Default::default()
            },
            project_folder: None,
            event,
        })
    }
}

/// Whether a payload has what only the protocol's imitators send: a time, or an event's name in
/// camel case.
pub fn is_imitation(json: Json) -> bool {
    let event = json.get("hook_event_name").tag();
    event.starts_with(|first: char| first.is_ascii_lowercase()) || json.get("timestamp").exists()
}

/// The event for text that the user typed. "/fix" is a command, and "/etc/hosts" is not.
pub fn typed_prompt(prompt: &str) -> EventKind {
    let first_word = prompt.split_whitespace().next().unwrap_or("");
    let is_command = first_word
        .strip_prefix('/')
        .is_some_and(|name| !name.is_empty() && !text::contains_any(name, &["/", "."]));
    EventKind::Prompt {
        text: Some(prompt.to_owned()),
        via: if is_command {
            PromptSource::Command
        } else {
            PromptSource::Typed
        },
    }
}

/// Whether a prompt is our reason for sending the model back, which some hosts pass off as typed.
pub fn is_our_send_back(prompt: &str) -> bool {
    let openings = [
        "sesslog: the reply says that ",
        "sesslog: this turn changed files",
    ];
    text::starts_with_any(prompt, &openings)
}

/// A host shows a reply of the wrong shape to the user as an error.
pub fn render(event_name: &str, reply: Reply) -> Option<String> {
    let wrap = |mut specific: Value| {
        specific["hookEventName"] = event_name.into();
        json!({ "hookSpecificOutput": specific })
    };
    let reply = match reply {
        Reply::Silence => return None,
        Reply::ToSummariser(text) => return Some(text),
        Reply::Context { model, person } => {
            let mut reply = wrap(json!({ "additionalContext": model }));
            if let Some(person) = person {
                reply["systemMessage"] = person.into();
            }
            reply
        }
        Reply::ReplaceInput { input, approve } => {
            let mut specific = json!({ "updatedInput": input });
            if approve {
                specific["permissionDecision"] = "allow".into();
            }
            wrap(specific)
        }
        Reply::Approve => wrap(json!({ "permissionDecision": "allow" })),
        Reply::Notice(line) => json!({ "systemMessage": line }),
        Reply::SendBack(reason) => json!({ "decision": "block", "reason": reason }),
        Reply::Deny(reason) => {
            wrap(json!({ "permissionDecision": "deny", "permissionDecisionReason": reason }))
        }
    };
    Some(reply.to_string())
}
