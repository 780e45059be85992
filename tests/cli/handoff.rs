//! Handoffs: claims, the chain, and finding them again.

use std::fs;

use serde_json::{Value, json};

use crate::support::transcript::Transcript;
use crate::support::*;

/// Returns the handoff's path and text.
fn save(session: &Hooks, notes: Value) -> (String, String) {
    let path = session
        .run(&["handoff", "save", "--json"], &notes.to_string())
        .json()["path"]
        .as_str()
        .unwrap()
        .to_owned();
    (path.clone(), fs::read_to_string(path).unwrap())
}

#[test]
fn only_a_finished_fresh_call_of_this_session_lets_a_claim_stand() {
    let sandbox = Sandbox::new();
    sandbox.configure("judge.fingerprint = false");
    let (session, foreign) = (
        sandbox.session("a"),
        sandbox.session("b").bash("pytest", 0, ""),
    );
    let stale = session.bash("pytest", 0, "");
    session.edit();
    let [listing, hidden, lint, build, single] = [
        "ls",
        "npm test | tail",
        "ruff check",
        "make",
        "pytest a.py::b",
    ]
    .map(|command| session.bash(command, 0, ""));
    let unverified = [
        ("one: tests pass", "toolu_made_up"),
        ("two: tests pass", &foreign),
        ("three: tests pass", &stale),
        ("four: tests pass", &listing),
        ("five: tests pass", &hidden),
        ("six: tests pass", &lint),
        ("seven: CI is green", &lint),
        ("eight: the full suite passes", &single),
    ];
    let claims = unverified.iter().copied().chain([
        ("The build passes", build.as_str()),
        ("a.py exists", &listing),
        ("a.py exists.", ""),
    ]);
    let notes = json!({ "claims": claims.map(|(text, id)| json!({ "text": text,
        "evidence": id })).collect::<Value>(), "findings": ["x\n## Goal"] });

    assert_has(
        session.run(&["handoff", "draft"], "").ok(),
        &[
            &format!("{build}: `make` → ok"),
            "`pytest` → passed, stale",
            "- blockers:",
        ],
    );
    let short = session
        .run(&["handoff", "save", "--prompt-only"], &notes.to_string())
        .ok();
    assert_has(&short, &["gap in the chain"]);
    assert_eq!(sandbox.json(&["handoff", "list"]), json!([]));
    for text in [short, save(&session, notes).1] {
        let line = |claim: &str| {
            text.lines()
                .filter(|line| line.contains(claim))
                .collect::<Vec<_>>()
                .join("\n")
        };
        unverified.iter().for_each(|(claim, _)| {
            assert!(
                line(claim).starts_with("- UNVERIFIED (") && !line(claim).contains('\n'),
                "{text}"
            )
        });
        assert_eq!(
            line("a.py exists"),
            format!("- a.py exists — evidence: `ls` → ok (`{listing}`)")
        );
        assert!(
            line("The build passes").starts_with("- The build")
                && line("## Goal").starts_with("- UNVERIFIED")
        );
    }
}

