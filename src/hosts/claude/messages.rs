//! Telling a person's words from everything else that is written in the user's role.

use crate::model::{EventKind, Outcome, PromptSource};
use crate::util::json::Json;
use crate::util::text::{between, starts_with_any};

/// The text of a message, without the blocks that the editor or the client added.
pub fn text_of(content: Json) -> String {
    const LONGEST: usize = 1 << 20;
    let blocks = content.start(LONGEST).into_iter().chain(
        content
            .items()
            .filter_map(|block| block.get("text").start(LONGEST)),
    );
    let mut said = String::new();
    for block in blocks {
        let mut rest = block.trim();
        while let Some(tag) = ["ide_opened_file", "ide_selection", "system-reminder"]
            .iter()
            .find(|tag| {
                rest.strip_prefix('<')
                    .is_some_and(|rest| rest.starts_with(**tag))
            })
        {
            rest = rest
                .split_once(&format!("</{tag}>"))
                .map_or("", |(_, after)| after.trim_start());
        }
        said.extend([
            if said.is_empty() || rest.is_empty() {
                ""
            } else {
                "\n"
            },
            rest,
        ]);
    }
    said
}

pub fn is_machine(said: &str) -> bool {
    starts_with_any(
        said.trim_start(),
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
pub fn command(said: &str) -> Option<(String, PromptSource)> {
    if let Some(line) = said.strip_prefix("<bash-input>") {
        return Some((
            format!("!{}", line.trim_end_matches("</bash-input>")),
            PromptSource::Local,
        ));
    }
    // The client writes the name first for its own commands, and the message first for those that the model acts on.
    let via = match said {
        _ if said.starts_with("<command-name>") => PromptSource::Local,
        _ if said.starts_with("<command-message>") => PromptSource::Command,
        _ => return None,
    };
    let name = between(said, "<command-name>", "</command-name>")
        .unwrap_or("")
        .trim_start_matches('/');
    let args = between(said, "<command-args>", "</command-args>")
        .unwrap_or("")
        .trim();
    Some((
        format!("/{name} {args}").trim_end().to_owned(),
        if name == "goal" && !args.is_empty() {
            PromptSource::Command
        } else {
            via
        },
    ))
}

/// The end of a background call that a task notification reports.
pub fn background_result(said: &str) -> Option<EventKind> {
    let notification = said.trim_start().strip_prefix("<task-notification>")?;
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
