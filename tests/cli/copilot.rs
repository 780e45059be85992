//! Copilot CLI's hooks and stored sessions, on made-up records.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::*;

const ID: &str = "c0911070-0000-4000-8000-000000000001";
const AGENT: &str = "a6e47000-0000-4000-8000-000000000002";
const TIME: &str = "2026-12-01T10:00:00Z";

fn record(kind: &str, data: Value) -> Value {
    json!({ "type": kind, "data": data, "timestamp": TIME })
}

fn of_agent(record: Value) -> Value {
    merged(record, json!({ "agentId": AGENT }))
}

fn prompt(text: &str) -> Value {
    record("user.message", json!({ "content": text }))
}

fn reply(text: &str) -> Value {
    record("assistant.message", json!({ "content": text }))
}

fn usage(booked_to: &str) -> Value {
    let usage = json!({
        "model": "claude-sonnet-4.5",
        "inputTokens": 1000,
        "cacheReadTokens": 600,
        "cacheWriteTokens": 100,
        "outputTokens": 20,
        "accounting": { "sourceSessionId": booked_to },
    });
    record("session.usage_record", json!({ "usage": usage }))
}

fn started(id: &str, tool: &str, arguments: Value) -> Value {
    let data = json!({ "toolCallId": id, "toolName": tool, "arguments": arguments });
    record("tool.execution_start", data)
}

fn returned(id: &str, content: &str) -> Value {
    let data = json!({ "toolCallId": id, "success": true, "result": { "content": content } });
    record("tool.execution_complete", data)
}

fn refused(id: &str, code: &str, message: &str) -> Value {
    let error = json!({ "code": code, "message": message });
    let data = json!({ "toolCallId": id, "success": false, "error": error });
    record("tool.execution_complete", data)
}

fn bash(id: &str, command: &str) -> Value {
    started(id, "bash", json!({ "command": command }))
}

fn store(sandbox: &Sandbox, records: &[Value]) -> PathBuf {
    let start = json!({ "sessionId": ID, "context": { "cwd": sandbox.project } });
    let start = record("session.start", start);
    let lines = [&start].into_iter().chain(records);
    let lines: String = lines.map(|record| format!("{record}\n")).collect();
    sandbox.write(format!(".copilot/session-state/{ID}/events.jsonl"), lines)
}

/// Sends an event as the client would to a hook with these arguments.
fn send_to(sandbox: &Sandbox, args: &[&str], event: &str, fields: Value) -> String {
    let common = json!({
        "hook_event_name": event,
        "session_id": ID,
        "timestamp": TIME,
        "cwd": sandbox.project,
    });
    let roots = ["COPILOT_PLUGIN_ROOT", "PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"];
    let mut hook = sandbox.command(SESSLOG);
    hook.args(args).envs(roots.map(|name| (name, "/plugin")));
    run(&mut hook, merged(common, fields).to_string()).ok()
}

fn send(sandbox: &Sandbox, event: &str, fields: Value) -> String {
    send_to(sandbox, &["hook", "--host", "copilot"], event, fields)
}

fn command(line: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": line } })
}

fn finish(sandbox: &Sandbox, line: &str, output: &str) -> String {
    let result = json!({ "result_type": "success", "text_result_for_llm": output });
    let fields = merged(command(line), json!({ "tool_result": result }));
    send(sandbox, "PostToolUse", fields)
}

fn shown(sandbox: &Sandbox, event: &str) -> Vec<Value> {
    let shown = sandbox.json(&["show", ID]);
    let events = items(&shown["events"]).iter();
    events.filter(|it| it["event"] == event).cloned().collect()
}

#[test]
fn any_hooks_file_records_it_as_itself_and_gives_the_id() {
    for args in [&["hook"][..], &["hook", "--host", "claude"]] {
        let sandbox = Sandbox::new();
        let reply = send_to(&sandbox, args, "SessionStart", json!({ "source": "new" }));
        let reply: Value = serde_json::from_str(&reply).unwrap();
        assert_has(&reply["additionalContext"], &[&format!("session_id: {ID}")]);
        assert_fields(
            &sandbox.logged(ID, "")[0],
            json!({ "host": "copilot", "source": "startup" }),
        );
    }
}

#[test]
fn the_id_comes_once_more_after_a_compaction() {
    let sandbox = Sandbox::new();
    send(&sandbox, "SessionStart", json!({ "source": "new" }));
    let go = || send(&sandbox, "UserPromptSubmit", json!({ "prompt": "Go." }));
    assert_eq!(go(), "");
    assert_eq!(send(&sandbox, "PreCompact", json!({})), "");
    assert_has(go(), &[ID]);
    assert_eq!(go(), "");
}

