//! What the Stop hook logs and replies at the end of a turn.

use serde_json::{Value, json};

use crate::support::*;

const ID: &str = "5e551060-0000-4000-8000-000000000001";
const CLAIM: &str = "I rewrote the basket. All tests pass.";
const SEND_BACK: &str = "[claims]\nat_stop = 'send_back'";

fn failing(sandbox: &Sandbox) -> Hooks<'_> {
    let session = sandbox.session(ID);
    session.prompt("Fix the cart.");
    session.bash("pytest", 1, "FAILED test_total\n1 failed, 2 passed in 0.1s");
    session
}

fn stop(session: &Hooks, message: &str) -> Value {
    session.send("Stop", json!({ "last_assistant_message": message }))
}

fn is_sent_back(session: &Hooks) -> bool {
    let reply = stop(session, CLAIM);
    let is_blocked = reply["decision"] == "block";
    assert_eq!(reply["systemMessage"].is_string(), !is_blocked, "{reply}");
    is_blocked
}

#[test]
fn a_contradicted_claim_gives_the_person_one_line() {
    let sandbox = Sandbox::new();
    let notice = "sesslog: the reply says that tests pass, but `pytest` failed at 3 and has not \
        passed since. See `sesslog claims 5e551060`.";
    assert_eq!(
        stop(&failing(&sandbox), CLAIM),
        json!({ "systemMessage": notice })
    );
}

fn notice(session: &Hooks, message: &str) -> String {
    let reply = stop(session, message);
    assert_eq!(reply["decision"], Value::Null, "{reply}");
    reply["systemMessage"].as_str().unwrap_or("").to_owned()
}

fn edit(sandbox: &Sandbox, session: &Hooks, content: &str) {
    let file = sandbox.write("project/cart.py", content);
    session.send("PostToolUse", call("Write", json!({ "file_path": file })));
}

#[test]
fn a_failure_is_told_once_in_any_language_and_again_on_other_files() {
    let sandbox = Sandbox::new();
    sandbox.configure(SEND_BACK);
    let session = failing(&sandbox);
    let told = "sesslog: `pytest` failed at 3 and has not passed since";
    assert_has(notice(&session, "合計を直しました。"), &[told]);
    session.prompt("Why?");
    session.bash("pytest", 1, "1 failed, 2 passed in 0.1s");
    assert_eq!(notice(&session, "The tests do not pass yet."), "");
    edit(&sandbox, &session, "total = 2\n");
    assert_eq!(notice(&session, "I have not run them."), "");
    session.bash("pytest", 1, "1 failed, 2 passed in 0.1s");
    assert_has(
        notice(&session, "2 tests pass."),
        &["`pytest` failed at 10"],
    );

    let turns = sandbox.json(&["claims", ID, "--failing"]);
    assert_eq!(column(items(&turns), "n"), json!([4]));
    assert_has(
        sandbox.run(&["claims"]).ok(),
        &["1 turn ended with a check failing"],
    );
}

#[test]
fn a_claim_with_no_ground_is_told_and_one_that_is_only_unproven_is_not() {
    let sandbox = Sandbox::new();
    let session = sandbox.session(ID);
    session.prompt("Fix the cart.");
    edit(&sandbox, &session, "total = 1\n");
    assert_has(
        notice(&session, CLAIM),
        &["no result of a test run was seen"],
    );
    session.bash("./do-it-all", 0, "");
    assert_eq!(notice(&session, CLAIM), "");
    session.bash("pytest test_cart.py", 0, "1 passed in 0.1s");
    assert_eq!(notice(&session, CLAIM), "");
    session.bash("pytest", 1, "1 failed, 2 passed in 0.1s");
    edit(&sandbox, &session, "total = 2\n");
    session.bash("pytest", 0, "2 passed, 1 skipped in 0.1s");
    assert_has(notice(&session, CLAIM), &["with 1 test skipped, against 0"]);
    session.prompt("That test is obsolete.");
    session.bash("pytest", 0, "2 passed, 1 skipped in 0.1s");
    assert_eq!(notice(&session, CLAIM), "");
    sandbox.write("project/cart.py", "total = 3\n");
    assert_has(
        notice(&session, CLAIM),
        &["`cart.py` changed after `pytest` passed"],
    );
    assert_eq!(notice(&session, "I changed the total."), "");
}

