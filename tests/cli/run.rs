//! `sesslog run` behaves as its command would, and records it once.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::*;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.provide(&["sh", "cat", "kill", "head", "yes"]);
    sandbox.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
    sandbox
}

fn start(sandbox: &Sandbox, script: &str) -> Child {
    let mut command = sandbox.command(SESSLOG);
    command.args(["run", "--as", "tests", "--", "sh", "-c", script]);
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    command.spawn().unwrap()
}

fn next_line(output: &mut impl BufRead) -> String {
    output.lines().next().unwrap().unwrap()
}

fn tests_of_head(sandbox: &Sandbox) -> Value {
    sandbox.json(&["receipt", "HEAD"])["commits"][0]["checks"]["tests"].take()
}

#[test]
fn input_output_and_exit_code_are_the_commands_whatever_becomes_of_the_record() {
    let script = r"cat; printf '\377' ; echo err >&2; exit 3";
    let args = ["run", "--as", "lint", "--", "sh", "-c", script];
    let breakages: [fn(&Sandbox); 3] = [
        |_| {},
        |sandbox| drop(sandbox.write(".local/share/sesslog", "a file")),
        |sandbox| sandbox.configure("exclude = ["),
    ];
    for break_it in breakages {
        let sandbox = sandbox();
        break_it(&sandbox);
        let ran = run(sandbox.command(SESSLOG).args(args), "in");
        assert_eq!(
            (ran.code, &*ran.stdout, &*ran.stderr),
            (Some(3), "in\u{fffd}", "err\n")
        );
    }
    let sandbox = sandbox();
    assert_has(
        sandbox.run(&["run", "--", "absent"]).fails(127),
        &["absent"],
    );
    sandbox.write("project/plain", "");
    sandbox.run(&["run", "./plain"]).fails(126);
    sandbox.run(&["run"]).fails(2);
    sandbox.provide(&["chmod"]);
    let bare = r#"echo 'echo $1' > bare; chmod +x bare; "$0" run ./bare word"#;
    assert_eq!(
        run(sandbox.command("sh").args(["-c", bare, SESSLOG]), "").ok(),
        "word\n"
    );
    if cfg!(target_os = "linux") {
        let full = ["-c", r#""$0" run ./bare word > /dev/full"#, SESSLOG];
        assert_has(
            run(sandbox.command("sh").args(full), "").fails(1),
            &["No space"],
        );
    }
    let flags = sandbox.run(&["run", "sh", "-c", "echo $0 $1", "--json", "--as"]);
    assert_eq!(flags.ok(), "--json --as\n");
}

#[test]
fn output_comes_at_once_in_order_and_a_closed_pipe_reaches_the_command() {
    let sandbox = sandbox();
    let mut child = start(&sandbox, "echo first; read reply; echo $reply");
    let mut output = BufReader::new(child.stdout.take().unwrap());
    assert_eq!(next_line(&mut output), "first");
    child.stdin.take().unwrap().write_all(b"second\n").unwrap();
    assert_eq!(next_line(&mut output), "second");
    assert!(Watchdog::new(child).wait().success());

    let line = r#""$0" run -- sh -c 'for n in 1 2 3; do echo o$n; echo e$n >&2; done' 2>&1
        "$0" run -- yes | head -1"#;
    let ran = run(sandbox.command("sh").args(["-c", line, SESSLOG]), "");
    assert_eq!(ran.ok(), "o1\ne1\no2\ne2\no3\ne3\ny\n");
}

#[test]
fn a_process_that_is_left_behind_neither_holds_it_up_nor_loses_its_output() {
    let sandbox = sandbox();
    let mut child = start(&sandbox, "exec 3<&0; (read word <&3; echo $word) &");
    let (mut input, mut output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    assert!(Watchdog::new(child).wait().success());
    input.write_all(b"late\n").unwrap();
    let mut late = String::new();
    output.read_to_string(&mut late).unwrap();
    assert_eq!(late, "late\n");
}

#[test]
fn a_signal_reaches_the_command_and_what_it_stopped_is_no_result() {
    let sandbox = sandbox();
    // The loop gives the shell its chance to run a trap, and ends if the test does.
    let wait = "echo ready; while kill -0 $PPID; do cat /dev/null; done";
    for (trap, code, signal) in [("trap 'exit 0' TERM", Some(0), None), (":", None, Some(15))] {
        let mut child = start(&sandbox, &format!("{trap}; {wait}"));
        next_line(&mut BufReader::new(child.stdout.take().unwrap()));
        run(sandbox.command("kill").arg(child.id().to_string()), "").ok();
        let status = Watchdog::new(child).wait();
        assert_eq!((status.code(), status.signal()), (code, signal));
        assert_eq!(tests_of_head(&sandbox)["state"], "unknown");
    }
}

#[test]
fn it_needs_no_session_and_makes_none() {
    let sandbox = sandbox();
    sandbox.script("bin/pytest", "echo '3 passed, 1 skipped in 0.1s'");
    sandbox.script("bin/accept", "exit 0");
    sandbox.run(&["run", "--", "accept"]).ok();
    assert_eq!(tests_of_head(&sandbox)["state"], "not_run");

    let mut selecting = sandbox.command(SESSLOG);
    selecting.env("PYTEST_ADDOPTS", "-k cart");
    run(selecting.args(["run", "--", "pytest"]), "").ok();
    assert_eq!(tests_of_head(&sandbox)["state"], "partial");
    sandbox
        .run(&["run", "--as", "tests", "--", "pytest", "a.py"])
        .ok();
    assert_eq!(tests_of_head(&sandbox)["state"], "partial");

    sandbox.run(&["run", "--", "pytest"]).ok();
    let tests = tests_of_head(&sandbox);
    let counts = json!({ "passed": 3, "failed": 0, "skipped": 1 });
    assert_fields(
        &tests,
        json!({ "state": "passed", "command": "pytest", "counts": counts }),
    );
    assert_has(
        sandbox
            .run(&["show", tests["session_id"].as_str().unwrap()])
            .ok(),
        &["pytest"],
    );
    assert_eq!(sandbox.json(&["list", "--all"]), json!([]));

    sandbox
        .run(&["run", "--as", "build", "--", "accept", "-x"])
        .ok();
    sandbox
        .run(&["receipt", "HEAD", "--require", "tests,build"])
        .ok();
}

#[test]
fn inside_a_session_it_is_that_sessions_check_and_counts_once() {
    let sandbox = sandbox();
    sandbox.script("bin/pytest", "echo '1 failed, 2 passed in 0.1s'; exit 1");
    let session = sandbox.session("s");
    let output = session.run(&["run", "--", "pytest"], "").fails(1);
    session.bash("sesslog run -- pytest | cat", 0, &output);
    assert_eq!(
        session.log("--skill fix --phase test --status pass"),
        "contradicted"
    );
    assert_fields(
        &tests_of_head(&sandbox),
        json!({ "state": "failed", "session_id": "s" }),
    );
    assert_fields(
        &sandbox.json(&["list"])[0],
        json!({ "tool_calls": 1, "tool_errors": 1 }),
    );
    assert_eq!(
        sandbox
            .run(&["export"])
            .ok()
            .matches(r#""checks":"#)
            .count(),
        1
    );

    // The line has a variable that the run itself cannot tell from its surroundings.
    sandbox.script("bin/make", "exit 0");
    sandbox.git(&["checkout", "-qb", "other"]);
    sandbox.write("project/a.py", "");
    session.run(&["run", "--", "make", "test"], "").ok();
    session.bash("ONLY=cart sesslog run -- make test", 0, "");
    assert_eq!(
        sandbox.json(&["receipt"])["working_tree"]["tests"]["state"],
        "partial"
    );

    // A sandbox kept the run from writing, so the call's own line is all that there is.
    session.bash("sesslog run --as lint -- sh -c 'a && b'", 0, "");
    assert_eq!(
        sandbox.json(&["receipt"])["working_tree"]["lint"]["state"],
        "passed"
    );
}

#[test]
fn secrets_are_masked_and_an_excluded_folder_leaves_nothing() {
    let sandbox = sandbox();
    let script = format!("echo 'error: bad token {SECRET}'; exit 1");
    let args = ["run", "--as", "tests", "--", "sh", "-c", &script];
    sandbox.configure("exclude = ['~/project']");
    assert_has(sandbox.run(&args).fails(1), &[SECRET]);
    assert_eq!(sandbox.stored(), "");
    sandbox.configure("");
    sandbox.run(&args).fails(1);
    assert_has(sandbox.stored(), &["bad token"]);
    assert_lacks(sandbox.stored(), &[SECRET]);
}
