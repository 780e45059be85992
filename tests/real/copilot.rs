use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::model::{SUBTASK, Step, say, tool};
use crate::rig::{Rig, latest_id, tools};
use crate::status::wait_for;
use crate::support::*;
use crate::terminal::Terminal;

/// The client unpacks itself on its first start, so all the tests share one cache.
fn rig() -> Rig {
    let rig = Rig::new("copilot");
    let cache = tools().join("copilot/cache");
    std::fs::create_dir_all(&cache).unwrap();
    std::os::unix::fs::symlink(cache, rig.sandbox.home.join(".cache")).unwrap();
    rig
}

fn installed() -> Rig {
    let rig = rig();
    rig.sandbox.run(&["install"]).ok();
    std::os::unix::fs::symlink(SESSLOG, rig.sandbox.home.join("bin/sesslog")).unwrap();
    rig
}

/// The client, or a program that starts it.
fn offline(rig: &Rig, program: &str) -> Command {
    let mut command = rig.client(program);
    command.envs([
        ("COPILOT_OFFLINE", "true"),
        ("COPILOT_AUTO_UPDATE", "false"),
        ("COPILOT_PROVIDER_TYPE", "anthropic"),
        ("COPILOT_PROVIDER_BASE_URL", rig.model_url()),
        ("COPILOT_PROVIDER_API_KEY", "dummy-key"),
        ("COPILOT_MODEL", "claude-sonnet-4.5"),
    ]);
    command
}

/// Plays one turn, and returns what the person saw.
fn play(rig: &Rig, args: &[&str], steps: impl IntoIterator<Item = Step>) -> String {
    rig.script().main.extend(steps);
    let ran = run(offline(rig, "copilot").arg("--allow-all").args(args), "");
    assert!(rig.script().main.is_empty(), "{ran:#?}");
    ran.ok()
}

fn bash(command: &str) -> Step {
    tool("bash", json!({ "command": command, "description": "Run" }))
}

fn note(text: &str) -> Step {
    tool("sesslog-session_log", json!({ "note": text }))
}

fn delegate() -> Step {
    let task = json!({
        "agent_type": "general-purpose",
        "name": "child",
        "description": "Delegate",
        "prompt": SUBTASK,
        "mode": "sync",
    });
    tool("task", task)
}

#[test]
#[ignore = "needs .ci/real"]
fn copilot_gets_its_id_and_records_exit_codes_and_each_agents_phases() {
    let rig = installed();
    let sandbox = &rig.sandbox;
    sandbox.run(&["install"]).ok();
    rig.script().subagent.extend([
        bash("sesslog log --note child-shell"),
        delegate(),
        note("grandchild"),
        say("Done."),
        note("child-tool"),
    ]);
    let steps = [
        bash("echo broken; exit 3"),
        tool("skill", json!({ "skill": "recall" })),
        bash("sesslog log --note shell"),
        note("tool"),
        delegate(),
    ];
    play(&rig, &["-p", "Hello."], steps);

    let request = rig.last_request();
    let id = latest_id(&request);
    assert_eq!(
        latest_id(&rig.script().subagent_requests[0].to_string()),
        id
    );
    assert_eq!(sandbox.logged(id, "session_start")[0]["host"], "copilot");
    assert_fields(
        &sandbox.logged(id, "tool")[0],
        json!({ "outcome": "error", "exit_code": 3, "error": "broken", "tool_use_id": null }),
    );
    assert!(sandbox.logged(id, "skill")[0]["hash"].is_string());
    let agents = column(&sandbox.logged(id, "agent_start"), "agent_id");
    let phases = sandbox.logged(id, "phase");
    assert_eq!(
        column(&phases, "note"),
        json!(["shell", "tool", "child-shell", "grandchild", "child-tool"])
    );
    assert_eq!(
        column(&phases, "agent_id"),
        json!([null, null, agents[0], agents[1], agents[0]])
    );
    let shown = sandbox.run(&["show", id, "--json"]);
    assert_eq!(shown.stderr, "");
    let summary = &shown.json()["summary"];
    assert_fields(
        summary,
        json!({ "prompts": 1, "tool_calls": 5, "tool_errors": 1, "skills": ["recall"] }),
    );
    assert_fields(
        &summary["subagents"],
        json!({ "count": 2, "tool_calls": 4 }),
    );
    assert_has(sandbox.run(&["doctor"]).ok(), &["got its id", "none in"]);

    let settings = sandbox.home.join(".copilot/settings.json");
    let read = || std::fs::read_to_string(&settings).unwrap();
    sandbox.write(&settings, format!("// Mine.\n{}", read()));
    let told = sandbox.run(&["uninstall"]).ok();
    assert_has(told, &["Removed from Copilot", "before-sesslog-1"]);
    assert_lacks(read(), &["sesslog"]);
    assert_has(sandbox.run(&["doctor"]).fails(1), &["not installed"]);
}

