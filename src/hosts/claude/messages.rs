//! Telling a person's words from everything else that is written in the user's role.

use super::wire::{Block, Marks};
use crate::model::{EventKind, Outcome, PromptSource};
use crate::util::json::Json;
use crate::util::text::{between, starts_with_any};

/// How the message starts that the client writes when the person interrupts.
pub const INTERRUPTED: &str = "[Request interrupted by user";

/// The text of a message, without the blocks that the editor or the client added.
pub fn text_of(content: Json) -> String {
    const LONGEST: usize = 1 << 20;
    let blocks = content.items().map(|block| block.read::<Block>().text);
    let mut parts = Vec::new();
    for text in blocks
        .chain([content])
        .filter_map(|text| text.start(LONGEST))
    {
        let own = without_added_context(&text);
        if !own.is_empty() {
            parts.push(own.to_owned());
        }
    }
    parts.join("\n")
}

/// The text between the blocks that the editor or the client put before and after it.
pub fn without_added_context(text: &str) -> &str {
    const TAGS: [(&str, &str); 4] = [
        ("<ide_opened_file", "</ide_opened_file>"),
        ("<ide_selection", "</ide_selection>"),
        ("<ide_diagnostics", "</ide_diagnostics>"),
        ("<system-reminder", "</system-reminder>"),
    ];
    let mut rest = text.trim();
    while let Some((_, close)) = TAGS.iter().find(|(open, _)| rest.starts_with(open)) {
        rest = rest
            .split_once(close)
            .map_or("", |(_, after)| after.trim_start());
    }
    while let Some((open, _)) = TAGS.iter().find(|(_, close)| rest.ends_with(close))
        && let Some((before, _)) = rest.rsplit_once(open)
    {
        rest = before.trim_end();
    }
    rest
}

/// Whether a person typed a message. The client's marks decide, and older clients have none.
pub fn is_from_person(text: &str, marks: &Marks) -> bool {
    match (marks.origin.kind, marks.prompt_source, marks.row_source) {
        // A person may paste one of the client's sentences.
        ("human", ..) => !has_machine_tag(text),
        ("", "system", _) | ("", "", "harness" | "recorded") => false,
        ("", ..) => !marks.is_meta && !is_machine(text),
        _ => false,
    }
}

pub const STOP_FEEDBACK: &str = "Stop hook feedback:";

/// Whether a message in the user's role reads as one that no person wrote.
pub fn is_machine(text: &str) -> bool {
    const OPENINGS: &[&str] = &[
        "Another Claude session sent a message",
        "Caveat: The messages below",
        "Operation stopped by hook:",
        STOP_FEEDBACK,
        "SubagentStop hook feedback:",
        "This session is being continued from",
        INTERRUPTED,
        "[SYSTEM NOTIFICATION",
    ];
    let text = text.trim();
    has_machine_tag(text) || starts_with_any(text, OPENINGS) || is_reply_to_mistyped_command(text)
}

fn has_machine_tag(text: &str) -> bool {
    const TAGS: &[&str] = &[
        "<agent-message",
        "<bash-stderr>",
        "<bash-stdout>",
        "<cross-session-message",
        "<heartbeat>",
        "<local-command-",
        "<session-start-hook>",
        "<task-notification>",
        "<teammate-message",
        "<tick>",
        "<user-prompt-submit-hook>",
    ];
    starts_with_any(text, TAGS)
}

fn is_reply_to_mistyped_command(text: &str) -> bool {
    let Some((problem, rest)) = text.split_once(": ") else {
        return false;
    };
    let name = rest
        .split_once(". Did you mean")
        .map_or(rest, |(name, _)| name);
    matches!(
        problem,
        "Unknown skill" | "Unknown slash command" | "Unknown command"
    ) && !name.contains(char::is_whitespace)
}

/// A slash command or a shell line, as the user typed it.
pub fn command(text: &str) -> Option<(String, PromptSource)> {
    if let Some(line) = text.strip_prefix("<bash-input>") {
        return Some((
            format!("!{}", line.trim_end_matches("</bash-input>")),
            PromptSource::Local,
        ));
    }
    // The client puts the name first for its own commands, and last for those that the model runs.
    let is_local = text.starts_with("<command-name>");
    if !is_local && !text.starts_with("<command-message>") {
        return None;
    }
    let name = between(text, "<command-name>", "</command-name>")
        .unwrap_or("")
        .trim_start_matches('/');
    let args = between(text, "<command-args>", "</command-args>")
        .unwrap_or("")
        .trim();
    let sets_goal = name == "goal" && !args.is_empty();
    let via = if is_local && !sets_goal {
        PromptSource::Local
    } else {
        PromptSource::Command
    };
    Some((format!("/{name} {args}").trim_end().to_owned(), via))
}

/// The end of a background call that a task notification reports.
pub fn background_result(text: &str) -> Option<EventKind> {
    let (_, notification) = text.split_once("<task-notification>")?;
    let summary = between(notification, "<summary>", "</summary>").unwrap_or("");
    let exit_code = summary
        .rsplit_once("exit code ")
        .and_then(|(_, code)| code.trim_end_matches([')', '.']).parse().ok());
    let outcome = match (between(notification, "<status>", "</status>")?, exit_code) {
        ("completed", Some(0) | None) => Outcome::Ok,
        ("completed" | "failed", _) => Outcome::Error,
        ("killed" | "stopped", _) => Outcome::Interrupted,
        _ => Outcome::Unknown,
    };
    Some(EventKind::Background {
        tool_use_id: between(notification, "<tool-use-id>", "</tool-use-id>")?.into(),
        outcome,
        exit_code,
        exits: Vec::new(),
    })
}
