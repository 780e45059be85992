//! How a Codex call ended. There is no error flag: the answer is in an item, or in the output's text.

use std::path::Path;

use crate::hosts::ReadOptions;
use crate::hosts::call;
use crate::model::{DeniedBy, Outcome, ToolCall};
use crate::util::json::{Json, Parser};
use crate::util::{jsonl, text};

/// Settles a call from a `CommandExecution`, `FileChange` or `McpToolCall` item.
pub fn from_item(tool: &mut ToolCall, item: Json, options: ReadOptions) {
    let duration = item.get("duration");
    let millis = |secs: u64| {
        secs.saturating_mul(1000)
            .saturating_add(duration.get("nanos").number::<u64>().unwrap_or(0) / 1_000_000)
    };
    tool.duration_ms = duration
        .get("secs")
        .number()
        .map(millis)
        .or(tool.duration_ms);
    let result = item.get("result");
    let result = if result.get("Ok").exists() {
        result.get("Ok")
    } else {
        result
    };
    let said = || {
        let places = [
            item.get("aggregated_output"),
            item.get("error").get("message"),
            result.get("Err"),
            result,
            item.get("stderr"),
        ];
        call::output(
            places
                .into_iter()
                .find(|place| place.exists())
                .unwrap_or_default(),
        )
    };
    let failed = result.get("isError").is_true()
        || result.get("Err").exists()
        || item.get("success").raw() == b"false";
    match (item.get("status").tag(), item.get("exit_code").number()) {
        ("declined", _) => call::deny(tool, DeniedBy::Person),
        (_, Some(code)) => call::exit(tool, code, options, said),
        (status, None) if failed || status == "failed" => from_failure(tool, &said(), options),
        ("completed" | "", None) if !tool.is_shell() => tool.outcome = Outcome::Ok,
        _ => {}
    }
}

/// Settles a call from the text that the model saw. Returns the handle of a process that is still running.
pub fn from_output(tool: &mut ToolCall, output: Json, options: ReadOptions) -> Option<String> {
    let opening = output.start(600).unwrap_or_else(|| call::output(output));
    if opening.starts_with('{') && tool.is_shell() | tool.is_editor() {
        let (whole, mut parser) = (output.text().unwrap_or_default(), Parser::default());
        let wrapped = parser.parse(whole.as_bytes()).unwrap_or_default();
        if let Some(code) = wrapped.get("metadata").get("exit_code").number() {
            call::exit(tool, code, options, || call::output(wrapped.get("output")));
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
        let said = call::output(output);
        said.split_once("Output:\n")
            .map_or(&*said, |(_, body)| body)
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

fn from_failure(tool: &mut ToolCall, said: &str, options: ReadOptions) {
    let opening = text::head(said, 300);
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
        call::fail(tool, said, options);
    }
}

/// A shell hook gets only the output, so the exit code is looked up in the rollout. Without it the outcome is unknown.
pub fn from_hook(
    tool: &mut ToolCall,
    response: Json,
    rollout: Option<&Path>,
    options: ReadOptions,
) {
    if !tool.is_shell() {
        match response.get("isError").is_true() {
            true => from_failure(tool, &call::output(response), options),
            false => drop(from_output(tool, response, options)),
        }
        return;
    }
    call::summarise(tool, options, || call::output(response));
    if let (Some(rollout), Some(id)) = (rollout, tool.tool_use_id.clone()) {
        jsonl::find_last(rollout, 0, &[&id], |record| {
            let item = record.get("payload").get("item");
            // The call's own record comes before its item, so there is no need to look further back.
            let is_call = record.get("payload").get("arguments").exists();
            item.get("id")
                .is(&id)
                .then(|| from_item(tool, item, options))
                .or(is_call.then_some(()))
        });
    }
}
