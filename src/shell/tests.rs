use proptest::prelude::*;

use super::checks::{Purpose, Showing};
use super::*;
use crate::base::testing::{seeded, spliced_text};
use crate::event::{Outcome, Tool};

fn lines(line: &str) -> Vec<String> {
    parse(line).iter().map(Command::line).collect()
}

fn shown(line: &str, exit_code: i32, output: &str) -> Vec<Showing> {
    let outcome = if exit_code == 0 { Outcome::Ok } else { Outcome::Error };
    let tool =
        Tool { outcome, exit_code: Some(exit_code), summary: summary::extract(output), ..Default::default() };
    let commands = parse(line);
    checks::find(&commands, &[]).iter().map(|check| checks::showing(check, &commands, &tool)).collect()
}

#[test]
fn quotes_and_heredocs_are_data_but_inline_shells_are_code() {
    assert_eq!(lines("echo 'a; pytest' \"&& b\" # c; d"), ["echo a; pytest && b"]);
    assert_eq!(lines("cat > f <<'EOF'\nsleep 5\nEOF\nls"), ["cat", "ls"]);
    assert_eq!(lines("/bin/bash -lc 'cd x && sleep 5'"), ["cd x", "sleep 5"]);
    assert_eq!(
        lines("git commit -m \"$(cat <<'EOF'\nit's )\nEOF\n)\" && git push"),
        ["cat", "git commit -m $(…)", "git push"]
    );
}

#[test]
fn finds_checks_through_wrappers() {
    for (line, purpose) in [
        ("cd app && CI=1 timeout -k 5 60 uv run --with x python3 -m pytest -q", Purpose::Test),
        ("env -u A npx --yes vitest run", Purpose::Test),
        ("cargo +nightly test --lib", Purpose::Test),
        ("docker compose exec -T web bundle exec rspec", Purpose::Test),
        ("./gradlew clean :app:test", Purpose::Test),
        ("bash scripts/run_tests.sh", Purpose::Test),
        ("pnpm --filter web run build", Purpose::Build),
        ("cargo test --no-run", Purpose::Build),
        ("cargo fmt --check", Purpose::Lint),
        ("make -C sub check", Purpose::General),
    ] {
        assert_eq!(
            checks::find(&parse(line), &[]).iter().map(|check| check.purpose).collect::<Vec<_>>(),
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
    ] {
        assert_eq!(checks::find(&parse(line), &[]), [], "{line}");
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
        assert_eq!(shown(line, 0, "..."), [Showing::Unknown], "{line}");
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
        assert_eq!(shown(line, 0, ""), [Showing::Passed], "{line}");
    }
}

#[test]
fn a_runners_summary_settles_a_hidden_exit_code() {
    for (runner, passed, failed) in [
        ("pytest", "=== 3 passed, 1 warning in 0.12s ===", "1 failed, 2 passed in 0.1s"),
        ("pytest", "3 passed in 1s", "==== 1 error in 0.3s ===="),
        (
            "cargo test",
            "test result: ok. 2 passed; 0 failed",
            "test result: FAILED. 1 failed\ntest result: ok. 0 passed",
        ),
        ("cargo clippy", "    Finished `dev` profile", "error: could not compile `a`"),
        ("npm test", "Tests:       4 passed, 4 total", "Tests:       1 failed, 3 passed, 4 total"),
        ("mocha", "  3 passing (5ms)", "  3 passing (5ms)\n  1 failing"),
        ("go test ./...", "ok  \tapp\t0.1s", "ok  \tapp\t0.1s\nFAIL"),
        ("python -m unittest", "Ran 2 tests in 0.0s\n\nOK", "Ran 2 tests in 0.0s\n\nFAILED (failures=1)"),
        ("rspec", "3 examples, 0 failures", "3 examples, 1 failure"),
        ("mypy .", "Success: no issues found in 3 source files", "Found 2 errors in 1 file"),
    ] {
        assert_eq!(shown(&format!("{runner} | tail"), 0, passed), [Showing::Passed], "{passed}");
        assert_eq!(shown(&format!("{runner} | tail"), 0, failed), [Showing::Failed], "{failed}");
    }
    assert_eq!(shown("cargo test | tail", 0, "Finished `test` profile"), [Showing::Unknown]);
    assert_eq!(shown("cargo test | head", 0, "test result: ok. 2 passed"), [Showing::Unknown]);
}

#[test]
fn a_failure_is_blamed_on_the_command_that_had_it() {
    assert_eq!(shown("pytest && git push", 1, "2 passed in 1s"), [Showing::Passed]);
    assert_eq!(shown("pytest && echo ok", 1, ""), [Showing::Failed]);
    assert_eq!(shown("ruff check && pytest", 1, "1 failed in 1s"), [Showing::Passed, Showing::Failed]);
    assert_eq!(shown("pytest", 127, "pytest: command not found"), [Showing::Unknown]);
}

#[test]
fn a_wider_run_covers_a_narrower_one() {
    let check = |line| checks::find(&parse(line), &[]).remove(0);
    assert!(check("pytest -q").covers(&check("python -m pytest tests/a.py::x -v")));
    assert!(check("npm run test").covers(&check("npm test")));
    assert!(!check("pytest tests/a.py").covers(&check("pytest")));
    assert!(!check("pytest tests/a.py").covers(&check("pytest tests/a.py tests/b.py")));
    assert!(!check("cargo clippy").covers(&check("cargo test")));
}

#[test]
fn sees_plain_writes() {
    let written =
        |line| parse(line).iter().flat_map(effects::written_files).map(String::from).collect::<Vec<_>>();
    assert_eq!(written("sed -i 's/a/b/' x.rs && echo 1 >> y 2>/dev/null; cp a b"), ["x.rs", "y", "b"]);
    assert_eq!(written("ls | xargs perl -pi -e s/a/b/; git stash pop"), ["*", "*"]);
    assert!(
        written("sed -n 1p x; echo 'a > b' 2>&1; git diff; cargo fmt --check; git checkout -b x").is_empty()
    );
}

#[test]
fn elides_heredoc_bodies_but_not_shifts() {
    let (kept, bodies) = heredoc::elide("bash -c 'cat <<-END > f\nabc\n\tEND' && cat <<\"X\"\nnever closed");
    assert_eq!(bodies, ["abc\n", "never closed"]);
    assert!(
        kept.starts_with(
            "bash -c 'cat <<-END > f\n[heredoc: 4 bytes, sha256 edeaaff3f1774ad2]\n\tEND' && cat"
        )
    );
    assert_eq!(heredoc::elide("echo $((1 << n))\nls <<< 'x'\npwd").0, "echo $((1 << n))\nls <<< 'x'\npwd");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_line_parses_and_a_quoted_word_comes_back(
        line in spliced_text(&["pytest", " ", "'", "\"", "$(", ")", "(", "{ ", "}", "<<", "EOF", "\n", "|", "&&", ";", "\\", ">", "bash -c ", "if ", "done", "`", "npm run "]),
    ) {
        let commands = parse(&heredoc::elide(&line).0);
        for check in checks::find(&commands, &[]) {
            prop_assert_eq!(checks::showing(&check, &commands, &Tool::default()), Showing::Unknown);
        }
        prop_assert_eq!(&parse(&format!("echo {}", quote(&line)))[0].words, &["echo", &line]);
    }
}
