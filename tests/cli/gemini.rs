//! Gemini CLI: its hooks, its shells and its chats.

mod chats;

use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::*;

const ID: &str = "9e111000-0000-4000-8000-000000000001";
const NEXT_ID: &str = "9e222000-0000-4000-8000-000000000002";
const CHATS: &str = ".gemini/tmp/project/chats";

/// A chat's file, which grows as the client's does.
struct Chat {
    path: PathBuf,
}

impl Chat {
    fn begin(sandbox: &Sandbox, name: &str, id: &str, kind: &str) -> Self {
        let root = sandbox.project.to_str().unwrap();
        sandbox.write(".gemini/tmp/project/.project_root", root);
        let path = sandbox.write(format!("{CHATS}/{name}.jsonl"), "");
        let chat = Self { path };
        chat.add([
            json!({ "sessionId": id, "projectHash": "0a", "startTime": now(), "kind": kind }),
        ]);
        chat
    }

    fn main(sandbox: &Sandbox, id: &str) -> Self {
        let name = format!("session-2026-01-15T10-00-{}", &id[..8]);
        Self::begin(sandbox, &name, id, "main")
    }

    fn add(&self, records: impl IntoIterator<Item = Value>) {
        let mut file = std::fs::File::options()
            .append(true)
            .open(&self.path)
            .unwrap();
        for record in records {
            writeln!(file, "{record}").unwrap();
        }
    }

    /// Adds a new message, and the record that follows each of those.
    fn say(&self, message: Value) {
        self.add([message, json!({ "$set": { "lastUpdated": now() } })]);
    }

    /// Adds each version of a reply that makes one call.
    fn call(&self, id: &str, name: &str, args: Value, ending: Value) {
        let call = json!({ "id": id, "name": name, "args": args, "timestamp": now() });
        let with = |fields| {
            merged(
                reply(id, ""),
                json!({ "toolCalls": [merged(call.clone(), fields)] }),
            )
        };
        self.say(reply(id, ""));
        self.add([with(json!({ "status": "scheduled" })), with(ending)]);
    }

    fn compress(&self, kept: &str) {
        let copy =
            json!({ "id": "c2", "type": "gemini", "content": [{ "text": "An old reply." }] });
        self.add([
            json!({ "$set": { "sessionId": ID } }),
            user(
                "c0",
                "Here it is.\n<state_snapshot>So far.</state_snapshot>",
            ),
            user("c1", kept),
            copy,
            json!({ "$patch": { "removeIds": ["u1"] } }),
        ]);
    }
}

fn now() -> String {
    jiff::Timestamp::now().to_string()
}

fn user(id: &str, text: &str) -> Value {
    json!({ "id": id, "timestamp": now(), "type": "user", "content": [{ "text": text }] })
}

fn reply(id: &str, text: &str) -> Value {
    json!({
        "id": id, "timestamp": now(), "type": "gemini", "content": text, "model": "gemini-2.5-pro",
        "tokens": { "input": 1000, "cached": 400, "output": 30, "thoughts": 10, "tool": 0 },
    })
}

fn ended(status: &str, response: Value) -> Value {
    json!({ "status": status, "result": [{ "functionResponse": { "response": response } }] })
}

fn printed(output: &str, code: i32) -> String {
    let code = match code {
        0 => String::new(),
        code => format!("\nExit Code: {code}"),
    };
    format!(
        "<untrusted_context>\nOutput: {output}{code}\nProcess Group PGID: 7\n</untrusted_context>"
    )
}

/// A session that has started. This process stands in for the client's.
struct Live<'a> {
    sandbox: &'a Sandbox,
    id: &'a str,
    chat: Chat,
}

impl<'a> Live<'a> {
    fn start(sandbox: &'a Sandbox, id: &'a str, source: &str) -> Self {
        let chat = Chat::main(sandbox, id);
        let live = Self { sandbox, id, chat };
        let reply = live.send("SessionStart", json!({ "source": source }));
        assert_eq!(reply, Value::Null);
        live
    }

    fn send(&self, event: &str, fields: Value) -> Value {
        let common = json!({
            "hook_event_name": event,
            "session_id": self.id,
            "cwd": self.sandbox.project,
            "transcript_path": self.chat.path,
        });
        let mut hook = self.sandbox.command(SESSLOG);
        hook.arg("hook").env("GEMINI_SESSION_ID", self.id);
        let reply = run(&mut hook, merged(common, fields).to_string()).ok();
        match reply.as_str() {
            "" => Value::Null,
            json => serde_json::from_str(json).unwrap(),
        }
    }

    /// Returns what the model is told.
    fn prompt(&self, text: &str) -> String {
        told(self.send("BeforeAgent", json!({ "prompt": text })))
    }

    fn begin_call(&self, name: &str, input: &Value) -> Value {
        self.send(
            "BeforeTool",
            json!({ "tool_name": name, "tool_input": input }),
        )
    }

    /// Returns what the model is told.
    fn end_call(&self, name: &str, input: &Value, result: &str) -> String {
        let response = json!({ "llmContent": result });
        let fields = json!({ "tool_name": name, "tool_input": input, "tool_response": response });
        told(self.send("AfterTool", fields))
    }

