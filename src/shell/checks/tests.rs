mod proof;

use super::*;
use crate::model::{Outcome, ToolCall};
use crate::shell::parse;
use crate::shell::runners::Sample;

fn call(line: &str, exit_code: i32, output: &str) -> ToolCall {
    let outcome = if exit_code == 0 {
        Outcome::Ok
    } else {
        Outcome::Error
    };
    ToolCall {
        outcome,
        exit_code: Some(exit_code),
        command: Some(line.into()),
        summary: summary::of_command(line, &[], || output),
        ..Default::default()
    }
}

fn seen(line: &str, exit_code: i32, output: &str) -> Vec<Observation> {
    observe(&call(line, exit_code, output), &parse(line), &[])
}

fn results(line: &str, exit_code: i32, output: &str) -> Vec<CheckResult> {
    let observations = seen(line, exit_code, output);
    observations.iter().map(|seen| seen.result).collect()
}

fn purposes(line: &str) -> Vec<Purpose> {
    find(&parse(line), &[])
        .iter()
        .map(|check| check.purpose)
        .collect()
}

#[test]
fn every_runner_agrees_with_its_samples() {
    let piped = |line, output| results(&format!("{line} | tail"), 0, output);
    for sample in runners::ALL.iter().flat_map(|runner| runner.samples) {
        match *sample {
            Sample::Check(line, purpose) => assert_eq!(purposes(line), [purpose], "{line}"),
            Sample::NotCheck(line) => assert_eq!(purposes(line), [], "{line}"),
            Sample::Passes(line, output) => {
                assert_eq!(piped(line, output), [CheckResult::Passed], "{output}");
            }
            Sample::Fails(line, output) => {
                assert_eq!(piped(line, output), [CheckResult::Failed], "{output}");
            }
            Sample::NeverStarts(line, output) => {
                assert!(seen(line, 1, output)[0].is_false_start, "{output}");
            }
            Sample::RunsNothing(line, output) => {
                assert_eq!(results(line, 0, output), [CheckResult::Unknown], "{output}");
            }
        }
    }
}

#[test]
fn every_runner_has_a_sample_and_its_own_programs() {
    let mut seen = std::collections::BTreeSet::new();
    for runner in runners::ALL {
        assert!(!runner.samples.is_empty(), "{:?}", runner.programs);
        for program in runner.programs {
            assert!(seen.insert(program), "{program} has two entries");
        }
    }
}

#[test]
fn finds_checks_through_wrappers() {
    for (line, purpose) in [
        (
            "cd app && CI=1 timeout -k 5 60 uv run --with x python3 -m pytest -q",
            Purpose::Test,
        ),
        ("env -u A npx --yes vitest run", Purpose::Test),
        (
            "docker compose exec -T web bundle exec rspec",
            Purpose::Test,
        ),
        ("python -u -W error -m pytest", Purpose::Test),
        ("docker compose -f ci.yml exec app pytest", Purpose::Test),
        ("docker run --rm -v a:b image pytest", Purpose::Test),
        ("npx jest@29", Purpose::Test),
    ] {
        assert_eq!(purposes(line), [purpose], "{line}");
    }
    for line in [
        "echo cargo test",
        "grep pytest x",
        "pytest --version",
        "which jest",
        "pytest -h",
        "python tool.py -m pytest",
    ] {
        assert_eq!(find(&parse(line), &[]), [], "{line}");
    }
}

#[test]
fn a_hidden_exit_code_proves_nothing() {
    for line in [
        "pytest | tail -3",
        "pytest || true",
        "pytest; echo done",
        "pytest\nls",
        "pytest &",
        "(pytest && echo ok) | cat",
        "! pytest",
        "ls || pytest",
        "x=$(pytest); echo",
        "if pytest; then echo y; fi",
        "bash -c 'pytest' | tee log",
        "pytest -k a…",
    ] {
        assert_eq!(results(line, 0, "..."), [CheckResult::Unknown], "{line}");
    }
    for line in [
        "pytest 2>&1",
        "ls; pytest;\n",
        "pytest && ls | wc -l",
        "set -o pipefail; pytest | tail",
        "set -eu\npytest\nls",
        "{ cd x && pytest; } > log",
        "pytest || exit 1",
    ] {
        assert_eq!(results(line, 0, ""), [CheckResult::Passed], "{line}");
    }
}

#[test]
fn part_of_a_summary_proves_nothing() {
    assert_eq!(
        results("cargo test | tail", 0, "Finished `test` profile"),
        [CheckResult::Unknown]
    );
    assert_eq!(
        results("cargo test | head -3", 0, "test result: ok. 2 passed"),
        [CheckResult::Unknown]
    );
}

