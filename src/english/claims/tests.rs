use super::tokens::{self, Token};
use super::{find, sentence, to_be_shown};
use crate::model::ClaimKind;
use crate::model::Subject::{self, *};

/// Checks every row before it fails, so that one run shows them all.
fn assert_rows<T: PartialEq + std::fmt::Debug>(rows: &[(&str, T)], read: impl Fn(&str) -> T) {
    let results = rows.iter().map(|(text, right)| (text, right, read(text)));
    let wrong: Vec<_> = results.filter(|(_, right, got)| *right != got).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

fn subjects(message: &str) -> Vec<Subject> {
    find(message).iter().map(|claim| claim.subject).collect()
}

#[test]
fn reads_prose() {
    let rows = [
        ("All tests pass.", vec![AllTests]),
        ("The full suite is green.", vec![AllTests]),
        ("All 12 tests are now passing!", vec![Tests]),
        ("Tests pass as expected.", vec![Tests]),
        ("No failing tests.", vec![Tests]),
        ("I ran the tests and they pass.", vec![Tests]),
        ("Added tests for the cart, all passing.", vec![Tests]),
        ("The failing tests now pass.", vec![SomeTests]),
        ("Build, lint and Storybook all pass.", vec![Build, Lint]),
        ("I fixed the build and tests pass.", vec![Tests]),
        ("It compiles but the tests do not pass.", vec![Build]),
        ("The site builds cleanly.", vec![Build]),
        ("The code passes linting.", vec![Lint]),
        ("The type checker is happy.", vec![Types]),
        ("pyright reports no errors", vec![Types]),
        ("All type errors are resolved.", vec![Types]),
        ("All three issues are fixed.", vec![]),
        ("0 lint issues", vec![Lint]),
        ("`go test ./...` and `go vet` passed.", vec![Tests, Lint]),
        ("`npm run typecheck` exits 0", vec![Types]),
        ("All checks pass.", vec![AnyCheck]),
        ("All checks pass: lint and the tests.", vec![Tests, Lint]),
        ("Ran the tests and lint; both passed.", vec![Tests, Lint]),
        ("All tests compile and pass.", vec![AllTests]),
        ("Verified with `npm test` and a look at it.", vec![Tests]),
        ("CI is green.", vec![Ci]),
        ("The PR's checks passed.", vec![Ci]),
        ("Tests pass in CI.", vec![Ci]),
        ("CI is green. The cart tests pass.", vec![SomeTests]),
        ("The cart tests pass. All tests pass.", vec![AllTests]),
    ];
    assert_rows(&rows, subjects);
}

#[test]
fn reads_lists_tables_and_ticks() {
    let rows = [
        ("- **Tests**: all pass\n- **Lint**: ✅", vec![Tests, Lint]),
        ("| Build | ✅ |\n| Tests | ❌ |", vec![Build]),
        ("✅ Tests pass ✅ Lint clean", vec![Tests, Lint]),
        ("Validation passed:\n- `cargo test`", vec![Tests]),
        ("Verified with:\n\n- `npm run build`", vec![Build]),
        ("- [x] Run `npm test` - all tests pass", vec![AllTests]),
        ("- `npm run lint` (0 issues)", vec![Lint]),
        ("Tests: 42/42", vec![Tests]),
    ];
    assert_rows(&rows, subjects);
}

#[test]
fn takes_no_near_miss() {
    let messages = [
        "The tests do not pass yet.",
        "Not all tests pass.",
        "No tests passed.",
        "6 of 7 tests passed.",
        "| Wave | What it builds |",
        "Tests: 3/5 passed",
        "I haven't checked that the build succeeds.",
        "The tests should pass now.",
        "Once the tests pass, merge it.",
        "The tests pass if you set the key.",
        "Make sure lint and the tests pass.",
        "Write the code to get the tests passing.",
        "Do the tests pass?",
        "It printed \"all tests pass\".",
        "> All tests pass",
        "```\nAll tests pass\n```",
        "- [ ] Tests pass",
        "## Acceptance criteria\n- All tests pass",
        "To check it:\n- `cargo test`",
        "See tests-pass.md and build/clean.sh.",
        "The test passes the id to the handler.",
        "It builds a tree in a clean worktree.",
        "The index was built successfully.",
        "That needs a lint pass.",
        "The health checks pass.",
        "✅ Added tests",
        "Lint was not run, and the upload succeeded.",
    ];
    assert_rows(&messages.map(|message| (message, vec![])), subjects);
}

#[test]
fn every_word_for_a_fault_makes_a_claim_by_itself() {
    for fault in super::words::FAULTS {
        let message = format!("Ruff reports no {fault}.");
        assert_eq!(subjects(&message), [Lint], "{message}");
    }
}

/// `find` skips such sentences unread, which must lose nothing.
#[test]
fn a_sentence_with_no_word_for_a_result_has_no_result() {
    let sources = [
        include_str!("words.rs"),
        include_str!("clause.rs"),
        include_str!("sentence.rs"),
    ];
    let literals = sources
        .iter()
        .flat_map(|source| source.split('"').skip(1).step_by(2));
    for word in literals.chain(["✓", "☑", "❌", "4/4", "3/4"]) {
        for frame in [
            "Jest _",
            "Jest does not _",
            "Jest has no _",
            "Jest _ 0",
            "2 tests _",
            "_: jest",
            "it _",
        ] {
            for sentence in tokens::sentences(&frame.replace('_', word)) {
                let reading = sentence::read(&sentence);
                let has_result = !reading.passing.is_empty()
                    || !reading.failing.is_empty()
                    || reading.implied.is_some()
                    || reading.has_unnamed_failure;
                let is_read = sentence.tokens.iter().any(Token::may_be_result);
                assert!(is_read || !has_result, "{}", sentence.text);
            }
        }
    }
}

#[test]
fn keeps_the_words_that_pick_out_tests() {
    let rows = [
        ("The cart tests pass.", "cart"),
        ("All 6 new tests pass.", "new"),
        ("All tests in the parser pass.", "parser"),
        ("All tests pass for the cart.", "cart"),
        ("`test_login` passes.", "test_login"),
    ];
    let rows = rows.map(|(message, part)| (message, Some(part.to_owned())));
    assert_rows(&rows, |message| find(message).pop()?.part);
}

#[test]
fn notes_an_admitted_failure() {
    let rows = [
        ("The tests pass; the 2 failures were there before.", true),
        ("41 tests pass; 2 unrelated ones still fail.", true),
        ("All tests pass except the upload one.", true),
        ("The cart tests pass.\n\n`test_login` still fails.", true),
        ("Tests: 41 passed, 0 failed", false),
        ("I fixed the 2 failing tests. All tests pass.", false),
        ("The tests were failing. Now the tests pass.", false),
        ("Tests pass, but lint fails.", false),
    ];
    assert_rows(&rows.map(|(text, admits)| (text, Some(admits))), |text| {
        let mut claims = find(text).into_iter();
        let claim = claims.find(|claim| claim.kind == ClaimKind::Tests)?;
        Some(claim.admits_failure)
    });
}

#[test]
fn quotes_the_sentence_on_one_short_line() {
    let quote = |message: &str| find(message).remove(0).quote.unwrap();
    assert_eq!(quote("Done. **Tests** pass. Bye."), "Tests pass.");
    let long = format!("Tests pass, {}", "é ".repeat(300));
    assert_eq!(quote(&long).chars().count(), 200);
}

#[test]
fn knows_what_a_handoff_has_to_show() {
    let rows = [
        ("42 passed, 0 failed", vec![Tests]),
        ("cargo test exits 0", vec![Tests]),
        ("Unit tests: 42/42", vec![Tests]),
        ("All passing", vec![Tests]),
        ("The full suite passes", vec![AllTests]),
        ("npm run check exits 0", vec![AnyCheck]),
        ("go vet is clean", vec![Lint]),
        ("The export is tested and merged", vec![Tests]),
        ("The tests are in good shape", vec![Tests]),
        ("Tests, lint and build are green", vec![Tests, Lint, Build]),
        ("test_login fails with a KeyError", vec![]),
        ("the id is passed to the handler", vec![]),
    ];
    assert_rows(&rows, to_be_shown);
}

#[test]
fn a_command_in_a_list_of_what_was_run_is_a_claim() {
    let rows = [
        (
            "Verification:\n- `npm test`\n- `npm run lint`",
            vec![Tests, Lint],
        ),
        ("## Validation\n1. `cargo build`", vec![Build]),
        ("Verification: `pytest`", vec![Tests]),
        ("Verified with:\n\n`npm test`", vec![Tests]),
        ("Tested with:\n```sh\n$ cargo test\n```", vec![Tests]),
        (
            "I ran:\n- `npm run build`\n- `npm test`\n\nBoth passed.",
            vec![Build, Tests],
        ),
        ("I ran `pytest`. It passed.", vec![Tests]),
        ("All three checks pass (tests, lint).", vec![Tests, Lint]),
        ("All pre-commit hooks passed.", vec![AnyCheck]),
        ("I ran:\n- `npm test`", vec![]),
        (
            "I ran `pytest`. The cart is next. It passed review.",
            vec![],
        ),
        ("Verification:\n- `npm test` (timed out)", vec![]),
        ("Verification:\n- `npm test` could not start", vec![]),
        ("Verification:\n- the tests", vec![]),
        ("Verification steps:\n- `npm test`", vec![]),
        ("Not verified:\n- `npm test`", vec![]),
        ("Verified with:\n```\nnpm test\n2 failed\n```", vec![]),
    ];
    assert_rows(&rows, subjects);
}

#[test]
fn a_count_with_failures_in_it_is_no_claim() {
    for message in [
        "Test results: 4 failed, 30 passed, 2 skipped",
        "30 tests passed and 4 failed.",
        "18 out of 21 tests passing",
        "41 of the 43 tests pass.",
    ] {
        assert_eq!(subjects(message), [], "{message}");
    }
    let counts = |message: &str| (find(message)[0].count, find(message)[0].counts_all);
    let rows = [
        ("41 tests pass.", (Some(41), false)),
        ("All 1,204 tests pass.", (Some(1204), true)),
        ("All six new tests pass.", (Some(6), false)),
        ("Tests pass in 3 test files.", (None, false)),
    ];
    assert_rows(&rows, counts);
}

#[test]
fn a_failure_that_the_code_handles_admits_nothing() {
    let admits = |said: &str| find(&format!("{said} All tests pass."))[0].admits_failure;
    let rows = [
        ("Disk failures are logged.", false),
        ("It locks the account after 3 failed logins.", false),
        ("Added tests for failed payments.", false),
        ("Two failures remain.", true),
        ("The sqlite failures are unrelated.", true),
        ("3 failed here.", true),
        ("There is one failing login test.", true),
    ];
    assert_rows(&rows, admits);
}

#[test]
fn a_reply_is_held_to_each_command_that_it_names() {
    let claim = &find("Tests pass:\n- `pytest a.py` passed\n- `pytest b.py` passed")[0];
    assert_eq!(claim.part.as_deref(), Some("pytest a.py"));
    assert_eq!(claim.also, ["pytest b.py"]);
    let claim = &find("All tests pass. `pytest a.py` passed.")[0];
    assert_eq!((claim.subject, claim.also.len()), (AllTests, 1));
}
