//! Installing, against stand-in clients. `tests/real` does it with the real ones.

use std::fs;

use crate::support::*;

#[test]
fn with_no_client_the_folder_is_written_and_its_hook_works() {
    let sandbox = Sandbox::new();
    assert_has(
        sandbox.run(&["install"]).ok(),
        &["claude plugin marketplace add "],
    );
    assert_has(
        sandbox.run(&["doctor"]).fails(1),
        &["✗ host", "✓ claude versions", "✓ claude test event"],
    );
    assert!(
        !sandbox.data.join("sessions").exists(),
        "a self-test wrote among the logs"
    );
    fs::remove_file(sandbox.installed_binary()).unwrap();
    assert_has(
        sandbox.run(&["doctor"]).fails(1),
        &["✗ claude test event", "fix: run `sesslog install`"],
    );
}

#[test]
fn interrupt_is_registered_only_for_a_client_that_knows_it() {
    for (version, registered) in [
        ("2.1.176", false),
        ("2.1.358", true),
        ("2.10.0", true),
        ("unknown", false),
    ] {
        let sandbox = Sandbox::new();
        sandbox.client_of_version("claude", version);
        sandbox.run(&["install"]).ok();
        assert_eq!(
            fs::read_to_string(sandbox.data.join("plugin/.claude-plugin/plugin.json"))
                .unwrap()
                .contains("interrupt.json"),
            registered
        );
    }
}

#[test]
fn a_client_that_drops_the_arguments_of_the_hook_is_not_blocked() {
    let sandbox = Sandbox::new();
    let start = serde_json::json!({ "hook_event_name": "SessionStart", "session_id": "a" });
    let mut bare = sandbox.command(SESSLOG);
    bare.env("CLAUDE_PLUGIN_ROOT", &sandbox.home);
    assert_has(run(&mut bare, start.to_string()).ok(), &["session_id: a"]);
}

#[cfg(unix)]
#[test]
fn a_failed_or_interrupted_install_changes_nothing() {
    for ending in ["exit 1", "kill -TERM $PPID; exec /bin/sleep 30"] {
        let sandbox = Sandbox::new();
        sandbox.run(&["install"]).ok();
        let previous = sandbox.write(sandbox.data.join("plugin/previous"), "");
        let settings = sandbox.write(".claude/settings.json", "{ \"mine\": 1 }\r\n");
        let change = r#"echo changed > "$HOME/.claude/settings.json""#;
        let client = format!("case $2 in marketplace) {change};; install) {ending};; esac");
        sandbox.script("bin/claude", &client);
        assert_has(sandbox.run(&["install"]).fails(1), &["nothing was changed"]);
        assert_eq!(fs::read_to_string(settings).unwrap(), "{ \"mine\": 1 }\r\n");
        assert!(previous.exists() && sandbox.spare_plugins() == 0);
    }
}

#[cfg(unix)]
#[test]
fn the_launcher_finds_the_binary_or_says_once_that_it_is_missing() {
    let sandbox = Sandbox::new();
    sandbox.provide(&["dd", "dirname"]);
    let session = sandbox.session("a");
    let path = format!("{REPOSITORY}/bin:{}", sandbox.home.join("bin").display());
    let launch = |name: &str, arg: &str, input: String| {
        run(
            sandbox
                .command(format!("{REPOSITORY}/bin/{name}"))
                .arg(arg)
                .env("PATH", &path),
            input,
        )
    };
    let start = || session.payload("SessionStart", serde_json::json!({ "source": "startup" }));
    assert_has(
        &launch("sesslog", "hook", start()).json()["systemMessage"],
        &["cargo install"],
    );
    let quiet = launch(
        "sesslog",
        "hook",
        session.payload("PostToolUse", call("Read", serde_json::json!({}))),
    );
    assert_eq!(
        (quiet.code, quiet.stdout + &quiet.stderr),
        (Some(0), String::new())
    );

    std::os::unix::fs::symlink(SESSLOG, sandbox.home.join("bin/sesslog")).unwrap();
    assert_has(launch("sesslog", "hook", start()).ok(), &["session_id: a"]);
    assert_has(
        launch(
            "check-session-log",
            &format!("{REPOSITORY}/skills"),
            String::new(),
        )
        .ok(),
        &["11 skills"],
    );
}
