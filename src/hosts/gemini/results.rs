//! How a call ended. Hooks and chats hold the same text.

use crate::hosts::{ReadOptions, call, output};
use crate::model::{DeniedBy, Outcome, ToolCall, ToolKind};
use crate::util::json::{Json, Parser};
use crate::util::text;

const REFUSALS: &[&str] = &[
    "denied by policy",
    "requires user confirmation",
    "Tool execution blocked",
];

/// Settles a call that the client reports no error for. `display` is what the person was shown.
pub fn returned(tool: &mut ToolCall, result: Json, display: Json, options: ReadOptions) {
    if tool.is_shell() {
        return settle_command(tool, unwrapped(&call::output(result)), display, options);
    }
    tool.outcome = Outcome::Ok;
    let openings = ["Successfully created and wrote", "Created new file"];
    if tool.is_editor() && text::starts_with_any(unwrapped(&call::output(result)), &openings) {
        call::mark_created(tool);
    }
    if tool.kind == ToolKind::Question {
        tool.user_words = answers(&call::output(result));
    }
}

pub fn failed(tool: &mut ToolCall, error: &str, options: ReadOptions) {
    if error.starts_with("Tool execution") && text::contains_any(error, REFUSALS) {
        call::deny(tool, DeniedBy::Rule);
    } else {
        call::fail(tool, unwrapped(error), options);
    }
}

pub fn cancelled(tool: &mut ToolCall, reason: &str) {
    if text::head(reason, 100).contains("User denied") {
        call::deny(tool, DeniedBy::Person);
    } else {
        tool.outcome = Outcome::Interrupted;
    }
}

/// A result without the client's wrapper, and without what hooks added after that.
fn unwrapped(result: &str) -> &str {
    let inner = (result.rsplit_once("\n</untrusted_context>")).map_or(result, |(inner, _)| inner);
    match inner.split_once('\n') {
        Some((first, rest)) if first.starts_with("<untrusted_context") => rest,
        _ => inner,
    }
}

/// The client calls every command that ran a success. Lines after its output say how it ended.
fn settle_command(tool: &mut ToolCall, result: &str, display: Json, options: ReadOptions) {
    if text::starts_with_any(result, &["Command is running in", "Command moved to"]) {
        tool.background = true;
        return;
    } else if result.starts_with("Command was cancelled") {
        tool.outcome = Outcome::Interrupted;
        return;
    } else if result.starts_with("Command was automatically cancelled") {
        return call::fail(tool, result, options);
    }
    let Ending {
        printed,
        code,
        was_killed,
        is_whole,
    } = Ending::of(result, display);
    match code {
        Some(code) => call::exit(tool, code, options, || printed.into()),
        None if was_killed => call::fail(tool, printed, options),
        // The line is left out for 0.
        None if is_whole => {
            call::exit(tool, 0, options, || printed.into());
            output::keep_no_change_note(tool, options, || printed.into());
        }
        // A setting has a model put the result in its own words.
        None => {}
    }
}

/// A result without what the client and hooks added to it.
pub fn printed<'a>(result: &'a str, is_shell: bool, display: Json) -> &'a str {
    match unwrapped(result) {
        result if is_shell => Ending::of(result, display).printed,
        result => result,
    }
}

/// A command's result, taken apart.
struct Ending<'a> {
    printed: &'a str,
    code: Option<i32>,
    was_killed: bool,
    /// Whether the result is as the client wrote it.
    is_whole: bool,
}

impl<'a> Ending<'a> {
    fn of(result: &'a str, display: Json) -> Self {
        let mut printed = result;
        let is_whole = take_last_line(&mut printed, "Process Group PGID: ").is_some()
            || result.starts_with("Output: ");
        take_last_line(&mut printed, "Background PIDs: ");
        let was_killed = take_last_line(&mut printed, "Signal: ").is_some();
        let code = take_exit_code(&mut printed, display);
        let printed = match printed.strip_prefix("Output: ") {
            Some("(empty)") => "",
            rest => rest.unwrap_or(printed),
        };
        Self {
            printed,
            code,
            was_killed,
            is_whole,
        }
    }
}

fn take_last_line<'a>(text: &mut &'a str, label: &str) -> Option<&'a str> {
    let (before, last) = text.rsplit_once('\n')?;
    let value = last.strip_prefix(label)?;
    *text = before;
    Some(value)
}

/// A command can end with such a line of its own, as `make; echo "Exit Code: $?"` does. The person
/// is shown the output alone, so that tells whose line it is.
fn take_exit_code(printed: &mut &str, display: Json) -> Option<i32> {
    let mut before = *printed;
    let code = take_last_line(&mut before, "Exit Code: ")?.parse().ok()?;
    let line = printed[before.len()..].trim();
    if last_line_shown(display).trim() == line && !before.trim_end().ends_with(line) {
        return None;
    }
    *printed = before;
    Some(code)
}

/// In a terminal the display is a list of lines, each a list of styled pieces.
fn last_line_shown(display: Json) -> String {
    if let Some(text) = display.ends(1000) {
        return text.trim_end().lines().last().unwrap_or("").into();
    }
    let join = |line: Json| -> String {
        let pieces = line.items().filter_map(|piece| piece.get("text").text());
        pieces.collect()
    };
    let lines = display.items().map(join);
    let last = lines.filter(|line| !line.trim().is_empty()).last();
    last.unwrap_or_default()
}

fn answers(result: &str) -> Option<String> {
    let mut parser = Parser::default();
    let json = result.split("\n\n<hook_context>").next()?;
    let fields = parser.parse(json.as_bytes())?.get("answers").fields();
    let answers: Vec<_> = fields.filter_map(|(_, answer)| answer.string()).collect();
    Some(answers.join("\n")).filter(|words| !words.is_empty())
}

#[test]
fn a_commands_ending_is_read_from_the_lines_after_its_output() {
    use serde_json::json;

    let own_line = "Output: a\nExit Code: 2\nProcess Group PGID: 7";
    let styled = json!([[{ "text": "Exit " }, { "text": "Code: 2  " }], [{ "text": " " }]]);
    let table = [
        ("Output: a\nProcess Group PGID: 7", json!("a"), "ok"),
        (own_line, json!("a"), "error, exit 2"),
        (own_line, json!("a\nExit Code: 2\n"), "ok"),
        (own_line, styled, "ok"),
        (
            "Output: Exit Code: 2\nExit Code: 2\nBackground PIDs: 8\nProcess Group PGID: 7",
            json!("Exit Code: 2"),
            "error, exit 2",
        ),
        ("Output: (empty)\nSignal: 9", json!(null), "error"),
        (
            "Command is running in background. PID: 7.",
            json!(null),
            "unknown (in the background)",
        ),
        ("Command was cancelled by user.", json!(null), "interrupted"),
        ("It seems to have gone well.", json!("a"), "unknown"),
    ];
    let settings = crate::config::Settings::default();
    for (result, display, expected) in table {
        let wrapped = format!(
            "<untrusted_context>\n{result}\n</untrusted_context>\n\n<hook_context>x</hook_context>"
        );
        let source = json!({ "result": wrapped, "display": display }).to_string();
        let mut parser = Parser::default();
        let json = parser.parse(source.as_bytes()).unwrap();
        let mut tool = ToolCall {
            kind: ToolKind::Shell,
            ..Default::default()
        };
        let options = ReadOptions::new(&settings);
        returned(&mut tool, json.get("result"), json.get("display"), options);
        assert_eq!(tool.ending(), expected, "{source}");
    }
}
