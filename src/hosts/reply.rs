//! What a hook prints. Each event accepts only some shapes, and a wrong one is shown to the user as an error.

use serde_json::{Value, json};

#[derive(Debug, Default)]
pub enum Reply {
    #[default]
    Silence,
    /// Words for the model, and perhaps for the person.
    Context {
        model: String,
        person: Option<String>,
    },
    /// Plain text, which Claude Code adds to the summariser's instructions.
    Summariser(String),
    /// Replaces a call's whole input.
    CallerTag {
        input: Value,
        approve: bool,
    },
    Deny(String),
}

impl Reply {
    pub fn context(model: String) -> Self {
        Self::Context {
            model,
            person: None,
        }
    }

    pub fn render(self, event_name: &str) -> Option<String> {
        let (mut specific, person) = match self {
            Self::Silence => return None,
            Self::Summariser(text) => return Some(text),
            Self::Context { model, person } => (json!({ "additionalContext": model }), person),
            Self::CallerTag {
                input,
                approve: true,
            } => (
                json!({ "updatedInput": input, "permissionDecision": "allow" }),
                None,
            ),
            Self::CallerTag {
                input,
                approve: false,
            } => (json!({ "updatedInput": input }), None),
            Self::Deny(reason) => (
                json!({ "permissionDecision": "deny", "permissionDecisionReason": reason }),
                None,
            ),
        };
        specific["hookEventName"] = event_name.into();
        let mut reply = json!({ "hookSpecificOutput": specific });
        if let Some(person) = person {
            reply["systemMessage"] = person.into();
        }
        Some(reply.to_string())
    }
}
