//! What a claim says passes. Only a check of that kind can certify it. English only.

use crate::shell::checks::{Check, Purpose};
use crate::util::text::{self, has_phrase};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Subject {
    Tests,
    /// "The full suite", "everything".
    AllTests,
    Build,
    Lint,
    Types,
    Ci,
    AnyCheck,
}

impl Subject {
    pub fn is_shown_by(self, check: &Check) -> bool {
        match (self, check.purpose) {
            (_, Purpose::General) | (Self::AnyCheck, _) => true,
            (Self::AllTests, Purpose::Test) => !check.is_partial(),
            (Self::Tests | Self::Build, Purpose::Test) => true,
            (Self::Build | Self::Types, Purpose::Build)
            | (Self::Lint | Self::Types, Purpose::Lint) => true,
            _ => false,
        }
    }
}

const SUBJECTS: &[(Subject, &str)] = &[
    (
        Subject::AllTests,
        "full suite,full test suite,whole suite,whole test suite,entire suite,entire test suite,all tests pass,everything",
    ),
    (
        Subject::Tests,
        "test,tests,tested,suite,spec,specs,pytest,unittest,jest,vitest,mocha,rspec,phpunit,e2e",
    ),
    (
        Subject::Build,
        "build,builds,compiles,compile,compiled,compilation",
    ),
    (
        Subject::Lint,
        "lint,lints,linter,linters,linting,clippy,eslint,ruff,vet,flake8,pylint,rubocop,shellcheck",
    ),
    (
        Subject::Types,
        "typecheck,typechecks,typechecking,type check,type checks,type checking,type checker,type errors,tsc,mypy,pyright",
    ),
    (Subject::Ci, "ci"),
    (Subject::AnyCheck, "checks,run check,make check,cargo check"),
];

const GOOD: &str = "pass,passes,passed,passing,green,succeeds,succeed,succeeded,success,successful,successfully,clean,cleanly,ok,\
    fine,works,work,happy,good,fixed,compiles,builds,typechecks,exits 0,exited 0,exit 0,exit code 0,with 0,with code 0,returns 0";
const BAD: &str =
    "fail,fails,failed,failing,failure,failures,error,errors,warnings,issues,problems,broken,red";
const NOT: &str = "not,no,don't,doesn't,didn't,isn't,aren't,never,0,zero,without,none";

pub fn of(claim: &str) -> Vec<Subject> {
    let claim = claim.to_lowercase().replace(['✅', '✓', '✔'], " ok ");
    let (mut subjects, mut waiting) = (Vec::new(), Vec::new());
    for clause in claim
        .split([';', ','])
        .flat_map(|part| part.split(". "))
        .flat_map(|part| part.split(" but "))
    {
        let words = text::words(clause);
        let has = |phrases: &str| {
            phrases
                .split(',')
                .any(|phrase| has_phrase(&words, &[phrase]))
        };
        let denied = |word: &str| {
            let gaps = ["", "yet ", "all ", "longer "];
            NOT.split(',').any(|not| {
                gaps.iter()
                    .any(|gap| words.contains(&format!(" {not} {gap}{word} ")))
            })
        };
        // In "tests, lint and build pass" the verb comes two clauses later.
        waiting.extend(
            SUBJECTS
                .iter()
                .filter(|(_, phrases)| has(phrases))
                .map(|(subject, _)| *subject),
        );
        // "All tests pass in the parser" is about a part.
        if has("pass in,pass for") {
            waiting.retain(|subject| *subject != Subject::AllTests);
        }
        if GOOD.split(',').any(|word| has(word) && !denied(word))
            || has(BAD) && has(NOT)
            || has_full_score(clause)
        {
            if waiting.is_empty() && subjects.is_empty() {
                let counted = words
                    .split_whitespace()
                    .zip(words.split_whitespace().skip(1))
                    .any(|(count, word)| count.parse::<u64>().is_ok() && word.starts_with("pass"));
                waiting.extend(
                    (counted || has("all green,all pass,all passed,all passing"))
                        .then_some(Subject::Tests),
                );
                waiting.extend((waiting.is_empty() && has("green")).then_some(Subject::AnyCheck));
            }
            subjects.append(&mut waiting);
        } else if has(BAD) || GOOD.split(',').any(denied) {
            waiting.clear();
        }
    }
    subjects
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
