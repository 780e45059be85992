use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::support::*;

const EVERYTHING: [&str; 3] = ["prune", "--older-than", "2999-01-01"];

fn age(path: &Path, days: u64) {
    let then = SystemTime::now() - Duration::from_secs(days * 86_400);
    fs::File::open(path).unwrap().set_modified(then).unwrap();
}

#[cfg(unix)]
#[test]
fn other_files_and_whatever_is_behind_a_link_stay() {
    let sandbox = Sandbox::new();
    let names = [
        "sessions/notes.jsonl",
        "state/mine.json",
        "checkpoints/mine.json",
        "snapshots/0123456789abcdef",
        "texts/chapter.md",
    ];
    let mut kept = Vec::from(names.map(|name| sandbox.write(sandbox.data.join(name), "{\"a\":1}")));
    kept.push(sandbox.write("documents/2020-01-01/report.html", "mine"));
    symlink(sandbox.home.join("documents"), sandbox.data.join("reviews")).unwrap();

    sandbox.write("project/CLAUDE.md", "a linked log's rule");
    sandbox.session("linked");
    let moved = sandbox.home.join("moved.jsonl");
    fs::rename(sandbox.log_path("linked"), &moved).unwrap();
    symlink(&moved, sandbox.log_path("linked")).unwrap();

    assert_eq!(sandbox.json(&EVERYTHING)["files"], json!([]));
    assert!(kept.iter().all(|file| file.exists()));
    assert_has(sandbox.stored(), &["a linked log's rule"]);
}

#[test]
fn orphans_and_old_reports_go_but_not_what_was_just_stored() {
    let sandbox = Sandbox::new();
    let write = |(name, content)| sandbox.write(sandbox.data.join(name), content);
    let old = [
        ("checkpoints/a.json", r#"{"goal":"x"}"#),
        ("state/b.json", r#"{"told_id":true}"#),
        ("state/c.lost", ""),
        ("texts/.tmpAb12Cd", "x"),
        ("texts/0123456789abcdef", "x"),
        ("reviews/2020-01-01/report.html", "x"),
    ];
    let old = old.map(write);
    old.iter().for_each(|file| age(file, 200));
    let new = [("texts/.tmpEf34Gh", "x"), ("texts/fedcba9876543210", "x")].map(write);
    sandbox.run(&["prune", "--older-than", "6mo"]).ok();
    assert!(!old.iter().any(|file| file.exists()));
    assert!(new.iter().all(|file| file.exists()));
}

#[test]
fn a_size_spares_a_live_session_and_the_older_ones_that_fit() {
    let sandbox = Sandbox::new();
    sandbox.session("old");
    age(&sandbox.log_path("old"), 2);
    let live = sandbox.session("live");
    for _ in 0..5 {
        live.bash(&"x ".repeat(1500), 0, "");
    }
    let removed = |size| sandbox.json(&["prune", "--max-size", size])["sessions"].take();
    assert_eq!(removed("10K"), json!([]));
    assert_eq!(removed("0"), json!(["old"]));
    live.send("SessionEnd", json!({}));
    assert_eq!(removed("0"), json!(["live"]));
}

#[cfg(target_os = "linux")]
#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_it_asks_first() {
    let sandbox = Sandbox::new();
    sandbox.provide(&["script"]);
    let on_terminal = |flag: &str, answer: &str| {
        sandbox.session("a");
        let line = format!("'{SESSLOG}' {} {flag}", EVERYTHING.join(" "));
        let mut script = sandbox.command("script");
        let shown = run(script.args(["-qc", &line, "/dev/null"]), answer).stdout;
        (shown.contains("[y/N]"), sandbox.log_path("a").exists())
    };
    assert_eq!(on_terminal("", "\n"), (true, true));
    assert_eq!(on_terminal("", "y\n"), (true, false));
    assert_eq!(on_terminal("--yes", ""), (false, false));
}
