//! The context guard.

use serde_json::{Value, json};

use crate::support::transcript::Transcript;
use crate::support::*;

fn grow(sandbox: &Sandbox, transcript: Transcript, tokens: u64) -> Transcript {
    let grown = transcript.reply(json!({ "type": "text", "text": "x" }), tokens);
    grown.save(sandbox);
    grown
}

fn watched(sandbox: &Sandbox) -> (Hooks<'_>, Transcript) {
    let transcript = Transcript::new("a", "/p", 0);
    let fields = json!({
        "transcript_path": transcript.save(sandbox),
        "context_window": { "context_window_size": 200_000 },
    });
    (sandbox.session("a").with(fields), transcript)
}

#[test]
fn it_speaks_once_for_each_move_into_a_worse_zone() {
    let sandbox = Sandbox::new();
    let (session, mut transcript) = watched(&sandbox);
    for (tokens, zone, speaks) in [
        (50_000, "smart", false),
        (120_000, "acceptable", true),
        (130_000, "acceptable", false),
        (900_000, "unknown", false),
        (170_000, "dumb", true),
    ] {
        transcript = grow(&sandbox, transcript, tokens);
        assert_eq!(session.with(json!({ "agent_id": "x" })).edit(), Value::Null);
        let reply = session.edit();
        assert_eq!(reply["systemMessage"].is_string(), speaks, "{tokens}");
        assert_lacks(&reply["hookSpecificOutput"], &["/clear"]);
        assert_eq!(
            sandbox.json(&["zone", "a"]),
            json!({ "zone": zone, "tokens": tokens, "window": 200_000, "compacted": false })
        );
    }

    session.send("PostCompact", json!({ "agent_id": "x" }));
    assert_fields(
        &sandbox.json(&["zone", "a"]),
        json!({ "zone": "dumb", "compacted": false }),
    );
    // The boundary is not in the transcript yet, so its last figure is from before.
    session.send("PostCompact", json!({}));
    assert_eq!(session.edit(), Value::Null);
    assert_fields(
        &sandbox.json(&["zone", "a"]),
        json!({ "zone": "unknown", "compacted": true }),
    );
    grow(&sandbox, transcript, 120_000);
    assert_has(session.edit(), &["acceptable"]);
}

#[test]
fn blocking_counts_parallel_calls_exactly_and_fails_open() {
    let sandbox = Sandbox::new();
    let (session, transcript) = watched(&sandbox);
    grow(&sandbox, transcript, 190_000);
    let denied = |tool| {
        let reply = session.send("PreToolUse", call(tool, json!({})));
        reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    };
    assert!(!(0..21).any(|_| denied("Write")), "blocking is opt-in");

    sandbox.configure("guard.block = true");
    let results = std::thread::scope(|scope| {
        [(); 30]
            .map(|()| scope.spawn(|| denied("Edit")))
            .map(|call| call.join().unwrap())
    });
    assert_eq!(results.iter().filter(|denied| **denied).count(), 10);
    assert_eq!(
        ["Agent", "NotebookEdit", "Read", "Bash", "Skill"].map(denied),
        [true, true, false, false, false]
    );
    std::fs::remove_dir_all(sandbox.home.join(".claude")).unwrap();
    assert!(!denied("Write"));
}

#[test]
fn it_counts_against_the_window_at_which_the_host_compacts() {
    let sandbox = Sandbox::new();
    let (session, mut transcript) = watched(&sandbox);
    let session = session.with(json!({ "context_window": { "context_window_size": 1_000_000 } }));
    for (tokens, zone, window) in [
        (180_000, "smart", 400_000),
        (210_000, "acceptable", 400_000),
        (310_000, "dumb", 400_000),
        (450_000, "dumb", 1_000_000),
    ] {
        transcript = grow(&sandbox, transcript, tokens);
        session.edit();
        assert_fields(
            &sandbox.json(&["zone", "a"]),
            json!({ "zone": zone, "window": window }),
        );
    }
    sandbox.configure("guard.compacts_at = 500000");
    assert_fields(
        &sandbox.json(&["zone", "a"]),
        json!({ "window": 500_000, "model_window": 1_000_000 }),
    );
}

#[test]
fn a_compacted_session_is_acceptable_at_best_and_gets_no_warning_for_that() {
    let sandbox = Sandbox::new();
    let (session, transcript) = watched(&sandbox);
    session.send("PostCompact", json!({}));
    grow(&sandbox, transcript, 20_000);
    assert_eq!(session.edit(), Value::Null);
    assert_has(
        sandbox.run(&["zone", "a"]).ok(),
        &["acceptable: 20", "compacted"],
    );
}
