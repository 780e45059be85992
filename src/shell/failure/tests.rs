use super::*;

fn failed(command: &str, exit_code: i32, output: &str) -> ToolCall {
    let mut tool = ToolCall {
        name: "shell".into(),
        kind: crate::model::ToolKind::Shell,
        command: Some(command.into()),
        outcome: Outcome::Error,
        exit_code: Some(exit_code),
        ..Default::default()
    };
    tool.error = excerpt(&tool, output);
    tool
}

fn of(output: &str) -> Cause {
    cause(&failed("cd x && make", 2, output), &[]).unwrap()
}

#[test]
fn finds_and_folds_the_error_line() {
    for (output, signature) in [
        ("Exit code 1", "make failed with no message"),
        (
            "Exit code 127\n/bin/bash: line 3: pytest: command not found",
            "pytest: command not found",
        ),
        (
            "(eval):1: command not found: python3",
            "python3: command not found",
        ),
        ("sh: 1: jq: not found", "jq: command not found"),
        (
            "cat: notes: No such file or directory",
            "cat: <path>: No such file or directory",
        ),
        (
            "warning: unused variable: `error`\n\
             error[E0599]: no method named `a` found for struct `B`\n \
             --> src/a.rs:1:2\n\
             error: could not compile `x`",
            "error[E0599]: no method named <name> found for struct <name>",
        ),
        (
            "Traceback (most recent call last):\n  \
             File \"/a/b.py\", line 1\n    \
             raise ValueError(x)\n\
             ModuleNotFoundError: No module named 'yaml'",
            "ModuleNotFoundError: No module named 'yaml'",
        ),
        (
            "src/a.ts(3,14): error TS2307: Cannot find module 'zod'.",
            "error TS2307: Cannot find module 'zod'.",
        ),
        (
            "2026-01-02T03:04:05Z ERROR request 9f8e7d6c5b failed after 30.5s: HTTP 503",
            "ERROR request <id> failed after <n>s: HTTP 503",
        ),
        (
            "test a ... FAILED\n\
             thread 'a' panicked at src/a.rs:3:5:\n\
             attempt to divide by zero\n\
             note: run with X",
            "panicked: attempt to divide by zero",
        ),
        (
            "npm error Missing script: \"lint\"\n\
             npm error A complete log of this run can be found in: /x",
            "npm error Missing script: \"lint\"",
        ),
        (
            "error: unexpected argument '--fast' found\n\nUsage: x [OPTIONS]",
            "error: unexpected argument '--fast' found",
        ),
        (
            "error: Failed to spawn: `ruff`\n  \
             Caused by: No such file or directory (os error 2)",
            "ruff: command not found",
        ),
        (
            "env: ‘node’: No such file or directory",
            "node: command not found",
        ),
        (
            "exec: \"protoc\": executable file not found in $PATH",
            "protoc: command not found",
        ),
        (
            "'jq' is not recognized as an internal or external command,\noperable program",
            "jq: command not found",
        ),
        (
            "a.c:1:10: fatal error: zlib.h: No such file or directory",
            "fatal error: zlib.h: No such file or directory",
        ),
        (
            "E: Unable to locate package libfoo\nERROR: failed to solve",
            "E: Unable to locate package libfoo",
        ),
        (
            "╷\n│ Error: Unsupported argument\n│   on main.tf line 3\n╵",
            "Error: Unsupported argument",
        ),
        (
            "F401 [*] `os` imported but unused\n --> a.py:1:8\nFound 1 error.",
            "F401 [*] <name> imported but unused",
        ),
        (
            "--- FAIL: TestA\n a_test.go:9: starting\n a_test.go:20: got 1, want 2\nFAIL",
            "got <n>, want <n>",
        ),
        (
            "PASS a.js\n\
             console.error\n \
             TypeError: mock\n \
             at a.js:1\n\
             FAIL b.js\n \
             RangeError: real",
            "RangeError: real",
        ),
        (
            "error: failed to load\n\
             \n\
             Caused by:\n  \
             failed to parse\n\
             \n\
             Caused by:\n  \
             no targets",
            "Caused by: no targets",
        ),
        ("./a.go:7:2: undefined: fooBar", "undefined: <name>"),
        (
            "compiling error_handler.c\n0 errors so far\nout of cheese",
            "make: (output with no recognised error)",
        ),
    ] {
        assert_eq!(of(output).signature, signature);
    }
}