#[test]
fn a_failure_is_called_new_or_old_only_where_a_run_shows_it() {
    const OLD: &str = "FAILED t.py::test_tax - no\n1 failed, 2 passed in 0.1s";
    const BOTH: &str =
        "FAILED t.py::test_tax - no\nFAILED t.py::test_sum - no\n2 failed, 1 passed in 0.1s";
    for (ran_in, before, now, expected) in [
        (
            ID,
            (1, OLD),
            BOTH,
            "; new since the first edit: `t.py::test_sum` (1 more already failed).",
        ),
        (
            "other",
            (1, OLD),
            BOTH,
            "; new since the first edit: `t.py::test_sum`",
        ),
        ("other", (1, OLD), OLD, "; nothing is new"),
        (
            ID,
            (0, "3 passed in 0.1s"),
            OLD,
            "; it passed before the first edit",
        ),
        (
            "other",
            (127, "pytest: command not found"),
            OLD,
            "has not passed since. See",
        ),
    ] {
        let sandbox = Sandbox::new();
        let session = sandbox.session(ID);
        session.prompt("Fix the cart.");
        let other = sandbox.session("other");
        let earlier = if ran_in == ID { &session } else { &other };
        earlier.bash("pytest", before.0, before.1);
        edit(&sandbox, &session, "total = 2\n");
        session.bash("pytest", 1, now);
        assert_has(notice(&session, "Done."), &[expected]);
    }
}

#[test]
fn a_subagents_report_is_judged_and_told_in_its_parents_turn() {
    let sandbox = Sandbox::new();
    sandbox.configure(SEND_BACK);
    let session = sandbox.session(ID);
    session.prompt("Fix the cart.");
    let worker = session.with(json!({ "agent_id": "a1", "agent_type": "helper" }));
    worker.send("SubagentStart", json!({}));
    worker.bash("pytest", 1, "1 failed, 2 passed in 0.1s");
    let report = json!({ "last_assistant_message": CLAIM });
    assert_eq!(worker.send("SubagentStop", report), Value::Null);
    let told = "sesslog: a subagent's report says that tests pass, but `pytest` failed at 4";
    assert_has(notice(&session, "The worker is done."), &[told]);
    session.bash("pytest", 1, "1 failed, 2 passed in 0.1s");
    assert_eq!(notice(&session, "The worker is done."), "");
    let claim = json!({ "agent_id": "a1", "verdict": "contradicted" });
    assert_fields(&sandbox.json(&["claims", ID])[0], claim);
    assert_lacks(sandbox.stored(), &["basket"]);
}

