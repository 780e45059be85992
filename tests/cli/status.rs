//! `status` and `statusline`, driven through the hook.

use serde_json::{Value, json};

use crate::support::*;

fn only(sandbox: &Sandbox) -> Value {
    let rows = sandbox.json(&["status", "--all"]);
    assert_eq!(items(&rows).len(), 1, "{rows:#}");
    rows[0].clone()
}

#[track_caller]
fn expect(sandbox: &Sandbox, fields: Value) {
    assert_fields(&only(sandbox), fields);
}

/// Starts a call that needs permission, and returns it.
fn ask(hooks: &Hooks, tool: &str, input: Value) -> Value {
    let asked = call(tool, input.clone());
    hooks.send("PreToolUse", asked.clone());
    let request = json!({ "tool_name": tool, "tool_input": input });
    assert_eq!(hooks.send("PermissionRequest", request), Value::Null);
    asked
}

fn line(hooks: &Hooks) -> String {
    let usage = json!({ "input_tokens": 10, "cache_read_input_tokens": 210_000 });
    let window = json!({ "context_window_size": 1_000_000, "current_usage": usage });
    let input = merged(hooks.common.clone(), json!({ "context_window": window }));
    hooks.run(&["statusline"], &input.to_string()).ok()
}

#[test]
fn a_session_is_followed_from_its_start_to_its_end() {
    let sandbox = Sandbox::new();
    let hooks = sandbox.session("s");
    expect(
        &sandbox,
        json!({ "state": "waiting", "cause": "started", "pid": null }),
    );
    hooks.prompt("Ship it.");
    let other = call("Bash", json!({ "command": "ls" }));
    hooks.send("PreToolUse", other.clone());
    expect(&sandbox, json!({ "state": "working", "call": "ls" }));

    let push = ask(&hooks, "Bash", json!({ "command": "git push" }));
    hooks.send("PostToolUse", other);
    hooks.send(
        "Notification",
        json!({ "notification_type": "permission_prompt" }),
    );
    expect(
        &sandbox,
        json!({ "state": "needs_permission", "call": "git push" }),
    );
    assert_has(
        sandbox.run(&["status"]).ok(),
        &["asked at", "may be running"],
    );
    hooks.send("PostToolUse", push);
    expect(&sandbox, json!({ "state": "working", "call": null }));

    ask(
        &hooks,
        "AskUserQuestion",
        json!({ "questions": [{ "question": "Red?" }] }),
    );
    expect(
        &sandbox,
        json!({ "state": "needs_permission", "question": "Red?" }),
    );
    hooks.send("Interrupt", json!({ "reason": "permission_denied" }));
    expect(
        &sandbox,
        json!({ "state": "waiting", "cause": "interrupted" }),
    );

    for (event, fields, cause) in [
        ("StopFailure", json!({ "error": "rate_limit" }), "api_error"),
        (
            "Notification",
            json!({ "notification_type": "idle_prompt" }),
            "turn_ended",
        ),
        ("Stop", json!({}), "turn_ended"),
    ] {
        hooks.prompt("Go on.");
        hooks.send(event, fields);
        expect(&sandbox, json!({ "state": "waiting", "cause": cause }));
    }
    assert_eq!(sandbox.logged("s", "stop").len(), 1);
    hooks.send("SessionEnd", json!({}));
    expect(&sandbox, json!({ "state": "ended" }));
    assert_eq!(sandbox.json(&["status"]), json!([]));
    hooks.send("SessionStart", json!({ "source": "resume" }));
    expect(&sandbox, json!({ "state": "waiting" }));
}

