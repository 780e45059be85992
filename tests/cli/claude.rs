//! What Claude Code's records mean: calls, who typed what, rewinds, tokens and places.

use serde_json::{Value, json};

use crate::support::transcript::Transcript;
use crate::support::*;

const REFUSED: &str = "The user doesn't want to proceed with this tool use.";

fn session() -> Transcript {
    Transcript::new("a", "/p", 1).user("go")
}

/// One field of each event of a kind.
fn shown(transcript: &Transcript, event: &str, field: &str) -> Value {
    let sandbox = Sandbox::new();
    transcript.save(&sandbox);
    let shown = sandbox.json(&["show", "a"]);
    let events = items(&shown["events"]).iter();
    column(events.filter(|item| item["event"] == event), field)
}

fn only_row(sandbox: &Sandbox) -> Value {
    let rows = sandbox.json(&["list", "--all"]);
    assert_eq!(items(&rows).len(), 1, "{rows}");
    rows[0].clone()
}

fn run_as(transcript: Transcript, id: &str, command: &str) -> Transcript {
    let input = json!({ "command": command });
    let block = json!({ "type": "tool_use", "id": id, "name": "Bash", "input": input });
    transcript.reply(block, 1000)
}

fn result(id: &str, failed: bool) -> Value {
    json!({ "type": "tool_result", "tool_use_id": id, "is_error": failed, "content": "output" })
}

fn reply(id: &str, usage: Value) -> Value {
    json!({ "type": "assistant", "message": { "id": id, "content": [], "usage": usage } })
}

/// Makes each record the child of the one before it, but for the `(child, parent)` pairs.
fn linked(mut transcript: Transcript, branches: &[(usize, usize)]) -> Transcript {
    let chain = (1..transcript.records.len()).map(|child| (child, child - 1));
    for (child, parent) in chain.chain(branches.iter().copied()) {
        transcript.records[child]["parentUuid"] = transcript.records[parent]["uuid"].clone();
    }
    transcript
}

#[test]
fn a_repeated_id_is_a_new_call_but_a_repeated_record_is_not() {
    let first = run_as(session(), "t", "pytest").user(json!([result("t", false)]));
    let unfinished = run_as(first, "t", "sleep 9");
    let mut both = run_as(unfinished, "t", "pytest").user(json!([result("t", true)]));
    both.records.extend(both.records.clone());
    assert_eq!(
        shown(&both, "tool", "outcome"),
        json!(["ok", "unknown", "error"])
    );
}

#[test]
fn any_tool_that_runs_a_command_keeps_it() {
    let transcript = session()
        .call("Monitor", json!({ "command": "pytest" }), false, "started")
        .call(
            "mcp__box__start",
            json!({ "command": "make all" }),
            false,
            "",
        )
        .call(
            "mcp__notes__memory",
            json!({ "command": "view" }),
            false,
            "",
        );
    assert_eq!(
        shown(&transcript, "tool", "command"),
        json!(["pytest", "make all", null])
    );
    assert_eq!(
        shown(&transcript, "tool", "outcome"),
        json!(["unknown", "ok", "ok"])
    );
}

#[test]
fn a_refusal_keeps_only_the_persons_words() {
    let refusals = [
        format!("{REFUSED} To proceed, the user said:\nuse tabs\n\nNote: The user's next message"),
        format!("{REFUSED} The following reason for the rejection:  use tabs"),
        "Permission for this tool use was denied. The user said:\nuse tabs".into(),
        format!("{REFUSED} the user said:\nThe user wants to clarify.\n  Answer: use tabs"),
    ];
    for refusal in refusals {
        let transcript = session().call("ExitPlanMode", json!({}), true, &refusal);
        assert_eq!(
            shown(&transcript, "tool", "user_words"),
            json!(["use tabs"])
        );
        assert_eq!(shown(&transcript, "tool", "error"), json!([null]));
    }
    let silent = session().call("Edit", json!({}), true, REFUSED);
    assert_eq!(shown(&silent, "tool", "user_words"), json!([null]));
}

#[test]
fn a_comment_on_an_approved_call_is_the_persons() {
    let comment = json!({ "type": "text", "text": "then tag it" });
    let transcript = run_as(session(), "t", "make").user(json!([result("t", false), comment]));
    assert_eq!(
        shown(&transcript, "tool", "user_words"),
        json!(["then tag it"])
    );
}

#[test]
fn answers_are_kept_apart_from_their_questions() {
    let input = json!({ "questions": [{ "question": "Store?" }, { "question": "Port?" }] });
    let output = r#"Answered: "Store?"="SQLite", "Port?"="80". Go on."#;
    let transcript = session().call("AskUserQuestion", input.clone(), false, output);
    assert_eq!(
        shown(&transcript, "tool", "user_words"),
        json!(["SQLite\n80"])
    );

    let sandbox = Sandbox::new();
    let response = json!({
        "answers": { "Store?": "SQLite", "Port?": "80" },
        "annotations": { "Store?": { "notes": "one file" }, "Port?": { "notes": "80" } },
    });
    let fields = merged(
        call("AskUserQuestion", input),
        json!({ "tool_response": response }),
    );
    sandbox.session("a").send("PostToolUse", fields);
    let logged = &sandbox.logged("a", "tool")[0];
    assert_eq!(logged["target"], "Store?\nPort?");
    let words = logged["user_words"].as_str().unwrap();
    assert_has(words, &["SQLite\none file", "80"]);
    assert_eq!(words.lines().count(), 3);
}

