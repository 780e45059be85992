//! Saving and resuming a handoff under the permissions that people really have.

use serde_json::json;

use crate::model::{Step, bash, tool};
use crate::rig::Rig;
use crate::support::*;

fn own_tool(name: &str, input: serde_json::Value) -> Step {
    tool(&format!("mcp__plugin_sesslog_sesslog__{name}"), input)
}

/// Does what the two skills say, in two sessions that have been allowed nothing.
fn save_and_resume(rig: &Rig) {
    let start = || rig.claude_allowing("Glob", &["--permission-mode", "manual"]);
    let notes = json!({ "remaining_actions": ["Round the refunds, and don't touch {tax}"] });
    let saving = [
        bash("sesslog handoff draft"),
        own_tool("save_handoff", notes),
    ];
    let first = start().turn("Round the totals in the cart.", saving);
    assert_has(rig.last_request(), &["completion_criteria", "Saved "]);
    let saved = rig.sandbox.json(&["handoff", "list"])[0].clone();
    assert_eq!(saved["session_id"], first);

    let resuming = [own_tool("resume_handoff", json!({ "path": saved["path"] }))];
    let second = start().turn("Resume.", resuming);
    assert_has(
        rig.last_request(),
        &[
            "A handoff is waiting",
            "Round the totals",
            "don't touch {tax}",
        ],
    );
    assert_eq!(
        rig.sandbox.logged(&second, "handoff")[0]["action"],
        "resumed"
    );
    assert_eq!(
        rig.sandbox.json(&["handoff", "list"])[0]["status"],
        "resumed"
    );
}

#[test]
#[ignore = "needs .ci/real"]
fn a_handoff_is_saved_and_resumed_in_manual_mode() {
    save_and_resume(&Rig::installed("claude"));
}

#[test]
#[ignore = "needs .ci/real"]
fn a_handoff_is_saved_and_resumed_in_the_clients_sandbox() {
    let rig = Rig::new("claude");
    rig.sandbox.provide(&["bwrap", "socat"]);
    let sandbox =
        json!({ "enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false });
    rig.sandbox.write(
        ".claude/settings.json",
        json!({ "sandbox": sandbox }).to_string(),
    );
    rig.sandbox.run(&["install"]).ok();

    // The sandbox is real only if it keeps a shell from the data folder.
    rig.claude(&[])
        .turn("Save.", [bash("echo '{}' | sesslog handoff save")]);
    assert_has(rig.last_request(), &["use the save_handoff tool"]);
    save_and_resume(&rig);
}
