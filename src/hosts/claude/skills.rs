//! Matching a skill's text to the Skill call or the slash command that loaded it.

use super::wire::SkillInput;
use crate::hosts::builder::{Builder, EventIndex};
use crate::hosts::{LoadedFile, skill_version};
use crate::model::{EventKind, FileRole, PromptSource, Skill};
use crate::util::text;

/// The Skill calls whose text has not come yet.
#[derive(Default)]
pub struct SkillCalls(Vec<(String, Invocation)>);

struct Invocation {
    args: String,
    /// The skill event, once the call has succeeded.
    event: Option<EventIndex>,
}

impl SkillCalls {
    pub fn started(&mut self, call_id: &str, input: SkillInput) {
        let args = input.args.unwrap_or_default();
        self.0
            .push((call_id.to_owned(), Invocation { args, event: None }));
    }

    pub fn succeeded(&mut self, builder: &mut Builder, call_id: &str, name: &str) {
        if let Some((_, call)) = self.0.iter_mut().find(|(id, _)| id == call_id)
            && call.event.is_none()
        {
            call.event = Some(builder.push(EventKind::Skill(Skill::new(name, None))));
        }
    }

    /// Reads a message that the client added, if it is a skill's text.
    ///
    /// `call_id` is empty on older clients, and for a typed `command`.
    pub fn read_text(
        &mut self,
        builder: &mut Builder,
        text: &str,
        call_id: &str,
        command: Option<EventIndex>,
    ) {
        let Some(rest) = text.strip_prefix("Base directory for this skill:") else {
            return;
        };
        let (folder, body) = rest.split_once('\n').unwrap_or((rest, ""));
        let folder = folder.trim();
        let position = self.0.iter().rposition(|(id, call)| match call_id {
            "" => command.is_none() && call.event.is_some(),
            _ => id == call_id,
        });
        let invocation = match position {
            Some(position) => self.0.remove(position).1,
            None if call_id.is_empty() => typed_invocation(builder, folder, command),
            None => return,
        };
        let project = builder.transcript.context.cwd.as_deref();
        let versions = skill_version::candidates(body, folder, &invocation.args, project);
        if let Some(EventKind::Skill(skill)) = invocation.event.and_then(|at| builder.event(at)) {
            skill.hash = versions.first().cloned();
            skill.possible_hashes = versions.clone();
        }
        builder.load(LoadedFile {
            role: FileRole::Skill,
            path: format!("{folder}/SKILL.md"),
            text: body.into(),
            versions,
        });
    }
}

/// Adds the event of a skill that the user typed. Without the command, its folder names it.
fn typed_invocation(
    builder: &mut Builder,
    folder: &str,
    command: Option<EventIndex>,
) -> Invocation {
    let line = match command.and_then(|at| builder.event(at)) {
        Some(EventKind::Prompt {
            text: Some(typed),
            via,
        }) => {
            *via = PromptSource::Command;
            typed.clone()
        }
        _ => text::basename(folder).to_owned(),
    };
    let (name, args) = line.split_once(' ').unwrap_or((&line, ""));
    let skill = Skill::new(name.trim_start_matches('/'), None);
    Invocation {
        args: args.to_owned(),
        event: Some(builder.push(EventKind::Skill(skill))),
    }
}
