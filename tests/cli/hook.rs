//! What the hook records and says when all goes well.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

fn injected(reply: &Value) -> &str {
    reply["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap()
}

#[test]
fn the_id_line_comes_on_every_start_in_subagents_and_for_an_untold_session() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    for source in ["startup", "resume", "clear", "compact", "fork", "new-kind"] {
        let reply = session.send("SessionStart", json!({ "source": source }));
        assert!(
            injected(&reply).starts_with("session_id: a\n") && injected(&reply).len() < 400 - 36
        );
        assert_eq!(reply["hookSpecificOutput"]["hookEventName"], "SessionStart");
    }
    assert!(
        injected(&session.send("SubagentStart", json!({ "agent_id": "x" })))
            .starts_with("session_id: a\n")
    );
    assert_eq!(session.prompt("told"), Value::Null);
    let untold = session.with(json!({ "session_id": "b" }));
    assert!(injected(&untold.prompt("one")).starts_with("session_id: b\n"));
    assert_eq!(untold.prompt("two"), Value::Null);
}

#[test]
fn the_env_file_keeps_one_line_of_ours() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    let file = sandbox.write("env.sh", "export OTHER=1");
    for id in ["a", "a", "b"] {
        run(
            sandbox
                .command(SESSLOG)
                .arg("hook")
                .env("CLAUDE_ENV_FILE", &file),
            session.payload("SessionStart", json!({ "session_id": id })),
        )
        .ok();
    }
    let text = fs::read_to_string(file).unwrap();
    let lines = text.lines().filter_map(|line| line.split(';').next());
    assert_eq!(
        Vec::from_iter(lines),
        ["export OTHER=1", "export SESSLOG_SESSION_ID=b"]
    );
    assert_eq!(
        run(
            sandbox
                .command(SESSLOG)
                .arg("id")
                .env("SESSLOG_SESSION_ID", "b"),
            ""
        )
        .ok(),
        "b\n"
    );
    assert_has(sandbox.run(&["id"]).fails(1), &["not inside a session"]);
}

#[test]
fn a_batch_adds_only_the_calls_that_nothing_else_told_of() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    let answered = |tool, said: &str| {
        merged(
            call(tool, json!({ "file_path": "/a" })),
            json!({ "tool_response": said }),
        )
    };
    let calls = [
        answered("Read", "file text"),
        answered(
            "Edit",
            "<tool_use_error>String to replace not found in file.\n\
             String: file text</tool_use_error>",
        ),
        answered("Write", "Permission to use Write has been denied."),
        answered("Read", "file text"),
    ];
    session.send("PreToolUse", calls[2].clone());
    session.send("PostToolUse", calls[0].clone());
    session.send("PostToolBatch", json!({ "tool_calls": calls }));
    fs::remove_dir_all(sandbox.data.join("state")).unwrap();
    session.send("PostToolBatch", json!({ "tool_calls": calls }));
    session.send("Stop", json!({}));
    assert_eq!(
        column(&sandbox.logged("a", "tool"), "outcome"),
        json!(["ok", "error", "denied", "unknown"])
    );
    assert_lacks(sandbox.stored(), &["file text"]);
}

#[test]
fn leftovers_are_closed_once_and_only_for_their_own_agent() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    let sleep = || call("Bash", json!({ "command": "sleep 9" }));
    session
        .with(json!({ "agent_id": "x" }))
        .send("PreToolUse", sleep());
    for (event, fields) in [
        ("Interrupt", json!({ "reason": "permission_denied" })),
        ("Interrupt", json!({ "reason": "stop" })),
        ("Stop", json!({})),
        ("UserPromptSubmit", json!({ "prompt": "next" })),
    ] {
        let call = sleep();
        session.send("PreToolUse", call.clone());
        session.send(event, fields);
        session.send("PostToolBatch", json!({ "tool_calls": [call] }));
    }
    session.send("SessionEnd", json!({}));
    let calls = sandbox.logged("a", "tool");
    assert_eq!(
        column(&calls, "outcome"),
        json!(["denied", "interrupted", "unknown", "unknown", "unknown"])
    );
    assert_eq!(
        column(&calls, "agent_id"),
        json!([null, null, null, null, "x"])
    );
}

