use std::fs;

use serde_json::{Value, json};

use crate::model::{SUBTASK, Step, bash, tool};
use crate::rig::{Rig, latest_id};
use crate::support::*;

fn log(fields: Value) -> Step {
    tool(SESSION_LOG, fields)
}

#[test]
#[ignore = "needs .ci/real"]
fn the_id_and_the_log_follow_a_session_through_its_whole_life() {
    let rig = Rig::installed("claude");
    let sandbox = &rig.sandbox;
    let mut claude = rig.claude(&[]);
    let notes = |id: &str| column(&sandbox.logged(id, "phase"), "note");

    rig.script().subagent.extend([
        bash("sesslog log --note shell-in-agent"),
        log(json!({ "note": "agent" })),
    ]);
    let agent = tool(
        "Agent",
        json!({
            "description": "look",
            "prompt": SUBTASK,
            "subagent_type": "general-purpose",
            "run_in_background": false,
        }),
    );
    let open =
        log(json!({ "skill": "debug", "phase": "fix", "status": "started", "note": "no id" }));
    let first = claude.turn(
        "Port the exporter. Keep every column, except the legacy one.",
        [
            open,
            log(json!({ "session_id": "<id>", "note": "placeholder" })),
            agent,
        ],
    );
    assert_eq!(latest_id(&rig.last_request()), first);
    assert_has(&rig.script().main_requests[0]["tools"], &[SESSION_LOG]);
    assert_eq!(
        latest_id(&rig.script().subagent_requests[0].to_string()),
        first
    );
    let phases = sandbox.logged(&first, "phase");
    assert_eq!(
        notes(&first),
        json!(["no id", "placeholder", "shell-in-agent", "agent"])
    );
    assert_eq!(phases[1]["claimed_id"], "<id>");
    let agent_id = &sandbox.logged(&first, "agent_start")[0]["agent_id"];
    assert_eq!(
        column(&phases, "agent_id"),
        json!([null, null, agent_id, agent_id])
    );

    claude.turn("/compact", []);
    assert_has(
        &rig.script().summary_requests[0],
        &[&format!("exactly:\\nsession_id: {first}"), "debug/fix"],
    );
    claude.turn("Go on.", [bash("echo '{}' | sesslog handoff save")]);
    assert_eq!(latest_id(&rig.last_request()), first);
    assert_has(
        rig.last_request(),
        &["Earlier quotes from the user", "except the legacy one"],
    );
    assert_eq!(
        (
            sandbox.logged(&first, "compact").len(),
            sandbox.logged(&first, "agent_stop").len()
        ),
        (1, 1)
    );
    let handoff = sandbox.json(&["handoff", "list"])[0]["path"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_has(
        fs::read_to_string(&handoff).unwrap(),
        &[
            "- \"Keep every column, except the legacy one.\" (turn 1",
            "Degraded evidence",
        ],
    );

    claude.turn("/clear", []);
    let cleared = claude.turn(
        "Hello.",
        [log(json!({ "session_id": first, "note": "cleared" }))],
    );
    assert_eq!(latest_id(&rig.last_request()), cleared);
    assert_has(rig.last_request(), &["A handoff is waiting", &handoff]);
    drop(claude);

    assert_eq!(
        rig.claude(&["--continue"])
            .turn("More.", [log(json!({ "note": "continued" }))]),
        cleared
    );
    assert_eq!(
        rig.claude(&["--resume", &first])
            .turn("Again.", [log(json!({ "note": "resumed" }))]),
        first
    );
    assert_eq!(latest_id(&rig.last_request()), first);
    let fork = rig.claude(&["--resume", &first, "--fork-session"]).turn(
        "Fork.",
        [log(json!({ "session_id": first, "note": "forked" }))],
    );
    assert_eq!(latest_id(&rig.last_request()), fork);

    assert_eq!(
        [notes(&cleared), notes(&fork), notes(&first)[4].take()],
        [
            json!(["cleared", "continued"]),
            json!(["forked"]),
            json!("resumed")
        ]
    );
    assert_eq!(sandbox.logged(&fork, "phase")[0]["claimed_id"], first);
    assert_eq!(
        fs::read_dir(sandbox.data.join("sessions")).unwrap().count(),
        3
    );
    // Log and transcript merge with nothing twice, and the fork counts only its own work.
    assert_fields(
        &sandbox.json(&["show", &first])["summary"],
        json!({ "prompts": 3, "tool_calls": 5, "compactions": 1 }),
    );
    assert_fields(
        &sandbox.json(&["show", &fork])["summary"],
        json!({ "prompts": 1, "tool_calls": 1, "compactions": 0 }),
    );
    assert_lacks(sandbox.run(&["doctor"]).ok(), &["fix:"]);
}

#[test]
#[ignore = "needs .ci/real"]
fn a_shell_call_starts_two_hooks_and_a_read_one() {
    let rig = Rig::installed("claude");
    let sandbox = &rig.sandbox;
    let file = sandbox.write("project/a.txt", "alpha\n");
    let binary = sandbox.installed_binary();
    let counter = format!(r#"[ "$1" = hook ] && echo >> ~/hooks; exec '{SESSLOG}' "$@""#);
    sandbox.script(binary.to_str().unwrap(), &counter);
    let mut claude = rig.claude(&[]);
    let mut hooks_in = |steps: Vec<Step>| {
        sandbox.write("hooks", "");
        claude.turn("Go.", steps);
        fs::read(sandbox.home.join("hooks")).unwrap().len()
    };
    hooks_in(vec![]);
    let bare = hooks_in(vec![]);
    assert_eq!(hooks_in(vec![bash("echo")]) - bare, 2);
    assert_eq!(
        hooks_in(vec![tool("Read", json!({ "file_path": file }))]) - bare,
        1
    );
}

#[test]
#[ignore = "needs .ci/real"]
fn each_call_gets_one_line_with_its_true_outcome() {
    let rig = Rig::installed("claude");
    let sandbox = &rig.sandbox;
    let file = sandbox.write("project/a.txt", "alpha\n");
    sandbox.write(
        "project/.claude/skills/mine/SKILL.md",
        "---\nname: mine\ndescription: A test.\n---\nDo $ARGUMENTS now.\n",
    );
    sandbox.script("bin/pytest", "echo '1 failed, 2 passed in 0.1s'; exit 1");
    let mut claude = rig.claude(&["--disallowedTools", "Bash(rm *)"]);
    let id = claude.turn(
        "/mine this",
        [
            bash("pytest"),
            log(json!({ "skill": "mine", "phase": "plain", "status": "pass" })),
            bash("pytest | tail -1"),
            log(json!({ "skill": "mine", "phase": "piped", "status": "pass" })),
            tool(
                "Edit",
                json!({ "file_path": file, "old_string": "file text", "new_string": "x" }),
            ),
            bash("rm a.txt"),
            tool("Skill", json!({ "skill": "mine", "args": "that" })),
        ],
    );
    assert_eq!(
        rig.last_request().matches("Evidence: contradicted").count(),
        2
    );

    claude.begin("Wait.", [bash("echo > started; sleep 60")]);
    while !sandbox.project.join("started").exists() {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    claude.send(json!({
        "type": "control_request",
        "request_id": "stop",
        "request": { "subtype": "interrupt" },
    }));
    claude.finish();
    claude.turn(
        "Last.",
        [tool(
            "Bash",
            json!({ "command": "sleep 1", "run_in_background": true }),
        )],
    );
    drop(claude);

    let calls = sandbox.logged(&id, "tool");
    assert_eq!(calls.len(), 9);
    assert!(calls.iter().any(|call| call["outcome"] == "denied"));
    // A call that no hook saw end is logged later, and the timeline puts it back in its place.
    let shown = sandbox.json(&["show", &id]);
    let in_order = items(&shown["events"])
        .iter()
        .filter(|it| it["event"] == "tool");
    assert_eq!(
        column(in_order, "outcome"),
        json!([
            "error",
            "ok",
            "ok",
            "ok",
            "error",
            "denied",
            "ok",
            "interrupted",
            "unknown"
        ])
    );
    assert_eq!(calls[0]["exit_code"], 1);
    assert_lacks(
        fs::read_to_string(sandbox.log_path(&id)).unwrap(),
        &["file text"],
    );
    let skills = sandbox.logged(&id, "skill");
    assert!(
        skills.len() == 2
            && skills[0]["hash"].is_string()
            && skills[0]["hash"] == skills[1]["hash"],
        "{skills:?}"
    );
    fs::remove_file(sandbox.log_path(&id)).unwrap();
    let transcribed = sandbox.json(&["show", &id]);
    assert_eq!(
        items(&transcribed["events"])
            .iter()
            .find(|event| event["event"] == "skill")
            .unwrap()["hash"],
        skills[0]["text_hash"]
    );
}

#[test]
#[ignore = "needs .ci/real"]
fn a_users_deny_rule_beats_our_approval() {
    let rig = Rig::installed("claude");
    let id = rig
        .claude(&["--disallowedTools", SESSION_LOG])
        .turn("Log.", [log(json!({ "note": "denied" }))]);
    assert_eq!(
        (
            rig.sandbox.logged(&id, "prompt").len(),
            rig.sandbox.logged(&id, "phase").len()
        ),
        (1, 0)
    );
}

#[test]
#[ignore = "needs .ci/real"]
fn the_guard_speaks_once_then_denies_call_21_and_lets_a_handoff_be_saved() {
    let rig = Rig::installed("claude");
    let sandbox = &rig.sandbox;
    sandbox.configure("[guard]\nblock = true");
    let write = |n: usize| {
        tool(
            "Write",
            json!({ "file_path": sandbox.project.join(format!("{n}.txt")), "content": "x" }),
        )
    };
    // The transcript lags the hooks, so the first call waits for it.
    let steps = [bash("sleep 1")]
        .into_iter()
        .chain((1..=21).map(write))
        .chain([bash("echo '{}' | sesslog handoff save")]);
    let id = rig.claude(&[]).turn(
        "Write the files.",
        steps.map(|step| step.in_context_of(450_000)),
    );

    assert_eq!(rig.last_request().matches("(dumb zone)").count(), 1);
    assert!(sandbox.project.join("20.txt").exists() && !sandbox.project.join("21.txt").exists());
    assert_eq!(
        column(&sandbox.logged(&id, "tool")[20..], "outcome"),
        json!(["ok", "denied", "ok"])
    );
    assert_eq!(sandbox.json(&["handoff", "list"])[0]["session_id"], id);
}

#[test]
#[ignore = "needs .ci/real"]
fn diagnose_shows_the_old_instructions_after_the_transcript_is_gone() {
    let rig = Rig::installed("claude");
    let sandbox = &rig.sandbox;
    sandbox.write("project/CLAUDE.md", "Indent with tabs.\n");
    let id = rig.claude(&[]).turn("Hello.", []);
    sandbox.write("project/CLAUDE.md", "Indent with spaces.\n");
    assert_eq!(
        sandbox.json(&["diagnose", &id])["changes"][0]["reached_model"],
        true
    );
    fs::remove_dir_all(sandbox.home.join(".claude/projects")).unwrap();
    assert_has(
        sandbox.run(&["diagnose", &id]).ok(),
        &[
            "-Indent with tabs.",
            "+Indent with spaces.",
            "Claude Code 2.1.358",
            "There is no transcript",
        ],
    );
}

#[test]
#[ignore = "needs .ci/real"]
fn an_older_client_gets_its_id_and_records_calls() {
    let rig = Rig::installed("claude-old");
    let id = rig.claude(&[]).turn(
        "Hello.",
        [
            bash("sesslog log --note shell"),
            log(json!({ "note": "tool" })),
            bash("exit 3"),
        ],
    );
    assert_eq!(latest_id(&rig.last_request()), id);
    assert_eq!(
        column(&rig.sandbox.logged(&id, "phase"), "note"),
        json!(["shell", "tool"])
    );
    assert_eq!(
        column(&rig.sandbox.logged(&id, "tool"), "exit_code"),
        json!([null, null, 3])
    );
    assert_lacks(rig.sandbox.run(&["doctor"]).ok(), &["fix:"]);
}

#[test]
#[ignore = "needs .ci/real"]
fn a_file_changed_from_outside_the_session_makes_a_logged_pass_stale() {
    let rig = Rig::installed("claude");
    let sandbox = &rig.sandbox;
    sandbox.script("bin/pytest", "echo '3 passed in 0.1s'");
    sandbox.write("project/cart.py", "total = 1\n");
    let pass = log(json!({ "skill": "fix", "phase": "test", "status": "pass" }));
    let mut claude = rig.claude(&[]);
    claude.turn("Run the tests.", [bash("pytest")]);

    sandbox.write("project/cart.py", "total = 2\n");
    claude.turn("Log the result.", [pass]);
    assert_has(
        rig.last_request(),
        &["Evidence: stale", "`cart.py` changed"],
    );
}
