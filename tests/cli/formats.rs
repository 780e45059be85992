//! What a release stored opens whole in every later one.
//!
//! The files in `tests/fixtures` are frozen: add, never edit. Commit 629cfff wrote `format-1`.
//! Commit f3d3a1c wrote `format-2`, which is named for its export cursor; its log is still format 1.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::*;

fn fixture(name: &str) -> String {
    fs::read_to_string(format!("{REPOSITORY}/tests/fixtures/{name}")).unwrap()
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// A sandbox with the frozen data folder. Its one session, `cart`, ran in `/srv/demo/shop`.
pub fn with_format_2_data() -> Sandbox {
    let sandbox = Sandbox::new();
    let frozen = Path::new(REPOSITORY).join("tests/fixtures/format-2/data");
    for entry in walkdir::WalkDir::new(&frozen) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let copy = sandbox.data.join(path.strip_prefix(&frozen).unwrap());
            sandbox.write(copy, fs::read(path).unwrap());
        }
    }
    sandbox
}

/// The hooks of the frozen session, which has started already.
fn frozen_session(sandbox: &Sandbox) -> Hooks<'_> {
    Hooks {
        sandbox,
        id: "cart",
        common: json!({ "session_id": "cart" }),
    }
}

/// The one file that a folder of the frozen data holds.
fn only_entry(folder: &Path) -> PathBuf {
    let mut entries = fs::read_dir(folder).unwrap();
    entries.next().unwrap().unwrap().path()
}

pub fn format_2_handoff(sandbox: &Sandbox) -> String {
    let path = only_entry(&only_entry(&sandbox.data.join("handoffs")));
    path.to_str().unwrap().into()
}

#[track_caller]
fn assert_shows_every_field(sandbox: &Sandbox, id: &str, log: &str) {
    let shown = sandbox.run(&["show", id, "--json"]);
    assert_eq!(shown.stderr, "");
    let shown = shown.json();
    assert_eq!(items(&shown["events"]).len(), log.lines().count());
    for (event, line) in items(&shown["events"]).iter().zip(log.lines()) {
        assert_fields(event, parse(line));
    }
}

