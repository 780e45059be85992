//! What a handoff takes from the user's words: the goal and the rules.

use std::fs;

use serde_json::{Value, json};

use crate::support::transcript::Transcript;
use crate::support::*;

/// Returns the handoff's path and text.
fn save(session: &Hooks, notes: Value) -> (String, String) {
    let saved = session.run(&["handoff", "save", "--json"], &notes.to_string());
    assert_lacks(&saved.stderr, &["warning"]);
    let path = saved.json()["path"].as_str().unwrap().to_owned();
    let text = fs::read_to_string(&path).unwrap();
    (path, text)
}

fn goal(handoff: &str) -> Vec<&str> {
    let section = handoff.split("## Goal\n\n").nth(1).unwrap_or("");
    let lines = section.lines();
    lines.map_while(|line| line.strip_prefix("- ")).collect()
}

fn draft(transcript: Transcript) -> Value {
    let sandbox = Sandbox::new();
    transcript.save(&sandbox);
    sandbox.json(&["handoff", "draft", "a"])
}

fn edit(transcript: Transcript) -> Transcript {
    transcript.call("Edit", json!({ "file_path": "/p/a.py" }), false, "")
}

#[test]
fn the_goal_leads_with_the_work_in_hand_in_a_handoff_and_after_a_compaction() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    session.prompt("What does the mailer do?");
    for request in [
        "Add retries to the mailer",
        "error: connection refused",
        "continue",
    ] {
        session.prompt(request);
        session.edit();
    }
    for request in ["why three attempts?", "commit it", "write a handoff"] {
        session.prompt(request);
    }

    session.send("PreCompact", json!({}));
    let reply = session.send("SessionStart", json!({ "source": "compact" }));
    assert_has(
        reply["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .unwrap(),
        &[
            "Goal: \"Add retries to the mailer\"",
            "Opening request: \"What does the mailer do?\"",
        ],
    );
    assert_eq!(
        goal(&save(&session, json!({})).1),
        [
            "\"Add retries to the mailer\"",
            "Then: \"error: connection refused\"",
            "Then: \"continue\"",
            "Then: \"why three attempts?\"",
            "Then: \"commit it\"",
            "Opening request: \"What does the mailer do?\"",
        ]
    );
}

#[test]
fn an_accepted_plan_is_shown_with_the_request_that_led_to_it() {
    let planned = edit(Transcript::new("a", "/p", 0).user("Rename the mailer module"))
        .user("Why is the import so slow?")
        .says("Plan: read the rows in batches.")
        .user("Implement the plan.");
    assert_eq!(
        draft(edit(planned))["goal"],
        json!([
            "\"Why is the import so slow?\"",
            "Then: \"Implement the plan.\"",
            "In reply to the model's: \"Plan: read the rows in batches.\"",
            "Opening request: \"Rename the mailer module\"",
        ])
    );
}

#[test]
fn the_notes_goal_holds_along_the_chain_until_other_work_starts() {
    let sandbox = Sandbox::new();
    let first = sandbox.session("first");
    first.prompt("Add retries to the mailer");
    let opening = "Opening request: \"Add retries to the mailer\"";
    let restated = ["In the model's words: Retry bounced mail", opening];
    let (_, text) = save(&first, json!({ "goal": "Retry bounced mail" }));
    assert_eq!(goal(&text), restated);
    let (path, text) = save(&first, json!({}));
    assert_eq!(goal(&text), restated);

    let second = sandbox.session("second");
    second.prompt(&format!("Resume this: run `sesslog handoff resume {path}`"));
    second.run(&["handoff", "resume", &path], "").ok();
    second.edit();
    assert_eq!(goal(&save(&second, json!({})).1), restated);
    second.prompt("Now build the unsubscribe page");
    let lead = "\"Now build the unsubscribe page\"";
    assert_eq!(goal(&save(&second, json!({})).1), [lead, opening]);
    let retire = json!({ "retire": ["Add retries to the mailer"] });
    assert_eq!(goal(&save(&second, retire).1), [lead]);
    assert_eq!(goal(&save(&second, json!({})).1), [lead]);
}

#[test]
fn rules_come_from_what_the_user_typed_and_the_rest_is_left_to_the_model() {
    let page = "Never run two servers. A port is ignored unless it is free.\n".repeat(30);
    let refusal = "The user doesn't want to proceed with this tool use. The user said: \
                   don't install globally";
    let draft = draft(
        Transcript::new("a", "/p", 0)
            .user("Set up the server. British spelling throughout.")
            .call("Bash", json!({ "command": "npm i -g x" }), true, refusal)
            .user("why does it always restart")
            .user(format!("Is this page any use?\n\n{page}")),
    );
    assert_eq!(
        column(items(&draft["constraint_candidates"]), "quote"),
        json!(["don't install globally"])
    );
    assert_has(&draft["messages"][0]["text"], &["British spelling"]);
    assert_eq!(draft["messages"][1]["in_reply_to"], "npm i -g x");
}

#[test]
fn a_rule_is_shown_with_its_lifting_even_from_a_later_session() {
    let sandbox = Sandbox::new();
    let first = sandbox.session("first");
    first.prompt("Tidy the mailer. Don't push yet. Never edit the schema. Never log addresses.");
    first.prompt("Good, push it. You can rename the module too.");
    let (path, text) = save(&first, json!({}));
    let line = |text: &str, rule: &str| {
        let mut lines = text.lines();
        lines
            .find(|line| line.starts_with(rule))
            .unwrap()
            .to_owned()
    };
    assert_has(
        line(&text, "- \"Don't push yet."),
        &["possibly lifted in turn 2: \"Good, push it.\""],
    );
    assert_lacks(line(&text, "- \"Never edit"), &["lifted"]);

    let second = sandbox.session("second");
    second.run(&["handoff", "resume", &path], "").ok();
    second.prompt("Editing the schema is fine now.");
    let (_, text) = save(&second, json!({}));
    assert_has(line(&text, "- \"Never edit"), &["lifted", "is fine now"]);
    assert_lacks(line(&text, "- \"Never log"), &["lifted"]);
}

