//! Whose words a record holds, which turns were undone, and what was spent.

use super::*;

fn header() -> Value {
    wrapped("session_meta", json!({ "id": ROOT, "cwd": "/p" }))
}

fn event(kind: &str, fields: Value) -> Value {
    wrapped("event_msg", merged(json!({ "type": kind }), fields))
}

fn typed(text: &str) -> Value {
    event("user_message", json!({ "message": text }))
}

fn exchange(name: &str, input: Value, output: &str) -> [Value; 2] {
    let call = json!({ "name": name, "arguments": input.to_string() });
    [
        response("function_call", "a", call),
        response("function_call_output", "a", json!({ "output": output })),
    ]
}

fn saved(records: &[Value]) -> Sandbox {
    let sandbox = Sandbox::new();
    save(&sandbox, ROOT, &[&[header()], records].concat());
    sandbox
}

fn prompts(sandbox: &Sandbox, field: &str) -> Value {
    let mut events = items(&sandbox.json(&["show", ROOT])["events"]).to_vec();
    events.retain(|event| event["event"] == "prompt");
    column(&events, field)
}

#[test]
fn only_the_persons_words_are_prompts() {
    let messages = [
        "# Context from my IDE setup:\n\n## Open tabs:\n- a\n\n## My request for Codex:\nRound it",
        "<heartbeat>\nLook</heartbeat>",
        "<hook_prompt hook_run_id=\"1\">Again</hook_prompt>",
        "<codex_internal_context source=\"goal\">Go on</codex_internal_context>",
        "Automation: nightly\nAutomation ID: n\nLook",
        "<div> is misplaced",
    ];
    let expected = json!(["Round it", "<div> is misplaced"]);
    assert_eq!(prompts(&saved(&messages.map(typed)), "text"), expected);
    let sandbox = Sandbox::new();
    for prompt in messages {
        let fields = json!({ "prompt": prompt, "turn_id": "t" });
        sandbox.session(ROOT).send("UserPromptSubmit", fields);
    }
    assert_eq!(prompts(&sandbox, "text"), expected);
}

#[test]
fn the_persons_shell_line_is_one_local_prompt() {
    let text = "<user_shell_command>\n<command>\nls\n</command>\n</user_shell_command>";
    let ran = json!({ "type": "CommandExecution", "source": "user_shell", "command": "ls" });
    let message = response("message", "", json!({ "role": "user", "content": text }));
    let sandbox = saved(&[item(ran), message]);
    assert_eq!(prompts(&sandbox, "text"), json!(["!ls"]));
    assert_eq!(prompts(&sandbox, "via"), json!(["local"]));
}

#[test]
fn answers_and_refusals_keep_the_persons_words() {
    let questions = json!({ "questions": [{ "id": "db", "question": "Which store?" }] });
    let answers = r#"{"answers":{"db":{"answers":["SQLite","user_note: no server"]}}}"#;
    assert_fields(
        &calls(&saved(&exchange("request_user_input", questions, answers)))[0],
        json!({ "target": "Which store?", "user_words": "SQLite\nno server" }),
    );
    let refusal = "exec command rejected by user: open a PR";
    assert_fields(
        &calls(&saved(&exchange(
            "exec_command",
            json!({ "cmd": "git push" }),
            refusal,
        )))[0],
        json!({ "outcome": "denied", "user_words": "open a PR" }),
    );
}

#[test]
fn a_process_that_the_host_ended_did_not_fail_and_its_folder_is_kept() {
    let mut ended = command("a", "npm run dev", -1);
    ended["payload"]["item"]["cwd"] = "file:///p/my%20app".into();
    assert_fields(
        &calls(&saved(&[ended]))[0],
        json!({ "outcome": "unknown", "workdir": "/p/my app" }),
    );
}

#[test]
fn a_rollback_undoes_the_last_turns_that_still_count() {
    let back = event("thread_rolled_back", json!({ "num_turns": 1 }));
    let undo = |success| event("undo_completed", json!({ "success": success }));
    let sandbox = saved(&[
        typed("a"),
        typed("b"),
        typed("c"),
        back.clone(),
        back,
        typed("d"),
        undo(false),
        typed("e"),
        undo(true),
    ]);
    assert_eq!(
        prompts(&sandbox, "undone"),
        json!([null, true, true, null, true])
    );
}

