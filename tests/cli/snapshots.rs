//! What each reading command prints for one fixed history, as text and as JSON.
//!
//! After a change that is meant, run `INSTA_UPDATE=always cargo test snapshots` and read the diff.

use std::fs;

use regex_lite::{Captures, Regex};
use serde_json::{Value, json};

use crate::formats::{format_2_handoff, with_format_2_data};
use crate::support::transcript::Transcript;
use crate::support::*;

const CODEX: &str = "01a00000-0001-7000-8000-000000000001";
/// 2026-03-02, 09:00 UTC.
const FIRST_SECOND: i64 = 1_772_442_000;

fn transcript(id: &str, cwd: &str, day: i64) -> Transcript {
    Transcript {
        second: FIRST_SECOND + day * 86_400,
        ..Transcript::new(id, cwd, 0)
    }
}

fn save_claude_sessions(sandbox: &Sandbox) {
    let edit = json!({ "file_path": "/demo/shop/cart.py" });
    transcript("cart", "/demo/shop", 0)
        .skill("debug", "cart totals", "Reproduce it, fix it, verify it.")
        .user("Fix the rounding in cart.py. Never change the public API.")
        .fails("pytest -q", "bash: pytest: command not found")
        .fails(
            "uv run pytest -q",
            "E   assert 1899 == 1900\n1 failed, 11 passed in 0.8s",
        )
        .fails(
            "uv run pytest -x",
            "E   assert 1899 == 1900\n1 failed in 0.2s",
        )
        .call("Edit", edit, false, "ok")
        .says("The rounding is fixed.")
        .user("No, you forgot the tests.")
        .bash("uv run pytest -q | tail -1", "12 passed in 0.8s")
        .bash(&format!("GH_TOKEN={SECRET} git push"), "")
        .says("All tests pass.")
        .save(sandbox);
    transcript("invoices", "/demo/billing", 1)
        .user("Add a CSV export for invoices.")
        .fails("pytest", "bash: pytest: command not found")
        .fails(
            "cd frontend && npm test",
            "bash: cd: frontend: No such file or directory",
        )
        .bash("sleep 30 && gh run view", "in progress")
        .user("[Request interrupted by user]")
        .save(sandbox);
}

fn save_codex_session(sandbox: &Sandbox) {
    let command = |id: &str, line: &str, exit_code: i32, output: &str| {
        let item = json!({
            "type": "CommandExecution",
            "id": id,
            "command": ["bash", "-lc", line],
            "exit_code": exit_code,
            "aggregated_output": output,
        });
        json!({ "type": "item_completed", "item": item })
    };
    let usage = json!({ "input_tokens": 5000, "cached_input_tokens": 4000, "output_tokens": 70 });
    let header = json!({ "id": CODEX, "cwd": "/demo/api", "cli_version": "0.177.3" });
    let events = [
        json!({ "type": "user_message", "message": "Make the parser build again" }),
        command(
            "exec-1",
            "cargo build",
            101,
            "error[E0308]: mismatched types",
        ),
        command("exec-2", "sed -i s/u32/u64/ src/parser.rs", 0, ""),
        command(
            "exec-3",
            "cargo test",
            0,
            "test result: ok. 4 passed; 0 failed",
        ),
        json!({ "type": "token_count", "info": { "total_token_usage": usage } }),
        json!({ "type": "task_complete", "last_agent_message": "It builds." }),
    ];
    let records = std::iter::once(("session_meta", header))
        .chain(events.map(|event| ("event_msg", event)))
        .enumerate()
        .map(|(second, (kind, payload))| {
            let timestamp = format!("2026-03-04T09:00:{second:02}.000Z");
            json!({ "timestamp": timestamp, "type": kind, "payload": payload })
        });
    sandbox.write(
        format!(".codex/sessions/2026/03/04/rollout-2026-03-04T09-00-00-{CODEX}.jsonl"),
        records
            .map(|record: Value| format!("{record}\n"))
            .collect::<String>(),
    );
}

fn history() -> Sandbox {
    let sandbox = Sandbox::new();
    save_claude_sessions(&sandbox);
    save_codex_session(&sandbox);
    let log = fs::read(format!("{REPOSITORY}/tests/fixtures/format-1/log.jsonl")).unwrap();
    sandbox.write(sandbox.log_path("frozen"), log);
    sandbox
}

