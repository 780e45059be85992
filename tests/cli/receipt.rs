//! What ran on exactly the files of each commit.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};

use crate::support::transcript::Transcript;
use crate::support::*;

const GREEN: &str = "3 passed in 0.1s";
const RED: &str = "FAILED tests/test_cart.py::test_total\n1 failed, 2 passed in 0.1s";

/// A repository on the branch `work`, which has no commits of its own yet.
fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.provide(&["sh", "cat", "rm", "mkdir", "chmod"]);
    sandbox.write(
        ".gitconfig",
        "[user]\nname = test\nemail = test@example.com",
    );
    shell(
        &sandbox,
        "mkdir tests; echo 1 > cart.py; echo 1 > base.py; echo 1 > tests/test_cart.py
         git add -A; git commit -qm Start; git checkout -qb work",
    );
    sandbox
}

fn shell(sandbox: &Sandbox, script: &str) -> String {
    run(sandbox.command("sh").args(["-ec", script]), "").ok()
}

/// A call with both of its hooks, during which `does` really runs.
fn during(session: &Hooks, line: &str, does: &str, code: i32, output: &str) {
    let call = call("Bash", json!({ "command": line }));
    session.send("PreToolUse", call.clone());
    shell(session.sandbox, does);
    session.bash_ended(&call, code, output);
}

fn pytest(session: &Hooks, output: &str) {
    during(session, "pytest", "", i32::from(output == RED), output);
}

fn last(sandbox: &Sandbox) -> Value {
    let receipt = sandbox.json(&["receipt"]);
    items(&receipt["commits"]).last().unwrap()["checks"]["tests"].clone()
}

#[test]
fn a_pass_follows_the_files_through_a_rewording_and_a_squash_but_not_onto_new_code() {
    let sandbox = repository();
    let session = sandbox.session("s");
    shell(
        &sandbox,
        "echo 2 > cart.py; git commit -qam First; echo 3 > cart.py",
    );
    pytest(&session, GREEN);
    shell(&sandbox, "git commit -qam Second");
    let receipt = sandbox.json(&["receipt"]);
    assert_eq!(
        column(items(&receipt["commits"]), "subject"),
        json!(["First", "Second"])
    );
    assert_eq!(receipt["commits"][0]["checks"]["tests"]["state"], "not_run");
    assert_eq!(receipt["commits"][1]["checks"]["build"]["state"], "not_run");
    assert_eq!(receipt["working_tree"], Value::Null);
    let passed = json!({ "state": "passed", "command": "pytest", "session_id": "s" });
    for rewrite in [
        "",
        "git commit -q --amend -m Reworded",
        "git reset -q --soft main; git commit -qm Squashed",
    ] {
        shell(&sandbox, rewrite);
        assert_fields(&last(&sandbox), passed.clone());
        sandbox.run(&["receipt", "--require", "tests"]).ok();
    }
    let lacking = sandbox
        .run(&["receipt", "--require", "tests,lint"])
        .fails(1);
    assert_has(lacking, &["lacks a pass", "lint: no lint is recorded"]);

    shell(
        &sandbox,
        "git checkout -q main; echo 2 > base.py; git commit -qam Base; git rebase -q main work",
    );
    assert_fields(
        &last(&sandbox),
        json!({ "state": "not_run", "differs": ["base.py"] }),
    );
    sandbox.run(&["receipt", "--require", "tests"]).fails(1);
}

#[test]
fn a_near_miss_says_what_differed_and_its_command_settles_it() {
    let sandbox = repository();
    shell(&sandbox, "echo 2 > cart.py; echo 1 > tax.py");
    pytest(&sandbox.session("s"), GREEN);
    shell(&sandbox, "git commit -qam Tax");
    assert_eq!(
        last(&sandbox)["reason"],
        "tested with `tax.py`, which the commit lacks; \
         to settle it, check out just this commit and run `sesslog run -- pytest`"
    );
    assert_eq!(
        sandbox.json(&["receipt"])["working_tree"]["tests"]["state"],
        "passed"
    );

    shell(&sandbox, "rm tax.py");
    sandbox.script("bin/pytest", "echo '1 error in 0.1s'; exit 2");
    let settle = last(&sandbox)["settle"].take();
    sandbox
        .run(&Vec::from_iter(settle.as_str().unwrap().split(' ').skip(1)))
        .fails(2);
    assert_eq!(last(&sandbox)["state"], "failed");
    assert_eq!(sandbox.json(&["trace", "HEAD"]), json!([]));
    assert_has(sandbox.run(&["trace", "HEAD"]).ok(), &["failed", "pytest"]);
}

