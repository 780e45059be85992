//! Code mode with legacy history, where commands are only in the script.

use super::*;

fn script(id: &str, source: &str) -> Value {
    response(
        "custom_tool_call",
        id,
        json!({ "name": "exec", "input": source }),
    )
}

fn printed(id: &str, status: &str, texts: &[&str]) -> Value {
    let header = format!("Script {status}\nWall time 1 seconds\nOutput:\n");
    let mut blocks = vec![json!({ "text": header })];
    blocks.extend(texts.iter().map(|text| json!({ "text": text })));
    response("custom_tool_call_output", id, json!({ "output": blocks }))
}

fn read(records: &[Value]) -> Vec<Value> {
    let sandbox = Sandbox::new();
    let header = [wrapped("session_meta", json!({ "id": ROOT, "cwd": "/p" }))];
    save(&sandbox, ROOT, &[&header, records].concat());
    calls(&sandbox)
}

fn run(source: &str, texts: &[&str]) -> Vec<Value> {
    read(&[script("a", source), printed("a", "completed", texts)])
}

#[test]
fn commands_are_read_in_every_quoting() {
    let source = r#"
        // tools.exec_command({cmd: "commented"})
        const quote = /["']/g, name = 'b\'s'
        await tools.exec_command({"cmd": "echo \"a\" \u00e9", workdir: "sub/../lib"})
        await tools.exec_command({cmd: `echo ${name} ${load("x")}`, workdir: "/p/"});
        const run = async (cmd) => tools.exec_command({cmd});
        await run(String.raw`grep \d` + " x");
        if (load("y")) await run("skipped");
    "#;
    let calls = run(source, &[]);
    let commands = json!(["echo \"a\" é", "echo b's …", "grep \\d x"]);
    assert_eq!(column(&calls, "command"), commands);
    assert_eq!(column(&calls, "workdir"), json!(["/p/lib", null, null]));
    assert_eq!(
        column(&calls, "outcome"),
        json!(["unknown", "unknown", "unknown"])
    );
    assert_eq!(
        column(&calls, "tool_use_id"),
        json!(["exec-a-1", "exec-a-2", "exec-a-3"])
    );
}

#[test]
fn each_result_goes_to_the_command_that_it_was_printed_for() {
    let source = r#"
        const rs = await Promise.all(["a", "b"].map(n => tools.exec_command({cmd: `make ${n}`})));
        text(JSON.stringify(rs[1]));
        for (const [i, r] of rs.entries()) text(`${i}: ${r.output}\nexit=${r.exit_code}`);
    "#;
    let second = r#"{"exit_code":2,"output":"no"}"#;
    let calls = run(source, &[second, "0: \nexit=7\nexit=0", "1: no\nexit=2"]);
    assert_eq!(column(&calls, "command"), json!(["make a", "make b"]));
    assert_eq!(column(&calls, "exit_code"), json!([0, 2]));
}

#[test]
fn result_lines_are_kept_only_when_their_command_is_clear() {
    let start = r#"const a = await tools.exec_command({cmd: "pytest a"});
        const b = await tools.exec_command({cmd: "pytest b"});"#;
    let line = "1 failed, 2 passed in 0.1s";
    let clear = run(&format!("{start} text(b.output)"), &[line]);
    assert_eq!(column(&clear, "summary"), json!([null, line]));
    assert_eq!(column(&clear, "outcome"), json!(["unknown", "unknown"]));
    let unclear = run(&format!("{start} text(a.output + b.output)"), &[line]);
    assert_eq!(column(&unclear, "summary"), json!([null, null]));
}

#[test]
fn a_slow_command_is_followed_through_polls_and_waits() {
    let wait = json!({ "name": "wait", "arguments": r#"{"cell_id":"3"}"# });
    let calls = read(&[
        script("a", r#"text(await tools.exec_command({cmd: "make"}))"#),
        printed("a", "completed", &[r#"{"session_id":7,"output":""}"#]),
        script("b", "text(await tools.write_stdin({session_id: 7}))"),
        printed("b", "running with cell ID 3", &[]),
        response("function_call", "c", wait),
        printed("c", "completed", &[r#"{"exit_code":2,"output":"boom"}"#]),
    ]);
    assert_fields(
        &calls[0],
        json!({ "command": "make", "exit_code": 2, "error": "boom" }),
    );
}

#[test]
fn a_call_with_its_own_record_counts_once_and_keeps_its_order() {
    let source = r#"await tools.exec_command({cmd: "make"});
        await tools.apply_patch("*** Begin Patch\n*** Add File: a\n+x\n*** End Patch");"#;
    let end = printed("a", "completed", &[]);
    let patch = item(json!({ "type": "FileChange", "id": "p", "changes": { "a": {} } }));
    let ids = |records: &[Value]| column(&read(records), "tool_use_id");
    assert_eq!(
        ids(&[script("a", source), patch, end.clone()]),
        json!(["exec-a-1", "p"])
    );
    assert_eq!(
        ids(&[script("a", source), end, command("c", "make", 0)]),
        json!(["exec-a-2", "c"])
    );
}

#[test]
fn commands_after_a_patch_that_threw_did_not_run() {
    let source = r#"await tools.apply_patch("x"); await tools.exec_command({cmd: "make"})"#;
    let error = "Script error:\napply_patch verification failed";
    let calls = read(&[script("a", source), printed("a", "failed", &[error])]);
    assert_eq!(column(&calls, "outcome"), json!(["error"]));
}

#[test]
fn a_script_without_end_is_given_up() {
    for source in [
        "const f = x => f([x, x]) + f(x); f(1)",
        "let s = 'ab'; for (let i = 0; i < 999; i++) s += s",
        &"([`${".repeat(10_000),
    ] {
        assert_eq!(column(&run(source, &[]), "tool"), json!(["exec"]));
    }
}

#[test]
fn a_printed_error_is_a_failure_and_the_other_results_are_counted_as_unknown() {
    let sandbox = Sandbox::new();
    let mut records = vec![wrapped("session_meta", json!({ "id": ROOT, "cwd": "/p" }))];
    for (id, command, output) in [
        ("a", "git show 03f6", "fatal: bad object 03f6"),
        (
            "b",
            "cargo build",
            "error[E0425]: no `x`\nerror: could not compile `a`",
        ),
        ("c", "go build ./...", "# shop\n./a.go:3:5: undefined: x"),
        ("d", "cat build.log", "a.c:3:5: error: expected ';'"),
        ("e", "ls", "a.c"),
    ] {
        let source = format!("text((await tools.exec_command({{cmd: '{command}'}})).output)");
        records.extend([script(id, &source), printed(id, "completed", &[output])]);
    }
    save(&sandbox, ROOT, &records);

    let counts = json!({ "tool_calls": 5, "tool_errors": 3, "tool_unknown": 2 });
    assert_fields(&sandbox.json(&["list", "--all"])[0], counts);
    assert_has(sandbox.run(&["list", "--all"]).ok(), &["3+2?"]);
    let shown = sandbox.run(&["show", ROOT]).ok();
    assert_has(shown, &["3 failed, 2 unknown", "error, by its output"]);
    let errors = sandbox.run(&["errors", "--all"]);
    assert_has(&errors.stderr, &["3 failures", "2 results unknown"]);
}

#[test]
fn patches_have_diffs_and_an_empty_script_has_no_row() {
    let sandbox = Sandbox::new();
    let patch =
        r#"await tools.apply_patch("*** Begin Patch\n*** Update File: x\n-a\n+b\n*** End Patch")"#;
    let changes = json!({ "/p/y": { "type": "update", "unified_diff": "@@ -1 +1 @@\n-c\n+d\n" } });
    let records = [
        wrapped("session_meta", json!({ "id": ROOT, "cwd": "/p" })),
        item(json!({ "type": "FileChange", "id": "b", "status": "completed", "changes": changes })),
        script("a", patch),
        printed("a", "completed", &[]),
        script("c", "text(1)"),
        printed("c", "completed", &[]),
        response(
            "function_call",
            "d",
            json!({ "name": "wait", "arguments": "{}" }),
        ),
    ];
    save(&sandbox, ROOT, &records);
    assert_eq!(
        crate::conversation::diffs(&sandbox, ROOT),
        json!([["y", "@@ -1 +1 @@\n-c\n+d"], ["x", "-a\n+b"]])
    );
    let page = sandbox.run(&["show", ROOT, "--format", "markdown"]).ok();
    assert_lacks(page, &["**exec**", "**wait**"]);
}
