//! Gap reports and diagnosis.

use std::fs;

use serde_json::{Value, json};

use crate::support::transcript::Transcript;
use crate::support::*;

fn states(report: &Value) -> Value {
    column(report["fields"].as_object().unwrap().values(), "state")
}

#[test]
fn a_stub_is_present_only_where_it_can_be_quoted() {
    let sandbox = Sandbox::new();
    let assess = |stub: &str| {
        run(
            sandbox
                .command(SESSLOG)
                .args(["gaps", "--stub", "-", "--json"]),
            stub,
        )
        .json()
    };
    let vague = assess("User asked for help with auth. Agent used some tools. Seemed fine.");
    assert_eq!(
        (&vague["decision"], states(&vague)),
        (
            &json!("STOP_AND_REQUEST"),
            json!(["VAGUE", "VAGUE", "VAGUE", "MISSING"])
        )
    );
    assert_has(
        &vague["questions"],
        &["goal", "tools", "outcome", "error text", "(user-only)"],
    );
    assert_eq!(
        states(&assess("")),
        json!(["MISSING", "MISSING", "MISSING", "MISSING"])
    );
    for stub in [
        "Goal: fix the login redirect\r\n\
         Ran `pytest`, which raised KeyError. After the edit: 12 passed.",
        r#"{"goal": "fix the \"login\" redirect", "tools": ["Bash"],
            "outcome": "exit code 0", "errors": "no errors"}"#,
    ] {
        let report = assess(stub);
        assert_eq!(
            states(&report),
            json!(["PRESENT", "PRESENT", "PRESENT", "PRESENT"]),
            "{stub}"
        );
        assert!(
            report["fields"]
                .as_object()
                .unwrap()
                .values()
                .all(|field| stub.contains(field["evidence"]["quote"].as_str().unwrap()))
        );
    }
}

#[test]
fn an_outcome_rests_on_what_ran_on_the_final_files() {
    let sandbox = Sandbox::new();
    let start = |id| Transcript::new(id, "/p", 1).user("Fix the login redirect");
    let edit = |work: Transcript| work.call("Edit", json!({ "file_path": "a.py" }), false, "");
    let gaps = |id, intent| sandbox.json(&["gaps", id, "--intent", intent]);

    let failed_once = |id| edit(start(id).fails("npm run test:e2e", "1 failed"));
    failed_once("suite")
        .bash("pytest", "9 passed in 0.1s")
        .save(&sandbox);
    assert_eq!(gaps("suite", "score")["decision"], "PROCEED");
    assert_has(
        &gaps("suite", "package")["reasons"],
        &["not run again", "test:e2e"],
    );
    failed_once("part")
        .bash("pytest a_test.py", "1 passed in 0.1s")
        .save(&sandbox);
    assert_eq!(gaps("part", "score")["decision"], "STOP_AND_REQUEST");

    let hooks = "[COMPLETED] Running tasks for staged files...";
    edit(start("hooks"))
        .bash("git commit -m a", hooks)
        .save(&sandbox);
    assert_has(
        gaps("hooks", "score"),
        &["STOP_AND_REQUEST", "Only a commit's hooks"],
    );

    start("read")
        .bash("cat a.py", "")
        .says("It is fine.")
        .save(&sandbox);
    assert_has(
        &gaps("read", "score")["questions"],
        &["No change to code is recorded"],
    );
}