#[test]
fn a_failure_is_blamed_on_the_command_that_had_it() {
    assert_eq!(
        results("pytest && git push", 1, "2 passed in 1s"),
        [CheckResult::Passed]
    );
    assert_eq!(results("pytest && echo ok", 1, ""), [CheckResult::Failed]);
    assert_eq!(
        results("ruff check && pytest", 1, "1 failed in 1s"),
        [CheckResult::Passed, CheckResult::Failed]
    );
    assert_eq!(
        results("pytest", 127, "pytest: command not found"),
        [CheckResult::Unknown]
    );
}

#[test]
fn a_success_is_not_lent_to_another_runner() {
    use CheckResult::*;
    assert_eq!(
        results("pytest | tail; npm test | tail", 0, "3 passed in 1s"),
        [Passed, Unknown]
    );
    assert_eq!(
        results(
            "pytest | tail; npm test | tail",
            0,
            "Tests: 3 passed, 3 total"
        ),
        [Unknown, Passed]
    );
    assert_eq!(
        results("ruff check | tail; mypy . | tail", 0, "All checks passed!"),
        [Passed, Unknown]
    );
    assert_eq!(
        results(
            "npm run build | tail; npm run lint | tail",
            0,
            "✓ built in 1s"
        ),
        [Passed, Unknown]
    );
    assert_eq!(
        results("npm test | tail; make test | tail", 0, "3 passing (1s)"),
        [Unknown, Unknown]
    );
    assert_eq!(
        results(
            "pytest a | tail; pytest b | tail",
            0,
            "3 passed in 1s\n1 passed in 1s"
        ),
        [Passed, Passed]
    );
}

#[test]
fn only_a_run_that_took_in_as_much_covers_another() {
    let covers = |run, other| find(&parse(run), &[])[0].covers(&find(&parse(other), &[])[0]);
    for (run, other) in [
        ("pytest -q", "python -m pytest tests/a.py::x -v"),
        (
            "pytest tests/ -n 4 --tb short --cov=src",
            "pytest ./tests/a.py -k x",
        ),
        ("pytest a b", "pytest a"),
        ("npm run test", "npm t"),
        ("cargo test -- --test-threads=1", "cargo test"),
        ("cargo test --workspace", "cargo test -p core"),
        ("cargo test login", "cargo build"),
        ("go test ./...", "go test ./pkg/... -run TestA"),
        ("make -j 4 lint test", "make clean test"),
        ("cd web && npm test", "npm --prefix web test"),
    ] {
        assert!(covers(run, other), "{run} should cover {other}");
    }
    for (run, other) in [
        ("pytest a", "pytest"),
        ("pytest a", "pytest a b"),
        ("pytest --ignore a", "pytest"),
        ("pytest a -k x", "pytest a"),
        ("cargo clippy", "cargo test"),
        ("cargo test -p core", "cargo test -p core -p cli"),
        ("cargo test -p core", "cargo test -p core-utils"),
        ("cargo test", "cargo test --workspace"),
        ("cargo test", "cargo test --features x"),
        ("cargo test", "cargo test -- --ignored"),
        ("cargo clippy", "cargo clippy -- -D warnings"),
        ("go test .", "go test ./..."),
        ("go test", "go test ./pkg"),
        ("make test", "make -C a test"),
        ("yarn test", "yarn workspace web test"),
        ("cd apps/a/server && pytest", "cd apps/b/server && pytest"),
    ] {
        assert!(!covers(run, other), "{run} should not cover {other}");
    }
}

#[test]
fn a_printed_or_saved_exit_code_is_the_checks_own() {
    use CheckResult::*;
    for (line, output, result) in [
        ("pytest >/dev/null; echo \"exit=$?\"", "exit=0", Passed),
        ("pytest >/dev/null; echo $?", "2", Failed),
        ("pytest | tail -1; echo exit=$?", "exit=0", Unknown),
        ("pytest || true; echo exit=$?", "exit=0", Unknown),
        ("pytest | tail; echo rc=${PIPESTATUS[0]}", "rc=1", Failed),
        ("pytest; rc=$?; ls; echo got $rc", "got 0", Passed),
        ("pytest; rc=$?; ls; exit $rc", "", Passed),
        ("pytest && echo OK; ls", "OK", Passed),
        ("pytest; echo OK", "OK", Unknown),
        ("pytest | tail && echo OK", "OK", Unknown),
        ("pytest && echo good || echo bad", "bad", Failed),
        ("if pytest; then echo y; else echo n; fi", "y", Passed),
        ("if pytest; then echo y; else echo n; fi", "n", Failed),
    ] {
        assert_eq!(results(line, 0, output), [result], "{line}");
    }
    let twice = "ruff check; echo $?; pytest; echo $?";
    assert_eq!(results(twice, 0, "1\n0"), [Failed, Passed]);
    assert_eq!(results(twice, 0, "0"), [Unknown, Unknown]);
}

