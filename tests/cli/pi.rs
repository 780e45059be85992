//! Pi: its session files, and sesslog in its shell.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{SESSLOG, Sandbox, merged, run};

const ID: &str = "01a00000-1111-7000-8000-000000000001";
const FORK: &str = "01a00000-2222-7000-8000-000000000002";
const FOLDER: &str = ".pi/agent/sessions/--project--";

/// A session file, with one second between its entries.
#[derive(Clone)]
struct Session {
    id: &'static str,
    lines: Vec<Value>,
    /// The entry that the next one follows.
    leaf: Value,
}

impl Session {
    fn new(sandbox: &Sandbox) -> Self {
        let header = json!({ "type": "session", "id": ID, "cwd": sandbox.project });
        Self {
            id: ID,
            lines: vec![merged(header, time(0))],
            leaf: Value::Null,
        }
    }

    fn entry(&mut self, fields: Value) -> &mut Self {
        let number = self.lines.len();
        let place = json!({ "id": format!("e{number}"), "parentId": self.leaf });
        self.leaf = place["id"].clone();
        self.lines.push(merged(merged(place, time(number)), fields));
        self
    }

    fn message(&mut self, role: &str, fields: Value) -> &mut Self {
        let message = merged(json!({ "role": role }), fields);
        self.entry(json!({ "type": "message", "message": message }))
    }

    fn prompt(&mut self, text: &str) -> &mut Self {
        self.message("user", json!({ "content": text }))
    }

    fn assistant(&mut self, fields: Value) -> &mut Self {
        let usage = json!({ "input": 10, "output": 5, "cacheRead": 100, "reasoning": 2 });
        let common = json!({ "model": "claude-opus-5", "usage": usage });
        self.message("assistant", merged(common, fields))
    }

    fn reply(&mut self, text: &str) -> &mut Self {
        self.assistant(
            json!({ "content": [{ "type": "text", "text": text }], "stopReason": "stop" }),
        )
    }

    fn call(&mut self, name: &str, arguments: Value, result: Value) -> &mut Self {
        let id = format!("c{}", self.lines.len());
        let call = json!({ "type": "toolCall", "id": id, "name": name, "arguments": arguments });
        self.assistant(json!({ "content": [call], "stopReason": "toolUse" }))
            .message("toolResult", merged(json!({ "toolCallId": id }), result))
    }

    fn bash(&mut self, command: &str, text: &str, is_error: bool) -> &mut Self {
        let result = json!({ "content": [{ "type": "text", "text": text }], "isError": is_error });
        self.call("bash", json!({ "command": command }), result)
    }

    fn fork(&self, parent: PathBuf) -> Self {
        let mut fork = Self {
            id: FORK,
            ..self.clone()
        };
        let header = merged(
            json!({ "id": FORK, "parentSession": parent }),
            time(self.lines.len()),
        );
        fork.lines[0] = merged(self.lines[0].clone(), header);
        fork
    }

    fn save(&self, sandbox: &Sandbox, folder: &str) -> PathBuf {
        let text: String = self.lines.iter().map(|line| format!("{line}\n")).collect();
        sandbox.write(
            format!("{folder}/2026-01-01T00-00-00-000Z_{}.jsonl", self.id),
            text,
        )
    }
}

fn time(second: usize) -> Value {
    json!({ "timestamp": format!("2026-01-01T00:00:{second:02}.000Z") })
}

/// These fields of each item.
fn columns<'a>(items: impl IntoIterator<Item = &'a Value>, fields: &[&str]) -> Value {
    let row = |item: &Value| Value::from_iter(fields.iter().map(|field| item[field].clone()));
    items.into_iter().map(row).collect()
}

fn events(sandbox: &Sandbox, kind: &str, fields: &[&str]) -> Value {
    let shown = sandbox.json(&["show", ID]);
    let events = shown["events"].as_array().unwrap().iter();
    columns(events.filter(|event| event["event"] == kind), fields)
}

#[test]
fn each_way_that_a_call_ends_is_read() {
    let sandbox = Sandbox::new();
    let nested = json!({ "nestedCalls": { "calls": [
        { "id": "n/1", "name": "edit", "arguments": { "path": "a.py" }, "status": "ok" },
        { "id": "n/2", "name": "bash", "status": "error", "error": "Command exited with code 2" },
        { "id": "n/3", "name": "bash", "status": "unfinished" },
    ] } });
    Session::new(&sandbox)
        .prompt("go")
        .bash("cat log", "Command exited with code 9", false)
        .bash("make", "no rule\n\nCommand exited with code 3", true)
        .bash("sleep 9", "Command timed out after 1 seconds", true)
        .bash("sleep 99", "so far\n\nCommand aborted", true)
        .call("codemode", json!({ "code": "" }), nested)
        .assistant(json!({ "stopReason": "error", "errorMessage": "overloaded" }))
        .assistant(json!({ "stopReason": "aborted", "content": [{ "type": "toolCall" }] }))
        .save(&sandbox, FOLDER);

    assert_eq!(
        events(&sandbox, "tool", &["tool", "outcome", "exit_code"]),
        json!([
            ["bash", "ok", null],
            ["bash", "error", 3],
            ["bash", "error", null],
            ["bash", "interrupted", null],
            ["edit", "ok", null],
            ["bash", "error", 2],
            ["bash", "unknown", null],
            ["codemode", "ok", null],
        ])
    );
    assert_eq!(
        events(&sandbox, "api_error", &["error"]),
        json!([["overloaded"]])
    );
    assert_eq!(events(&sandbox, "interrupt", &[]), json!([[]]));
}