#[test]
fn background_work_keeps_a_session_working() {
    let sandbox = Sandbox::new();
    let hooks = sandbox.session("s");
    let agent = hooks.with(json!({ "agent_id": "a1", "agent_type": "general" }));
    let task = json!({ "id": "a1", "type": "subagent", "description": "find it" });
    for (stop, label) in [
        (json!({ "background_tasks": [task] }), "subagent find it"),
        (json!({}), "subagent"),
    ] {
        hooks.prompt("Look.");
        agent.send("SubagentStart", json!({}));
        let asked = ask(&agent, "Bash", json!({ "command": "make" }));
        hooks.send("Stop", stop);
        expect(
            &sandbox,
            json!({ "state": "needs_permission", "call": "make" }),
        );
        agent.send("PostToolUse", asked);
        expect(
            &sandbox,
            json!({ "state": "working", "background": [label] }),
        );
        agent.send("SubagentStop", json!({}));
        expect(&sandbox, json!({ "state": "waiting" }));
    }

    hooks.prompt("Look again.");
    agent.send("SubagentStart", json!({}));
    ask(&agent, "Bash", json!({ "command": "make" }));
    hooks.send("Interrupt", json!({}));
    let helper = hooks.with(json!({ "agent_id": "never-started" }));
    helper.send("PreToolUse", call("Read", json!({})));
    expect(
        &sandbox,
        json!({ "state": "waiting", "cause": "interrupted" }),
    );
}

#[test]
fn a_session_that_asks_is_waiting_while_its_server_runs() {
    let sandbox = Sandbox::new();
    let hooks = sandbox.session("s");
    let server = json!({ "id": "b1", "type": "shell", "description": "dev server" });
    for (reply, state) in [
        ("It is up. Which colour do you want?", "waiting"),
        ("It is starting.", "working"),
    ] {
        hooks.prompt(&format!("Serve the site, and be {state}."));
        let stop = json!({ "last_assistant_message": reply, "background_tasks": [server] });
        hooks.send("Stop", stop);
        expect(
            &sandbox,
            json!({ "state": state, "background": ["shell dev server"] }),
        );
        let shown = sandbox.run(&["status"]).ok();
        assert_has(&shown, &["Serve the site, and be waiting.", "dev server"]);
        assert_eq!(shown.contains("asked you a question"), state == "waiting");
    }
}