    fn shell(&self, command: &str, code: i32, output: &str) -> String {
        let input = json!({ "command": command });
        self.begin_call("run_shell_command", &input);
        self.end_call("run_shell_command", &input, &printed(output, code))
    }

    fn events(&self) -> Value {
        column(&self.sandbox.logged(self.id, ""), "event")
    }
}

fn told(reply: Value) -> String {
    let context = reply["hookSpecificOutput"]["additionalContext"].as_str();
    context.unwrap_or("").into()
}

fn in_shell(sandbox: &Sandbox, args: &[&str]) -> Ran {
    run(
        sandbox.command(SESSLOG).env("GEMINI_CLI", "1").args(args),
        "",
    )
}

#[test]
fn the_id_comes_with_the_first_prompt_and_again_when_history_is_lost() {
    let sandbox = Sandbox::new();
    let live = Live::start(&sandbox, ID, "startup");
    let id_line = format!("session_id: {ID}\n");
    let goal = "Add a discount to the cart. Never touch the schema.";
    assert!(live.prompt(goal).starts_with(&id_line));
    live.chat.say(user("u1", goal));
    assert_eq!(
        live.send("PreCompress", json!({ "trigger": "auto" })),
        Value::Null
    );
    assert_eq!(live.shell("ls", 0, "a"), "");
    assert_eq!(live.events(), json!(["session_start", "prompt", "tool"]));

    live.chat.compress(goal);
    assert_has(
        live.shell("ls", 0, "a"),
        &[&id_line, "Goal: ", "Never touch the schema"],
    );
    assert_eq!(live.prompt("Go on."), "");
    live.chat.add([json!({ "$rewindTo": "c1" })]);
    assert!(live.prompt("Try again.").starts_with(&id_line));

    assert_eq!(
        live.send("PreCompress", json!({ "trigger": "manual" })),
        Value::Null
    );
    live.chat.compress("Try again.");
    assert!(live.prompt("Finish.").starts_with(&id_line));
    let triggers = column(&sandbox.logged(ID, "compact"), "trigger");
    assert_eq!(triggers, json!(["auto", "manual"]));
}

#[test]
fn an_excluded_folder_gets_its_id_with_the_prompt_and_stores_nothing() {
    let sandbox = Sandbox::new();
    sandbox.configure(&format!("exclude = [{:?}]", sandbox.project));
    let live = Live::start(&sandbox, ID, "startup");
    assert_has(live.prompt("Hello."), &[ID, "not recorded"]);
    assert_eq!(sandbox.stored(), "");
    assert_eq!(sandbox.json(&["list", "--all"]), json!([]));
}

#[test]
fn only_the_users_words_are_logged_as_a_prompt() {
    let sandbox = Sandbox::new();
    let live = Live::start(&sandbox, ID, "startup");
    live.prompt("<hook_context>Other.</hook_context>\n\nRead @a\n--- Content from referenced files ---\nbody");
    assert_eq!(sandbox.logged(ID, "prompt")[0]["text"], "Read @a");
}

#[cfg(unix)]
#[test]
fn a_shell_finds_its_session_by_the_clients_process_also_after_clear() {
    let sandbox = Sandbox::new();
    assert_has(
        in_shell(&sandbox, &["id"]).fails(1),
        &["not inside a session"],
    );
    let first = Live::start(&sandbox, ID, "startup");
    assert_eq!(in_shell(&sandbox, &["id"]).ok().trim(), ID);
    assert_has(sandbox.run(&["id"]).fails(1), &["not inside a session"]);

    // Two at once, as in an editor: only a running call can tell them apart.
    let second = Live::start(&sandbox, NEXT_ID, "clear");
    in_shell(&sandbox, &["id"]).fails(1);
    first.begin_call("run_shell_command", &json!({ "command": "sesslog id" }));
    assert_eq!(in_shell(&sandbox, &["id"]).ok().trim(), ID);

    first.send("SessionEnd", json!({ "reason": "clear" }));
    in_shell(&sandbox, &["log", "--note", "from a shell"]).ok();
    let input = json!({ "note": "from the tool", "session_id": ID });
    let reply = second.begin_call("mcp_sesslog_session_log", &input);
    let input = reply["hookSpecificOutput"]["tool_input"].clone();
    sandbox.mcp(&[mcp_request("session_log", input)]);
    let notes = column(&sandbox.logged(NEXT_ID, "phase"), "note");
    assert_eq!(notes, json!(["from a shell", "from the tool"]));
    assert_eq!(sandbox.logged(ID, "phase").len(), 0);

    // Started from another host's shell, it is still the inner one.
    let mut nested = sandbox.command(SESSLOG);
    nested
        .env("GEMINI_CLI", "1")
        .env("CODEX_SESSION_ID", "outer");
    assert_eq!(run(nested.arg("id"), "").ok().trim(), NEXT_ID);
}