#[test]
fn a_commands_outcome_comes_from_its_last_line_or_is_unknown() {
    let sandbox = Sandbox::new();
    for output in [
        "no such rule\n<shellId: 1 completed with exit code 2>",
        "<shellId: 0 completed with exit code 9>\n<shellId: 2 completed with exit code 0>",
        "<command started in background with shellId: 3>",
        "it ended with exit code 0",
    ] {
        finish(&sandbox, "make", output);
    }
    let calls = sandbox.logged(ID, "tool");
    let outcomes = json!(["error", "ok", "unknown", "unknown"]);
    assert_eq!(column(&calls, "outcome"), outcomes);
    assert_eq!(column(&calls, "exit_code"), json!([2, 0, null, null]));
    assert_eq!(calls[0]["error"], "no such rule");
    assert_eq!(calls[2]["background"], true);
}

#[test]
fn calls_without_ids_are_logged_once_and_take_the_transcripts() {
    const PASSED: &str = "<shellId: 1 completed with exit code 0>";
    let sandbox = Sandbox::new();
    for line in ["ls", "rm -r build", "pwd"] {
        send(&sandbox, "PreToolUse", command(line));
    }
    finish(&sandbox, "ls", PASSED);
    finish(&sandbox, "pwd", PASSED);
    send(&sandbox, "Stop", json!({}));
    let logged = sandbox.logged(ID, "tool");
    let commands = json!(["ls", "pwd", "rm -r build"]);
    assert_eq!(column(&logged, "command"), commands);
    assert_eq!(column(&logged, "outcome"), json!(["ok", "ok", "unknown"]));

    let records = [
        bash("a", "ls"),
        bash("b", "rm -r build"),
        bash("c", "pwd"),
        refused("b", "rejected", "No. User feedback: keep it"),
        returned("c", PASSED),
        returned("a", PASSED),
    ];
    store(&sandbox, &records);
    let calls = shown(&sandbox, "tool");
    assert_eq!(column(&calls, "tool_use_id"), json!(["b", "a", "c"]));
    assert_lacks(sandbox.run(&["show", ID, "--full"]).ok(), &["shellId"]);
    assert_fields(
        &calls[0],
        json!({ "outcome": "denied", "denied_by": "person", "user_words": "keep it" }),
    );
}

#[test]
fn a_subagents_calls_and_shell_belong_to_its_session() {
    let sandbox = Sandbox::new();
    store(&sandbox, &[of_agent(usage("third-id"))]);
    let ids = json!({ "session_id": AGENT, "agent_id": AGENT, "parent_agent_id": ID });
    send(&sandbox, "PostToolUse", merged(command("ls"), ids));
    assert_eq!(sandbox.logged(ID, "tool")[0]["agent_id"], AGENT);

    let ask = |variable: &str| {
        let mut shell = sandbox.command(SESSLOG);
        shell.env("COPILOT_AGENT_SESSION_ID", variable);
        run(shell.args(["id", "--json"]), "")
    };
    for (variable, agent) in [(ID, None), ("third-id", Some(AGENT))] {
        let expected = json!({ "session_id": ID, "agent_id": agent, "host": "copilot" });
        assert_fields(&ask(variable).json(), expected);
    }
    assert_has(ask("of-no-session").fails(1), &["not inside a session"]);
}

#[test]
fn only_this_turns_closing_message_is_judged() {
    let sandbox = Sandbox::new();
    let failed = "1 failed in 0.1s\n<shellId: 1 completed with exit code 1>";
    finish(&sandbox, "pytest", failed);
    let stop = |records: &[Value]| {
        let transcript = store(&sandbox, records);
        send(&sandbox, "Stop", json!({ "transcript_path": transcript }))
    };
    let claim = reply("All tests pass.");
    assert_lacks(
        stop(&[claim.clone(), prompt("And now?")]),
        &["the reply says"],
    );
    assert_lacks(
        stop(&[reply("Hm."), of_agent(claim.clone())]),
        &["the reply says"],
    );
    assert_has(stop(&[claim]), &["\"progress\"", "the reply says"]);
}

#[test]
fn status_shows_a_prompt_for_permission_and_an_interrupt() {
    let sandbox = Sandbox::new();
    let expect = |fields| assert_fields(&sandbox.json(&["status"])[0], fields);
    store(&sandbox, &[]);
    send(&sandbox, "SessionStart", json!({ "source": "new" }));
    send(&sandbox, "PreToolUse", command("git push"));
    send(&sandbox, "", json!({ "hookName": "permissionRequest" }));
    expect(json!({ "state": "working", "call": "git push" }));

    let asked =
        json!({ "notification_type": "permission_prompt", "message": "Run command: git push" });
    send(&sandbox, "Notification", asked);
    expect(json!({ "state": "needs_permission", "call": "git push" }));

    let later = json!({ "type": "abort", "timestamp": "2100-01-01T00:00:00Z" });
    store(&sandbox, &[later]);
    expect(json!({ "state": "waiting", "cause": "interrupted" }));
}

