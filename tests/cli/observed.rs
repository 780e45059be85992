//! What `stats` shows of skills that log nothing, and its comparison of versions.

use serde_json::json;

use crate::support::transcript::Transcript;
use crate::support::*;

/// A session that uses one version of `debug` in a turn for each of these results.
fn use_skill(sandbox: &Sandbox, text: &str, days_ago: i64, results: &[bool]) {
    let mut session = Transcript::new(&format!("s{days_ago}"), "/project", days_ago);
    for &passes in results {
        session = session.skill("debug", "", text);
        session = if passes {
            session.bash("pytest", "1 passed in 0.1s")
        } else {
            session.fails("pytest", "1 failed in 0.1s")
        };
    }
    session.user("No, that's not it.").save(sandbox);
}

#[test]
fn a_skill_that_logs_nothing_is_observed_and_has_no_pass_rate() {
    let sandbox = Sandbox::new();
    use_skill(&sandbox, "Find the fault.", 1, &[true, true, false]);
    let stats = sandbox.json(&["stats"]);
    assert_eq!(stats["skills"], json!([]));
    let expected = json!({
        "skill": "debug", "uses": 3, "green": 2, "red": 1, "failed_calls": 1,
        "corrections": 1, "next_prompts": 3, "median_tokens": 10,
    });
    assert_fields(&stats["observed"][0], expected);
    let text = sandbox.run(&["stats"]).ok();
    assert_has(&text, &["Observed", "green 2, red 1"]);
    assert_lacks(&text, &["PASS RATE"]);
    let other = sandbox.json(&["stats", "--skill", "ship"]);
    assert_eq!(other["observed"], json!([]));
}

#[test]
fn a_skill_typed_in_a_log_has_its_turn_and_unknown_tokens() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    let typed = json!({ "command_name": "debug", "expansion_type": "slash_command" });
    session.send("UserPromptExpansion", typed);
    session.prompt("/debug the cart");
    session.bash("pytest", 0, "1 passed in 0.1s");
    let expected = json!({ "uses": 1, "green": 1, "next_prompts": 0, "median_tokens": null });
    assert_fields(&sandbox.json(&["stats"])["observed"][0], expected);
}

#[test]
fn the_latest_version_is_compared_with_the_one_before() {
    let cases: [(&[bool], &[bool], &str, &str); 5] = [
        (&[false; 5], &[true; 5], "better", "+100 points"),
        (&[true; 5], &[false; 5], "worse", "-100 points"),
        (&[false; 2], &[true; 2], "too_few_runs", "about 2 more runs"),
        (&[true], &[true], "too_few_runs", "would not settle it"),
        (&[], &[true], "nothing_to_compare", "No two versions"),
    ];
    for (before, after, answer, words) in cases {
        let sandbox = Sandbox::new();
        use_skill(&sandbox, "Find the fault.", 2, before);
        use_skill(&sandbox, "Reproduce it first.", 1, after);
        let args = ["stats", "--by", "version"];
        let expected = json!({ "basis": "observed", "answer": answer });
        assert_fields(&sandbox.json(&args)["comparisons"][0], expected);
        assert_has(sandbox.run(&args).ok(), &[words]);
    }
}

#[test]
fn logged_runs_decide_a_comparison_where_there_are_any() {
    let sandbox = Sandbox::new();
    use_skill(&sandbox, "Find the fault.", 1, &[true]);
    let session = sandbox.session("a");
    session.log("--skill debug --final-status fail");
    let stats = sandbox.json(&["stats", "--by", "version"]);
    let bases = column(items(&stats["comparisons"]), "basis");
    assert_eq!(bases, json!(["logged"]));
    assert_fields(&stats["skills"][0], json!({ "n": 1, "pass_rate": 0.0 }));
}
