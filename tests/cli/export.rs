use std::fs;

use serde_json::{Value, json};

use crate::support::transcript::Transcript;
use crate::support::*;

fn rows(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn rows_are_flat_stable_and_without_prompts_unless_asked() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    session.prompt("my words");
    session.bash("jq", 127, "jq: command not found");
    let without = rows(&sandbox.run(&["export"]).ok());
    let with = rows(&sandbox.run(&["export", "--include-prompts"]).ok());
    assert_eq!(column(&without, "event"), json!(["session_start", "tool"]));
    assert_eq!(
        (&with[1]["text"], &with[2]),
        (&json!("my words"), &without[1])
    );
    assert!(
        with.iter()
            .flat_map(|row| row.as_object().unwrap().values())
            .all(|value| !value.is_object() && !value.is_array())
    );
}

#[cfg(target_os = "linux")]
#[test]
fn an_export_goes_on_where_it_stopped_and_one_cut_short_loses_nothing() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    let file = sandbox.project.join("rows.jsonl");
    let export = || {
        sandbox
            .run(&["export", "--out", "rows.jsonl", "--cursor", "cursor"])
            .ok()
    };
    export();
    session.bash("one", 0, "");
    sandbox
        .run(&["export", "--out", "/dev/full", "--cursor", "cursor"])
        .fails(1);
    fs::write(
        &file,
        fs::read_to_string(&file).unwrap() + "{\"event_id\":\"hal",
    )
    .unwrap();
    export();
    export();
    assert_eq!(
        rows(&fs::read_to_string(file).unwrap()),
        rows(&sandbox.run(&["export"]).ok())
    );
}

#[test]
fn errors_and_notices_obey_the_users_masks() {
    let sandbox = Sandbox::new();
    sandbox.configure("mask = ['acme-[0-9]+']");
    let cursor = sandbox.write("acme-42.cursor", "damaged");
    let error = sandbox
        .run(&["export", "--cursor", cursor.to_str().unwrap()])
        .fails(1);
    assert_has(&error, &["the cursor is damaged", ".cursor"]);
    assert_lacks(&error, &["acme-42"]);

    sandbox.write(sandbox.log_path("acme-42"), "damaged\n");
    let notice = sandbox.run(&["export"]).stderr;
    assert_has(&notice, &["not read", ".jsonl"]);
    assert_lacks(&notice, &["acme-42"]);
}

fn export(sandbox: &Sandbox, flags: &str) -> Vec<Value> {
    let args: Vec<_> = ["export"].into_iter().chain(flags.split(' ')).collect();
    rows(&sandbox.run(&args).ok())
}

const WITH_CURSOR: &str = "--include-prompts --machine test --cursor cursor";

/// A session with a log, and a transcript whose times differ. Returns the transcript's path.
fn recorded_twice(sandbox: &Sandbox) -> std::path::PathBuf {
    let session = sandbox.session("a");
    session.prompt("fix the parser");
    let transcript = Transcript::new("a", sandbox.project.to_str().unwrap(), 1);
    let transcript = transcript.user("fix the parser");
    let path = transcript.bash("pytest", "3 passed in 0.1s").save(sandbox);
    let session = session.with(json!({ "transcript_path": path }));
    session.send("Stop", json!({}));
    session.log("--skill s --final-status pass");
    path
}

#[test]
fn an_id_is_the_same_from_either_record() {
    let sandbox = Sandbox::new();
    recorded_twice(&sandbox);
    let prompt = || {
        let rows = export(&sandbox, "--include-prompts");
        rows.into_iter()
            .find(|row| row["event"] == "prompt")
            .unwrap()
    };
    let logged = prompt();
    fs::remove_file(sandbox.log_path("a")).unwrap();
    let transcribed = prompt();
    assert_ne!(logged["ts"], transcribed["ts"]);
    assert_eq!(logged["event_id"], transcribed["event_id"]);
}

