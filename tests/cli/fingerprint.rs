//! The working tree's fingerprint, in real repositories whose files really change.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::*;

const GREEN: &str = "3 passed in 0.1s";

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.provide(&[
        "sh", "rm", "ln", "touch", "mkdir", "mv", "dd", "sleep", "chmod", "tr", "cat", "wc",
    ]);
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

const FILTER: &str = "git config filter.strip.clean 'tr -d 0-9'
    echo '*.ipynb filter=strip' > .gitattributes; echo a1 > old.ipynb
    touch -t 202001010000 old.ipynb; git add -A; git commit -qm filter
    echo b1 > new.ipynb; touch -t 202001010000 new.ipynb";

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
        (
            "",
            "echo 1 > .cart.py.swp; mkdir .claude; echo 1 > .claude/settings.local.json",
        ),
        (
            "mkdir -p src/content/docs",
            "echo 1 > src/content/docs/a.mdx",
        ),
        ("git config core.fileMode false", "chmod +x cart.py tax.py"),
        ("echo 1 > run.sh; chmod +x run.sh", commit),
        ("dd if=/dev/null of=data.bin bs=1048576 seek=17", commit),
        (FILTER, "touch -t 203001010000 old.ipynb"),
        (FILTER, commit),
        (
            r"printf 'a\r\n' > tax.py; git commit -qam crlf
              git config core.autocrlf input; printf 'b\r\n' > tax.py",
            commit,
        ),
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
        ("", "chmod +x tax.py", "tax.py"),
        (
            "mkdir tests",
            "echo 1 > tests/expected.md",
            "tests/expected.md",
        ),
        (
            "mkdir testdata",
            "echo 1 > testdata/README",
            "testdata/README",
        ),
        (FILTER, "echo b1 > old.ipynb", "old.ipynb"),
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
    let timed_out = json!({ "timed_out": true, "hash": "", "rules": 2 });
    assert_fields(&last_fingerprint(&session, "tool"), timed_out);
    assert_has(
        sandbox.run(&["doctor"]).stdout,
        &["fingerprints", "project: timed out"],
    );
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
        assert_lacks(sandbox.stored(), &["tax.py", "plan.py"]);
        let names_uncommitted = sandbox.stored().contains("cart.py");
        let keeps_code = !settings.contains("metadata_only") && !settings.contains("*.py");
        assert_eq!(names_uncommitted, keeps_code, "{settings}");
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

/// The fingerprint of a passing check, during whose call a script runs.
fn checked(session: &Hooks, line: &str, meanwhile: &str) -> Value {
    start(session, "call", line);
    shell(session.sandbox, meanwhile);
    end(session, "call", line)
}

fn start(session: &Hooks, id: &str, line: &str) {
    session.send("PreToolUse", bash(id, line));
}

fn end(session: &Hooks, id: &str, line: &str) -> Value {
    let response = json!({ "tool_response": { "stdout": GREEN } });
    session.send("PostToolUse", merged(bash(id, line), response));
    last_fingerprint(session, "tool")
}

fn bash(id: &str, line: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_use_id": id, "tool_input": { "command": line } })
}

fn at_stop(session: &Hooks) -> Value {
    session.send("Stop", json!({}));
    last_fingerprint(session, "stop")
}

fn covers(fingerprint: &Value, path: &str) -> bool {
    use sha2::{Digest, Sha256};
    let digest = Sha256::digest(path);
    let mark = u32::from_be_bytes(digest[..4].try_into().unwrap()) >> 12;
    !items(&fingerprint["uncovered"]).contains(&json!(mark))
}

#[test]
fn a_change_during_a_check_is_named_and_the_hash_before_it_is_kept() {
    for (meanwhile, named) in [
        ("echo 3 > tax.py", json!(["tax.py"])),
        (
            "echo 3 > tax.py; echo 1 > junit.xml; git commit -qam more",
            json!(["tax.py"]),
        ),
        ("echo 1 > new.py; rm cart.py", json!(["cart.py", "new.py"])),
        ("echo 3 > report.xml", json!(["report.xml"])),
        ("echo 1 > build/new.py", json!(["build/new.py"])),
        ("echo 3 > tax.py; rm draft.py", Value::Null),
    ] {
        let sandbox = repository();
        shell(
            &sandbox,
            "mkdir build; echo 1 > build/a.py; echo 1 > report.xml; git add -A; echo 1 > draft.py",
        );
        let session = sandbox.session("s");
        let first = checked(&session, "pytest", "");
        let second = checked(&session, "pytest", meanwhile);
        assert_eq!(first["before"], first["hash"]);
        assert_eq!(second["before"], first["hash"], "{meanwhile}");
        assert_ne!(second["hash"], first["hash"], "{meanwhile}");
        assert_eq!(second["changed_during"], named, "{meanwhile}");
    }
}