#[test]
fn only_a_check_after_the_last_edit_is_an_outcome() {
    let sandbox = Sandbox::new();
    let work = |id| {
        Transcript::new(id, "/p", 1)
            .user("Fix the login redirect")
            .bash("pytest", "")
            .call("Edit", json!({ "file_path": "a.py" }), false, "")
    };
    work("tested")
        .bash("pytest", "")
        .says("Done.")
        .save(&sandbox);
    work("untested").says("Done, tests pass.").save(&sandbox);
    work("failing").fails("pytest", "1 failed").save(&sandbox);
    sandbox.write(
        ".claude/projects/p/cut.jsonl",
        work("cut").bash("pytest", "").text() + "{\"type\":\"assi",
    );
    sandbox.write(".claude/projects/p/empty.jsonl", "");
    let proceeds = |id| {
        ["summarize", "score", "package", "debug"]
            .map(|intent| sandbox.json(&["gaps", id, "--intent", intent])["decision"] == "PROCEED")
    };
    assert_eq!(proceeds("tested"), [true; 4]);
    assert_eq!(proceeds("untested"), [true, false, false, true]);
    assert_eq!(proceeds("failing"), [true, true, false, true]);
    assert_eq!(proceeds("cut"), [true, false, false, false]);
    assert_eq!(
        states(&sandbox.json(&["gaps", "empty"])),
        json!(["MISSING", "MISSING", "MISSING", "MISSING"])
    );
    assert_has(
        sandbox.run(&["gaps", "untested", "--intent", "score"]).ok(),
        &[
            "## Outcome gaps",
            "stale: `a.py` changed",
            "## Critical unknowns",
        ],
    );
}

#[test]
fn later_symptoms_fold_under_the_first_lead() {
    let sandbox = Sandbox::new();
    let start = Transcript::new("a", "/p", 1)
        .user("Fix the build")
        .bash("git pull", "")
        .with(json!({ "cwd": "/q" }));
    let stuck = (0..3)
        .fold(start, |all, _| all.fails("make", "error: no rule"))
        .user("[Request interrupted by user]")
        .user("Wrong. Stop.");
    stuck
        .bash("make", "")
        .user("Now tidy the docs")
        .bash("rm -r docs", "")
        .user("No, not like that")
        .save(&sandbox);
    let diagnosis = sandbox.json(&["diagnose", "a"]);
    let boundaries = items(&diagnosis["boundaries"]);
    assert_eq!(
        column(boundaries, "lead"),
        json!(["error_streak", "before_correction"])
    );
    assert_eq!(
        (
            &boundaries[0]["at"]["event"],
            &boundaries[0]["last_sound_step"]["event"]
        ),
        (&json!(3), &json!(2))
    );
    assert_eq!(
        column(items(&boundaries[0]["symptoms"]), "event"),
        json!([4, 5, 6, 7])
    );
    assert_eq!(
        diagnosis["timeline"][2]["marks"],
        json!(["directory: /p → /q"])
    );
    assert_eq!(
        diagnosis["fork_command"],
        "claude --resume a --fork-session"
    );
}

#[test]
fn changes_tell_what_reached_the_model_from_what_was_on_disk() {
    let sandbox = Sandbox::new();
    let files = [
        "project/.claude/skills/used/SKILL.md",
        "project/CLAUDE.md",
        "project/.claude/settings.json",
        "project/.claude/skills/idle/SKILL.md",
    ];
    files
        .iter()
        .for_each(|file| drop(sandbox.write(file, "then\n")));
    sandbox
        .session("a")
        .send("PostToolUse", call("Skill", json!({ "skill": "used" })));
    files
        .iter()
        .for_each(|file| drop(sandbox.write(file, "now\n")));

    let diagnosis = sandbox.json(&["diagnose", "a", "--save", "../evidence"]);
    let changes = items(&diagnosis["changes"]);
    assert_eq!(
        column(changes, "reached_model"),
        json!([true, null, null, false])
    );
    assert_has(&changes[0]["diff"], &["-then\\n+now"]);
    assert_fields(&changes[2], json!({ "kind": "settings", "diff": null }));
    assert_eq!(
        sandbox.json(&["show", "../evidence/timeline.jsonl"])["summary"]["skills"],
        json!(["used"])
    );
    assert_has(
        sandbox
            .run(&["diagnose", "a", "--save", "../evidence"])
            .fails(1),
        &["already holds"],
    );

    fs::remove_dir_all(&sandbox.project).unwrap();
    let gone = run(
        sandbox
            .command(SESSLOG)
            .args(["diagnose", "a", "--json"])
            .current_dir(&sandbox.home),
        "",
    )
    .json();
    assert_eq!(
        column(items(&gone["changes"]), "status"),
        json!(["unknown", "unknown", "unknown", "unknown"])
    );
    assert_has(&gone["unknowns"], &["is gone"]);
}