#[test]
fn history_has_what_the_person_typed_and_no_other_prompt() {
    let sandbox = Sandbox::new();
    let skill = json!({ "name": "tidy", "path": "/s", "content": "Go", "trigger": "user-invoked" });
    let sent_back = json!({ "hookType": "agentStop", "output": { "reason": "Lint first." } });
    let submitted = json!({ "hookType": "userPromptSubmitted", "input": { "prompt": "Oops." } });
    let records = [
        record("skill.invoked", skill),
        prompt("/tidy src"),
        of_agent(prompt("Look around.")),
        reply("Nearly."),
        reply("Tidied."),
        record("hook.end", sent_back),
        prompt("Lint first."),
        record("hook.start", submitted),
        record("session.info", json!({ "infoType": "rewind" })),
    ];
    store(&sandbox, &records);
    let prompts = shown(&sandbox, "prompt");
    assert_eq!(column(&prompts, "text"), json!(["/tidy src", "Oops."]));
    assert_eq!(column(&prompts, "undone"), json!([null, true]));
    assert_eq!(column(&shown(&sandbox, "stop"), "text"), json!(["Tidied."]));
    assert!(shown(&sandbox, "skill")[0]["hash"].is_string());
}

#[test]
fn another_hooks_reason_is_no_prompt_though_it_was_logged_as_one() {
    let sandbox = Sandbox::new();
    send(
        &sandbox,
        "UserPromptSubmit",
        json!({ "prompt": "Lint first." }),
    );
    let then = json!({ "timestamp": sandbox.logged(ID, "prompt")[0]["ts"] });
    let sent_back = json!({ "hookType": "agentStop", "output": { "reason": "Lint first." } });
    let input = json!({ "prompt": "Lint first." });
    let submitted = json!({ "hookType": "userPromptSubmitted", "input": input });
    let records = [
        prompt("Tidy up."),
        reply("Tidied."),
        record("hook.end", sent_back),
        merged(record("hook.start", submitted), then.clone()),
        merged(prompt("Lint first."), then),
    ];
    store(&sandbox, &records);
    let prompts = shown(&sandbox, "prompt");
    assert_eq!(column(&prompts, "text"), json!(["Tidy up."]));
}

#[test]
fn a_session_whose_first_record_is_damaged_stays_excluded() {
    let sandbox = Sandbox::new();
    let path = store(&sandbox, &[prompt("Tidy up.")]);
    let whole = std::fs::read_to_string(&path).unwrap();
    std::fs::write(&path, &whole[5..]).unwrap();
    let workspace = format!("cwd: {}\n", json!(sandbox.project));
    std::fs::write(path.with_file_name("workspace.yaml"), workspace).unwrap();
    assert_eq!(items(&sandbox.json(&["list", "--all"])).len(), 1);
    sandbox.configure(&format!("exclude = [{}]", json!(sandbox.project)));
    assert_eq!(sandbox.json(&["list", "--all"]), json!([]));
}

#[test]
fn a_check_in_the_background_is_settled_by_its_end() {
    let sandbox = Sandbox::new();
    let ended = json!({ "type": "shell_completed", "shellId": "3", "exitCode": 1 });
    let records = [
        prompt("Test it."),
        bash("a", "pytest"),
        returned("a", "<command started in background with shellId: 3>"),
        record("system.notification", json!({ "kind": ended })),
        reply("All tests pass."),
    ];
    store(&sandbox, &records);
    assert_eq!(sandbox.json(&["claims", ID])[0]["verdict"], "contradicted");
}

#[test]
fn tokens_are_counted_once_from_each_reply_or_else_from_the_last_totals() {
    let totals = |replies: u64| {
        let usage = json!({
            "inputTokens": 1000 * replies,
            "cacheReadTokens": 600 * replies,
            "cacheWriteTokens": 100 * replies,
            "outputTokens": 20 * replies,
        });
        let metrics = json!({ "claude-sonnet-4.5": { "usage": usage } });
        record("session.shutdown", json!({ "modelMetrics": metrics }))
    };
    for records in [
        [prompt("Go."), usage(ID), usage(ID), totals(2)],
        [prompt("Go."), totals(1), prompt("More."), totals(2)],
    ] {
        let sandbox = Sandbox::new();
        store(&sandbox, &records);
        assert_eq!(
            sandbox.json(&["show", ID])["summary"]["tokens"],
            json!({ "input": 600, "output": 40, "cache_read": 1200, "cache_creation": 200 })
        );
    }
}

