use super::*;
use crate::model::{Outcome, ToolCall};
use crate::shell::parse;
use crate::shell::runners::Sample;

fn results(line: &str, exit_code: i32, output: &str) -> Vec<CheckResult> {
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
    let observations = observe(&tool, &parse(line), &[]);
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
        results("cargo test | head", 0, "test result: ok. 2 passed"),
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