#[test]
fn a_turn_that_ends_without_a_hook_is_seen_in_the_transcript() {
    let later = "2099-01-01T00:00:00.000Z";
    let interrupt = |timestamp| {
        let content = json!([{ "type": "text", "text": "[Request interrupted by user]" }]);
        json!({ "type": "user", "timestamp": timestamp, "message": { "content": content } })
    };
    let failure = json!({ "type": "task_complete", "error": { "message": "429" } });
    let failure = json!({ "type": "event_msg", "timestamp": later, "payload": failure });
    for (file, record, cause) in [
        ("s.jsonl", interrupt(later), json!("interrupted")),
        (
            "s.jsonl",
            interrupt("2020-01-01T00:00:00.000Z"),
            Value::Null,
        ),
        ("rollout-s.jsonl", failure, json!("api_error")),
    ] {
        let sandbox = Sandbox::new();
        let path = sandbox.write(file, format!("{record}\n"));
        let hooks = sandbox
            .session("s")
            .with(json!({ "transcript_path": path }));
        hooks.prompt("Go.");
        expect(&sandbox, json!({ "cause": cause }));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_session_whose_process_is_gone_is_lost() {
    let sandbox = Sandbox::new();
    sandbox.provide(&["cat"]);
    let mut host = sandbox.command("cat");
    let mut host = host.stdin(std::process::Stdio::piped()).spawn().unwrap();
    let mut hook = sandbox.command(SESSLOG);
    hook.arg("hook").env("CLAUDE_PID", host.id().to_string());
    run(
        &mut hook,
        sandbox.session("s").payload("UserPromptSubmit", json!({})),
    )
    .ok();
    expect(&sandbox, json!({ "state": "working", "pid": host.id() }));

    let state = std::fs::File::open(sandbox.data.join("state/s.json")).unwrap();
    let age = || state.set_modified(std::time::UNIX_EPOCH).unwrap();
    age();
    expect(&sandbox, json!({ "state": "working" }));
    state.set_modified(std::time::SystemTime::now()).unwrap();
    host.kill().unwrap();
    host.wait().unwrap();
    expect(&sandbox, json!({ "state": "lost" }));
    assert_eq!(sandbox.json(&["status"]), json!([]));
    age();
    assert_eq!(sandbox.json(&["status", "--all"]), json!([]));
}

#[test]
fn those_that_need_the_person_come_first() {
    let sandbox = Sandbox::new();
    sandbox.session("busy").prompt("Go.");
    sandbox.session("waits-longer");
    sandbox.session("waits");
    ask(
        &sandbox.session("asks"),
        "Bash",
        json!({ "command": "make" }),
    );
    assert_eq!(
        column(items(&sandbox.json(&["status"])), "session_id"),
        json!(["asks", "waits-longer", "waits", "busy"])
    );
}

#[test]
fn both_commands_give_the_judges_view_of_the_checks() {
    let sandbox = Sandbox::new();
    let hooks = sandbox.session("s");
    let shows = |words| {
        assert_has(sandbox.run(&["status"]).ok(), &[words]);
        assert_has(line(&hooks), &[words, "context 52%"]);
    };
    shows("no checks");
    hooks.bash("ruff check .", 0, "All checks passed!");
    shows("checks green");
    hooks.bash("pytest", 1, "1 failed, 2 passed in 0.1s");
    hooks.edit();
    hooks.bash("pytest", 1, "1 failed, 2 passed in 0.1s");
    shows("red since");
    assert_eq!(
        only(&sandbox)["checks"]["since"],
        sandbox.logged("s", "tool")[1]["ts"]
    );
    hooks.bash("pytest", 0, "3 passed in 0.1s");
    shows("tests green");
    sandbox.write(sandbox.project.join("app.py"), "changed");
    hooks.edit();
    shows("edited since");
}

#[test]
fn a_status_line_does_not_guess_at_what_is_before_the_end_of_a_long_log() {
    let sandbox = Sandbox::new();
    let hooks = sandbox.session("s");
    hooks.bash(
        "pytest",
        1,
        "FAILED tests/test_a.py::test_a\n1 failed, 2 passed in 0.1s",
    );
    for _ in 0..20 {
        hooks.prompt(&"word ".repeat(1600));
    }
    hooks.bash("pytest tests/test_b.py", 0, "1 passed in 0.1s");
    assert_has(sandbox.run(&["status"]).ok(), &["red since"]);
    assert_has(line(&hooks), &["checks unknown"]);
    hooks.bash("pytest", 0, "3 passed in 0.1s");
    assert_has(line(&hooks), &["tests green"]);
}

#[test]
fn a_status_line_is_one_line_whatever_its_input() {
    let sandbox = Sandbox::new();
    for input in [
        "",
        "{",
        "[]",
        r#"{"session_id":"../x"}"#,
        r#"{"session_id":"new"}"#,
    ] {
        let ran = run(sandbox.command(SESSLOG).arg("statusline"), input);
        assert_eq!(ran.stderr, "");
        assert_eq!(ran.ok().lines().count(), 1, "{input}");
    }
    let hooks = sandbox.session("s");
    ask(
        &hooks,
        "Bash",
        json!({ "command": "echo \u{1b}[2Ja\necho b" }),
    );
    assert!(
        line(&hooks).ends_with(": echo a echo b\n"),
        "{}",
        line(&hooks)
    );
}

#[test]
fn what_is_asked_for_passes_the_privacy_settings() {
    const SECRET: &str = "ghp_Zq7Xk2Lm9Pw4Rt6Vy8Bn3Cd5";
    let sandbox = Sandbox::new();
    let hooks = sandbox.session("s");
    ask(
        &hooks,
        "Bash",
        json!({ "command": format!("deploy {SECRET}") }),
    );
    assert_lacks(sandbox.stored(), &[SECRET]);

    sandbox.configure("metadata_only = true");
    let task = json!({ "id": "b", "type": "shell", "description": "payroll" });
    hooks.send("Stop", json!({ "background_tasks": [task] }));
    ask(&hooks, "Bash", json!({ "command": "payroll" }));
    expect(
        &sandbox,
        json!({ "state": "needs_permission", "call": "Bash" }),
    );
    assert_lacks(sandbox.stored(), &["payroll"]);

    sandbox.configure(&format!("exclude = [{:?}]", sandbox.project));
    assert_eq!(sandbox.json(&["status", "--all"]), json!([]));
    assert_has(line(&hooks), &["not recorded"]);
}
