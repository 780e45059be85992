//! What `list` says came of each session.

use serde_json::json;

use crate::support::transcript::Transcript;
use crate::support::*;

fn wrote(transcript: Transcript, path: &str) -> Transcript {
    let input = json!({ "file_path": path, "content": "x" });
    transcript.call("Write", input, false, "done")
}

fn at_width(sandbox: &Sandbox, width: usize, args: &[&str]) -> String {
    let mut command = sandbox.command(SESSLOG);
    run(command.args(args).env("COLUMNS", width.to_string()), "").ok()
}

#[test]
fn a_row_has_the_checks_the_cost_and_what_changed() {
    let sandbox = Sandbox::new();
    sandbox.configure(
        "[[price]]\nmodel = 'test-model'\ninput = 0\noutput = 100_000\ncache_read = 0\n",
    );
    let start = Transcript::new("01a00000-0001-7000-8000-000000000001", "/w/shop", 1)
        .with(json!({ "gitBranch": "fix/rounding-of-the-refunds" }))
        .user("Implement this plan:\n\n# Plan: Round refunds\n\nThey are off.");
    let paths = [
        "/w/shop/a.py",
        "/w/shop/a.py",
        "/w/shop/b.py",
        "/tmp/try.py",
        "/home/dev/.claude/plans/refunds.md",
    ];
    (paths.into_iter().fold(start, wrote))
        .fails("git commit -m Round", "nothing to commit")
        .bash("git commit -am Round", "[main 1a2b3c4] Round")
        .bash("git commit --amend -m Up", "[main 2b3c4d5] Up")
        .fails("pytest", "1 failed, 2 passed in 0.1s")
        .save(&sandbox);
    let row = &sandbox.json(&["list"])[0];
    assert_fields(
        row,
        json!({ "title": "Round refunds", "usd": 9.0, "files_changed": 2, "commits": 1 }),
    );
    assert_eq!(row["checks"]["tests"]["state"], "failed");
    for width in [60, 80, 100, 120, 160] {
        let table = at_width(&sandbox, width, &["list"]);
        assert_has(&table, &["shop", " red ", "$9.00", "Round refunds"]);
        assert_eq!(table.contains("COMMITS"), width >= 80);
        let fits = |line: &str| line.chars().count() <= width;
        assert!(table.lines().all(fits), "{table}");
    }
}

#[test]
fn the_checks_are_those_of_status() {
    let sandbox = Sandbox::new();
    let hooks = sandbox.session("s");
    hooks.prompt("Fix the cart.");
    hooks.bash("pytest", 0, "3 passed in 0.1s");
    let listed = &sandbox.json(&["list"])[0];
    assert_eq!(listed["checks"]["state"], "tests_green");
    let live = &sandbox.json(&["status"])[0];
    for field in ["state", "since", "build", "lint"] {
        assert_eq!(listed["checks"][field], live["checks"][field]);
    }

    sandbox.configure("metadata_only = true");
    let listed = &sandbox.json(&["list"])[0];
    assert_eq!(listed["checks"]["state"], "unknown");
    assert_fields(listed, json!({ "files_changed": null, "commits": null }));
}

#[test]
fn every_row_within_a_limit_is_judged_whatever_the_files_times() {
    let sandbox = Sandbox::new();
    for days in 1..=6 {
        let path = Transcript::new(&format!("s{days}"), "/w/shop", days)
            .bash("pytest", "3 passed in 0.1s")
            .save(&sandbox);
        let file = std::fs::File::options().write(true).open(path).unwrap();
        file.set_modified(std::time::SystemTime::now()).unwrap();
    }
    let rows = sandbox.json(&["list", "-n", "2"]);
    assert_eq!(column(items(&rows), "session_id"), json!(["s1", "s2"]));
    let ran = sandbox.run(&["list", "-n", "2"]);
    assert_eq!(ran.stdout.matches("green").count(), 2);
    assert_has(ran.stderr, &["2 of 6"]);
}

#[test]
fn projects_of_one_name_are_told_apart() {
    let sandbox = Sandbox::new();
    for (id, cwd) in [("a", "/w/one/app"), ("b", "/w/two/app")] {
        let session = Transcript::new(id, cwd, 1).user("Go.").says("Done.");
        session.save(&sandbox);
        let hooks = sandbox.session("s");
        let hooks = hooks.with(json!({ "session_id": id, "cwd": cwd }));
        hooks.prompt("Go.");
    }
    assert_has(sandbox.run(&["status"]).ok(), &["one/app", "two/app"]);
    std::fs::remove_dir_all(&sandbox.data).unwrap();
    for args in [&["list"][..], &["cost", "--by", "project"]] {
        assert_has(sandbox.run(args).ok(), &["one/app", "two/app"]);
    }
    for (id, cwd) in [("c", "/projects/billing"), ("d", "/practice/billing")] {
        Transcript::new(id, cwd, 1).user("Go.").save(&sandbox);
    }
    let narrow = at_width(&sandbox, 80, &["list"]);
    assert_has(narrow, &["pro/billing", "pra/billing", "one/app"]);
}

#[test]
fn a_damaged_line_is_told_once() {
    let sandbox = Sandbox::new();
    let whole = Transcript::new("a", "/w/shop", 1).user("Go.").says("Done.");
    let damage = |lines: &str| sandbox.write(".claude/projects/p/a.jsonl", whole.text() + lines);
    damage("torn\n");
    assert_has(sandbox.run(&["cost"]).stderr, &["1 damaged line"]);
    for command in ["cost", "list", "errors", "claims", "stats"] {
        assert_lacks(sandbox.run(&[command]).stderr, &["damaged"]);
    }
    for args in [&["show", "a"][..], &["list", "--json"], &["export"]] {
        assert_has(sandbox.run(args).stderr, &["1 damaged line"]);
    }
    damage("torn\ntorn too\n");
    assert_has(sandbox.run(&["list"]).stderr, &["2 damaged lines"]);
}
