//! A receipt for 50 commits of a 3,000-file repository, beside `list --all` on 10,000 sessions.
//!
//! One session in twenty is of that repository. A number scales the sessions.
#![allow(clippy::print_stdout)]

#[allow(dead_code, reason = "each benchmark uses its own part")]
mod support;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use serde_json::{Value, json};
use support::{SESSLOG, corpus, medians, row, sealed};

const COMMITS: u64 = 50;

fn main() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    let scale = std::env::args().skip(1).find_map(|arg| arg.parse().ok());
    let own_log = make_branch(home);
    copy_sessions(home, &own_log, 10_000 * scale.unwrap_or(1));

    let mut peaks = [0; 2];
    let [list_peak, receipt_peak] = &mut peaks;
    let run = |args: &[&str], peak: &mut u64| {
        let mut command = sealed("/usr/bin/time", home);
        command.args(["-f%M", SESSLOG]).args(args).arg("--json");
        command.stdout(fs::File::create(home.join(args[0])).unwrap());
        let start = Instant::now();
        let output = command.current_dir(home.join("shop")).output().unwrap();
        let time = start.elapsed();
        let kib: u64 = String::from_utf8(output.stderr)
            .unwrap()
            .trim()
            .parse()
            .unwrap();
        *peak = (*peak).max(kib / 1024);
        time
    };
    let mut list = || run(&["list", "--all"], list_peak);
    let mut receipt = || run(&["receipt", "--require", "tests"], receipt_peak);
    let times = medians(9, &mut [&mut list, &mut receipt]);
    let peer = ("list --all", times[0]);
    row(
        &format!("list --all, {} MiB at peak", peaks[0]),
        times[0],
        peer,
        None,
    );
    row(
        &format!("receipt, {} MiB at peak", peaks[1]),
        times[1],
        peer,
        Some(1.0),
    );

    let receipt = fs::read_to_string(home.join("receipt")).unwrap();
    let receipt: Value = serde_json::from_str(&receipt).unwrap();
    let commits = receipt["commits"].as_array().unwrap().iter();
    let passed = commits.filter(|it| it["checks"]["tests"]["state"] == "passed");
    assert_eq!(passed.count() as u64, COMMITS);
    assert_eq!(
        receipt["sessions"].as_array().unwrap().len() as u64,
        COMMITS
    );
}

/// Each commit is tested and made by a session of its own. Returns the log of one.
fn make_branch(home: &Path) -> String {
    let shop = home.join("shop");
    let git = |args: &str| {
        let mut git = sealed("git", home);
        git.args([
            "-c",
            "user.name=bench",
            "-c",
            "user.email=bench@example.com",
        ]);
        git.args(args.split('|'))
            .current_dir(&shop)
            .stdout(Stdio::piped());
        String::from_utf8(git.output().unwrap().stdout).unwrap()
    };
    let write = |file: u64, seed: u64| {
        let path = shop.join(format!("src/part{}/file{file}.rs", file % 60));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(
            path,
            corpus::code(&mut fastrand::Rng::with_seed(seed), 2000),
        )
        .unwrap();
    };
    (0..3000).for_each(|file| write(file, file));
    for args in [
        "init|-qb|main",
        "add|.",
        "commit|-qm|Start",
        "checkout|-qb|work",
    ] {
        git(args);
    }
    for number in 0..COMMITS {
        let hook = |event: &str, mut payload: Value| {
            payload["hook_event_name"] = event.into();
            payload["session_id"] = corpus::id(number, 0).into();
            payload["cwd"] = json!(shop);
            let mut hook = sealed(SESSLOG, home);
            let mut hook = hook.arg("hook").stdin(Stdio::piped()).spawn().unwrap();
            write!(hook.stdin.take().unwrap(), "{payload}").unwrap();
            hook.wait().unwrap();
        };
        let bash = |line: &str, output: &str| {
            let mut call = json!({ "tool_name": "Bash", "tool_input": { "command": line } });
            hook("PreToolUse", call.clone());
            call["tool_response"] = json!({ "stdout": output });
            hook("PostToolUse", call);
        };
        hook("SessionStart", json!({ "source": "startup" }));
        hook(
            "UserPromptSubmit",
            json!({ "prompt": "Make the importer faster" }),
        );
        (0..5).for_each(|file| write(number * 7 + file, 5000 + number));
        (0..6).for_each(|file| bash(&format!("rg -n parse src/part{file}"), ""));
        bash("pytest", "41 passed in 1.2s");
        let subject = format!("Speed up step {number} of the importer");
        bash(
            &format!("git commit -am '{subject}'"),
            &git(&format!("commit|-am|{subject}")),
        );
        hook("Stop", json!({}));
    }
    fs::read_to_string(home.join(format!("data/sessions/{}.jsonl", corpus::id(0, 0)))).unwrap()
}

/// Logs like that one, of other work on other commits. They have no transcripts, which would slow
/// only `list`.
fn copy_sessions(home: &Path, log: &str, count: u64) {
    for number in COMMITS..count {
        let id = corpus::id(number, 0);
        let mut log = log.replace(&corpus::id(0, 0), &id);
        log = log.replace("Speed up step 0", &format!("Mend part {number}"));
        let printed = log.split("[work ").nth(1).unwrap()[..7].to_owned();
        log = log.replace(&printed, &format!("{number:07x}"));
        for start in [r#""hash":""#, r#""head":""#] {
            log = log.replace(start, &format!("{start}{number:04x}"));
        }
        if number % 20 > 0 {
            log = log.replace("/shop", &format!("/project{}", number % 20));
        }
        fs::write(home.join(format!("data/sessions/{id}.jsonl")), log).unwrap();
    }
}
