//! What must never be stored or shown.

use serde_json::json;

use crate::support::transcript::Transcript;
use crate::support::*;

#[test]
fn no_planted_secret_reaches_any_file_or_output() {
    let sandbox = Sandbox::new();
    sandbox.configure("mask = ['ACME-\\d+']");
    let said = format!("never print {SECRET} or ACME-4242 \x1b]0;title\x07");
    sandbox.write("project/CLAUDE.md", &said);
    sandbox.write(
        ".claude/settings.json",
        "{\"env\": {\"X\": \"settings text\"}}",
    );
    let transcript = Transcript::new("a", sandbox.project.to_str().unwrap(), 1)
        .user(said.as_str())
        .fails(&said, &said)
        .says(&said)
        .save(&sandbox);
    let session = sandbox
        .session("a")
        .with(json!({ "transcript_path": transcript }));
    session.prompt(&said);
    session.bash(
        &format!("cat > f <<EOF\nheredoc text\nEOF\n{said}"),
        1,
        &said,
    );
    session.send("PreToolUse", call("WebFetch", json!({ "url": said })));
    session
        .run(
            &[
                "log", "--skill", &said, "--note", &said, "--status", "started",
            ],
            "",
        )
        .ok();
    session.send("PreCompact", json!({}));
    sandbox.write("project/CLAUDE.md", format!("{said} changed"));

    let mut printed = session
        .run(
            &["handoff", "save", "--purpose", &said],
            &json!({ "claims": [{ "text": said }] }).to_string(),
        )
        .ok();
    for command in [
        "list",
        "show a",
        "search never",
        "errors",
        "stats",
        "gaps a",
        "diagnose a",
        "handoff draft a",
        "retro a",
        "export --include-prompts",
        "review --include-live",
    ] {
        let args: Vec<_> = command.split(' ').collect();
        printed +=
            &(sandbox.run(&args).ok() + &sandbox.run(&[&args[..], &["--json"]].concat()).ok());
    }
    sandbox
        .run(&[
            "diagnose",
            "a",
            "--save",
            sandbox.data.join("evidence").to_str().unwrap(),
        ])
        .ok();
    assert_has(
        &printed,
        &["never print [REDACTED] or [REDACTED]", "[heredoc: 13 bytes"],
    );
    assert_lacks(
        printed + &sandbox.stored(),
        &[
            &SECRET[..10],
            "ACME-4242",
            "heredoc text",
            "settings text",
            "\x1b",
            "\\u001b",
        ],
    );
    #[cfg(unix)]
    for entry in walkdir::WalkDir::new(&sandbox.data).into_iter().flatten() {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(
            entry.path().metadata().unwrap().permissions().mode() & 0o077,
            0,
            "{entry:?}"
        );
    }
}

#[test]
fn metadata_only_and_a_broken_file_store_no_content() {
    for settings in [
        "metadata_only = true",
        "metadata_onyl = true",
        "mask = ['(']",
        "exclude = ['relative']",
        "= =",
    ] {
        let sandbox = Sandbox::new();
        sandbox.configure(settings);
        sandbox.write("project/CLAUDE.md", "private rule");
        let transcript = Transcript::new("a", "/p", 0)
            .user("private prompt, never share it")
            .fails("private", "private")
            .save(&sandbox);
        let session = sandbox
            .session("a")
            .with(json!({ "transcript_path": transcript }));
        session.prompt("private prompt, never share it");
        session.bash("private command", 3, "private error");
        session.send(
            "PreToolUse",
            call("Read", json!({ "file_path": "/private" })),
        );
        session.log("--skill debug --status pass --note private");
        session.send("PreCompact", json!({}));
        assert_fields(
            &sandbox.logged("a", "tool")[0],
            json!({ "tool": "Bash", "outcome": "error", "exit_code": 3 }),
        );
        assert_lacks(
            sandbox.stored() + &sandbox.run(&["export", "--include-prompts"]).ok(),
            &["private"],
        );
    }
}

#[test]
fn an_excluded_folder_is_neither_recorded_nor_read() {
    for settings in [
        "exclude = ['~/project']",
        "exclude = [\"~/project\"\nbroken",
    ] {
        let sandbox = Sandbox::new();
        sandbox.session("before").prompt("client work");
        let inside = sandbox.project.join("sub");
        Transcript::new("old", inside.to_str().unwrap(), 1)
            .user("client work")
            .save(&sandbox);
        Transcript::new("other", &format!("{}-two", sandbox.project.display()), 1)
            .user("own work")
            .with(json!({ "cwd": inside }))
            .fails("client work", "x")
            .save(&sandbox);
        sandbox.configure(settings);

        let session = sandbox.session("after");
        session.prompt("client work");
        assert_has(
            session.run(&["log", "--status", "pass"], "").ok(),
            &["Not recorded"],
        );
        assert!(!sandbox.log_path("after").exists());
        assert_eq!(
            column(items(&sandbox.json(&["list"])), "session_id"),
            json!(["other"])
        );
        assert_lacks(
            sandbox.run(&["export", "--include-prompts"]).ok()
                + &sandbox.run(&["search", "work"]).ok(),
            &["client"],
        );
        assert_has(sandbox.run(&["show", "before"]).fails(1), &["exclude"]);
    }
}

