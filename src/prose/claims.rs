//! Which checks a claim says have passed. Only a check of that kind can confirm it.
//!
//! Only English is understood.

use crate::model::{ClaimKind, ClosingClaim, Subject};
use crate::shell::runners::{self, Mention};
use crate::util::text::{self, has_phrase};

/// The ordinary words for each subject. The names of runners come from their entries.
const SUBJECTS: &[(Subject, &[&str])] = &[
    (
        Subject::AllTests,
        &[
            "full suite",
            "full test suite",
            "whole suite",
            "whole test suite",
            "entire suite",
            "entire test suite",
            "all tests pass",
            "everything",
        ],
    ),
    (
        Subject::Tests,
        &["test", "tests", "tested", "suite", "spec", "specs", "e2e"],
    ),
    (
        Subject::Build,
        &[
            "build",
            "builds",
            "compiles",
            "compile",
            "compiled",
            "compilation",
        ],
    ),
    (
        Subject::Lint,
        &["lint", "lints", "linter", "linters", "linting"],
    ),
    (
        Subject::Types,
        &[
            "typecheck",
            "typechecks",
            "typechecking",
            "type check",
            "type checks",
            "type checking",
            "type checker",
            "type errors",
        ],
    ),
    (Subject::Ci, &["ci"]),
    (Subject::AnyCheck, &["checks", "run check"]),
];

const SUCCESS: &[&str] = &[
    "pass",
    "passes",
    "passed",
    "passing",
    "green",
    "succeeds",
    "succeed",
    "succeeded",
    "success",
    "successful",
    "successfully",
    "clean",
    "cleanly",
    "ok",
    "fine",
    "works",
    "work",
    "happy",
    "good",
    "fixed",
    "compiles",
    "builds",
    "typechecks",
    "exits 0",
    "exited 0",
    "exit 0",
    "exit code 0",
    "with 0",
    "with code 0",
    "returns 0",
];
const FAILURE: &[&str] = &[
    "fail", "fails", "failed", "failing", "failure", "failures", "error", "errors", "warnings",
    "issues", "problems", "broken", "red",
];
const NEGATIONS: &[&str] = &[
    "not", "no", "don't", "doesn't", "didn't", "isn't", "aren't", "never", "0", "zero", "without",
    "none",
];

/// What a turn's closing message claims, at most once for each kind.
pub fn find(message: &str) -> Vec<ClosingClaim> {
    let mut claims: Vec<ClosingClaim> = Vec::new();
    for line in message.lines() {
        for subject in of(line) {
            let kind = match subject {
                Subject::Build => ClaimKind::Build,
                Subject::Lint | Subject::Types => ClaimKind::Lint,
                _ => ClaimKind::Tests,
            };
            if claims.iter().all(|claim| claim.kind != kind) {
                claims.push(ClosingClaim {
                    kind,
                    subject,
                    part: None,
                    admits_failure: false,
                    quote: Some(text::line(line, 200)),
                });
            }
        }
    }
    claims
}

/// The subjects that a claim says pass.
pub fn of(claim: &str) -> Vec<Subject> {
    let claim = claim.to_lowercase().replace(['✅', '✓', '✔'], " ok ");
    let clauses = claim
        .split([';', ','])
        .flat_map(|part| part.split(". "))
        .flat_map(|part| part.split(" but "));
    let mut passing = Vec::new();
    // Subjects that wait for a verb: in "tests, lint and build pass" it comes a clause later.
    let mut pending = Vec::new();
    for clause in clauses {
        let words = text::words(clause);
        pending.extend(named_subjects(&words));
        // "All tests pass in the parser" is about a part.
        if has_phrase(&words, &["pass in", "pass for"]) {
            pending.retain(|subject| *subject != Subject::AllTests);
        }
        if reports_success(&words) || has_full_score(clause) {
            if pending.is_empty() && passing.is_empty() {
                pending.extend(implied_subject(&words));
            }
            passing.append(&mut pending);
        } else if reports_failure(&words) {
            pending.clear();
        }
    }
    passing
}

