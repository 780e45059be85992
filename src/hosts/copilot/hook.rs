//! Copilot's hook payloads and replies. They resemble Claude Code's, whose hooks files it runs too.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::{Copilot, FOLDERS, HOST, files, latest, prompts, results, subagents, tools};
use crate::config::Paths;
use crate::config::settings::AtStop;
use crate::hosts::call;
use crate::hosts::hook::{HookEvent, HookInput, Reply, StartingCall};
use crate::hosts::hook_protocol::{self, CallFields, Payload};
use crate::hosts::plugin::Hooks;
use crate::hosts::transcript::ReadOptions;
use crate::model::{StartSource, ToolCall};
use crate::shell::heredoc;
use crate::util::json::{Json, wire};
use crate::util::os;

wire! {
    /// The fields that Copilot adds to the common protocol. A few events spell theirs in camel case.
    struct OwnFields<'a> {
        session_id as "sessionId": &'a str,
        hook_name as "hookName": &'a str,
        agent_name as "agentName": &'a str,
        parent_agent_id: &'a str,
        tool_result: ToolResult<'a>,
        error: Json<'a>,
        notification_type: &'a str,
        message: Option<String>,
    }

    struct ToolResult<'a> {
        result_type: &'a str,
        text as "text_result_for_llm": Json<'a>,
    }
}

impl Hooks for Copilot {
    fn read<'a>(
        &self,
        json: Json<'a>,
        paths: &Paths,
        options: ReadOptions,
    ) -> Result<HookInput<'a>> {
        let folder = &FOLDERS.transcripts(paths);
        let mut payload = Payload::parse(json)?;
        let own: OwnFields = json.read();
        if payload.hook_event_name.is_empty() {
            payload.hook_event_name = match own.agent_name {
                "" => own.hook_name,
                _ => "SubagentStart",
            };
        }
        // In a subagent's events, the session's id is the subagent's own.
        let ids = [own.parent_agent_id, payload.session_id, own.session_id];
        payload.session_id = ids.into_iter().find(|id| !id.is_empty()).unwrap_or("");
        let event = event(json, &payload, &own, options);
        let mut input = payload.into_input(HOST.id(), event)?;
        input.project_folder = os::variable("COPILOT_PROJECT_DIR");
        let id = input.session_id.as_str();
        if matches!(input.event, HookEvent::Start(_)) && files::has_session(folder, id) {
            let transcript = files::transcript(folder, id);
            input.context.transcript_path = transcript.to_str().map(Into::into);
        } else if input.agent_id.is_some()
            && !files::has_session(folder, id)
            && let Some(session) = subagents::session_of(folder, id)
        {
            // Its parent is a subagent too.
            input.session_id = session;
        }
        Ok(input)
    }

    fn render(&self, event_name: &str, reply: Reply) -> Option<String> {
        // The person sees a hook's lines of progress, and nothing of its reply.
        let to_person = |line: String| json!({ "type": "progress", "message": line }).to_string();
        match reply {
            Reply::Context { model, person } => {
                let to_model = json!({ "additionalContext": model }).to_string();
                let lines = person.map(to_person).into_iter().chain([to_model]);
                Some(Vec::from_iter(lines).join("\n"))
            }
            Reply::Notice(line) => Some(to_person(line)),
            Reply::ToSummariser(_) => None,
            reply => hook_protocol::render(event_name, reply),
        }
    }

    /// Copilot's hooks get these variables and its shells do not, so a host that runs inside it has
    /// neither.
    fn marks_payload(&self, json: Json) -> bool {
        let mut variables = ["COPILOT_PLUGIN_ROOT", "COPILOT_PROJECT_DIR"].into_iter();
        json.get("timestamp").exists() && variables.any(|name| os::variable(name).is_some())
    }
}

fn event<'a>(
    json: Json<'a>,
    payload: &Payload<'a>,
    own: &OwnFields<'a>,
    options: ReadOptions,
) -> HookEvent<'a> {
    let fields: CallFields = json.read();
    let described = || {
        let id = fields.tool_use_id.clone();
        tools::describe(fields.name(), id, fields.tool_input, options)
    };
    let ToolResult { result_type, text } = own.tool_result;
    match payload.hook_event_name {
        "SessionStart" if payload.source == "new" => HookEvent::Start(StartSource::Startup),
        "UserPromptSubmit" => HookEvent::Input(prompts::event(&payload.prompt())),
        "PreToolUse" => HookEvent::CallStarting(StartingCall {
            call: described(),
            input: fields.tool_input,
            to_our_plugin: false,
        }),
        "PostToolUse" if matches!(result_type, "success" | "") => {
            let mut call = described();
            results::succeeded(&mut call, text, None, options);
            HookEvent::CallEnded(call)
        }
        "PostToolUse" | "PostToolUseFailure" => {
            let mut call = described();
            let message = call::output(own.error.or(text));
            results::failed(&mut call, &message, result_type, options);
            HookEvent::CallEnded(call)
        }
        // SubagentStop follows.
        "Stop" if payload.agent_id.is_some() => HookEvent::Ignored,
        "Stop" => {
            let is_checked = options.settings.claims.at_stop != AtStop::Off;
            let transcript = payload.transcript_path.as_deref().filter(|_| is_checked);
            let message = transcript.and_then(|path| latest::closing_message(Path::new(path)));
            HookEvent::Stop {
                message: message.map(Into::into),
                background: None,
            }
        }
        "Notification" => match own.notification_type {
            "permission_prompt" => HookEvent::PermissionAsked(command_asked_for(own)),
            "elicitation_dialog" => HookEvent::PermissionAsked(None),
            _ => HookEvent::Ignored,
        },
        // The first comes for calls that are allowed without asking, too.
        "permissionRequest" | "PermissionRequest" | "ErrorOccurred" => HookEvent::Ignored,
        _ => payload.common_event(),
    }
}

fn command_asked_for(own: &OwnFields) -> Option<ToolCall> {
    let command = own.message.as_ref()?.strip_prefix("Run command: ")?;
    Some(ToolCall {
        name: "Bash".into(),
        command: Some(heredoc::elide(command).0),
        ..Default::default()
    })
}
