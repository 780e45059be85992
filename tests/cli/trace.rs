//! Where a commit or a file came from.

use serde_json::{Value, json};

use crate::support::transcript::Transcript;
use crate::support::*;

const REQUEST: &str = "Add rounding to the cart totals";
const PASSED: &str = "===== 3 passed in 0.10s =====";

fn asked(sandbox: &Sandbox, id: &str, days_ago: i64) -> Transcript {
    Transcript::new(id, sandbox.project.to_str().unwrap(), days_ago).user(REQUEST)
}

fn edit(transcript: Transcript, path: &str) -> Transcript {
    transcript.call("Edit", json!({ "file_path": path }), false, "ok")
}

/// Makes a commit that was authored at that second, as a rebase leaves it, and gives its id.
fn commit(sandbox: &Sandbox, subject: &str, second: i64) -> String {
    let date = format!("--date=@{second} +0000");
    sandbox.git(&["commit", "-q", "--allow-empty", "-m", subject, &date]);
    sandbox.git(&["rev-parse", "HEAD"]).trim().into()
}

/// Each row's session, and how it matched.
fn found(sandbox: &Sandbox, target: &str) -> Value {
    let rows = sandbox.json(&["trace", target]);
    let pair = |row: &Value| json!([row["session_id"], row["match"]]);
    items(&rows).iter().map(pair).collect()
}

#[test]
fn a_commit_leads_to_its_request_and_to_the_checks_of_that_moment() {
    let sandbox = Sandbox::new();
    let session = edit(asked(&sandbox, "maker", 1), "cart.py");
    let id = commit(&sandbox, "Round totals", session.second);
    let session = session.says("Done.").user("ok, commit it").bash(
        "pytest && git commit -am 'Round totals'",
        &format!("{PASSED}\n[main {}] Round totals", &id[..7]),
    );
    edit(
        session.user("Now add a tax table for each region"),
        "tax.py",
    )
    .fails("pytest", "===== 1 failed in 0.10s =====")
    .bash("git commit -am 'Add tax'", "[main 0abc123] Add tax")
    .save(&sandbox);
    asked(&sandbox, "reader", 0)
        .bash("git log --oneline", &format!("{} Round totals", &id[..7]))
        .save(&sandbox);
    sandbox.git(&["commit", "-q", "--allow-empty", "-m", "By hand"]);

    assert_eq!(found(&sandbox, "HEAD~1"), json!([["maker", "id"]]));
    assert_eq!(found(&sandbox, "HEAD"), json!([]));
    let row = &sandbox.json(&["trace", &id])[0];
    assert_fields(
        row,
        json!({ "request": REQUEST, "follow_up": "ok, commit it" }),
    );
    assert_eq!(row["checks"]["verdict"], "unverified");
    assert_has(
        &row["checks"]["reason"],
        &["`pytest` passed", "no fingerprint"],
    );
    assert_has(
        sandbox.run(&["trace", "0ABC123def"]).ok(),
        &["by id", "Now add a tax table", "red at the commit"],
    );
}

#[test]
fn a_quiet_or_rebased_commit_is_found_by_its_subject_in_its_own_repository() {
    let sandbox = Sandbox::new();
    let quiet = |session: Transcript| {
        let session = session.bash("git commit -qm 'fix typo'", "");
        session.save(&sandbox);
        session.second
    };
    commit(&sandbox, "fix typo", quiet(asked(&sandbox, "first", 3)));
    commit(&sandbox, "fix typo", quiet(asked(&sandbox, "second", 2)));
    quiet(Transcript::new("elsewhere", "/demo/blog", 2).user(REQUEST));
    let now = Transcript::new("", "", 0).second;
    commit(&sandbox, "fix typo", now);
    assert_eq!(
        found(&sandbox, "HEAD~2"),
        json!([["first", "subject_and_time"]])
    );
    assert_eq!(
        found(&sandbox, "HEAD~1"),
        json!([["second", "subject_and_time"]])
    );
    assert_eq!(found(&sandbox, "HEAD"), json!([]));

    asked(&sandbox, "squashed", 5)
        .bash("git commit -m 'Add tax'", "[tax 0abc123] Add tax")
        .save(&sandbox);
    commit(&sandbox, "Add tax (#12)", now);
    assert_eq!(found(&sandbox, "HEAD"), json!([["squashed", "subject"]]));
}

#[test]
fn an_amended_commit_names_both_sessions() {
    let sandbox = Sandbox::new();
    let author = asked(&sandbox, "author", 2).bash("git commit -qm wip", "");
    author.save(&sandbox);
    let id = commit(&sandbox, "Round totals", author.second);
    let printed = format!("[main {}] Round totals", &id[..7]);
    asked(&sandbox, "amender", 1)
        .bash("git commit --amend -m 'Round totals'", &printed)
        .save(&sandbox);
    assert_eq!(
        found(&sandbox, "main"),
        json!([["amender", "id"], ["author", "time"]])
    );
}

