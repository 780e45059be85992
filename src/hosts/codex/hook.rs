//! Codex's hook payloads, and the caller that it names in an MCP call.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::header::{self, Header};
use super::{Codex, HOST, messages, results, tools};
use crate::config::Paths;
use crate::hosts::hook::{HookEvent, HookInput, Reply, StartingCall};
use crate::hosts::hook_protocol::{self, CallFields, Payload};
use crate::hosts::plugin::{Caller, Hooks};
use crate::hosts::transcript::ReadOptions;
use crate::model::{SessionId, ToolCall};
use crate::util::json::{Json, wire};
use crate::util::os;

wire! {
    /// The fields by which a payload of Codex's can be told from another host's.
    struct OwnFields {
        turn_id: Option<String>,
        transcript_path: Option<String>,
    }
}

impl Hooks for Codex {
    fn read<'a>(
        &self,
        json: Json<'a>,
        _paths: &Paths,
        options: ReadOptions,
    ) -> Result<HookInput<'a>> {
        let payload = Payload::parse(json)?;
        let own: OwnFields = json.read();
        let rollout = own.transcript_path.as_deref().map(Path::new);
        let cwd = json.get("cwd").text();
        let cwd = cwd.as_deref();
        let event = match payload.hook_event_name {
            "UserPromptSubmit" => {
                let prompt = payload.prompt();
                HookEvent::Input(messages::request(&prompt).map(hook_protocol::typed_prompt))
            }
            "PreToolUse" => {
                let fields: CallFields = json.read();
                HookEvent::CallStarting(StartingCall {
                    call: describe(&fields, cwd, options),
                    input: fields.tool_input,
                    to_our_plugin: false,
                })
            }
            "PostToolUse" => {
                let fields: CallFields = json.read();
                let mut call = describe(&fields, cwd, options);
                results::from_hook(&mut call, fields.tool_response, rollout, cwd, options);
                HookEvent::CallEnded(call)
            }
            "PermissionRequest" => {
                HookEvent::PermissionAsked(Some(describe(&json.read(), cwd, options)))
            }
            _ => payload.common_event(),
        };
        let mut input = payload.into_input(HOST.id(), event)?;
        if let (HookEvent::Start(_), Some(rollout)) = (&input.event, rollout) {
            input.context.fill(&Header::read(rollout).context);
        }
        input.turn = own.turn_id;
        Ok(input)
    }

    fn render(&self, event_name: &str, reply: Reply) -> Option<String> {
        match reply {
            // Codex takes no instructions for its summariser, and names the session to our MCP
            // server itself.
            Reply::ToSummariser(_) | Reply::ReplaceInput { .. } => None,
            reply => hook_protocol::render(event_name, reply),
        }
    }

    fn marks_payload(&self, json: Json) -> bool {
        let own: OwnFields = json.read();
        own.turn_id.is_some()
            || match own.transcript_path {
                Some(path) => header::is_rollout(Path::new(&path)),
                // Codex also sets `CLAUDE_PLUGIN_ROOT`, so that one says nothing.
                None => os::variable("PLUGIN_ROOT").is_some(),
            }
    }

    fn disowns_payload(&self, payload: Json) -> bool {
        hook_protocol::is_imitation(payload) && !names_rollout(payload)
    }

    fn mcp_caller(&self, meta: &Value) -> Option<Caller> {
        let turn = &meta["x-codex-turn-metadata"];
        let session = meta["sessionId"].as_str().or(turn["session_id"].as_str())?;
        let thread = meta["threadId"].as_str().or(turn["thread_id"].as_str());
        Some(Caller {
            session_id: SessionId::new(session)?,
            agent_id: thread.filter(|thread| *thread != session).map(Into::into),
        })
    }
}

fn names_rollout(json: Json) -> bool {
    let path = json.read::<OwnFields>().transcript_path;
    path.is_some_and(|path| header::is_rollout(Path::new(&path)))
}

fn describe(fields: &CallFields, cwd: Option<&str>, options: ReadOptions) -> ToolCall {
    // Hooks join the agent tools' namespace to their names, and rollouts do not.
    let name = fields
        .name()
        .strip_prefix("collaboration")
        .unwrap_or(fields.name());
    ToolCall {
        duration_ms: fields.duration_ms,
        ..tools::describe(
            name,
            fields.tool_use_id.clone(),
            fields.tool_input,
            cwd,
            options,
        )
    }
}