#[test]
#[ignore = "needs .ci/real"]
fn copilot_shows_a_false_claim_and_is_sent_back_once() {
    let rig = installed();
    let pytest = "echo '1 failed, 2 passed in 0.1s'; exit 1";
    rig.sandbox.script("bin/pytest", pytest);
    rig.sandbox.configure("[claims]\nat_stop = 'send_back'");
    let claim = say("All tests pass.");
    let seen = play(&rig, &["-p", "Go."], [bash("pytest"), claim.clone(), claim]);

    let request = rig.last_request();
    assert_eq!(rig.script().main_requests.len(), 3);
    assert_has(&request, &["but `pytest` failed"]);
    assert_has(seen, &["sesslog: the reply says that tests pass"]);
    let shown = rig.sandbox.json(&["show", latest_id(&request)]);
    assert_eq!(shown["summary"]["prompts"], 1);
}

#[test]
#[ignore = "needs .ci/real"]
fn copilot_runs_its_calls_when_the_binary_is_missing() {
    let rig = installed();
    std::fs::remove_file(rig.sandbox.data.join("plugin/bin/sesslog")).unwrap();
    play(&rig, &["-p", "Go."], [bash("mkdir made")]);
    assert!(rig.sandbox.project.join("made").is_dir());
}

#[test]
#[ignore = "needs .ci/real"]
fn copilot_is_recorded_as_itself_through_the_first_releases_plugin() {
    let rig = rig();
    let plugin = rig.sandbox.home.join("old-plugin");
    let released = Path::new(REPOSITORY).join("tests/fixtures/format-1/plugin");
    run(
        Command::new("/bin/cp").arg("-r").args([&released, &plugin]),
        "",
    )
    .ok();
    std::fs::create_dir_all(plugin.join("bin")).unwrap();
    std::os::unix::fs::symlink(SESSLOG, plugin.join("bin/sesslog")).unwrap();
    let args = ["--plugin-dir", plugin.to_str().unwrap(), "-p", "Go."];
    play(&rig, &args, [bash("exit 3")]);

    let request = rig.last_request();
    let log = rig.sandbox.logged(latest_id(&request), "");
    assert_eq!(log[0]["host"], "copilot");
    assert_eq!(log[2]["exit_code"], 3);
    assert!(!rig.sandbox.data.join("hook-errors.log").exists());
}

#[test]
#[ignore = "needs .ci/real"]
fn copilot_in_a_terminal_has_the_right_id_after_compact_and_clear() {
    let rig = installed();
    let sandbox = &rig.sandbox;
    let trusted = json!({ "trustedFolders": [sandbox.project] });
    sandbox.write(".copilot/config.json", trusted.to_string());
    rig.script().main.extend([note("first"), say("Done.")]);
    let line = "copilot --allow-all -i Hello.";
    let terminal = Terminal::open(&rig, offline(&rig, "script"), line);
    let waiting = wait_for(&rig, json!({ "state": "waiting", "cause": "turn_ended" }));
    assert!(waiting["pid"].is_u64());
    let first = latest_id(&rig.last_request()).to_owned();
    let count = |id: &str, event| sandbox.logged(id, event).len();

    let transcript = (sandbox.home).join(format!(".copilot/session-state/{first}/events.jsonl"));
    terminal.enter("/compact", || {
        let records = std::fs::read_to_string(&transcript).unwrap();
        records.contains("session.compaction_complete")
    });
    terminal.enter("Onward", || count(&first, "stop") == 2);
    let request = rig.last_request();
    assert_lacks(&request, &["toolu_"]);
    assert_eq!(latest_id(&request), first);

    terminal.enter("/clear", || count(&first, "session_end") == 1);
    let steps = [note("second"), bash("sesslog log --note third"), say("Ok.")];
    rig.script().main.extend(steps);
    terminal.enter("Afresh", || rig.script().main.is_empty());

    let request = rig.last_request();
    let notes = |id| column(&sandbox.logged(id, "phase"), "note");
    assert_eq!(notes(&first), json!(["first"]));
    assert_eq!(notes(latest_id(&request)), json!(["second", "third"]));
}
