//! Telling what a person typed from what else the client sends as a prompt.

use crate::hosts::hook_protocol;
use crate::model::EventKind;
use crate::util::text;

/// How a task's news starts, and the reason for which our own hook sends a model back.
const MACHINE_OPENINGS: &[&str] = &["<system_notification>", "sesslog: the reply says"];

/// The event for a prompt, unless its text shows that no person wrote it.
pub fn event(prompt: &str) -> Option<EventKind> {
    let typed = skill_command(prompt);
    let prompt = typed.as_deref().unwrap_or(prompt);
    (!text::starts_with_any(prompt, MACHINE_OPENINGS)).then(|| hook_protocol::typed_prompt(prompt))
}

/// Hooks get a skill's whole text in place of the command that was typed.
fn skill_command(prompt: &str) -> Option<String> {
    let (opening, skill) = prompt.split_once("\n\n<skill-context ")?;
    let name = text::between(opening, "invoked the \"/", "\" skill")?;
    let skill = skill.trim_end().trim_end_matches("</skill-context>");
    let arguments = skill.rsplit_once("\nARGUMENTS: ").map_or("", |it| it.1);
    Some(format!("/{name} {arguments}").trim_end().to_owned())
}
