//! Reading chats that no hook recorded.

use super::*;

fn events(sandbox: &Sandbox, kind: &str) -> Vec<Value> {
    let shown = sandbox.json(&["show", ID]);
    let all = items(&shown["events"]).iter();
    all.filter(|event| event["event"] == kind)
        .cloned()
        .collect()
}

#[test]
fn each_message_counts_once_however_often_it_is_written() {
    let sandbox = Sandbox::new();
    let chat = Chat::main(&sandbox, ID);
    chat.say(user("u0", "<session_context>Files.</session_context>"));
    chat.say(user("u1", "Fix the basket."));
    let result = printed(&format!("FAILED test_sum {SECRET}\n1 failed in 0.1s"), 1);
    let failing = ended("success", json!({ "output": result }));
    chat.call(
        "k1",
        "run_shell_command",
        json!({ "command": "pytest" }),
        failing,
    );
    let missing = ended("error", json!({ "error": "File not found: b.py" }));
    chat.call("k2", "read_file", json!({ "file_path": "b.py" }), missing);
    chat.compress("Fix the basket.");
    chat.say(reply("g1", "All tests pass."));
    chat.add([json!({ "$set": { "summary": "Basket repair" } })]);

    let summary = &sandbox.json(&["list", "--host", "gemini"])[0];
    assert_fields(
        summary,
        json!({ "prompts": 1, "tool_calls": 2, "tool_errors": 2, "title": "Basket repair" }),
    );
    let tokens = json!({ "input": 1800, "output": 120, "cache_read": 1200 });
    assert_fields(&summary["tokens"], tokens);
    assert_eq!(
        column(&events(&sandbox, "tool"), "exit_code"),
        json!([1, null])
    );
    assert_eq!(
        column(&events(&sandbox, "compact"), "trigger"),
        json!(["auto"])
    );
    assert_eq!(
        column(&events(&sandbox, "stop"), "text"),
        json!(["All tests pass."])
    );
    assert_eq!(sandbox.json(&["claims", ID])[0]["verdict"], "contradicted");
    // The chat is dated today, and the list price changes with the day.
    sandbox.configure(
        "[[price]]\nmodel = 'gemini-2.5-pro'\ninput = 1.25\noutput = 10\ncache_read = 0.125",
    );
    let usd = sandbox.json(&["cost"])["total"]["usd"].as_f64().unwrap();
    assert!((usd - 0.0036).abs() < 1e-6, "{usd}");
    assert_has(sandbox.run(&["search", "basket"]).ok(), &[&ID[..8]]);
    assert_has(
        sandbox.run(&["resume", ID]).ok(),
        &[&sandbox.in_project(&format!("gemini --resume {ID}"))],
    );
    let whole = sandbox.run(&["show", ID, "--full"]);
    assert_eq!(whole.stderr, "");
    assert_lacks(
        whole.ok(),
        &[SECRET, "An old reply", "state_snapshot", "Output:", "PGID"],
    );
}

#[test]
fn a_rewind_undoes_a_turn_and_a_refusal_does_not() {
    let sandbox = Sandbox::new();
    let chat = Chat::main(&sandbox, ID);
    chat.say(user("u1", "Remove it."));
    let refused = ended(
        "cancelled",
        json!({ "error": "Reason: User denied execution." }),
    );
    chat.call(
        "k1",
        "run_shell_command",
        json!({ "command": "rm a" }),
        refused,
    );
    chat.add([json!({ "$rewindTo": "k1" })]);
    chat.say(user("u2", "Rename it."));
    chat.say(reply("g2", "Done."));
    chat.add([json!({ "$rewindTo": "u2" })]);
    chat.say(user("u3", "Leave it."));
    assert_eq!(
        column(&events(&sandbox, "prompt"), "undone"),
        json!([null, true, null])
    );
    assert_fields(
        &events(&sandbox, "tool")[0],
        json!({ "outcome": "denied", "denied_by": "person", "undone": null }),
    );
}

#[test]
fn a_skill_has_one_version_in_the_log_and_in_the_chat() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "project/.gemini/skills/tidy/SKILL.md",
        "---\nname: tidy\n---\nSweep.\n",
    );
    sandbox.write(".gemini/skills/tidy/SKILL.md", "Overridden.");
    let input = json!({ "name": "tidy" });
    Live::start(&sandbox, NEXT_ID, "startup").end_call("activate_skill", &input, "");
    let loaded = ended(
        "success",
        json!({ "output": "<instructions>\n  Sweep.\n</instructions>" }),
    );
    Chat::main(&sandbox, ID).call("k1", "activate_skill", input, loaded);
    let logged = &sandbox.logged(NEXT_ID, "skill")[0]["text_hash"];
    assert!(logged.is_string());
    assert_fields(
        &events(&sandbox, "skill")[0],
        json!({ "skill": "tidy", "hash": logged }),
    );
}

