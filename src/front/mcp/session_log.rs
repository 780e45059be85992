//! The `session_log` tool.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use super::arguments::{Arguments, schema};
use crate::config::App;
use crate::features::caller::Caller;
use crate::features::phases::write;
use crate::model::{OwnTool, Phase};

/// Statuses are described, not enumerated: a host would refuse "passed" before we could accept it.
pub fn definition() -> Value {
    let fields = [
        "skill",
        "phase",
        "status",
        "final_status",
        "expect",
        "note",
        "task",
    ];
    let mut schema = schema(&fields, &[]);
    let statuses = "started, pass, fail, stopped, blocked, skipped or unobserved";
    schema["properties"]["status"]["description"] = statuses.into();
    schema["additionalProperties"] = true.into();
    json!({
        "name": OwnTool::SessionLog.to_string(),
        "description": "Log a phase when a skill says to. final_status ends the run. Give no id.",
        "inputSchema": schema,
        "_meta": { "anthropic/alwaysLoad": true },
    })
}

pub fn call(app: &App, mut arguments: Arguments) -> Result<String> {
    let (caller, phase) = read(&mut arguments).context("nothing was logged")?;
    Ok(write::write(app, caller, phase)?.message)
}

/// What is left of the arguments at the end is kept as the phase's `data`.
fn read(arguments: &mut Arguments) -> Result<(Caller, Phase)> {
    let caller = arguments.caller()?;
    let mut phase = Phase {
        skill: arguments.text("skill")?,
        phase: arguments.text("phase")?,
        status: arguments.parsed("status")?,
        final_status: arguments.parsed("final_status")?,
        expect: arguments.parsed("expect")?,
        note: arguments.text("note")?,
        task: arguments.text("task")?,
        claimed_id: arguments.text("claimed_id")?,
        data: Map::new(),
    };
    let mut rest = arguments.rest();
    if let Some(Value::Object(data)) = rest.get_mut("data") {
        phase.data = std::mem::take(data);
        rest.shift_remove("data");
    }
    phase.data.extend(rest);
    Ok((caller, phase))
}
