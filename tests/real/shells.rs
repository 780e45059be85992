//! The hook commands that `install` writes, in each shell that a client may give them to.

use std::fs;

use serde_json::{Value, json};

use crate::installs::assert_records;
use crate::rig::{Rig, tools};
use crate::support::*;

fn rig_in_awkward_folder(client: &str) -> Rig {
    let mut rig = Rig::new(client);
    rig.sandbox.data = rig.sandbox.home.join(AWKWARD_NAME);
    // Claude Code leaves a plugin's `bin` off its shell's PATH if the name has a quote or a `$`.
    std::os::unix::fs::symlink(SESSLOG, rig.sandbox.home.join("bin/sesslog")).unwrap();
    rig
}

/// Puts PowerShell on PATH, behind a script that notes each line that it is given.
fn provide_powershell(sandbox: &Sandbox) {
    let pwsh = tools().join("pwsh/powershell/pwsh");
    let note = r#"echo "$*" >> "$HOME/pwsh.log""#;
    let start = format!(r#"exec '{}' "$@""#, pwsh.display());
    sandbox.script("bin/pwsh", &format!("{note}\n{start}"));
}

#[test]
#[ignore = "needs .ci/real"]
fn claude_code_runs_the_form_that_was_written_for_its_version() {
    for client in ["claude", "claude-old"] {
        let rig = rig_in_awkward_folder(client);
        rig.sandbox.run(&["install"]).ok();
        assert_records(&rig);
        rig.sandbox.run(&["doctor"]).ok();
    }
}

/// As it does on Windows when there is no Git Bash.
#[test]
#[ignore = "needs .ci/real"]
fn claude_code_runs_the_line_through_powershell() {
    let rig = rig_in_awkward_folder("claude");
    let sandbox = &rig.sandbox;
    provide_powershell(sandbox);
    // With no client to ask for its version, `install` writes the line and not the exec form.
    run(sandbox.command(SESSLOG).arg("install").env("PATH", ""), "").ok();
    let plugin = sandbox.data.join("plugin");
    let file = plugin.join("hooks/hooks.json");
    let hooks = fs::read_to_string(&file).unwrap();
    let shell = r#""shell": "powershell", "type":"#;
    fs::write(file, hooks.replace(r#""type":"#, shell)).unwrap();
    for args in [
        &["marketplace", "add", plugin.to_str().unwrap()][..],
        &["install", "sesslog@sesslog"],
    ] {
        run(rig.client("claude").arg("plugin").args(args), "").ok();
    }

    assert_records(&rig);
    let lines = fs::read_to_string(sandbox.home.join("pwsh.log")).unwrap();
    assert_has(lines, &["hook --host claude"]);
}

/// Codex reads `commandWindows` only on Windows, so this starts PowerShell as Codex does there.
#[test]
#[ignore = "needs .ci/real"]
fn powershell_runs_the_windows_command_of_codex() {
    let mut sandbox = Sandbox::new();
    sandbox.data = sandbox.home.join(AWKWARD_NAME);
    provide_powershell(&sandbox);
    let movable = sandbox.data.join("movable");
    sandbox.run(&["install"]).ok();
    let write_only = ["install", "--write-only", movable.to_str().unwrap()];
    sandbox.run(&write_only).ok();
    for root in [sandbox.data.join("plugin"), movable] {
        let hooks = fs::read(root.join(".codex-plugin/hooks.json")).unwrap();
        let hooks: Value = serde_json::from_slice(&hooks).unwrap();
        let line = &hooks["hooks"]["SessionStart"][0]["hooks"][0]["commandWindows"];
        let mut pwsh = sandbox.command("pwsh");
        pwsh.args(["-NoProfile", "-Command", line.as_str().unwrap()]);
        let start = json!({ "hook_event_name": "SessionStart", "session_id": "a" });
        let reply = run(pwsh.env("PLUGIN_ROOT", root), start.to_string()).ok();
        assert_has(reply, &["session_id: a"]);
    }
}

/// Copilot reads `powershell` only on Windows, and denies a call if that line fails.
#[test]
#[ignore = "needs .ci/real"]
fn powershell_runs_the_line_of_copilot_and_succeeds_without_the_binary() {
    let sandbox = Sandbox::new();
    provide_powershell(&sandbox);
    let root = sandbox.home.join(AWKWARD_NAME);
    let write_only = ["install", "--write-only", root.to_str().unwrap()];
    sandbox.run(&write_only).ok();
    let hooks = fs::read(root.join(".plugin/hooks.json")).unwrap();
    let hooks: Value = serde_json::from_slice(&hooks).unwrap();
    let reply = || {
        let line = &hooks["hooks"]["SessionStart"][0]["hooks"][0]["powershell"];
        let mut pwsh = sandbox.command("pwsh");
        pwsh.args(["-NoProfile", "-Command", line.as_str().unwrap()]);
        let start = json!({ "hook_event_name": "SessionStart", "session_id": "a" });
        run(pwsh.env("COPILOT_PLUGIN_ROOT", &root), start.to_string()).ok()
    };
    assert_eq!(reply(), "");
    fs::rename(root.join("bin/sesslog"), root.join("bin/sesslog.exe")).unwrap();
    assert_has(reply(), &["session_id: a"]);
}
