//! Codex's rollouts, in each generation, and its hooks.

mod records;
mod scripts;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::*;

const ROOT: &str = "01a00000-0001-7000-8000-000000000001";
const CHILD: &str = "01a00000-0005-7000-8000-000000000002";

fn wrapped(kind: &str, payload: Value) -> Value {
    json!({ "timestamp": "2026-01-01T00:00:00.000Z", "type": kind, "payload": payload })
}

fn response(kind: &str, id: &str, fields: Value) -> Value {
    wrapped(
        "response_item",
        merged(json!({ "type": kind, "call_id": id }), fields),
    )
}

fn item(item: Value) -> Value {
    wrapped(
        "event_msg",
        json!({ "type": "item_completed", "item": item }),
    )
}

fn command(id: &str, line: &str, exit_code: i32) -> Value {
    item(json!({
        "type": "CommandExecution",
        "id": id,
        "command": ["bash", "-lc", line],
        "exit_code": exit_code,
        "aggregated_output": "out",
    }))
}

fn total(input: u64) -> Value {
    wrapped(
        "event_msg",
        json!({
            "type": "token_count",
            "info": {
                "total_token_usage": { "input_tokens": input, "cached_input_tokens": input / 10 },
            },
        }),
    )
}

fn save(sandbox: &Sandbox, id: &str, records: &[Value]) -> PathBuf {
    let text: String = records.iter().map(|record| format!("{record}\n")).collect();
    sandbox.write(
        format!(".codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-{id}.jsonl"),
        text,
    )
}

fn calls(sandbox: &Sandbox) -> Vec<Value> {
    items(&sandbox.json(&["show", ROOT])["events"])
        .iter()
        .filter(|event| event["event"] == "tool")
        .cloned()
        .collect()
}

#[test]
fn in_code_mode_a_script_counts_only_if_it_threw_or_called_nothing() {
    let sandbox = Sandbox::new();
    let start = |id| {
        response(
            "custom_tool_call",
            id,
            json!({ "name": "exec", "input": "…" }),
        )
    };
    let end = |id, text: &str| {
        response(
            "custom_tool_call_output",
            id,
            json!({ "output": [{ "text": text }] }),
        )
    };
    save(
        &sandbox,
        ROOT,
        &[
            wrapped("session_meta", json!({ "id": ROOT })),
            start("a"),
            command("exec-1", "cat /s/debug/SKILL.md", 0),
            command("exec-2", "exit 4", 4),
            end("a", "Script completed"),
            start("b"),
            end("b", "Script failed\nOutput:\nError: boom"),
            start("c"),
            end("c", "Script completed"),
        ],
    );
    assert_eq!(
        column(&calls(&sandbox), "tool_use_id"),
        json!(["exec-1", "exec-2", "b", "c"])
    );
    assert_fields(
        &sandbox.json(&["list", "--all"])[0],
        json!({ "tool_errors": 2, "skills": ["debug"], "tokens": null }),
    );
}

#[test]
fn a_patch_that_threw_is_merged_with_its_own_script() {
    let sandbox = Sandbox::new();
    let thrown = |id, error: &str| {
        let output = json!({ "output": [{ "text": format!("Script failed\nOutput:\n{error}") }] });
        [
            response("custom_tool_call", id, json!({ "name": "exec" })),
            response("custom_tool_call_output", id, output),
        ]
    };
    let mut later = thrown("b", "Error: boom");
    later[1]["timestamp"] = "2026-01-01T00:00:09.000Z".into();
    let start = [wrapped("session_meta", json!({ "id": ROOT }))];
    let path = save(
        &sandbox,
        ROOT,
        &[
            &start[..],
            &thrown("a", "apply_patch verification failed"),
            &later,
        ]
        .concat(),
    );
    let session = sandbox
        .session(ROOT)
        .with(json!({ "transcript_path": path }));
    // The first start named no rollout, so only this one shows that the host is Codex.
    session.send("SessionStart", json!({ "source": "resume" }));
    session.send(
        "PreToolUse",
        json!({ "tool_name": "apply_patch", "tool_use_id": "exec-1", "tool_input": {} }),
    );
    session.send("Stop", json!({}));
    let mut errors: Vec<_> = calls(&sandbox)
        .iter()
        .map(|call| format!("{} {}", call["tool"], call["error"]))
        .collect();
    errors.sort();
    assert_eq!(
        errors,
        [
            r#""apply_patch" "apply_patch verification failed""#,
            r#""exec" "Error: boom""#
        ]
    );
}

