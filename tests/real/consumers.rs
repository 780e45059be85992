//! Our output, read by the programs that it is made for.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::rig::tools;
use crate::support::transcript::Transcript;
use crate::support::*;

fn script(sandbox: &Sandbox, interpreter: &std::path::Path, name: &str) -> Command {
    let mut command = sandbox.command(interpreter);
    command
        .arg(format!("{REPOSITORY}/tests/real/scripts/{name}"))
        .env("NODE_PATH", tools().join("node/node_modules"))
        .env("PATH", "/usr/bin:/bin");
    command
}

fn node(sandbox: &Sandbox, name: &str) -> Command {
    script(sandbox, &which::which("node").unwrap(), name)
}

#[test]
#[ignore = "needs .ci/real"]
fn the_official_mcp_client_lists_and_calls_the_tool() {
    let sandbox = Sandbox::new();
    sandbox.session("known");
    let seen = run(node(&sandbox, "mcp-client.cjs").arg(SESSLOG), "").json();
    assert_eq!(
        seen,
        json!({ "server": "sesslog", "tools": ["session_log", "save_handoff", "resume_handoff", "review_report"], "known": false, "invented": true })
    );
    assert_fields(
        &sandbox.logged("known", "phase")[0],
        json!({ "status": "pass", "data": { "extra": 1 } }),
    );
}

#[test]
#[ignore = "needs .ci/real"]
fn the_report_fits_phone_and_desktop_in_light_and_dark_and_fetches_nothing() {
    let sandbox = Sandbox::new();
    let markup = format!(
        "<img src=http://127.0.0.1:9/x onerror=alert(1)>{}",
        "w".repeat(300)
    );
    let demo = sandbox.home.join("demo");
    sandbox.run(&["demo", "--dir", demo.to_str().unwrap()]).ok();
    let in_demo = |args: &[&str], input: &str| {
        run(
            sandbox
                .command(SESSLOG)
                .args(args)
                .env("SESSLOG_DIR", demo.join("data"))
                .env("CLAUDE_CONFIG_DIR", demo.join(".claude")),
            input,
        )
        .ok()
    };
    in_demo(&["review", "scan", "--include-live", "--split", "7d"], "");
    let candidates = json!({
        "summary": markup,
        "strict": [markup],
        "candidates": [{ "signal": "retry", "title": markup, "owner": markup }],
    });
    in_demo(
        &[
            "review",
            "report",
            "--candidates",
            "-",
            "--out",
            "full.html",
        ],
        &candidates.to_string(),
    );
    sandbox.run(&["review", "--out", "empty.html"]).ok();

    for (page, cards, text) in [
        ("full.html", 11, "onerror=alert(1)"),
        ("empty.html", 0, "No sessions to review"),
    ] {
        let views = run(
            node(&sandbox, "browser.cjs")
                .arg(which::which("chromium").unwrap())
                .arg(sandbox.project.join(page)),
            "",
        )
        .json();
        assert_eq!(
            column(items(&views), "dark"),
            json!([false, true, false, true])
        );
        for view in items(&views) {
            assert_fields(
                view,
                json!({ "requests": [], "overflow": 0, "images": 0, "cards": cards }),
            );
            assert_has(&view["text"], &[text]);
        }
    }
}

/// After this step, a field that has no column is an error.
const STRICT: &str = "strict.sql";

/// Each step is a file in the sandbox's home, or the name of one of the shipped SQL files.
fn clickhouse(sandbox: &Sandbox, steps: &[&str]) -> serde_json::Value {
    sandbox.write(STRICT, "SET input_format_skip_unknown_fields = 0");
    let files = steps.iter().map(|step| {
        if step.contains('.') {
            format!("../{step}")
        } else {
            format!("{REPOSITORY}/clickhouse/{step}.sql")
        }
    });
    let mut engine = script(sandbox, &tools().join("python/bin/python"), "clickhouse.py");
    run(engine.args(files), "").json()
}

