//! The `save_handoff` tool. Unlike a shell command, it needs no permission for its JSON, and no
//! sandbox keeps it from the data folder.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::arguments::{Arguments, text};
use crate::config::App;
use crate::features::handoff::document::notes::{Notes, SLOTS};
use crate::features::handoff::save::NewHandoff;
use crate::model::OwnTool;

pub fn definition() -> Value {
    let mut properties = json!({
        "purpose": text("The next session's focus."),
        "prompt_only": { "type": "boolean", "description": "Return text to paste, and save nothing." },
        "out": text("A new file to write a copy to. The user is asked first."),
        "previous": text("The handoff that this one follows, if not the one that was resumed."),
        "session_id": text("Leave this out. Never make one up."),
    });
    let claim = json!({
        "type": "object",
        "properties": {
            "text": { "type": "string" },
            "evidence": text("The id of the call that shows it, from the draft."),
            "source": text("Where it comes from, if no call shows it."),
        },
        "required": ["text"],
    });
    for &(slot, description) in SLOTS {
        let items = match slot {
            "claims" | "findings" => claim.clone(),
            _ => json!({ "type": "string" }),
        };
        properties[slot] = json!({ "type": "array", "items": items, "description": description });
    }
    json!({
        "name": OwnTool::SaveHandoff.to_string(),
        "description": "Save a handoff of this session: the recorded facts, and your notes. \
            Call it when the handoff skill says to. Every field is optional.",
        "inputSchema": { "type": "object", "properties": properties },
    })
}

pub fn call(app: &App, mut arguments: Arguments) -> Result<String> {
    let session = arguments.session(app).context("no handoff was saved")?;
    let purpose = arguments.text("purpose")?;
    let prompt_only = arguments.flag("prompt_only")?;
    let copy = arguments.path("out", &session)?;
    let previous = arguments.path("previous", &session)?;
    ensure!(
        !prompt_only || copy.is_none(),
        "prompt_only writes no file; leave it or `out` out"
    );
    let notes = Notes::parse(&Value::from(arguments.rest()).to_string())?;

    let handoff = NewHandoff::compose(
        app,
        &session,
        &notes,
        purpose.as_deref(),
        previous.as_deref(),
    )?;
    let mut lines: Vec<_> = handoff.warnings().collect();
    if prompt_only {
        lines.push(handoff.short_form());
    } else {
        let saved = handoff.save(app, copy.as_deref())?;
        lines.extend(saved.notice.clone());
        lines.push(handoff.receipt(&saved));
    }
    Ok(lines.join("\n"))
}
