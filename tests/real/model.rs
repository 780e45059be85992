//! A scripted model on loopback. It speaks Anthropic's Messages API and OpenAI's Responses API.

#[path = "model/gemini.rs"]
mod gemini;

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::items;

/// A subagent is known by this word in its task.
pub const SUBTASK: &str = "SUBTASK";

/// One reply: a call, or for `Value::Null` the end of the turn, with `text`.
#[derive(Clone)]
pub struct Step {
    call: Value,
    text: &'static str,
    context: u64,
}

pub fn tool(name: &str, input: Value) -> Step {
    Step {
        call: json!({ "name": name, "input": input }),
        ..say("")
    }
}

/// Several calls in one reply. Only Claude Code's model makes them.
pub fn together(steps: impl IntoIterator<Item = Step>) -> Step {
    Step {
        call: steps.into_iter().map(|step| step.call).collect(),
        ..say("")
    }
}

pub fn say(text: &'static str) -> Step {
    Step {
        call: Value::Null,
        text,
        context: 1000,
    }
}

pub fn bash(command: &str) -> Step {
    tool("Bash", json!({ "command": command }))
}

impl Step {
    pub fn in_context_of(self, context: u64) -> Self {
        Self { context, ..self }
    }
}

#[derive(Default)]
pub struct Script {
    pub main: VecDeque<Step>,
    pub subagent: VecDeque<Step>,
    /// The conversation that each request held, by who asked.
    pub main_requests: Vec<Value>,
    pub subagent_requests: Vec<Value>,
    pub summary_requests: Vec<Value>,
    replies: usize,
}

pub struct Model {
    pub url: String,
    pub script: Arc<Mutex<Script>>,
}

impl Model {
    pub fn start() -> Self {
        let interfaces = std::fs::read_to_string("/proc/thread-self/net/dev").unwrap();
        assert_eq!(
            interfaces.lines().filter(|line| line.contains(':')).count(),
            1,
            "run these tests through .ci/real, with only loopback"
        );
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let model = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            script: Arc::default(),
        };
        let script = model.script.clone();
        std::thread::spawn(move || {
            for (stream, script) in listener.incoming().flatten().zip(std::iter::repeat(script)) {
                std::thread::spawn(move || serve(stream, &script));
            }
        });
        model
    }
}

fn serve(mut stream: TcpStream, script: &Mutex<Script>) -> std::io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let head: Vec<_> = (&mut reader)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .map(|line| line.to_lowercase())
        .collect();
    let mut body = vec![
        0;
        head.iter()
            .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())
            .unwrap_or(0)
    ];
    reader.read_exact(&mut body)?;
    let request: Value = serde_json::from_slice(&body).unwrap_or_default();
    let path = head.first().and_then(|line| line.split([' ', '?']).nth(1));
    if let Some(path) = path.filter(|path| path.starts_with("/v1beta/")) {
        let response = gemini::respond(&mut script.lock().unwrap(), path, request);
        return stream.write_all(response.as_bytes());
    }
    let events = match path {
        Some("/v1/messages") => script.lock().unwrap().message(request),
        Some("/v1/responses") => script.lock().unwrap().response(request),
        _ => {
            return stream.write_all(
                b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\nconnection: close\r\n\r\n",
            );
        }
    };
    let events: String = events
        .iter()
        .map(|event| {
            format!(
                "event: {}\ndata: {event}\n\n",
                event["type"].as_str().unwrap()
            )
        })
        .collect();
    write!(
        stream,
        "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n{events}"
    )
}

impl Script {
    fn next(&mut self, request: Value, is_subagent: bool) -> Step {
        let (steps, requests) = if is_subagent {
            (&mut self.subagent, &mut self.subagent_requests)
        } else {
            (&mut self.main, &mut self.main_requests)
        };
        requests.push(request);
        steps.pop_front().unwrap_or(say("Done."))
    }

    fn message(&mut self, request: Value) -> Vec<Value> {
        self.replies += 1;
        let user_messages: Vec<_> = items(&request["messages"])
            .iter()
            .filter(|message| message["role"] == "user")
            .map(Value::to_string)
            .collect();
        let model = request["model"].clone();
        let mut step = say("<summary>Done.</summary>");
        if user_messages
            .last()
            .is_some_and(|last| last.contains("detailed summary of"))
        {
            self.summary_requests.push(request);
        } else if request["tools"]
            .as_array()
            .is_some_and(|tools| !tools.is_empty())
        {
            step = self.next(request, user_messages[0].contains(SUBTASK));
        }
        let call_block = |(at, call): (usize, &Value)| {
            let id = format!("toolu_{:04}", self.replies + 1000 * at);
            (
                json!({ "type": "tool_use", "id": id, "name": call["name"], "input": {} }),
                json!({ "type": "input_json_delta", "partial_json": call["input"].to_string() }),
            )
        };
        let (blocks, stop) = match &step.call {
            Value::Null => {
                let delta = json!({ "type": "text_delta", "text": step.text });
                (
                    vec![(json!({ "type": "text", "text": "" }), delta)],
                    "end_turn",
                )
            }
            Value::Array(calls) => (
                calls.iter().enumerate().map(call_block).collect(),
                "tool_use",
            ),
            call => (vec![call_block((0, call))], "tool_use"),
        };
        let usage = json!({ "input_tokens": step.context, "output_tokens": 5 });
        let message = json!({
            "id": format!("msg_{}", self.replies),
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [],
            "usage": usage,
        });
        let mut events = vec![json!({ "type": "message_start", "message": message })];
        for (index, (block, delta)) in blocks.into_iter().enumerate() {
            events.extend([
                json!({ "type": "content_block_start", "index": index, "content_block": block }),
                json!({ "type": "content_block_delta", "index": index, "delta": delta }),
                json!({ "type": "content_block_stop", "index": index }),
            ]);
        }
        events.extend([
            json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": usage }),
            json!({ "type": "message_stop" }),
        ]);
        events
    }

    /// A call named `exec` runs its input as a code-mode script. Any other is one of the agent
    /// tools.
    fn response(&mut self, request: Value) -> Vec<Value> {
        self.replies += 1;
        let is_subagent = items(&request["input"])
            .iter()
            .any(|item| item["type"] == "agent_message" && item.to_string().contains(SUBTASK));
        let Step {
            call,
            text,
            context,
        } = self.next(request, is_subagent);
        let id = format!("call_{}", self.replies);
        let item = match call["name"].as_str() {
            None => {
                json!({
                    "type": "message",
                    "role": "assistant",
                    "content": [{ "type": "output_text", "text": text }],
                })
            }
            Some("exec") => {
                json!({
                    "type": "custom_tool_call",
                    "call_id": id,
                    "name": "exec",
                    "input": call["input"],
                })
            }
            Some(name) => {
                json!({
                    "type": "function_call",
                    "call_id": id,
                    "namespace": "collaboration",
                    "name": name,
                    "arguments": call["input"].to_string(),
                })
            }
        };
        let response = json!({
            "id": format!("resp_{}", self.replies),
            "usage": { "input_tokens": context, "output_tokens": 5, "total_tokens": context + 5 },
        });
        vec![
            json!({ "type": "response.created", "response": { "id": response["id"] } }),
            json!({ "type": "response.output_item.done", "item": item }),
            json!({ "type": "response.completed", "response": response }),
        ]
    }
}
