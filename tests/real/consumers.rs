//! Our output, read by the programs that it is made for.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::rig::tools;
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
        ("full.html", 10, "onerror=alert(1)"),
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
    let mut engine = script(&union, &tools().join("python/bin/python"), "clickhouse.py");
    let answers = run(
        engine.arg(format!("{REPOSITORY}/clickhouse")).args([
            "../a.jsonl",
            "../b.jsonl",
            "../a.jsonl",
        ]),
        "",
    )
    .json();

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
