//! What counts as proof of a result, a kind, an extent and a count.

use super::*;
use crate::model::{Cut, Exit};
use CheckResult::{Failed, Passed, Unknown};

const GREEN: &str = "3 passed in 1s";

fn first(call: &ToolCall) -> Observation {
    observe(call, &parse(call.command.as_deref().unwrap()), &[]).remove(0)
}

#[test]
fn an_observed_exit_code_comes_before_the_output() {
    let watched = |code, output| {
        let mut call = call("pytest | tail -1", 0, output);
        call.exits = vec![Exit {
            command: "pytest".into(),
            code: Some(code),
            never_ran: false,
        }];
        let seen = first(&call);
        (seen.result, seen.is_by_exit_code())
    };
    assert_eq!(watched(0, ""), (Passed, true));
    assert_eq!(watched(1, GREEN), (Failed, true));
    assert_eq!(watched(141, ""), (Unknown, false));
    assert_eq!(watched(0, "no tests ran in 1s"), (Unknown, false));
}

#[test]
fn what_the_host_cut_or_saw_fail_is_no_pass() {
    let whole = || call("pytest | tee run.log", 0, GREEN);
    assert_eq!(first(&whole()).result, Passed);
    let (mut cut, mut failed) = (whole(), whole());
    cut.output_cut = Some(Cut::End);
    failed.hidden_failure = true;
    assert_eq!(first(&cut).result, Unknown);
    assert_eq!(first(&failed).result, Unknown);
    cut.output_cut = Some(Cut::Middle);
    assert_eq!(first(&cut).result, Passed);
    let typed = "Test Files  2 passed (2)\nTests  5 passed (5)\nType Errors  no errors";
    assert_eq!(first(&call("vitest | cat", 0, typed)).result, Passed);
    let mut excused = call("./test.sh && grep -c x a.py", 0, "");
    excused.exit_code = Some(1);
    assert_eq!(first(&excused).result, Unknown);
}

#[test]
fn a_summary_that_may_have_lost_a_failure_is_no_pass() {
    for (line, output) in [
        (
            "playwright test | tail -2",
            "  a.spec.js:9:1 › sums\n  7 passed (2s)",
        ),
        ("jest | tail -2", "Tests: 4 passed, 4 total\nTime: 1 s"),
        ("for f in a b; do pytest $f; done | tail -1", GREEN),
        ("make test | tail", "3 passed in 1s\nSegmentation fault"),
    ] {
        assert_ne!(results(line, 0, output), [Passed], "{line}");
    }
}

#[test]
fn a_run_of_nothing_is_no_pass_and_a_stopped_one_no_failure() {
    for (line, code, output) in [
        ("npm test", 0, "> app@1.0.0 test\n> echo later\n\nlater"),
        ("make test", 0, "make: Nothing to be done for 'test'."),
        ("set -o pipefail; pytest -v | head -1", 1, "collecting"),
        ("python /tmp/test_idea.py", 1, "AssertionError"),
        (
            "cd gone && pytest",
            1,
            "bash: cd: gone: No such file or directory",
        ),
    ] {
        assert_eq!(results(line, code, output), [Unknown], "{line}");
    }
}

#[test]
fn a_type_check_is_never_a_test() {
    for (line, output) in [
        ("npm run test:types", ""),
        ("npm test", "> app@1.0.0 test\n> tsc --noEmit"),
    ] {
        let seen = &seen(line, 0, output)[0];
        assert!(!seen.ran_tests() && seen.checks_types(), "{line}");
    }
}

#[test]
fn a_run_is_whole_only_if_nothing_can_have_selected_tests() {
    let extent = |line, output| seen(line, 0, output)[0].extent();
    for line in [
        "go test -race -count=1 -timeout 60s ./...",
        "cargo test --workspace --no-fail-fast -- --nocapture",
        "CI=1 pytest -q -x -n 4 --tb=short --color=no",
        "npx vitest run --reporter dot",
        "pnpm -r test",
        "make -j4 test",
    ] {
        assert_eq!(extent(line, ""), Extent::Whole, "{line}");
    }
    for line in [
        "pytest --deselect a.py::x",
        "pytest --lf",
        "pytest tests/unit",
        "jest --shard 1/2",
        "go test ./a ./b",
        "cargo test -p core",
        "npm run test:integration",
        "npm test -- cart",
    ] {
        assert_eq!(extent(line, ""), Extent::Part, "{line}");
    }
    for line in ["pytest --new-flag", "SUITE=fast pytest", "pytest tests"] {
        assert_eq!(extent(line, ""), Extent::Unknown, "{line}");
    }
    assert_eq!(
        extent("pytest", "3 passed, 2 deselected in 1s"),
        Extent::Part
    );
}

#[test]
fn a_failure_keeps_its_counts_and_names() {
    for (line, output, passed, name) in [
        (
            "pytest",
            "FAILED a.py::x - no\n1 failed, 2 passed in 1s",
            Some(2),
            "a.py::x",
        ),
        (
            "python -m unittest",
            "FAIL: test_x (a.T.test_x)\nRan 3 tests in 0.1s\n\nFAILED (failures=1)",
            Some(2),
            "test_x",
        ),
        (
            "cargo test",
            "test a::x ... FAILED\ntest result: FAILED. 2 passed; 1 failed; 0 ignored",
            Some(2),
            "a::x",
        ),
        (
            "go test ./...",
            "--- FAIL: TestX (0.00s)\nFAIL\nFAIL\tapp\t0.1s",
            None,
            "TestX",
        ),
        (
            "node --test",
            "not ok 3 - adds\n# pass 2\n# fail 1",
            Some(2),
            "adds",
        ),
        (
            "node --test",
            "✖ adds (1.5ms)\nℹ pass 2\nℹ fail 1",
            Some(2),
            "adds",
        ),
        (
            "jest",
            "FAIL a.test.js\nTest Suites: 1 failed, 1 total\nTests: 1 failed, 2 passed, 3 total",
            Some(2),
            "a.test.js",
        ),
    ] {
        let seen = &seen(line, 1, output)[0];
        let tally = seen.tally().expect(output);
        assert_eq!((tally.passed, tally.failed), (passed, 1), "{output}");
        assert_eq!(seen.failing, Some(vec![name.into()]), "{output}");
    }
    let unbuilt = "--- FAIL: TestX (0.00s)\nFAIL\tapp\t0.1s\nFAIL\tapp/b [build failed]";
    assert_eq!(seen("go test ./...", 1, unbuilt)[0].failing, None);
}
