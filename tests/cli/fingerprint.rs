//! The working tree's fingerprint, in real repositories whose files really change.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::*;

const GREEN: &str = "3 passed in 0.1s";

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.provide(&["sh", "rm", "ln", "touch", "mkdir", "mv", "dd", "sleep"]);
    sandbox.write(
        ".gitconfig",
        "[user]\nname = test\nemail = test@example.com",
    );
    shell(
        &sandbox,
        "echo 1 > cart.py; echo 1 > tax.py; echo 1 > README.md; echo out/ > .gitignore
         git add -A; git commit -qm first; echo 2 > cart.py",
    );
    sandbox
}

/// Runs a script that the session does not see.
fn shell(sandbox: &Sandbox, script: &str) {
    run(sandbox.command("sh").args(["-ec", script]), "").ok();
}

fn log_pass(session: &Hooks) -> Value {
    session.log("--skill fix --phase test --status pass")
}

fn last_fingerprint(session: &Hooks, event: &str) -> Value {
    let mut events = session.sandbox.logged(session.id, event);
    events.pop().unwrap()["fingerprint"].take()
}

/// The verdict and the changed files, with one script run before a passing check and one after.
fn judged(before: &str, after: &str) -> (Value, Value) {
    let sandbox = repository();
    shell(&sandbox, before);
    let session = sandbox.session("s");
    session.bash("pytest", 0, GREEN);
    shell(&sandbox, after);
    let verdict = log_pass(&session);
    let mut fingerprint = last_fingerprint(&session, "phase");
    assert!(fingerprint["hash"].is_string(), "{before}; {after}");
    (verdict, fingerprint["changed"].take())
}

const SUBMODULE: &str = "git init -q lib; cd lib; echo 1 > a.py; git add .; git commit -qm a
    cd ..; git add lib; echo 2 > lib/a.py";

#[test]
fn what_leaves_the_contents_alone_leaves_a_pass_verified() {
    let commit = "git add -A; git commit -qm more";
    for (before, after) in [
        ("", "git add cart.py"),
        ("", "touch -t 203001010000 cart.py tax.py"),
        ("", "git stash -q; git stash pop -q"),
        (
            "",
            "echo 2 > README.md; echo 1 > run.log; mkdir out; echo 1 > out/a.py",
        ),
        ("", "git worktree add -q inner"),
        ("echo 1 > new.py; rm tax.py; ln -s cart.py link", commit),
        (r#"echo 1 > '"a\b'; echo 1 > "$(printf 'c\nd')""#, commit),
        (
            r"git config core.autocrlf true; printf 'a\r\n' > cart.py",
            commit,
        ),
        ("rm -rf .git; git init -q", commit),
        (SUBMODULE, "git -C lib commit -qam more"),
    ] {
        let expected = (json!("verified"), Value::Null);
        assert_eq!(judged(before, after), expected, "{before}; {after}");
    }
}

#[test]
fn a_change_by_anyone_makes_a_pass_stale_and_is_named() {
    let huge = "dd if=/dev/null of=data.bin bs=1048576 seek=4000";
    for (before, after, file) in [
        ("", "echo 3 > cart.py", "cart.py"),
        ("", "git checkout -q cart.py", "cart.py"),
        ("", "echo 3 > tax.py; git commit -qam more", "tax.py"),
        ("", "rm tax.py", "tax.py"),
        ("", "echo 1 > requirements.txt", "requirements.txt"),
        ("", huge, "data.bin"),
        ("ln -s cart.py link", "ln -sf tax.py link", "link"),
        (
            "git update-index --assume-unchanged tax.py",
            "echo 3 > tax.py",
            "tax.py",
        ),
        (SUBMODULE, "echo 3 > lib/a.py", "lib/a.py"),
    ] {
        let expected = (json!("stale"), json!([file]));
        assert_eq!(judged(before, after), expected, "{before}; {after}");
    }
}

#[test]
fn the_repository_is_only_read_and_none_of_its_programs_run() {
    let sandbox = repository();
    sandbox.script("bin/tripwire", "touch \"$HOME/ran\"");
    shell(
        &sandbox,
        "echo '*.py filter=own' > .gitattributes; touch -t 203001010000 tax.py
         for key in core.fsmonitor filter.own.clean filter.own.process
         do git config $key tripwire; done; git config filter.own.required true",
    );
    let contents = || -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let entries = walkdir::WalkDir::new(&sandbox.project).into_iter();
        let paths = entries.map(|entry| entry.unwrap().into_path());
        paths
            .map(|path| (path.clone(), std::fs::read(path).ok()))
            .collect()
    };
    let before = contents();
    let session = sandbox.session("s");
    session.bash("pytest", 0, GREEN);
    log_pass(&session);
    assert!(last_fingerprint(&session, "phase").is_object());
    assert!(contents() == before);
    assert!(!sandbox.home.join("ran").exists());
}

