//! Claude Code's hook payloads, and what it says through environment variables.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::wire::is_headless;
use super::{Claude, HOST, messages, results, shell, status, tools, unreported};
use crate::config::Paths;
use crate::hosts::call;
use crate::hosts::hook::{BatchCall, HookEvent, HookInput, Reply, StartingCall, StatusLineInput};
use crate::hosts::hook_protocol::{self, CallFields, Payload};
use crate::hosts::plugin::{Hooks, ShellAccess, Since};
use crate::hosts::transcript::ReadOptions;
use crate::model::{EventKind, SessionId, ToolCall};
use crate::util::json::{Json, wire};
use crate::util::{os, text};

wire! {
    /// The fields that Claude Code adds to the common protocol.
    struct OwnFields<'a> {
        prompt_id: Option<String>,
        permission_mode: Option<String>,
        context_window: ContextWindow,
        expansion_type: &'a str,
        command_name: Option<String>,
        error: Json<'a>,
        tool_calls: Json<'a>,
        notification_type: &'a str,
    }

    struct CallId<'a> {
        tool_use_id: &'a str,
    }

    struct ContextWindow {
        context_window_size: Option<u64>,
    }
}

impl Hooks for Claude {
    fn read<'a>(
        &self,
        json: Json<'a>,
        _paths: &Paths,
        options: ReadOptions,
    ) -> Result<HookInput<'a>> {
        let payload = Payload::parse(json)?;
        let own: OwnFields = json.read();
        let event = event(json, &payload, &own, options);
        let mut input = payload.into_input(HOST.id(), event)?;
        input.turn = own.prompt_id;
        input.project_folder = os::variable("CLAUDE_PROJECT_DIR");
        input.context.mode = own.permission_mode;
        input.context.context_window = own.context_window.context_window_size;
        if matches!(input.event, HookEvent::Start(_)) {
            input.context.host_version = version();
            input.context.unattended =
                os::variable("CLAUDE_CODE_ENTRYPOINT").map(|name| is_headless(&name));
        }
        Ok(input)
    }

    fn render(&self, event_name: &str, reply: Reply) -> Option<String> {
        hook_protocol::render(event_name, reply)
    }

    fn disowns_payload(&self, payload: Json) -> bool {
        hook_protocol::is_imitation(payload) && !names_own_transcript(payload)
    }

    fn file_of_failures(&self, transcript: &Path, agent_id: Option<&str>) -> Option<PathBuf> {
        Some(unreported::file_of(transcript, agent_id))
    }

    fn failures(
        &self,
        file: &Path,
        since: Since,
        is_known: &dyn Fn(&str) -> bool,
        options: ReadOptions,
    ) -> Vec<ToolCall> {
        unreported::failures(file, since, is_known, options)
    }

    fn prepare_shells(&self, id: &SessionId, code: Option<&str>) -> Result<()> {
        shell::prepare(id, code)
    }

    fn shell_access(&self) -> Option<ShellAccess> {
        Some(shell::ACCESS)
    }

    fn read_status_line(&self, json: Json) -> Option<StatusLineInput> {
        status::read_status_line(json)
    }
}

/// Whether a payload's transcript is `projects/<folder>/<session id>.jsonl`.
fn names_own_transcript(json: Json) -> bool {
    let path = json.get("transcript_path").text().unwrap_or_default();
    let mut names = path.rsplit(['/', '\\']);
    let id = names.next().and_then(|name| name.strip_suffix(".jsonl"));
    id == Some(json.get("session_id").tag()) && names.nth(1) == Some("projects")
}

fn event<'a>(
    json: Json<'a>,
    payload: &Payload<'a>,
    own: &OwnFields<'a>,
    options: ReadOptions,
) -> HookEvent<'a> {
    match payload.hook_event_name {
        "UserPromptSubmit" => HookEvent::Input(input(&payload.prompt())),
        "UserPromptExpansion" => match (own.expansion_type, &own.command_name) {
            ("slash_command" | "", Some(name)) => HookEvent::SkillTyped(name.clone()),
            _ => HookEvent::Ignored,
        },
        "PreToolUse" => {
            let fields: CallFields = json.read();
            HookEvent::CallStarting(StartingCall {
                call: describe(&fields, options),
                input: fields.tool_input,
                to_our_plugin: tools::of_our_plugin(fields.name()).is_some(),
            })
        }
        "PostToolUse" => {
            let fields: CallFields = json.read();
            let mut call = describe(&fields, options);
            results::succeeded(&mut call, fields.tool_response, Json::default(), options);
            HookEvent::CallEnded(call)
        }
        "PostToolUseFailure" => {
            let mut call = describe(&json.read(), options);
            results::failed(&mut call, &call::output(own.error), &json.read(), options);
            HookEvent::CallEnded(call)
        }
        "PostToolBatch" => {
            let unread = |json: Json<'a>| BatchCall {
                id: json.read::<CallId>().tool_use_id,
                json,
                reader: read_batch_call,
            };
            HookEvent::Batch(own.tool_calls.items().map(unread).collect())
        }
        "PermissionRequest" => HookEvent::PermissionAsked(Some(describe(&json.read(), options))),
        "Notification" => match own.notification_type {
            "permission_prompt" | "elicitation_dialog" => HookEvent::PermissionAsked(None),
            "idle_prompt" => HookEvent::Idle,
            _ => HookEvent::Ignored,
        },
        _ => payload.common_event(),
    }
}

/// A payload has no mark of who wrote its prompt, so only the text can show that.
fn input(prompt: &str) -> Option<EventKind> {
    let own = messages::without_added_context(prompt);
    let only_context = own.is_empty() && !prompt.trim().is_empty();
    if only_context || messages::is_machine(own) {
        messages::background_result(prompt)
    } else {
        Some(hook_protocol::typed_prompt(own))
    }
}

fn describe(fields: &CallFields, options: ReadOptions) -> ToolCall {
    ToolCall {
        duration_ms: fields.duration_ms,
        ..tools::describe(
            fields.name(),
            fields.tool_use_id.clone(),
            fields.tool_input,
            options,
        )
    }
}

fn read_batch_call(json: Json, options: ReadOptions) -> ToolCall {
    let fields: CallFields = json.read();
    let mut call = describe(&fields, options);
    results::from_text_alone(&mut call, &call::output(fields.tool_response), options);
    call
}

/// `AI_AGENT` holds `claude-code_2-1-358_harness`.
fn version() -> Option<String> {
    let agent = os::variable("AI_AGENT")?;
    Some(text::between(&agent, "claude-code_", "_")?.replace('-', "."))
}
