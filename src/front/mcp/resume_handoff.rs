//! The `resume_handoff` tool. A shell in a sandbox can read a handoff, but cannot record that it
//! was resumed, which is what ends its offer and links the chain.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::arguments::{Arguments, schema};
use crate::config::App;
use crate::features::handoff::resume;
use crate::model::OwnTool;

pub fn definition() -> Value {
    let mut schema = schema(&["path"], &[]);
    schema["required"] = json!(["path"]);
    json!({
        "name": OwnTool::ResumeHandoff.to_string(),
        "description": "Read a handoff, as the resume-handoff skill says.",
        "inputSchema": schema,
    })
}

pub fn call(app: &App, mut arguments: Arguments) -> Result<String> {
    let session = arguments.session(app).context("nothing was resumed")?;
    let path = arguments.path("path", &session)?;
    let path = path.context("give the handoff's path; `sesslog handoff list` shows it")?;
    let cwd = session.latest_context().cwd.unwrap_or_default();
    let resumed = resume::resume(app, path, Path::new(&cwd), Some(&session.id))?;
    let unlinked = resumed.link_error.as_ref();
    let warning = unlinked.map(|error| format!("\n\nWarning: the chain has a gap here: {error:#}"));
    Ok(resumed.text() + &warning.unwrap_or_default())
}
