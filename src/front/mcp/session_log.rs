//! The `session_log` tool.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use super::arguments::{Arguments, text};
use crate::config::App;
use crate::features::caller::Caller;
use crate::features::phases::write;
use crate::model::{OwnTool, Phase};

/// Statuses are described, not enumerated: a host would refuse "passed" before we could accept it.
pub fn definition() -> Value {
    json!({
        "name": OwnTool::SessionLog.to_string(),
        "description": "Log a skill's phase or final result to this session's record. \
            Call it when a skill says to. \
            Every field is optional, and the session id is filled in for you. \
            The reply says whether the checks that you ran back a pass.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "skill": text("The skill's name."),
                "phase": text("The phase's name."),
                "status": text("The phase's status: started, pass, fail, \
                    stopped (rightly refused), blocked, skipped or unobserved."),
                "final_status": text("Closes the skill's run. Same values as status."),
                "expect": text("\"fail\" for a test-first phase that passes by seeing a failure."),
                "note": text("One line on what happened."),
                "task": text("A label to group runs by."),
                "session_id": text("Leave this out. Never make one up."),
            },
            "additionalProperties": true,
        },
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
