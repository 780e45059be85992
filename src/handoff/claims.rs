//! Deciding which claims may stand plainly, and the one line that each is printed on.

use super::notes::Claim;
use crate::base::text::{self, has_phrase};
use crate::event::Outcome;
use crate::evidence::{CheckRun, Ledger};
use crate::session::Session;
use crate::shell::checks::{Purpose, Showing};

const UNVERIFIED: &str = "UNVERIFIED (";
const EVIDENCE: &str = " — evidence: ";

/// A claim's line, taken apart.
#[derive(Debug, PartialEq)]
pub enum Line<'a> {
    Verified {
        text: &'a str,
    },
    Unverified {
        source: &'a str,
        text: &'a str,
    },
    /// Written by hand, with neither evidence nor a marker.
    Bare {
        text: &'a str,
    },
}

impl<'a> Line<'a> {
    pub fn parse(line: &'a str) -> Self {
        match (line.strip_prefix(UNVERIFIED).and_then(|rest| rest.split_once(')')), line.split_once(EVIDENCE))
        {
            (Some((source, text)), _) => {
                Self::Unverified { source, text: text.trim_start_matches([':', ' ']) }
            }
            (None, Some((text, _))) => Self::Verified { text },
            (None, None) => Self::Bare { text: line },
        }
    }

    pub fn text(&self) -> &'a str {
        let (Self::Verified { text } | Self::Unverified { text, .. } | Self::Bare { text }) = self;
        text
    }

    /// What was true for an earlier session is hearsay for this one.
    pub fn carried(&self, handoff: &str) -> String {
        match self {
            Self::Unverified { source, text } if source.starts_with("handoff ") => unverified(source, text),
            _ => unverified(&format!("handoff {handoff}"), self.text()),
        }
    }
}

fn unverified(source: &str, claim: &str) -> String {
    format!(
        "{UNVERIFIED}{}): {}",
        text::markdown(&text::line(&source.replace(['(', ')', '`'], ""), 200)),
        inline(claim)
    )
}

/// A claim's own words can imitate neither the marker nor the evidence.
fn inline(claim: &str) -> String {
    text::markdown(claim).replace(EVIDENCE.trim_end(), " - cites").replace("UNVERIFIED", "unverified")
}

pub fn line(claim: &Claim, session: &Session, ledger: &Ledger) -> String {
    let source =
        claim.source.as_deref().map(str::trim).filter(|source| !source.is_empty()).unwrap_or("model");
    match claim
        .evidence
        .as_deref()
        .map(str::trim)
        .filter(|id| !id.is_empty())
        .map(|id| support(&claim.text, id, session, ledger))
    {
        Some(Ok(evidence)) => format!("{}{EVIDENCE}{evidence}", inline(&claim.text)),
        Some(Err(why)) => unverified(&format!("{source}; {why}"), &claim.text),
        None => unverified(source, &claim.text),
    }
}

/// The cited call and its outcome, or why it does not support the claim.
fn support(claim: &str, id: &str, session: &Session, ledger: &Ledger) -> Result<String, String> {
    let (index, tool) = session
        .tools()
        .find(|(_, tool)| tool.tool_use_id.as_deref() == Some(id))
        .ok_or("the cited call is not in this session")?;
    let runs: Vec<_> = ledger.checks.iter().filter(|run| run.index == index).collect();
    if !matches!(tool.outcome, Outcome::Ok | Outcome::Error)
        && runs.iter().all(|run| run.showing == Showing::Unknown)
    {
        return Err("the cited call did not finish".into());
    }
    if ledger.is_outdated(index) {
        return Err("stale: files were edited after the cited call".into());
    }
    let standing = ledger.standing();
    for purpose in said_to_pass(claim) {
        let fits = |run: &CheckRun| {
            run.check.purpose == purpose
                || run.check.purpose == Purpose::General
                || purpose == Purpose::General
                || matches!((purpose, run.check.purpose), (Purpose::Build, Purpose::Test))
        };
        if !runs.iter().any(|run| fits(run) && run.showing == Showing::Passed)
            || runs.iter().any(|run| fits(run) && run.showing == Showing::Failed)
        {
            return Err("the cited call shows no such check passing".into());
        }
        if standing.iter().any(|later| later.index > index && fits(later) && later.showing == Showing::Failed)
        {
            return Err("a later check failed".into());
        }
    }
    let summary =
        tool.summary.as_ref().map(|summary| format!(", {}", text::code(summary, 120))).unwrap_or_default();
    Ok(format!("{} → {}{summary} ({})", text::code(&tool.label(), 160), tool.ending(), text::code(id, 100)))
}

/// The kinds of check that a claim says pass.
fn said_to_pass(claim: &str) -> Vec<Purpose> {
    const SUBJECTS: &[(Purpose, &[&str])] = &[
        (
            Purpose::Test,
            &["test", "tests", "tested", "suite", "specs", "pytest", "jest", "vitest", "rspec", "e2e"],
        ),
        (Purpose::Build, &["build", "builds", "compiles", "compile", "compiled", "compilation", "tsc"]),
        (Purpose::Lint, &["lint", "lints", "linter", "linting", "clippy", "eslint", "ruff", "mypy"]),
        (Purpose::General, &["ci", "checks", "typecheck", "typechecks", "type check", "everything"]),
    ];
    const GOOD: &[&str] = &[
        "pass",
        "passes",
        "passed",
        "passing",
        "green",
        "succeeds",
        "succeed",
        "succeeded",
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
    ];
    const BAD: &[&str] =
        &["fail", "fails", "failed", "failing", "failures", "errors", "warnings", "broken", "red"];
    const NOT: &[&str] =
        &["not", "no", "don't", "doesn't", "didn't", "never", "0", "zero", "without", "none"];
    let claim = claim.to_lowercase();
    let clauses = claim
        .split([';', ','])
        .flat_map(|part| part.split(". "))
        .flat_map(|part| part.split(" but "))
        .map(text::words);
    let (mut purposes, mut waiting) = (Vec::new(), Vec::new());
    for clause in clauses {
        // In "tests, lint and build pass" the verb comes two clauses later.
        waiting.extend(
            SUBJECTS.iter().filter(|(_, words)| has_phrase(&clause, words)).map(|(purpose, _)| *purpose),
        );
        let denied = |word: &&str| {
            NOT.iter().any(|not| {
                ["", "yet ", "all ", "longer "]
                    .iter()
                    .any(|gap| clause.contains(&format!(" {not} {gap}{word} ")))
            })
        };
        let good = GOOD.iter().any(|word| has_phrase(&clause, &[word]) && !denied(word));
        if good || has_phrase(&clause, BAD) && has_phrase(&clause, NOT) || clause.contains(" all green ") {
            purposes.extend(if waiting.is_empty() && has_phrase(&clause, &["green", "all pass"]) {
                vec![Purpose::General]
            } else {
                std::mem::take(&mut waiting)
            });
        } else if has_phrase(&clause, BAD) || GOOD.iter().any(denied) {
            waiting.clear();
        }
    }
    purposes
}

#[test]
fn knows_a_claim_of_passing_checks() {
    use Purpose::*;
    for (claim, purposes) in [
        ("All 12 tests pass", vec![Test]),
        ("no failing tests", vec![Test]),
        ("Tests, lint and the build are green.", vec![Test, Build, Lint]),
        ("it compiles but the tests do not pass", vec![Build]),
        ("test_login fails with a KeyError", vec![]),
        ("the tests live in tests/api", vec![]),
    ] {
        assert_eq!(said_to_pass(claim), purposes, "{claim}");
    }
}
