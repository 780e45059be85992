//! `sesslog mcp`: an MCP server on stdio.
//!
//! It needs only four methods, so it uses no SDK and no async runtime.

mod arguments;
mod resume_handoff;
mod review_report;
mod save_handoff;
mod session_log;

use std::io::{Read, Write};

use anyhow::Result;
use serde_json::{Value, json};
use strum::VariantArray;

use self::arguments::Arguments;
use crate::config::{App, Paths};
use crate::model::OwnTool;
use crate::util::json::{Json, Parser};
use crate::util::jsonl::{BOM, Line, Lines};

/// The versions of the protocol, newest first.
const PROTOCOLS: &[&str] = &["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

#[derive(Clone, Copy)]
enum Code {
    ParseError = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
}

pub fn serve(paths: &Paths, input: impl Read, mut output: impl Write) -> Result<()> {
    let mut lines = Lines::new(input);
    while let Some(line) = lines.next()? {
        let reply = match line {
            Line::TooLong => Some(error(
                Value::Null,
                Code::InvalidRequest,
                "the message is larger than 64 MiB",
            )),
            Line::Text { bytes, .. } => answer_line(paths, bytes),
        };
        if let Some(reply) = reply {
            writeln!(output, "{reply}")?;
            output.flush()?;
        }
    }
    Ok(())
}

fn answer_line(paths: &Paths, line: &[u8]) -> Option<Value> {
    let line = line.strip_prefix(BOM).unwrap_or(line).trim_ascii();
    if line.is_empty() {
        return None;
    }
    // The parser knows that a bare number has ended only when something follows it.
    match Parser::default()
        .parse(&[line, b" "].concat())
        .map(Json::to_value)
    {
        None => Some(error(Value::Null, Code::ParseError, "not JSON")),
        Some(Value::Array(batch)) if !batch.is_empty() => {
            let replies: Vec<_> = batch
                .into_iter()
                .filter_map(|message| answer(paths, message))
                .collect();
            (!replies.is_empty()).then(|| replies.into())
        }
        Some(message) => answer(paths, message),
    }
}

/// The version that the client asks for if we know it, else our newest.
fn protocol_version(requested: &Value) -> &'static str {
    let known = PROTOCOLS.iter().find(|known| requested == **known);
    known.unwrap_or(&PROTOCOLS[0])
}

/// Notifications and responses get no answer.
fn answer(paths: &Paths, message: Value) -> Option<Value> {
    let id = message
        .get("id")
        .filter(|id| id.is_string() || id.is_number())
        .cloned();
    let method = match (message["method"].as_str(), &id) {
        (None, _) if message.get("result").or(message.get("error")).is_some() => return None,
        (Some(_), None) if message.get("id").is_none() => return None,
        (Some(method), Some(_)) if message["jsonrpc"] == "2.0" => method,
        _ => {
            return Some(error(
                id.unwrap_or_default(),
                Code::InvalidRequest,
                "not a JSON-RPC 2.0 request",
            ));
        }
    };
    let id = id?;
    let params = &message["params"];
    let result = match method {
        "initialize" => json!({
            "protocolVersion": protocol_version(&params["protocolVersion"]),
            "capabilities": { "tools": {} },
            "serverInfo": { "name": "sesslog", "version": env!("CARGO_PKG_VERSION") },
        }),
        "ping" => json!({}),
        "tools/list" => {
            json!({ "tools": OwnTool::VARIANTS.iter().map(definition).collect::<Vec<_>>() })
        }
        "tools/call" => match call(paths, params) {
            Ok(result) => result,
            Err(message) => return Some(error(id, Code::InvalidParams, message)),
        },
        // Hosts open with `server/discover`, and fall back to `initialize` on this error.
        _ => return Some(error(id, Code::MethodNotFound, "method not found")),
    };
    Some(json!({ "jsonrpc": "2.0", "id": id, "result": result }))
}

fn definition(tool: &OwnTool) -> Value {
    let mut definition = match tool {
        OwnTool::SessionLog => session_log::definition(),
        OwnTool::SaveHandoff => save_handoff::definition(),
        OwnTool::ResumeHandoff => resume_handoff::definition(),
        OwnTool::ReviewReport => review_report::definition(),
    };
    // Every tool only adds to what is stored. Without these hints a host may ask for approval, or
    // refuse when nobody is there.
    definition["annotations"] = json!({
        "readOnlyHint": false,
        "destructiveHint": false,
        "idempotentHint": false,
        "openWorldHint": false,
    });
    definition
}

/// An `Err` is a fault in the request. A tool's own failure is a result, which the model sees.
fn call(paths: &Paths, params: &Value) -> Result<Value, &'static str> {
    let name = params["name"].as_str().unwrap_or_default();
    let tool: OwnTool = name.parse().or(Err("unknown tool; see tools/list"))?;
    if !params["arguments"].is_object() && !params["arguments"].is_null() {
        return Err("arguments must be an object");
    }
    // Settings are read for each call: the server lives as long as the session.
    let app = App::new(paths.clone());
    let arguments = Arguments::of(params);
    let reply = match tool {
        OwnTool::SessionLog => session_log::call(&app, arguments),
        OwnTool::SaveHandoff => save_handoff::call(&app, arguments),
        OwnTool::ResumeHandoff => resume_handoff::call(&app, arguments),
        OwnTool::ReviewReport => review_report::call(&app, arguments),
    };
    let failed = reply.is_err();
    let text = reply.unwrap_or_else(|error| format!("{error:#}"));
    Ok(json!({ "content": [{ "type": "text", "text": text }], "isError": failed }))
}

fn error(id: Value, code: Code, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": message } })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::testing::{seeded, spliced};
    use proptest::prelude::*;

    const CALL: &str = concat!(
        r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","#,
        r#""params":{"name":"session_log","_meta":{"sessionId":"s"},"arguments":{"#,
    );
    const SECRET: &str = "\" ghp_Zq7Xk2Lm9Pw4Rt6Vy8Bn3Cd5\"";
    const FRAGMENTS: &[&str] = &[
        CALL,
        "}}}\n",
        "\"status\":",
        "\"note\":",
        "\"skill\":",
        "\"session_id\":",
        "\"x\":",
        SECRET,
        "\"pass\"",
        ",",
        "[",
        "]",
        "1",
        "\n",
    ];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_bytes_leave_the_server_up_and_secrets_out(
            before in spliced(FRAGMENTS),
            field in prop::sample::select(&FRAGMENTS[2..7]),
        ) {
            let folder = tempfile::tempdir().unwrap();
            let paths = Paths::scratch(folder.path());
            // Some fields refuse a secret as their value, but a note is always logged.
            let calls = [field, "\"note\":"].map(|field| format!("\n{CALL}{field}{SECRET}}}}}}}"));
            let mut output = Vec::new();
            serve(&paths, before.chain(calls.concat().as_bytes()), &mut output).unwrap();

            let output = String::from_utf8(output).unwrap();
            let last: Value = serde_json::from_str(output.lines().last().unwrap()).unwrap();
            prop_assert_eq!(&last["result"]["isError"], false);
            let log = std::fs::read_to_string(paths.logs().join("s.jsonl")).unwrap();
            prop_assert!(log.lines().last().unwrap().contains("[REDACTED]"));
            prop_assert!(!output.contains("Zq7Xk2") && !log.contains("Zq7Xk2"));
        }
    }
}