#[test]
fn the_latest_result_of_any_session_stands_and_both_together_are_flaky() {
    let sandbox = repository();
    shell(&sandbox, "echo 2 > cart.py; git commit -qam Round");
    pytest(&sandbox.session("z"), GREEN);
    assert_eq!(last(&sandbox)["flaky"], false);
    pytest(&sandbox.session("a"), RED);
    assert_fields(
        &last(&sandbox),
        json!({ "state": "failed", "flaky": true, "session_id": "a" }),
    );
    during(
        &sandbox.session("b"),
        "pytest tests/test_tax.py",
        "",
        0,
        GREEN,
    );
    assert_eq!(last(&sandbox)["state"], "failed");
    pytest(&sandbox.session("c"), GREEN);
    assert_eq!(last(&sandbox)["state"], "passed");
    assert_has(&last(&sandbox)["reason"], &["flaky"]);
}

#[test]
fn only_a_whole_run_on_these_very_files_in_this_repository_is_a_pass() {
    let state = |record: &dyn Fn(&Hooks)| {
        let sandbox = repository();
        shell(&sandbox, "echo 2 > cart.py");
        record(&sandbox.session("s"));
        shell(&sandbox, "git commit -qam Round");
        last(&sandbox)["state"].take()
    };
    let of_line = |line, does| state(&|session| during(session, line, does, 0, GREEN));
    assert_eq!(of_line("pytest | tail -3", ""), "passed");
    assert_eq!(of_line("pytest -k total", ""), "partial");
    assert_eq!(of_line("cd tests && pytest", ""), "partial");
    assert_eq!(of_line("pytest", "echo 3 > cart.py"), "not_run");
    assert_eq!(of_line("pytest", "echo 1 > built.py"), "unknown");
    assert_eq!(of_line("git stash; pytest; git stash pop", ""), "not_run");
    let copy = |how: &str| {
        state(&|session| {
            shell(session.sandbox, &format!("{how}; echo 2 > ../copy/cart.py"));
            during(session, "cd ../copy && pytest", "", 0, GREEN);
        })
    };
    assert_eq!(copy("git worktree add -q ../copy"), "passed");
    assert_eq!(copy("git clone -q . ../copy"), "not_run");
    let moved = |session: &Hooks| {
        shell(
            session.sandbox,
            "git clone -q . ../old; echo 2 > ../old/cart.py",
        );
        during(session, "cd ../old && pytest", "", 0, GREEN);
        shell(session.sandbox, "rm -rf ../old");
    };
    assert_eq!(state(&moved), "passed");
    let sparse = |session: &Hooks| {
        shell(session.sandbox, "git sparse-checkout set --cone elsewhere");
        pytest(session, GREEN);
    };
    assert_eq!(state(&sparse), "not_run");
    let before_install = |session: &Hooks| {
        let folder = session.sandbox.project.to_str().unwrap();
        let old = Transcript::new("old", folder, 0).user("Round it");
        old.bash("pytest", GREEN).save(session.sandbox);
    };
    assert_eq!(state(&before_install), "not_run");
}

#[test]
fn a_failure_that_another_command_left_open_is_settled_by_its_own() {
    let sandbox = repository();
    shell(&sandbox, "echo 2 > cart.py; git commit -qam Round");
    let session = sandbox.session("s");
    during(&session, "sesslog run --as tests -- sh e2e.sh", "", 1, "");
    during(&session, "make test", "", 0, "");
    assert_eq!(
        last(&sandbox)["settle"],
        "sesslog run --as tests -- sh e2e.sh"
    );
}

