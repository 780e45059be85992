//! Carrying on elsewhere: loose ends, background sessions, and finding a lost handoff.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::transcript::Transcript;
use crate::support::*;

/// A project whose one commit is on its remote.
fn pushed_project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("project/.gitignore", ".env\nlocal/\n");
    sandbox.git(&["init", "-q", "--bare", "../remote.git"]);
    sandbox.git(&["remote", "add", "origin", "../remote.git"]);
    commit(&sandbox, "Start");
    sandbox.git(&["push", "-q", "origin", "main"]);
    sandbox
}

fn commit(sandbox: &Sandbox, subject: &str) {
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "-q", "--allow-empty", "-m", subject]);
}

fn write(session: &Hooks, file: &str) {
    let path = session.sandbox.write(file, "text");
    session.send("PostToolUse", call("Write", json!({ "file_path": path })));
}

fn loose_ends(sandbox: &Sandbox) -> Value {
    sandbox.json(&["handoff", "loose-ends", "a"])
}

fn save(session: &Hooks, notes: Value) -> String {
    let saved = session.run(&["handoff", "save", "--json"], &notes.to_string());
    saved.json()["path"].as_str().unwrap().into()
}

fn with_an_end() -> Value {
    json!({ "completion_criteria": ["`pytest` passes"] })
}

#[test]
fn loose_ends_of_every_kind_are_listed_for_each_repository_and_nothing_changes() {
    let sandbox = pushed_project();
    let session = sandbox.session("a");
    let text = || session.run(&["handoff", "loose-ends"], "").ok();
    session.bash("tmp=$(mktemp -d); echo x > $tmp/probe.py", 0, "");
    assert!(text().ends_with("  nothing\n\nclean\n"), "{}", text());

    sandbox.git(&["switch", "-qc", "side"]);
    commit(&sandbox, &format!("Use {SECRET}"));
    sandbox.git(&["switch", "-q", "main"]);
    sandbox.write("project/idea.py", "");
    sandbox.git(&["stash", "-qu", "-m", "an idea"]);
    write(&session, "project/app.py");
    write(&session, "project/.env");
    sandbox.write("project/local/not-ours.txt", "");
    sandbox.write("project/local/seed.sql", "");
    session.bash("cd local && echo x > seed.sql; echo x > removed.sql", 0, "");
    for other in ["library", "untouched"] {
        sandbox.git(&["init", "-q", &format!("../{other}")]);
        sandbox.write(format!("{other}/generated.py"), "");
    }
    session.bash("cd ~/library && ./generate", 0, "");

    let index = || fs::read(sandbox.project.join(".git/index")).unwrap();
    let before = (index(), sandbox.stored());
    let ends = loose_ends(&sandbox);
    let [library, project] = items(&ends["repositories"]) else {
        panic!("{ends:#}")
    };
    assert_fields(library, json!({ "dirty": ["generated.py"], "remotes": [] }));
    assert_fields(
        project,
        json!({
            "dirty": ["app.py"],
            "stashes": ["stash@{0} On main: an idea"],
            "ignored": [".env", "local/seed.sql"],
        }),
    );
    let unpushed = items(&project["unpushed"]);
    assert_eq!(column(unpushed, "branch"), json!(["side"]));
    assert_fields(&ends, json!({ "verdict": "loose_ends", "not_seen": [] }));
    assert_lacks(&ends, &[SECRET]);
    assert!(text().ends_with("\n6 loose ends\n"), "{}", text());
    assert_eq!(loose_ends(&sandbox), ends);
    assert_eq!((index(), sandbox.stored()), before);
}

#[test]
fn worktrees_share_their_loose_ends_but_not_a_detached_commit() {
    let sandbox = pushed_project();
    commit(&sandbox, "Shared");
    sandbox.git(&["worktree", "add", "-q", "--detach", "../tree"]);
    sandbox.git(&["-C", "../tree", "commit", "--allow-empty", "-qm", "Alone"]);
    sandbox.session("a").bash("git -C ../tree status", 0, "");
    let ends = loose_ends(&sandbox);
    let trees = items(&ends["repositories"]).iter();
    let subjects = trees.map(|tree| column(items(&tree["unpushed"]), "subject"));
    assert_eq!(subjects.collect::<Value>(), json!([["Shared"], ["Alone"]]));
}

