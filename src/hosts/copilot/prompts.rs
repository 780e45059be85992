//! Telling what a person typed from what else the client sends as a prompt.

use crate::hosts::hook_protocol;
use crate::model::EventKind;
use crate::util::text;

/// The event for a prompt, unless its text shows that no person wrote it.
pub fn event(prompt: &str) -> Option<EventKind> {
    let typed = skill_command(prompt);
    let prompt = typed.as_deref().unwrap_or(prompt);
    let is_news = prompt.starts_with("<system_notification>");
    (!is_news && !hook_protocol::is_our_send_back(prompt))
        .then(|| hook_protocol::typed_prompt(prompt))
}

/// Hooks get a skill's whole text in place of the command that was typed.
fn skill_command(prompt: &str) -> Option<String> {
    let (opening, skill) = prompt.split_once("\n\n<skill-context ")?;
    let name = text::between(opening, "invoked the \"/", "\" skill")?;
    let skill = skill.trim_end().trim_end_matches("</skill-context>");
    let arguments = skill.rsplit_once("\nARGUMENTS: ").map_or("", |it| it.1);
    Some(format!("/{name} {arguments}").trim_end().to_owned())
}