fn answered(day: u32, output: u64) -> Value {
    let data = json!({ "content": "Done.", "model": "gpt-5", "outputTokens": output });
    let time = format!("2026-12-{day:02}T10:00:00Z");
    merged(
        record("assistant.message", data),
        json!({ "timestamp": time }),
    )
}

fn shutdown(requests: u64, input: u64, output: u64) -> Value {
    let usage = json!({ "inputTokens": input, "outputTokens": output });
    let metrics = json!({ "gpt-5": { "requests": { "count": requests }, "usage": usage } });
    let totals = record("session.shutdown", json!({ "modelMetrics": metrics }));
    merged(totals, json!({ "timestamp": "2026-12-09T10:00:00Z" }))
}

#[test]
fn each_run_counts_once_and_on_the_days_of_its_replies() {
    let resume = || record("session.resume", json!({}));
    let empty = record("session.shutdown", json!({ "modelMetrics": {} }));
    let first = [
        prompt("Go."),
        answered(1, 20),
        shutdown(1, 100, 20),
        resume(),
    ];
    for (rest, input, output) in [
        // Totals that start again, whether lower, equal or higher.
        (
            vec![answered(2, 5), shutdown(1, 50, 5)],
            json!([100, 50]),
            json!([20, 5]),
        ),
        (
            vec![answered(2, 20), shutdown(1, 100, 20)],
            json!([100, 100]),
            json!([20, 20]),
        ),
        (
            vec![answered(2, 90), shutdown(1, 500, 90)],
            json!([100, 500]),
            json!([20, 90]),
        ),
        // Totals that run on.
        (
            vec![answered(2, 70), shutdown(2, 500, 90)],
            json!([100, 400]),
            json!([20, 70]),
        ),
        (vec![shutdown(1, 100, 20)], json!([100]), json!([20])),
        (vec![empty], json!([100]), json!([20])),
        // A run with no shutdown, last or not.
        (vec![answered(2, 7)], json!([100, 0]), json!([20, 7])),
        (
            vec![
                answered(2, 7),
                resume(),
                answered(3, 5),
                shutdown(2, 150, 25),
            ],
            json!([100, 0, 50]),
            json!([20, 7, 5]),
        ),
        // A run of two days, with a subagent.
        (
            vec![
                answered(2, 7),
                of_agent(answered(3, 5)),
                shutdown(2, 61, 12),
            ],
            json!([100, 31, 30]),
            json!([20, 7, 5]),
        ),
        // A newer client takes over.
        (
            vec![answered(1, 20), usage(ID), shutdown(2, 1100, 40)],
            json!([400]),
            json!([40]),
        ),
    ] {
        let sandbox = Sandbox::new();
        store(&sandbox, &[&first[..], &rest].concat());
        let cost = sandbox.json(&["cost", "--all"]);
        let days = || items(&cost["rows"]).iter().map(|row| &row["tokens"]);
        let found = (column(days(), "input"), column(days(), "output"));
        assert_eq!(found, (input, output), "{rest:?}");
    }
}

#[test]
fn a_flat_file_is_a_session_until_a_folder_takes_its_place() {
    let sandbox = Sandbox::new();
    let path = store(&sandbox, &[prompt("Go.")]);
    let folder = path.parent().unwrap();
    std::fs::rename(&path, folder.with_extension("jsonl")).unwrap();
    let prompts = || column(items(&sandbox.json(&["list", "--all"])), "prompts");
    assert_eq!(prompts(), json!([1]));
    store(&sandbox, &[prompt("Go."), prompt("More.")]);
    assert_eq!(prompts(), json!([2]));
}

#[test]
fn a_fork_does_not_count_what_it_copied() {
    for (notice, replies) in [("Forked from \"a\"", 1), ("Forked this session", 2)] {
        let sandbox = Sandbox::new();
        let notice = record(
            "session.info",
            json!({ "infoType": "fork", "message": notice }),
        );
        let turn = [prompt("Go."), usage(ID)];
        store(&sandbox, &[&turn[..], &[notice], &turn].concat());
        let summary = &sandbox.json(&["show", ID])["summary"];
        assert_eq!(summary["prompts"], replies);
        assert_eq!(summary["tokens"]["output"], 20 * replies);
    }
}

