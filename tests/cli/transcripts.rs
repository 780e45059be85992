//! Claude Code's transcripts, alone and merged with a log.

use std::fs;

use serde_json::{Value, json};

use crate::support::transcript::Transcript;
use crate::support::*;

fn summary(sandbox: &Sandbox, id: &str) -> Value {
    items(&sandbox.json(&["list", "--all"]))
        .iter()
        .find(|row| row["session_id"] == id)
        .unwrap()
        .clone()
}

#[test]
fn counts_only_what_a_person_typed_and_each_reply_once() {
    let sandbox = Sandbox::new();
    let line = |output: u64, block: Value| {
        json!({
            "type": "assistant",
            "message": { "id": "m", "content": [block], "usage": { "output_tokens": output } },
        })
    };
    let call = |id| json!({ "type": "tool_use", "id": id, "name": "Read", "input": {} });
    Transcript::new("a", "/p", 1)
        .user(json!([
            { "type": "text", "text": "<ide_opened_file>x</ide_opened_file>" },
            { "type": "text", "text": "typed" },
        ]))
        .record(line(9, call("one")))
        .record(line(159, call("two")))
        .user(json!([
            {
                "type": "tool_result",
                "tool_use_id": "one",
                "is_error": true,
                "content": "The user doesn't want to proceed",
            },
        ]))
        .user("[Request interrupted by user for tool use]")
        .record(json!({
            "type": "attachment",
            "attachment": { "type": "queued_command", "commandMode": "prompt", "prompt": "queued" },
        }))
        .user("<command-name>/clear</command-name>")
        .user("<local-command-stdout></local-command-stdout>")
        .user("<task-notification>x</task-notification>")
        .skill("debug", "", "Text.")
        .record(json!({ "type": "system", "subtype": "compact_boundary" }))
        .record(json!({
            "type": "user",
            "isCompactSummary": true,
            "message": { "content": "summary" },
        }))
        .record(json!({
            "type": "api-request-blob",
            "message": { "role": "user", "content": "typed" },
        }))
        .record(json!({ "type": "novelty" }))
        .save(&sandbox);
    let row = summary(&sandbox, "a");
    assert_fields(
        &row,
        json!({
            "prompts": 2,
            "tool_calls": 2,
            "tool_errors": 1,
            "interrupts": 1,
            "compactions": 1,
            "skills": ["debug"],
        }),
    );
    assert_eq!(row["tokens"]["output"], 159);
    assert_has(sandbox.run(&["list"]).stderr, &["novelty ×1"]);
}

#[test]
fn a_refusal_that_holds_only_the_users_words_keeps_them_out_of_the_error() {
    let sandbox = Sandbox::new();
    Transcript::new("a", "/p", 1)
        .call(
            "Bash",
            json!({ "command": "git push" }),
            true,
            "hold on, we should tag first",
        )
        .save(&sandbox);
    assert_fields(
        &sandbox.json(&["show", "a"])["events"][0],
        json!({
            "outcome": "denied",
            "denied_by": "person",
            "error": null,
            "user_words": "hold on, we should tag first",
        }),
    );
}

#[test]
fn subagents_in_all_three_layouts_are_counted_apart() {
    let sandbox = Sandbox::new();
    let agent = |name| {
        Transcript::new(name, "/p", 1)
            .with(json!({ "sessionId": "a", "isSidechain": true }))
            .user("task")
            .fails("ls", "no")
    };
    agent("x").save_as(&sandbox, "agent-x.jsonl");
    agent("y").save_as(&sandbox, "a/subagents/agent-y.jsonl");
    Transcript::new("a", "/p", 1)
        .user("go")
        .bash("ls", "")
        .with(json!({ "isSidechain": true }))
        .user("task")
        .bash("ls", "")
        .save(&sandbox);
    let row = summary(&sandbox, "a");
    assert_fields(
        &row,
        json!({ "prompts": 1, "tool_calls": 1, "tool_errors": 0 }),
    );
    assert_fields(
        &row["subagents"],
        json!({ "count": 3, "tool_calls": 3, "tool_errors": 2 }),
    );
    assert_eq!(
        column(
            items(&sandbox.json(&["show", "a", "--agent", "y", "--errors"])["events"]),
            "agent_id"
        ),
        json!(["y"])
    );
}

#[test]
fn copied_history_counts_for_the_session_that_did_the_work() {
    let sandbox = Sandbox::new();
    let parent = Transcript::new("parent", "/p", 1)
        .user("one")
        .bash("ls", "")
        .record(json!({ "type": "system", "subtype": "compact_boundary" }))
        .user("two")
        .bash("ls", "");
    parent.save(&sandbox);
    for (id, skipped, marks) in [
        ("a-whole", 0, json!({})),
        ("b-compacted", 3, json!({})),
        ("c-marked", 0, json!({ "forkedFrom": {} })),
    ] {
        let records = parent.records[skipped..]
            .iter()
            .map(|record| {
                merged(
                    merged(record.clone(), marks.clone()),
                    json!({ "sessionId": id }),
                )
            })
            .collect();
        Transcript {
            id: id.into(),
            records,
            ..parent.clone()
        }
        .with(json!({ "sessionId": id }))
        .user("own")
        .bash("pwd", "")
        .save(&sandbox);
        let row = summary(&sandbox, id);
        assert_fields(
            &row,
            json!({ "prompts": 1, "tool_calls": 1, "compactions": 0 }),
        );
        assert_eq!(row["tokens"]["output"], 10);
    }
    assert_fields(
        &summary(&sandbox, "parent"),
        json!({ "prompts": 2, "tool_calls": 2, "compactions": 1 }),
    );
}

