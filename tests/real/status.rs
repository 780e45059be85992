//! `status` beside a running client.

use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use crate::app_server::AppServer;
use crate::model::{bash, say, tool};
use crate::rig::Rig;
use crate::support::*;

/// Hooks run beside the client's output, so a state may come a moment after it.
#[track_caller]
pub fn wait_for(rig: &Rig, expected: Value) -> Value {
    let mut rows = Value::Null;
    for _ in 0..600 {
        rows = rig.sandbox.json(&["status", "--all"]);
        let mut fields = expected.as_object().unwrap().iter();
        if fields.all(|(name, value)| rows[0][name] == *value) {
            return rows[0].clone();
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    panic!("never {expected}: {rows:#}");
}

/// Kills the client that `status` names, having made sure that it is the one in this sandbox.
fn kill_and_see_lost(rig: &Rig, row: &Value) {
    let pid = row["pid"].as_u64().expect("no process was recorded");
    let folder = std::fs::read_link(format!("/proc/{pid}/cwd")).unwrap();
    #[expect(clippy::disallowed_methods, reason = "this runs on Linux alone")]
    let project = rig.sandbox.project.canonicalize().unwrap();
    assert_eq!(folder, project);
    run(
        Command::new("/bin/sh").args(["-c", &format!("kill -9 {pid}")]),
        "",
    )
    .ok();
    wait_for(rig, json!({ "state": "lost" }));
    assert_eq!(rig.sandbox.json(&["status"]), json!([]));
}

/// A script that runs until the test lets it end, or removes its folder.
const HELD: &str = "while [ -e hold ] && [ ! -e go ]; do sleep 0.1; done";

#[test]
#[ignore = "needs .ci/real"]
fn status_follows_claude_through_work_a_prompt_waiting_and_a_kill() {
    for client in ["claude", "claude-old"] {
        let rig = Rig::installed(client);
        let asking = [
            "--permission-mode",
            "default",
            "--permission-prompt-tool",
            "stdio",
        ];
        let mut claude = rig.claude_allowing("Bash(sh hold)", &asking);
        rig.sandbox.write(rig.sandbox.project.join("hold"), HELD);
        let steps = [
            bash("sh hold"),
            bash("rm go"),
            say("Done.").in_context_of(50_000),
        ];
        claude.begin("Go.", steps);
        wait_for(&rig, json!({ "state": "working", "call": "sh hold" }));
        rig.sandbox.write(rig.sandbox.project.join("go"), "");

        let request = claude.next("control_request");
        wait_for(
            &rig,
            json!({ "state": "needs_permission", "call": "rm go" }),
        );
        assert!(rig.sandbox.project.join("go").exists(), "{client}");
        let allow = json!({ "behavior": "allow", "updatedInput": request["request"]["input"] });
        let response =
            json!({ "subtype": "success", "request_id": request["request_id"], "response": allow });
        claude.send(json!({ "type": "control_response", "response": response }));
        let id = claude.finish();
        wait_for(
            &rig,
            json!({ "session_id": id, "state": "waiting", "cause": "turn_ended" }),
        );

        claude.begin("Again.", [bash("sh hold")]);
        wait_for(&rig, json!({ "state": "working", "call": "sh hold" }));
        let interrupt = json!({ "subtype": "interrupt" });
        claude.send(json!({ "type": "control_request", "request_id": "1", "request": interrupt }));
        let row = wait_for(&rig, json!({ "state": "waiting", "cause": "interrupted" }));
        kill_and_see_lost(&rig, &row);
    }
}

#[test]
#[ignore = "needs .ci/real"]
fn status_follows_codex_through_a_prompt_waiting_and_a_kill() {
    let rig = Rig::installed("codex");
    let mut server = AppServer::start(&rig, "on-request");
    let call = json!({ "cmd": "mkdir made", "sandbox_permissions": "require_escalated", "justification": "May I?" });
    let script = format!("text(await tools.exec_command({call}))");
    rig.script()
        .main
        .extend([tool("exec", script.into()), say("Done.")]);
    let asked = server.prompt("Go.", "item/commandExecution/requestApproval");
    wait_for(
        &rig,
        json!({ "state": "needs_permission", "call": "mkdir made" }),
    );
    server.send(
        json!({ "id": asked["id"], "result": { "decision": "accept" } }),
        "turn/completed",
    );
    let row = wait_for(&rig, json!({ "state": "waiting", "cause": "turn_ended" }));
    kill_and_see_lost(&rig, &row);
    server.finish();
}