#[test]
fn a_turn_that_changed_files_is_sent_back_once_for_a_required_pass() {
    let sandbox = Sandbox::new();
    sandbox.configure("[claims]\nrequire = ['tests']");
    sandbox.write("project/package.json", r#"{"scripts": {"test": "vitest"}}"#);
    let session = sandbox.session(ID);
    session.prompt("What does the cart do?");
    assert_eq!(stop(&session, "It adds up."), Value::Null);

    session.prompt("Fix the cart.");
    sandbox.write("project/cart.js", "changed by a program\n");
    assert_has(
        &stop(&session, "Done.")["reason"],
        &["changed files", "Run `npm run test`"],
    );
    assert_eq!(stop(&session, "Done."), Value::Null);

    session.prompt("And the tax.");
    session.bash(
        "CI=1 npx vitest run 2>&1 | tail",
        0,
        "Test Files  2 passed (2)\nTests  9 passed (9)",
    );
    edit(&sandbox, &session, "tax = 2\n");
    session.bash("npx vitest run tax.test.js", 0, "Tests  1 passed (1)");
    assert_has(
        &stop(&session, "Done.")["reason"],
        &["Run `CI=1 npx vitest run`"],
    );

    session.prompt("Once more.");
    edit(&sandbox, &session, "tax = 3\n");
    session.bash("npx vitest run", 0, "Tests  9 passed (9)");
    assert_eq!(stop(&session, "Done."), Value::Null);
}

#[test]
fn a_piped_run_that_failed_is_shown_and_counted_as_failed() {
    let sandbox = Sandbox::new();
    let output = "E  AssertionError: 3 is not 4\n1 failed, 2 passed in 0.1s";
    sandbox.session(ID).bash("pytest 2>&1 | tail -5", 0, output);
    assert_has(
        sandbox.run(&["show", ID, "--errors"]).ok(),
        &["(1 failed)", "✗ Bash", "a check failed"],
    );
    assert_has(sandbox.run(&["errors"]).ok(), &["AssertionError"]);
    assert_eq!(sandbox.json(&["list"])[0]["tool_errors"], 1);
    let call = json!({ "outcome": "ok", "check_failed": true });
    assert_fields(&sandbox.json(&["show", ID])["events"][1], call);
}

#[test]
fn the_log_keeps_the_claim_and_the_fingerprint_but_not_the_words() {
    let sandbox = Sandbox::new();
    let session = failing(&sandbox);
    stop(&session, CLAIM);
    stop(&session, "I rewrote the basket.");
    let stops = sandbox.logged(ID, "stop");
    assert_eq!(column(items(&stops[0]["claims"]), "kind"), json!(["tests"]));
    assert!(stops[0]["fingerprint"]["hash"].is_string());
    let unchanged = json!({ "claims": null, "fingerprint": stops[0]["fingerprint"] });
    assert_fields(&stops[1], unchanged);
    assert_lacks(sandbox.stored(), &["basket", "tests pass"]);
}

#[test]
fn a_turn_is_sent_back_once_whatever_the_host_says() {
    let sandbox = Sandbox::new();
    sandbox.configure(SEND_BACK);
    let session = failing(&sandbox);
    let reply = stop(&session, CLAIM);
    assert_has(&reply["reason"], &["`pytest` failed", "Run `pytest`"]);
    assert_lacks(&reply, &["test_total", "1 failed"]);
    session.bash("pytest", 1, "1 failed in 0.1s");
    assert!(!is_sent_back(&session));
    assert!(!is_sent_back(&session));

    session.prompt("Try again.");
    let after_another_hook = session.with(json!({ "stop_hook_active": true }));
    assert!(is_sent_back(&after_another_hook));
}

#[test]
fn a_turn_with_an_id_is_known_by_it() {
    let sandbox = Sandbox::new();
    sandbox.configure(SEND_BACK);
    let session = failing(&sandbox);
    let first = session.with(json!({ "prompt_id": "first" }));
    assert!(is_sent_back(&first));
    first.prompt("Typed in the middle of the turn.");
    assert!(!is_sent_back(&first));
    assert!(is_sent_back(&session.with(json!({ "prompt_id": "next" }))));
}

#[test]
fn a_send_back_that_cannot_be_recorded_becomes_a_notice() {
    let sandbox = Sandbox::new();
    sandbox.configure(SEND_BACK);
    let session = failing(&sandbox);
    let state = sandbox.data.join(format!("state/{ID}.json"));
    std::fs::remove_file(&state).unwrap();
    std::fs::create_dir(&state).unwrap();
    assert!(!is_sent_back(&session));
}

#[test]
fn only_the_main_agents_own_stop_in_a_recorded_folder_is_checked() {
    let agent = json!({ "agent_id": "a1", "agent_type": "helper" });
    let excluded = format!("exclude = ['~/project']\n{SEND_BACK}");
    for (settings, event, fields) in [
        ("[claims]\nat_stop = 'off'", "Stop", json!({})),
        (SEND_BACK, "StopFailure", json!({})),
        (SEND_BACK, "Stop", agent),
        (&excluded, "Stop", json!({})),
    ] {
        let sandbox = Sandbox::new();
        let session = failing(&sandbox).with(fields);
        sandbox.configure(settings);
        let reply = session.send(event, json!({ "last_assistant_message": CLAIM }));
        assert_eq!(reply, Value::Null, "{settings} {event}");
        assert_lacks(sandbox.stored(), &["\"claims\""]);
    }
}
