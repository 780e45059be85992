//! Failures by cause, signals, and the report.

use std::fs;

use serde_json::{Value, json};

use crate::support::transcript::Transcript;
use crate::support::*;

/// In each, `@` stands for a name that varies and `#` for a number. Neighbours are near twins.
const CAUSES: &[&str] = &[
    "/bin/bash: line #: pytest: command not found",
    "zsh:#: command not found: jq",
    "Traceback (most recent call last):\n  File \"/w/@.py\", line #\nModuleNotFoundError: No \
     module named 'yaml'",
    "Traceback (most recent call last):\n  File \"/w/@.py\", line #\nModuleNotFoundError: No \
     module named 'requests'",
    "Traceback (most recent call last):\n  File \"/w/@.py\", line #\nAttributeError: 'NoneType' \
     object has no attribute '@'",
    "error[E0308]: mismatched types\n --> src/@.rs:#:5\n  |\n# |     let @: u8 = error();\n\
     error: could not compile `@`",
    "error[E0599]: no method named `@` found for struct `T@`\n --> src/@.rs:#:5\nerror: could \
     not compile `@`",
    "src/@.ts(#,7): error TS2345: Argument of type '@' is not assignable to parameter of type \
     'T@'.",
    "src/@.ts(#,7): error TS2339: Property '@' does not exist on type 'T@'.",
    "node:internal/modules/cjs/loader:#\n  throw err;\nError: Cannot find module 'express'\n    \
     at load (/w/@.js:#:1)",
    "node:internal/modules/cjs/loader:#\n  throw err;\nError: Cannot find module 'zod'\n    at \
     load (/w/@.js:#:1)",
    "Error: listen EADDRINUSE: address already in use :::#",
    "Error: connect ECONNREFUSED 127.0.0.1:#",
    "cat: /w/@/notes: No such file or directory",
    "bash: line #: cd: @: No such file or directory",
    "fatal: not a git repository (or any of the parent directories): .git",
    "fatal: Unable to create '/w/@/.git/index.lock': File exists.",
    "To example.com:@.git\n ! [rejected]        main -> main (fetch first)\nerror: failed to \
     push some refs to 'example.com:@.git'",
    "curl: (22) The requested URL returned error: 404",
    "curl: (22) The requested URL returned error: 503",
    "2026-03-01T10:00:00Z ERROR job 7f3a9c#e timed out after #ms",
    "./@.go:#:2: undefined: @",
    "running 3 tests\ntest @ ... FAILED\nthread '@' panicked at src/@.rs:#:9:\nindex out of \
     bounds: the len is # but the index is #",
    "@.c:#:1: error: expected ';' before '}' token\nmake: *** [Makefile:#: @.o] Error 1",
];

#[test]
fn each_planted_cause_is_one_group_with_its_exact_count() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let mut sessions: Vec<_> = (0..5)
        .map(|n| Transcript::new(&format!("s{n}"), &format!("/w/repo{n}"), 1).user("go"))
        .collect();
    for (count, cause) in (2..).zip(CAUSES) {
        for nth in 0..count {
            let name: String = (0..6).map(|_| random.lowercase()).collect();
            let noise = format!(
                "warning: unused import `{name}`\nChecking error-chain v1.{nth}\n0 errors so far\n"
            )
            .repeat(random.usize(..40));
            let output = format!(
                "{noise}{}\nDone in {nth}s",
                cause
                    .replace('@', &name)
                    .replace('#', &random.u16(1..9999).to_string())
            );
            sessions[nth % 5] = sessions[nth % 5]
                .clone()
                .fails("./run", &output)
                .bash("./run", "");
        }
    }
    sessions
        .iter()
        .for_each(|session| drop(session.save(&sandbox)));
    let groups = sandbox.json(&["errors"]);
    assert_eq!(
        column(items(&groups), "events"),
        (2..CAUSES.len() + 2).rev().collect::<Value>(),
        "{:#}",
        column(items(&groups), "signature")
    );
    let expected = json!({ "signature": "pytest: command not found", "sessions": 2,
        "signal": "missing-command", "cost": { "ms": 4000, "tokens": 20, "usd": null, "unpriced": ["test-model"] } });
    assert_fields(items(&groups).last().unwrap(), expected);
}

fn scan(sandbox: &Sandbox, flags: &[&str]) -> Value {
    sandbox.json(&[&["review", "scan", "--out", "findings.json"], flags].concat())
}

fn signal(findings: &Value, name: &str) -> Value {
    items(&findings["signals"])
        .iter()
        .find(|signal| signal["signal"] == name)
        .cloned()
        .unwrap_or_default()
}