#[test]
fn one_cause_does_not_split() {
    for (one, other) in [
        (
            " ! [rejected] main -> main (fetch first)",
            " ! [rejected] dev -> dev (fetch first)",
        ),
        (
            "CONFLICT (content): Merge conflict in Makefile",
            "CONFLICT (content): Merge conflict in a/b.rs",
        ),
        ("E   assert 1 == 2", "E   AssertionError: assert 3 == 4"),
        (
            "EISDIR: illegal operation on a directory, read",
            "EISDIR: illegal operation on a directory, read '/a'",
        ),
    ] {
        assert_eq!(of(one).key, of(other).key);
    }
}

#[test]
fn a_code_groups_diagnostics_unless_a_module_is_missing() {
    assert_eq!(
        of("error[E0599]: no method `a` for struct `B`").key,
        of("error[E0599]: no variant `c` for enum `D`").key
    );
    assert_ne!(of("error[E0599]: x").key, of("error[E0308]: x").key);
    assert_ne!(
        of("error[E0432]: unresolved import `a`").key,
        of("error[E0432]: unresolved import `b`").key
    );
}

#[test]
fn a_task_runner_is_looked_through() {
    for (output, signature) in [
        (
            "[vet] $ check\n[vet] ERROR task failed\na_test.go:3:9: too long (lll)\n1 issues:",
            "too long (lll)",
        ),
        (
            "[vet:go] $ check\n[vet:go] a.go:3:9: undefined: cart\n[vet:go] ERROR task failed",
            "undefined: <name>",
        ),
        (
            "@shop/web build: a.ts(1,2): error TS2322: wrong type\n@shop/web build: Exited with code 2",
            "error TS2322: wrong type",
        ),
        (
            "$ biome check\n× Formatter would differ\nerror: script \"lint\" exited with code 1",
            "× Formatter would differ",
        ),
        (
            "[vet] $ check\n[vet] ERROR task failed",
            "ERROR task failed",
        ),
    ] {
        assert_eq!(of(output).signature, signature);
    }
}

#[test]
fn wordings_of_one_cause_share_a_key() {
    for (one, other) in [
        ("(eval):1: == not found", "zsh:3: =====NEXT== not found"),
        (
            "a.go:1:2: `a` is unused (unused)",
            "b.go:3:4: field b is idle (unused)",
        ),
        (
            "sed: can't read a/b: No such file or directory",
            "sed: c: No such file or directory",
        ),
        (
            "File does not exist.",
            "File does not exist. Note: your current folder is /a.",
        ),
        (
            "a.go:1:2: cannot use n (variable of type int) as string value in return",
            "a.go:3:4: cannot use f(s) (value of type Cart) as int value in assignment",
        ),
        ("4:7  error  Too long", "500:15  error  Too long"),
        ("cannot find pane: left-one", "cannot find pane: right-two"),
    ] {
        assert_eq!(of(one).key, of(other).key);
    }
    assert_ne!(
        of("a.go:1:2: bad (noctx)").key,
        of("a.go:1:2: bad (dupl)").key
    );
}

#[test]
fn an_answer_of_no_is_not_a_failure() {
    for (command, code, output, is_failure) in [
        ("rg total src", 1, "", false),
        ("cd a && git config --get user.name", 1, "", false),
        ("cat a.py; grep total b.py", 1, "return 'invalid'", false),
        ("command -v jq", 1, "", false),
        (
            "rg total nowhere",
            2,
            "rg: nowhere: No such file or directory",
            true,
        ),
        ("lister | grep a", 1, "sh: lister: command not found", true),
        ("make && grep a b", 1, "cannot link", true),
        ("echo ===; grep a b", 1, "(eval):1: == not found", true),
        ("git push", 1, "", true),
        ("grep -q a b && ./load", 1, "out of cheese", true),
    ] {
        let tool = failed(command, code, output);
        assert_eq!(cause(&tool, &[]).is_some(), is_failure, "{command}");
    }
}