#[test]
fn what_a_check_wrote_is_left_out_then_and_later() {
    let clean = repository();
    let expected = &checked(&clean.session("s"), "pytest", "")["hash"];
    for (left_over, line, wrote) in [
        ("", "pytest > seen.txt", "echo 1 > seen.txt"),
        (
            "",
            "pytest",
            "echo 1 > junit.xml; mkdir -p target/a; echo 1 > target/a/b.rs",
        ),
        ("echo 1 > coverage.xml", "pytest", "echo 2 > coverage.xml"),
        ("echo 1 > coverage.xml", "pytest", "rm coverage.xml"),
        ("", "pytest", "echo 1 > scratch.py; rm scratch.py"),
    ] {
        let sandbox = repository();
        shell(&sandbox, left_over);
        let session = sandbox.session("s");
        let check = checked(&session, line, wrote);
        assert_eq!([&check["before"], &check["hash"]], [expected; 2], "{wrote}");
        assert_eq!(&at_stop(&session)["hash"], expected, "{wrote}");
        shell(&sandbox, "git add -A; git commit -qm more");
        assert_eq!(&at_stop(&session)["hash"], expected, "{wrote}");
    }
}

#[test]
fn a_lock_file_that_a_first_run_makes_is_no_change_but_counts_from_then_on() {
    let sandbox = repository();
    let session = sandbox.session("s");
    let first = checked(&session, "cargo test", "echo 1 > Cargo.lock");
    assert_eq!(first["before"], first["hash"]);
    let second = checked(&session, "cargo test", "echo 2 > Cargo.lock");
    assert_eq!(second["changed_during"], json!(["Cargo.lock"]));
}

#[test]
fn calls_that_overlap_each_have_their_own_look_before() {
    let sandbox = repository();
    let main = sandbox.session("s");
    let agent = main.with(json!({ "agent_id": "a1" }));
    start(&main, "early", "pytest");
    shell(&sandbox, "echo 3 > tax.py");
    start(&main, "late", "pytest");
    start(&agent, "early", "pytest > seen.txt");
    shell(&sandbox, "echo 1 > seen.txt");
    for check in [
        end(&main, "late", "pytest"),
        end(&agent, "early", "pytest > seen.txt"),
    ] {
        assert_eq!(check["before"], check["hash"]);
    }
    assert_eq!(
        end(&main, "early", "pytest")["changed_during"],
        json!(["tax.py"])
    );
    assert_eq!(end(&main, "unannounced", "pytest")["before"], Value::Null);
}

#[test]
fn a_stop_looks_at_the_tree_of_the_latest_check_and_at_the_agents_own() {
    let sandbox = repository();
    shell(&sandbox, "git worktree add -q ../other");
    let session = sandbox.session("s");
    assert_eq!(at_stop(&session), Value::Null);
    session.bash("pytest", 0, GREEN);
    session.bash("(cd ../other && pytest)", 0, GREEN);
    shell(&sandbox, "echo 3 > tax.py");
    let agent = session.with(json!({ "agent_id": "a1" }));
    agent.send("SubagentStop", json!({}));
    session.send("Stop", json!({}));
    for (event, changed) in [("agent_stop", json!(["tax.py"])), ("stop", Value::Null)] {
        let stop = sandbox.logged("s", event).pop().unwrap();
        assert_eq!(
            stop["fingerprint"]["root"],
            json!(sandbox.home.join("other"))
        );
        assert_eq!(stop["folder_fingerprint"]["root"], json!(sandbox.project));
        assert_eq!(stop["folder_fingerprint"]["changed"], changed);
    }
}

