//! The record in awkward conditions: repeated ids, a full disk, and names as people type them.

use std::fs;

use serde_json::{Value, json};

use crate::support::transcript::Transcript;
use crate::support::*;

#[test]
fn a_call_that_repeats_an_id_is_a_call_of_its_own() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    let call =
        json!({ "tool_name": "Bash", "tool_input": { "command": "pytest" }, "tool_use_id": "0" });
    let session = session.with(call);
    session.send("PreToolUse", json!({}));
    session.send("PostToolUse", json!({}));
    session.send("PreToolUse", json!({}));
    session.send("PostToolUseFailure", json!({ "error": "Exit code 1" }));
    session.send("PreToolUse", json!({}));
    session.send("Interrupt", json!({ "reason": "permission_denied" }));
    assert_eq!(
        column(&sandbox.logged("a", "tool"), "outcome"),
        json!(["ok", "error", "denied"])
    );
    assert_eq!(session.log("--status pass"), "contradicted");
}

#[cfg(target_os = "linux")]
#[test]
fn events_that_could_not_be_written_leave_a_hole_that_readers_show() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    let log = sandbox.log_path("a");
    let aside = log.with_extension("aside");
    fs::rename(&log, &aside).unwrap();
    std::os::unix::fs::symlink("/dev/full", &log).unwrap();
    session.bash("first", 0, "");
    session.bash("second", 0, "");
    fs::rename(&aside, &log).unwrap();
    session.bash("third", 0, "");
    session.bash("fourth", 0, "");

    let lines = sandbox.logged("a", "");
    assert_eq!(
        column(&lines, "event"),
        json!(["session_start", "lost", "tool", "tool"])
    );
    let shown = sandbox.run(&["show", "a"]);
    assert_has(shown.stdout, &["2 events could not be written here"]);
    assert_eq!(shown.stderr.lines().count(), 1);
    assert_has(
        sandbox.run(&["doctor", "--unread"]).ok(),
        &["1 hole", "a.jsonl:2"],
    );
}

#[test]
fn two_whole_records_on_one_line_draw_no_warning() {
    let sandbox = Sandbox::new();
    let transcript = Transcript::new("a", "/app", 1).user("one").user("two");
    fs::write(
        transcript.save(&sandbox),
        transcript.text().replacen('\n', "", 1),
    )
    .unwrap();
    let shown = sandbox.run(&["show", "a"]);
    assert_eq!(shown.stderr, "");
    assert_has(shown.stdout, &["one", "two"]);
}

#[test]
fn a_subagents_unfinished_call_keeps_its_folder() {
    let sandbox = Sandbox::new();
    let agent = sandbox
        .session("a")
        .with(json!({ "agent_id": "b", "cwd": "/acme" }));
    agent.send(
        "PreToolUse",
        call("Bash", json!({ "command": "cat payroll" })),
    );
    agent.send("SubagentStop", json!({ "agent_type": "worker" }));
    assert_has(sandbox.run(&["show", "a"]).ok(), &["payroll"]);
    sandbox.configure("exclude = ['/acme']");
    assert_lacks(sandbox.run(&["show", "a"]).ok(), &["payroll"]);
}

#[test]
fn only_an_agent_that_started_can_stop_during_a_compaction() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a").with(json!({ "agent_type": "lead" }));
    session.send("SubagentStart", json!({ "agent_id": "worker" }));
    session.send("PreCompact", json!({}));
    session.send("SubagentStop", json!({ "agent_id": "summariser" }));
    session.send("SubagentStop", json!({ "agent_id": "worker" }));
    assert_eq!(
        column(&sandbox.logged("a", "agent_stop"), "agent_id"),
        json!(["worker"])
    );
}

#[cfg(unix)]
#[test]
fn a_project_is_found_however_it_is_typed() {
    let sandbox = Sandbox::new();
    sandbox.session("a");
    sandbox.write("project/src/lib.rs", "");
    sandbox.write("other/lib.rs", "");
    std::os::unix::fs::symlink(&sandbox.project, sandbox.home.join("link")).unwrap();
    for (typed, sessions) in [
        ("project/", 1),
        (".", 1),
        ("./src", 1),
        ("~/project/", 1),
        ("~/link", 1),
        ("../link/", 1),
        ("src", 0),
        ("~/other", 0),
    ] {
        let rows = sandbox.json(&["list", "--project", typed]);
        assert_eq!(items(&rows).len(), sessions, "{typed}");
    }
}

#[test]
fn ids_and_drive_letters_match_in_either_case_and_a_bare_title_is_not_listed() {
    let sandbox = Sandbox::new();
    for (id, cwd) in [("abc1", r"c:\app"), ("def2", r"C:\app")] {
        Transcript::new(id, cwd, 1)
            .fails("make", "make: command not found")
            .save(&sandbox);
    }
    sandbox.write(
        ".claude/projects/p/titled.jsonl",
        r#"{"type":"ai-title","aiTitle":"x"}"#,
    );
    assert_eq!(
        sandbox.json(&["show", "ABC"])["summary"]["session_id"],
        "abc1"
    );
    assert_fields(
        &sandbox.json(&["errors"])[0],
        json!({ "sessions": 2, "repositories": 1 }),
    );
    assert_lacks(sandbox.run(&["list"]).ok(), &["titled"]);
    assert_eq!(items(&sandbox.json(&["list"])).len(), 3);
}