#[test]
fn what_a_check_wrote_does_not_cost_the_uncommitted_work_its_pass() {
    let sandbox = repository();
    shell(&sandbox, "echo 2 > cart.py");
    during(
        &sandbox.session("s"),
        "pytest",
        "echo 1 > coverage.xml",
        0,
        GREEN,
    );
    let tests = || sandbox.json(&["receipt"])["working_tree"]["tests"]["state"].take();
    assert_eq!(tests(), "passed");
    shell(&sandbox, "echo 1 > new.py");
    assert_eq!(tests(), "not_run");
}

#[test]
fn it_names_the_sessions_their_cost_and_a_pass_that_only_the_tests_changed_for() {
    let sandbox = repository();
    sandbox.configure("[[price]]\nmodel = 'test-model'\ninput = 0\noutput = 1e5\ncache_read = 0");
    let folder = sandbox.project.to_str().unwrap();
    let output = shell(
        &sandbox,
        "echo 2 > cart.py; git commit -am 'Round | it <b>'",
    );
    let maker = Transcript::new("maker", folder, 0).user("A private request");
    maker
        .bash("git commit -am 'Round | it <b>'", &output)
        .save(&sandbox);
    Transcript::new("bystander", folder, 0)
        .user("Read")
        .bash("git log", &output)
        .save(&sandbox);
    let tester = sandbox.session("tester");
    let line = format!("TOKEN={SECRET} pytest --rootdir={folder:?}");
    during(&tester, &line, "", 1, RED);
    shell(&sandbox, "echo 2 > tests/test_cart.py");
    during(&tester, &line, "", 0, GREEN);
    shell(&sandbox, "git commit -qam Loosen");

    let before = shell(
        &sandbox,
        "git status --porcelain; git count-objects; git reflog",
    );
    let receipt = sandbox.json(&["receipt"]);
    let mut sessions = items(&receipt["sessions"]).to_vec();
    sessions.sort_by_key(|it| it["session_id"].to_string());
    assert_eq!(column(&sessions, "session_id"), json!(["maker", "tester"]));
    assert_eq!(
        sessions[0]["commits"],
        json!([receipt["commits"][0]["commit"]])
    );
    assert_eq!(receipt["usd"], 1.0);
    assert_has(
        &receipt["warnings"],
        &["went green with only test files changed"],
    );

    let page = sandbox.run(&["receipt", "--format", "markdown"]).ok();
    assert_has(
        &page,
        &[
            "`Round \\| it <b>`",
            "failed",
            "1 failed, 2 passed",
            "only test files",
            "$",
        ],
    );
    assert_lacks(
        &page,
        &[
            "private",
            "test_total",
            SECRET,
            sandbox.home.to_str().unwrap(),
        ],
    );
    assert_eq!(
        shell(
            &sandbox,
            "git status --porcelain; git count-objects; git reflog"
        ),
        before
    );
}

#[test]
fn a_bad_range_no_repository_and_no_commits_are_each_explained() {
    let sandbox = repository();
    for range in ["main..nowhere", "nowhere", "--output=written..x"] {
        assert_has(
            sandbox.run(&["receipt", "--", range]).fails(1),
            &["no commit or range"],
        );
    }
    assert_has(
        sandbox.run(&["receipt"]).stderr,
        &["no commits in main..HEAD"],
    );
    assert_has(
        sandbox.run(&["receipt", "--require", "tests"]).fails(1),
        &["no commits in"],
    );
    sandbox.run(&["receipt", "--require", "docs"]).fails(2);
    assert_has(
        Sandbox::new().run(&["receipt"]).fails(1),
        &["no commits yet"],
    );
    let outside = run(sandbox.command(SESSLOG).arg("receipt").current_dir("/"), "");
    assert_has(outside.fails(1), &["no git repository"]);
}

