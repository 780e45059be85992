//! What PreToolUse adds to a `session_log` call. The MCP server has no other way to learn whose call it is:
//! its own environment is frozen at launch, and subagents share it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::model::{SessionId, is_default};

const FIELD: &str = "_sesslog";

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CallerTag {
    pub agent_id: Option<String>,
    pub excluded: bool,
}

impl CallerTag {
    /// The call's input with the host's id in place of the caller's.
    pub fn apply(self, input: Value, id: &SessionId) -> Value {
        let mut input = if let Value::Object(input) = input {
            input
        } else {
            Map::new()
        };
        match input.insert("session_id".into(), id.as_str().into()) {
            None | Some(Value::Null) => {}
            Some(Value::String(claimed)) if claimed.is_empty() || claimed == id.as_str() => {}
            Some(Value::String(claimed)) => drop(input.insert("claimed_id".into(), claimed.into())),
            Some(other) => drop(input.insert("claimed_id".into(), other.to_string().into())),
        }
        input.remove(FIELD);
        if !is_default(&self) {
            input.insert(FIELD.into(), serde_json::json!(self));
        }
        input.into()
    }

    pub fn take(arguments: &mut Map<String, Value>) -> Self {
        arguments
            .shift_remove(FIELD)
            .and_then(|stamp| serde_json::from_value(stamp).ok())
            .unwrap_or_default()
    }
}
