//! Phases: the right session, evidence, pass rates and the gate.

use serde_json::{Value, json};

use crate::support::*;

fn tool_call(arguments: Value) -> String {
    mcp_request("session_log", arguments)
}

#[test]
fn the_hosts_word_beats_the_callers_and_an_invented_id_creates_no_log() {
    let sandbox = Sandbox::new();
    let (_, session) = (
        sandbox.session("parent"),
        sandbox.session("fork").with(json!({ "agent_id": "x" })),
    );
    let stamped = session.send(
        "PreToolUse",
        call(
            SESSION_LOG,
            json!({ "session_id": "parent", "status": "FAILED", "password": "hunter2", "n": 1 }),
        ),
    );
    assert_eq!(stamped["hookSpecificOutput"]["permissionDecision"], "allow");
    assert_eq!(
        session.send("PreToolUse", call("mcp__other__session_log", json!({}))),
        Value::Null
    );
    let reply = session.send("PreToolUse", call("mcp__sesslog__session_log", json!({})));
    assert_eq!(
        reply["hookSpecificOutput"]["permissionDecision"],
        Value::Null
    );

    let calls = [
        stamped["hookSpecificOutput"]["updatedInput"].clone(),
        json!({ "session_id": "parent" }),
        json!({ "session_id": "made-up" }),
        json!({}),
    ];
    let replies = sandbox.mcp(&calls.map(tool_call));
    assert_eq!(
        replies
            .iter()
            .map(|reply| &reply["result"]["isError"])
            .collect::<Vec<_>>(),
        [false, false, true, true]
    );
    assert_has(&replies[0], &["claimed_id"]);
    let expected = json!({
        "claimed_id": "parent", "agent_id": "x", "status": "fail",
        "data": { "password": "[REDACTED]", "n": 1 },
    });
    assert_fields(&sandbox.logged("fork", "phase")[0], expected);
    assert_has(
        sandbox.run(&["log", "--session", "made-up"]).fails(1),
        &["sesslog id"],
    );
    assert_eq!(
        std::fs::read_dir(sandbox.data.join("sessions"))
            .unwrap()
            .count(),
        2
    );
}

#[test]
fn in_a_shell_of_two_hosts_the_inner_session_is_meant() {
    let sandbox = Sandbox::new();
    sandbox.session("outer");
    sandbox.session("inner");
    for (claude, codex) in [("outer", "inner"), ("inner", "outer")] {
        assert_eq!(
            run(
                sandbox
                    .command(SESSLOG)
                    .arg("id")
                    .env("CLAUDE_CODE_SESSION_ID", claude)
                    .env("CODEX_SESSION_ID", codex),
                ""
            )
            .ok(),
            "inner\n"
        );
    }
}

#[test]
fn bad_requests_get_errors_and_the_server_stays_up() {
    let sandbox = Sandbox::new();
    sandbox.session("a");
    let protocol = [
        "{",
        "7",
        r#"{"jsonrpc":"2.0","id":1,"method":"server/discover"}"#,
        r#"{"jsonrpc":"2.0","method":"notifications/x"}"#,
    ]
    .map(String::from);
    let calls = [
        json!([]),
        json!({ "status": "meh" }),
        json!({ "skill": 1 }),
        json!({ "note": "x".repeat(100_000) }),
        json!({ "session_id": "a" }),
    ]
    .map(tool_call);
    let replies = sandbox.mcp(&[&protocol[..], &calls[..]].concat());
    assert_eq!(
        replies[..4]
            .iter()
            .map(|reply| &reply["error"]["code"])
            .collect::<Vec<_>>(),
        [-32700, -32600, -32601, -32602]
    );
    for (reply, said) in replies[4..].iter().zip([
        "pass, fail, stopped",
        "skill must be a string",
        "note is longer",
        "Logged",
    ]) {
        assert_has(reply, &[said]);
    }
    assert_eq!(sandbox.logged("a", "phase").len(), 1);
}