#[test]
fn what_no_person_typed_is_no_prompt_in_a_hook_or_a_transcript() {
    let sandbox = Sandbox::new();
    let hooks = sandbox.session("a");
    let mut transcript = Transcript::new("a", "/p", 1);
    for text in [
        "<cross-session-message from=\"api\">stop</cross-session-message>",
        "Another Claude session sent a message:\nstop",
        "[SYSTEM NOTIFICATION]\ndone",
        "<system-reminder>done</system-reminder>",
        "Operation stopped by hook: no",
        "Unknown skill: revew",
        "<ide_selection>x</ide_selection>mine<system-reminder>y</system-reminder>",
        "Unknown skill: revew is what it says",
    ] {
        hooks.prompt(text);
        transcript = transcript.user(text);
    }
    let typed = json!(["mine", "Unknown skill: revew is what it says"]);
    assert_eq!(column(&sandbox.logged("a", "prompt"), "text"), typed);
    assert_eq!(shown(&transcript, "prompt", "text"), typed);
}

#[test]
fn the_clients_marks_outweigh_the_text() {
    let pasted = "Stop hook feedback: why?";
    let transcript = session()
        .with(json!({ "promptSource": "system" }))
        .user("wake up")
        .with(json!({ "promptSource": "typed", "origin": { "kind": "human" } }))
        .user(pasted);
    assert_eq!(shown(&transcript, "prompt", "text"), json!(["go", pasted]));
}

#[test]
fn only_a_prompt_that_skips_turns_undoes_them() {
    let transcript = session()
        .says("1")
        .user("second")
        .bash("ls", "")
        .user("third")
        .says("6")
        .user("fourth");
    for (branches, undone) in [
        (&[(5, 1)][..], json!([null, true, null, null])),
        (&[(7, 1)], json!([null, true, true, null])),
        // Back to the branch that was left.
        (&[(5, 1), (7, 4)], json!([null, null, true, null])),
        // A branch within a turn, as parallel calls and retries make.
        (&[(4, 2), (5, 3)], json!([null, null, null, null])),
    ] {
        let transcript = linked(transcript.clone(), branches);
        assert_eq!(shown(&transcript, "prompt", "undone"), undone);
        assert_eq!(shown(&transcript, "tool", "undone")[0], undone[1]);
    }
}

#[test]
fn an_advisors_tokens_are_spent_but_fill_no_context() {
    let sandbox = Sandbox::new();
    let step = |kind| json!({ "type": kind, "input_tokens": 1000, "output_tokens": 10 });
    let iterations = [step("message"), step("advisor_message"), step("message")];
    let usage = json!({ "input_tokens": 2000, "output_tokens": 20, "iterations": iterations });
    session().record(reply("m", usage)).save(&sandbox);
    assert_fields(
        &only_row(&sandbox)["tokens"],
        json!({ "input": 3000, "output": 30 }),
    );
    assert_eq!(sandbox.json(&["zone", "a"])["tokens"], 1010);
}

#[test]
fn replies_that_share_an_id_each_count_once() {
    let sandbox = Sandbox::new();
    let mut transcript = session();
    for input in [100, 200, 300] {
        let line = reply(
            "relay",
            json!({ "input_tokens": input, "output_tokens": 10 }),
        );
        transcript = transcript.record(line.clone()).record(line).user("more");
    }
    transcript.save(&sandbox);
    assert_fields(
        &only_row(&sandbox)["tokens"],
        json!({ "input": 600, "output": 30 }),
    );
}

#[test]
fn copies_of_a_transcript_are_one_session_wherever_they_are() {
    let sandbox = Sandbox::new();
    let early = run_as(session(), "t", "ls");
    let whole = early.clone().user(json!([result("t", false)]));
    let expected = json!({ "session_id": "a", "prompts": 1, "tool_calls": 1 });
    for (path, transcript) in [
        (".config/claude/projects/p/a.jsonl", &early),
        (".claude/projects/p/a.jsonl", &whole),
        (".claude/projects/p/a.orphaned-17-ab.jsonl", &whole),
        (".claude/projects/q/a.jsonl", &early),
    ] {
        sandbox.write(path, transcript.text());
        let row = only_row(&sandbox);
        assert_fields(&row, expected.clone());
        assert_eq!(row["tokens"]["output"], 10);
    }
}

