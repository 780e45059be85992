//! How a Codex call ended. With no error flag, an item or the output's text has to show it.

use std::borrow::Cow;
use std::path::Path;

use super::wire::{EventMessage, Item, McpResult, Record, ResponseItem, WrappedOutput};
use crate::hosts::ReadOptions;
use crate::hosts::{self, call};
use crate::model::{DeniedBy, Outcome, ToolCall, ToolKind};
use crate::util::json::{Json, Parser};
use crate::util::{jsonl, text};

/// Settles a call from a `CommandExecution`, `FileChange` or `McpToolCall` item.
pub fn from_item(tool: &mut ToolCall, item: &Item, options: ReadOptions) {
    if let Some(secs) = item.duration.secs {
        let millis = item.duration.nanos.unwrap_or(0) / 1_000_000;
        tool.duration_ms = Some(secs.saturating_mul(1000).saturating_add(millis));
    }
    let result = item.result.read::<McpResult>().ok.or(item.result);
    let McpResult { err, is_error, .. } = result.read();
    let error = item.error.message.or(err);
    let text = || call::output(item.aggregated_output.or(error).or(result).or(item.stderr));
    let failed = is_error || err.exists() || item.success.raw() == b"false";
    match (item.status, item.exit_code) {
        ("declined", _) => call::deny(tool, DeniedBy::Person),
        (_, Some(code)) => exit(tool, code, options, text),
        (status, None) if failed || status == "failed" => from_failure(tool, &text(), options),
        ("completed" | "", None) if !tool.is_shell() => tool.outcome = Outcome::Ok,
        _ => {}
    }
}

/// Settles a command by its exit code, unless the host ended it: then it has no verdict.
pub fn exit<'a>(
    tool: &mut ToolCall,
    code: i32,
    options: ReadOptions,
    output: impl Fn() -> Cow<'a, str>,
) {
    // A shell's codes for SIGHUP, SIGKILL and SIGTERM.
    let was_ended = code < 0 || tool.background && matches!(code, 129 | 137 | 143);
    // Codex also gives -1 to a command that it could not start.
    if !was_ended || text::starts_with_any(&output(), &["execution error", "failed "]) {
        call::exit(tool, code, options, &output);
        hosts::output::keep_no_change_note(tool, options, output);
    } else {
        call::summarise(tool, options, output);
    }
}

/// The person's answers to `request_user_input`, one to a line.
fn answers(output: Json) -> Option<String> {
    let text = call::output(output);
    let mut parser = Parser::default();
    let reply = parser.parse(text.as_bytes()).unwrap_or(output);
    let questions = reply.get("answers").fields();
    let given = questions.flat_map(|(_, question)| question.get("answers").items());
    let given: Vec<_> = given.filter_map(Json::text).collect();
    let lines: Vec<_> = given
        .iter()
        .map(|line| line.trim_start_matches("user_note: "))
        .collect();
    Some(lines.join("\n")).filter(|words| !words.is_empty())
}

/// Settles a call from the text that the model saw. Returns the handle of a running process.
pub fn from_output(tool: &mut ToolCall, output: Json, options: ReadOptions) -> Option<String> {
    if tool.kind == ToolKind::Question {
        tool.user_words = answers(output);
    }
    let opening = output.start(600).unwrap_or_else(|| call::output(output));
    if opening.starts_with('{') && (tool.is_shell() || tool.is_editor()) {
        let whole = output.text().unwrap_or_default();
        let mut parser = Parser::default();
        let wrapped: WrappedOutput = parser.parse(whole.as_bytes()).unwrap_or_default().read();
        if let Some(code) = wrapped.metadata.exit_code {
            exit(tool, code, options, || call::output(wrapped.output));
            return None;
        }
    }
    let header = || {
        opening
            .lines()
            .take_while(|line| !line.starts_with("Output:"))
    };
    let field = |names: &[&str]| {
        header().find_map(|line| names.iter().find_map(|name| line.strip_prefix(name)))
    };
    let body = || {
        let text = call::output(output);
        text.split_once("Output:\n")
            .map_or(&*text, |(_, body)| body)
            .trim_start()
            .trim_start_matches("Script error:")
            .to_owned()
    };
    let first = opening.lines().next().unwrap_or("");
    if let Some(code) = field(&["Process exited with code ", "Exit code: "])
        .and_then(|code| code.trim().parse().ok())
    {
        exit(tool, code, options, || body().into());
    } else if let Some(handle) = field(&["Process running with session ID "]) {
        tool.background = true;
        tool.task = Some(handle.trim().to_owned());
        return tool.task.clone();
    } else if text::starts_with_any(first, FAILURES)
        || first.starts_with("Wall time") && opening.contains("MCP tool call cancelled")
    {
        from_failure(tool, &body(), options);
    } else if !tool.is_shell()
        && !first.contains("aborted by user")
        && !opening.contains("\naborted by user")
    {
        tool.outcome = Outcome::Ok;
    }
    None
}