#[test]
fn a_file_is_found_in_every_worktree_whatever_edited_it() {
    let sandbox = Sandbox::new();
    commit(&sandbox, "Start", 1_700_000_000);
    sandbox.git(&["worktree", "add", "-q", "../side"]);
    let at = |id, folder: &str, days_ago| {
        let cwd = sandbox.home.join(folder);
        Transcript::new(id, cwd.to_str().unwrap(), days_ago).user(REQUEST)
    };
    edit(
        at("editor", "project", 4).says("Shall I?").user("yes"),
        "src/cart.py",
    )
    .bash("pytest", PASSED)
    .says("Done.")
    .save(&sandbox);
    let shell = at("shell", "project", 3).bash("cd src && sed -i s/a/b/ cart.py", "");
    let reader = at("reader", "project", 1).bash("cat src/cart.py", "");
    shell.save(&sandbox);
    reader.save(&sandbox);
    for (id, folder, days_ago) in [
        ("beside", "side", 1),
        ("removed", "project/.claude/worktrees/gone", 2),
        ("subfolder", "project/vendor", 1),
        ("stranger", "other", 1),
    ] {
        edit(at(id, folder, days_ago), "src/cart.py").save(&sandbox);
    }

    let expected = json!([
        ["shell", "path"],
        ["editor", "path"],
        ["beside", "worktree"],
        ["removed", "worktree"],
    ]);
    let absolute = sandbox.project.join("src/cart.py");
    for name in [
        "src/cart.py",
        "../project/./src/cart.py",
        absolute.to_str().unwrap(),
    ] {
        assert_eq!(found(&sandbox, name), expected, "{name}");
    }
    let row = &sandbox.json(&["trace", "src/cart.py"])[1];
    assert_eq!(row["request"], REQUEST);
    assert_eq!(row["checks"]["verdict"], "verified");
}

#[test]
fn a_range_lists_each_commit_with_the_state_that_its_receipt_gives() {
    let sandbox = Sandbox::new();
    commit(&sandbox, "Start", 1_700_000_000);
    let session = sandbox.session("s");
    sandbox.write("project/cart.py", "1");
    sandbox.git(&["add", "."]);
    session.bash("pytest", 0, PASSED);
    session.bash(
        "git commit -m Round",
        0,
        &sandbox.git(&["commit", "-m", "Round"]),
    );
    sandbox.write("project/cart.py", "2");
    session.bash(
        "git commit -am Tax",
        0,
        &sandbox.git(&["commit", "-am", "Tax"]),
    );
    commit(&sandbox, "By hand", 1_700_000_001);

    let rows = sandbox.json(&["trace", "HEAD~3..HEAD"]);
    let receipt = sandbox.json(&["receipt", "HEAD~3..HEAD"]);
    for (at, verdict) in ["verified", "stale"].into_iter().enumerate() {
        let commit = &receipt["commits"][at];
        assert_eq!(rows[at]["traced"], commit["commit"]);
        assert_eq!(rows[at]["checks"]["verdict"], verdict);
        assert_eq!(rows[at]["checks"]["tests"], commit["checks"]["tests"]);
    }
    let text = sandbox.run(&["trace", "HEAD~3..HEAD"]).ok();
    assert_has(
        text,
        &["Round", "By hand", "no session is recorded as making it"],
    );
    assert_has(
        sandbox.run(&["trace", "HEAD..HEAD"]).fails(1),
        &["no commits in"],
    );
    assert_has(
        sandbox.run(&["trace", "main..gone"]).fails(1),
        &["no commit or range"],
    );
}

#[test]
fn a_squash_is_found_by_the_subjects_in_its_body_and_by_its_pull_request() {
    let sandbox = Sandbox::new();
    let open = |session: Transcript, number| {
        let url = format!("https://github.com/acme/shop/pull/{number}");
        session.bash("gh pr create --fill", &url).save(&sandbox);
    };
    open(asked(&sandbox, "opener", 1), 12);
    open(asked(&sandbox, "other", 1), 13);
    open(Transcript::new("elsewhere", "/demo/blog", 1), 12);
    for (id, subject, days_ago) in [
        ("writer", "Round once", 2),
        ("old", "Round once", 200),
        ("vague", "wip", 2),
    ] {
        let line = format!("git commit -qm '{subject}'");
        asked(&sandbox, id, days_ago).bash(&line, "").save(&sandbox);
    }
    let now = Transcript::new("", "", 0).second;
    commit(&sandbox, "Fix the cart (#12)\n\n* Round once\n\n* wip", now);
    let expected = json!([["opener", "pull_request"], ["writer", "squash"]]);
    assert_eq!(found(&sandbox, "HEAD"), expected);
    let sessions = sandbox.json(&["receipt", "HEAD"])["sessions"].take();
    assert_eq!(
        column(items(&sessions), "session_id"),
        json!(["writer", "opener"])
    );
}

#[test]
fn a_file_is_followed_through_its_renames_but_not_to_a_new_one_of_its_old_name() {
    let sandbox = Sandbox::new();
    edit(asked(&sandbox, "writer", 2), "cart.py").save(&sandbox);
    edit(asked(&sandbox, "later", -1), "cart.py").save(&sandbox);
    sandbox.write("project/cart.py", "total = 1\n");
    sandbox.git(&["add", "."]);
    commit(&sandbox, "Start", 1_700_000_000);
    for (old, new) in [("cart.py", "bag.py"), ("bag.py", "basket.py")] {
        sandbox.git(&["mv", old, new]);
        commit(&sandbox, "Rename", 1_700_000_001);
    }
    assert_eq!(found(&sandbox, "basket.py"), json!([["writer", "renamed"]]));
}

#[test]
fn a_bad_target_is_explained_and_is_never_an_option_of_git() {
    let sandbox = Sandbox::new();
    commit(&sandbox, "Start", 1_700_000_000);
    assert_has(sandbox.run(&["trace", "HEAD~9"]).fails(1), &["no commit"]);
    assert_has(sandbox.run(&["trace", "."]).fails(1), &["is a folder"]);
    sandbox.run(&["trace"]).fails(2);
    for option in ["--output=written", "--all"] {
        assert_eq!(
            sandbox.run(&["trace", "--json", "--", option]).json(),
            json!([])
        );
    }
    assert!(!sandbox.project.join("written").exists());
}
