//! `show --full` and the pages that `show --format` writes.

use serde_json::{Value, json};

use crate::support::transcript::Transcript;
use crate::support::*;

const PAGES: [&[&str]; 2] = [&["--format", "markdown"], &["--format", "html"]];

fn work() -> Transcript {
    Transcript::new("a", "/p", 1)
        .user("Fix the cart")
        .says("First I **look** around.")
        .call(
            "Read",
            json!({ "file_path": "/p/cart.py" }),
            false,
            "inside_the_file",
        )
        .bash("cat notes.txt", "printed_notes")
        .fails("pytest", "1 failed, 2 passed in 0.1s")
        .says(&format!(
            "{} Closing words. All tests pass.",
            "Long. ".repeat(2000)
        ))
}

fn saved(transcript: &Transcript) -> Sandbox {
    let sandbox = Sandbox::new();
    transcript.save(&sandbox);
    sandbox
}

fn show(sandbox: &Sandbox, flags: &[&str]) -> String {
    sandbox.run(&[&["show", "a"], flags].concat()).ok()
}

fn in_every_format(sandbox: &Sandbox) -> [String; 3] {
    ["text", "markdown", "html"].map(|format| show(sandbox, &["--full", "--format", format]))
}

fn steps(sandbox: &Sandbox, flags: &[&str]) -> Value {
    let shown = sandbox.json(&[&["show", "a", "--full"], flags].concat());
    column(items(&shown["conversation"]), "step")
}

#[test]
fn messages_stand_between_the_events_and_change_none_of_them() {
    let sandbox = saved(&work());
    assert_eq!(
        steps(&sandbox, &[]),
        json!(["user", "model", "call", "call", "call", "model", "verdict"])
    );
    assert_eq!(steps(&sandbox, &["--errors"]), json!(["call"]));
    let (short, full) = (
        sandbox.json(&["show", "a"]),
        sandbox.json(&["show", "last", "--full"]),
    );
    assert_eq!(short["events"], full["events"]);
    assert_eq!(short["summary"], full["summary"]);
    assert_eq!(full["conversation"][1]["text"], "First I **look** around.");
}

#[test]
fn every_format_has_the_whole_reply_and_its_verdict_but_no_file_that_a_tool_read() {
    for shown in in_every_format(&saved(&work())) {
        assert_has(
            &shown,
            &[
                "around.",
                "Closing",
                "printed_notes",
                "tests claim contradicted",
            ],
        );
        assert_eq!(shown.matches("Long.").count(), 2000);
        assert_lacks(&shown, &["inside_the_file"]);
    }
}

#[test]
fn text_fits_80_columns() {
    let wide = format!("{} {}", "x".repeat(200), "語".repeat(90));
    let shown = show(&saved(&work().user(&*wide).bash(&wide, &wide)), &["--full"]);
    for line in shown
        .lines()
        .filter(|line| !line.starts_with("transcript:"))
    {
        assert!(
            line.chars().count() + line.matches('語').count() <= 80,
            "{line}"
        );
    }
    assert_eq!(shown.matches('語').count(), 270);
}

#[test]
fn a_page_has_only_errors_and_results_unless_it_is_full() {
    let sandbox = saved(&work());
    for flags in PAGES {
        let page = show(&sandbox, flags);
        assert_has(&page, &["1 failed, 2 passed", "Closing words"]);
        assert_lacks(&page, &["printed_notes", sandbox.home.to_str().unwrap()]);
    }
    assert_has(show(&sandbox, PAGES[1]), &["<strong>look</strong>"]);
    let refused = sandbox.run(&["show", "a", "--format", "html", "--json"]);
    assert_has(refused.fails(1), &["leave out --format"]);
}

#[test]
fn long_output_is_masked_before_its_middle_goes() {
    let token = format!("ghp_{}", "Zq7Xk2".repeat(6));
    let output = format!("first {}last", format!("{token} ").repeat(600));
    let sandbox = saved(&work().says(&format!("Use {token}")).bash("env", &output));
    for shown in in_every_format(&sandbox) {
        assert_has(&shown, &["first", "[…]", "last"]);
        assert_lacks(&shown, &["Zq7X", "Xk2"]);
    }
}

#[test]
fn nothing_from_an_excluded_folder_is_shown() {
    let transcript = work()
        .bash("cat private/plan", "hidden_output")
        .bash("grep -r x .", "/p/private/plan\nhidden_match")
        .says("Kept line.\nIn /p/private/plan is hidden_line.")
        .with(json!({ "cwd": "/p/private" }))
        .says("hidden_words");
    let sandbox = saved(&transcript);
    sandbox.configure("exclude = ['/p/private']");
    for shown in in_every_format(&sandbox) {
        assert_has(&shown, &["Kept line.", "grep -r x"]);
        assert_lacks(&shown, &["hidden_", "private"]);
    }
}

#[test]
fn metadata_only_leaves_a_page_with_outcomes_and_verdicts() {
    let sandbox = saved(&work());
    sandbox.configure("metadata_only = true");
    let [text, pages @ ..] = in_every_format(&sandbox);
    assert_lacks(text, &["around.", "printed_notes"]);
    for page in pages {
        assert_has(&page, &["Bash", "exit 1", "contradicted"]);
        assert_lacks(&page, &["cart", "around", "notes.txt", "pytest", "Long."]);
    }
}

#[test]
fn a_subagent_and_an_undone_turn_are_marked() {
    let mut transcript = work().user("Try red").says("Made it red.").user("Try blue");
    let kept = transcript.records.len() - 4;
    transcript.records[kept + 3]["parentUuid"] = transcript.records[kept]["uuid"].clone();
    let transcript = transcript
        .with(json!({ "isSidechain": true, "agentId": "a1b2c3" }))
        .user("Look for blue")
        .says("Found blue.");
    let sandbox = saved(&transcript);
    let shown = sandbox.json(&["show", "a", "--full"]);
    let said = |text: &str| {
        let mut steps = items(&shown["conversation"]).iter();
        steps.find(|step| step["text"] == text).unwrap()
    };
    assert_fields(said("Made it red."), json!({ "undone": true }));
    assert_fields(
        said("Found blue."),
        json!({ "undone": false, "agent_id": "a1b2c3" }),
    );
    assert_eq!(
        steps(&sandbox, &["--agent", "c3"]),
        json!(["note", "model"])
    );
    for flags in PAGES {
        assert_has(
            show(&sandbox, flags),
            &["Undone by the user", "Subagent b2c3"],
        );
    }
}

#[test]
fn a_plan_that_is_put_up_for_approval_is_among_the_models_words() {
    let transcript = work().call("ExitPlanMode", json!({ "plan": "Round once." }), false, "");
    assert_has(show(&saved(&transcript), PAGES[0]), &["Round once."]);
}