#[test]
fn a_log_from_an_unknown_host_keeps_its_folder_and_can_be_excluded() {
    let sandbox = Sandbox::new();
    let start = json!({ "v": 1, "event": "session_start", "host": "novel", "cwd": "/acme/app" });
    let prompt = json!({ "v": 1, "event": "prompt", "text": "the payroll" });
    sandbox.write(sandbox.log_path("a"), format!("{start}\n{prompt}\n"));
    assert_fields(
        &sandbox.json(&["show", "a"])["summary"],
        json!({ "host": "novel", "cwd": "/acme/app" }),
    );
    sandbox.configure("exclude = ['/acme']");
    assert_lacks(sandbox.run(&["show", "a"]).fails(1), &["payroll"]);
}

#[test]
fn settings_that_do_not_decode_are_broken() {
    let sandbox = Sandbox::new();
    sandbox.write("config.toml", b"exclude = ['~/caf\xe9']");
    sandbox.session("a").prompt("the payroll");
    assert_lacks(sandbox.stored(), &["payroll"]);
    assert_has(
        sandbox.run(&["list"]).stderr,
        &["broken", "not valid UTF-8"],
    );
}

#[test]
fn a_broken_file_never_shows_or_saves_what_it_was_meant_to_mask() {
    for (settings, is_readable) in [
        ("mask = ['ACME-\\d+']\n[guard]\nenable = false", true),
        ("masks = ['ACME-\\d+']", false),
        ("[guard]\nmask = ['ACME-\\d+']", false),
        ("mask = ['ACME-(\\d+']", false),
        ("mask = ['ACME-\\d+'", false),
    ] {
        let sandbox = Sandbox::new();
        sandbox.session("a").prompt("deploy billing with ACME-4242");
        sandbox.configure(settings);
        let shown = sandbox.run(&["show", "a"]).ok();
        assert_eq!(shown.contains("billing"), is_readable, "{settings}");
        let saved = sandbox.session("a").run(&["handoff", "save"], "{}");
        assert_has(&saved.stderr, &["config.toml"]);
        if is_readable {
            saved.ok();
            assert_lacks(sandbox.run(&["handoff", "resume"]).ok(), &["ACME-4242"]);
        } else {
            saved.fails(1);
        }
        assert_lacks(shown, &["ACME-4242"]);
    }
}

#[cfg(unix)]
#[test]
fn settings_behind_a_dangling_link_are_broken() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink("gone", sandbox.home.join("config.toml")).unwrap();
    sandbox.session("a").prompt("the payroll");
    assert_lacks(sandbox.stored(), &["payroll"]);
    assert_has(sandbox.run(&["list"]).stderr, &["leads nowhere"]);
}

#[test]
fn a_masked_folder_keeps_its_handoffs_and_can_be_excluded() {
    let sandbox = Sandbox::new();
    sandbox.git(&["init"]);
    sandbox.configure("mask = ['project']");
    let session = sandbox.session("a");
    session.prompt("work");
    for notes in [r#"{"constraints": ["Keep the API"]}"#, "{}"] {
        session.run(&["handoff", "save"], notes).ok();
    }
    assert_has(sandbox.run(&["handoff", "resume"]).ok(), &["Keep the API"]);
    sandbox.configure("exclude = ['~/proj*']");
    sandbox.run(&["show", "a"]).fails(1);
}

#[test]
fn a_handoff_names_no_file_of_a_folder_that_was_excluded_before_or_after() {
    let sandbox = Sandbox::new();
    sandbox.git(&["init"]);
    sandbox.write("project/private/layoffs.txt", "1");
    let session = sandbox.session("a");
    session.prompt("work");
    session.run(&["handoff", "save"], "{}").ok();
    sandbox.configure("exclude = ['~/project/private']");
    sandbox.write("project/private/layoffs.txt", "2");
    assert_lacks(sandbox.json(&["handoff", "resume"]), &["layoffs"]);
    assert_lacks(sandbox.json(&["handoff", "draft", "a"]), &["layoffs"]);
}

