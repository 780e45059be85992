use serde_json::json;

use crate::model::{SUBTASK, tool};
use crate::rig::{Rig, latest_id};
use crate::support::*;

#[test]
#[ignore = "needs .ci/real"]
fn codex_gets_its_id_and_records_exit_codes_and_a_subagents_phase() {
    let rig = Rig::new("codex");
    let sandbox = &rig.sandbox;
    assert_has(sandbox.run(&["install"]).ok(), &["trust the sesslog hooks"]);
    sandbox.run(&["install"]).ok();
    assert_has(
        sandbox.run(&["doctor"]).fails(1),
        &["✓ codex test event", "✗ codex trust"],
    );
    assert_lacks(
        std::fs::read_to_string(sandbox.home.join(".codex/config.toml")).unwrap(),
        &["trusted_hash"],
    );

    let script = |code: &str| tool("exec", format!("text(await tools.{code})").into());
    rig.script().subagent.push_back(script(
        "mcp__sesslog__session_log({note: 'child', session_id: 'made-up'})",
    ));
    let patch = "*** Begin Patch\n*** Update File: missing.txt\n@@\n-x\n+y\n*** End Patch\n";
    let skill = "~/.codex/plugins/cache/sesslog/sesslog/*/skills/retro/SKILL.md";
    rig.script().main.extend([
        script("exec_command({cmd: 'echo broken; exit 3'})"),
        script(&format!("apply_patch({patch:?})")),
        script(&format!("exec_command({{cmd: 'cat {skill}'}})")),
        tool(
            "spawn_agent",
            json!({ "task_name": "child", "message": SUBTASK, "fork_turns": "none" }),
        ),
        tool("wait_agent", json!({ "timeout_ms": 60_000 })),
    ]);
    run(
        rig.client("codex")
            .args(["exec", "--dangerously-bypass-hook-trust", "Hello."]),
        "",
    )
    .ok();

    let request = rig.last_request();
    let id = latest_id(&request);
    assert_eq!(
        latest_id(&rig.script().subagent_requests[0].to_string()),
        id
    );
    assert_fields(
        &sandbox.logged(id, "session_start")[0],
        json!({ "host": "codex", "host_version": "0.177.3" }),
    );
    assert_fields(
        &sandbox.logged(id, "tool")[0],
        json!({ "outcome": "error", "exit_code": 3, "error": "broken" }),
    );
    let agent = &sandbox.logged(id, "agent_start")[0]["agent_id"];
    assert_fields(
        &sandbox.logged(id, "phase")[0],
        json!({ "note": "child", "claimed_id": "made-up", "agent_id": agent }),
    );
    let shown = sandbox.json(&["show", id]);
    assert_fields(
        &shown["summary"],
        json!({ "prompts": 1, "tool_calls": 5, "tool_errors": 2, "skills": ["retro"] }),
    );
    assert_fields(
        &shown["summary"]["subagents"],
        json!({ "count": 1, "tool_calls": 1 }),
    );
    assert_has(sandbox.run(&["doctor"]).fails(1), &["got its id"]);

    assert_has(sandbox.run(&["uninstall"]).ok(), &["Removed from Codex"]);
    assert!(sandbox.log_path(id).exists());
}