#[test]
fn a_log_and_its_transcript_merge_with_nothing_twice() {
    let sandbox = Sandbox::new();
    let transcript = Transcript::new("a", "/p", 0)
        .user("before the plugin")
        .bash("ls", "")
        .user("again")
        .fails("make", "boom")
        .save(&sandbox);
    let session = sandbox.session("a");
    session.prompt("again");
    session.send(
        "PreToolUse",
        json!({
            "tool_name": "Bash",
            "tool_use_id": "toolu_a_4",
            "tool_input": { "command": "make" },
        }),
    );
    session.send("Stop", json!({}));
    let shown = sandbox.json(&["show", "a"]);
    assert_fields(
        &shown["summary"],
        json!({ "prompts": 2, "tool_calls": 2, "tool_errors": 1 }),
    );
    assert_eq!(
        shown["events"][1]["origin"],
        json!({ "file": transcript, "line": 2 })
    );
    fs::remove_file(transcript).unwrap();
    assert_fields(
        &summary(&sandbox, "a"),
        json!({ "prompts": 1, "tool_calls": 1, "transcript": null, "tokens": null }),
    );
}

#[cfg(unix)]
#[test]
fn damage_and_bad_files_cost_only_themselves() {
    let sandbox = Sandbox::new();
    assert_has(
        sandbox.run(&["list"]).stderr,
        &[".claude/projects (missing)"],
    );
    let lines: Vec<_> = ["one", "two", "three", "four"]
        .iter()
        .fold(Transcript::new("a", "/p", 1), |all, text| all.user(*text))
        .records
        .iter()
        .map(Value::to_string)
        .collect();
    let path = sandbox.write(
        ".claude/projects/p/a.jsonl",
        format!(
            "\0\0{}{}\r\n{}{}\n{{\"type",
            lines[0],
            lines[1],
            &lines[2][..60],
            lines[3]
        ),
    );
    std::os::unix::fs::symlink("loop.jsonl", path.with_file_name("loop.jsonl")).unwrap();
    std::os::unix::fs::symlink("p", sandbox.home.join(".claude/projects/again")).unwrap();
    let row = summary(&sandbox, "a");
    assert_eq!(row["prompts"], 3);
    assert_fields(
        &row["unread"],
        json!({ "damaged_lines": 3, "recovered_records": 3, "cut_off": true }),
    );
    assert_has(
        sandbox.run(&["list"]).stderr,
        &["3 damaged lines", "1 unreadable file", "loop.jsonl"],
    );
}

#[test]
fn filters_and_search_pick_sessions() {
    let sandbox = Sandbox::new();
    Transcript::new("abc-new", "/w/shop", 1)
        .skill("tools:debug", "", "Text.")
        .fails("make", "No Space left")
        .save(&sandbox);
    let old = Transcript::new("abd-old", "/w/docs", 60)
        .user("mind the space")
        .call("Read", json!({}), false, "")
        .save(&sandbox);
    let listed = |filters: &str| {
        column(
            items(
                &sandbox.json(
                    &[
                        &["list"],
                        &filters.split_whitespace().collect::<Vec<_>>()[..],
                    ]
                    .concat(),
                ),
            ),
            "session_id",
        )
    };
    for filters in [
        "",
        "--all --project shop",
        "--all --skill debug",
        "--all --error space",
        "--since 2d --model test",
    ] {
        assert_eq!(listed(filters), json!(["abc-new"]), "{filters}");
    }
    assert_eq!(
        [
            listed("--until 30d"),
            listed("--all --tool read"),
            listed("--all --host codex")
        ],
        [json!(["abd-old"]), json!(["abd-old"]), json!([])]
    );
    assert_eq!(
        column(items(&sandbox.json(&["search", "SPACE"])), "field"),
        json!(["error", "prompt"])
    );
    assert_has(
        sandbox.run(&["show", "ab"]).fails(1),
        &["abc-new", "abd-old"],
    );
    assert_has(
        sandbox.run(&["list", "--since", "soon"]).fails(2),
        &["--since"],
    );
    for (name, id) in [
        ("last", "abc-new"),
        ("abd", "abd-old"),
        (old.to_str().unwrap(), "abd-old"),
    ] {
        assert_eq!(sandbox.json(&["show", name])["summary"]["session_id"], id);
    }
}

#[test]
fn a_message_of_a_new_shape_is_counted_as_unknown() {
    let sandbox = Sandbox::new();
    Transcript::new("a", "/app", 1)
        .user("hello")
        .reply(json!({ "type": "tool_call_v2" }), 10)
        .record(json!({ "type": "assistant", "payload": {} }))
        .save(&sandbox);
    assert_has(
        sandbox.run(&["list"]).stderr,
        &["assistant:tool_call_v2 ×1", "assistant:no-content ×1"],
    );
}