#[test]
fn only_a_check_starts_git_and_it_is_logged_even_if_git_hangs() {
    let sandbox = repository();
    std::fs::remove_file(sandbox.home.join("bin/git")).unwrap();
    sandbox.script("bin/git", ": > \"$HOME/ran\"; exec sleep 600");
    let session = sandbox.session("s");
    session.bash("ls", 0, "");
    session.edit();
    assert!(!sandbox.home.join("ran").exists());
    session.bash("pytest", 0, GREEN);
    assert!(sandbox.home.join("ran").exists());
    assert_eq!(last_fingerprint(&session, "tool"), Value::Null);
    assert_eq!(log_pass(&session), "verified");
}

#[test]
fn a_failed_check_has_one_too_in_the_tree_that_it_ran_in() {
    let sandbox = repository();
    shell(&sandbox, "git worktree add -q ../other; mkdir ../other/api");
    let session = sandbox.session("s");
    session.bash("cd ../other/api && pytest", 1, "1 failed in 0.1s");
    let other = json!(sandbox.home.join("other"));
    assert_eq!(last_fingerprint(&session, "tool")["root"], other);
    log_pass(&session);
    assert_eq!(last_fingerprint(&session, "phase")["root"], other);
}

#[test]
fn a_file_that_takes_the_output_of_a_check_does_not_count() {
    let sandbox = repository();
    let session = sandbox.session("s");
    session.bash("pytest", 0, GREEN);
    shell(&sandbox, "echo fine > lint.out");
    session.bash("ruff check > lint.out", 0, "");
    assert_eq!(log_pass(&session), "verified");
}

#[test]
fn the_settings_decide_what_is_looked_at_and_what_is_kept() {
    let private = "exclude = ['~/project/private']";
    for (settings, change, changed, differs) in [
        ("judge.prose = []", "README.md", json!(["README.md"]), true),
        ("judge.prose = ['*.py']", "tax.py", Value::Null, false),
        ("metadata_only = true", "tax.py", Value::Null, true),
        (private, "private/plan.py", Value::Null, false),
    ] {
        let sandbox = repository();
        sandbox.configure(settings);
        let session = sandbox.session("s");
        session.bash("pytest", 0, GREEN);
        sandbox.write(format!("project/{change}"), "changed");
        log_pass(&session);
        let then = last_fingerprint(&session, "tool");
        let now = last_fingerprint(&session, "phase");
        assert!(now.is_object(), "{settings}");
        assert_eq!(then["hash"] != now["hash"], differs, "{settings}");
        assert_eq!(now["changed"], changed, "{settings}");
        assert_lacks(sandbox.stored(), &["tax.py", "cart.py", "plan.py"]);
    }
    for settings in ["judge.fingerprint = false", "exclude = ['~/project']"] {
        let sandbox = repository();
        sandbox.configure(settings);
        let session = sandbox.session("s");
        session.bash("pytest", 0, GREEN);
        log_pass(&session);
        assert_lacks(sandbox.stored(), &["\"root\""]);
    }
}

#[test]
fn a_handoff_is_judged_against_the_files_as_they_are_now() {
    let sandbox = repository();
    let session = sandbox.session("s");
    let call = session.bash("pytest", 0, GREEN);
    let notes = json!({ "claims": [{ "text": "The tests pass", "evidence": call }] }).to_string();
    let save = || {
        session
            .run(&["handoff", "save", "--prompt-only"], &notes)
            .ok()
    };
    assert_lacks(save(), &["UNVERIFIED"]);
    shell(&sandbox, "echo 3 > tax.py");
    assert_has(save(), &["UNVERIFIED", "tax.py changed"]);
}

#[test]
fn prune_removes_what_is_kept_between_fingerprints() {
    let sandbox = repository();
    let session = sandbox.session("s");
    session.bash("pytest", 0, GREEN);
    session.send("SessionEnd", json!({}));
    let kept = sandbox.data.join("state/s.trees");
    assert!(kept.exists());
    sandbox.run(&["prune", "--max-size", "1", "--yes"]).ok();
    assert!(!kept.exists());
}