#[test]
fn a_skill_has_one_version_whether_it_is_typed_or_read() {
    let sandbox = Sandbox::new();
    let file = json!({ "content": "---\nname: fix\n---\nMend it.\n" });
    Session::new(&sandbox)
        .prompt(
            "<skill name=\"fix\" location=\"/s/SKILL.md\">\nIn /s.\n\nMend it.\n</skill>\n\nnow",
        )
        .call("read", json!({ "path": "/fix/SKILL.md" }), file)
        .message("user", json!({ "content": "faster", "timestamp": 1 }))
        .message("bashExecution", json!({ "command": "ls" }))
        .save(&sandbox, FOLDER);

    assert_eq!(
        events(&sandbox, "prompt", &["text", "via"]),
        json!([
            ["/skill:fix now", "command"],
            ["faster", "queued"],
            ["!ls", "local"]
        ])
    );
    let skills = events(&sandbox, "skill", &["skill", "hash"]);
    assert!(skills[0][1].is_string());
    assert_eq!(skills[0], skills[1]);
}

#[test]
fn a_fork_counts_only_its_own_work() {
    let sandbox = Sandbox::new();
    let mut first = Session::new(&sandbox);
    first
        .prompt("mend the zebra")
        .bash("pytest", "3 passed in 0.1s", false)
        .reply("All tests pass.")
        .entry(json!({ "type": "compaction", "usage": { "input": 1000, "cacheWrite": 7 } }))
        .entry(json!({ "type": "session_info", "name": "Stripes" }));
    let mut fork = first.fork(first.save(&sandbox, FOLDER));
    fork.prompt("go on")
        .reply("Done.")
        .entry(json!({ "type": "novelty" }));
    fork.save(&sandbox, FOLDER);

    let list = sandbox.json(&["list", "--all", "--host", "pi"]);
    let tokens = |input, output, read, written| json!({ "input": input, "output": output, "cache_read": read, "cache_creation": written });
    assert_eq!(
        columns(
            list.as_array().unwrap(),
            &["session_id", "title", "tool_calls", "tokens"]
        ),
        json!([
            [FORK, "Stripes", 0, tokens(10, 5, 100, 0)],
            [ID, "Stripes", 1, tokens(1020, 10, 200, 7)],
        ])
    );
    assert_eq!(
        list[0]["unread"]["unknown_records"],
        json!({ "novelty": 1 })
    );
    assert_eq!(list[1]["unread"]["unknown_records"], json!({}));
    let found = |args: &[&str]| columns(sandbox.json(args).as_array().unwrap(), &["session_id"]);
    assert_eq!(found(&["claims", "--all"]), json!([[ID]]));
    assert_eq!(found(&["search", "zebra", "--all"]), json!([[ID]]));
    assert!(sandbox.json(&["cost", "--all"])["total"]["usd"].as_f64() > Some(0.0));

    assert!(
        sandbox
            .run(&["show", &ID[..8]])
            .fails(1)
            .contains("matches 2 sessions")
    );
    assert!(sandbox.run(&["list", "--all"]).ok().contains(&FORK[..13]));
    let resume = sandbox.run(&["resume", &FORK[..13]]).ok();
    assert!(
        resume.trim() == sandbox.in_project(&format!("pi --session {FORK}")),
        "{resume}"
    );
}

#[test]
fn a_fork_does_not_reveal_the_excluded_folder_that_it_came_from() {
    let sandbox = Sandbox::new();
    sandbox.configure("exclude = [\"/private\"]");
    let mut first = Session::new(&sandbox);
    first.lines[0]["cwd"] = "/private".into();
    let path = first.prompt("mend the zebra").save(&sandbox, FOLDER);
    let mut fork = first.fork(path);
    fork.lines[0]["cwd"] = json!(sandbox.project);
    fork.prompt("paint the fence").save(&sandbox, FOLDER);

    let list = sandbox.json(&["list", "--all"]).to_string();
    assert!(list.contains("fence") && !list.contains("zebra"), "{list}");
}

#[test]
fn a_branch_that_was_left_is_undone_but_its_edits_remain() {
    for (command, verdict) in [("pytest", "verified"), ("sed -i s/a/b/ a.py", "stale")] {
        let sandbox = Sandbox::new();
        let mut session = Session::new(&sandbox);
        session
            .prompt("test")
            .bash("pytest", "3 passed in 0.1s", false)
            .reply("Done.");
        let junction = session.leaf.clone();
        let fails = command == "pytest";
        session
            .prompt("try")
            .bash(command, "1 failed in 0.1s", fails)
            .reply("All tests pass.");
        session.leaf = junction;
        session
            .prompt("sum up")
            .reply("All tests pass.")
            .save(&sandbox, FOLDER);

        assert_eq!(
            events(&sandbox, "prompt", &["text", "undone"]),
            json!([["test", null], ["try", true], ["sum up", null]])
        );
        let claims = sandbox.json(&["claims", ID]);
        assert_eq!(
            columns(claims.as_array().unwrap(), &["verdict"]),
            json!([[verdict]])
        );
    }
}