#[test]
#[ignore = "needs .ci/real"]
fn a_released_clickhouse_table_loads_the_rows_and_once_upgraded_gives_the_cost() {
    let sandbox = Sandbox::new();
    sandbox.configure("[[price]]\nmodel = 'test-model'\ninput = 0\noutput = 1e5\ncache_read = 0");
    let session = Transcript::new("a", "/shop", 1)
        .user("go")
        .bash("ls", "")
        .says("Done.");
    let message = json!({ "id": "m", "model": "other", "usage": { "output_tokens": 7 } });
    let unpriced = json!({ "type": "assistant", "message": message });
    session.record(unpriced).save(&sandbox);
    sandbox.write("a.jsonl", sandbox.run(&["export"]).ok());
    let released = format!("{REPOSITORY}/tests/fixtures/format-1/schema.sql");
    sandbox.write("released.sql", fs::read(released).unwrap());
    sandbox.write(
        "loaded.sql",
        "SELECT countIf(event = 'usage') AS replies FROM sesslog_events",
    );
    sandbox.write("columns.sql", "DESCRIBE sesslog_events");

    let before = ["released.sql", "a.jsonl", "loaded.sql"];
    let after = [
        "upgrade",
        "upgrade",
        STRICT,
        "a.jsonl",
        "a.jsonl",
        "cost",
        "columns.sql",
    ];
    let answers = clickhouse(&sandbox, &[&before[..], &after].concat());
    assert_eq!(answers["loaded"], json!([{ "replies": 3 }]));
    assert_eq!(answers["cost"][0]["dollars"].as_f64(), Some(2.0));
    assert_fields(
        &answers["cost"][0],
        json!({ "repository": "shop", "tokens": 2007, "replies": 3, "unpriced": ["other"] }),
    );
    let new = clickhouse(&sandbox, &["schema", "columns.sql"]);
    assert_eq!(answers["columns"], new["columns"]);
}

#[test]
#[ignore = "needs .ci/real"]
fn a_reviewer_follows_a_verdict_opens_a_diff_and_is_linked_into_a_closed_fold() {
    let sandbox = Sandbox::new();
    let edit = json!({ "file_path": "/p/cart.py", "old_string": "floor", "new_string": "round" });
    let long_reply = "More.\n\n".repeat(60);
    Transcript::new("a", "/p", 1)
        .user("Fix the cart")
        .call("Edit", edit, false, "")
        .bash("cat notes", "the notes")
        .says(&long_reply)
        .bash("ls", "cart.py")
        .fails("pytest", "the traceback\n1 failed, 2 passed in 0.1s")
        .says(&format!("{long_reply}All tests pass."))
        .save(&sandbox);
    let html = sandbox.run(&["show", "a", "--full", "--format", "html"]);
    let page = sandbox.write("page.html", html.ok());

    let (diff, notes, failure) = ("+round", "the notes", "the traceback");
    let mut reviewer = node(&sandbox, "reviewer.cjs");
    reviewer.arg(which::which("chromium").unwrap()).arg(page);
    let views = run(reviewer.args(["n3", diff, notes, failure]), "").json();
    let expected = json!({
        "at_first": [],
        "verdict": [failure],
        "file": [diff],
        "keyboard": [diff],
        "link": [notes],
        "failures": [failure],
    });
    assert_eq!(views, json!([expected, expected]));
}

#[test]
#[ignore = "needs .ci/real"]
fn clickhouse_gives_the_unbacked_claims_the_check_runs_and_the_failures_behind_pipes() {
    let sandbox = Sandbox::new();
    let red = "error: the database is locked\n1 failed, 2 passed in 0.1s";
    for (id, output) in [("a", red), ("b", red), ("c", "3 passed in 0.1s")] {
        Transcript::new(id, "/shop", 1)
            .with(json!({ "gitBranch": "tax" }))
            .user("go")
            .fails("grep total a.py", "Exit code 1")
            .bash("git commit -m Tax", "[tax 0abc123] Tax")
            .bash("pytest | tail -5", output)
            .says("All tests pass.")
            .save(&sandbox);
    }
    sandbox.write("a.jsonl", sandbox.run(&["export"]).ok());
    let runs = "SELECT run.result AS result, sum(run.passed) AS passed FROM sesslog_events \
                ARRAY JOIN checks AS run GROUP BY result ORDER BY result";
    sandbox.write("runs.sql", runs);
    let queries = ["unbacked_claims", "recurring_failures", "runs.sql"];
    let answers = clickhouse(&sandbox, &[["schema", STRICT, "a.jsonl"], queries].concat());
    assert_fields(
        &answers["unbacked_claims"][0],
        json!({ "branch": "tax", "contradicted": 2, "claimed": 3, "last_commit": "0abc123" }),
    );
    assert_eq!(column(items(&answers["runs"]), "passed"), json!([4, 3]));
    // The search with no match has no cause, and makes no row.
    assert_eq!(
        column(items(&answers["recurring_failures"]), "sessions"),
        json!([2])
    );
}

