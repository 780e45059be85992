//! How a call ended. Hooks and chats hold the same text.

use std::borrow::Cow;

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
    let Ending { printed, status } = Ending::of(result, display);
    match status {
        Status::Exited(code) => {
            call::exit(tool, code, options, || printed.clone());
            if code == 0 {
                output::keep_no_change_note(tool, options, || printed.clone());
            }
        }
        Status::Broken => call::fail(tool, &printed, options),
        Status::Unknown => {}
    }
}

/// A result without what the client and hooks added to it.
pub fn printed<'a>(result: &'a str, is_shell: bool, display: Json) -> Cow<'a, str> {
    match unwrapped(result) {
        result if is_shell => Ending::of(result, display).printed,
        result => result.into(),
    }
}

/// A command's result, taken apart.
struct Ending<'a> {
    printed: Cow<'a, str>,
    status: Status,
}

enum Status {
    Exited(i32),
    /// It was killed, or could not be started.
    Broken,
    Unknown,
}

/// Older clients write every line of a result, with this where they have nothing to say.
const NONE: &str = "(none)";
const EMPTY: &str = "(empty)";

impl<'a> Ending<'a> {
    fn of(result: &'a str, display: Json) -> Self {
        let mut rest = result;
        // A setting has a model put the result in its own words.
        let is_whole = take_last_line(&mut rest, "Process Group PGID: ").is_some()
            || result.starts_with("Output: ");
        let background = take_last_line(&mut rest, "Background PIDs: ");
        let signal = take_last_line(&mut rest, "Signal: ");
        let was_killed = signal.is_some_and(|signal| !matches!(signal, NONE | "0"));
        // A very long result loses its start, and with that the command.
        let has_every_line = match result.split_once(": ") {
            Some(("Command", _)) => signal.is_some(),
            Some(("Output", _)) => false,
            _ => background == Some(NONE),
        };
        let (code, has_error) = if has_every_line {
            let code = take_last_line(&mut rest, "Exit Code: ").and_then(|code| code.parse().ok());
            let no_error = rest.strip_suffix("\nError: (none)");
            rest = after_heading(no_error.unwrap_or(rest));
            (code, no_error.is_none())
        } else {
            // The line is left out for 0.
            let code = take_exit_code(&mut rest, display);
            (code.or(is_whole.then_some(0)), false)
        };
        let status = match code {
            Some(0) | None if was_killed => Status::Broken,
            Some(code) => Status::Exited(code),
            None if has_error => Status::Broken,
            None => Status::Unknown,
        };
        let printed = unlabelled(rest);
        Self { printed, status }
    }
}

/// What follows the command and its folder, which older clients repeat.
fn after_heading(result: &str) -> &str {
    let mut folders = result.match_indices("\nDirectory: ");
    let output = folders.find_map(|(at, _)| {
        let (_, rest) = result[at + 1..].split_once('\n')?;
        text::starts_with_any(rest, &["Output: ", "Stdout: "]).then_some(rest)
    });
    output.unwrap_or(result)
}

/// The oldest clients give the two streams apart.
fn unlabelled(output: &str) -> Cow<'_, str> {
    let streams = output.strip_prefix("Stdout: ");
    match streams.and_then(|both| both.rsplit_once("\nStderr: ")) {
        Some((EMPTY, EMPTY)) => "".into(),
        Some((only, EMPTY) | (EMPTY, only)) => only.into(),
        Some((out, err)) => format!("{out}\n{err}").into(),
        None => match output.strip_prefix("Output: ") {
            Some(EMPTY) => "".into(),
            rest => rest.unwrap_or(output).into(),
        },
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

#[test]
fn an_older_result_has_every_line() {
    let table = [
        ("Output: a\nError: (none)", "0", "(none)", "a", "0"),
        (
            "Output: Exit Code: 2\nError: (none)",
            "2",
            "0",
            "Exit Code: 2",
            "2",
        ),
        (
            "Output: (empty)\nError: (none)",
            "(none)",
            "SIGKILL",
            "",
            "broken",
        ),
        ("Output: a\nError: (none)", "0", "15", "a", "broken"),
        (
            "Output: a\nError: (none)",
            "(none)",
            "(none)",
            "a",
            "unknown",
        ),
        (
            "Output: a\nError: ENOENT",
            "(none)",
            "(none)",
            "a\nError: ENOENT",
            "broken",
        ),
        (
            "Stdout: a\nStderr: b\nError: (none)",
            "1",
            "(none)",
            "a\nb",
            "1",
        ),
        (
            "Stdout: (empty)\nStderr: b\nError: (none)",
            "1",
            "(none)",
            "b",
            "1",
        ),
    ];
    for (output, code, signal, printed, status) in table {
        let result = format!(
            "Command: cat <<E\nDirectory: x\nE\nDirectory: (root)\n{output}\nExit Code: {code}\n\
             Signal: {signal}\nBackground PIDs: 8\nProcess Group PGID: 7"
        );
        let ending = Ending::of(&result, Json::default());
        let found = match ending.status {
            Status::Exited(code) => code.to_string(),
            Status::Broken => "broken".into(),
            Status::Unknown => "unknown".into(),
        };
        assert_eq!((&*ending.printed, &*found), (printed, status), "{result}");
    }
}
