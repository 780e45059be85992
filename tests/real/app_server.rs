//! Driving Codex through the protocol of its own views, which show more than `codex exec` does.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::rig::Rig;

pub struct AppServer {
    /// All that it has sent so far.
    messages: Vec<Value>,
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
    thread_id: Value,
}

impl AppServer {
    /// Starts it with one thread.
    pub fn start(rig: &Rig, approval_policy: &str) -> Self {
        let mut command = rig.client("codex");
        command.arg("app-server");
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let mut server = Self {
            messages: Vec::new(),
            lines: BufReader::new(process.stdout.take().unwrap()).lines(),
            process,
            thread_id: Value::Null,
        };
        let info = json!({ "clientInfo": { "name": "test", "version": "1" } });
        server.request("initialize", info, "initialize");
        let config = json!({ "bypass_hook_trust": true });
        let settings = json!({ "approvalPolicy": approval_policy, "config": config });
        let started = server.request("thread/start", settings, "thread/start");
        server.thread_id = started["result"]["thread"]["id"].clone();
        server
    }

    pub fn prompt(&mut self, text: &str, until: &str) -> Value {
        let input = json!([{ "type": "text", "text": text }]);
        let turn = json!({ "threadId": self.thread_id, "input": input });
        self.request("turn/start", turn, until)
    }

    fn request(&mut self, method: &str, params: Value, until: &str) -> Value {
        self.send(
            json!({ "id": method, "method": method, "params": params }),
            until,
        )
    }

    /// Returns the first message after it whose id or method is `until`.
    pub fn send(&mut self, message: Value, until: &str) -> Value {
        writeln!(self.process.stdin.as_mut().unwrap(), "{message}").unwrap();
        for line in &mut self.lines {
            let message: Value = serde_json::from_str(&line.unwrap()).unwrap();
            assert!(message["error"].is_null(), "{message}");
            self.messages.push(message.clone());
            if message["id"] == until || message["method"] == until {
                return message;
            }
        }
        panic!("the client ended before {until}");
    }

    /// Waiting closes its input, which ends it.
    pub fn finish(mut self) -> Vec<Value> {
        self.process.wait().unwrap();
        self.messages
    }
}