#[cfg(unix)]
#[test]
fn a_git_that_hangs_costs_only_the_branch() {
    let sandbox = Sandbox::new();
    sandbox.write("project/.git/HEAD", "ref: refs/heads/.invalid\n");
    fs::remove_file(sandbox.home.join("bin/git")).unwrap();
    sandbox.script("bin/git", "/bin/sleep 20; echo late");
    sandbox.session("a");
    assert_fields(
        &sandbox.logged("a", "session_start")[0],
        json!({ "branch": null }),
    );
}

#[test]
fn a_pass_in_a_long_session_gets_the_verdict_that_show_gives() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    let mut log = fs::read_to_string(sandbox.log_path("a")).unwrap();
    for n in 0..12_000 {
        let ts = jiff::Timestamp::from_second(n).unwrap().to_string();
        let (command, outcome) = if n == 7500 {
            ("pytest", "error")
        } else {
            ("ls", "ok")
        };
        let mut line = json!({ "v": 1, "ts": ts, "event": "tool", "tool": "Bash" });
        line = merged(line, json!({ "command": command, "outcome": outcome }));
        log += &format!("{line}\n");
    }
    sandbox.write(sandbox.log_path("a"), log);
    assert_eq!(session.log("--status pass"), "contradicted");
    assert_eq!(
        sandbox.json(&["tail", "a", "-n", "1"])["evidence"],
        "contradicted"
    );
}

#[test]
fn a_relative_path_into_an_excluded_folder_is_neither_recorded_nor_read() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    session.bash("cat private/earlier.csv", 0, "");
    let transcript = Transcript::new("a", sandbox.project.to_str().unwrap(), 1);
    transcript
        .bash("cat private/transcribed.csv", "")
        .save(&sandbox);
    sandbox.configure("exclude = ['~/project/private']");
    session.send(
        "PreToolUse",
        call("Bash", json!({ "command": "cat private/later.csv" })),
    );
    session.bash("cat private/later.csv", 0, "");
    session.bash("cat public/notes.txt", 0, "");
    assert_lacks(sandbox.stored(), &["later.csv"]);
    let shown = sandbox.run(&["show", "a"]).ok();
    assert_lacks(&shown, &[".csv"]);
    assert_has(shown, &["notes.txt"]);
}

#[cfg(target_os = "linux")]
#[cfg(target_os = "linux")]
#[test]
fn a_data_folder_whose_path_is_not_utf8_works() {
    use std::os::unix::ffi::OsStrExt;
    let mut sandbox = Sandbox::new();
    sandbox.data = sandbox.home.join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    sandbox
        .session("a")
        .bash("make", 1, "make: command not found");
    for line in [
        "list",
        "show a",
        "search make",
        "gaps a",
        "diagnose a",
        "retro a",
        "prune --max-size 0",
    ] {
        let printed = sandbox.json(&line.split(' ').collect::<Vec<_>>());
        assert!(!printed.is_null(), "{line}");
    }
}

#[test]
fn a_failure_that_no_hook_reports_is_logged_once_from_the_transcript() {
    let sandbox = Sandbox::new();
    let failed = |id: &str, name: &str, input: Value, output: &str, ts: &str| {
        let used = json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]);
        let result = json!([{ "type": "tool_result", "tool_use_id": id, "is_error": true, "content": output }]);
        let record = |kind, content| json!({ "type": kind, "timestamp": ts, "message": { "content": content } });
        format!(
            "{}\n{}\n",
            record("assistant", used),
            record("user", result)
        )
    };
    let inherited = failed("old", "Edit", json!({}), "bad", "2020-01-01T00:00:00Z");
    let path = sandbox.write("s.jsonl", &inherited);
    let session = sandbox
        .session("s")
        .with(json!({ "transcript_path": path }));
    session.prompt("Clean up");
    let refused = call("Bash", json!({ "command": "rm a" }));
    session.send("PreToolUse", refused.clone());
    session.send("PermissionRequest", refused.clone());
    let reported = session.bash("false", 1, "");

    let now = jiff::Timestamp::now().to_string();
    let denial = "Permission to use Bash with command rm a has been denied.";
    let id = refused["tool_use_id"].as_str().unwrap();
    let lines = [
        inherited,
        failed(id, "Bash", refused["tool_input"].clone(), denial, &now),
        failed(
            &reported,
            "Bash",
            json!({ "command": "false" }),
            "Exit code 1",
            &now,
        ),
        failed(
            "edit",
            "Edit",
            json!({ "file_path": "a" }),
            "String to replace not found",
            &now,
        ),
    ];
    sandbox.write("s.jsonl", lines.concat());
    session.send("PreToolUse", call("Bash", json!({ "command": "ls" })));
    assert_eq!(sandbox.json(&["status"])[0]["state"], "working");
    session.send("SessionEnd", json!({}));
    let outcomes = column(&sandbox.logged("s", "tool"), "outcome");
    assert_eq!(outcomes, json!(["error", "denied", "error", "unknown"]));
}
