//! Pass rates and the gate on them: corrections, evidence and versions.

use serde_json::{Value, json};

use crate::support::*;

const PASS: &str = "--skill debug --final-status pass";
const FAIL: &str = "--skill debug --final-status fail";

fn gate(sandbox: &Sandbox, flags: &str) -> Ran {
    let args = ["check", "--min-pass-rate"]
        .into_iter()
        .chain(flags.split(' '));
    sandbox.run(&args.collect::<Vec<_>>())
}

/// One run each that is verified, unverified, failed and contradicted, and one that stopped.
fn mixed_runs() -> Sandbox {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    session.bash("pytest", 0, "1 passed in 0.1s");
    assert_eq!(session.log(PASS), "verified");
    assert_eq!(session.log(PASS), "unverified");
    session.log(FAIL);
    session.log("--skill debug --final-status stopped");
    session.bash("pytest", 1, "1 failed in 0.1s");
    assert_eq!(session.log(PASS), "contradicted");
    sandbox
}

#[test]
fn a_corrected_pass_is_one_failure_in_stats_and_in_an_export() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    session.bash("pytest", 1, "1 failed in 0.1s");
    let pass = format!("{PASS} --phase verify --status pass");
    assert_eq!(session.log(&pass), "contradicted");
    let export = || -> Vec<Value> {
        let rows = sandbox
            .run(&["export", "--format", "jsonl", "--cursor", "../cursor"])
            .ok();
        let phases = rows.lines().filter(|row| row.contains("final_status"));
        phases
            .map(|row| serde_json::from_str(row).unwrap())
            .collect()
    };
    let first = export();
    assert_eq!(session.log(&pass), "contradicted");
    // A correction need not name the skill again.
    session.log("--phase verify --status fail --final-status fail");

    let stats = sandbox.json(&["stats"]);
    let one_failure = json!({ "runs": 1, "pass": 0, "fail": 1, "contradicted": 0 });
    assert_eq!(items(&stats["skills"]).len(), 1);
    assert_fields(&stats["skills"][0], one_failure.clone());
    assert_fields(&stats["skills"][0]["phases"][0], one_failure);

    let shown = sandbox.json(&["show", "a"]);
    let phases = items(&shown["events"])
        .iter()
        .filter(|event| event["event"] == "phase");
    assert_eq!(
        column(phases, "evidence"),
        json!(["contradicted", "contradicted", null])
    );

    // The row that was already sent goes out again, to replace itself.
    let rows = export();
    assert_eq!(column(&rows, "corrected"), json!([true, true, null]));
    assert_eq!(rows[0]["event_id"], first[0]["event_id"]);
}

#[test]
fn stats_gives_the_verified_rate_beside_the_claimed_one() {
    let sandbox = mixed_runs();
    let expected = json!({
        "n": 4, "pass_rate": 0.75, "verified_rate": 0.25, "verified_interval": [0.0456, 0.6994],
    });
    assert_fields(&sandbox.json(&["stats"])["skills"][0], expected);
    assert_has(
        sandbox.run(&["stats"]).ok(),
        &["VERIFIED RATE", "75%", "25%"],
    );
}

#[test]
fn the_gate_can_require_evidence_and_otherwise_notes_contradictions() {
    let sandbox = mixed_runs();
    assert_has(
        gate(&sandbox, "0.75").ok(),
        &["note: debug has contradicted passes (1 of 3)"],
    );
    assert_lacks(gate(&sandbox, "0.25 --require-evidence").ok(), &["note:"]);
    assert_has(
        gate(&sandbox, "0.26 --require-evidence").fails(1),
        &["verified pass in 1 of 4", "contradicted 1, unverified 1"],
    );
}

#[test]
fn the_gate_can_count_the_latest_version_alone() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    let run_version = |text: &str, flags| {
        sandbox.write(".claude/skills/debug/SKILL.md", text);
        let load = json!({ "expansion_type": "slash_command", "command_name": "debug" });
        session.send("UserPromptExpansion", load);
        session.log(flags);
    };
    run_version("Old.", FAIL);
    run_version("New.", PASS);
    gate(&sandbox, "1").fails(1);
    gate(&sandbox, "1 --latest-version").ok();
    gate(&sandbox, "1 --latest-version --require-evidence").fails(1);

    // A version that is brought back is the latest again.
    run_version("Old.", PASS);
    assert_has(
        gate(&sandbox, "1 --latest-version").fails(1),
        &["debug [", "passed 1 of 2"],
    );

    run_version("Newest.", "--skill debug --final-status stopped");
    assert_has(
        gate(&sandbox, "0.1 --latest-version").fails(1),
        &["it has no rate"],
    );
}

#[test]
fn a_skill_with_no_version_does_not_escape_the_gate() {
    assert_has(
        gate(&mixed_runs(), "1 --latest-version").fails(1),
        &["passed 3 of 4", "debug has no recorded version"],
    );
}

#[test]
fn a_flag_that_refines_the_minimum_needs_one() {
    for flag in ["--require-evidence", "--latest-version"] {
        assert_has(
            Sandbox::new().run(&["check", flag]).fails(2),
            &["required", "--min-pass-rate"],
        );
    }
}

#[test]
fn a_version_covers_the_description_and_the_bundled_files_but_not_what_they_leave_behind() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("s");
    let versions_after = |file: &str, text: &str| {
        sandbox.write(format!(".claude/skills/debug/{file}"), text);
        session.prompt("Debug it");
        session.send("PostToolUse", call("Skill", json!({ "skill": "debug" })));
        items(&sandbox.json(&["stats", "--by", "version"])["observed"]).len()
    };
    assert_eq!(
        versions_after("SKILL.md", "---\ndescription: a\n---\nFix it."),
        1
    );
    assert_eq!(
        versions_after("SKILL.md", "---\r\ndescription: a\r\n---\r\nFix it."),
        1
    );
    assert_eq!(
        versions_after("SKILL.md", "---\ndescription: b\n---\nFix it."),
        2
    );
    assert_eq!(versions_after("scripts/run.py", "print(1)"), 3);
    assert_eq!(versions_after("scripts/__pycache__/run.pyc", "x"), 3);
    assert_eq!(versions_after("scripts/run.py", "print(2)"), 4);
}

#[test]
fn a_change_to_the_instructions_is_compared_before_and_after() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/CLAUDE.md", "Be brief.");
    for (number, id) in ["a", "b", "c", "d", "e", "f", "g", "h"]
        .into_iter()
        .enumerate()
    {
        let is_later = number >= 4;
        sandbox.write(
            "project/CLAUDE.md",
            if is_later { "Run the tests." } else { "Hurry." },
        );
        let session = sandbox.session(id);
        session.prompt("Fix the cart");
        session.bash("pytest", i32::from(!is_later), "");
        session.send("Stop", json!({}));
    }
    let report = sandbox.json(&["stats", "--by", "version"])["instructions"].take();
    assert_eq!(
        column(items(&report["comparisons"]), "answer"),
        json!(["better"])
    );
    let text = sandbox.run(&["stats", "--by", "version"]).ok();
    assert_has(
        text,
        &["CLAUDE.md (observed): the latest version is better"],
    );
}
