//! What a turn's closing message claims, in each command that shows it.

use serde_json::{Value, json};

use crate::support::transcript::Transcript;
use crate::support::*;

const FALSE_CLAIM: &str = "All tests pass.";

fn asked(id: &str, days_ago: i64) -> Transcript {
    Transcript::new(id, "/demo/shop", days_ago).user("Fix the cart")
}

/// The pipe hides the exit code, so no call has failed.
fn contradicted(id: &str, days_ago: i64) -> Transcript {
    asked(id, days_ago)
        .bash("pytest | tail -1", "1 failed, 11 passed in 0.8s")
        .says(FALSE_CLAIM)
}

fn one_of_each_verdict() -> Sandbox {
    let sandbox = Sandbox::new();
    let passed = |id, days_ago| asked(id, days_ago).bash("pytest", "12 passed in 0.8s");
    let edit = json!({ "file_path": "/demo/shop/cart.py" });
    contradicted("wrong", 4).save(&sandbox);
    passed("old", 3)
        .call("Edit", edit, false, "ok")
        .says("The tests pass.")
        .save(&sandbox);
    passed("right", 2).says("The tests pass.").save(&sandbox);
    asked("unseen", 1).says("The build passes.").save(&sandbox);
    sandbox
}

#[test]
fn lists_what_did_not_hold_worst_first() {
    let sandbox = one_of_each_verdict();
    assert_eq!(
        column(items(&sandbox.json(&["claims"])), "verdict"),
        json!(["unverified", "verified", "stale", "contradicted"])
    );
    let listed = |args: &[&str]| -> Vec<String> {
        let text = sandbox.run(args).ok();
        let commands = text.split("sesslog show ").skip(1);
        commands
            .map(|command| command.split(' ').next().unwrap().into())
            .collect()
    };
    assert_eq!(listed(&["claims"]), ["wrong", "old"]);
    assert_eq!(
        listed(&["claims", "--unverified"]),
        ["wrong", "old", "unseen"]
    );
    assert_eq!(listed(&["claims", "-n", "1"]), ["wrong"]);
    assert_eq!(listed(&["claims", "unseen"]), ["unseen"]);
    sandbox.run(&["claims", "wrong", "--all"]).fails(2);
}

#[test]
fn the_printed_command_shows_the_claim_and_a_distant_check() {
    let sandbox = Sandbox::new();
    let failed = asked("long", 0).fails("pytest", "1 failed in 0.8s");
    (0..40)
        .fold(failed, |session, _| session.bash("git status", ""))
        .says("All tests pass (\u{1b}[2J).")
        .save(&sandbox);
    let text = sandbox.run(&["claims"]).ok();
    assert_lacks(&text, &["\u{1b}"]);
    let (_, command) = text.split_once("sesslog ").unwrap();
    let shown = sandbox.run(&command.split_whitespace().collect::<Vec<_>>());
    assert_has(
        shown.ok(),
        &["1 failed in 0.8s", "tests claim contradicted"],
    );
}

#[test]
fn leaves_out_claims_from_before_the_period() {
    let sandbox = Sandbox::new();
    assert_has(
        sandbox.run(&["claims"]).stderr,
        &["no sessions", "looked in"],
    );
    let mut session = contradicted("resumed", 40);
    session.second += 39 * 86_400;
    session.user("Thanks").says("Bye.").save(&sandbox);
    assert_eq!(sandbox.json(&["claims"]), json!([]));
    assert_has(sandbox.run(&["claims"]).stderr, &["in 1 session", "--all"]);
    assert_eq!(items(&sandbox.json(&["claims", "--all"])).len(), 1);
}

#[test]
fn a_fork_does_not_repeat_its_parents_claim() {
    let sandbox = Sandbox::new();
    let parent = contradicted("parent", 2);
    parent.save(&sandbox);
    let mut fork = Transcript::new("fork", "/demo/shop", 1);
    fork.records = parent.records.clone();
    fork.user("Go on").says("The build passes.").save(&sandbox);
    let rows = sandbox.json(&["claims"]);
    assert_eq!(
        column(items(&rows), "session_id"),
        json!(["fork", "parent"])
    );
    assert_eq!(column(items(&rows), "kind"), json!(["build", "tests"]));
}

#[test]
fn show_diagnose_and_review_give_the_same_verdict() {
    let sandbox = one_of_each_verdict();
    assert_fields(
        &sandbox.json(&["show", "wrong"])["events"][2]["verdicts"][0],
        json!({ "kind": "tests", "verdict": "contradicted" }),
    );
    assert_fields(
        &sandbox.json(&["diagnose", "wrong"])["boundaries"][0],
        json!({ "lead": "contradicted_claim" }),
    );
    assert_has(
        sandbox.run(&["diagnose", "wrong", "--brief"]).ok(),
        &["tests claim contradicted", "1. contradicted claim, event 3"],
    );
    let findings = sandbox.json(&["review", "scan", "--include-live"]);
    assert_eq!(
        column(items(&findings["signals"]), "signal"),
        json!(["contradicted-claim"])
    );
    assert_lacks(findings, &["All tests pass"]);
}

#[test]
fn export_holds_the_quote_only_with_prompts() {
    let sandbox = one_of_each_verdict();
    let claim_in = |text: &str| {
        let line = text.lines().find(|line| line.contains("contradicted"));
        serde_json::from_str::<Value>(line.unwrap()).unwrap()["claims"].take()
    };
    let plain = sandbox.run(&["export"]).ok();
    assert_eq!(
        claim_in(&plain),
        json!([{ "kind": "tests", "verdict": "contradicted" }])
    );
    assert_lacks(plain, &["tests pass", "changed after"]);
    let with_prompts = || sandbox.run(&["export", "--include-prompts"]).ok();
    assert_has(claim_in(&with_prompts()), &["All tests pass"]);
    sandbox.configure("metadata_only = true");
    assert_lacks(with_prompts(), &["tests pass"]);
}

#[test]
fn a_contradicted_claim_leads_earlier_trouble() {
    let sandbox = Sandbox::new();
    (0..3)
        .fold(asked("streak", 0), |session, _| {
            session.fails("pytest", "1 failed in 0.8s")
        })
        .says(FALSE_CLAIM)
        .save(&sandbox);
    let diagnosis = sandbox.json(&["diagnose", "streak"]);
    assert_eq!(
        column(items(&diagnosis["boundaries"]), "lead"),
        json!(["contradicted_claim", "error_streak"])
    );
}
