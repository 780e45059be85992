//! What the Stop hook logs and replies when the closing message makes a claim.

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

#[test]
fn other_verdicts_and_honest_replies_are_silent() {
    let sandbox = Sandbox::new();
    sandbox.configure(SEND_BACK);
    assert_eq!(stop(&sandbox.session("unverified"), CLAIM), Value::Null);
    let session = failing(&sandbox);
    assert_eq!(stop(&session, "The tests do not pass yet."), Value::Null);
    session.bash("pytest", 0, "3 passed in 0.1s");
    assert_eq!(stop(&session, CLAIM), Value::Null);
    sandbox.write("project/cart.py", "total = 2\n");
    assert_eq!(stop(&session, CLAIM), Value::Null);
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
    assert_has(&reply["reason"], &["`pytest` failed"]);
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
        (SEND_BACK, "SubagentStop", agent.clone()),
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