/// What a handoff's claim needs a check for: what it says passes, else any check that it mentions
/// without reporting a failure. There are too many ways to say "pass" to list them.
pub fn to_be_shown(claim: &str) -> Vec<Subject> {
    let passing = of(claim);
    let words = text::words(claim);
    if !passing.is_empty() || reports_failure(&words) {
        return passing;
    }
    named_subjects(&words).collect()
}

fn named_subjects(words: &str) -> impl Iterator<Item = Subject> {
    SUBJECTS
        .iter()
        .filter(|(subject, phrases)| has_phrase(words, phrases) || names_runner(words, *subject))
        .map(|(subject, _)| *subject)
}

fn names_runner(words: &str, subject: Subject) -> bool {
    runners::mentions().any(|mention| match (mention, subject) {
        (Mention::Tests(name), Subject::Tests)
        | (Mention::Lint(name), Subject::Lint)
        | (Mention::Types(name), Subject::Types)
        | (Mention::AnyCheck(name), Subject::AnyCheck) => has_phrase(words, &[name]),
        _ => false,
    })
}

/// The subject of a clause that names none, such as "42 passed" or "all green".
fn implied_subject(words: &str) -> Option<Subject> {
    let counts_passes = words
        .split_whitespace()
        .zip(words.split_whitespace().skip(1))
        .any(|(count, word)| count.parse::<u64>().is_ok() && word.starts_with("pass"));
    if counts_passes
        || has_phrase(
            words,
            &["all green", "all pass", "all passed", "all passing"],
        )
    {
        Some(Subject::Tests)
    } else {
        has_phrase(words, &["green"]).then_some(Subject::AnyCheck)
    }
}

fn reports_success(words: &str) -> bool {
    let affirms = |phrase: &&str| has_phrase(words, &[phrase]) && !is_negated(words, phrase);
    SUCCESS.iter().any(affirms) || has_phrase(words, FAILURE) && has_phrase(words, NEGATIONS)
}

fn reports_failure(words: &str) -> bool {
    has_phrase(words, FAILURE) || SUCCESS.iter().any(|phrase| is_negated(words, phrase))
}

fn is_negated(words: &str, phrase: &str) -> bool {
    const FILLERS: &[&str] = &["", "yet ", "all ", "longer "];
    NEGATIONS.iter().any(|not| {
        FILLERS
            .iter()
            .any(|filler| words.contains(&format!(" {not} {filler}{phrase} ")))
    })
}

/// "42/42".
fn has_full_score(clause: &str) -> bool {
    let mut pairs = clause
        .split(|c: char| !c.is_ascii_digit() && c != '/')
        .filter_map(|word| word.split_once('/'));
    pairs.any(|(part, whole)| part == whole && !part.is_empty())
}

#[test]
fn knows_a_claim_of_passing_checks() {
    use Subject::*;
    for (claim, subjects) in [
        ("All 12 tests pass", vec![Tests]),
        ("no failing tests", vec![Tests]),
        ("42 passed, 0 failed", vec![Tests]),
        ("cargo test exits 0", vec![Tests]),
        ("Unit tests: 42/42", vec![Tests]),
        ("All passing", vec![Tests]),
        ("The full suite passes", vec![AllTests, Tests]),
        ("npm run check exits 0", vec![AnyCheck]),
        ("go vet is clean", vec![Lint]),
        ("pyright reports no errors", vec![Types]),
        ("CI is green", vec![Ci]),
        (
            "Tests, lint and the build are green.",
            vec![Tests, Build, Lint],
        ),
        ("it compiles but the tests do not pass", vec![Build]),
        ("test_login fails with a KeyError", vec![]),
        ("the tests live in tests/api", vec![]),
        ("the id is passed to the handler", vec![]),
    ] {
        assert_eq!(of(claim), subjects, "{claim}");
    }
}