#[test]
fn each_pass_is_held_against_the_latest_result_of_each_check() {
    let sandbox = Sandbox::new();
    sandbox.configure("checks = ['./verify-all --fast']\njudge.fingerprint = false");
    let long = format!("echo '{}' && pytest", "word ".repeat(2000));
    type Case<'a> = (&'a [(&'a str, i32, &'a str)], &'a str);
    let cases: &[Case] = &[
        (&[("ls", 0, "")], "unverified"),
        (&[("pytest", 1, ""), ("ruff check", 0, "")], "contradicted"),
        (
            &[
                ("pytest tests/a.py -x", 1, ""),
                ("sed -i s/a/b/ a.py", 0, ""),
                ("CI=1 uv run pytest", 0, ""),
            ],
            "verified",
        ),
        (
            &[("cd a && npm test", 1, ""), ("cd ../b && npm test", 0, "")],
            "contradicted",
        ),
        (&[("pytest", 0, ""), ("sed -i s/a/b/ a.py", 0, "")], "stale"),
        (&[("pytest && echo x > a.py", 0, "")], "stale"),
        (
            &[("pytest > out.txt", 0, ""), ("git commit -am x", 0, "")],
            "verified",
        ),
        (
            &[("pytest || true", 0, "..."), ("ruff check", 0, "")],
            "unverified",
        ),
        (
            &[("pytest", 1, ""), ("pytest; echo done", 0, "done")],
            "unverified",
        ),
        (
            &[("cargo test | tail -3", 0, "test result: ok. 3 passed")],
            "verified",
        ),
        (&[("./verify-all --fast now", 2, "")], "contradicted"),
        (
            &[
                ("cd a/server && pytest", 1, ""),
                ("cd b/server && pytest", 0, ""),
            ],
            "contradicted",
        ),
        (
            &[
                ("cargo build", 1, ""),
                ("echo x > a.rs", 0, ""),
                ("cargo test", 0, ""),
            ],
            "verified",
        ),
        (
            &[
                ("pytest", 0, ""),
                ("python - <<EOF\nopen('a.py', 'w').write(s)\nEOF", 0, ""),
            ],
            "stale",
        ),
        (
            &[
                ("pytest", 0, ""),
                ("rm -rf a/__pycache__; cd /var/tmp && echo a > notes", 0, ""),
            ],
            "verified",
        ),
        (&[("ruff check", 0, ""), (&long, 1, "")], "contradicted"),
    ];
    for (number, (calls, verdict)) in cases.iter().enumerate() {
        let id: &str = format!("case-{number}").leak();
        let session = sandbox.session(id);
        for (command, code, output) in *calls {
            session.bash(command, *code, output);
        }
        let logged = session.log("--skill s --phase p --status pass");
        assert_eq!(logged, *verdict, "{calls:?}");
        let shown = sandbox.json(&["show", id]);
        let phase = items(&shown["events"]).last().unwrap();
        assert_eq!(phase["evidence"], *verdict);
    }
}

#[test]
fn red_phases_subagents_background_checks_and_whole_runs() {
    let sandbox = Sandbox::new();
    sandbox.configure("judge.fingerprint = false");
    let session = sandbox.session("a");
    let agent = session.with(json!({ "agent_id": "x" }));
    session.bash("pytest", 1, "");
    assert_eq!(
        session.log("--skill s --phase red --status pass --expect fail"),
        "verified"
    );
    session.bash("pytest", 0, "");
    assert_eq!(
        session.log("--skill s --phase red --status pass --expect fail"),
        "contradicted"
    );
    assert_eq!(session.log("--skill s --final-status pass"), "verified");

    agent.send("SubagentStart", json!({}));
    agent.bash("pytest", 0, "");
    assert_eq!(session.log("--skill s --final-status pass"), "unverified");
    session.bash("pytest", 0, "");
    agent.edit();
    assert_eq!(session.log("--skill s --final-status pass"), "stale");
    session.bash("pytest", 0, "");
    session.send(
        "PostToolUse",
        call("mcp__files__write_file", json!({ "path": "a.py" })),
    );
    assert_eq!(session.log("--skill s --final-status pass"), "stale");

    let background = merged(
        call("Bash", json!({ "command": "pytest" })),
        json!({ "tool_use_id": "t", "tool_response": { "backgroundTaskId": "b" } }),
    );
    session.send("PostToolUse", background);
    assert_eq!(
        session.log("--skill s --phase early --status pass"),
        "unverified"
    );
    session.prompt(
        "<task-notification><tool-use-id>t</tool-use-id>\
         <status>failed</status><summary>(exit code 1)</summary></task-notification>",
    );
    assert_eq!(session.log("--skill s --final-status pass"), "contradicted");
}

