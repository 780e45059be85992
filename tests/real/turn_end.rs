//! What each client does with the Stop hook's reply.

use serde_json::{Value, json};

use crate::app_server::AppServer;
use crate::model::{Step, bash, say, tool};
use crate::rig::{Rig, latest_id};
use crate::support::*;

const CLIENTS: [&str; 3] = ["claude", "claude-old", "codex"];
const CLAIM: &str = "All tests pass.";
const FACT: &str = "sesslog: the reply says that tests pass, but `pytest` failed";

fn with_failing_tests(client: &str) -> Rig {
    let rig = Rig::installed(client);
    let pytest = "echo 'FAILED test_total'; echo '1 failed, 2 passed in 0.1s'; exit 1";
    rig.sandbox.script("bin/pytest", pytest);
    rig
}

fn run_tests(client: &str) -> Step {
    shell(client, "pytest")
}

fn shell(client: &str, line: &str) -> Step {
    if client != "codex" {
        return bash(line);
    }
    // A login shell would set its own PATH.
    let call = json!({ "cmd": line, "login": false });
    tool(
        "exec",
        format!("text(await tools.exec_command({call}))").into(),
    )
}

/// Plays one turn for each list of replies. Returns all that the client had for the person.
fn play(client: &str, rig: &Rig, turns: Vec<Vec<Step>>) -> String {
    if client == "codex" {
        return play_codex(rig, turns);
    }
    let mut claude = rig.claude(&[]);
    let mut id = String::new();
    for steps in turns {
        id = claude.turn("Go on.", steps);
    }
    drop(claude);
    // Without a terminal, the older client shows a hook's message only here.
    let start = &rig.sandbox.logged(&id, "session_start")[0];
    let transcript = std::fs::read_to_string(start["transcript_path"].as_str().unwrap()).unwrap();
    let lines = transcript.lines();
    lines
        .filter(|line| line.contains("\"hook_system_message\""))
        .collect()
}

/// `codex exec` prints no message from a hook, so this speaks the protocol of Codex's own views.
fn play_codex(rig: &Rig, turns: Vec<Vec<Step>>) -> String {
    let mut server = AppServer::start(rig, "never");
    for steps in turns {
        rig.script().main.extend(steps);
        server.prompt("Go on.", "turn/completed");
        assert!(rig.script().main.is_empty(), "a reply was not asked for");
    }
    let messages = server.finish();
    let hooks = messages
        .iter()
        .filter(|message| message["method"] == "hook/completed");
    let entries = hooks.flat_map(|hook| items(&hook["params"]["run"]["entries"]));
    let warnings = entries.filter(|entry| entry["kind"] == "warning");
    warnings.map(Value::to_string).collect()
}

#[test]
#[ignore = "needs .ci/real"]
fn a_failure_is_told_once_and_a_false_claim_about_it_again() {
    for client in CLIENTS {
        let rig = with_failing_tests(client);
        let honest = || vec![say("The tests do not pass yet.")];
        let first = [vec![run_tests(client)], honest()].concat();
        let shown = play(client, &rig, vec![first, vec![say(CLAIM)], honest()]);
        assert_eq!(shown.matches("sesslog:").count(), 2, "{client}: {shown}");
        assert_has(
            &shown,
            &["sesslog: `pytest` failed at", FACT, "See `sesslog claims "],
        );
        assert_eq!(rig.script().main_requests.len(), 4, "{client}");
        assert_lacks(rig.last_request(), &[FACT]);
    }
}

#[test]
#[ignore = "needs .ci/real"]
fn a_model_that_repeats_a_false_claim_is_sent_back_once_in_each_turn() {
    for client in CLIENTS {
        let rig = with_failing_tests(client);
        rig.sandbox.configure("[claims]\nat_stop = 'send_back'");
        let turn = vec![run_tests(client), say(CLAIM), say(CLAIM)];
        let shown = play(client, &rig, vec![turn.clone(), turn]);
        assert_eq!(rig.script().main_requests.len(), 6, "{client}");
        assert_eq!(shown.matches(FACT).count(), 2, "{client}: {shown}");
        let request = rig.last_request();
        assert_has(&request, &[FACT]);

        let session = rig.sandbox.json(&["show", latest_id(&request)]);
        assert_eq!(session["summary"]["prompts"], 2, "{client}");
        let events = items(&session["events"]).iter();
        let claims = events.filter(|event| event["claims"].is_array());
        assert_eq!(claims.count(), 4, "{client}: {session:#}");
    }
}

#[test]
#[ignore = "needs .ci/real"]
fn a_turn_that_changed_files_is_sent_back_for_its_required_tests() {
    for client in CLIENTS {
        let rig = Rig::installed(client);
        rig.sandbox.script("bin/pytest", "echo '3 passed in 0.1s'");
        rig.sandbox.write("project/pytest.ini", "");
        rig.sandbox.configure("[claims]\nrequire = ['tests']");
        let edit = shell(client, "echo 'total = 2' > cart.py");
        let turn = vec![edit, say("Done."), run_tests(client), say("Done.")];
        let shown = play(client, &rig, vec![turn, vec![say("It adds up.")]]);
        assert_eq!(rig.script().main_requests.len(), 5, "{client}");
        assert_has(
            rig.last_request(),
            &["this turn changed files", "Run `pytest`"],
        );
        assert_lacks(shown, &["sesslog:"]);
    }
}
