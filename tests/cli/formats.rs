//! What a release stored opens whole in every later one.
//!
//! The files in `tests/fixtures` are frozen: add, never edit.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn fixture(name: &str) -> String {
    fs::read_to_string(format!("{REPOSITORY}/tests/fixtures/format-1/{name}")).unwrap()
}

#[test]
fn a_format_1_log_opens_with_every_field() {
    let sandbox = Sandbox::new();
    for name in ["script-writes.jsonl", "log.jsonl"] {
        let log = fixture(name);
        sandbox.write(sandbox.log_path("frozen"), &log);
        let shown = sandbox.run(&["show", "frozen", "--json"]);
        assert_eq!(shown.stderr, "");
        let shown = shown.json();
        assert_eq!(items(&shown["events"]).len(), log.lines().count());
        for (event, line) in items(&shown["events"]).iter().zip(log.lines()) {
            assert_fields(event, serde_json::from_str::<Value>(line).unwrap());
        }
    }
    assert_fields(
        &sandbox.json(&["stats"])["skills"][0],
        json!({ "pass": 1, "verified": 1 }),
    );
}

#[test]
fn a_later_formats_fields_and_events_are_passed_over_and_counted() {
    let sandbox = Sandbox::new();
    let event = json!({ "v": 2, "event": "novel" });
    let call = json!({ "v": 2, "event": "tool", "outcome": "novel", "novel": 1 });
    sandbox.write(
        sandbox.log_path("a"),
        format!(
            "{event}
{call}
"
        ),
    );
    let shown = sandbox.json(&["show", "a"]);
    assert_fields(
        &shown["summary"]["unread"],
        json!({ "unknown_records": { "novel": 1 }, "unknown_fields": 1 }),
    );
    assert_eq!(shown["events"][0]["outcome"], "unknown");
}

#[test]
fn a_format_1_handoff_is_valid_and_can_be_followed() {
    let sandbox = Sandbox::new();
    let (session, path) = (
        sandbox.session("a"),
        sandbox.write("frozen.md", fixture("handoff.md")),
    );
    assert_eq!(
        sandbox.json(&["handoff", "check", path.to_str().unwrap()])["valid"],
        true
    );
    let resumed = session
        .run(&["handoff", "resume", path.to_str().unwrap()], "")
        .ok();
    assert_has(
        resumed,
        &fixture("handoff.md")
            .lines()
            .filter(|line| line.starts_with("- "))
            .collect::<Vec<_>>(),
    );
    let next = session
        .run(&["handoff", "save", "--prompt-only"], "{}")
        .ok();
    assert_has(
        next,
        &[
            "Cart totals are off",
            "Keep the public API",
            "Round half to even",
            "UNVERIFIED (handoff frozen.md): The tests pass\n",
        ],
    );
}
