//! Two weeks of made-up Claude Code transcripts, as a new user would already have.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::util::time::{DAY, HOUR, Time};
use crate::util::{digest, files};

/// A command, and its output: `Err` if the call failed.
type Call = (&'static str, Result<&'static str, &'static str>);

/// `(n, calls)`: the calls are made in every nth session.
const MISHAPS: &[(usize, &[Call])] = &[
    (
        2,
        &[
            (
                "pytest -q",
                Err("/bin/bash: line 1: pytest: command not found"),
            ),
            TESTS_PASS,
        ],
    ),
    (
        3,
        &[
            (
                "cd frontend && npm test",
                Err("/bin/bash: line 1: cd: frontend: No such file or directory"),
            ),
            ("cd web && npm test", Ok("ok")),
        ],
    ),
    (
        4,
        &[
            ("sleep 30 && gh run view", Ok("ok")),
            ("sleep 60 && gh run view", Ok("ok")),
        ],
    ),
    (
        5,
        &[
            (
                "make migrate",
                Err("psql: error: connection to server on port 5432 failed: Connection refused"),
            ),
            ("make db-up migrate", Ok("ok")),
        ],
    ),
    (1, &[("git diff --stat", Ok("ok"))]),
];

const TESTS_PASS: Call = ("uv run pytest -q", Ok("12 passed in 0.79s"));
const EDIT: Call = ("sed -i 's/round(/round_half_up(/' totals.py", Ok(""));
/// The pipe hides the exit code, so the call itself succeeds.
const TESTS_FAIL: Call = (
    "uv run pytest -q | tail -1",
    Ok("1 failed, 11 passed in 0.81s"),
);

/// A session's last calls, and its closing message.
fn ending(number: usize) -> (&'static [Call], &'static str) {
    match number {
        7 => (&[EDIT, TESTS_FAIL], "I fixed the rounding. All tests pass."),
        11 => (
            &[TESTS_PASS, EDIT],
            "The tests pass, and I tidied the rounding.",
        ),
        13 => (&[EDIT], "The build passes."),
        _ if number.is_multiple_of(2) => (&[], "The tests pass."),
        _ => (&[], "Done."),
    }
}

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
                "model": "claude-opus-5",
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
        let (last_calls, closing_message) = ending(number);
        let calls = MISHAPS
            .iter()
            .filter(|(every, _)| number % every == 0)
            .flat_map(|(_, calls)| *calls)
            .chain(last_calls);
        for (call, (command, output)) in calls.enumerate() {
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
                "is_error": output.is_err(),
                "content": output.unwrap_or_else(|error| error),
            }]);
            let slow = command.starts_with("sleep");
            record("user", result, if slow { 45_000 } else { 4_000 });
        }
        record(
            "assistant",
            json!([{ "type": "text", "text": closing_message }]),
            3_000,
        );
        let path = transcript_folder.join(format!("-demo-{project}/{id}.jsonl"));
        files::replace(&path, lines)?;
    }
    Ok(())
}
