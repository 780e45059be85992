//! What the hook adds to a call of one of our tools, so that the MCP server knows who made it.
//!
//! The server cannot tell by itself: its environment is fixed at launch, and subagents share it.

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
        let claimed = match input.insert("session_id".into(), id.as_str().into()) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(claimed)) => claimed,
            Some(other) => other.to_string(),
        };
        if !claimed.is_empty() && claimed != id.as_str() {
            input.insert("claimed_id".into(), claimed.into());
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
            .and_then(|tag| serde_json::from_value(tag).ok())
            .unwrap_or_default()
    }
}