#[test]
fn the_chain_keeps_goal_and_rules_and_demotes_claims() {
    let sandbox = Sandbox::new();
    let first = sandbox.session("first");
    first.prompt("Build the CSV exporter. Quote every field, except the header.");
    first.bash("git push origin main", 0, "");
    let id = first.bash("pytest", 0, "");
    let (path, _) = save(
        &first,
        json!({ "decisions": ["use tabs"], "constraints": ["no new deps"],
            "claims": [{ "text": "tests pass", "evidence": id }, { "text": "PDF is not built" }] }),
    );
    let (_, unrelated) = save(&sandbox.session("unrelated"), json!({}));
    assert_has(unrelated, &["previous_handoff: null"]);

    let second = sandbox.session("second");
    assert_has(
        second.send("SessionStart", json!({ "source": "clear" })),
        &["A handoff is waiting for this repository (and 1 more)"],
    );
    second.run(&["handoff", "resume", &path], "").ok();
    second.prompt("carry on with the next thing");
    let (middle, _) = save(&second, json!({}));
    let third = sandbox.session("third");
    third.run(&["handoff", "resume", &middle], "").ok();
    let misquoted = third.run(
        &["handoff", "save", "--prompt-only"],
        r#"{"retire": ["the PDF one"]}"#,
    );
    assert_has(misquoted.stderr, &["no carried line reads"]);
    let (last, text) = save(&third, json!({ "retire": ["PDF is not built"] }));
    assert_has(
        &text,
        &[
            &middle.replace('\\', r"\\"),
            "- \"Build the CSV exporter.",
            "except the header.\" (turn 1",
            "use tabs",
            "no new deps",
            "UNVERIFIED (handoff ",
            "push: `git push origin main`",
        ],
    );
    assert_lacks(text, &["evidence:", "PDF"]);
    assert_eq!(
        column(items(&sandbox.json(&["handoff", "list"])), "status"),
        json!(["waiting", "superseded", "waiting", "superseded"])
    );

    fs::remove_file(sandbox.log_path("second")).unwrap();
    let retro = sandbox.json(&["retro", "third"]);
    assert_eq!(
        (&retro["missing_sessions"], &retro["totals"]["tool_calls"]),
        (&json!(["second"]), &json!(2))
    );
    let cyclic = fs::read_to_string(&path)
        .unwrap()
        .replace(
            "previous_handoff: null",
            &format!("previous_handoff: {last}"),
        )
        .replace('\n', "\r\n");
    fs::write(&path, cyclic).unwrap();
    assert_has(sandbox.run(&["retro", "third"]).ok(), &["cycle"]);
    fs::remove_file(&path).unwrap();
    assert_has(sandbox.run(&["handoff", "check", &last]).ok(), &["hole"]);
    fs::write(
        &last,
        fs::read_to_string(&last)
            .unwrap()
            .replace("## Claims\n", "## Claims\n* added by hand\n"),
    )
    .unwrap();
    assert_has(
        sandbox.run(&["handoff", "check", &last]).fails(1),
        &["added by hand"],
    );
}

#[test]
fn a_handoff_from_a_removed_worktree_is_found_with_its_drift() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.home.join("worktree");
    sandbox.git(&["commit", "--allow-empty", "-qm", "one"]);
    sandbox.git(&[
        "worktree",
        "add",
        "-q",
        "-b",
        "feature",
        worktree.to_str().unwrap(),
    ]);
    let session = sandbox.session("a").with(json!({ "cwd": worktree }));
    session.prompt("work here");
    let (path, _) = save(&session, json!({}));
    assert_eq!(
        session.run(&["handoff", "resume", "--json"], "").json()["drift"],
        json!([])
    );

    sandbox.git(&["worktree", "remove", worktree.to_str().unwrap()]);
    sandbox.git(&["branch", "-D", "feature"]);
    sandbox.git(&["commit", "--allow-empty", "-qm", "two"]);
    sandbox.write("project/new.txt", "x");
    let resumed = sandbox.json(&["handoff", "resume"]);
    assert_eq!(resumed["path"], path);
    assert_eq!(
        column(items(&resumed["drift"]), "kind"),
        json!([
            "checkout_missing",
            "branch_missing",
            "head_moved",
            "files_changed"
        ])
    );
    assert_lacks(
        session.send(
            "SessionStart",
            json!({ "source": "startup", "cwd": sandbox.project }),
        ),
        &["waiting"],
    );
}

#[test]
fn a_handoff_stops_waiting_after_a_week_and_a_checkpoint_never_waits() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    session.send("PreCompact", json!({}));
    fs::File::open(save(&session, json!({})).0)
        .unwrap()
        .set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(8 * 86_400))
        .unwrap();
    assert_lacks(
        session.send("SessionStart", json!({ "source": "startup" })),
        &["waiting"],
    );
    assert_eq!(sandbox.json(&["handoff", "list"])[0]["status"], "old");
}

