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

/// The path and text of each diff in a session of any host.
pub fn diffs(sandbox: &Sandbox, id: &str) -> Value {
    let shown = sandbox.json(&["show", id, "--full"]);
    let steps = items(&shown["conversation"]).iter();
    let diffs = steps.filter_map(|step| step["diffs"].as_array()).flatten();
    diffs.map(|it| json!([it["path"], it["text"]])).collect()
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
        let (_, conversation) = shown.split_once("around.").unwrap();
        assert_eq!(conversation.matches("Long.").count(), 2000);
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
            &["Undone by the user", "Subagent: b2c3"],
        );
    }
}

#[test]
fn a_plan_that_is_put_up_for_approval_is_among_the_models_words() {
    let transcript = work().call("ExitPlanMode", json!({ "plan": "Round once." }), false, "");
    assert_has(show(&saved(&transcript), PAGES[0]), &["Round once."]);
}

fn edit(transcript: Transcript, path: &str, old: &str, new: &str) -> Transcript {
    let input = json!({ "file_path": path, "old_string": old, "new_string": new });
    transcript.call("Edit", input, false, "")
}

/// Gives the last call the result that the client keeps beside what the model saw.
fn with_result(mut transcript: Transcript, result: Value) -> Transcript {
    transcript.records.last_mut().unwrap()["toolUseResult"] = result;
    transcript
}

fn assert_in_order(page: &str, texts: &[&str]) {
    let mut rest = page;
    for text in texts {
        rest = rest
            .split_once(text)
            .unwrap_or_else(|| panic!("{text}\n{page}"))
            .1;
    }
}

#[test]
fn an_edit_is_a_masked_diff_under_full_and_search_finds_it() {
    let token = format!("ghp_{}", "Zq7Xk2".repeat(6));
    let new = format!("same\nrounded_once\n{token}");
    let transcript = edit(work(), "/p/cart.py", "same\nfloored", &new);
    let whole = json!({ "file_path": "/p/tax.py", "content": "around_it\nnew_rate" });
    let hunks = json!([{ "newStart": 7, "lines": [" around_it", "-old_rate", "+new_rate"] }]);
    let transcript = transcript.call("Write", whole, false, "");
    let refused = json!({ "file_path": "/p/a.py", "content": "never_written" });
    let transcript = with_result(transcript, json!({ "structuredPatch": hunks }));
    let sandbox = saved(&transcript.call("Write", refused, true, "File has not been read yet"));
    for shown in in_every_format(&sandbox) {
        assert_has(
            &shown,
            &["-floored", "+rounded_once", "+2 −1", "line 7", "-old_rate"],
        );
        assert_lacks(&shown, &["Zq7X", "+same", "+around_it", "never_written"]);
    }
    for flags in PAGES {
        assert_lacks(show(&sandbox, flags), &["floored", "rounded_once"]);
    }
    let found = |word| column(items(&sandbox.json(&["search", word])), "field");
    assert_eq!(found("rounded_once"), json!(["edit"]));
    assert_eq!(found("old_rate"), json!(["edit"]));
    assert_lacks(sandbox.run(&["search", "Zq7Xk2"]).stdout, &["cart"]);

    for setting in ["metadata_only = true", "exclude = ['/p/cart.py']"] {
        sandbox.configure(setting);
        assert_lacks(
            in_every_format(&sandbox).concat(),
            &["floored", "rounded_once"],
        );
        assert_lacks(sandbox.run(&["search", "floored"]).stdout, &["edit"]);
    }
}

#[test]
fn a_page_opens_with_the_outcome_and_a_past_verdict_stays_in_its_moment() {
    let transcript = edit(work().user("Mend it"), "/p/cart.py", "a", "b")
        .bash("echo x > /tmp/try.py", "")
        .bash("pytest | tail -20", "3 passed in 0.1s")
        .bash("git commit -am 'Round once'", "[main 1a2b3c4] Round once")
        .bash(
            "gh pr create --title Cents",
            "https://github.com/a/b/pull/7",
        );
    let sandbox = saved(&transcript);
    for flags in PAGES {
        let page = show(&sandbox, flags);
        let page = page.rsplit("</style>").next().unwrap();
        let outcome = [
            "Asked",
            "Fix the cart",
            "tests passed",
            "#n9",
            "not run: build, lint",
        ];
        let left = [
            "cart.py",
            "#n7",
            "1a2b3c4",
            "Round once",
            "opened",
            "/a/b/pull/7",
        ];
        let verdict = [
            "tests claim contradicted",
            "All tests pass",
            "not passed by then",
            "#n4",
        ];
        assert_in_order(
            page,
            &[&outcome[..], &left, &["id=\"n4\""], &verdict].concat(),
        );
        assert_lacks(page.split("Commits").next().unwrap(), &["try.py"]);
        assert_lacks(page, &["(uncut)"]);
    }
    let page = show(&sandbox, PAGES[1]);
    for n in 1..=items(&sandbox.json(&["show", "a"])["events"]).len() {
        assert_eq!(page.matches(&format!("id=\"n{n}\"")).count(), 1, "{n}");
    }
    let part = show(&sandbox, &["--format", "html", "--errors"]);
    assert_lacks(part, &["Round once", "href=\"#n9\""]);
}

#[test]
fn a_subagent_is_named_by_its_task_and_follows_its_call() {
    let mut transcript = work();
    for agent in ["a1", "a2"] {
        transcript = (transcript.with(json!({ "isSidechain": true, "agentId": agent })))
            .user("Look")
            .says(&format!("Report of {agent}"));
    }
    transcript = transcript.with(json!({ "isSidechain": false, "agentId": null }));
    for (agent, task) in [("a2", "Find taxes"), ("a1", "Find fees")] {
        let called = transcript.call("Agent", json!({ "description": task }), false, "");
        transcript = with_result(called, json!({ "agentId": agent }));
    }
    let sandbox = saved(&transcript);
    for flags in PAGES {
        let first = ["Find taxes", "Subagent: Find taxes", "Report of a2"];
        let second = ["Find fees", "Subagent: Find fees", "Report of a1"];
        assert_in_order(&show(&sandbox, flags), &[first, second].concat());
    }
}

#[test]
fn a_commit_in_a_rewound_turn_still_stands() {
    let transcript = work().user("Commit");
    let kept = transcript.records.len() - 2;
    let mut transcript = transcript
        .bash("git commit -am Red", "[main 1a2b3c4] Red")
        .user("Try blue");
    transcript.records[kept + 4]["parentUuid"] = transcript.records[kept]["uuid"].clone();
    let sandbox = saved(&transcript);
    for flags in [&[][..], &["--full"]] {
        let shown = show(&sandbox, flags);
        let undone = shown.lines().filter(|line| line.contains("undone"));
        assert_lacks(undone.collect::<String>(), &["git commit"]);
        assert_has(&shown, &["undone", "git commit"]);
    }
    assert_in_order(
        &show(&sandbox, PAGES[0]),
        &["Commits", "1a2b3c4", "Rewound"],
    );
}
