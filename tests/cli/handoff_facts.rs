//! What a handoff says that a session did, and which handoff is offered.

use serde_json::json;

use crate::support::*;

/// The side effects of a session that ran these commands, each with its exit code and output.
fn side_effects(calls: &[(&str, i32, &str)]) -> Vec<String> {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    for (command, code, output) in calls {
        session.bash(command, *code, output);
    }
    let draft = session.run(&["handoff", "draft"], "").ok();
    let facts = draft.split("# Calls that a claim").next().unwrap();
    let items = facts.lines().filter_map(|line| line.strip_prefix("- "));
    let effects = items.filter(|item| item.contains(": ") && item.contains(" → "));
    effects.map(Into::into).collect()
}

#[test]
fn commits_are_named_by_id_and_subject() {
    let listed = side_effects(&[
        (
            "git commit -m \"$(cat <<'EOF'\nAdd the cart\n\nWhy.\nEOF\n)\"",
            0,
            "[hook] ran\n[main (root-commit) 1111aaa] Add the cart",
        ),
        (
            "git commit -q -F - <<'EOF'\nRound totals\nEOF\ngit log --oneline -2",
            0,
            "2222bbb Round totals\n1111aaa Add the cart",
        ),
        ("git commit -qam 'Drop the tax'", 0, ""),
        ("git add . && git commit -m Refused", 1, "a hook said no"),
        (
            "git commit -m Empty | tail -1",
            0,
            "nothing to commit, working tree clean",
        ),
        (
            "git commit --amend --no-edit && git push",
            1,
            "[main 3333ccc] Drop the tax\nrejected",
        ),
        (
            "git cherry-pick a b",
            0,
            "[main 4444ddd] One\n[main 5555eee] Two",
        ),
        (
            "git commit -qm Last && git rev-parse --short HEAD",
            0,
            "6666fff",
        ),
    ]);
    assert_eq!(
        listed,
        [
            "commit: 1111aaa `Add the cart` → ok",
            "commit: 2222bbb `Round totals` → ok",
            "commit: `Drop the tax` → ok",
            "commit: 3333ccc `Drop the tax` (amends the commit before it) → ok",
            "push: `git push` → unknown",
            "commit: 4444ddd `One` → ok",
            "commit: 5555eee `Two` → ok",
            "commit: 6666fff `Last` → ok",
        ]
    );
}

#[test]
fn pull_requests_are_named_by_number() {
    let url = "https://example.com/shop/app/pull/12";
    let listed = side_effects(&[
        ("gh pr create --title 'Add the cart' | tail -1", 0, url),
        (
            "gh pr create --fill",
            1,
            &format!("one already exists:\n{url}"),
        ),
        ("gh pr merge 12 --squash", 0, ""),
    ]);
    assert_eq!(
        listed,
        [
            &format!("pull request: create #12 `Add the cart` `{url}` → ok"),
            "post: `gh pr create --fill` → error",
            "pull request: merge #12 → ok",
        ]
    );
}

#[test]
fn a_trial_in_a_temporary_folder_is_no_side_effect_but_work_there_is() {
    let listed = side_effects(&[
        (
            "cd /tmp/try && git init && git commit -qm one && git push",
            0,
            "",
        ),
        ("cd $(mktemp -d) && git init && git commit -qm two", 0, ""),
        (
            "git -C /tmp/try tag v1; curl -d a=1 localhost:3000/cart",
            0,
            "",
        ),
        (
            "git worktree add /tmp/fix && git -C /tmp/fix commit -qm Real",
            0,
            "",
        ),
        ("cd /tmp/clone && git push", 0, ""),
    ]);
    assert_eq!(
        listed,
        [
            "commit: `Real` in `/tmp/fix` → ok",
            "push: `cd /tmp/clone && git push` → ok"
        ]
    );
}

#[test]
fn a_commit_subject_is_masked_and_is_not_metadata() {
    let token = "ghp_Zq7Xk2Lm9Pw4Rt6Vy8Bn3Cd5";
    for (settings, hidden) in [("", token), ("metadata_only = true", "Rotate")] {
        let sandbox = Sandbox::new();
        sandbox.configure(settings);
        let line = format!("git commit -F - <<'EOF'\nRotate {token}\n\nThe body.\nEOF");
        sandbox
            .session("a")
            .bash(&line, 0, &format!("[main 1111aaa] Rotate {token}"));
        let log = std::fs::read_to_string(sandbox.log_path("a")).unwrap();
        assert_lacks(log, &[hidden, "The body"]);
    }
}

#[test]
fn the_offer_resume_and_last_prefer_the_current_worktree() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.home.join("worktree");
    sandbox.git(&["commit", "--allow-empty", "-qm", "one"]);
    sandbox.git(&["worktree", "add", "-q", worktree.to_str().unwrap()]);
    let save = |id, cwd: &std::path::Path, purpose| {
        let session = sandbox.session(id).with(json!({ "cwd": cwd }));
        session.prompt("work");
        let args = ["handoff", "save", "--json", "--purpose", purpose];
        session.run(&args, "{}").json()["path"].clone()
    };
    let own = save("here", &sandbox.project, "finish the cart");
    save("there", &worktree, "rename the tables");
    assert_eq!(
        sandbox.json(&["handoff", "draft", "last"])["session_id"],
        "here"
    );

    let start = |id| {
        sandbox
            .session(id)
            .send("SessionStart", json!({ "source": "startup" }))
    };
    assert_has(
        &start("next")["systemMessage"],
        &["(and 1 more): finish the cart"],
    );
    assert_eq!(sandbox.json(&["handoff", "resume"])["path"], own);
    assert_has(
        &start("later")["systemMessage"],
        &["from another worktree: rename the tables"],
    );
}

#[test]
fn drift_is_seen_in_a_submodule_that_git_is_told_to_ignore() {
    let sandbox = Sandbox::new();
    sandbox.git(&["init", "lib"]);
    sandbox.git(&["-C", "lib", "commit", "--allow-empty", "-qm", "one"]);
    sandbox.write("project/.gitmodules", "[submodule \"lib\"]\npath = lib\n");
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "-qm", "one"]);
    sandbox.git(&["config", "submodule.lib.ignore", "all"]);
    sandbox.session("a").run(&["handoff", "save"], "{}").ok();
    sandbox.write("project/lib/a.py", "1");
    let resumed = sandbox.json(&["handoff", "resume"]);
    assert_fields(
        &resumed["drift"][0],
        json!({ "detail": "1 file changed: lib" }),
    );
}
