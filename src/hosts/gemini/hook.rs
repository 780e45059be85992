//! Gemini CLI's hook payloads, and the replies that it accepts.

use std::borrow::Cow;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::{Gemini, HOST, chat, latest, prompts, results, tools};
use crate::config::Paths;
use crate::hosts::builder::LONGEST_REPLY;
use crate::hosts::call;
use crate::hosts::hook::{HistoryCut, HookEvent, HookInput, Reply, StartingCall};
use crate::hosts::hook_protocol::{self, CallFields, Payload};
use crate::hosts::plugin::Hooks;
use crate::hosts::transcript::ReadOptions;
use crate::model::{CompactTrigger, StartSource, ToolCall};
use crate::util::json::Json;

/// The events that no other host has.
const OWN_EVENTS: [&str; 8] = [
    "BeforeAgent",
    "AfterAgent",
    "BeforeTool",
    "AfterTool",
    "PreCompress",
    "BeforeModel",
    "AfterModel",
    "BeforeToolSelection",
];

impl Hooks for Gemini {
    fn read<'a>(
        &self,
        json: Json<'a>,
        _paths: &Paths,
        options: ReadOptions,
    ) -> Result<HookInput<'a>> {
        let mut payload = Payload::parse(json)?;
        let cwd = payload.cwd.as_deref();
        let describe =
            |fields: &CallFields| tools::describe(fields.name(), fields.tool_input, cwd, options);
        let event = match payload.hook_event_name {
            "BeforeAgent" => HookEvent::Input(prompts::read(&payload.prompt())),
            "BeforeTool" => {
                let fields: CallFields = json.read();
                HookEvent::CallStarting(StartingCall {
                    call: describe(&fields),
                    input: fields.tool_input,
                    to_our_plugin: false,
                })
            }
            "AfterTool" => {
                let fields: CallFields = json.read();
                let mut call = describe(&fields);
                settle(&mut call, fields.tool_response, options);
                HookEvent::CallEnded(call)
            }
            "AfterAgent" => {
                let chat = payload.transcript_path.as_deref().map(Path::new);
                let last = chat.and_then(latest::reply).unwrap_or_default();
                payload.model = last.model;
                HookEvent::Stop {
                    message: closing_message(json.get("prompt_response"), last.text),
                    background: None,
                }
            }
            // With `auto` it fires before every request, whether or not anything is compressed.
            "PreCompress" if payload.trigger == "manual" => {
                HookEvent::PreCompact(CompactTrigger::Manual)
            }
            "Notification" if json.get("notification_type").is("ToolPermission") => {
                HookEvent::PermissionAsked(asked_about(json.get("details"), options))
            }
            name if name == "Notification" || OWN_EVENTS.contains(&name) => HookEvent::Ignored,
            _ => payload.common_event(),
        };
        // It names a new file, which the client then drops for the session's own.
        if matches!(event, HookEvent::Start(StartSource::Resume)) {
            payload.transcript_path = None;
        }
        payload.into_input(HOST.id(), event)
    }

    fn render(&self, event_name: &str, reply: Reply) -> Option<String> {
        let own = match reply {
            // Plain text would be shown to the person, and never reach the summariser.
            Reply::ToSummariser(_) => return None,
            // A hook cannot approve a call.
            Reply::ReplaceInput { input, .. } => {
                json!({ "hookSpecificOutput": { "hookEventName": event_name, "tool_input": input } })
            }
            Reply::Deny(reason) => json!({ "decision": "deny", "reason": reason }),
            reply => return hook_protocol::render(event_name, reply),
        };
        Some(own.to_string())
    }

    fn marks_payload(&self, json: Json) -> bool {
        let path = json.get("transcript_path").text().unwrap_or_default();
        OWN_EVENTS.contains(&json.get("hook_event_name").tag()) || chat::is_chat(Path::new(&*path))
    }

    fn history_cut(&self, transcript: &Path, read_to: &mut u64) -> Option<HistoryCut> {
        latest::history_cut(transcript, read_to)
    }
}

fn settle(call: &mut ToolCall, response: Json, options: ReadOptions) {
    let error = response.get("error");
    if error.exists() {
        results::failed(call, &call::output(error.get("message")), options);
    } else {
        let display = response.get("returnDisplay");
        results::returned(call, response.get("llmContent"), display, options);
    }
}

/// The payload joins all that the model said in the turn, with claims that it has since taken back.
fn closing_message(all_said: Json<'_>, last_reply: Option<String>) -> Option<Cow<'_, str>> {
    let end = all_said.ends(LONGEST_REPLY)?;
    let closes = |reply: &String| {
        let last_line = reply.trim_end().lines().last();
        last_line.is_some_and(|line| end.trim_end().ends_with(line))
    };
    let last_reply = last_reply.filter(closes).map(Cow::Owned);
    last_reply.or_else(|| all_said.start(LONGEST_REPLY))
}

/// The notification says what would be done, and does not name the tool.
fn asked_about(details: Json, options: ReadOptions) -> Option<ToolCall> {
    let field = |name: &str| details.get(name).string();
    let named = |name: &str| tools::describe(name, details, None, options);
    match details.get("type").tag() {
        "exec" | "sandbox_expansion" => Some(named(tools::SHELL)),
        "edit" => Some(ToolCall {
            path: field("filePath"),
            ..named("edit")
        }),
        "mcp" => {
            let (server, tool) = field("serverName").zip(field("toolName"))?;
            Some(named(&format!("mcp_{server}_{tool}")))
        }
        _ => None,
    }
}