#[test]
fn each_signal_is_found_and_its_near_miss_is_not() {
    let sandbox = Sandbox::new();
    sandbox.configure(
        "[[signal]]\nname = 'bare-deploy'\ncommand = 'kubectl apply'\nwithout_skill = 'deploy'",
    );
    let script = |file: &str| {
        format!(
            "python3 - <<EOF\nimport json\nprint(sorted(json.load(open('{file}')).keys()))\nEOF"
        )
    };
    Transcript::new("a", "/home/dev/app", 1)
        .user("add an undo button, mail dev@example.com")
        .fails("make", "dev@example.com cannot write /home/dev/app/x")
        .fails("make -k", "dev@example.com cannot write /home/dev/app/y")
        .user("Wrong. Stop.")
        .fails("pytest", "1 failed in 1s")
        .call("Edit", json!({ "file_path": "a.py" }), false, "")
        .bash("pytest", "")
        .bash(
            "echo 'sleep 5; kubectl apply' && cat <<EOF\nsleep 5\nEOF",
            "",
        )
        .bash("bash -lc 'sleep 5 && kubectl apply -f x'", "")
        .bash(&script("a.json"), "")
        .bash(&script("b.json"), "")
        .bash("git status", "")
        .bash("git status", "")
        .bash("git status", "")
        .fails("tool --x", "error: unknown option '--x'")
        .call("Edit", json!({}), true, "File has not been read yet.")
        .skill("deploy", "", "Text.")
        .bash("kubectl apply -f y", "")
        .bash("git log", "")
        .bash("git commit -am x", "")
        .bash("git log", "")
        .bash("git push", "")
        .bash("git log", "")
        .bash("pkill app; sleep 2; rm app.pid", "")
        .fails("grep -q x y", "")
        .user("great, now the docs")
        .save(&sandbox);
    let findings = scan(&sandbox, &[]);
    let mut counts: Vec<_> = items(&findings["signals"])
        .iter()
        .map(|signal| {
            format!(
                "{} {}",
                signal["signal"].as_str().unwrap(),
                signal["events"]
            )
        })
        .collect();
    counts.sort();
    let expected = "bare-deploy 1, correction 1, edit-before-read 1, helper-script 2, loop 1, \
     retry 1, sleep-polling 1, stepped-in 2, usage-error 1";
    assert_eq!(counts.join(", "), expected);
    assert_lacks(
        &findings,
        &["undo button", "Wrong.", "example.com", "/home/dev"],
    );
    assert_eq!(findings, scan(&sandbox, &[]));

    sandbox.configure(findings["unclassified_errors"][0]["toml"].as_str().unwrap());
    assert_eq!(scan(&sandbox, &[])["unclassified_errors"], json!([]));
    sandbox.configure("[[signal]]\nname = 'x'\nerror = '('");
    assert_has(sandbox.run(&["review"]).fails(1), &["signal[0]", "error"]);
}

#[test]
fn thresholds_and_exclusions() {
    let sandbox = Sandbox::new();
    let missing = |id, cwd, days| {
        Transcript::new(id, cwd, days)
            .user("go")
            .fails("jq", "jq: command not found")
            .user("No. Stop.")
    };
    missing("main", "/w/app", 1).save(&sandbox);
    missing("worktree", "/w/app/.claude/worktrees/x", 1).save(&sandbox);
    missing("old", "/w/old", 20).save(&sandbox);
    missing("scratch", "/tmp/x", 1).save(&sandbox);
    missing("agent", "/w/app", 1)
        .with(json!({ "isSidechain": true }))
        .save_as(&sandbox, "main/subagents/agent-x.jsonl");
    sandbox.write(
        ".claude/projects/p/live.jsonl",
        missing("live", "/w/live", 0).text(),
    );
    Transcript::new("silent", "/w/app", 1)
        .bash("ls", "")
        .save(&sandbox);
    Transcript::new("cron", "/w/app", 1)
        .with(json!({ "entrypoint": "sdk-cli" }))
        .user("go")
        .bash("sleep 9", "")
        .save(&sandbox);

    let findings = scan(&sandbox, &[]);
    assert_eq!(
        findings["sessions"]["excluded"],
        json!({ "scratch": 1, "subagents": 1, "live": 1, "no_user_turn": 1 })
    );
    assert_fields(
        &findings["signals"][0],
        json!({ "signal": "sleep-polling", "candidate": true, "unattended": 1 }),
    );
    assert_fields(
        &signal(&findings, "missing-command"),
        json!({ "events": 2, "repositories": 1, "candidate": false }),
    );
    assert_eq!(items(&findings["strict"]).len(), 2);
    let findings = scan(
        &sandbox,
        &["--include-scratch", "--include-subagents", "--include-live"],
    );
    assert_fields(
        &signal(&findings, "missing-command"),
        json!({ "events": 5, "repositories": 3, "candidate": true }),
    );
    assert_fields(
        &signal(&findings, "correction"),
        json!({ "repositories": 3, "candidate": false }),
    );
}

