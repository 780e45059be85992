//! How a Claude Code call ended. Hooks and transcripts hold the same shapes.

use super::user_words;
use super::wire::{FailureDetails, ToolResponse};
use crate::english::words::contains_phrase;
use crate::hosts::ReadOptions;
use crate::hosts::edits::Hunk;
use crate::hosts::{call, output};
use crate::model::{Cut, DeniedBy, Outcome, ToolCall, ToolKind};
use crate::shell::checks::summary;
use crate::util::json::Json;
use crate::util::text::{self, contains_any, starts_with_any};

/// What an editor changed, with the lines around it.
pub fn hunks(response: Json) -> Vec<Hunk> {
    let hunk = |hunk: Json| {
        let start: Option<u64> = hunk.get("newStart").number();
        let heading = start.map_or(String::new(), |start| format!(" line {start}"));
        Hunk::of_lines(&heading, hunk.get("lines").items().filter_map(Json::text))
    };
    response.get("structuredPatch").items().map(hunk).collect()
}

/// `response` is the structured result, and `content` what the model saw. Either may be absent.
pub fn succeeded(tool: &mut ToolCall, response: Json, content: Json, options: ReadOptions) {
    let launched = || {
        content
            .start(60)
            .is_some_and(|output| output.starts_with("Command running in background"))
    };
    let fields: ToolResponse = response.read();
    tool.background = fields.background_task_id.exists()
        || fields.status == "async_launched"
        || tool.name == "Monitor"
        || tool.is_shell() && launched();
    if tool.kind == ToolKind::Question {
        user_words::add_answers(tool, &fields, content.or(response));
    }
    tool.outcome = if tool.background || fields.interrupted && content.exists() {
        Outcome::Unknown
    } else if fields.interrupted {
        Outcome::Interrupted
    } else {
        Outcome::Ok
    };
    let is_given = |field: Json| field.start(1).is_some_and(|text| !text.is_empty());
    if tool.is_shell() && tool.outcome == Outcome::Ok {
        let exited_1 = is_given(fields.exit_meaning) || is_given(fields.interpretation);
        tool.exit_code = exited_1.then_some(1);
    }
    tool.hidden_failure = is_given(fields.hidden_failure);
    tool.output_cut = is_given(fields.persisted_output).then_some(Cut::End);
    let says_created = || {
        content
            .start(30)
            .is_some_and(|it| it.starts_with("File created success"))
    };
    if tool.is_editor() && (fields.kind == "create" || !response.is_object() && says_created()) {
        call::mark_created(tool);
    }
    let printed = || {
        if content.exists() {
            call::output(content)
        } else if response.is_object() {
            let task_output = fields.task.get("output");
            let streams = [fields.stdout.or(task_output).or(fields.file), fields.stderr];
            streams.map(call::output).join("\n").into()
        } else {
            call::output(response)
        }
    };
    call::summarise(tool, options, printed);
    output::keep_no_change_note(tool, options, printed);
    if tool.background {
        tool.task = fields
            .background_task_id
            .string()
            .or_else(|| task_id(content));
    } else if tool.task.is_some() && shows_ended_command(&fields, content) {
        output::keep_results(tool, options, printed);
    } else if tool.name == "Read" && tool.files().any(summary::is_log) {
        output::keep_results(tool, options, || without_line_numbers(&printed()).into());
    }
}

fn task_id(content: Json) -> Option<String> {
    let opening = content.start(200)?;
    let (_, rest) = opening.split_once("background with ID: ")?;
    rest.split(['.', ' ', '\n']).next().map(Into::into)
}

/// A command that still runs has printed only some of its results, and an agent's report has none.
fn shows_ended_command(fields: &ToolResponse, content: Json) -> bool {
    let opening = content.start(300).unwrap_or_default();
    fields.status != "running"
        && !fields.task.get("status").is("running")
        && !fields.task.get("task_type").is("local_agent")
        && !contains_any(&opening, &["<status>running", "<task_type>local_agent"])
}

fn without_line_numbers(listing: &str) -> String {
    let lines = listing.lines().map(|line| {
        let numbered = line.split_once(['\t', '→']);
        let numbered = numbered.filter(|(number, _)| number.trim().parse::<u32>().is_ok());
        numbered.map_or(line, |(_, text)| text)
    });
    lines.collect::<Vec<_>>().join("\n")
}