#[test]
fn what_a_look_passes_over_is_marked_and_not_named() {
    let sandbox = repository();
    sandbox.configure("exclude = ['~/project/private']");
    shell(
        &sandbox,
        "echo .env >> .gitignore; echo 1 > .env; git init -q clone; ln -s .. linked
         mkdir -p out private/deep; echo 1 > out/a.py; echo 1 > private/a.py; echo 1 > private/deep/a.py",
    );
    let session = sandbox.session("s");
    let check = checked(&session, "pytest", "");
    for path in [".env", "clone", "linked", "out", "private"] {
        assert!(!covers(&check, path), "{path}");
    }
    assert_eq!(items(&check["uncovered"]).len(), 5);
    assert_lacks(sandbox.stored(), &[".env", "private"]);

    sandbox.write("project/.gitignore", "*.secret");
    for number in 0..200 {
        sandbox.write(format!("project/{number}.secret"), "");
    }
    assert_eq!(at_stop(&session)["uncovered"], Value::Null);
}

#[test]
fn a_check_says_how_the_files_differ_from_head() {
    let sandbox = repository();
    shell(
        &sandbox,
        "git rm -q tax.py; echo 1 > new.py; echo 2 > README.md",
    );
    let session = sandbox.session("s");
    let check = checked(&session, "pytest", "");
    assert_eq!(check["head"], sandbox.git(&["rev-parse", "HEAD"]).trim());
    let files = check["uncommitted"].as_object().unwrap();
    let present = files.iter().map(|(path, id)| (&**path, id.is_string()));
    let expected = [("cart.py", true), ("new.py", true), ("tax.py", false)];
    assert_eq!(Vec::from_iter(present), expected);
    shell(&sandbox, "git add -A; git commit -qm more");
    assert_eq!(checked(&session, "pytest", "")["uncommitted"], json!({}));
}

#[test]
fn a_commit_has_the_fingerprint_of_the_tree_that_it_was_made_from() {
    const CHANGES: [&str; 12] = [
        "echo $n > cart.py",
        "rm -f tax.py",
        "mkdir -p src/é; echo $n > \"src/é/a $n.py\"",
        "echo $n > run.sh; chmod +x run.sh",
        "chmod +x cart.py",
        "rm -f link; ln -s target$n link",
        r"printf '%s\r\n' $n > crlf.txt",
        "git config core.autocrlf input",
        "echo $n > model.bin",
        "echo $n > lib/a.py",
        "echo $n > docs.md",
        "git add -A",
    ];
    // The filter writes what Git LFS would.
    const SETUP: &str = r#"git init -q lib; echo 1 > lib/a.py; git -C lib add -A
        git -C lib commit -qm a; git add lib; echo '*.bin filter=lfs' > .gitattributes
        git config filter.lfs.clean pointer"#;
    const POINTER: &str = r#"cat > "$HOME/large"; set -- $(shasum -a 256 < "$HOME/large")
        printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n' \
            $1 $(wc -c < "$HOME/large")"#;
    let mut random = fastrand::Rng::with_seed(1);
    for format in ["sha1", "sha256", "sha1"] {
        let sandbox = repository();
        sandbox.provide(&["shasum"]);
        sandbox.script("bin/pointer", POINTER);
        let in_format = |script: &str| {
            shell(
                &sandbox,
                &format!("export GIT_DEFAULT_HASH={format}; {script}"),
            );
        };
        in_format(&format!("rm -rf .git; git init -q; {SETUP}"));
        let session = sandbox.session("s");
        let traced = |subject: &str, first: &str| {
            let line = format!("git commit -m {subject}");
            let git = "git -C lib commit -qam more --allow-empty; git add -A";
            shell(&sandbox, &format!("{first}\n{git}; {line} --allow-empty"));
            let id = sandbox.git(&["rev-parse", "--short", "HEAD"]);
            session.bash(&line, 0, &format!("[main {}] {subject}", id.trim()));
            sandbox.json(&["trace", "HEAD"])[0]["checks"]["verdict"].take()
        };
        for round in 0..4 {
            let change = |_| format!("n={}; {}", random.u8(..), random.choice(CHANGES).unwrap());
            let script = Vec::from_iter((0..5).map(change)).join("\n");
            shell(&sandbox, &script);
            session.bash("pytest", 0, GREEN);
            let tested = last_fingerprint(&session, "tool");
            assert_eq!(traced(&format!("round{round}"), ""), "verified", "{script}");
            assert_eq!(at_stop(&session)["hash"], tested["hash"], "{script}");
        }
        session.bash("pytest", 0, GREEN);
        assert_eq!(traced("untested", "echo untested > lib/a.py"), "stale");
    }
}
