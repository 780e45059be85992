//! Handoffs through the MCP server.

use serde_json::{Value, json};

use crate::support::*;

/// Calls a tool as the client does: through the hook, which says whether it approves.
fn call_tool(sandbox: &Sandbox, session: &Hooks, tool: &str, input: Value) -> (bool, Value) {
    let name = format!("mcp__plugin_sesslog_sesslog__{tool}");
    let hook = &session.send("PreToolUse", call(&name, input))["hookSpecificOutput"];
    let replies = sandbox.mcp(&[mcp_request(tool, hook["updatedInput"].clone())]);
    (
        hook["permissionDecision"] == "allow",
        replies[0]["result"].clone(),
    )
}

#[test]
fn a_handoff_is_saved_for_the_calling_session_and_its_claims_are_judged() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("real");
    session.prompt("Round the totals.");
    let failed = session.bash("pytest", 1, "1 failed in 0.1s");
    let notes = json!({
        "session_id": "made-up",
        "purpose": "the refunds",
        "claims": [{ "text": "The tests pass", "evidence": failed }],
    });
    let (approved, result) = call_tool(&sandbox, &session, "save_handoff", notes);
    assert!(approved);
    assert_has(&result, &["Saved ", "UNVERIFIED", "Focus: the refunds"]);
    assert_eq!(sandbox.json(&["handoff", "list"])[0]["session_id"], "real");
}

#[test]
fn a_copy_needs_the_users_approval_and_lands_in_the_sessions_folder() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    session.prompt("Round the totals.");
    let (approved, result) =
        call_tool(&sandbox, &session, "save_handoff", json!({ "out": "h.md" }));
    assert!(!approved);
    assert_has(&result, &["Copied to ", "h.md"]);
    assert!(sandbox.project.join("h.md").exists());
}

#[test]
fn bad_notes_and_a_prompt_alone_store_nothing() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    session.prompt("Round the totals.");
    for (input, failed, said) in [
        (
            json!({ "decision": ["x"] }),
            true,
            "unknown field `decision`",
        ),
        (json!({ "prompt_only": "yes" }), true, "true or false"),
        (json!({ "prompt_only": true }), false, "Round the totals."),
    ] {
        let (_, result) = call_tool(&sandbox, &session, "save_handoff", input);
        assert_eq!(result["isError"], failed);
        assert_has(&result, &[said]);
    }
    assert_eq!(sandbox.json(&["handoff", "list"]), json!([]));
}

#[test]
fn resuming_links_the_chain_and_only_a_stored_handoff_is_approved() {
    let sandbox = Sandbox::new();
    let first = sandbox.session("first");
    first.prompt("Round the totals.");
    call_tool(&sandbox, &first, "save_handoff", json!({ "out": "h.md" }));
    let stored = sandbox.json(&["handoff", "list"])[0]["path"].clone();
    let escaping = sandbox.data.join("handoffs/../../h.md");

    let second = sandbox.session("second");
    let resume =
        |path: &Value| call_tool(&sandbox, &second, "resume_handoff", json!({ "path": path }));
    let (approved, result) = resume(&stored);
    assert!(approved);
    assert_has(&result, &["Round the totals.", "Drift since it was saved"]);
    assert_eq!(sandbox.logged("second", "handoff")[0]["path"], stored);
    assert_eq!(sandbox.json(&["handoff", "list"])[0]["status"], "resumed");
    assert!(!resume(&json!("h.md")).0 && !resume(&json!(escaping)).0);
}

#[test]
fn only_a_bare_read_of_the_own_session_is_approved() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("s");
    let decision = |input| {
        let reply = session.send("PreToolUse", call("Bash", input));
        reply["hookSpecificOutput"]["permissionDecision"] == "allow"
    };
    let line = |line: &str| decision(json!({ "command": line }));
    assert!(line("sesslog handoff draft") && line("sesslog handoff draft --page 2"));
    assert!(line("sesslog zone"));
    for more in [
        " other",
        "; touch x",
        " > x",
        "\ntouch x",
        " --page 2 && touch x",
        " --page $(x)",
    ] {
        assert!(!line(&format!("sesslog handoff draft{more}")), "{more}");
    }
    assert!(!line("PATH=. sesslog zone") && !line("./sesslog zone"));
    assert!(!decision(
        json!({ "command": "sesslog zone", "dangerouslyDisableSandbox": true })
    ));
}
