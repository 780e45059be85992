//! The scripted model behind Gemini's `generateContent`.

use serde_json::{Value, json};

use super::{SUBTASK, Script, say};
use crate::support::items;

/// The whole HTTP response. `path` is in lower case.
pub fn respond(script: &mut Script, path: &str, request: Value) -> String {
    let (kind, body) = match path.rsplit(':').next() {
        Some("counttokens") => ("application/json", json!({ "totalTokens": 50 }).to_string()),
        Some("generatecontent") => ("application/json", answer(script, request).to_string()),
        _ => (
            "text/event-stream",
            format!("data: {}\n\n", answer(script, request)),
        ),
    };
    format!("HTTP/1.1 200 OK\r\ncontent-type: {kind}\r\nconnection: close\r\n\r\n{body}")
}

fn answer(script: &mut Script, request: Value) -> Value {
    // A request for a summary or a title offers no tools.
    let step = if request["tools"][0]["functionDeclarations"].is_array() {
        let is_subagent = items(&request["contents"])[0].to_string().contains(SUBTASK);
        script.next(request, is_subagent)
    } else {
        say("<state_snapshot>So far, so good.</state_snapshot>")
    };
    let part = match &step.call {
        Value::Null => json!({ "text": step.text }),
        call => json!({ "functionCall": { "name": call["name"], "args": call["input"] } }),
    };
    json!({
        "candidates": [{ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" }],
        "usageMetadata": { "promptTokenCount": step.context, "candidatesTokenCount": 5 },
    })
}