#[test]
fn sessions_are_found_in_the_folder_that_the_settings_name() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".pi/agent/settings.json",
        "\u{feff}{\"sessionDir\": \"~/chats\"}\r\n",
    );
    Session::new(&sandbox).prompt("go").save(&sandbox, "chats");
    sandbox.write("chats/notes.jsonl", "{}\n");

    let list = sandbox.json(&["list", "--all"]);
    assert_eq!(
        columns(list.as_array().unwrap(), &["session_id"]),
        json!([[ID]])
    );
}

#[test]
fn a_phase_from_its_shell_is_judged_against_the_transcript_wherever_that_is() {
    let sandbox = Sandbox::new();
    let file = Session::new(&sandbox)
        .prompt("go")
        .bash(
            "pytest",
            "1 failed in 0.1s\n\nCommand exited with code 1",
            true,
        )
        .save(&sandbox, "elsewhere");
    let mut shell = sandbox.command(SESSLOG);
    shell.env("PI_SESSION_ID", ID).env("PI_SESSION_FILE", &file);
    shell.args([
        "log", "--skill", "fix", "--phase", "verify", "--status", "pass", "--json",
    ]);

    let logged = run(&mut shell, "").json();

    assert_eq!(
        columns([&logged], &["session_id", "evidence"]),
        json!([[ID, "contradicted"]])
    );
    let list = sandbox.json(&["list", "--all", "--host", "pi"]);
    assert_eq!(list[0]["tool_errors"], 1);
    let resume = sandbox.run(&["resume", ID]).ok();
    assert!(resume.contains(file.to_str().unwrap()), "{resume}");
}

#[cfg(target_os = "linux")]
#[test]
fn the_nearest_host_names_the_session() {
    let sandbox = Sandbox::new();
    // A script's process bears its name. The last line keeps the shell from replacing itself.
    for host in ["pi", "codex", "claude"] {
        sandbox.script(&format!("bin/{host}"), "\"$@\"\nexit");
    }
    let variables = [
        ("PI_SESSION_ID", "pi"),
        ("CODEX_SESSION_ID", "codex"),
        ("CLAUDE_CODE_SESSION_ID", "claude"),
        ("CLAUDECODE", "1"),
    ];
    for (outer, inner) in [
        ("pi", "codex"),
        ("codex", "pi"),
        ("claude", "pi"),
        ("pi", "claude"),
    ] {
        let mut agents = sandbox.command(outer);
        agents.args([inner, SESSLOG, "id"]).envs(variables);
        assert_eq!(run(&mut agents, "").ok().trim(), inner);
    }
}

#[test]
fn an_agent_that_renamed_the_shell_is_inside_pi() {
    let sandbox = Sandbox::new();
    let mut shell = sandbox.command(SESSLOG);
    shell.arg("id").envs([
        ("PI_SESSION_ID", "outer"),
        ("PI_CODING_AGENT", "true"),
        ("AI_AGENT", "claude-code_2-1-358_agent"),
        ("CLAUDE_CODE_SESSION_ID", "inner"),
    ]);
    assert_eq!(run(&mut shell, "").ok(), "inner\n");
}

#[test]
fn there_is_nothing_to_install() {
    let error = Sandbox::new().run(&["install", "--host", "pi"]).fails(1);
    assert!(error.contains("Pi needs no install"), "{error}");
}

#[test]
fn a_model_with_no_price_costs_what_pi_recorded() {
    let sandbox = Sandbox::new();
    let reply = |model, total| {
        let usage = json!({ "output": 1000, "cost": { "total": total } });
        json!({ "model": model, "content": [], "usage": usage })
    };
    Session::new(&sandbox)
        .prompt("go")
        .message("assistant", reply("acme-large", 0.25))
        .message("assistant", reply("local", 0.0))
        .save(&sandbox, FOLDER);
    let total = &sandbox.json(&["cost", "--all"])["total"];
    assert_eq!(total["usd"], 0.25);
    assert_eq!(total["unpriced"], json!(["local"]));
}

#[test]
fn each_replacement_of_an_edit_is_in_its_diff() {
    let sandbox = Sandbox::new();
    let edits = json!([{ "oldText": "a", "newText": "b" }, { "oldText": "c", "newText": "" }]);
    Session::new(&sandbox)
        .prompt("Go")
        .call("edit", json!({ "path": "x", "edits": edits }), json!({}))
        .save(&sandbox, ".pi/agent/sessions/p");
    let diffs = crate::conversation::diffs(&sandbox, ID);
    assert_eq!(diffs, json!([["x", "-a\n+b\n@@\n-c"]]));
}
