//! The events that leave no line in the log.

use super::{messages, own_call};
use crate::config::App;
use crate::features::phases::caller_tag::CallerTag;
use crate::hosts::{HookEvent, HookInput, IdDelivery, Plugin, Reply};
use crate::store::error_log;
use crate::util::text;

pub fn note_unknown(app: &App, name: &str) {
    // Anything but a word could be content.
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphabetic());
    let name = if is_word { text::head(name, 60) } else { "" };
    error_log::note(
        &app.paths,
        &format!("unknown hook event {name:?}; nothing was recorded"),
    );
}

/// In an excluded folder the model still gets its id, and our tools learn to store nothing.
pub fn reply(app: &App, plugin: &Plugin, input: HookInput) -> Reply {
    let id_line = || Reply::to_model(messages::id_line_unrecorded(&input.session_id));
    let with_prompt = plugin.id_delivery == IdDelivery::WithPrompt;
    match input.event {
        HookEvent::Start(_) | HookEvent::AgentStart { .. } if !with_prompt => id_line(),
        // No state is kept here that could say whether the model has it already.
        HookEvent::Input(_) if with_prompt => id_line(),
        HookEvent::CallStarting(starting) => {
            let tag = CallerTag {
                agent_id: input.agent_id,
                excluded: true,
            };
            own_call::reply(app, &starting, &input.session_id, tag)
        }
        _ => Reply::Silence,
    }
}