/// The command line, both streams and the exit code.
fn printed(sandbox: &Sandbox, line: &str) -> String {
    let ran = sandbox.run(&line.split(' ').collect::<Vec<_>>());
    let text = format!(
        "$ sesslog {line}\n{}--- stderr\n{}--- exit {}\n",
        ran.stdout,
        ran.stderr,
        ran.code.unwrap()
    );
    let home = sandbox.home.to_str().unwrap();
    let in_json = home.replace('\\', r"\\");
    let text = text.replace(home, "$HOME").replace(&in_json, "$HOME");
    let windows_path = Regex::new(r"\$HOME(\\+[\w.-]+)+").unwrap();
    let with_slashes = |path: &Captures| path[0].replace(r"\\", "/").replace('\\', "/");
    windows_path.replace_all(&text, with_slashes).into()
}

fn as_text_and_json(sandbox: &Sandbox, line: &str) -> String {
    let text = printed(sandbox, line);
    let json = printed(sandbox, &format!("{line} --json"));
    format!("{text}\n{json}")
}

fn assert_snapshot(name: &str, printed: &str) {
    let mut settings = insta::Settings::new();
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, printed));
}

macro_rules! snapshots {
    ($($name:ident: $line:expr,)*) => {$(
        #[test]
        fn $name() {
            assert_snapshot(stringify!($name), &as_text_and_json(&history(), $line));
        }
    )*};
}

snapshots! {
    claims: "claims --all --unverified",
    list: "list --all",
    show_claude: "show cart",
    show_full: "show cart --full",
    show_codex: "show 01a00000",
    show_log: "show frozen",
    tail: "tail frozen -n 3",
    search: "search pytest",
    stats: "stats --by version",
    check: "check ../.local/share/sesslog/sessions --min-pass-rate 0.5",
    errors: "errors --all",
    review_scan: "review scan --all --include-live",
    gaps: "gaps cart --intent package",
    diagnose: "diagnose cart",
    cohort: "diagnose --cohort --all",
    handoff_draft: "handoff draft cart",
    retro: "retro cart",
    zone: "zone cart",
    export: "export --machine test --include-prompts",
    prune: "prune --max-size 1G --dry-run",
    unknown_session: "show nothing",
}

#[test]
fn cost() {
    let sandbox = history();
    sandbox
        .configure("[[price]]\nmodel = 'test-model'\ninput = 300\noutput = 1500\ncache_read = 30");
    let lines = ["cost --all", "cost --all --by session"];
    let printed = lines.map(|line| as_text_and_json(&sandbox, line));
    assert_snapshot("cost", &printed.join("\n"));
}

#[test]
fn trace() {
    let sandbox = Sandbox::new();
    transcript("maker", sandbox.project.to_str().unwrap(), 0)
        .user("Add rounding to the cart totals.")
        .call("Edit", json!({ "file_path": "cart.py" }), false, "ok")
        .bash("pytest -q", "12 passed in 0.8s")
        .says("The totals are rounded.")
        .user("ok, commit it")
        .bash(
            "git commit -am 'Round totals'",
            "[main 0abc123] Round totals",
        )
        .save(&sandbox);
    sandbox.write("project/cart.py", "");
    let lines = ["trace 0abc123 --all", "trace cart.py --all"];
    let printed = lines.map(|line| as_text_and_json(&sandbox, line));
    assert_snapshot("trace", &printed.join("\n"));
}

#[test]
fn handoff_resume() {
    let sandbox = with_format_2_data();
    let handoff = fs::read(format_2_handoff(&sandbox)).unwrap();
    sandbox.write("project/handoff.md", handoff);
    let printed = as_text_and_json(&sandbox, "handoff resume handoff.md");
    assert_snapshot("handoff_resume", &printed);
}

/// Only live sessions have a status, so these are made now, and their times are masked.
#[test]
fn status() {
    let sandbox = Sandbox::new();
    let working = sandbox.session("working");
    working.prompt("Fix the cart.");
    working.bash("pytest", 1, "1 failed in 0.1s");
    working.send("PreToolUse", call("Bash", json!({ "command": "make" })));
    let waiting = sandbox.session("waiting");
    waiting.prompt("Run the tests.");
    waiting.bash("pytest", 0, "3 passed in 0.1s");
    waiting.send("Stop", json!({}));
    let asking = sandbox.session("asking");
    asking.prompt("Ship it.");
    let push = call("Bash", json!({ "command": "git push" }));
    asking.send("PreToolUse", push.clone());
    asking.send("PermissionRequest", push);
    sandbox.session("ended").send("SessionEnd", json!({}));

    let mut printed = as_text_and_json(&sandbox, "status --all");
    for (pattern, mask) in [
        (r"\d{4}-\d\d-\d\dT[\d:.]+Z", "[time]"),
        (r"\d\d:\d\d", "hh:mm"),
        (r"[ \d]\d[sm]  ", " 0s  "),
    ] {
        printed = Regex::new(pattern)
            .unwrap()
            .replace_all(&printed, mask)
            .into();
    }
    assert_snapshot("status", &printed);
}
