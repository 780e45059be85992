//! The `session_log` tool.

use std::str::FromStr;

use anyhow::{Result, anyhow, bail};
use serde_json::{Map, Value, json};

use crate::config::App;
use crate::features::phases::caller_tag::CallerTag;
use crate::features::phases::write::{self, Caller, LogResult};
use crate::hosts;
use crate::model::Phase;

pub const NAME: &str = "session_log";

/// Statuses are described, not enumerated: a host would refuse "passed" before we could accept it.
pub fn definition() -> Value {
    let text = |description: &str| json!({ "type": "string", "description": description });
    json!({
        "name": NAME,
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
        // Without these hints a host may ask for approval, or refuse when nobody is there.
        "annotations": {
            "readOnlyHint": false,
            "destructiveHint": false,
            "idempotentHint": false,
            "openWorldHint": false,
        },
        "_meta": { "anthropic/alwaysLoad": true },
    })
}

pub fn call(app: &App, params: &Value) -> Value {
    let (text, failed) = match log(app, params) {
        Ok(receipt) => (receipt.message, false),
        Err(error) => (format!("{error:#}"), true),
    };
    json!({ "content": [{ "type": "text", "text": text }], "isError": failed })
}

fn log(app: &App, params: &Value) -> Result<LogResult> {
    let mut fields = Fields(params["arguments"].as_object().cloned().unwrap_or_default());
    let tag = CallerTag::take(&mut fields.0);
    // Either the host names the caller, or the hook has put the real id in `session_id`.
    let named = hosts::ALL
        .iter()
        .find_map(|host| host.mcp_caller(&params["_meta"]));
    let caller = Caller {
        given_id: fields.text("session_id")?,
        agent_id: named
            .as_ref()
            .and_then(|caller| caller.agent_id.clone())
            .or(tag.agent_id),
        excluded: tag.excluded.then_some(true),
        host_id: named.map(|caller| caller.session_id),
    };
    let mut phase = Phase {
        skill: fields.text("skill")?,
        phase: fields.text("phase")?,
        status: fields.parsed("status")?,
        final_status: fields.parsed("final_status")?,
        expect: fields.parsed("expect")?,
        note: fields.text("note")?,
        task: fields.text("task")?,
        claimed_id: fields.text("claimed_id")?,
        data: Map::new(),
    };
    if let Some(Value::Object(data)) = fields.0.get_mut("data") {
        phase.data = std::mem::take(data);
        fields.0.shift_remove("data");
    }
    phase.data.extend(fields.0);
    write::write(app, caller, phase)
}

/// The arguments that have not been taken yet. What is left at the end is kept as `data`.
struct Fields(Map<String, Value>);

impl Fields {
    fn text(&mut self, name: &str) -> Result<Option<String>> {
        let longest = if name == "note" { 64 << 10 } else { 1 << 10 };
        match self.0.shift_remove(name) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) if text.len() > longest => {
                bail!("nothing was logged: {name} is longer than {longest} bytes")
            }
            Some(Value::String(text)) => {
                Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
            }
            Some(Value::Number(number)) if matches!(name, "phase" | "task") => {
                Ok(Some(number.to_string()))
            }
            Some(_) => bail!("nothing was logged: {name} must be a string"),
        }
    }

    fn parsed<T: FromStr<Err = String>>(&mut self, name: &str) -> Result<Option<T>> {
        self.text(name)?
            .map(|text| {
                text.parse()
                    .map_err(|error| anyhow!("nothing was logged: {name}: {error}"))
            })
            .transpose()
    }
}
