//! What differs between operating systems, from the hook to an upgrade. No git or shell is needed.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_session_is_recorded_read_and_handed_off() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    let reply = session.send("SessionStart", json!({ "source": "resume" }));
    assert_has(reply, &["session_id: a"]);
    session.prompt("Fix the cart. Never change the public API.");
    session.edit();
    session.bash("pytest", 1, "1 failed in 0.1s");
    let verdict = session.log("--skill fix --phase test --status pass");
    assert_has(verdict, &["contradicted"]);

    let project = sandbox.project.to_str().unwrap();
    let start = &sandbox.logged("a", "")[0];
    assert_fields(start, json!({ "cwd": project, "repository": project }));
    for (reader, part) in [
        (&["list", "--project", project][..], "Fix the cart"),
        (&["show", "last"], "1 failed"),
        (&["search", "cart"], "Fix the cart"),
        (&["stats"], "fix"),
        (&["errors"], "<n> failed"),
        (&["status", "--json"], "working"),
        (&["export"], "pytest"),
    ] {
        assert_has(sandbox.run(reader).ok(), &[part]);
    }

    let notes = json!({ "remaining_actions": ["Round half up."] }).to_string();
    let saved = session.run(&["handoff", "save", "--json"], &notes).json();
    let path = saved["path"].as_str().unwrap();
    assert!(Path::new(path).starts_with(&sandbox.data));
    let next = sandbox.session("b");
    let resumed = next.run(&["handoff", "resume", path], "").ok();
    assert_has(&resumed, &["Round half up.", "Never change the public API"]);
    assert_lacks(resumed + &sandbox.stored(), &[r"\\?\"]);
}

#[test]
fn parallel_hooks_add_whole_lines_while_the_log_is_read() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    let sent = std::thread::scope(|scope| {
        let hooks = [(); 20].map(|()| scope.spawn(|| session.bash("ls", 0, "")));
        sandbox.run(&["show", "a"]).ok();
        hooks.map(|hook| hook.join().unwrap())
    });
    let logged = sandbox.logged("a", "tool");
    assert_eq!(logged.len(), sent.len());
    let ids = logged.iter().map(|line| line["tool_use_id"].as_str());
    let ids: BTreeSet<_> = ids.map(|id| id.unwrap().to_owned()).collect();
    assert_eq!(ids, sent.into());
}

#[test]
fn each_form_of_the_hook_runs_from_a_folder_with_any_name() {
    for (version, has_exec_form) in [("2.1.119", false), ("2.1.176", true), ("unknown", false)] {
        let mut sandbox = Sandbox::new();
        sandbox.data = sandbox.home.join(AWKWARD_NAME);
        let client = sandbox.client_of_version("claude", version);
        sandbox.run(&["install"]).ok();
        let hooks = fs::read_to_string(sandbox.data.join("plugin/hooks/hooks.json")).unwrap();
        assert_eq!(hooks.contains("\"args\""), has_exec_form, "{version}");
        fs::remove_file(client).unwrap();
        assert_has(
            sandbox.run(&["doctor"]).fails(1),
            &["✓ claude versions", "✓ claude test event"],
        );
    }
}

#[test]
fn the_plugin_is_replaced_and_removed_while_its_binary_runs() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install"]).ok();
    let binary = sandbox.installed_binary();
    let mut server = sandbox.command(&binary);
    server.arg("mcp").current_dir(sandbox.data.join("plugin"));
    server.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = server.spawn().unwrap();
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut ping = || {
        let request = json!({ "jsonrpc": "2.0", "id": 7, "method": "ping" });
        writeln!(server.stdin.as_mut().unwrap(), "{request}").unwrap();
        let reply: Value = serde_json::from_str(&replies.next().unwrap().unwrap()).unwrap();
        assert_eq!(reply["id"], 7);
    };
    ping();

    for installer in [Path::new(SESSLOG), &binary] {
        let outdated = sandbox.write(sandbox.data.join("plugin/skills/gone/SKILL.md"), "");
        run(sandbox.command(installer).arg("install"), "").ok();
        assert!(!outdated.parent().unwrap().exists());
        assert_has(sandbox.run(&["doctor"]).stdout, &["✓ claude test event"]);
    }
    run(sandbox.command(&binary).arg("uninstall"), "").ok();
    assert!(!binary.exists());
    ping();
    drop(server.stdin.take());
    server.wait().unwrap();

    sandbox.run(&["install"]).ok();
    assert_eq!(sandbox.spare_plugins(), 0);
}

#[test]
fn printed_commands_are_for_this_platforms_shell() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.data.join("plugin");
    let (bin, plugin) = (plugin.join("bin"), plugin.display());
    let (register, demo) = if cfg!(windows) {
        (
            format!("add \"{plugin}\"; if ($?) {{ claude"),
            "$env:SESSLOG_DIR=",
        )
    } else {
        (format!("add '{plugin}' && claude"), "  SESSLOG_DIR=")
    };
    let add_to_path = format!("add {} to PATH", bin.display());
    assert_has(sandbox.run(&["install"]).ok(), &[&register, &add_to_path]);
    assert_has(sandbox.run(&["demo", "--dir", "demo"]).ok(), &[demo]);
}