#[test]
fn a_small_late_message_does_not_take_the_lead_from_larger_work() {
    let large = "Move the invoices to the new tax tables";
    let lead_after = |request: &str, edits| {
        let mut transcript = Transcript::new("a", "/p", 0).user(large);
        transcript = (0..8).fold(transcript, |so_far, _| edit(so_far));
        transcript = transcript.says("Moved.").user(request);
        transcript = transcript.call("Bash", json!({ "command": "ls" }), false, "");
        transcript = (0..edits).fold(transcript, |so_far, _| edit(so_far));
        draft(transcript.says("Done."))["goal"][0].clone()
    };
    for (request, edits) in [
        ("print the folder sizes under vendor", 0),
        ("the region code is EU-7, put that in the sample config", 1),
        ("we should use decimals instead of floats", 3),
        ("can we speed it up?", 6),
        ("/smoke-test", 0),
        ("set the default in the tax tables to zero", 1),
        ("which rounding mode do refunds get?", 2),
    ] {
        let lead = lead_after(request, edits);
        assert_eq!(lead, format!("\"{large}\""), "{request}");
    }
    for (request, edits) in [
        ("Add a dark theme to the login page", 4),
        ("now port the receipts too", 5),
    ] {
        assert_eq!(lead_after(request, edits), format!("\"{request}\""));
    }
}

#[test]
fn the_draft_gives_every_message_with_what_it_led_to_in_pages() {
    let sandbox = Sandbox::new();
    let long = format!("Start {0} middle {0} end", "word ".repeat(2000));
    let start = edit(Transcript::new("a", "/p", 0).user(long)).says("Shall I go on?");
    let transcript = (0..150).fold(start.user("yes"), |all, n| {
        all.user(format!("Step {n}: {}", "more ".repeat(40)))
    });
    transcript.save(&sandbox);
    let draft = |args: &[&str]| sandbox.json(&[&["handoff", "draft", "a"], args].concat());

    let pages = draft(&[])["pages"].as_u64().unwrap();
    assert!(pages > 1);
    let pages = (1..=pages)
        .rev()
        .map(|n| draft(&["--page", &n.to_string()]));
    let messages: Vec<_> = pages
        .flat_map(|page| items(&page["messages"]).to_vec())
        .collect();
    assert_eq!(
        column(&messages, "turn"),
        json!((1..=152).collect::<Vec<_>>())
    );
    assert_fields(
        &messages[0],
        json!({ "cut": true, "led_to": "1 call; changed a.py", "reply": "Shall I go on?" }),
    );
    assert_has(&messages[0]["text"], &["Start", "end"]);
    assert_lacks(&messages[0]["text"], &["middle"]);
    assert_has(
        &draft(&["--message", "1"])["messages"][0]["text"],
        &["middle"],
    );
}

#[test]
fn cited_notes_replace_the_guesses_and_a_misquoted_rule_is_marked() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    session.prompt("Tidy the mailer. Don't look at the logs.");
    session.prompt("Add retries. British spelling, throughout! Never push.");
    let notes = json!({
        "goal": "[2] Retry bounced mail",
        "constraints": [
            "[2] british spelling throughout => in comments too",
            "[1] Never push", "[2] ever push", "[9] Use tabs",
        ],
    });
    let saved = session.run(&["handoff", "save", "--json"], &notes.to_string());
    assert_has(
        &saved.stderr,
        &["warning", "[1] Never push", "[9] Use tabs"],
    );
    let text = fs::read_to_string(saved.json()["path"].as_str().unwrap()).unwrap();
    assert_eq!(
        goal(&text)[..2],
        [
            "In the model's words: Retry bounced mail",
            "The user's request: \"Add retries. British spelling, throughout! Never push.\" (turn 2)",
        ]
    );
    assert_has(
        &text,
        &[
            "- \"british spelling throughout\" (turn 2) — the model adds: in comments too",
            "- UNVERIFIED (not in turn 1): Never push",
            "- UNVERIFIED (not in turn 2): ever push",
            "- UNVERIFIED (not in turn 9): Use tabs",
        ],
    );
    assert_lacks(&text, &["Possible constraints"]);

    let (_, text) = save(&session, json!({ "constraints": ["[2] Never push"] }));
    assert_has(&text, &["- \"Never push\" (turn 2)", "british spelling"]);
    assert_lacks(&text, &["UNVERIFIED"]);
}

#[test]
fn a_handoff_lists_open_phases_but_not_its_own_saving() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    session.prompt("Tidy the mailer");
    for skill in ["debug", "handoff"] {
        let log = [
            "log", "--skill", skill, "--phase", "save", "--status", "started",
        ];
        session.run(&log, "").ok();
    }
    let (_, text) = save(&session, json!({}));
    assert_has(&text, &["debug/save"]);
    assert_lacks(&text, &["handoff/save"]);
}

#[test]
fn a_retired_rule_stays_retired_until_the_user_says_it_again() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    session.prompt("Tidy the mailer. Never edit the schema. Never log addresses.");
    let rule = "- \"Never edit the schema.";
    save(&session, json!({ "retire": ["Never edit the schema."] }));
    let (_, text) = save(&session, json!({}));
    assert_lacks(&text, &[rule]);
    assert_has(&text, &["- \"Never log addresses."]);

    session.prompt("Never edit the schema.");
    assert_has(save(&session, json!({})).1, &[rule]);
}