#[test]
fn only_messages_are_kept_of_what_a_command_printed() {
    let nothing = "(output with no recognised error)";
    let missing = "ls: cannot access 'x': No such file or directory";
    for (command, output, kept) in [
        ("head a.csv; false", "name,card\nAda,4000", nothing),
        ("./dump", "Ada,payment failed\nBob\terror: late", nothing),
        (
            "cat notes; false",
            "Ada must be told\nerror: string;",
            nothing,
        ),
        ("diff a b", "2c2\n< Ada is missing\n---\n> Ada", nothing),
        (
            "git diff --exit-code",
            "@@ -1 +1 @@\n-a failed\n b is unknown",
            nothing,
        ),
        ("rg -n a; false", "a.py:3:    b = 'invalid'", nothing),
        (
            "ls x; cat a",
            &format!("{missing}\nAda 4000\nBob unknown"),
            missing,
        ),
        (
            "./dump",
            "Ada 4000\nKeyError: 'a'\nBob 5000",
            "KeyError: 'a'",
        ),
        (
            "cat >a <<E\nb\nE\n./load",
            "could not load",
            "could not load",
        ),
        (
            "gh pr view",
            "no pull requests found",
            "no pull requests found",
        ),
        ("cd a && ./load", "out of cheese", "out of cheese"),
        ("./dump", "Ada,4000", nothing),
        ("echo broken; exit 3", "broken", "broken"),
        ("gh api x", "HTTP 403: Go away\nBye", "HTTP 403: Go away"),
        ("cat a; tar xf b", "Ada\ntar: Short read", "tar: Short read"),
        (
            "./load | tail",
            "Ada\ncould not connect",
            "could not connect",
        ),
    ] {
        let error = failed(command, 1, output).error;
        assert_eq!(error.as_deref(), Some(kept), "{command}");
    }
}

#[test]
fn a_node_test_has_one_cause_under_either_reporter() {
    let tap = |fields: &str| {
        format!(
            "not ok 1 - rounds\n  ---\n  failureType: 'testCodeFailure'\n  {fields}\n  ...\n\
             not ok 1 - cart\n  ---\n  error: '1 subtest failed'\n  code: 'ERR_TEST_FAILURE'\n  \
             ...\n# pass 2\n# fail 1"
        )
    };
    for (fields, spec, signature) in [
        (
            "error: '0 == 200'\n  code: 'ERR_ASSERTION'\n  name: 'AssertionError'",
            "AssertionError [ERR_ASSERTION]: 0 == 200",
            "AssertionError [ERR_ASSERTION]: <n> == <n>",
        ),
        (
            "error: |-\n    Expected values to be strictly equal:\n\n    1 !== 2\n\n  \
             code: 'ERR_ASSERTION'\n  name: 'AssertionError'",
            "AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:\n\n  1 !== 2",
            "AssertionError [ERR_ASSERTION]: Expected values to be strictly equal",
        ),
        (
            "error: \"Cannot read properties of null (reading 'x')\"\n  \
             code: 'ERR_TEST_FAILURE'\n  name: 'TypeError'",
            "TypeError: Cannot read properties of null (reading 'x')",
            "TypeError: Cannot read properties of null (reading <name>)",
        ),
        (
            "error: 'test timed out after 50ms'\n  code: 'ERR_TEST_FAILURE'",
            "'test timed out after 50ms'",
            "Error: test timed out after <n>ms",
        ),
    ] {
        assert_eq!(of(&tap(fields)).signature, signature);
        let spec = format!("✖ rounds (1.2ms)\n  {spec}\n\nℹ pass 2\nℹ fail 1");
        assert_eq!(of(&spec).signature, signature);
    }
    let crash = "# Error: Cannot find module 'left-pad'\n# Require stack:\n".to_owned()
        + &tap("error: 'test failed'\n  code: 'ERR_TEST_FAILURE'");
    assert_eq!(of(&crash).signature, "Error: Cannot find module 'left-pad'");
}