#[test]
fn what_was_not_seen_is_never_clean() {
    let is_unknown = |sandbox: &Sandbox, why: &str| {
        let ends = loose_ends(sandbox);
        assert_eq!(ends["verdict"], "unknown", "{ends:#}");
        assert_has(&ends["not_seen"], &[why]);
        assert_lacks(ends, &["private"]);
    };
    let sandbox = pushed_project();
    let session = sandbox.session("a");

    let file = sandbox.write("project/private/plan.txt", "");
    sandbox.configure(&format!("exclude = [{:?}]", file.parent().unwrap()));
    is_unknown(&sandbox, "that the settings exclude");
    fs::remove_file(file).unwrap();
    sandbox.configure("");

    session.bash("cd \"$OTHER\" && git commit -am done", 0, "");
    is_unknown(&sandbox, "$OTHER");
    fs::remove_file(sandbox.home.join("bin/git")).unwrap();
    is_unknown(&sandbox, "git could not list the unpushed commits");

    let sandbox = Sandbox::new();
    Transcript::new("a", "/gone/shop", 0)
        .user("Go")
        .save(&sandbox);
    is_unknown(&sandbox, "/gone/shop is not on this machine");
}

#[test]
fn a_file_in_no_repository_is_a_loose_end() {
    let sandbox = Sandbox::new();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("plan.md"), "").unwrap();
    Transcript::new("a", folder.path().to_str().unwrap(), 0)
        .user("Plan it")
        .bash("echo x > plan.md", "")
        .save(&sandbox);
    let ends = loose_ends(&sandbox);
    let outside: Vec<PathBuf> = serde_json::from_value(ends["outside_git"].clone()).unwrap();
    assert_eq!(outside, [folder.path().join("plan.md")]);
    assert_has(&ends["not_seen"], &["is in no git repository"]);
}

/// Returns the file in which it notes how it was started.
#[cfg(unix)]
fn fake_client(sandbox: &Sandbox) -> PathBuf {
    sandbox.script(
        "bin/claude",
        r#"printf '%s\n' "$PWD" "id=$CLAUDE_CODE_SESSION_ID" "$@" >> "$HOME/started"; echo job 7c1"#,
    );
    sandbox.home.join("started")
}

#[cfg(unix)]
#[test]
fn a_background_session_starts_once_in_the_handoffs_tree() {
    let sandbox = pushed_project();
    let started = fake_client(&sandbox);
    let session = sandbox.session("a");
    let path = save(&session, with_an_end());

    let printed = session.run(&["handoff", "background", "--print"], "").ok();
    assert_has(printed, &["project' && claude --bg 'Resume this work"]);
    assert!(!started.exists());

    let elsewhere = session.with(json!({ "cwd": sandbox.home }));
    let launch = elsewhere
        .run(&["handoff", "background", "--json"], "")
        .json();
    let expected = json!({ "started": true, "client_output": "job 7c1", "path": path });
    assert_fields(&launch, expected);
    let prompt = launch["prompt"].as_str().unwrap();
    assert_has(prompt, &[&path, &sandbox.git(&["rev-parse", "HEAD"])[..12]]);

    let again = session.run(&["handoff", "background"], "").fails(1);
    assert_has(again, &["picked this handoff up already"]);
    assert_eq!(
        fs::read_to_string(started).unwrap(),
        format!("{}\nid=\n--bg\n{prompt}\n", sandbox.project.display())
    );
}

#[cfg(unix)]
#[test]
fn background_work_needs_a_valid_handoff_with_an_end_and_a_clean_tree() {
    let sandbox = pushed_project();
    let started = fake_client(&sandbox);
    let session = sandbox.session("a");
    let refusal = || session.run(&["handoff", "background"], "").fails(1);
    save(&sandbox.session("b"), with_an_end());
    assert_has(refusal(), &["no handoff of this session"]);
    save(&session, json!({}));
    assert_has(refusal(), &["completion_criteria"]);
    let path = save(&session, with_an_end());
    sandbox.write("project/app.py", "");
    assert_has(refusal(), &["1 uncommitted file (app.py)"]);
    commit(&sandbox, "Add the app");
    let edited = fs::read_to_string(&path).unwrap() + "\n## Claims\n\n- It works\n";
    fs::write(path, edited).unwrap();
    assert_has(refusal(), &["not valid"]);
    assert!(!started.exists());
}