#[test]
fn harmless_records_draw_no_warning() {
    let sandbox = Sandbox::new();
    session()
        .record(json!({ "type": "file-history-delta" }))
        .record(json!({ "type": "system", "subtype": "bridge_status" }))
        .record(json!({ "type": "attachment", "attachment": { "type": "hook_cancelled" } }))
        .save(&sandbox);
    assert_eq!(sandbox.run(&["show", "a"]).stderr, "");
}

#[test]
fn a_pattern_or_heredoc_that_names_an_excluded_folder_hides_the_call() {
    let sandbox = Sandbox::new();
    sandbox.configure("exclude = ['/srv/secret']");
    let heredoc = "python3 - <<EOF\nopen('/srv/secret/pay')\nEOF";
    session()
        .call("Glob", json!({ "pattern": "/srv/secret/pay*" }), false, "")
        .fails(heredoc, "no such file: pay")
        .save(&sandbox);
    assert_lacks(sandbox.json(&["show", "a"])["events"].to_string(), &["pay"]);
}

#[test]
fn a_changed_file_is_an_event_unless_the_agents_own_call_explains_it() {
    let changed = |transcript: Transcript, file: &str| {
        let attachment = json!({ "type": "edited_text_file", "filename": file });
        transcript.record(json!({ "type": "attachment", "attachment": attachment }))
    };
    let transcript = changed(session().bash("cargo fmt", ""), "/p/formatted.rs");
    let transcript = changed(transcript.bash("./gen && pytest", ""), "/p/tested.py");
    let transcript = transcript.bash("sed -i s/a/b/ named.py && pytest", "");
    let transcript = changed(changed(transcript, "/p/named.py"), "/p/other.py");
    let edit = json!({ "file_path": "/p/own.py" });
    let transcript = changed(transcript.call("Edit", edit, false, ""), "/p/own.py");
    let transcript = changed(transcript.says("Done.").user("next"), "/p/by_hand.py");
    assert_eq!(
        shown(&transcript, "file_changed", "path"),
        json!(["/p/tested.py", "/p/other.py", "/p/by_hand.py"])
    );
}

#[test]
fn output_that_is_read_later_keeps_its_result_lines_and_its_task() {
    let result = "3 passed in 0.06s";
    let task = json!({ "task_id": "b1" });
    let output = |status| format!("<status>{status}</status>\n<output>\n{result}\n</output>");
    let listing = format!("     1\t{result}");
    let transcript = session()
        .bash("pytest", "Command running in background with ID: b1. More")
        .call("TaskOutput", task.clone(), false, &output("running"))
        .call("TaskOutput", task, false, &output("completed"))
        .call(
            "Read",
            json!({ "file_path": "/tmp/b1.output" }),
            false,
            &listing,
        )
        .call("Read", json!({ "file_path": "/p/a.py" }), false, &listing);
    assert_eq!(
        shown(&transcript, "tool", "task_id"),
        json!(["b1", "b1", "b1", null, null])
    );
    assert_eq!(
        shown(&transcript, "tool", "summary"),
        json!([null, null, result, result, null])
    );
}

#[test]
fn a_reply_that_a_hook_sent_back_still_ends_its_turn() {
    let feedback = json!({
        "type": "user",
        "isMeta": true,
        "message": { "role": "user", "content": "Stop hook feedback:\nlook again" },
    });
    let transcript = session().says("First.").record(feedback).says("Second.");
    assert_eq!(
        shown(&transcript, "stop", "text"),
        json!(["First.", "Second."])
    );
}

#[test]
fn a_message_typed_in_mid_turn_is_read_once_however_the_client_records_it() {
    let sandbox = Sandbox::new();
    let queue = |operation: &str, content: Option<&str>| {
        let record = json!({ "type": "queue-operation", "operation": operation });
        merged(
            record,
            content.map_or(json!({}), |text| json!({ "content": text })),
        )
    };
    let attached = |text: &str| {
        let attachment =
            json!({ "type": "queued_command", "commandMode": "prompt", "prompt": text });
        json!({ "type": "attachment", "attachment": attachment })
    };
    let records = [
        queue("enqueue", Some(r#"{"task_id":"b1","description":"Build"}"#)),
        queue("enqueue", Some("only queued")),
        queue("remove", None),
        queue("remove", None),
        queue("enqueue", Some("/help")),
        queue("remove", None),
        queue("enqueue", Some("taken back")),
        queue("popAll", Some("taken back")),
        queue("enqueue", Some("attached later")),
        queue("remove", None),
        attached("attached later"),
        queue("enqueue", Some("attached first")),
        attached("attached first"),
        queue("remove", None),
        queue("enqueue", Some("a new turn")),
        queue("dequeue", None),
    ];
    let start = Transcript::new("queued", "/shop", 1).user("start");
    let transcript = records.into_iter().fold(start, Transcript::record);
    transcript.user("a new turn").save(&sandbox);
    let shown = sandbox.json(&["show", "queued"]);
    assert_eq!(
        column(items(&shown["events"]), "text"),
        json!([
            "start",
            "only queued",
            "attached later",
            "attached first",
            "a new turn"
        ])
    );
}