/// What a call printed, without the header or the JSON that the host puts around it.
pub fn printed(output: Json<'_>) -> Cow<'_, str> {
    const HEADERS: &[&str] = &["Chunk ID: ", "Command: ", "Exit code: ", "Wall time"];
    let text = call::output(output);
    if text.starts_with("{\"output\":") {
        let whole = output.text().unwrap_or_default();
        let mut parser = Parser::default();
        if let Some(json) = parser.parse(whole.as_bytes()) {
            let wrapped: WrappedOutput = json.read();
            return call::output(wrapped.output).into_owned().into();
        }
    }
    match text.split_once("\nOutput:") {
        Some((header, body)) if text::starts_with_any(header, HEADERS) => {
            body.strip_prefix('\n').unwrap_or(body).to_owned().into()
        }
        _ => text,
    }
}

const FAILURES: &[&str] = &[
    "exec_command failed",
    "write_stdin failed",
    "shell failed",
    "apply_patch failed",
    "apply_patch verification failed",
    "Script failed",
    "invalid agent id",
    "failed to parse function arguments",
    "exec command rejected",
    "patch rejected",
    "rejected by user",
    "unsupported call",
];

fn from_failure(tool: &mut ToolCall, text: &str, options: ReadOptions) {
    let opening = text::head(text, 300);
    if opening.contains("rejected by user") {
        call::deny(tool, DeniedBy::Person);
        tool.user_words = refusal_words(text);
    } else if text::contains_any(
        opening,
        &[
            "interactive approval is unavailable",
            "approval policy is",
            "rejected by policy",
        ],
    ) {
        call::deny(tool, DeniedBy::Rule);
    } else {
        call::fail(tool, text, options);
    }
}

/// What follows the refusal, without the quotes and brackets of an error that wraps it.
fn refusal_words(text: &str) -> Option<String> {
    let (before, after) = text.split_once("rejected by user")?;
    let mut words = after.strip_prefix(':')?.trim();
    if before.ends_with('"') {
        words = words.trim_end_matches(['"', '\\', ')', '}', ' ']);
    }
    (!words.is_empty()).then(|| words.to_owned())
}

/// A shell hook gets only the output, so the exit code is looked up in the rollout. Without it
/// the outcome is unknown.
pub fn from_hook(
    tool: &mut ToolCall,
    response: Json,
    rollout: Option<&Path>,
    cwd: Option<&str>,
    options: ReadOptions,
) {
    if !tool.is_shell() {
        if response.read::<McpResult>().is_error {
            from_failure(tool, &call::output(response), options);
        } else {
            from_output(tool, response, options);
        }
        return;
    }
    call::summarise(tool, options, || call::output(response));
    if let (Some(rollout), Some(id)) = (rollout, tool.tool_use_id.clone()) {
        jsonl::find_last(rollout, 0, &[&id], |json| {
            let record = Record::new(json);
            let item: Item = record.body::<EventMessage>().item.read();
            if item.id.is(&id) {
                tool.workdir = call::workdir(item.cwd, cwd).or(tool.workdir.take());
                from_item(tool, &item, options);
                return Some(());
            }
            // The call's own record comes before its item, so the search can stop there.
            record
                .body::<ResponseItem>()
                .arguments
                .exists()
                .then_some(())
        });
    }
}
