//! Pi's tools: what each does, what is kept of its input, and how it ended.

use super::wire::{Message, NestedCall};
use crate::hosts::builder::Builder;
use crate::hosts::info::Tools;
use crate::hosts::{ReadOptions, call, output, skills};
use crate::model::{DeniedBy, Outcome, ToolCall, ToolKind};
use crate::shell;
use crate::shell::effects::{self, Change};
use crate::shell::failure::Wordings;
use crate::util::json::Json;

pub const TOOLS: Tools = Tools {
    wordings: Wordings {
        schema_faults: &["validation failed for tool"],
        mismatches: &["could not find", "occurrence", "no changes"],
        ..Wordings::NONE
    },
    // Pi's other tools are named by everyday words.
    names_pattern: Some(r"\b(codemode|mcp__\w+)\b"),
    ..Tools::new(kind)
};

fn kind(name: &str) -> ToolKind {
    match name {
        "bash" | "powershell" => ToolKind::Shell,
        "edit" | "write" => ToolKind::Edit,
        "codemode" => ToolKind::Script,
        _ => call::mcp_tool_kind(name),
    }
}

/// A call whose outcome is not known yet.
pub fn describe(
    name: Option<&str>,
    id: Option<String>,
    input: Json,
    options: ReadOptions,
) -> ToolCall {
    let name = name.unwrap_or("unknown");
    let mut call = call::describe(name, kind(name), id, input);
    call.names_excluded = options.settings.policy.exclusions().named_in_input(input);
    if name == "write" {
        call::note_script(&mut call, input.get("content"));
    }
    call
}

/// Ends a call, after those that it made itself. Returns the ids of them all.
pub fn result(builder: &mut Builder, message: &Message) -> Vec<String> {
    let nested = message.nested_calls.calls.iter();
    let mut ids = Vec::from_iter(nested.filter_map(|call| add_nested(builder, call)));
    let options = builder.options;
    let text = || call::output(message.content);
    let id = message.tool_call_id.clone().unwrap_or_default();
    let Some(tool) = builder.close_call(&id) else {
        return ids;
    };
    tool.duration_ms = message.duration_ms;
    if message.is_error {
        fail(tool, &text(), options);
    } else {
        tool.outcome = Outcome::Ok;
        call::summarise(tool, options, text);
        output::keep_no_change_note(tool, options, text);
    }
    let is_read = tool.name == "read" && !message.is_error;
    let skill = tool.path.clone().filter(|path| is_read && is_skill(path));
    builder.printed(&id, text);
    if let Some(path) = skill {
        let text = message.text();
        // A part of a file ends with a note on how to read the rest.
        let is_whole = text.starts_with("---") && !text.ends_with(" to continue.]");
        let source = is_whole.then_some(text.as_str());
        skills::load(builder, effects::skill_name(&path), Some(&path), source);
    }
    ids.push(id);
    ids
}

fn is_skill(path: &str) -> bool {
    path.ends_with("/SKILL.md") || path.ends_with("\\SKILL.md")
}

fn add_nested(builder: &mut Builder, nested: NestedCall) -> Option<String> {
    let options = builder.options;
    let mut tool = describe(
        nested.name.as_deref(),
        nested.id.clone(),
        nested.arguments,
        options,
    );
    tool.duration_ms = nested.duration_ms;
    match nested.status {
        "ok" => tool.outcome = Outcome::Ok,
        "error" => fail(&mut tool, &nested.error.unwrap_or_default(), options),
        _ => {}
    }
    builder.open_call_with(tool, nested.arguments);
    builder.close_call(nested.id.as_ref()?);
    nested.id
}

/// Only the last line of the text says how a call failed.
fn fail(tool: &mut ToolCall, text: &str, options: ReadOptions) {
    let text = text.trim_end();
    let (printed, status) = text.rsplit_once('\n').unwrap_or(("", text));
    let code = status.strip_prefix("Command exited with code ");
    match (code.and_then(|code| code.parse().ok()), status) {
        (Some(code), _) if tool.is_shell() => call::exit(tool, code, options, || printed.into()),
        (_, "Command aborted" | "Operation aborted") => tool.outcome = Outcome::Interrupted,
        (_, "Tool execution was blocked") => call::deny(tool, DeniedBy::Rule),
        _ => call::fail(tool, without_arguments(text), options),
    }
}

/// A call that Pi turns down is quoted whole, with any file contents that it held.
fn without_arguments(error: &str) -> &str {
    match error.split_once("\nReceived arguments:") {
        Some((reason, _)) if reason.starts_with("Validation failed") => reason,
        _ => error,
    }
}

/// The files that a call wrote. `None` stands for files that it does not name.
pub fn files_written(tool: &ToolCall) -> Vec<Option<String>> {
    if tool.edits_files() {
        let files = tool.files().filter(|_| !tool.failed());
        return files.map(|file| Some(file.into())).collect();
    }
    let commands = shell::parse(tool.command.as_deref().unwrap_or(""));
    let mut written = Vec::new();
    for (_, change) in effects::changes(tool, &commands) {
        match change {
            Change::Tree | Change::Installs(_) => written.push(None),
            Change::Writes(files) | Change::Removes(files) => {
                written.extend(files.into_iter().map(Some))
            }
            _ => {}
        }
    }
    written
}

#[test]
fn the_error_of_a_rejected_call_leaves_out_its_arguments() {
    let reason = "Validation failed for tool \"put\":\n- path: missing";
    let error = format!("{reason}\n\nReceived arguments:\n{{ \"content\": \"error: a file\" }}");
    let mut tool = ToolCall::default();
    fail(&mut tool, &error, ReadOptions::new(&Default::default()));
    assert_eq!(tool.error.as_deref(), Some(reason));
}