#[test]
fn a_prompt_queued_in_mid_call_does_not_close_the_call() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a").with(json!({ "prompt_id": "turn" }));
    let slow = call("Bash", json!({ "command": "make" }));
    session.prompt("build it");
    session.send("PreToolUse", slow.clone());
    session.prompt("typed while busy");
    session.send("PostToolUse", slow);
    assert_eq!(
        column(&sandbox.logged("a", "tool"), "outcome"),
        json!(["ok"])
    );
    assert_eq!(
        column(&sandbox.logged("a", "prompt"), "via"),
        json!([null, "queued"])
    );
}

#[test]
fn a_compaction_is_one_event_and_a_notification_is_no_prompt() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    session.log("--skill debug --phase fix --status started");
    assert_has(
        session
            .send("PreCompact", json!({ "trigger": "auto" }))
            .as_str()
            .unwrap(),
        &["\nsession_id: a\n", "debug/fix"],
    );
    session.send(
        "SubagentStop",
        json!({ "agent_id": "phantom", "agent_type": "" }),
    );
    assert_eq!(
        session.send("PostCompact", json!({ "trigger": "auto" })),
        Value::Null
    );
    session.prompt(
        "<task-notification><tool-use-id>t</tool-use-id><status>failed</status>\
         <summary>x (exit code 2)</summary></task-notification>",
    );
    assert_eq!(
        column(&sandbox.logged("a", ""), "event"),
        json!(["session_start", "phase", "compact", "background"])
    );
}

#[test]
fn tail_follows_the_log_and_a_closed_pipe_is_quiet() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    let mut tail = sandbox
        .command(SESSLOG)
        .args(["tail", "a", "-f", "--json"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(tail.stdout.take().unwrap()).lines();
    let tail = Watchdog::new(tail);
    assert_has(lines.next().unwrap().unwrap(), &["session_start"]);
    session.bash("echo one", 0, "");
    assert_has(lines.next().unwrap().unwrap(), &["echo one"]);
    drop(lines);
    while tail.is_running() {
        session.bash("echo more", 0, "");
    }
    assert!(tail.wait().success());
}

#[test]
fn prune_removes_only_what_it_is_asked_to() {
    let sandbox = Sandbox::new();
    sandbox.write("project/CLAUDE.md", "old rule");
    sandbox.session("old");
    sandbox.write("project/CLAUDE.md", "new rule");
    sandbox.session("new");
    fs::File::open(sandbox.log_path("old"))
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    sandbox.run(&["prune"]).fails(2);
    assert_eq!(
        sandbox.json(&["prune", "--older-than", "30d", "--dry-run"])["sessions"],
        json!(["old"])
    );
    assert_has(sandbox.stored(), &["old rule"]);
    sandbox.run(&["prune", "--older-than", "30d"]).ok();
    assert_lacks(sandbox.stored(), &["old rule", "\"old\""]);
    assert_has(sandbox.stored(), &["new rule"]);
    sandbox.run(&["prune", "--older-than", "2999-01-01"]).ok();
    assert_eq!(sandbox.stored(), "");
}

#[test]
fn the_demo_leaves_the_users_folders_alone() {
    let sandbox = Sandbox::new();
    assert_has(
        sandbox.run(&["demo", "--dir", "demo"]).ok(),
        &[
            "GH_TOKEN=[REDACTED]",
            "contradicted",
            "The tests pass — evidence",
            "report.html",
        ],
    );
    assert!(!sandbox.data.exists());
    assert_has(sandbox.run(&[]).ok(), &["Measure skills"]);
    assert_has(
        sandbox.run(&["completions", "bash"]).ok(),
        &["--final-status"],
    );
}