#[test]
fn a_format_1_log_opens_with_every_field() {
    let sandbox = Sandbox::new();
    for name in ["script-writes.jsonl", "log.jsonl"] {
        let log = fixture(&format!("format-1/{name}"));
        sandbox.write(sandbox.log_path("frozen"), &log);
        assert_shows_every_field(&sandbox, "frozen", &log);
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
        sandbox.write("frozen.md", fixture("format-1/handoff.md")),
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
        &fixture("format-1/handoff.md")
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

#[test]
fn a_log_with_claims_and_fingerprints_opens_and_is_judged_as_it_was() {
    let sandbox = with_format_2_data();
    let log = fixture("format-2/data/sessions/cart.jsonl");
    assert_shows_every_field(&sandbox, "cart", &log);
    // The newest claim comes first.
    let claims = sandbox.json(&["claims", "cart"]);
    assert_eq!(
        column(items(&claims), "kind"),
        json!(["tests", "tests", "lint", "tests"])
    );
    assert_eq!(
        column(items(&claims), "verdict"),
        json!(["verified", "verified", "verified", "contradicted"])
    );
}

#[test]
fn a_format_2_cursor_opens_and_its_sessions_keep_their_ids() {
    let sandbox = with_format_2_data();
    // This session began under a format 1 cursor, so its ids are of the older kind.
    sandbox.write(sandbox.log_path("frozen"), fixture("format-1/log.jsonl"));
    let export = |flags: &str| {
        sandbox.write("project/cursor", fixture("format-2/export.cursor"));
        let line = format!("export --all --cursor cursor {flags}");
        sandbox.run(&line.split(' ').collect::<Vec<_>>()).ok()
    };
    let ids = |rows: &str| {
        let mut ids = Vec::from_iter(rows.lines().map(|row| parse(row)["event_id"].to_string()));
        ids.sort();
        ids
    };
    assert_eq!(export("--machine test --include-prompts"), "");
    // The cursor knows that it has sent fuller rows than these.
    assert_eq!(export("--machine test"), "");
    let released = fixture("format-1/export.jsonl") + &fixture("format-2/export.jsonl");
    assert_eq!(
        ids(&export("--machine other --include-prompts")),
        ids(&released)
    );
}

#[test]
fn a_stored_state_is_read_and_a_hook_keeps_all_of_it() {
    let sandbox = with_format_2_data();
    assert_fields(
        &sandbox.json(&["status"])[0],
        json!({ "session_id": "cart", "state": "needs_permission", "call": "git push" }),
    );
    let agent = json!({ "agent_id": "a2", "agent_type": "general" });
    frozen_session(&sandbox).send("SubagentStart", agent);
    let mut expected = parse(&fixture("format-2/data/state/cart.json"));
    expected["running_agents"] = json!(["a1", "a2"]);
    let mut state = parse(&fs::read_to_string(sandbox.data.join("state/cart.json")).unwrap());
    // The new agent is background work too.
    let background = state["activity"]["background"].as_array_mut().unwrap();
    background.retain(|task| task["task_id"] != "a2");
    assert_fields(&state, expected);
}

#[test]
fn a_stored_tree_has_the_same_fingerprint_and_names_what_changed_since() {
    let sandbox = with_format_2_data();
    sandbox.write("project/cart.py", "2\n");
    sandbox.write("project/tax.py", "1\n");
    sandbox
        .session("probe")
        .bash("pytest", 0, "3 passed in 0.1s");
    let probed = parse(&fs::read_to_string(sandbox.data.join("state/probe.trees")).unwrap());
    let mut trees = parse(&fixture("format-2/data/state/cart.trees"));
    assert_eq!(probed[0]["last"]["hash"], trees[0]["last"]["hash"]);

    // Only the tree's place differs from the frozen one's.
    trees[0]["key"] = probed[0]["key"].clone();
    trees[0]["last"]["root"] = probed[0]["last"]["root"].clone();
    sandbox.write(sandbox.data.join("state/cart.trees"), trees.to_string());
    sandbox.write("project/tax.py", "changed\n");
    sandbox.write("project/lint.out", "It took a check's output.\n");
    frozen_session(&sandbox).log("--skill debug --phase ship --status pass");
    let phase = sandbox.logged("cart", "phase").pop().unwrap();
    assert_eq!(phase["fingerprint"]["changed"], json!(["tax.py"]));
}

#[test]
fn a_stored_checkpoint_is_recalled_whole() {
    let sandbox = with_format_2_data();
    let reply = frozen_session(&sandbox).send("SessionStart", json!({ "source": "compact" }));
    assert_has(
        reply,
        &[
            "Open phases: debug/ship",
            "Fix the rounding in cart.py.",
            "Now push it.",
            "- turn 1: ",
        ],
    );
}

#[test]
fn a_stored_snapshot_gives_the_instructions_as_they_were() {
    let sandbox = with_format_2_data();
    let now = sandbox.write("project/CLAUDE.md", "Round half up.\n");
    let snapshot = only_entry(&sandbox.data.join("snapshots"));
    let mut listing = parse(&fs::read_to_string(&snapshot).unwrap());
    listing["files"][0]["path"] = json!(now);
    sandbox.write(snapshot, listing.to_string());
    let folder = json!({ "cwd": sandbox.project });
    frozen_session(&sandbox).with(folder).prompt("Go on.");
    assert_has(
        sandbox.json(&["diagnose", "cart"]),
        &["-Round half to even.", "+Round half up."],
    );
}

#[test]
fn a_stored_handoff_is_valid_and_resumed_whole() {
    let sandbox = with_format_2_data();
    let path = format_2_handoff(&sandbox);
    assert_eq!(sandbox.json(&["handoff", "check", &path])["valid"], true);
    assert_eq!(
        sandbox.json(&["handoff", "resume", &path])["handoff"],
        fs::read_to_string(&path).unwrap()
    );
}

#[test]
fn stored_findings_make_a_report() {
    let sandbox = with_format_2_data();
    sandbox
        .run(&["review", "report", "--out", "report.html"])
        .ok();
    assert_has(
        fs::read_to_string(sandbox.project.join("report.html")).unwrap(),
        &[
            "mypy: command not found",
            "uv run mypy",
            "A closing claim that the checks contradict",
            "debug",
        ],
    );
}

#[test]
fn a_stored_hook_error_reaches_the_doctor() {
    let sandbox = Sandbox::new();
    let mut error = parse(&fixture("format-2/data/hook-errors.log"));
    // The doctor reports only the last week's.
    error["ts"] = json!(jiff::Timestamp::now().to_string());
    sandbox.write(sandbox.data.join("hook-errors.log"), format!("{error}\n"));
    assert_has(sandbox.run(&["doctor"]).stdout, &["NovelEvent"]);
}
