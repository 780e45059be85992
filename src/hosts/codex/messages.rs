//! A message's text, and what the host's own messages show to have reached the model.

use super::skills;
use super::wire::{ResponseItem, block_texts};
use crate::hosts::builder::Builder;
use crate::util::json::Json;
use crate::util::text::{self, between};

pub fn text_of(content: Json) -> String {
    const LONGEST: usize = 1 << 20;
    let texts = block_texts(content).chain([content]);
    let texts: Vec<_> = texts.filter_map(|text| text.start(LONGEST)).collect();
    texts.join("\n").trim().to_owned()
}

pub fn is_typed(message: &ResponseItem, text: &str) -> bool {
    let kinds = message.metadata.content_item_kinds;
    !is_injected(text)
        && (!kinds.exists() || kinds.items().any(|kind| kind.tag().starts_with("user.")))
}

/// Whether a message in the user's role was written by the host.
pub fn is_injected(text: &str) -> bool {
    text::starts_with_any(
        text.trim_start(),
        &[
            "<environment_context>",
            "<user_instructions>",
            "# AGENTS.md instructions",
            "<turn_aborted>",
            "<user_shell_command>",
            "<subagent_notification>",
            "<skill>",
        ],
    )
}

/// Notes the skill, instructions or working folder in a message in the user's role.
pub fn read_injected(builder: &mut Builder, text: &str) {
    if let Some(skill) = text.strip_prefix("<skill>") {
        if let Some(name) = between(skill, "<name>", "</name>") {
            let path = between(skill, "<path>", "</path>").unwrap_or("");
            skills::load(builder, name, path, between(skill, "</path>\n", "</skill>"));
        }
    } else if let Some(folder) = between(text, "# AGENTS.md instructions for ", "\n")
        && let Some(instructions) = between(text, "<INSTRUCTIONS>\n", "</INSTRUCTIONS>")
    {
        builder.load_instructions(format!("{folder}/AGENTS.md"), instructions);
    } else if builder.context().cwd.is_none()
        && let Some(cwd) = between(text, "<cwd>", "</cwd>")
    {
        builder.change_context(|context| context.cwd = Some(cwd.into()));
    }
}

/// Notes our id line and the skills on offer.
pub fn read_developer(builder: &mut Builder, content: Json, thread_id: &str) {
    let transcript = &mut builder.transcript;
    let id_line = format!("session_id: {thread_id}");
    for text in block_texts(content).filter_map(Json::text) {
        transcript.told_id |= text.starts_with(&id_line);
        if text.contains("<skills_instructions>") {
            let listed = transcript.listed_skills.get_or_insert_default();
            listed.extend(text.lines().filter_map(listed_skill));
        }
    }
}

fn listed_skill(line: &str) -> Option<String> {
    let name = line.strip_prefix("- ")?.split(' ').next()?;
    line.contains("SKILL.md")
        .then(|| name.trim_end_matches(':').to_owned())
}