#[test]
fn a_cursor_sends_no_poorer_row() {
    for loss in [
        "log",
        "transcript",
        "metadata_only = true",
        "mask = ['parser']",
    ] {
        let sandbox = Sandbox::new();
        let transcript = recorded_twice(&sandbox);
        assert_has(json!(export(&sandbox, WITH_CURSOR)), &["\"verified\""]);
        match loss {
            "log" => fs::remove_file(sandbox.log_path("a")).unwrap(),
            "transcript" => fs::remove_file(transcript).unwrap(),
            setting => sandbox.configure(setting),
        }
        assert_eq!(json!(export(&sandbox, WITH_CURSOR)), json!([]), "{loss}");
    }
}

#[test]
fn a_new_event_never_takes_the_id_of_one_that_is_gone() {
    let sandbox = Sandbox::new();
    sandbox.session("a");
    let first = export(&sandbox, WITH_CURSOR);
    fs::remove_file(sandbox.log_path("a")).unwrap();
    sandbox.session("a");
    let second = export(&sandbox, WITH_CURSOR);
    assert_ne!(first[0]["event_id"], second[0]["event_id"]);
}

#[test]
fn a_format_1_cursor_opens_and_its_session_keeps_its_ids() {
    let fixture =
        |name| fs::read_to_string(format!("{REPOSITORY}/tests/fixtures/format-1/{name}")).unwrap();
    let released = rows(&fixture("export.jsonl"));
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.log_path("frozen"), fixture("log.jsonl"));
    sandbox.write("project/cursor", fixture("export.cursor"));
    assert_eq!(json!(export(&sandbox, WITH_CURSOR)), json!([]));
    let renamed = export(
        &sandbox,
        "--include-prompts --machine other --cursor cursor",
    );
    assert_eq!(column(&renamed, "event_id"), column(&released, "event_id"));

    // Calls and phases keep their ids without a cursor too.
    let ids = |rows: &[Value]| {
        let is_kept = |row: &&Value| row["event"] == "tool" || row["event"] == "phase";
        column(rows.iter().filter(is_kept), "event_id")
    };
    assert_eq!(ids(&export(&sandbox, "--all")), ids(&released));
}

#[test]
fn words_on_a_call_leave_only_when_asked_and_an_undone_event_says_so() {
    let sandbox = Sandbox::new();
    let call = json!({
        "v": 1, "ts": "2026-03-01T10:00:00Z", "event": "tool", "tool": "Bash",
        "outcome": "denied", "user_words": "never push", "undone": true,
    });
    sandbox.write(sandbox.log_path("a"), format!("{call}\n"));
    let without = export(&sandbox, "--cursor cursor");
    assert_lacks(&without[0], &["never push"]);
    assert_fields(
        &export(&sandbox, WITH_CURSOR)[0],
        json!({ "text": "never push", "undone": true, "event_id": without[0]["event_id"] }),
    );
    assert_eq!(json!(export(&sandbox, "--cursor cursor")), json!([]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_command_writes_to_a_pipe_and_a_hook_does_not() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    assert_eq!(
        export(&sandbox, "--out /dev/stdout --cursor cursor").len(),
        1
    );
    let report = sandbox.run(&["gaps", "a", "--out", "/dev/stdout"]).ok();
    assert_has(report, &["# "]);

    sandbox.provide(&["mkfifo"]);
    fs::create_dir(sandbox.data.join("checkpoints")).unwrap();
    let pipe = sandbox.data.join("checkpoints/a.json");
    run(sandbox.command("mkfifo").arg(pipe), "").ok();
    let payload = sandbox.write("payload", session.payload("PreCompact", json!({})));
    let mut hook = sandbox.command(SESSLOG);
    hook.arg("hook").stdin(fs::File::open(payload).unwrap());
    hook.stdout(std::process::Stdio::null());
    assert!(Watchdog::new(hook.spawn().unwrap()).wait().success());
    let errors = fs::read_to_string(sandbox.data.join("hook-errors.log")).unwrap();
    assert_has(errors, &["not a regular file"]);
}