#[test]
fn a_tools_cohort_keeps_rejected_arguments_apart() {
    let sandbox = Sandbox::new();
    let read = |all: Transcript, error: &str| all.call("Read", json!({}), !error.is_empty(), error);
    [
        "InputValidationError: no file_path",
        "File does not exist.",
        "",
    ]
    .into_iter()
    .fold(Transcript::new("a", "/p", 1).fails("ls", "x"), read)
    .save(&sandbox);
    let totals = &sandbox.json(&["diagnose", "--cohort", "--tool", "Read"])["totals"];
    assert_eq!(
        totals["by_cause"],
        json!({
            "rejected_arguments": { "InputValidationError: no file_path": 1 },
            "running": { "File does not exist.": 1 },
        })
    );
    assert_fields(
        &totals["by_host_version"]["2.1.358"],
        json!({ "count": 2, "of": 3 }),
    );
    sandbox.run(&["diagnose", "a", "--tool", "Read"]).fails(2);
}

#[test]
fn files_for_other_people_hold_no_content_with_metadata_only() {
    let sandbox = Sandbox::new();
    Transcript::new("a", "/p", 1)
        .fails("pytest secret_plan.py", "1 failed")
        .save(&sandbox);
    sandbox.configure("metadata_only = true");
    let gaps = sandbox
        .run(&["gaps", "a", "--out", "gaps.md", "--json"])
        .ok();
    let diagnosis = sandbox
        .run(&["diagnose", "a", "--full", "--save", "saved"])
        .ok();
    assert_has(gaps, &["secret_plan"]);
    assert_has(diagnosis, &["secret_plan"]);
    for file in ["gaps.md", "saved/timeline.jsonl"] {
        let written = fs::read_to_string(sandbox.project.join(file)).unwrap();
        assert_lacks(written, &["secret_plan"]);
    }
    assert!(!sandbox.project.join("saved/transcript").exists());
}

#[test]
fn a_long_session_leads_with_the_complaint_and_fits_one_shell_result() {
    let sandbox = Sandbox::new();
    let turn = |all: Transcript, n: usize| {
        all.user(format!(
            "Add page {n}. {}",
            "It lists the orders. ".repeat(20)
        ))
        .call(
            "Edit",
            json!({ "file_path": format!("page{n}.py") }),
            false,
            "",
        )
        .says("Done. The page is in place.")
    };
    (0..300)
        .fold(Transcript::new("a", "/p", 1), turn)
        .user("The last page doesn't work")
        .save(&sandbox);
    let printed = sandbox.run(&["diagnose", "a"]).ok();
    assert!(printed.len() < 30_000, "{}", printed.len());
    assert_has(
        &printed,
        &[
            "1. complaint, event 900: Done.",
            "but the user said at 901: The last page",
            "→ 1 call; edited page0.py 2; reply 3: Done.",
            "231 messages left out",
        ],
    );
    assert_lacks(&printed, &["page70.py"]);
    assert_has(
        sandbox.run(&["diagnose", "a", "--full"]).ok(),
        &["page70.py"],
    );
}

#[test]
fn another_agents_log_is_not_recognised() {
    let sandbox = Sandbox::new();
    for log in [
        "{\"type\":\"message\",\"message\":{\"role\":\"user\",\"content\":\"hi\"}}\n",
        "{\"type\":\"user\",\"content\":\"hi\"}\n",
        "# Chat\nhi\n",
    ] {
        sandbox.write("project/other.jsonl", log);
        assert_has(
            sandbox.run(&["diagnose", "./other.jsonl"]).fails(1),
            &["is not recognised"],
        );
    }
}
