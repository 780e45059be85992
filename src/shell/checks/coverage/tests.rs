use super::Coverage::{self, *};
use crate::model::ToolCall;
use crate::shell::checks::{CheckResult, Observation, observe};
use crate::shell::{parse, path};

fn run(line: &str) -> Observation {
    let mut seen = observe(&ToolCall::default(), &parse(line), &[])
        .pop()
        .expect(line);
    let folder = seen.check.folder.as_deref().unwrap_or("");
    seen.check.folder = Some(path::join("/app", folder));
    seen
}

/// Each row is a run that failed in `failing`, a later run, and how much that covers.
fn assert_rows(failing: &[&str], rows: &[(&str, &str, Coverage)]) {
    let mut wrong = Vec::new();
    for (earlier, later, expected) in rows {
        let mut failure = run(earlier);
        failure.result = CheckResult::Failed;
        failure.failing = Some(failing.iter().map(|name| name.to_string()).collect());
        let found = run(later).coverage_of(&failure);
        if found != *expected {
            wrong.push(format!("{earlier}, then {later}: {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn one_check_has_many_spellings() {
    assert_rows(
        &[],
        &[
            (
                ".venv/bin/pytest ./tests",
                "uv run pytest /app/tests/",
                Whole,
            ),
            ("pytest", "pytest /app --log-cli-level=INFO", Whole),
            ("npm run test", "yarn test", Whole),
            (
                "cd a && cargo test",
                "cargo test --manifest-path a/Cargo.toml",
                Whole,
            ),
            ("cd a && pytest", "uv run --directory a pytest", Whole),
            ("cd pkg && go test", "go test ./pkg", Whole),
            ("go test ./pkg", "cd pkg && go test", Whole),
            ("pytest", "pytest --cov src --color no", Whole),
            ("mvn test", "./mvnw verify", Whole),
            ("bash test.sh", "./test.sh", Whole),
            ("make lint", "make lint test", Whole),
            ("gmake test", "make test", Whole),
            ("go test", "gotestsum", Whole),
            ("cargo nextest run", "cargo test", Whole),
            ("mage test", "moon run lint", No),
            ("gcc -c a.c", "cc -g -o app a.c b.c", Whole),
            ("gcc a.c", "gcc -c a.c", No),
            ("gcc a.c", "gcc b.c", No),
            ("pytest", "pytest --frobnicate", Perhaps),
        ],
    );
}

#[test]
fn a_narrower_run_must_take_in_every_failure() {
    assert_rows(
        &["tests/a.py::test_x", "tests/a.py::test_y"],
        &[
            ("pytest", "pytest tests/a.py", Failures),
            ("pytest", "pytest -k 'test_x or test_y'", Failures),
            ("pytest", "pytest --lf", Failures),
            ("pytest", "pytest tests/b.py --lf", No),
            ("pytest", "pytest tests/a.py::test_x", No),
            ("pytest", "pytest -k 'not test_x'", No),
            (
                "pytest",
                "pytest tests/a.py --deselect tests/a.py::test_x",
                No,
            ),
        ],
    );
    assert_rows(
        &["TestAdd"],
        &[
            ("go test ./...", "go test ./calc -run '^TestAdd$'", Failures),
            ("go test ./...", "go test ./web", No),
        ],
    );
    assert_rows(
        &[],
        &[
            ("pytest", "pytest tests", Perhaps),
            ("pytest", "pytest tests/unit", No),
            ("cargo test", "cargo test --lib", No),
            ("cargo test", "cargo test --no-run", No),
            ("go test ./pkg/...", "go test ./pkg", No),
        ],
    );
}

#[test]
fn a_task_may_be_the_runner_that_it_calls() {
    assert_rows(
        &["tests/a.py::test_x"],
        &[
            ("make test", "pytest", Whole),
            ("pytest", "make test", Whole),
            ("make test", "cargo test", No),
            ("make test", "python test_repro.py", No),
            ("make test", "make test-unit", No),
            ("pytest", "npm test", No),
        ],
    );
    assert_rows(
        &[],
        &[
            ("npm test", "npx vitest run", Perhaps),
            ("npx playwright test", "npm test", Perhaps),
            ("npm run test:unit", "npm test", Perhaps),
            ("npm test", "npm run test:unit", No),
            ("npm run test:e2e", "npm test", No),
            ("npx eslint src", "npm run lint", Whole),
            ("ruff check", "make check", Perhaps),
            ("make check", "ruff check", No),
            ("ruff check", "mypy .", No),
            ("npm run typecheck", "npm run lint", No),
        ],
    );
}

#[test]
fn a_parent_folder_may_cover_a_package() {
    assert_rows(
        &[],
        &[
            ("npm test -w api", "npm test", Perhaps),
            ("pnpm --filter api test", "pnpm -r test", Whole),
            (
                "pnpm --filter @a/api test",
                "cd packages/api && pnpm test",
                Whole,
            ),
            ("pnpm -F api exec vitest", "pnpm -F web exec vitest", No),
            ("cd api && pytest", "pytest", Perhaps),
            ("npm test", "cd api && npm test", No),
            ("P=api; cd $P && npm test", "P=web; cd $P && npm test", No),
        ],
    );
}
