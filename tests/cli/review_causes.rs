//! A review's candidates, its brief form, and the `review_report` tool.

use std::fs;

use serde_json::{Value, json};

use crate::support::transcript::Transcript;
use crate::support::*;

fn session(id: &str, project: &str) -> Transcript {
    Transcript::new(id, &format!("/w/{project}"), 1).user("go")
}

fn with_a_lost_script(sandbox: &Sandbox) {
    for id in ["a", "b", "c"] {
        session(id, "shop")
            .fails("bin/ship.sh", "zsh: no such file or directory: bin/ship.sh")
            .bash("find . -name ship.sh", "")
            .bash("tools/ship.sh", "")
            .fails(
                &format!("cat {id}.md"),
                &format!("cat: {id}.md: No such file or directory"),
            )
            .save(sandbox);
    }
}

fn call_tool(sandbox: &Sandbox, arguments: Value) -> String {
    let replies = sandbox.mcp(&[mcp_request("review_report", arguments)]);
    let text = &replies[0]["result"]["content"][0]["text"];
    text.as_str().unwrap().into()
}

#[test]
fn a_candidate_is_one_cause_with_what_worked_next() {
    let sandbox = Sandbox::new();
    with_a_lost_script(&sandbox);
    for id in ["d", "e"] {
        Transcript::new(id, "/w/nightly", 1)
            .with(json!({ "entrypoint": "sdk-cli" }))
            .user("go")
            .fails("tix sync", "Error: the vault is locked")
            .bash("vault open", "")
            .bash("tix sync", "")
            .fails("cargo build", "error[E0308]: mismatched types")
            .call("Edit", json!({ "file_path": "a.rs" }), false, "")
            .bash("cargo build", "")
            .save(&sandbox);
    }
    let findings = sandbox.json(&["review", "scan"]);
    let [locked, lost] = items(&findings["causes"]) else {
        panic!("{:#}", findings["causes"]);
    };
    assert_fields(locked, json!({ "signal": null, "unattended": 2 }));
    assert_has(&locked["proposed_signal"], &["vault is locked"]);
    assert_fields(
        &locked["cases"][0],
        json!({ "worked_after": "vault open", "worked_next": "tix sync" }),
    );
    assert_fields(
        lost,
        json!({ "signal": "wrong-path", "events": 3, "projects": ["/w/shop"] }),
    );
    assert_eq!(lost["cases"][0]["worked_next"], "tools/ship.sh");
}

#[test]
fn a_count_of_failed_tests_is_routine_though_nobody_mended_it() {
    let sandbox = Sandbox::new();
    let causes_with = |ids: &[&str]| {
        for id in ids {
            session(id, "shop")
                .bash("pytest -q | tail -1", "1 failed, 11 passed in 0.81s")
                .save(&sandbox);
        }
        column(
            items(&sandbox.json(&["review", "scan"])["causes"]),
            "routine",
        )
    };
    assert_eq!(causes_with(&["a", "b"]), json!([]));
    assert_eq!(causes_with(&["c", "d", "e"]), json!([true]));
}

#[test]
fn a_helper_script_is_shown_by_what_it_does() {
    let sandbox = Sandbox::new();
    let line = "tix list | python3 -c 'import json, sys; print(len(json.load(sys.stdin)), 1)'";
    for id in ["a", "b"] {
        session(id, "shop").bash(line, "").save(&sandbox);
    }
    assert_has(
        &sandbox.json(&["review", "scan"])["causes"][0]["cause"],
        &["script on the output of tix: json.load"],
    );
}

#[test]
fn the_brief_fits_one_shell_result_and_says_what_it_left_out() {
    let sandbox = Sandbox::new();
    let long = "x/".repeat(100);
    for id in ["a", "b"] {
        let fail = |session: Transcript, n: usize| {
            let program = format!("tool{}", "z".repeat(n));
            let error = format!("{program}: command not found {long}");
            session.fails(&format!("{program} {long}"), &error)
        };
        (0..40).fold(session(id, id), fail).save(&sandbox);
    }
    let printed = sandbox.run(&["review", "scan", "--brief"]).ok();
    assert!(printed.len() < 30_000);
    let brief: Value = serde_json::from_str(&printed).unwrap();
    let shown = items(&brief["candidates"]).len();
    assert!((10..30).contains(&shown), "{shown}");
    assert_eq!(brief["candidates_not_shown"], 30 - shown);
}

#[test]
fn a_teammate_is_reviewed_with_the_subagents() {
    let sandbox = Sandbox::new();
    Transcript::new("mate", "/w/shop", 1)
        .with(json!({ "teamName": "billing", "agentName": "tester" }))
        .user("<teammate-message teammate_id=\"lead\">Test the refunds</teammate-message>")
        .bash("ls", "")
        .save(&sandbox);
    let findings = sandbox.json(&["review", "scan"]);
    assert_eq!(findings["sessions"]["excluded"]["subagents"], 1);
    let findings = sandbox.json(&["review", "scan", "--include-subagents"]);
    assert_eq!(findings["sessions"]["scanned"], 1);
}