#[test]
fn the_documented_hook_stops_a_push_until_the_commit_has_passed() {
    let sandbox = repository();
    let guide = std::fs::read_to_string(format!("{REPOSITORY}/docs/guides/receipts.md")).unwrap();
    let hook = guide.split("#!/bin/sh\n").nth(1).unwrap();
    sandbox.script(
        "project/.git/hooks/pre-push",
        hook.split("```").next().unwrap(),
    );
    std::os::unix::fs::symlink(SESSLOG, sandbox.home.join("bin/sesslog")).unwrap();
    let script = "git init -q --bare ../remote; echo 2 > cart.py; git commit -qam Round
        git push -q ../remote work > ../refusal || echo stopped
        sesslog run --as tests -- sh -c :
        git push -q ../remote work > ../receipt; git push -q ../remote :work; echo pushed";
    assert_eq!(shell(&sandbox, script), "stopped\npushed\n");
}

/// Passes while the numbers in the files add up to no multiple of three, and `tax.py` can be run.
const TEST_SCRIPT: &str = r#"sum=0
for file in *.py; do read n < "$file"; sum=$((sum + n)); done
[ $((sum % 3)) != 0 ] && { [ ! -e tax.py ] || [ -x tax.py ]; }"#;

#[test]
fn in_random_histories_every_pass_is_true_and_every_run_is_found() {
    let mut seen: BTreeMap<String, usize> = BTreeMap::new();
    for seed in 0..6 {
        let sandbox = repository();
        sandbox.script("bin/judge", TEST_SCRIPT);
        shell(&sandbox, "git worktree add -q -b side ../side");
        let tested = random_history(&sandbox, &mut fastrand::Rng::with_seed(seed));

        shell(&sandbox, "git worktree add -q --detach ../checkout");
        for branch in ["work", "side"] {
            let receipt = sandbox.json(&["receipt", &format!("main..{branch}")]);
            for commit in items(&receipt["commits"]) {
                let id = commit["commit"].as_str().unwrap();
                let script = format!(
                    "cd ../checkout; git checkout -q {id}; git rev-parse HEAD^{{tree}}
                     judge && echo passed || echo failed"
                );
                let truth = shell(&sandbox, &script);
                let (tree, result) = truth.trim().split_once('\n').unwrap();
                let expected = if tested.contains(tree) {
                    result
                } else {
                    "not_run"
                };
                assert_eq!(
                    commit["checks"]["tests"]["state"], expected,
                    "seed {seed}: {commit}"
                );
                *seen.entry(expected.into()).or_default() += 1;
            }
        }
    }
    assert!(
        seen.len() == 3 && seen.values().all(|count| *count >= 3),
        "{seen:?}"
    );
}

/// Gives git's own id for the files of each run.
fn random_history(sandbox: &Sandbox, random: &mut fastrand::Rng) -> HashSet<String> {
    let mut tested = HashSet::new();
    let session = sandbox.session("s");
    for step in 0..45 {
        let folder = random.choice(["project", "project", "side"]).unwrap();
        let at = |script: &str| shell(sandbox, &format!("cd ../{folder}; {script} || true"));
        let file = random.choice(["cart.py", "tax.py", "new.py"]).unwrap();
        at(&match random.u8(..8) {
            0 => format!("rm -f {file}"),
            1 => format!("chmod +x {file}"),
            _ => format!("echo {} > {file}", random.u8(..5)),
        });
        if random.u8(..3) > 0 {
            let tree = "export GIT_INDEX_FILE=\"$HOME/index\"; git read-tree --empty; git add -A; git write-tree";
            tested.insert(at(tree).trim().to_owned());
            if random.bool() {
                at(&format!("'{SESSLOG}' run --as tests -- judge"));
            } else {
                let code = at("judge && echo passed").is_empty().into();
                let session = session.with(json!({ "cwd": sandbox.home.join(folder) }));
                during(&session, "make test", "", code, "");
            }
        }
        at(&match random.u8(..10) {
            0..3 => format!("git add -A; git commit -qm {step}"),
            3 => format!("git commit -qam {step}"),
            4 => format!("git add {file} && git commit -qm {step}"),
            5 => format!("git commit -qa --amend -m {step}"),
            6 => "git stash -qu".into(),
            7 => "git stash pop -q || git reset -q --hard".into(),
            8 => format!(
                "git worktree add -q ../main main; (cd ../main; echo 1{step} > base.py; git commit -qam base)
                 git worktree remove ../main; git rebase -q --autostash main || git rebase --abort"
            ),
            _ => ":".into(),
        });
    }
    tested
}