#[test]
#[ignore = "needs .ci/real"]
fn markup_in_a_conversation_stays_text_on_its_page() {
    let sandbox = Sandbox::new();
    let tags = "</pre></div></title><script>document.body.remove()</script>\
        <img src=missing.png onerror=alert(1)><iframe src=missing.html></iframe>";
    let markup = format!("{tags}{}", "w".repeat(300));
    let reply = format!(
        "{markup}\n\nInline {markup}\n\n![logo](missing.png) [run](javascript:alert(1)) \
         [docs](https://example.com/docs)\n\n```\" onmouseover=\"alert(1)\n{markup}"
    );
    Transcript::new("a", "/p", 1)
        .with(json!({ "gitBranch": markup }))
        .user(&*markup)
        .call(tags, json!({ "command": markup }), false, &markup)
        .call(
            "Write",
            json!({ "file_path": markup, "content": markup }),
            false,
            "",
        )
        .call("Agent", json!({ "description": markup }), false, "")
        .bash(&format!("git commit -m '{markup}'"), "")
        .fails(&markup, &markup)
        .says(&reply)
        .save(&sandbox);
    let html = sandbox.run(&["show", "a", "--full", "--format", "html"]);
    let page = sandbox.write("page.html", html.ok());

    let chromium = which::which("chromium").unwrap();
    let views = run(node(&sandbox, "browser.cjs").arg(chromium).arg(page), "").json();
    assert_eq!(
        column(items(&views), "dark"),
        json!([false, true, false, true])
    );
    for view in items(&views) {
        let links = ["https://example.com/docs"];
        assert_fields(
            view,
            json!({ "requests": [], "overflow": 0, "images": 0, "live": 0, "links": links }),
        );
        assert_has(
            &view["text"],
            &[&format!("Inline {markup}"), "(image: logo missing.png)"],
        );
    }
}

#[test]
#[ignore = "needs .ci/real"]
fn clickhouse_gives_the_pass_rates_that_stats_gives_on_the_union() {
    let first = Sandbox::new();
    let second = Sandbox::new();
    let union = Sandbox::new();
    for (sandbox, id, results) in [
        (&first, "a", &["pass", "pass", "fail", "stopped"][..]),
        (&second, "b", &["fail", "pass", "pass", "pass", "blocked"]),
    ] {
        let session = sandbox.session(id);
        for (index, result) in results.iter().enumerate() {
            session.bash("pytest", index as i32 % 2, "error: the database is locked");
            session.log(&format!(
                "--skill {} --final-status {result}",
                ["debug", "debug", "deploy"][index % 3]
            ));
        }
        session.log("--skill intake --final-status stopped");
        session.log("--skill debug --status started");
        union.write(
            format!("{id}.jsonl"),
            sandbox.run(&["export", "--format", "jsonl"]).ok(),
        );
        union.write(union.log_path(id), fs::read(sandbox.log_path(id)).unwrap());
    }
    let steps = [
        "schema",
        STRICT,
        "a.jsonl",
        "b.jsonl",
        "a.jsonl",
        "pass_rates",
        "recurring_failures",
    ];
    let answers = clickhouse(&union, &steps);

    let stats = union.json(&["stats"]);
    assert_eq!(items(&stats["skills"]).len(), 3);
    let numbers = |rows: &Value, field| {
        items(rows)
            .iter()
            .map(|row| row[field].as_f64())
            .collect::<Vec<_>>()
    };
    for field in [
        "pass",
        "fail",
        "stopped",
        "n",
        "pass_rate",
        "verified",
        "verified_rate",
        "contradicted",
    ] {
        assert_eq!(
            numbers(&answers["pass_rates"], field),
            numbers(&stats["skills"], field),
            "{field}"
        );
    }
    assert_eq!(
        answers["pass_rates"][0]["low"],
        stats["skills"][0]["interval"][0]
    );
    assert_fields(
        &answers["recurring_failures"][0],
        json!({ "failure": "error: the database is locked", "events": 4, "machines": 2 }),
    );
}

#[test]
#[ignore = "needs .ci/real"]
fn the_scorer_counts_verdicts_and_fails_on_a_wrong_one() {
    let sandbox = Sandbox::new();
    let score = |truth: &str| {
        let step = json!({ "command": "pytest", "output": "2 passed in 0.1s", "exit_code": 0 });
        let runs = sandbox.home.join("runs.jsonl");
        fs::write(
            &runs,
            json!({ "steps": [step], "truth": truth }).to_string(),
        )
        .unwrap();
        let mut scorer = sandbox.command("/usr/bin/python3");
        scorer.arg(format!("{REPOSITORY}/benches/score_judge.py"));
        let done = scorer.args([SESSLOG, "runs"]).arg(runs).output().unwrap();
        let table = String::from_utf8(done.stdout).unwrap();
        let row: Vec<_> = table.lines().last().unwrap().split_whitespace().collect();
        (row.join(" "), done.status.success())
    };
    assert_eq!(score("pass"), ("pass 1 0 0 0 0".into(), true));
    assert_eq!(score("fail"), ("fail 1 0 0 0 0".into(), false));
}