#[test]
fn correct_stops_and_open_runs_stay_out_of_the_rate() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    for status in ["pass", "passed", "SUCCESS", "fail"]
        .into_iter()
        .chain(["stopped"; 6])
    {
        session.log("--skill debug --phase intake --status started");
        session.log(&format!(
            "--skill debug --phase intake --status {status} --final-status {status}"
        ));
    }
    session.log("--skill other --phase one --status pass");
    let stats = sandbox.json(&["stats"]);
    let expected = json!({
        "runs": 10, "pass": 3, "fail": 1, "stopped": 6, "open": 0,
        "n": 4, "pass_rate": 0.75, "interval": [0.3006, 0.9544],
    });
    assert_fields(&stats["skills"][0], expected.clone());
    assert_fields(&stats["skills"][0]["phases"][0], expected);
    assert_fields(
        &stats["skills"][1],
        json!({ "runs": 1, "open": 1, "pass": 0, "pass_rate": null }),
    );
    assert_has(sandbox.run(&["stats"]).ok(), &["75%", "stopped 6"]);
    assert_has(
        session.run(&["log", "--status", "meh"], "").fails(2),
        &["unobserved"],
    );

    assert_has(sandbox.run(&["check"]).fails(1), &["a.jsonl:22: open_run"]);
    sandbox
        .run(&["check", "--allow-open", "--min-pass-rate", "0.75"])
        .ok();
    assert_has(
        sandbox
            .run(&["check", "--allow-open", "--min-pass-rate", "80%"])
            .fails(1),
        &["debug passed 3 of 4"],
    );
}

#[test]
fn an_edit_to_a_skill_starts_a_new_version() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    for (text, status) in [("Old.", "fail"), ("New.", "pass"), ("New.\r\n", "pass")] {
        sandbox.write(".claude/skills/debug/SKILL.md", text);
        session.send(
            "UserPromptExpansion",
            json!({ "expansion_type": "slash_command", "command_name": "debug" }),
        );
        session.log(&format!("--skill debug --final-status {status}"));
    }
    assert_eq!(
        column(
            items(&sandbox.json(&["stats", "--by", "version"])["skills"]),
            "pass_rate"
        ),
        json!([0.0, 1.0])
    );
}

#[test]
fn the_gate_names_the_file_and_line() {
    let sandbox = Sandbox::new();
    assert_has(sandbox.run(&["check"]).fails(1), &["found no SKILL.md"]);
    sandbox.write(
        "project/a/SKILL.md",
        "\u{feff}Generate a session_id.\r\nsession_log(status=\"meh\")\r\n",
    );
    sandbox.write(
        "project/logs/x.jsonl",
        "{\"v\":1,\"event\":\"phase\",\"final_status\":\"pass\"}\n{\"v\":",
    );
    let expected = [
        "SKILL.md:1: invented_id",
        "SKILL.md:2: unknown_status",
        "SKILL.md:2: no_stop",
        "x.jsonl:1: unannounced_id",
        "x.jsonl:2: damaged_line",
    ];
    assert_has(sandbox.run(&["check", "."]).fails(1), &expected);
    sandbox
        .run(&["check", &format!("{REPOSITORY}/skills")])
        .ok();
}
