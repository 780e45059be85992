//! The watch on exit codes, in the real client.

use std::fs;

use serde_json::{Value, json};

use crate::model::{SUBTASK, bash, together, tool};
use crate::rig::Rig;
use crate::support::*;

fn rig(client: &str, shell: &str) -> Rig {
    let mut rig = Rig::installed(client);
    rig.sandbox.provide(&[shell]);
    rig.shell = format!("/bin/{shell}");
    rig.sandbox
        .script("bin/pytest", "sleep ${2:-0}; echo ran; exit $1");
    rig.sandbox.script("bin/mypy", "exit $1");
    rig
}

/// Each command that was watched, with its code or that it never ran.
fn exits(rig: &Rig, id: &str, event: &str) -> Value {
    let events = rig.sandbox.logged(id, event);
    let exits = events.iter().filter_map(|event| event["exits"].as_array());
    let entry = |exit: &Value| {
        let end = exit.get("code").unwrap_or(&exit["never_ran"]);
        (exit["command"].as_str().unwrap().to_owned(), end.clone())
    };
    Value::Object(exits.flatten().map(entry).collect())
}

/// What the model was told of each call.
fn results(rig: &Rig) -> Vec<Value> {
    let request = rig.script().main_requests.last().cloned().unwrap();
    let messages = items(&request["messages"]).iter();
    let blocks = messages
        .filter_map(|message| message["content"].as_array())
        .flatten();
    let results = blocks.filter(|block| block["type"] == "tool_result");
    results
        .map(|block| json!([block["content"], block["is_error"]]))
        .collect()
}

#[test]
#[ignore = "needs .ci/real"]
fn the_model_gets_the_same_results_and_refusals_with_the_watch_and_without() {
    for (client, shell) in [
        ("claude", "bash"),
        ("claude", "zsh"),
        ("claude-old", "bash"),
    ] {
        let play = |is_on: bool| {
            let rig = rig(client, shell);
            rig.sandbox
                .configure(&format!("[judge]\nexit_codes = {is_on}"));
            let lines = [
                "pytest 3 2>&1 | tail -1",
                "mypy 1 && pytest 0",
                "pytest 4 > log; echo \"it's $?\"",
                "jest | tail -1",
                "pytest 5 | grep absent",
                "tox | tail -1",
            ];
            let allowed = "Bash(pytest:*),Bash(mypy:*),Bash(jest:*),Bash(echo:*),Edit";
            let mut claude = rig.claude_allowing(allowed, &["--permission-mode", "acceptEdits"]);
            let id = claude.turn("Test.", lines.map(bash));
            drop(claude);
            let calls = rig.sandbox.logged(&id, "tool");
            assert_eq!(calls[4]["exit_code"], 1);
            assert_eq!(calls[5]["outcome"], "denied");
            (results(&rig), exits(&rig, &id, "tool"))
        };
        let ((watched, exits), (plain, none)) = (play(true), play(false));
        assert_eq!(watched, plain, "{client} with {shell}");
        assert_eq!(none, json!({}));
        let expected = json!({ "pytest 3": 3, "mypy 1": 1, "pytest 0": true, "pytest 4": 4, "jest": 127, "pytest 5": 5 });
        assert_eq!(exits, expected, "{client} with {shell}");
    }
}

#[test]
#[ignore = "needs .ci/real"]
fn parallel_calls_a_subagent_and_a_background_call_get_their_own_exit_codes() {
    for shell in ["bash", "zsh"] {
        let rig = rig("claude", shell);
        rig.script()
            .subagent
            .push_back(bash("pytest 3 1 | tail -1"));
        let task = json!({
            "description": "test",
            "prompt": SUBTASK,
            "subagent_type": "general-purpose",
            "run_in_background": false,
        });
        let background = json!({ "command": "pytest 4 4 | tail -1", "run_in_background": true });
        let mut claude = rig.claude(&[]);
        let id = claude.turn(
            "Test.",
            [
                tool("Bash", background),
                together([
                    tool("Agent", task),
                    bash("pytest 1 | tail -1"),
                    bash("pytest 2 || true"),
                ]),
                tool(
                    "Bash",
                    json!({ "command": "pytest 0 9 | tail -1", "timeout": 300 }),
                ),
            ],
        );
        // The end of a background call starts a turn.
        while exits(&rig, &id, "background").get("pytest 4 4").is_none() {
            claude.finish();
        }
        drop(claude);
        let expected = json!({ "pytest 1": 1, "pytest 2": 2, "pytest 3 1": 3 });
        assert_eq!(exits(&rig, &id, "tool"), expected, "{shell}");
        assert_eq!(exits(&rig, &id, "background")["pytest 4 4"], 4);
    }
}

#[test]
#[ignore = "needs .ci/real"]
fn exit_codes_are_noted_in_the_clients_sandbox() {
    for shell in ["bash", "zsh"] {
        let rig = rig("claude", shell);
        rig.sandbox.provide(&["bwrap", "socat", "rg"]);
        let settings = r#"{ "sandbox": { "enabled": true, "failIfUnavailable": true } }"#;
        let line = "pytest 3 | tail -1; echo > ~/outside";
        let id = rig
            .claude(&["--settings", settings])
            .turn("Test.", [bash(line)]);
        assert_has(
            rig.last_request().to_lowercase(),
            &["read-only file system"],
        );
        assert_eq!(
            exits(&rig, &id, "tool"),
            json!({ "pytest 3": 3 }),
            "{shell}"
        );
        let list = rig.sandbox.data.join(format!("state/{id}.watches"));
        assert!(!fs::exists(list).unwrap());
    }
}