#[test]
fn output_counts_only_as_far_as_it_was_seen() {
    use CheckResult::*;
    for (line, output, result) in [
        ("npm test | grep passing", "3 passing (1s)", Unknown),
        ("npm test | grep -E 'pass|fail'", "3 passing (1s)", Passed),
        ("make test | grep ^ok", "ok  \tapp\t1s", Unknown),
        ("go test | head -20", "ok  \tapp\t1s", Passed),
        ("npm test --workspaces | tail -3", "3 passing", Unknown),
        ("pytest > new.log; tail old.log", "3 passed in 1s", Unknown),
        ("pytest > new.log; tail new.log", "3 passed in 1s", Passed),
        ("tsc 2>&1 | head", "", Unknown),
        ("npm run build | tail -5", "> app build\n> tsc", Unknown),
        ("npm run build | head -4", "> app build\n> tsc", Unknown),
        ("tsc | grep cart", "", Unknown),
        ("timeout 5 tsc | tail", "", Unknown),
        ("pytest | tail", "", Unknown),
        ("./test.sh", "1 failed, 2 passed in 1s", Failed),
        ("pytest -s", "FAILED to connect\n2 passed in 1s", Passed),
    ] {
        assert_eq!(results(line, 0, output), [result], "{line}");
    }
    let twice = "pytest | tail -1; pytest | tail -1";
    let output = "1 failed, 2 passed in 1s\n3 passed in 1s";
    assert_eq!(results(twice, 0, output), [Failed, Passed]);
}

#[test]
fn an_error_in_the_code_is_no_false_start() {
    for (line, output) in [
        ("pytest", "ModuleNotFoundError: No module named 'cart'"),
        ("pytest", "sh: 1: gcc: not found\n1 failed in 1s"),
        ("cargo test", "error: could not compile `app`"),
    ] {
        assert_eq!(results(line, 1, output), [CheckResult::Failed], "{output}");
    }
    assert!(seen("ruff check && pytest", 1, "Found 1 error.")[1].is_false_start);
}

#[test]
fn output_tells_what_a_task_ran() {
    assert!(seen("just everything", 0, "3 passed in 1s")[0].ran_tests());
    assert!(seen("just deploy", 1, "error: Recipe `deploy` failed").is_empty());
    assert!(seen("./a.sh; cat old.log", 0, "3 passed in 1s").is_empty());
    assert!(!seen("make check", 0, "All checks passed!")[0].ran_tests());
    let failed = &seen("make check", 2, "All checks passed!\n1 failed in 1s")[0];
    assert!(failed.failed_in(Purpose::Test) && !failed.failed_in(Purpose::Lint));
}

#[test]
fn a_pass_with_fewer_tests_is_weaker() {
    let output = "FAILED a.py::x - assert 0\n1 failed, 2 passed in 1s";
    let failure = &seen("pytest", 1, output)[0];
    assert_eq!(failure.failing, Some(vec!["a.py::x".into()]));
    let weakening = |output| {
        let pass = &seen("pytest", 0, output)[0];
        pass.is_weaker_than(failure)
            .then(|| pass.describe_weakening(failure))
    };
    assert_eq!(weakening("3 passed in 1s"), None);
    assert_eq!(
        weakening("2 passed in 1s").unwrap(),
        "with 2 tests run, against 3"
    );
    let skipped = weakening("3 passed, 1 skipped in 1s");
    assert_eq!(skipped.unwrap(), "with 1 test skipped, against 0");
    let cut = seen("pytest | tail -2", 0, "FAILED a.py::x\n2 failed in 1s");
    assert_eq!(cut[0].failing, None);
}

#[test]
fn saved_output_is_read_by_a_later_call() {
    let run = &seen("pytest | tee run.log >/dev/null", 0, "")[0];
    assert_eq!(run.output_files, ["run.log"]);
    let read = |line| {
        let reader = call(line, 0, "1 failed in 1s");
        observe_output(run, &reader, &parse(line)).map(|seen| seen.result)
    };
    assert_eq!(read("tail run.log"), Some(CheckResult::Failed));
    assert_eq!(read("pytest > run.log; tail run.log"), None);
    assert_eq!(call("cat notes.md", 0, "1 failed in 1s").summary, None);
}
