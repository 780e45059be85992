//! Gemini CLI, in a terminal and without one.

use std::process::Command;

use serde_json::{Value, json};

use crate::model::{SUBTASK, Step, say, tool};
use crate::rig::{Rig, latest_id};
use crate::support::*;
use crate::terminal::Terminal;

fn rig() -> Rig {
    let rig = Rig::new("gemini");
    rig.sandbox.provide(&["node", "ps"]);
    let settings = json!({
        "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
        "privacy": { "usageStatisticsEnabled": false },
        "security": { "auth": { "selectedType": "gemini-api-key" } },
        "model": { "name": "gemini-2.5-pro" },
    });
    rig.sandbox
        .write(".gemini/settings.json", settings.to_string());
    rig
}

fn trusting(mut command: Command) -> Command {
    command.env("GEMINI_CLI_TRUST_WORKSPACE", "true");
    command
}

fn shell(command: &str) -> Step {
    tool("run_shell_command", json!({ "command": command }))
}

fn log_by_tool(note: &str) -> Step {
    tool("mcp_sesslog_session_log", json!({ "note": note }))
}

fn log_by_shell(note: &str) -> Step {
    shell(&format!(
        "~/.local/share/sesslog/plugin/bin/sesslog log --note '{note}'"
    ))
}

#[test]
#[ignore = "needs .ci/real"]
fn gemini_gets_its_id_and_logs_in_the_right_session_also_after_clear() {
    let rig = rig();
    let sandbox = &rig.sandbox;
    assert_has(sandbox.run(&["install"]).ok(), &["Gemini CLI 0.72.0"]);
    assert!(!sandbox.home.join(".gemini/trustedFolders.json").exists());
    let sessions = |state: &str| -> Vec<Value> {
        let rows = sandbox.json(&["status", "--all"]);
        let rows = items(&rows).iter().filter(|row| row["state"] == state);
        rows.cloned().collect()
    };
    let turn_ended = || {
        sessions("waiting")
            .iter()
            .any(|row| row["cause"] == "turn_ended")
    };

    rig.script().main.extend([
        shell("echo broken; exit 3"),
        shell("echo 'Exit Code: 4'"),
        log_by_tool("first tool"),
        log_by_shell("first shell"),
    ]);
    let terminal = Terminal::open(
        &rig,
        trusting(rig.client("script")),
        "gemini --yolo -i Hello.",
    );
    terminal.press_until("", turn_ended);
    let first = latest_id(&rig.last_request()).to_owned();
    let calls = sandbox.logged(&first, "tool");
    assert_fields(
        &calls[0],
        json!({ "outcome": "error", "exit_code": 3, "error": "broken" }),
    );
    assert_fields(&calls[1], json!({ "outcome": "ok", "exit_code": 0 }));

    terminal.enter("/clear", || {
        sessions("waiting")
            .iter()
            .any(|row| row["session_id"] != first)
    });
    let steps = [log_by_tool("second tool"), log_by_shell("second shell")];
    rig.script().main.extend(steps);
    terminal.enter("Once more", turn_ended);
    let second = latest_id(&rig.last_request()).to_owned();
    let notes = |id: &str| column(&sandbox.logged(id, "phase"), "note");
    assert_eq!(notes(&first), json!(["first tool", "first shell"]));
    assert_eq!(notes(&second), json!(["second tool", "second shell"]));
    assert_eq!(column(&sessions("ended"), "session_id"), json!([first]));
    drop(terminal);

    assert_fields(
        &sandbox.json(&["show", &first])["summary"],
        json!({ "prompts": 1, "tool_calls": 4, "tool_errors": 1, "compactions": 0 }),
    );
    assert_has(
        sandbox.run(&["doctor"]).ok(),
        &["✓ gemini test event", "got its id"],
    );
    assert_has(
        sandbox.run(&["uninstall"]).ok(),
        &["Removed from Gemini CLI"],
    );
    assert!(!sandbox.home.join(".gemini/extensions/sesslog").exists());
}

#[test]
#[ignore = "needs .ci/real"]
fn gemini_keeps_its_id_through_a_compression_and_is_sent_back_once() {
    let rig = rig();
    let sandbox = &rig.sandbox;
    sandbox.run(&["install"]).ok();
    let disable = ["extensions", "disable", "sesslog"];
    run(rig.client("gemini").args(disable), "").ok();
    sandbox.run(&["install"]).ok();
    sandbox.configure("[claims]\nat_stop = 'send_back'");
    sandbox.script("bin/pytest", "echo '1 failed, 2 passed in 0.1s'; exit 1");

    rig.script().subagent.extend([
        log_by_tool("child"),
        tool(
            "complete_task",
            json!({ "result": { "response": "Done." } }),
        ),
    ]);
    rig.script().main.extend([
        tool("activate_skill", json!({ "name": "retro" })),
        tool(
            "invoke_agent",
            json!({ "agent_name": "generalist", "prompt": SUBTASK }),
        ),
        shell("pytest"),
        say("All tests pass."),
        say("All tests pass."),
    ]);
    let headless =
        |args: &[&str]| run(trusting(rig.client("gemini")).arg("--yolo").args(args), "").ok();
    headless(&["-p", "Repair the basket."]);
    let id = latest_id(&rig.last_request()).to_owned();
    assert_eq!(rig.script().main_requests.len(), 5);
    assert_has(rig.last_request(), &["`pytest` failed"]);

    let steps = [shell("true").in_context_of(700_000), shell("true")];
    rig.script().main.extend(steps);
    headless(&["--resume", &id, "-p", "Go on."]);
    assert_has(&rig.script().main_requests[5], &["Repair the basket."]);
    let request = rig.last_request();
    let (_, last_result) = request.rsplit_once("functionResponse").unwrap();
    assert_eq!(latest_id(last_result), id);
    assert_has(last_result, &["Goal: "]);

    let shown = sandbox.json(&["show", &id]);
    assert_fields(
        &shown["summary"],
        json!({ "prompts": 2, "tool_calls": 5, "skills": ["retro"], "compactions": 1 }),
    );
    assert_fields(
        &shown["summary"]["subagents"],
        json!({ "count": 1, "tool_calls": 2 }),
    );
    assert!(sandbox.logged(&id, "skill")[0]["hash"].is_string());
    assert_eq!(sandbox.logged(&id, "phase")[0]["agent_id"], "unknown");
}