#[test]
fn an_older_chat_is_read_from_a_moved_home_and_new_records_are_reported() {
    let sandbox = Sandbox::new();
    let strange = json!({ "id": "x", "type": "hologram" });
    let messages = [user("u1", "Hello."), reply("g1", "Hi."), strange];
    let chat = json!({ "sessionId": ID, "projectHash": "0a", "messages": messages });
    sandbox.write(
        format!("moved/{CHATS}/session-1.json"),
        format!("\u{feff}{chat:#}\r\n"),
    );
    let projects = json!({ "projects": { "/srv/shop": "project" } });
    sandbox.write("moved/.gemini/projects.json", projects.to_string());
    let mut list = sandbox.command(SESSLOG);
    list.env("GEMINI_CLI_HOME", sandbox.home.join("moved"));
    let ran = run(list.args(["list", "--all", "--json"]), "");
    assert_has(&ran.stderr, &["hologram"]);
    assert_fields(&ran.json()[0], json!({ "prompts": 1, "cwd": "/srv/shop" }));
}

#[test]
fn of_two_copies_of_a_chat_the_one_whose_folder_is_known_is_read() {
    let sandbox = Sandbox::new();
    let messages = [user("u1", "Hello.")];
    let chat = json!({ "sessionId": ID, "projectHash": "0a", "messages": messages });
    sandbox.write(".gemini/tmp/shop/.project_root", "/srv/shop");
    for project in ["shop", "0a"] {
        let path = format!(".gemini/tmp/{project}/chats/session-1.json");
        sandbox.write(path, chat.to_string());
    }
    let listed = sandbox.json(&["list", "--all"]);
    assert_eq!(column(items(&listed), "cwd"), json!(["/srv/shop"]));
}

#[test]
fn files_that_were_read_together_are_named_and_not_shown() {
    let sandbox = Sandbox::new();
    let chat = Chat::main(&sandbox, ID);
    let input = json!({ "include": ["a.txt", "docs/*.md"] });
    let read = ended("success", json!({ "output": "The file's text." }));
    chat.call("k1", "read_many_files", input, read);
    let whole = sandbox.run(&["show", ID, "--full"]).ok();
    assert_has(&whole, &["a.txt", "docs/*.md"]);
    assert_lacks(&whole, &["The file's text."]);
}

#[test]
fn a_history_that_is_written_again_repeats_nothing() {
    let sandbox = Sandbox::new();
    let chat = Chat::main(&sandbox, ID);
    chat.say(user("u1", "Fix the basket."));
    chat.say(reply("g1", "Fixed."));
    for round in ["a", "b"] {
        let id = |number: u32| format!("{round}{number}");
        let kept = [
            user(&id(1), "<state_snapshot>So far.</state_snapshot>"),
            user(&id(2), "Fix the basket."),
            json!({ "id": id(3), "type": "gemini", "content": "Fixed." }),
        ];
        let reload = json!({ "$set": { "sessionId": ID } });
        chat.add([reload, json!({ "$set": { "messages": kept } })]);
    }
    chat.say(user("u2", "Fix the basket."));
    let counts = ["prompt", "compact", "stop"].map(|kind| events(&sandbox, kind).len());
    assert_eq!(counts, [2, 1, 1]);
}

#[test]
fn a_sandboxed_chat_is_read_with_each_subagent_once() {
    let sandbox = Sandbox::new();
    let messages = [user("u1", "Hello."), reply("g1", "Hi.")];
    let chat = json!({ "sessionId": ID, "projectHash": "0a", "messages": messages });
    sandbox.write(".cache/.gemini/tmp/project/.project_root", "/srv/shop");
    let agents = ["a.json", "b.json", "b.jsonl"].map(|name| format!("{ID}/{name}"));
    for name in agents.into_iter().chain(["session-1.json".into()]) {
        sandbox.write(format!(".cache/{CHATS}/{name}"), format!("{chat}\n"));
    }
    assert_eq!(sandbox.json(&["list", "--all"])[0]["cwd"], "/srv/shop");
    let cost = sandbox.json(&["cost", "--all"]);
    assert_eq!(cost["total"]["tokens"]["output"], 3 * 40);
}

#[test]
fn a_diff_is_the_one_that_the_person_saw_or_else_the_inputs() {
    let sandbox = Sandbox::new();
    let chat = Chat::main(&sandbox, ID);
    chat.say(user("u1", "Go"));
    let done = ended("success", json!({ "output": "Done" }));
    let input = json!({ "file_path": "x", "old_string": "a", "new_string": "b" });
    chat.call("k1", "replace", input, done.clone());
    let seen = json!({ "resultDisplay": { "fileDiff": "--- y\n+++ y\n@@ -1 +1 @@\n-c\n+d\n" } });
    let input = json!({ "file_path": "y", "content": "d" });
    chat.call("k2", "write_file", input, merged(done, seen));
    assert_eq!(
        crate::conversation::diffs(&sandbox, ID),
        json!([["x", "-a\n+b"], ["y", "@@ -1 +1 @@\n-c\n+d"]])
    );
}