#[test]
fn a_slow_commands_exit_belongs_to_the_command() {
    let sandbox = Sandbox::new();
    save(
        &sandbox,
        ROOT,
        &[
            wrapped("session_meta", json!({ "id": ROOT })),
            response(
                "function_call",
                "a",
                json!({ "name": "exec_command", "arguments": r#"{"cmd":"make"}"# }),
            ),
            response(
                "function_call_output",
                "a",
                json!({ "output": "Process running with session ID 7\nOutput:\n" }),
            ),
            response(
                "function_call",
                "b",
                json!({ "name": "write_stdin", "arguments": r#"{"session_id":7}"# }),
            ),
            response(
                "function_call_output",
                "b",
                json!({ "output": "Process exited with code 5\nOutput:\nboom" }),
            ),
        ],
    );
    assert_fields(
        &calls(&sandbox)[0],
        json!({ "command": "make", "exit_code": 5, "error": "boom" }),
    );
    assert_eq!(calls(&sandbox)[1]["outcome"], "ok");
}

#[test]
fn a_legacy_file_is_read_also_archived_and_compressed() {
    let sandbox = Sandbox::new();
    let user =
        |text: &str| json!({ "type": "message", "role": "user", "content": [{ "text": text }] });
    let plain = save(
        &sandbox,
        ROOT,
        &[
            json!({ "id": ROOT, "timestamp": "2025-08-01T00:00:00Z" }),
            user("<environment_context><cwd>/p</cwd></environment_context>"),
            user("typed"),
            json!({
                "type": "function_call",
                "name": "shell",
                "call_id": "a",
                "arguments": r#"{"command":["ls","a b"]}"#,
            }),
            json!({
                "type": "function_call_output",
                "call_id": "a",
                "output": r#"{"output":"no","metadata":{"exit_code":2}}"#,
            }),
        ],
    );
    let packed = ruzstd::encoding::compress_to_vec(
        std::fs::File::open(&plain).unwrap(),
        ruzstd::encoding::CompressionLevel::Fastest,
    );
    sandbox.write(
        format!(
            ".codex/archived_sessions/{}.zst",
            plain.file_name().unwrap().display()
        ),
        packed,
    );
    for _ in ["with its plain twin", "alone"] {
        let rows = sandbox.json(&["list", "--all"]);
        assert_eq!(items(&rows).len(), 1);
        assert_fields(
            &rows[0],
            json!({
                "session_id": ROOT,
                "cwd": "/p",
                "prompts": 1,
                "tool_calls": 1,
                "tool_errors": 1,
            }),
        );
        let _ = std::fs::remove_file(&plain);
    }
    assert_eq!(calls(&sandbox)[0]["command"], "ls 'a b'");
}

#[test]
fn a_child_that_replays_its_parent_counts_only_its_own_work() {
    let sandbox = Sandbox::new();
    let turn = |id: &str| {
        wrapped(
            "event_msg",
            json!({ "type": "task_started", "turn_id": id }),
        )
    };
    let typed = [
        wrapped(
            "response_item",
            json!({ "type": "message", "role": "user", "content": [{ "text": "go" }] }),
        ),
        item(json!({ "type": "UserMessage", "content": [{ "text": "go" }] })),
    ];
    let parent = [
        &[
            wrapped("session_meta", json!({ "id": ROOT })),
            turn("01a00000-0002"),
        ],
        &typed[..],
        &[command("one", "ls", 0), total(100), total(100)],
    ]
    .concat();
    let header = wrapped(
        "session_meta",
        json!({ "id": CHILD, "session_id": ROOT, "source": { "subagent": {} } }),
    );
    save(&sandbox, ROOT, &parent);
    save(
        &sandbox,
        CHILD,
        &[
            &[header],
            &parent[..],
            &[turn("01a00000-0006"), command("two", "pwd", 0), total(150)],
        ]
        .concat(),
    );

    let rows = sandbox.json(&["list", "--all"]);
    let tokens = |input: u64, cached: u64| {
        json!({
            "input": input,
            "output": 0,
            "cache_read": cached,
            "cache_creation": 0,
        })
    };
    assert_fields(
        &rows[0],
        json!({ "session_id": ROOT, "prompts": 1, "tool_calls": 1, "tokens": tokens(90, 10) }),
    );
    assert_fields(
        &rows[0]["subagents"],
        json!({ "tool_calls": 1, "tokens": tokens(45, 5) }),
    );
    assert_fields(
        &rows[1],
        json!({ "session_id": CHILD, "parent_session_id": ROOT, "prompts": 0, "tool_calls": 1 }),
    );
}

#[test]
fn the_hook_takes_an_exit_code_from_the_rollout_and_never_assumes_one() {
    let sandbox = Sandbox::new();
    let rollout = save(&sandbox, ROOT, &[command("known", "make", 3)]);
    let session = sandbox
        .session(ROOT)
        .with(json!({ "transcript_path": rollout }));
    for id in ["known", "absent"] {
        session.send(
            "PostToolUse",
            json!({
                "tool_name": "Bash",
                "tool_use_id": id,
                "tool_input": { "command": "make" },
                "tool_response": "Exit code: 0",
            }),
        );
    }
    let patch = "*** Begin Patch\n*** Add File: a\n+file text\n*** Delete File: b\n*** End Patch";
    session.send(
        "PostToolUse",
        merged(
            call("apply_patch", json!({ "command": patch })),
            json!({ "tool_response": "Exit code: 0\nOutput:\n" }),
        ),
    );
    assert_eq!(session.send("PreCompact", json!({})), Value::Null);
    let logged = sandbox.logged(ROOT, "tool");
    assert_eq!(
        [column(&logged, "outcome"), column(&logged, "exit_code")],
        [json!(["error", "unknown", "ok"]), json!([3, null, 0])]
    );
    assert_eq!(logged[2]["paths"], json!(["a", "b"]));
    assert_lacks(sandbox.stored(), &["file text"]);
}
