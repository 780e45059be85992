//! The skills that a rollout shows to have been loaded.

use std::borrow::Cow;

use crate::hosts::builder::Builder;
use crate::hosts::skills::load;
use crate::shell::{self, effects};

/// Codex has no skill tool: a model loads a skill by printing its file.
pub fn note_printed<'a>(builder: &mut Builder, id: &str, output: impl Fn() -> Cow<'a, str>) {
    let Some(command) = builder
        .call(id)
        .filter(|tool| !tool.failed())
        .and_then(|tool| tool.command.as_deref())
        .filter(|line| line.contains("/SKILL.md"))
    else {
        return;
    };
    let commands = shell::parse(command);
    for path in commands.iter().flat_map(effects::skills_read) {
        let text = output();
        let printed = text
            .split_once("\nOutput:\n")
            .map_or(&*text, |(_, printed)| printed);
        let whole =
            commands.len() == 1 && printed.starts_with("---") && !printed.contains(" truncated");
        load(
            builder,
            effects::skill_name(path),
            Some(path),
            whole.then_some(printed),
        );
    }
}