#[test]
fn bad_notes_and_a_forbidden_folder_say_what_to_do() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    for (notes, named) in [
        (r#"{"claims":[{"text":1}]}"#, "claims[0].text"),
        (r#"{"decision":[]}"#, "decision"),
        ("", "JSON object"),
    ] {
        assert_has(session.run(&["handoff", "save"], notes).fails(1), &[named]);
    }
    assert!(!sandbox.data.join("handoffs").exists());
    session
        .run(&["handoff", "save", "--out", "copy.md"], "{}")
        .ok();
    assert_has(
        fs::read_to_string(sandbox.project.join("copy.md")).unwrap(),
        &["\norigin: ", "were not scanned"],
    );

    fs::remove_dir_all(sandbox.data.join("handoffs")).unwrap();
    fs::write(sandbox.data.join("handoffs"), "").unwrap();
    assert_has(session.run(&["handoff", "save"], "{}").fails(1), &["--out"]);
    assert_has(
        session
            .run(&["handoff", "save", "--out", "only.md"], "{}")
            .ok(),
        &["only.md"],
    );
}

#[test]
fn a_rule_stated_once_survives_compaction_among_noise() {
    let sandbox = Sandbox::new();
    let start = Transcript::new("a", "/p", 0)
        .user("Migrate the billing tables")
        .user(
            "The exception is invoices from 2019, which stay put.\n```\nyou must never see \
         this\n```",
        );
    let noisy = (0..200).fold(start, |all, n| {
        all.user(format!("Don't widen row {}", "x".repeat(n % 50 + 1)))
    });
    let session = sandbox
        .session("a")
        .with(json!({ "transcript_path": noisy.save(&sandbox) }));
    session.send("PreCompact", json!({}));
    let reply = session.send("SessionStart", json!({ "source": "compact" }));
    let said = reply["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap();
    assert!(said.chars().count() <= 2000);
    assert_has(
        said,
        &[
            "Goal: \"Migrate the billing tables\"\n",
            "\n- turn 2: \"The exception is invoices",
            "Later turns override",
            "left out: ",
        ],
    );
    assert_lacks(said, &["never see this", "left out: 0"]);
    assert_lacks(
        session.send(
            "SessionStart",
            json!({ "source": "compact", "agent_id": "x" }),
        ),
        &["Goal"],
    );
}

#[test]
fn a_handoff_of_an_excluded_folder_is_hidden_even_when_named_by_its_path() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    session.prompt("Move the payroll tables to the new schema");
    let notes = json!({ "decisions": ["keep the salaries"] });
    let (path, text) = save(&session, notes);
    assert_has(
        sandbox.run(&["handoff", "resume", &path]).ok(),
        &["salaries"],
    );

    let repository = text
        .lines()
        .find_map(|line| line.strip_prefix("repository: "));
    let repository = repository.unwrap().trim_matches('"');
    sandbox.configure(&format!("exclude = [{repository:?}]"));
    for step in ["resume", "check"] {
        let error = sandbox.run(&["handoff", step, &path]).fails(1);
        assert_has(&error, &["excluded folder"]);
        assert_lacks(&error, &["salaries", "payroll"]);
    }
    assert_fields(
        &sandbox.json(&["retro", &path]),
        json!({ "sessions": [], "handoffs": [], "missing_sessions": [] }),
    );
}

#[test]
fn drift_is_seen_past_the_listed_files_and_inside_a_nested_checkout() {
    for (others, file) in [(600, "project/z.py"), (0, "project/lib/a.py")] {
        let sandbox = Sandbox::new();
        sandbox.git(&["init"]);
        sandbox.git(&["init", "lib"]);
        for number in 0..others {
            sandbox.write(format!("project/g{number}"), "1");
        }
        sandbox.write(file, "1");
        let session = sandbox.session("a");
        session.prompt("work");
        let (path, _) = save(&session, json!({}));
        let drift = || {
            column(
                items(&sandbox.json(&["handoff", "resume", &path])["drift"]),
                "kind",
            )
        };
        assert_eq!(drift(), json!([]));
        sandbox.write(file, "2");
        assert_eq!(drift(), json!(["files_changed"]));
    }
}

#[test]
fn text_after_a_line_that_is_no_known_heading_is_carried() {
    for typed in ["  #123 says why", "# says why", "## It says why"] {
        let sandbox = Sandbox::new();
        let session = sandbox.session("a");
        session.prompt("work");
        let (path, text) = save(&session, json!({ "constraints": ["ONE", "TWO"] }));
        fs::write(path, text.replace("- ONE", &format!("- ONE\n{typed}"))).unwrap();
        assert_has(save(&session, json!({})).1, &["ONE", "says why", "TWO"]);
    }
}

#[test]
fn an_undone_turn_supplies_nothing() {
    let sandbox = Sandbox::new();
    let prompt = json!({ "v": 1, "event": "prompt", "text": "never use tabs", "undone": true });
    let push = json!({
        "v": 1, "event": "tool", "tool": "Bash", "tool_use_id": "t1", "outcome": "ok",
        "command": "git push", "undone": true,
    });
    sandbox.write(sandbox.log_path("a"), format!("{prompt}\n{push}\n"));
    assert_lacks(
        sandbox.json(&["handoff", "draft", "a"]),
        &["tabs", "git push"],
    );
}

#[test]
fn a_data_folder_that_takes_no_write_still_gives_findings_and_a_copy() {
    let sandbox = Sandbox::new();
    Transcript::new("a", "/p", 1).user("work").save(&sandbox);
    let data = sandbox.write("file", "").join("data");
    let run_there = |args: &[&str]| {
        run(
            sandbox
                .command(SESSLOG)
                .env("SESSLOG_DIR", &data)
                .args(args),
            "{}",
        )
        .ok()
    };
    assert_has(run_there(&["review", "scan", "--json"]), &["\"sessions\""]);
    let saved = run_there(&["handoff", "save", "a", "--out", "copy.md"]);
    assert_lacks(saved, &["offered"]);
}

#[cfg(target_os = "linux")]
#[cfg(target_os = "linux")]
#[test]
fn a_data_folder_may_start_with_a_tilde_and_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = Sandbox::new();
    Transcript::new("a", "/p", 1).user("work").save(&sandbox);
    let name = std::ffi::OsStr::from_bytes(b"caf\xe9");
    let data = std::path::Path::new("~").join(name);
    for args in [
        "handoff save a",
        "handoff save a",
        "handoff list --all",
        "review",
        "uninstall",
    ] {
        let mut command = sandbox.command(SESSLOG);
        command.env("SESSLOG_DIR", &data).args(args.split(' '));
        run(command.arg("--json"), "{}").json();
    }
    assert!(sandbox.home.join(name).join("handoffs").is_dir());
}

#[test]
fn after_a_clear_the_cleared_sessions_handoff_is_offered_and_resumed() {
    let sandbox = Sandbox::new();
    let saved = ["cart", "docs"].map(|id| {
        let session = sandbox.session(id);
        session.send("SessionStart", json!({ "source": "startup" }));
        session.prompt("Carry on.");
        save(&session, json!({})).0
    });
    let names = saved.map(|path| path.rsplit(['/', '\\']).next().unwrap().to_owned());
    for (cleared, next, name) in [("cart", "a", &names[0]), ("docs", "b", &names[1])] {
        let end = json!({ "reason": "clear" });
        sandbox.session(cleared).send("SessionEnd", end);
        let next = sandbox.session(next);
        let offer = next.send("SessionStart", json!({ "source": "clear" }));
        assert_has(offer, &[name]);
        assert_has(next.run(&["handoff", "resume"], "").ok(), &[name]);
    }
}
