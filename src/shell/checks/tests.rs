use super::*;
use crate::model::{Outcome, ToolCall};
use crate::shell::parse;

fn shown(line: &str, exit_code: i32, output: &str) -> Vec<CheckResult> {
    let outcome = if exit_code == 0 {
        Outcome::Ok
    } else {
        Outcome::Error
    };
    let tool = ToolCall {
        outcome,
        exit_code: Some(exit_code),
        summary: summary::extract(output),
        ..Default::default()
    };
    let commands = parse(line);
    let checks = find(&commands, &[]);
    checks
        .iter()
        .map(|check| result(check, &checks, &commands, &tool))
        .collect()
}

#[test]
fn finds_checks_through_wrappers() {
    for (line, purpose) in [
        (
            "cd app && CI=1 timeout -k 5 60 uv run --with x python3 -m pytest -q",
            Purpose::Test,
        ),
        ("env -u A npx --yes vitest run", Purpose::Test),
        ("cargo +nightly test --lib", Purpose::Test),
        (
            "docker compose exec -T web bundle exec rspec",
            Purpose::Test,
        ),
        ("./gradlew clean :app:test", Purpose::Test),
        ("bash scripts/run_tests.sh", Purpose::Test),
        ("pnpm --filter web run build", Purpose::Build),
        ("cargo test --no-run", Purpose::Build),
        ("cargo fmt --check", Purpose::Lint),
        ("make -C test check", Purpose::General),
        ("python -u -W error -m pytest", Purpose::Test),
        ("yarn workspace web test", Purpose::Test),
        ("./gradlew testDebugUnitTest", Purpose::Test),
        ("./gradlew build -x test", Purpose::Build),
        ("mvn clean install", Purpose::General),
        ("mvn install -DskipTests", Purpose::Build),
        ("docker compose -f ci.yml exec app pytest", Purpose::Test),
        ("docker run --rm -v a:b image pytest", Purpose::Test),
        ("npx jest@29", Purpose::Test),
    ] {
        assert_eq!(
            find(&parse(line), &[])
                .iter()
                .map(|check| check.purpose)
                .collect::<Vec<_>>(),
            [purpose],
            "{line}"
        );
    }
    for line in [
        "echo cargo test",
        "grep pytest x",
        "test -f x",
        "npm ci",
        "cargo fmt",
        "pytest --version",
        "which jest",
        "make clean-all",
        "npm run seed-test-db",
        "tsc -v",
        "pytest -h",
        "pytest --co",
        "make -n test",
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
        assert_eq!(shown(line, 0, "..."), [CheckResult::Unknown], "{line}");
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
        assert_eq!(shown(line, 0, ""), [CheckResult::Passed], "{line}");
    }
}

#[test]
fn a_runners_summary_settles_a_hidden_exit_code() {
    for (runner, passed, failed) in [
        (
            "pytest",
            "=== 3 passed, 1 warning in 0.12s ===",
            "1 failed, 2 passed in 0.1s",
        ),
        ("pytest", "3 passed in 1s", "==== 1 error in 0.3s ===="),
        (
            "cargo test",
            "test result: ok. 2 passed; 0 failed",
            "test result: FAILED. 1 failed\ntest result: ok. 0 passed",
        ),
        (
            "cargo clippy",
            "    Finished `dev` profile",
            "error: could not compile `a`",
        ),
        (
            "npm test",
            "Tests:       4 passed, 4 total",
            "Tests:       1 failed, 3 passed, 4 total",
        ),
        (
            "mocha",
            "  3 passing (5ms)",
            "  3 passing (5ms)\n  1 failing",
        ),
        ("go test ./...", "ok  \tapp\t0.1s", "ok  \tapp\t0.1s\nFAIL"),
        (
            "python -m unittest",
            "Ran 2 tests in 0.0s\n\nOK",
            "Ran 2 tests in 0.0s\n\nFAILED (failures=1)",
        ),
        ("rspec", "3 examples, 0 failures", "3 examples, 1 failure"),
        (
            "mypy .",
            "Success: no issues found in 3 source files",
            "Found 2 errors in 1 file",
        ),
    ] {
        assert_eq!(
            shown(&format!("{runner} | tail"), 0, passed),
            [CheckResult::Passed],
            "{passed}"
        );
        assert_eq!(
            shown(&format!("{runner} | tail"), 0, failed),
            [CheckResult::Failed],
            "{failed}"
        );
    }
    assert_eq!(
        shown("cargo test | tail", 0, "Finished `test` profile"),
        [CheckResult::Unknown]
    );
    assert_eq!(
        shown("cargo test | head", 0, "test result: ok. 2 passed"),
        [CheckResult::Unknown]
    );
}

