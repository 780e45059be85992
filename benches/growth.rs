//! The work that grows with a session or a history, at a usual size and at ten times that.
//! Time and memory should grow about in step, or less.
#![allow(clippy::print_stdout)]
#![allow(
    dead_code,
    reason = "each benchmark uses its own part of the support module"
)]

mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use support::{SESSLOG, medians, sealed};

const ROUNDS: usize = 5;
const SESSION: &str = "session-0";

struct Job {
    name: &'static str,
    usual_size: usize,
    set_up: fn(&Path, usize),
    args: &'static [&'static str],
    input: Value,
}

fn main() {
    let log_pass = json!({
        "name": "session_log",
        "arguments": { "session_id": SESSION, "skill": "s", "status": "pass" },
    });
    let jobs = [
        Job {
            name: "list, sessions in one project",
            usual_size: 1000,
            set_up: many_sessions,
            args: &["list", "--all"],
            input: Value::Null,
        },
        Job {
            name: "PreCompact, calls",
            usual_size: 10_000,
            set_up: long_session,
            args: &["hook"],
            input: json!({ "hook_event_name": "PreCompact", "session_id": SESSION }),
        },
        Job {
            name: "session_log, calls",
            usual_size: 10_000,
            set_up: long_session,
            args: &["mcp"],
            input: json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": log_pass }),
        },
        Job {
            name: "Stop without a claim, calls",
            usual_size: 10_000,
            set_up: long_session,
            args: &["hook"],
            input: stop("I renamed the cart's total, and updated its callers."),
        },
        Job {
            name: "Stop with a claim, calls",
            usual_size: 10_000,
            set_up: long_session,
            args: &["hook"],
            input: stop("I renamed the cart's total. All tests pass."),
        },
        Job {
            name: "statusline, calls",
            usual_size: 10_000,
            set_up: long_live_session,
            args: &["statusline"],
            input: json!({ "session_id": SESSION }),
        },
        Job {
            name: "status, ended sessions",
            usual_size: 1000,
            set_up: ended_sessions,
            args: &["status"],
            input: Value::Null,
        },
        Job {
            name: "list, lines in a skill's arguments",
            usual_size: 1000,
            set_up: pasted_arguments,
            args: &["list", "--all"],
            input: Value::Null,
        },
    ];
    for job in &jobs {
        compare(job);
    }
}

fn stop(message: &str) -> Value {
    json!({ "hook_event_name": "Stop", "session_id": SESSION, "last_assistant_message": message })
}

fn compare(job: &Job) {
    let sizes = [job.usual_size, job.usual_size * 10];
    let homes = sizes.map(|size| {
        let home = tempfile::tempdir().unwrap();
        (job.set_up)(home.path(), size);
        fs::write(home.path().join("input"), format!("{}\n", job.input)).unwrap();
        home
    });
    let [mut usual, mut large] = homes.each_ref().map(|home| || run(job, home.path()));
    let times = medians(ROUNDS, &mut [&mut usual, &mut large]);
    for ((size, home), time) in sizes.iter().zip(&homes).zip(&times) {
        let peak = fs::read_to_string(home.path().join("peak")).unwrap();
        println!(
            "{:<36} {size:>7} {:>9.1} ms {:>6.1}x {:>6} MiB",
            job.name,
            time.as_secs_f64() * 1e3,
            time.as_secs_f64() / times[0].as_secs_f64(),
            peak.trim().parse::<u64>().unwrap() / 1024
        );
    }
}

fn run(job: &Job, home: &Path) -> Duration {
    let mut command = sealed("/usr/bin/time", home);
    command
        .args(["-f", "%M", "-o", "peak", SESSLOG])
        .args(job.args);
    command.stdin(fs::File::open(home.join("input")).unwrap());
    let start = Instant::now();
    let output = command.output().unwrap();
    assert!(output.status.success() && !home.join("data/hook-errors.log").exists());
    start.elapsed()
}