#[test]
fn a_subagents_skills_count_only_with_the_subagents() {
    let sandbox = Sandbox::new();
    let main = Transcript::new("main", "/w/app", 1);
    main.user("go").bash("ls", "").save(&sandbox);
    Transcript::new("agent", "/w/app", 1)
        .with(json!({ "isSidechain": true }))
        .skill("debug", "", "Fix it.")
        .save_as(&sandbox, "main/subagents/agent-x.jsonl");
    let skills = |flags| column(items(&scan(&sandbox, flags)["skill_versions"]), "skill");
    assert_eq!(skills(&[]), json!([]));
    assert_eq!(skills(&["--include-subagents"]), json!(["debug"]));
}

#[test]
fn a_split_compares_rates_and_arguments_make_no_new_version() {
    let sandbox = Sandbox::new();
    for (id, days, args, version) in [
        ("a", 9, "fix", "Old"),
        ("b", 8, "the login", "Old"),
        ("c", 2, "fix", "New"),
        ("d", 1, "", "New"),
    ] {
        let session = Transcript::new(id, "/w/app", days).skill(
            "debug",
            args,
            &format!("{version}: fix it. Task: {args}."),
        );
        if version == "Old" {
            session.bash("sleep 9", "")
        } else {
            session
        }
        .save(&sandbox);
    }
    Transcript::new("e", "/w/app", 1)
        .user("no skill")
        .save(&sandbox);
    let by_date = scan(&sandbox, &["--split", "5d"]);
    assert_eq!(
        column(items(&by_date["skill_versions"]), "sessions"),
        json!([2, 2])
    );
    assert_fields(
        &by_date["signals"][0]["split"]["after"],
        json!({ "count": 0, "of": 3 }),
    );
    let by_hash = scan(
        &sandbox,
        &[
            "--split-hash",
            &format!(
                "debug={}",
                &by_date["skill_versions"][1]["hash"].as_str().unwrap()[..6]
            ),
        ],
    );
    assert_fields(
        &by_hash["split"],
        json!({ "before": 2, "after": 2, "unclassified": 1 }),
    );
    assert_fields(
        &by_hash["signals"][0]["split"]["before"],
        json!({ "count": 2, "of": 2, "interval": [0.3424, 1.0] }),
    );

    let cohort = sandbox.json(&[
        "diagnose", "--cohort", "--skill", "debug", "--split", "5d", "--limit", "2",
    ]);
    assert_eq!(
        [
            column(items(&cohort["sessions"]), "session_id"),
            column(items(&cohort["nearby_unused"]), "session_id")
        ],
        [json!(["b", "c"]), json!(["e"])]
    );
}

#[test]
fn the_report_escapes_markup_and_drops_what_is_below_the_threshold() {
    let (sandbox, markup) = (Sandbox::new(), "<img src=x onerror=alert(1)>");
    for id in ["a", "b"] {
        Transcript::new(id, &format!("/w/{id}"), 1)
            .user("go")
            .fails(markup, &format!("jq: command not found\n{markup}"))
            .save(&sandbox);
    }
    let report = |candidates: Value| {
        run(
            sandbox
                .command(SESSLOG)
                .args(["review", "report", "--candidates", "-"]),
            candidates.to_string(),
        )
    };
    sandbox.run(&["review", "scan"]).ok();
    assert_has(
        report(json!({ "candidates": [{ "signal": "x", "owner": 1 }] })).fails(1),
        &["candidates[0].owner"],
    );
    let ran = report(
        json!({ "summary": markup, "candidates": [{ "signal": "missing-command",
            "title": markup }, { "signal": "loop", "title": "dropped title" }] }),
    );
    assert_has(&ran.stderr, &["dropped candidates[1], for \"loop\""]);
    let page = fs::read_to_string(ran.ok().trim()).unwrap();
    assert_has(&page, &["onerror=alert(1)"]);
    assert_lacks(page, &["<img", "dropped title"]);
    report(json!({ "candidates": [{ "signal": "missing-command" }] })).ok();
    assert!(!sandbox.data.join("reviews/findings.json").exists());
}
