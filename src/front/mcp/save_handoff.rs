//! The `save_handoff` tool. Unlike a shell command, it needs no permission for its JSON, and no
//! sandbox keeps it from the data folder.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::arguments::{Arguments, schema};
use crate::config::App;
use crate::features::handoff::document::notes::{Notes, SLOTS};
use crate::features::handoff::save::NewHandoff;
use crate::model::OwnTool;

pub fn definition() -> Value {
    let slots = Vec::from_iter(SLOTS.iter().map(|(slot, _)| *slot));
    let mut schema = schema(&["purpose", "out", "previous"], &slots);
    schema["properties"]["prompt_only"] = json!({ "type": "boolean" });
    for with_evidence in ["claims", "findings"] {
        schema["properties"][with_evidence]["items"] = json!({ "type": "object" });
    }
    json!({
        "name": OwnTool::SaveHandoff.to_string(),
        "description": "Save a handoff, as the handoff skill says.",
        "inputSchema": schema,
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