#[test]
fn only_the_closing_message_is_judged_and_it_is_sent_back_once() {
    let sandbox = Sandbox::new();
    sandbox.configure("[claims]\nat_stop = 'send_back'");
    let live = Live::start(&sandbox, ID, "startup");
    let stop = |id: &str, earlier: &str, last: &str| {
        live.chat.say(reply(id, last));
        live.send(
            "AfterAgent",
            json!({ "prompt_response": format!("{earlier}\n{last}") }),
        )
    };
    live.prompt("Fix the cart.");
    live.shell("pytest", 1, "1 failed, 2 passed in 0.1s");
    let honest = stop("g1", "All tests pass.", "I changed the cart.");
    assert_lacks(honest, &["the reply says", "block"]);

    live.prompt("Go on.");
    let sent_back = stop("g2", "", "All tests pass.");
    assert_eq!(sent_back["decision"], "block");
    live.prompt(sent_back["reason"].as_str().unwrap());
    let second = stop("g3", "", "All tests pass.");
    assert!(second["decision"].is_null(), "{second}");
    assert_has(&second["systemMessage"], &["`pytest` failed"]);
    assert_eq!(sandbox.logged(ID, "prompt").len(), 2);
}

#[cfg(unix)]
#[test]
fn a_subagents_events_have_an_unknown_agent_until_the_chats_name_it() {
    let sandbox = Sandbox::new();
    let live = Live::start(&sandbox, ID, "startup");
    let (task, listing) = (
        json!({ "agent_name": "helper" }),
        json!({ "command": "ls" }),
    );
    let logging = json!({ "command": "sesslog log --note inside" });
    live.prompt("Delegate.");
    live.begin_call("run_shell_command", &listing);
    live.begin_call("invoke_agent", &task);
    live.end_call("run_shell_command", &listing, &printed("a", 0));
    live.begin_call("run_shell_command", &logging);
    in_shell(&sandbox, &["log", "--note", "inside"]).ok();
    live.chat.add([json!({ "$rewindTo": "gone" })]);
    assert_eq!(
        live.end_call("run_shell_command", &logging, &printed("", 0)),
        ""
    );
    assert_has(live.end_call("invoke_agent", &task, "Done."), &[ID]);
    let agents = column(&sandbox.logged(ID, "tool"), "agent_id");
    assert_eq!(agents, json!([null, "unknown", null]));
    assert_eq!(sandbox.logged(ID, "phase")[0]["agent_id"], "unknown");

    let child = Chat::begin(&sandbox, &format!("{ID}/child"), "child", "subagent");
    let success = ended("success", json!({ "output": printed("", 0) }));
    child.call("k1", "run_shell_command", logging, success);
    let shown = sandbox.json(&["show", ID]);
    let events = items(&shown["events"]).iter();
    let work = events.filter(|event| event["event"] == "tool" || event["event"] == "phase");
    assert_eq!(
        column(work, "agent_id"),
        json!([null, "child", "child", null])
    );
}

#[test]
fn status_follows_a_request_that_is_refused() {
    let sandbox = Sandbox::new();
    let live = Live::start(&sandbox, ID, "startup");
    let expect = |fields| assert_fields(&sandbox.json(&["status", "--all"])[0], fields);
    live.prompt("Tidy up.");
    live.chat.say(reply("g1", ""));
    live.begin_call("run_shell_command", &json!({ "command": "rm a" }));
    expect(json!({ "state": "working", "call": "rm a", "host": "gemini" }));
    let details = json!({ "type": "exec", "command": "rm a" });
    live.send(
        "Notification",
        json!({ "notification_type": "ToolPermission", "details": details }),
    );
    expect(json!({ "state": "needs_permission", "call": "rm a" }));
    let cancelled = json!({ "type": "info", "content": "Request cancelled." });
    live.chat.say(merged(user("i1", ""), cancelled));
    expect(json!({ "state": "waiting", "cause": "interrupted" }));
    for _ in 0..3 {
        live.send("SessionEnd", json!({ "reason": "exit" }));
    }
    expect(json!({ "state": "ended" }));
    assert_eq!(sandbox.logged(ID, "session_end").len(), 1);
}

#[test]
fn the_extension_finds_the_binary_and_blocks_nothing_without_it() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install"]).ok();
    let extension = sandbox.data.join("plugin/.gemini-extension");
    let read = |path: &str| std::fs::read_to_string(extension.join(path)).unwrap();
    assert_has(read("skills/handoff/SKILL.md"), &["three folders above"]);
    let hooks: Value = serde_json::from_str(&read("hooks/hooks.json")).unwrap();
    assert_eq!(hooks["hooks"]["PreCompress"][0]["matcher"], "manual");
    let line = hooks["hooks"]["BeforeAgent"][0]["hooks"][0]["command"].as_str();
    let payload = json!({ "hook_event_name": "BeforeAgent", "session_id": ID }).to_string();
    let fire = || {
        run(
            sandbox.command("/bin/sh").args(["-c", line.unwrap()]),
            &payload,
        )
        .ok()
    };
    assert_has(fire(), &[ID]);
    std::fs::remove_file(extension.join("skills/handoff/../../../bin/sesslog")).unwrap();
    assert_eq!(fire(), "");
}
