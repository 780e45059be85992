//! The hook's reply before a call to one of our own tools or commands.

use std::path::{Component, Path};

use serde_json::Value;

use crate::config::App;
use crate::features::phases::caller_tag::CallerTag;
use crate::hosts::{Reply, StartingCall};
use crate::model::SessionId;

/// The arguments of our tools that name a file.
const FILE_ARGUMENTS: [&str; 3] = ["path", "previous", "out"];

/// Gives the call the real session id, and approves it if it keeps to the data folder. One that
/// names a file elsewhere is left to the user's own rules.
pub fn reply(app: &App, starting: &StartingCall, id: &SessionId, tag: CallerTag) -> Reply {
    if !starting.call.is_own() {
        return Reply::Silence;
    }
    let input = tag.apply(starting.input.to_value(), id);
    // `session_log` opens no file, whatever fields it is given.
    let stays_inside = starting.call.is_session_log() || names_only_handoffs(app, &input);
    Reply::ReplaceInput {
        input,
        approve: starting.to_our_plugin && stays_inside,
    }
}

/// Whether a shell call is nothing but one of our commands that reads its own session and prints it.
/// An approval covers the whole line, so the line is compared whole, and is never parsed.
pub fn only_reads_own_session(starting: &StartingCall) -> bool {
    let line = starting.input.get("command").text().unwrap_or_default();
    let is_plain = |words: &[&str]| match words {
        ["sesslog", "zone"] | ["sesslog", "handoff", "draft"] => true,
        [
            "sesslog",
            "handoff",
            "draft",
            "--page" | "--message",
            number,
        ] => number.parse::<u16>().is_ok(),
        _ => false,
    };
    let mut fields = starting.input.fields().map(|(name, _)| name.tag());
    // Another field may ask for more, such as to leave the sandbox.
    fields.all(|name| matches!(name, "command" | "description" | "timeout"))
        && is_plain(&Vec::from_iter(line.splitn(6, ' ')))
}

fn names_only_handoffs(app: &App, input: &Value) -> bool {
    let files = FILE_ARGUMENTS
        .iter()
        .filter_map(|name| input[name].as_str());
    files.map(|file| Path::new(file.trim())).all(|file| {
        file.starts_with(app.paths.handoffs())
            && !file.components().any(|part| part == Component::ParentDir)
    })
}
