//! Telling the user's words from the rest of what the client sends in their name.

use crate::hosts::hook_protocol;
use crate::model::{EventKind, PromptSource};
use crate::util::text;

/// How the client's own messages begin.
const NOT_TYPED: &[&str] = &[
    "<session_context>",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor",
];
/// After this line come the files that the prompt names with `@`.
const ATTACHMENTS: &str = "--- Content from referenced files ---";
const USER_SHELL: &str = "I ran the following shell command:";

/// The prompt in a message, if it holds one.
pub fn read(message: &str) -> Option<EventKind> {
    let mut rest = message.trim();
    while let Some(context) = rest.strip_prefix("<hook_context>") {
        rest = context.split_once("</hook_context>")?.1.trim_start();
    }
    if rest.starts_with(USER_SHELL) {
        let line = text::between(rest, "```sh\n", "\n```")?;
        return Some(EventKind::Prompt {
            text: Some(format!("!{line}")),
            via: PromptSource::Local,
        });
    }
    let words = rest.split(ATTACHMENTS).next()?.trim_end();
    let is_typed = !words.is_empty()
        && !continues_turn(words)
        && !text::starts_with_any(words, NOT_TYPED)
        && !hook_protocol::is_our_send_back(words);
    is_typed.then(|| hook_protocol::typed_prompt(words))
}

/// Whether the client sent this to keep the model going.
pub fn continues_turn(message: &str) -> bool {
    message == "Please continue." || message.starts_with("System: Potential loop")
}