fn time(second: usize) -> String {
    jiff::Timestamp::from_second(1_750_000_000 + second as i64)
        .unwrap()
        .to_string()
}

fn record(session: &str, number: usize, role: &str, content: Value) -> Value {
    json!({
        "type": role,
        "sessionId": session,
        "uuid": format!("{session}-{role}-{number}"),
        "timestamp": time(number),
        "cwd": "/home/dev/app",
        "message": { "id": format!("{session}-{number}"), "content": content },
    })
}

fn write_lines(path: &Path, lines: impl IntoIterator<Item = Value>) {
    let text: String = lines.into_iter().map(|line| format!("{line}\n")).collect();
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn transcript(home: &Path, session: &str) -> PathBuf {
    home.join(format!(".claude/projects/-home-dev-app/{session}.jsonl"))
}

fn many_sessions(home: &Path, count: usize) {
    for number in 0..count {
        let session = format!("session-{number}");
        let prompt = record(&session, number, "user", "Fix the cart".into());
        let reply = record(
            &session,
            number,
            "assistant",
            json!([{ "type": "text", "text": "Done" }]),
        );
        write_lines(&transcript(home, &session), [prompt, reply]);
    }
}

/// A log and its transcript. One call in ten is a test run, each of another file.
fn long_session(home: &Path, calls: usize) {
    let path = transcript(home, SESSION);
    let output = "a line of ordinary output\n".repeat(60);
    let mut log =
        vec![json!({ "v": 1, "ts": time(0), "event": "session_start", "transcript_path": path })];
    let mut records = vec![record(SESSION, 0, "user", "Fix the cart".into())];
    for number in 1..=calls {
        let id = format!("toolu_{number}");
        let program = if number % 10 == 0 { "pytest" } else { "cat" };
        let command = format!("{program} tests/test_{number}.py");
        let input = json!({ "command": command });
        let call = json!({ "type": "tool_use", "id": id, "name": "Bash", "input": input });
        let result = json!({ "type": "tool_result", "tool_use_id": id, "content": output });
        records.push(record(SESSION, number, "assistant", json!([call])));
        records.push(record(SESSION, number, "user", json!([result])));
        log.push(json!({
            "v": 1, "ts": time(number), "event": "tool", "tool": "Bash",
            "tool_use_id": id, "outcome": "ok", "command": command,
        }));
    }
    write_lines(&path, records);
    write_lines(&home.join(format!("data/sessions/{SESSION}.jsonl")), log);
}

fn long_live_session(home: &Path, calls: usize) {
    long_session(home, calls);
    send(home, "UserPromptSubmit");
}

fn ended_sessions(home: &Path, count: usize) {
    send(home, "SessionEnd");
    let state = |number| home.join(format!("data/state/session-{number}.json"));
    for number in 1..count {
        fs::copy(state(0), state(number)).unwrap();
    }
}

fn send(home: &Path, event: &str) {
    let path = transcript(home, SESSION);
    let payload =
        json!({ "hook_event_name": event, "session_id": SESSION, "transcript_path": path });
    write_lines(&home.join("input"), [payload]);
    let input = fs::File::open(home.join("input")).unwrap();
    let hook = sealed(SESSLOG, home).arg("hook").stdin(input).output();
    assert!(hook.unwrap().status.success());
}

fn pasted_arguments(home: &Path, lines: usize) {
    let line = |number| format!("10:00:00 INFO worker - request {number} done in 3 ms\n");
    let pasted: String = (0..lines).map(line).collect();
    let typed = format!(
        "<command-message>debug</command-message>\n<command-name>/debug</command-name>\n\
         <command-args>{pasted}</command-args>"
    );
    let text = format!("Base directory for this skill: /gone/debug\n\nFix: {pasted}\nThen stop.");
    let mut loaded = record(SESSION, 1, "user", text.into());
    loaded["isMeta"] = true.into();
    write_lines(
        &transcript(home, SESSION),
        [record(SESSION, 0, "user", typed.into()), loaded],
    );
}
