//! Who ran the hook, and above all the programs that load our plugin though we do not know them.

use serde_json::{Value, json};

use crate::support::{SESSLOG, Sandbox, merged, run};

/// Sends a session's start, and returns the reply.
fn start(sandbox: &Sandbox, flags: &[&str], fields: &Value) -> String {
    let common = json!({ "session_id": "s", "hook_event_name": "SessionStart" });
    let payload = merged(common, fields.clone()).to_string();
    run(sandbox.command(SESSLOG).arg("hook").args(flags), payload).ok()
}

#[test]
fn an_unknown_host_is_not_recorded_and_costs_one_note() {
    let sandbox = Sandbox::new();
    let payloads = [
        json!({ "cursor_version": "3.20" }),
        json!({ "hook_event_name": "sessionStart" }),
        json!({ "timestamp": "2026-01-01T00:00:00Z", "transcript_path": "/chats/s.jsonl" }),
        json!({ "transcript_path": sandbox.home.join(".droid/projects/app/s.jsonl") }),
    ];
    for payload in &payloads {
        for flags in [&[][..], &["--host", "claude"], &["--host=codex"]] {
            assert_eq!(start(&sandbox, flags, payload), "", "{payload}");
        }
    }
    assert_eq!(start(&sandbox, &["--host", "amp"], &json!({})), "");
    assert_eq!(start(&sandbox, &["--host", "../up"], &json!({})), "");

    assert_eq!(sandbox.stored(), "");
    let report: Value = serde_json::from_str(&sandbox.run(&["doctor", "--json"]).stdout).unwrap();
    let checks = report["checks"].as_array().unwrap();
    let notes = Vec::from_iter(checks.iter().filter(|check| check["status"] == "warn"));
    assert_eq!(notes.len(), 1, "{notes:?}");
    let detail = notes[0]["detail"].as_str().unwrap();
    assert!(
        detail.ends_with(": amp, cursor, droid, unknown"),
        "{detail}"
    );
}

#[cfg(unix)]
#[test]
fn a_known_host_is_recorded_with_or_without_its_flag() {
    for (host, transcript) in [
        ("claude", ".claude/projects/app/s.jsonl"),
        ("claude", ".config/claude/projects/app/s.jsonl"),
        ("claude", ".dotfiles/agent/projects/app/s.jsonl"),
        ("codex", ".codex/sessions/rollout-s.jsonl"),
    ] {
        for flags in [&[][..], &["--host", host]] {
            let sandbox = Sandbox::new();
            let settings = sandbox.write(".dotfiles/agent/settings.json", "{}");
            let folder = settings.parent().unwrap();
            std::os::unix::fs::symlink(folder, sandbox.home.join(".claude")).unwrap();
            // A later client may send a time too.
            let fields =
                json!({ "transcript_path": sandbox.home.join(transcript), "timestamp": 1 });

            assert!(start(&sandbox, flags, &fields).contains("session_id: s"));
            assert_eq!(sandbox.logged("s", "")[0]["host"], host, "{transcript}");
        }
    }
}

#[test]
fn a_file_of_an_unknown_format_is_not_read_as_a_known_one() {
    let sandbox = Sandbox::new();
    let file = sandbox.write(
        "s.jsonl",
        r#"{"role":"user","message":{"content":"hello"}}"#,
    );
    start(&sandbox, &[], &json!({ "transcript_path": file }));

    assert_eq!(sandbox.json(&["list"])[0]["transcript"], Value::Null);
    let error = sandbox.run(&["show", file.to_str().unwrap()]).fails(1);
    assert!(error.contains("is not recognised"), "{error}");
}