#[test]
fn a_stored_session_is_named_found_and_resumed() {
    let sandbox = Sandbox::new();
    let patch = "*** Begin Patch\n*** Add File: basket.py\n+secret text\n*** End Patch";
    let records = [
        prompt("Mend the basket."),
        started("a", "apply_patch", patch.into()),
        record("session.novelty", json!({})),
    ];
    let transcript = store(&sandbox, &records);
    let workspace = transcript.with_file_name("workspace.yaml");
    sandbox.write(workspace, "name: 'Shop: basket'\nuser_named: true\n");

    let listed = sandbox.run(&["list", "--all"]);
    assert_has(&listed.stderr, &["session.novelty"]);
    assert_has(listed.ok(), &["Shop: basket"]);
    assert_eq!(shown(&sandbox, "tool")[0]["path"], "basket.py");
    assert_has(sandbox.json(&["search", "mend", "--all"]), &[ID]);
    let resume = sandbox.run(&["resume", transcript.to_str().unwrap()]);
    assert_has(resume.ok(), &[&format!("copilot --resume={ID}")]);
}

#[cfg(unix)]
#[test]
fn another_program_of_the_same_name_is_left_alone() {
    let sandbox = Sandbox::new();
    let other = r#"[ "$1" = --version ] && echo 'copilot version: v1.34.1'"#;
    sandbox.script("bin/copilot", other);
    assert_has(sandbox.run(&["install"]).ok(), &["with no client"]);
}

#[test]
fn a_model_with_no_price_costs_the_credits_that_were_recorded() {
    let charge = json!({ "totalNanoAiu": 25e9 });
    let tokens = json!({ "model": "acme", "inputTokens": 1000, "outputTokens": 20 });
    let each = merged(tokens.clone(), json!({ "copilotUsage": charge }));
    let total = merged(charge, json!({ "usage": tokens }));
    for last in [
        record("session.usage_record", json!({ "usage": each })),
        record(
            "session.shutdown",
            json!({ "modelMetrics": { "acme": total } }),
        ),
    ] {
        let sandbox = Sandbox::new();
        store(&sandbox, &[prompt("Go."), last]);
        assert_eq!(sandbox.json(&["cost", "--all"])["total"]["usd"], 0.25);
    }
}

#[cfg(unix)]
#[test]
fn comments_that_the_client_drops_are_kept_and_our_entry_goes() {
    let sandbox = Sandbox::new();
    let client = r#"case "$1 $2 $3" in
        --version*) echo 1.0.102;;
        "plugin list"*) echo '[{"id": "sesslog@sesslog"}]';;
        *" list") echo '[]';;
        *) echo '{"enabledPlugins": {"sesslog@sesslog": false, "b@c": true}}' \
            > "$HOME/.copilot/settings.json";;
    esac"#;
    sandbox.script("bin/copilot", client);
    let (first, second) = ("// One.\n{}", "// Two.\n{}");
    let settings = sandbox.write(".copilot/settings.json", first);
    assert_has(sandbox.run(&["install"]).ok(), &["before-sesslog-1"]);
    sandbox.write(&settings, second);
    let told = sandbox.run(&["uninstall"]).ok();
    assert_has(told, &["before-sesslog-1", "before-sesslog-2"]);
    let read = |end: &str| std::fs::read_to_string(settings.with_extension(end));
    assert_eq!(read("json.before-sesslog-1").unwrap(), first);
    assert_eq!(read("json.before-sesslog-2").unwrap(), second);
    let left: Value = serde_json::from_str(&read("json").unwrap()).unwrap();
    assert_eq!(left, json!({ "enabledPlugins": { "b@c": true } }));

    sandbox.script(
        "bin/copilot",
        "[ $1 = --version ] && echo 1.0.102 || echo []",
    );
    sandbox.write(&settings, "// Left alone.\n{}");
    sandbox.run(&["uninstall"]).ok();
    assert!(read("json.before-sesslog-3").is_err());
}

#[test]
fn each_editor_has_a_diff() {
    let sandbox = Sandbox::new();
    let edit = json!({ "path": "x", "old_str": "a", "new_str": "b" });
    let patch = json!("*** Begin Patch\n*** Update File: z\n@@\n-d\n+e\n*** End Patch");
    let records = [
        prompt("Go"),
        started("1", "edit", edit),
        started("2", "create", json!({ "path": "y", "file_text": "c" })),
        started("3", "apply_patch", patch),
    ];
    store(&sandbox, &records);
    assert_eq!(
        crate::conversation::diffs(&sandbox, ID),
        json!([
            ["x", "-a\n+b"],
            ["y", "@@ written whole\n+c"],
            ["z", "-d\n+e"]
        ])
    );
}