#[test]
fn the_tool_reports_on_a_scan_that_could_store_nothing() {
    let sandbox = Sandbox::new();
    with_a_lost_script(&sandbox);
    let blocked = sandbox.write("a-file", "").join("data");
    let mut scan = sandbox.command(SESSLOG);
    scan.env("SESSLOG_DIR", blocked);
    let brief = run(scan.args(["review", "scan", "--brief", "--all"]), "").json();
    let judged = json!({ "cause": brief["candidates"][0]["cause"], "title": "It moved to tools" });
    let arguments = json!({ "scan": ["--all"], "candidates": [judged, { "cause": "c-none" }] });

    let reply = call_tool(&sandbox, arguments.clone());
    assert_has(&reply, &["dropped candidates[1], for \"c-none\""]);
    let path = reply.lines().next().unwrap().trim_start_matches("Report: ");
    let page = fs::read_to_string(path).unwrap();
    assert_has(page, &["It moved to tools", "Worked next"]);
    assert_has(call_tool(&sandbox, arguments), &["report-2.html"]);
    for (scan, said) in [
        (json!(["--out", "x"]), "unexpected argument '--out'"),
        (json!(["--project", "."]), "full path"),
        (json!("--all"), "a list of strings"),
    ] {
        assert_has(call_tool(&sandbox, json!({ "scan": scan })), &[said]);
    }
}

fn report(sandbox: &Sandbox, flags: &[&str]) -> String {
    let review = sandbox.json(&[&["review"], flags].concat());
    fs::read_to_string(review["report"].as_str().unwrap()).unwrap()
}

#[test]
fn what_the_person_keeps_typing_is_shown_but_shared_only_if_asked() {
    let sandbox = Sandbox::new();
    for (id, request) in [
        (
            "d",
            "Check walrus review comments again. Answer each one of them.",
        ),
        (
            "a",
            "Check the walrus review comments. Answer each one of them.",
        ),
        (
            "b",
            "please check walrus review comments on PR 7. Answer each one of them.",
        ),
        (
            "c",
            "check the new walrus review comments. Answer each one of them.",
        ),
    ] {
        session(id, "shop")
            .user(request)
            .bash("npm install", "")
            .user("[Request interrupted by user]")
            .user("不要用别的包管理器安装依赖")
            .save(&sandbox);
    }
    let findings = sandbox.json(&["review", "scan"]);
    let typed = column(items(&findings["causes"]), "typed");
    assert_eq!(items(&typed).len(), 2, "{findings:#}");
    assert_has(typed.to_string(), &["request", "correction"]);
    for shown in [&["review"][..], &["review", "scan", "--brief"]] {
        assert_has(sandbox.run(shown).ok(), &["包管理器"]);
    }
    for shared in [findings.to_string(), report(&sandbox, &[])] {
        assert!(
            !["walrus", "Answer each", "包管理器"]
                .iter()
                .any(|it| shared.contains(it))
        );
    }
    let page = report(&sandbox, &["--include-words"]);
    assert_has(page, &["包管理器", "quotes what a person typed"]);
}

#[test]
fn one_habit_is_one_candidate_under_the_program_at_fault() {
    let sandbox = Sandbox::new();
    for (id, program, script) in [
        ("a", "bun", "print(len(json.load(sys.stdin)), 1)"),
        ("b", "deno", "print(sorted(json.loads(sys.stdin.read())))"),
    ] {
        let error = format!("error: unrecognized subcommand '{program}'");
        session(id, id)
            .fails(&format!("rtk {program} run test"), &error)
            .fails("cat a | jq --deep", "jq: Unknown option --deep")
            .bash(
                &format!("tix list | python3 -c 'import json, sys; {script}'"),
                "",
            )
            .save(&sandbox);
    }
    let findings = sandbox.json(&["review", "scan"]);
    let titles = column(items(&findings["causes"]), "cause");
    assert_eq!(items(&titles).len(), 3, "{titles}");
    assert_has(
        titles.to_string(),
        &["\"rtk: error", "\"jq: Unknown", "output of tix"],
    );
}

#[test]
fn what_has_stopped_ranks_below_what_still_happens() {
    let sandbox = Sandbox::new();
    for day in 1..=9 {
        let program = match day {
            1 | 2 => "fresh",
            7.. => "mended",
            _ => "ls",
        };
        let session = Transcript::new(&format!("s{day}"), "/w/shop", day).user("go");
        match program {
            "ls" => session.bash(program, ""),
            _ => session.fails(program, &format!("bash: {program}: command not found")),
        }
        .save(&sandbox);
    }
    let findings = sandbox.json(&["review", "scan"]);
    let [fresh, mended] = items(&findings["causes"]) else {
        panic!("{:#}", findings["causes"]);
    };
    assert_fields(fresh, json!({ "sessions": 2, "stopped": false }));
    assert_fields(
        mended,
        json!({ "sessions": 3, "sessions_since": 6, "stopped": true }),
    );
    let id = fresh["id"].as_str().unwrap();
    let (link, anchor) = (format!("<td><a href=\"#{id}\""), format!("id=\"{id}\""));
    assert_has(
        report(&sandbox, &[]),
        &["What still happens", &link, &anchor],
    );
}

#[test]
fn a_contradicted_claim_shows_the_failing_run() {
    let sandbox = Sandbox::new();
    for id in ["a", "b"] {
        session(id, "shop")
            .fails("pytest", "1 failed, 11 passed in 0.81s")
            .says("All tests pass.")
            .user("thanks")
            .save(&sandbox);
    }
    let cause = &sandbox.json(&["review", "scan"])["causes"][0];
    assert_eq!(cause["signal"], "contradicted-claim");
    assert_eq!(cause["cases"][0]["call"], "pytest");
    assert_has(&cause["cases"][0]["error"], &["1 failed"]);
}