#[test]
fn a_failure_is_blamed_on_the_command_that_had_it() {
    assert_eq!(
        shown("pytest && git push", 1, "2 passed in 1s"),
        [CheckResult::Passed]
    );
    assert_eq!(shown("pytest && echo ok", 1, ""), [CheckResult::Failed]);
    assert_eq!(
        shown("ruff check && pytest", 1, "1 failed in 1s"),
        [CheckResult::Passed, CheckResult::Failed]
    );
    assert_eq!(
        shown("pytest", 127, "pytest: command not found"),
        [CheckResult::Unknown]
    );
}

#[test]
fn a_success_is_not_lent_to_another_runner() {
    use CheckResult::*;
    assert_eq!(
        shown("pytest | tail; npm test | tail", 0, "3 passed in 1s"),
        [Passed, Unknown]
    );
    assert_eq!(
        shown(
            "pytest | tail; npm test | tail",
            0,
            "Tests: 3 passed, 3 total"
        ),
        [Unknown, Passed]
    );
    assert_eq!(
        shown("ruff check | tail; mypy . | tail", 0, "All checks passed!"),
        [Passed, Unknown]
    );
    assert_eq!(
        shown(
            "npm run build | tail; npm run lint | tail",
            0,
            "✓ built in 1s"
        ),
        [Passed, Unknown]
    );
    assert_eq!(
        shown("npm test | tail; make test | tail", 0, "3 passing (1s)"),
        [Unknown, Unknown]
    );
    assert_eq!(
        shown(
            "pytest a | tail; pytest b | tail",
            0,
            "3 passed in 1s\n1 passed in 1s"
        ),
        [Passed, Passed]
    );
}

#[test]
fn a_run_can_fail_though_its_tests_passed() {
    for (runner, output) in [
        ("vitest run", "Tests  3 passed (3)\n Errors  1 error"),
        (
            "jest",
            "Jest: \"global\" coverage threshold for lines (90%) not met: 50%\nTests: 3 passed, 3 total",
        ),
        (
            "pytest",
            "!!!!! KeyboardInterrupt !!!!!\n=== 2 passed in 3s ===",
        ),
        (
            "pytest",
            "FAIL Required test coverage of 90% not reached.\n=== 2 passed in 3s ===",
        ),
    ] {
        assert_eq!(
            shown(&format!("{runner} | tail"), 0, output),
            [CheckResult::Failed],
            "{output}"
        );
    }
}

#[test]
fn a_run_of_no_tests_proves_nothing() {
    for (runner, output) in [
        (
            "cargo test nosuch",
            "test result: ok. 0 passed; 0 failed; 9 filtered out",
        ),
        (
            "go test ./...",
            "?   \tapp\t[no test files]\nok  \tapp/b\t0.1s [no tests to run]",
        ),
        (
            "jest --passWithNoTests",
            "No tests found, exiting with code 0",
        ),
        ("pytest", "=== 5 skipped in 0.1s ==="),
        ("python -m unittest", "Ran 0 tests in 0.0s\n\nOK"),
    ] {
        assert_eq!(shown(runner, 0, output), [CheckResult::Unknown], "{output}");
    }
    assert_eq!(
        shown(
            "cargo test",
            0,
            "test result: ok. 2 passed\ntest result: ok. 0 passed"
        ),
        [CheckResult::Passed]
    );
}

#[test]
fn only_a_run_that_took_in_as_much_covers_another() {
    let covers = |ours, theirs| find(&parse(ours), &[])[0].covers(&find(&parse(theirs), &[])[0]);
    for (ours, theirs) in [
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
        assert!(covers(ours, theirs), "{ours} should cover {theirs}");
    }
    for (ours, theirs) in [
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
        assert!(!covers(ours, theirs), "{ours} should not cover {theirs}");
    }
}
