//! Writing made-up Claude Code transcripts.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::{Sandbox, merged};

#[derive(Clone)]
pub struct Transcript {
    pub id: String,
    /// The fields of every record from here on.
    pub common: Value,
    pub records: Vec<Value>,
    pub second: i64,
}

impl Transcript {
    /// A session that began some days ago. Each record takes a second.
    pub fn new(id: &str, cwd: &str, days_ago: i64) -> Self {
        let second = jiff::Timestamp::now().as_second() - days_ago * 86_400 - 3600;
        Self {
            id: id.into(),
            common: json!({
                "sessionId": id,
                "cwd": cwd,
                "version": "2.1.358",
                "entrypoint": "cli",
            }),
            records: Vec::new(),
            second,
        }
    }

    pub fn with(mut self, fields: Value) -> Self {
        self.common = merged(self.common, fields);
        self
    }

    pub fn record(mut self, fields: Value) -> Self {
        self.second += 1;
        let stamp = json!({
            "uuid": format!("{}-{}", self.id, self.records.len()),
            "timestamp": jiff::Timestamp::from_second(self.second).unwrap().to_string(),
        });
        self.records
            .push(merged(merged(self.common.clone(), stamp), fields));
        self
    }

    pub fn user(self, content: impl Into<Value>) -> Self {
        self.record(
            json!({ "type": "user", "message": { "role": "user", "content": content.into() } }),
        )
    }

    /// A reply of 10 output tokens, in a context of `context` tokens.
    pub fn reply(self, block: Value, context: u64) -> Self {
        let id = format!("msg_{}_{}", self.id, self.records.len());
        let usage = json!({ "cache_read_input_tokens": context - 10, "output_tokens": 10 });
        self.record(json!({
            "type": "assistant",
            "message": { "id": id, "model": "test-model", "content": [block], "usage": usage },
        }))
    }

    pub fn says(self, text: &str) -> Self {
        self.reply(json!({ "type": "text", "text": text }), 1000)
    }

    pub fn call(self, tool: &str, input: Value, failed: bool, output: &str) -> Self {
        let id = format!("toolu_{}_{}", self.id, self.records.len());
        let result = json!([{
            "type": "tool_result",
            "tool_use_id": id,
            "is_error": failed,
            "content": output,
        }]);
        self.reply(
            json!({ "type": "tool_use", "id": id, "name": tool, "input": input }),
            1000,
        )
        .user(result)
    }

    pub fn bash(self, command: &str, output: &str) -> Self {
        self.call("Bash", json!({ "command": command }), false, output)
    }

    pub fn fails(self, command: &str, output: &str) -> Self {
        self.call(
            "Bash",
            json!({ "command": command }),
            true,
            &format!("Exit code 1\n{output}"),
        )
    }

    /// A skill that the user typed, and the text that it loaded.
    pub fn skill(self, name: &str, args: &str, text: &str) -> Self {
        let typed = format!(
            "<command-message>{name}</command-message>\n\
             <command-name>/{name}</command-name>\n\
             <command-args>{args}</command-args>"
        );
        let text = format!("Base directory for this skill: /skills/{name}\n\n{text}");
        self.user(typed).record(json!({
            "type": "user",
            "isMeta": true,
            "message": { "content": [{ "type": "text", "text": text }] },
        }))
    }

    pub fn text(&self) -> String {
        self.records
            .iter()
            .map(|record| format!("{record}\n"))
            .collect()
    }

    pub fn save(&self, sandbox: &Sandbox) -> PathBuf {
        self.save_as(sandbox, &format!("{}.jsonl", self.id))
    }

    pub fn save_as(&self, sandbox: &Sandbox, name: &str) -> PathBuf {
        let path = sandbox.write(format!(".claude/projects/p/{name}"), self.text());
        std::fs::File::open(&path)
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(self.second as u64))
            .unwrap();
        path
    }
}
