//! A message's text, and what the host's own messages show to have reached the model.

use super::wire::{ResponseItem, block_texts};
use crate::hosts::builder::Builder;
use crate::hosts::skills;
use crate::util::json::Json;
use crate::util::text::{self, between};

pub fn text_of(content: Json) -> String {
    const LONGEST: usize = 1 << 20;
    let texts = block_texts(content).chain([content]);
    let texts: Vec<_> = texts.filter_map(|text| text.start(LONGEST)).collect();
    texts.join("\n").trim().to_owned()
}

/// Whether the host marks a message in the user's role as its own.
pub fn is_marked_as_injected(message: &ResponseItem) -> bool {
    let kinds = message.metadata.content_item_kinds;
    kinds.exists() && !kinds.items().any(|kind| kind.tag().starts_with("user."))
}

/// The person's own words in a message in the user's role, if it has any.
pub fn request(message: &str) -> Option<&str> {
    const HEADINGS: &[&str] = &["\n## My request for Codex:", "\n## My request:"];
    const PREAMBLES: &[&str] = &[
        "# Context from my IDE setup:",
        "# Files mentioned by the user:",
    ];
    let text = message.trim_start();
    if is_injected(text) {
        return None;
    }
    // The IDE extension and the app put their context first, under headings or in tags.
    if text.starts_with(['#', '<'])
        && let Some((_, request)) = HEADINGS
            .iter()
            .find_map(|heading| text.rsplit_once(heading))
    {
        return Some(request.trim());
    }
    (!text::starts_with_any(text, PREAMBLES)).then_some(message)
}

/// The line that the person ran in the shell themselves.
pub fn shell_line(text: &str) -> Option<&str> {
    let record = text.strip_prefix("<user_shell_command>")?;
    between(record, "<command>", "</command>").map(str::trim)
}

fn is_injected(text: &str) -> bool {
    const TAGS: &[&str] = &[
        "environment_context",
        "user_instructions",
        "turn_aborted",
        "user_shell_command",
        "user_action",
        "subagent_notification",
        "skill",
        "recommended_plugins",
        "heartbeat",
        "hook_prompt",
        "goal_context",
        "codex_internal_context",
        "external_codex_apps_open_page",
    ];
    let tag = text
        .strip_prefix('<')
        .and_then(|rest| rest.split(['>', ' ', '\n']).next());
    tag.is_some_and(|tag| TAGS.contains(&tag))
        || text.starts_with("# AGENTS.md instructions")
        || text.starts_with("Automation: ") && text.contains("\nAutomation ID: ")
}

/// Notes the skill, instructions or working folder in a message in the user's role.
pub fn read_injected(builder: &mut Builder, text: &str) {
    if let Some(skill) = text.strip_prefix("<skill>") {
        if let Some(name) = between(skill, "<name>", "</name>") {
            let path = between(skill, "<path>", "</path>").unwrap_or("");
            skills::load(
                builder,
                name,
                Some(path),
                between(skill, "</path>\n", "</skill>"),
            );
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
    for text in block_texts(content).filter_map(Json::text) {
        builder.look_for_id_line(&text, thread_id);
        if text.contains("<skills_instructions>") {
            let listed = builder.transcript.listed_skills.get_or_insert_default();
            listed.extend(text.lines().filter_map(listed_skill));
        }
    }
}

fn listed_skill(line: &str) -> Option<String> {
    let name = line.strip_prefix("- ")?.split(' ').next()?;
    line.contains("SKILL.md")
        .then(|| name.trim_end_matches(':').to_owned())
}
