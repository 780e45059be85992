//! Telling a person's words from everything else that is written in the user's role.

use super::wire::Block;
use crate::model::{EventKind, Outcome, PromptSource};
use crate::util::json::Json;
use crate::util::text::{between, starts_with_any};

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

fn without_added_context(text: &str) -> &str {
    const TAGS: [(&str, &str); 3] = [
        ("<ide_opened_file", "</ide_opened_file>"),
        ("<ide_selection", "</ide_selection>"),
        ("<system-reminder", "</system-reminder>"),
    ];
    let mut rest = text.trim();
    while let Some((_, close)) = TAGS.iter().find(|(open, _)| rest.starts_with(open)) {
        rest = rest
            .split_once(close)
            .map_or("", |(_, after)| after.trim_start());
    }
    rest
}

/// Whether a message in the user's role was written by the host.
pub fn is_machine(text: &str) -> bool {
    starts_with_any(
        text.trim_start(),
        &[
            "<local-command-",
            "<bash-stdout>",
            "<bash-stderr>",
            "<task-notification>",
            "<teammate-message",
            "<user-prompt-submit-hook>",
            "<session-start-hook>",
            "Caveat: The messages below",
            "Stop hook feedback:",
            "This session is being continued from",
        ],
    )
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
    let notification = text.trim_start().strip_prefix("<task-notification>")?;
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
    })
}