pub fn failed(tool: &mut ToolCall, output: &str, details: &FailureDetails, options: ReadOptions) {
    let output = output
        .trim()
        .trim_start_matches("<tool_use_error>")
        .trim_end_matches("</tool_use_error>");
    let stopped = details.is_interrupt || details.ended == "stopped_during_run";
    if details.denied_by_person || denied_by(output) == Some(DeniedBy::Person) {
        user_words::add_reason(tool, output);
    }
    if stopped || output.starts_with("[Request interrupted") {
        tool.outcome = Outcome::Interrupted;
    } else if tool.is_shell() && is_refusal_reason(output) {
        call::deny(tool, DeniedBy::Person);
        user_words::add(tool, output);
    } else if details.denied_by_person {
        call::deny(tool, DeniedBy::Person);
    } else if let Some(by) = denied_by(output) {
        call::deny(tool, by);
    } else if details.denial_kind.exists() {
        call::deny(tool, DeniedBy::Rule);
    } else {
        tool.exit_code = exit_code(output);
        call::fail(tool, output, options);
    }
}

/// A batch has no error flag. Text that is not plainly a failure may be a file's, and is not kept.
pub fn from_text_alone(tool: &mut ToolCall, output: &str, options: ReadOptions) {
    if output.starts_with("<tool_use_error>")
        || tool.is_shell() && exit_code(output).is_some()
        || denied_by(output).is_some()
    {
        failed(tool, output, &FailureDetails::default(), options);
    }
}

/// Early 2.0 clients stored the user's reason for a refusal, unmarked, as the command's error.
fn is_refusal_reason(output: &str) -> bool {
    let one_unlabelled_line = !output.contains('\n')
        && !output.contains(": ")
        && exit_code(output).is_none()
        && denied_by(output).is_none();
    one_unlabelled_line
        && contains_phrase(
            &text::words(text::head(output, 400)),
            &["i", "i'd", "we", "let's", "please", "don't", "instead"],
        )
}

fn exit_code(output: &str) -> Option<i32> {
    output
        .trim_start_matches("Error: ")
        .strip_prefix("Exit code ")?
        .split_whitespace()
        .next()?
        .parse()
        .ok()
}

fn denied_by(output: &str) -> Option<DeniedBy> {
    let opening = text::head(output.lines().next()?, 300);
    let by_person = starts_with_any(
        opening,
        &[
            "The user doesn't want to",
            "The agent proposed a plan that was rejected",
            "User declined to answer",
        ],
    ) || opening.starts_with("Permission for this tool use")
        && opening.contains("he user said:");
    if by_person {
        return Some(DeniedBy::Person);
    }
    let by_rule = starts_with_any(
        opening,
        &[
            "Permission to use ",
            "Permission for this ",
            "Claude requested permissions",
            "Auto mode ",
            "Execute skill: ",
            "PreToolUse:",
            "Hook PreToolUse",
            "This command requires approval",
            "This Bash command contains multiple operations",
        ],
    ) || contains_any(
        opening,
        &[
            "was blocked. For security",
            "denied by your permission settings",
        ],
    );
    by_rule.then_some(DeniedBy::Rule)
}

#[test]
fn each_wording_of_a_refusal_names_who_refused() {
    for output in [
        "Permission to use Write has been denied.",
        "Permission for this action was denied",
        "Claude requested permissions to write to a.txt",
        "Auto mode refused it",
        "Execute skill: debug",
        "PreToolUse:Bash hook error",
        "Hook PreToolUse:Bash denied this tool",
        "This command requires approval",
        "This Bash command contains multiple operations",
        "cd to /srv was blocked. For security, stay here",
        "That folder is denied by your permission settings.",
    ] {
        assert_eq!(denied_by(output), Some(DeniedBy::Rule), "{output}");
    }
    assert_eq!(
        denied_by("The user doesn't want to proceed"),
        Some(DeniedBy::Person)
    );
    assert_eq!(
        denied_by("Exit code 1\nPermission to use the key was denied"),
        None
    );
}