#[test]
fn a_later_file_undoes_what_it_does_not_go_on_from() {
    let numbered = |text, ordinal: u64| merged(typed(text), json!({ "ordinal": ordinal }));
    let sandbox = saved(&[numbered("a", 1), numbered("b", 2)]);
    let mut next = header();
    next["payload"]["history_base"] = json!({ "end_ordinal_exclusive": 2 });
    save(
        &sandbox,
        &format!("{ROOT}_{CHILD}"),
        &[next, numbered("c", 3)],
    );
    assert_eq!(prompts(&sandbox, "undone"), json!([null, true, null]));
}

#[test]
fn each_response_counts_once_however_the_total_moves() {
    let spent = |counts: &[(u64, u64)]| {
        let count = |&(total, last): &(u64, u64)| {
            let info = json!({
                "total_token_usage": { "output_tokens": total },
                "last_token_usage": { "output_tokens": last },
            });
            event("token_count", json!({ "info": info }))
        };
        let records: Vec<_> = counts.iter().map(count).collect();
        saved(&records).json(&["list", "--all"])[0]["tokens"]["output"].clone()
    };
    let stepped_back = [(10, 10), (30, 20), (30, 20), (15, 5)];
    assert_eq!(spent(&stepped_back), 35);
    let interleaved = [(10, 10), (900, 7), (12, 2), (900, 7), (903, 3)];
    assert_eq!(spent(&interleaved), 22);
    let resumed = [(10, 10), (14, 14)];
    assert_eq!(spent(&resumed), 24);
    let one_count_missing = [(10, 10), (30, 8), (31, 1)];
    assert_eq!(spent(&one_count_missing), 31);
}

#[test]
fn a_response_is_priced_by_its_model_its_tier_and_its_searches() {
    let spent = |id: &str| {
        let usage = json!({ "input_tokens": 200_000, "cached_input_tokens": 100_000 });
        wrapped(
            "token_usage_record",
            json!({ "response_id": id, "usage": usage }),
        )
    };
    let web = |kind| {
        response(
            "web_search_call",
            kind,
            json!({ "action": { "type": kind } }),
        )
    };
    let priority = json!({ "thread_settings": { "service_tier": "priority" } });
    let sandbox = saved(&[
        wrapped("turn_context", json!({ "model": "gpt-5.5" })),
        web("search"),
        web("open_page"),
        spent("one"),
        wrapped("turn_context", json!({ "model": "gpt-5.4" })),
        event("thread_settings_applied", priority),
        spent("two"),
    ]);
    let report = sandbox.json(&["cost", "--all", "--by", "model"]);
    let rows = items(&report["rows"]);
    assert_eq!(column(rows, "key"), json!(["gpt-5.5", "gpt-5.4"]));
    assert_eq!(column(rows, "usd"), json!([0.56, 0.55]));
}

#[test]
fn the_conversation_has_each_message_once_and_output_without_its_header() {
    let says = |text: &str| {
        let content = json!([{ "type": "output_text", "text": text }]);
        response(
            "message",
            "",
            json!({ "role": "assistant", "content": content }),
        )
    };
    let output = "Wall time: 0.1 seconds\nProcess exited with code 0\nOutput:\ncart.py\n";
    let [call, result] = exchange("exec_command", json!({ "cmd": "ls" }), output);
    let sandbox = saved(&[
        typed("List it"),
        event("agent_message", json!({ "message": "Looking." })),
        says("Looking."),
        call,
        result,
        says("One file."),
        event(
            "task_complete",
            json!({ "last_agent_message": "One file." }),
        ),
    ]);
    let shown = sandbox.json(&["show", ROOT, "--full"]);
    let steps = items(&shown["conversation"]);
    assert_eq!(
        column(steps, "text"),
        json!(["List it", "Looking.", null, "One file."])
    );
    assert_eq!(steps[2]["output"], "cart.py");
}