#[test]
fn a_recognised_secret_is_masked_in_the_rest_of_its_session_and_is_never_stored() {
    let values = [
        "Maple417_qzvk",
        "Birch902_wxyt",
        "correcthorse",
        "Alder55_mnop",
    ];
    let [typed, printed, answered, replied] = values;
    let sandbox = Sandbox::new();
    let session = sandbox.session("s");
    session.prompt(&format!("the password is {typed}"));
    session.bash("cat .env", 0, &format!("DB_PASSWORD={printed}"));
    let question = "What is the database password?";
    let asked =
        json!({ "questions": [{ "question": question }], "answers": { question: answered } });
    let answer = json!({ "tool_response": asked });
    session.send(
        "PostToolUse",
        merged(call("AskUserQuestion", asked), answer),
    );
    session.send(
        "Stop",
        json!({ "last_assistant_message": "And the admin's password?" }),
    );
    session.prompt(replied);
    session.bash(&format!("./seed {}", values.join(" ")), 0, "");
    session.log(&format!("--skill seed --status pass --note {typed}"));
    assert_eq!(
        sandbox.logged("s", "tool")[2]["command"],
        format!("./seed{}", " [REDACTED]".repeat(4))
    );
    assert_lacks(sandbox.stored(), &values);

    // Another session has not shown it. A transcript's earlier lines are masked too.
    sandbox
        .session("other")
        .bash(&format!("./seed {typed}"), 0, "");
    assert_has(json!(sandbox.logged("other", "tool")), &[typed]);
    Transcript::new("old", "/p", 1)
        .user(format!("try {printed}"))
        .bash("./seed", &format!("seeded {printed} {replied}"))
        .bash(&format!("PGPASSWORD={printed} psql"), "")
        .says("What is the admin's password?")
        .user(replied)
        .save(&sandbox);
    let shown = sandbox.run(&["show", "old", "--full"]).ok();
    assert_has(&shown, &["seeded"]);
    assert_lacks(shown, &values);
}

#[test]
fn a_worktree_of_an_excluded_repository_is_excluded() {
    let sandbox = Sandbox::new();
    sandbox.configure("exclude = ['~/clients']");
    let head = sandbox.write(
        "clients/acme/.git/worktrees/side/HEAD",
        "ref: refs/heads/side",
    );
    sandbox.write("clients/acme/.git/worktrees/side/commondir", "../..");
    let link = format!("gitdir: {}", head.parent().unwrap().display());
    let marker = sandbox.write("side/.git", link);
    let side = marker.parent().unwrap();
    let session = sandbox.session("a");
    session.with(json!({ "cwd": side })).prompt("the merger");
    session.bash("cat ~/side/merger.md", 0, "");
    let in_side = |args: &[&str]| run(sandbox.command(SESSLOG).current_dir(side).args(args), "");
    in_side(&["run", "--as", "tests", "--", SESSLOG, "search", "merger"]);
    assert_has(in_side(&["receipt"]).stderr, &["`exclude`"]);
    assert_lacks(sandbox.stored(), &["merger"]);
    Transcript::new("b", side.to_str().unwrap(), 1)
        .user("the merger")
        .save(&sandbox);
    assert_lacks(sandbox.run(&["list", "--all"]).ok(), &["merger"]);
}

#[test]
fn with_exclusions_a_session_that_names_no_folder_is_hidden_and_counted() {
    let sandbox = Sandbox::new();
    let transcript = Transcript::new("a", "", 1).with(json!({ "cwd": null }));
    transcript.user("the merger").save(&sandbox);
    assert_has(sandbox.run(&["list", "--all"]).ok(), &["merger"]);
    sandbox.configure("exclude = ['~/acme']");
    let listed = sandbox.run(&["list", "--all"]);
    assert_lacks(&listed.stdout, &["merger"]);
    assert_has(listed.stdout + &listed.stderr, &["hidden: 1 session"]);
    assert_has(
        sandbox.run(&["show", "a"]).stderr,
        &["does not say where it ran"],
    );
}

#[test]
fn a_reply_that_names_an_excluded_folder_is_shown_nowhere() {
    let sandbox = Sandbox::new();
    sandbox.configure("exclude = ['~/acme']");
    Transcript::new("a", sandbox.project.to_str().unwrap(), 1)
        .user("check it")
        .bash("pytest", "3 passed in 0.1s")
        .says("All tests pass in ~/acme/merger.")
        .save(&sandbox);
    for command in ["show a --json", "claims a", "export --include-prompts"] {
        let args = Vec::from_iter(command.split(' '));
        assert_lacks(sandbox.run(&args).ok(), &["merger"]);
    }
}

#[test]
fn a_page_names_nobodys_home() {
    let sandbox = Sandbox::new();
    Transcript::new("a", "/Users/ada.king", 1)
        .user("see /home/bobby/notes")
        .bash("ls .claude/projects/-Users-ada-king-shop", "/Users/carol/a")
        .save(&sandbox);
    for format in ["html", "markdown"] {
        let page = sandbox
            .run(&["show", "a", "--full", "--format", format])
            .ok();
        assert_has(&page, &["/notes"]);
        assert_lacks(&page, &["ada.king", "-king", "bobby", "carol"]);
    }
}