#[cfg(unix)]
#[test]
fn without_a_background_session_there_is_a_prompt_to_paste() {
    let sandbox = pushed_project();
    let path = save(&sandbox.session("a"), with_an_end());
    let falls_back = |flags: &[&str], why: &str| {
        let text = sandbox.run(&[&["handoff", "background", &path], flags].concat());
        assert_has(text.ok(), &["Not started", why, "paste:\nResume this work"]);
    };
    falls_back(&[], "`claude` is not on PATH");
    falls_back(&["--host", "codex"], "Codex has no background sessions");
    sandbox.script("bin/claude", "echo unknown option >&2; exit 1");
    falls_back(&[], "unknown option");
    assert_eq!(sandbox.json(&["handoff", "list"])[0]["status"], "waiting");
}

#[test]
fn a_saved_handoff_is_found_from_another_repository_by_all_its_words() {
    let sandbox = Sandbox::new();
    let notes = |action| json!({ "remaining_actions": [action] });
    let path = save(&sandbox.session("a"), notes("Retry the refund webhook"));
    save(&sandbox.session("b"), notes("Document the refund form"));
    sandbox.git(&["init", "-q", "../other"]);
    let other = json!({ "cwd": sandbox.home.join("other") });
    let other = sandbox.session("c").with(other);
    let found = other.run(&["handoff", "find", "WEBHOOK", "refund", "--json"], "");
    let found = found.json();
    assert_eq!(column(items(&found), "path"), json!([path]));
    assert_eq!(found[0]["excerpt"], "Retry the refund webhook");

    sandbox.configure(&format!("exclude = [{:?}]", sandbox.project));
    assert_eq!(sandbox.json(&["handoff", "find", "refund"]), json!([]));
}

#[test]
fn handoffs_that_were_never_saved_are_found_in_transcripts() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    let short_form = |action: &str, flags: &[&str]| {
        let notes = json!({ "remaining_actions": [action] }).to_string();
        let args = [&["handoff", "save", "--prompt-only"], flags].concat();
        session.run(&args, &notes).ok()
    };
    let command = "echo '{}' | sesslog handoff save --prompt-only";
    let plain = short_form("Ship the ledger", &[]).replace("Ship", SECRET);
    let tool = "mcp__plugin_sesslog_sesslog__save_handoff";
    let reply = "The ledger is half done. ".repeat(100) + "Mind the rounding.";
    let start = |id, days_ago| Transcript::new(id, "/work/shop", days_ago).user("Go on");
    let transcripts = [
        start("plain", 1).bash(command, &plain).says(&plain),
        start("json", 2).bash(command, &short_form("Audit the \"ledger\"", &["--json"])),
        start("tool", 3).call(tool, json!({}), false, &short_form("Close the ledger", &[])),
        start("reply", 0)
            .user("Write a handoff prompt")
            .says(&reply)
            .user("Thanks"),
        start("talk", 0)
            .user("I started a new session, and the handoff was not offered")
            .says(&reply.replace("half", "all"))
            .user("Thanks"),
    ];
    let paths = transcripts.map(|transcript| transcript.save(&sandbox));

    let found = sandbox.json(&["handoff", "find", "ledger"]);
    let ids = json!(["plain", "json", "tool", "reply"]);
    assert_eq!(column(items(&found), "session_id"), ids);
    let place = json!({ "form": "prompt_only", "path": paths[0], "line": 3 });
    assert_fields(&found[0], place);
    assert_eq!(found[1]["excerpt"], "Audit the \"ledger\"");
    assert_eq!(found[3]["text"], reply);
    assert_lacks(found, &[SECRET]);
    assert_eq!(sandbox.json(&["handoff", "find", SECRET]), json!([]));
    let full = sandbox.run(&["handoff", "find", "shop", "close", "--full"]);
    assert_has(full.ok(), &["## Remaining actions\n\n- Close the ledger"]);
}
