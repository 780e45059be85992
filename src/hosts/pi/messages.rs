//! The messages of the user, the model and the system.

use super::wire::Message;
use super::{tools, usage};
use crate::hosts::builder::Builder;
use crate::hosts::{hook_protocol, skills};
use crate::model::{EventKind, PromptSource};
use crate::util::json::Json;

/// `is_queued` if it was typed while the agent was working.
pub fn user(builder: &mut Builder, message: &Message, is_queued: bool) {
    let text = message.text();
    if let Some(skill) = TypedSkill::parse(&text) {
        let typed = format!("/skill:{} {}", skill.name, skill.arguments.trim());
        builder.push(EventKind::Prompt {
            text: Some(typed.trim_end().into()),
            via: PromptSource::Command,
        });
        skills::load(builder, skill.name, Some(skill.path), Some(skill.body));
    } else if is_queued {
        builder.push(EventKind::Prompt {
            text: Some(text),
            via: PromptSource::Queued,
        });
    } else {
        builder.push(hook_protocol::typed_prompt(&text));
    }
}

/// What Pi stores in place of `/skill:name arguments`.
struct TypedSkill<'a> {
    name: &'a str,
    path: &'a str,
    body: &'a str,
    arguments: &'a str,
}

impl<'a> TypedSkill<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (name, rest) = text
            .strip_prefix("<skill name=\"")?
            .split_once("\" location=\"")?;
        let (path, rest) = rest.split_once("\">\n")?;
        let (block, arguments) = rest.split_once("\n</skill>")?;
        // The first line is Pi's own, and names the skill's folder.
        let (_, body) = block.split_once('\n')?;
        Some(Self {
            name,
            path,
            body,
            arguments,
        })
    }
}

/// A command line that the user ran with `!`.
pub fn user_command(builder: &mut Builder, message: &Message) {
    builder.push(EventKind::Prompt {
        text: message.command.as_ref().map(|line| format!("!{line}")),
        via: PromptSource::Local,
    });
}

pub fn assistant(builder: &mut Builder, message: &Message) {
    let model = message.response_model.or(message.model);
    builder.set_context(|context| &mut context.model, model);
    usage::add(builder, "", &message.usage);
    // The calls of a reply that broke off are never made.
    let broke_off = matches!(message.stop_reason, "error" | "aborted");
    let mut last_text = Json::default();
    let mut has_calls = false;
    for block in message.blocks() {
        match block.kind {
            "text" => {
                builder.said(block.text);
                last_text = block.text;
            }
            "toolCall" if !broke_off => {
                let name = block.name.as_deref();
                let call = tools::describe(name, block.id, block.arguments, builder.options);
                builder.open_call_with(call, block.arguments);
                has_calls = true;
            }
            "toolCall" | "thinking" => {}
            other => builder
                .transcript
                .problems
                .unknown(&format!("assistant:{other}")),
        }
    }
    let end = match message.stop_reason {
        "aborted" => EventKind::Interrupt,
        "error" => EventKind::ApiError {
            error: message.error_message.clone(),
        },
        "stop" | "length" if !has_calls => builder.stop_with(last_text),
        _ => return,
    };
    builder.push(end);
}

/// Notes the instruction files that the system prompt quotes.
pub fn system(builder: &mut Builder, message: &Message) {
    let section = message.sections.get("project_context").text();
    let section = section.unwrap_or_default();
    for quoted in section.split("<project_instructions path=\"").skip(1) {
        if let Some((path, rest)) = quoted.split_once("\">\n")
            && let Some((text, _)) = rest.split_once("\n</project_instructions>")
        {
            builder.load_instructions(path.into(), text);
        }
    }
}
