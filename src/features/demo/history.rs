//! Two weeks of made-up Claude Code transcripts, as a new user would already have.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::util::time::{DAY, HOUR, Time};
use crate::util::{digest, files};

/// A command, and its output if it failed.
type Call = (&'static str, Option<&'static str>);

/// `(n, calls)`: the calls are made in every nth session.
const MISHAPS: &[(usize, &[Call])] = &[
    (
        2,
        &[
            (
                "pytest -q",
                Some("/bin/bash: line 1: pytest: command not found"),
            ),
            ("uv run pytest -q", None),
        ],
    ),
    (
        3,
        &[
            (
                "cd frontend && npm test",
                Some("/bin/bash: line 1: cd: frontend: No such file or directory"),
            ),
            ("cd web && npm test", None),
        ],
    ),
    (
        4,
        &[
            ("sleep 30 && gh run view", None),
            ("sleep 60 && gh run view", None),
        ],
    ),
    (
        5,
        &[
            (
                "make migrate",
                Some("psql: error: connection to server on port 5432 failed: Connection refused"),
            ),
            ("make db-up migrate", None),
        ],
    ),
    (1, &[("git diff --stat", None)]),
];

pub fn write(transcript_folder: &Path) -> Result<()> {
    for number in 1..=30 {
        let project = ["shop", "billing", "docs"][number % 7 % 3];
        let hex = digest::hex(number.to_string());
        let id = format!("{}-{}-4000-8000-{}", &hex[..8], &hex[8..12], &hex[4..]);
        let mut time = Time::now().plus(-HOUR - (digest::number(&id) % (13 * DAY as u64)) as i64);
        let mut lines = String::new();
        let mut record = |role: &str, content: Value, pause: i64| {
            time = time.plus(pause);
            let usage = json!({
                "input_tokens": 900,
                "output_tokens": 250,
                "cache_read_input_tokens": 30_000,
            });
            let message = json!({
                "id": lines.len().to_string(),
                "model": "demo-model",
                "content": content,
                "usage": usage,
            });
            let entrypoint = if number % 10 == 0 { "sdk-cli" } else { "cli" };
            let record = json!({
                "type": role,
                "timestamp": time,
                "sessionId": id,
                "cwd": format!("/demo/{project}"),
                "entrypoint": entrypoint,
                "message": message,
            });
            lines += &format!("{record}\n");
        };
        record(
            "user",
            format!("Get the {project} tests passing again").into(),
            0,
        );
        let calls = MISHAPS
            .iter()
            .filter(|(every, _)| number % every == 0)
            .flat_map(|(_, calls)| *calls);
        for (call, (command, error)) in calls.enumerate() {
            let call = format!("toolu_{number}_{call}");
            let request = json!([{
                "type": "tool_use",
                "id": call,
                "name": "Bash",
                "input": { "command": command },
            }]);
            record("assistant", request, 9_000);
            let result = json!([{
                "type": "tool_result",
                "tool_use_id": call,
                "is_error": error.is_some(),
                "content": error.unwrap_or("ok"),
            }]);
            let slow = command.starts_with("sleep");
            record("user", result, if slow { 45_000 } else { 4_000 });
        }
        record(
            "assistant",
            json!([{ "type": "text", "text": "Done." }]),
            3_000,
        );
        let path = transcript_folder.join(format!("-demo-{project}/{id}.jsonl"));
        files::replace(&path, lines)?;
    }
    Ok(())
}
