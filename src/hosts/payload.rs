//! What a hook receives. Both hosts use Claude Code's field names; they differ in how a call ends.

use std::path::Path;

use anyhow::{Context as _, Result, ensure};

use super::{Detail, ReadOptions, call, claude, codex, environment};
use crate::config::Settings;
use crate::model::{
    CompactTrigger, Context, EventKind, HostId, PromptSource, SessionId, StartSource, ToolCall,
};
use crate::util::json::Json;
use crate::util::text;

pub struct Payload<'a> {
    pub host: HostId,
    pub event_name: &'a str,
    pub session_id: SessionId,
    pub agent_id: Option<String>,
    /// Stays the same for a prompt that is queued in mid-turn.
    pub turn: Option<String>,
    pub context: Context,
    pub moment: HookEvent<'a>,
}

pub enum HookEvent<'a> {
    Start(StartSource),
    /// A turn's input: a prompt, news of a background task, or nothing that we record.
    Input(Option<EventKind>),
    SkillTyped(String),
    CallStarting {
        tool: ToolCall,
        input: Json<'a>,
    },
    CallEnded(ToolCall),
    /// Every call of one reply, some of which no other event told of.
    Batch(Vec<BatchCall<'a>>),
    AgentStart {
        agent_type: Option<String>,
    },
    AgentStop,
    PreCompact(CompactTrigger),
    PostCompact(CompactTrigger),
    Interrupt {
        rejected: bool,
    },
    Stop,
    End {
        reason: Option<String>,
    },
    Ignored,
    Unknown,
}

pub struct BatchCall<'a>(Json<'a>);

impl BatchCall<'_> {
    pub fn id(&self) -> &str {
        self.0.get("tool_use_id").tag()
    }

    pub fn tool(&self, settings: &Settings) -> ToolCall {
        let mut tool = describe(self.0);
        claude::results::from_text_alone(
            &mut tool,
            &call::output(self.0.get("tool_response")),
            ReadOptions {
                settings,
                detail: Detail::Evidence,
            },
        );
        tool
    }
}

impl<'a> Payload<'a> {
    pub fn read(json: Json<'a>, settings: &Settings) -> Result<Self> {
        ensure!(json.is_object(), "the payload is not a JSON object");
        let event_name = json.get("hook_event_name").tag();
        let session_id = SessionId::new(json.get("session_id").tag())
            .context("the payload has no usable session_id")?;
        let transcript_path = json.get("transcript_path").string();
        let host = match &transcript_path {
            _ if json.get("turn_id").exists() => HostId::Codex,
            Some(path) if codex::is_rollout(Path::new(path)) => HostId::Codex,
            None if environment::in_codex_hook() => HostId::Codex,
            _ => HostId::Claude,
        };
        let moment = moment(
            json,
            event_name,
            host,
            transcript_path.as_deref(),
            ReadOptions {
                settings,
                detail: Detail::Evidence,
            },
        );
        let mut context = Context {
            host: Some(host),
            model: json.get("model").string(),
            cwd: json.get("cwd").string(),
            transcript_path,
            ..Default::default()
        };
        if host == HostId::Claude {
            context.mode = json.get("permission_mode").string();
            context.context_window = json
                .get("context_window")
                .get("context_window_size")
                .number();
        }
        if matches!(moment, HookEvent::Start(_)) {
            context.fill(&match host {
                HostId::Claude => environment::claude_context(),
                HostId::Codex => context
                    .transcript_path
                    .as_deref()
                    .map(|path| codex::header_context(Path::new(path)))
                    .unwrap_or_default(),
            });
        }
        let turn = json.first_of(&["prompt_id", "turn_id"]).string();
        Ok(Self {
            host,
            event_name,
            session_id,
            agent_id: json.get("agent_id").string(),
            turn,
            context,
            moment,
        })
    }
}

fn moment<'a>(
    json: Json<'a>,
    name: &str,
    host: HostId,
    transcript: Option<&str>,
    options: ReadOptions,
) -> HookEvent<'a> {
    let trigger = || json.get("trigger").tag().parse().unwrap_or_default();
    match name {
        "SessionStart" => HookEvent::Start(json.get("source").tag().parse().unwrap_or_default()),
        "UserPromptSubmit" => HookEvent::Input(input(
            &json.get("prompt").start(128 << 10).unwrap_or_default(),
        )),
        "UserPromptExpansion" => {
            match (
                json.get("expansion_type").tag(),
                json.get("command_name").string(),
            ) {
                ("slash_command" | "", Some(name)) => HookEvent::SkillTyped(name),
                _ => HookEvent::Ignored,
            }
        }
        "PreToolUse" => HookEvent::CallStarting {
            tool: describe(json),
            input: json.get("tool_input"),
        },
        "PostToolUse" => {
            let (mut tool, response) = (describe(json), json.get("tool_response"));
            match host {
                HostId::Claude => {
                    claude::results::succeeded(&mut tool, response, Json::default(), options)
                }
                HostId::Codex => codex::results::from_hook(
                    &mut tool,
                    response,
                    transcript.map(Path::new),
                    options,
                ),
            }
            HookEvent::CallEnded(tool)
        }
        "PostToolUseFailure" => {
            let mut tool = describe(json);
            claude::results::failed(&mut tool, &call::output(json.get("error")), json, options);
            HookEvent::CallEnded(tool)
        }
        "PostToolBatch" => {
            HookEvent::Batch(json.get("tool_calls").items().map(BatchCall).collect())
        }
        "SubagentStart" => HookEvent::AgentStart {
            agent_type: json.get("agent_type").string(),
        },
        // A compaction ends with the stop of an agent that never started.
        "SubagentStop" if json.get("agent_type").is("") || !json.get("agent_id").exists() => {
            HookEvent::Ignored
        }
        "SubagentStop" => HookEvent::AgentStop,
        "PreCompact" => HookEvent::PreCompact(trigger()),
        "PostCompact" => HookEvent::PostCompact(trigger()),
        "Interrupt" => HookEvent::Interrupt {
            rejected: json.get("reason").is("permission_denied"),
        },
        "Stop" | "StopFailure" => HookEvent::Stop,
        "SessionEnd" => HookEvent::End {
            reason: json.get("reason").string(),
        },
        _ => HookEvent::Unknown,
    }
}

fn describe(json: Json) -> ToolCall {
    let name = json.get("tool_name").text().unwrap_or("unknown".into());
    // Codex joins its agent tools' namespace to their names.
    let name = name.strip_prefix("collaboration").unwrap_or(&name);
    let tool = call::describe(
        name,
        json.get("tool_use_id").string(),
        json.get("tool_input"),
    );
    ToolCall {
        duration_ms: json.get("duration_ms").number(),
        ..tool
    }
}

fn input(prompt: &str) -> Option<EventKind> {
    if claude::messages::is_machine(prompt) || codex::is_injected(prompt) {
        return claude::messages::background_result(prompt);
    }
    let first = prompt.split_whitespace().next().unwrap_or("");
    let command = first
        .strip_prefix('/')
        .is_some_and(|name| !name.is_empty() && !text::contains_any(name, &["/", "."]));
    Some(EventKind::Prompt {
        text: Some(prompt.to_owned()),
        via: if command {
            PromptSource::Command
        } else {
            PromptSource::Typed
        },
    })
}
