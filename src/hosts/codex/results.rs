//! How a Codex call ended. With no error flag, an item or the output's text has to show it.

use std::path::Path;

use super::wire::{EventMessage, Item, McpResult, Record, ResponseItem, WrappedOutput};
use crate::hosts::ReadOptions;
use crate::hosts::call;
use crate::model::{DeniedBy, Outcome, ToolCall};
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
        (_, Some(code)) => call::exit(tool, code, options, text),
        (status, None) if failed || status == "failed" => from_failure(tool, &text(), options),
        ("completed" | "", None) if !tool.is_shell() => tool.outcome = Outcome::Ok,
        _ => {}
    }
}

/// Settles a call from the text that the model saw. Returns the handle of a running process.
pub fn from_output(tool: &mut ToolCall, output: Json, options: ReadOptions) -> Option<String> {
    let opening = output.start(600).unwrap_or_else(|| call::output(output));
    if opening.starts_with('{') && (tool.is_shell() || tool.is_editor()) {
        let whole = output.text().unwrap_or_default();
        let mut parser = Parser::default();
        let wrapped: WrappedOutput = parser.parse(whole.as_bytes()).unwrap_or_default().read();
        if let Some(code) = wrapped.metadata.exit_code {
            call::exit(tool, code, options, || call::output(wrapped.output));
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
        call::exit(tool, code, options, || body().into());
    } else if let Some(handle) = field(&["Process running with session ID "]) {
        tool.background = true;
        return Some(handle.trim().to_owned());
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
    "unsupported call",
];

fn from_failure(tool: &mut ToolCall, text: &str, options: ReadOptions) {
    let opening = text::head(text, 300);
    if opening.contains("rejected by user") {
        call::deny(tool, DeniedBy::Person);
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

/// A shell hook gets only the output, so the exit code is looked up in the rollout. Without it
/// the outcome is unknown.
pub fn from_hook(
    tool: &mut ToolCall,
    response: Json,
    rollout: Option<&Path>,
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
