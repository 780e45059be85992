//! The hook under bad input, a bad disk, and other writers.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

fn read_call(id: &str, response: &str) -> String {
    let common = r#""session_id":"a","hook_event_name":"PostToolUse""#;
    format!(r#"{{{common},"tool_response":{response},"tool_name":"Read","tool_use_id":"{id}"}}"#)
}

fn silently(sandbox: &Sandbox, input: impl AsRef<[u8]>) {
    let ran = run(
        sandbox.command(SESSLOG).args(["hook", "--no-such-flag"]),
        input,
    );
    assert_eq!(
        (ran.code, ran.stdout + &ran.stderr),
        (Some(0), String::new())
    );
}

#[test]
fn what_cannot_be_understood_is_explained_by_doctor() {
    let too_large = read_call("x", &format!("\"{}\"", "x".repeat(64 << 20)));
    for (input, explanation) in [
        ("", "stdin was empty"),
        ("{\"session_id\":\"a", "cut off"),
        ("hello", "not JSON"),
        ("[1]", "not a JSON object"),
        (
            r#"{"session_id":"../x","hook_event_name":"Stop"}"#,
            "no usable session_id",
        ),
        (
            r#"{"session_id":"a","hook_event_name":"Novel"}"#,
            "unknown hook event \"Novel\"",
        ),
        (&too_large, "larger than 64 MiB"),
    ] {
        let sandbox = Sandbox::new();
        silently(&sandbox, input);
        assert_has(sandbox.run(&["doctor"]).stdout, &[explanation]);
        assert_eq!(
            fs::read_dir(&sandbox.data).unwrap().count(),
            1,
            "only the error log is written"
        );
    }
}

#[test]
fn what_can_be_understood_is_recorded() {
    let sandbox = Sandbox::new();
    silently(&sandbox, format!("\u{feff}{}", read_call("bom", "1")));
    silently(&sandbox, read_call("surrogate", r#""\ud83d""#));
    silently(
        &sandbox,
        read_call("bytes", "\"~\"")
            .bytes()
            .map(|byte| if byte == b'~' { 0xff } else { byte })
            .collect::<Vec<_>>(),
    );
    silently(
        &sandbox,
        read_call("deep", &("[".repeat(200_000) + &"]".repeat(200_000))),
    );
    silently(
        &sandbox,
        read_call("large", &format!("\"{}\"", "x".repeat((64 << 20) - 200))),
    );
    assert_eq!(
        column(&sandbox.logged("a", "tool"), "tool_use_id"),
        json!(["bom", "surrogate", "bytes", "deep", "large"])
    );
}

#[test]
fn stdin_that_stays_open_does_not_hold_the_hook() {
    let sandbox = Sandbox::new();
    for input in [read_call("open", "1"), "{".into()] {
        let mut hook = sandbox
            .command(SESSLOG)
            .arg("hook")
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = hook.stdin.take().unwrap();
        stdin.write_all(input.as_bytes()).unwrap();
        assert!(Watchdog::new(hook).wait().success());
    }
    assert_eq!(sandbox.logged("a", "tool").len(), 1);
    assert_has(sandbox.run(&["doctor"]).stdout, &["stdin stayed open"]);
}

#[test]
fn a_late_payload_is_recorded() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(SESSLOG);
    let mut hook = command.arg("hook").stdin(Stdio::piped()).spawn().unwrap();
    let mut stdin = hook.stdin.take().unwrap();
    std::thread::sleep(std::time::Duration::from_millis(1500));
    stdin.write_all(read_call("late", "1").as_bytes()).unwrap();
    assert!(Watchdog::new(hook).wait().success());
    assert_eq!(sandbox.logged("a", "tool").len(), 1);
}

#[test]
fn a_payload_that_is_lost_leaves_a_gap_in_its_session() {
    let sandbox = Sandbox::new();
    sandbox.session("a");
    silently(&sandbox, &read_call("cut", "1")[..40]);
    run(
        sandbox
            .command(SESSLOG)
            .arg("hook")
            .env("CLAUDE_CODE_SESSION_ID", "a"),
        "",
    );
    assert_eq!(sandbox.logged("a", "lost").len(), 2);
}

#[cfg(unix)]
#[test]
fn an_export_that_cannot_be_written_leaves_the_old_file() {
    let sandbox = Sandbox::new();
    sandbox.session("a").bash(&"echo x; ".repeat(400), 0, "");
    let file = sandbox.write("out/rows.jsonl", "old rows");
    let mut limited = sandbox.command("/bin/sh");
    limited.args([
        "-c",
        "ulimit -f 2; exec \"$0\" export --out \"$1\"",
        SESSLOG,
    ]);
    let ran = run(limited.arg(&file), "");
    assert_ne!(ran.code, Some(0));
    assert_has(ran.stderr, &["cannot write the export"]);
    assert_eq!(fs::read_to_string(&file).unwrap(), "old rows");
    assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_torn_line_and_a_lock_that_is_never_released_cost_no_event() {
    let sandbox = Sandbox::new();
    let log = sandbox.write(sandbox.log_path("a"), "{\"v\":1,\"ts\":");
    let held = fs::File::open(&log).unwrap();
    fs2::FileExt::lock_exclusive(&held).unwrap();
    silently(&sandbox, read_call("after", "1"));
    assert_has(
        fs::read_to_string(log).unwrap().lines().nth(1).unwrap(),
        &["\"after\""],
    );
    assert_has(sandbox.run(&["doctor"]).stdout, &["was not released"]);
}

#[cfg(unix)]
#[test]
fn a_disk_that_takes_nothing_still_gives_the_id_and_keeps_earlier_lines() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    let before = fs::read(sandbox.log_path("a")).unwrap();
    let mut limited = sandbox.command("/bin/sh");
    run(
        limited.args(["-c", "ulimit -f 2; exec \"$0\" hook", SESSLOG]),
        session.payload("UserPromptSubmit", json!({ "prompt": "x ".repeat(3000) })),
    )
    .ok();
    assert_eq!(fs::read(sandbox.log_path("a")).unwrap(), before);

    fs::remove_dir_all(&sandbox.data).unwrap();
    fs::write(&sandbox.data, "a file where the folder should be").unwrap();
    assert_has(session.send("SessionStart", json!({})), &["session_id: a"]);
    assert_has(sandbox.run(&["doctor"]).fails(1), &["✗ data folder"]);
    assert_has(
        session.run(&["log", "--status", "pass"], "").fails(1),
        &["cannot write"],
    );
}

fn logged_ids(sandbox: &Sandbox) -> Vec<String> {
    let log = fs::read_to_string(sandbox.log_path("a")).unwrap();
    log.lines()
        .filter_map(|line| {
            Some(
                serde_json::from_str::<Value>(line).ok()?["tool_use_id"]
                    .as_str()?
                    .to_owned(),
            )
        })
        .collect()
}

#[test]
fn sixty_four_writers_lose_and_tear_nothing() {
    let sandbox = &Sandbox::new();
    std::thread::scope(|scope| {
        for writer in 0..64 {
            scope.spawn(move || {
                (0..100).for_each(|event| {
                    silently(sandbox, read_call(&format!("{writer}-{event}"), "1"))
                })
            });
        }
    });
    assert_eq!(
        (
            sandbox.logged("a", "").len(),
            HashSet::<String>::from_iter(logged_ids(sandbox)).len()
        ),
        (6400, 6400)
    );
}

#[test]
fn killing_writers_loses_no_event_whose_hook_had_exited() {
    let sandbox = &Sandbox::new();
    let write = |writer: u64| {
        let mut random = fastrand::Rng::with_seed(writer);
        let survives = |id: &String| {
            let mut hook = sandbox
                .command(SESSLOG)
                .arg("hook")
                .stdin(Stdio::piped())
                .spawn()
                .unwrap();
            hook.stdin
                .take()
                .unwrap()
                .write_all(read_call(id, "1").as_bytes())
                .unwrap();
            if random.bool() {
                std::thread::sleep(std::time::Duration::from_micros(random.u64(..6000)));
                hook.kill().unwrap();
            }
            hook.wait().unwrap().success()
        };
        (0..60)
            .map(|event| format!("{writer}-{event}"))
            .filter(survives)
            .collect::<Vec<_>>()
    };
    let exited: Vec<_> = std::thread::scope(|scope| {
        [0, 1, 2, 3, 4, 5]
            .map(|writer| scope.spawn(move || write(writer)))
            .map(|writer| writer.join().unwrap())
            .concat()
    });
    let logged = logged_ids(sandbox);
    assert!(
        (100..360).contains(&exited.len()),
        "{} exited",
        exited.len()
    );
    assert!(exited.iter().all(|id| logged.contains(id)));
}
