//! Holding a claim to its scope: which of the latest runs it is about.
//!
//! A long session is full of one-off runs that fail and are never repeated. A claim in words is
//! not about those, and an alarm over them would be false.

use std::path::Path;

use super::Claim;
use super::latest::LatestRun;
use crate::model::Subject;
use crate::shell::checks::{self, CheckResult, Purpose};
use crate::util::text;

type Runs<'c, 'h> = Vec<&'c LatestRun<'h>>;

/// Words for some tests that no command would hold.
const VAGUE_WORDS: &[&str] = &[
    "new",
    "added",
    "existing",
    "other",
    "remaining",
    "related",
    "relevant",
    "affected",
    "focused",
    "targeted",
    "updated",
    "regression",
    "unit",
    "the",
    "and",
    "all",
    "test",
    "tests",
];

/// A phase names no subject, and is about every run.
pub fn runs_meant<'c, 'h>(claim: &Claim, mut runs: Runs<'c, 'h>) -> Runs<'c, 'h> {
    let Some(subject) = claim.subject else {
        return runs;
    };
    runs.retain(|run| subject.is_shown_by(run.seen));
    // A claim that gives its command means that one, and no run that only resembles it.
    let part = claim.part.unwrap_or("");
    let commands = checks::named_in(part);
    let is_given = |run: &&LatestRun| commands.iter().any(|it| it.name == run.seen.check.name);
    if runs.iter().any(is_given) {
        runs.retain(is_given);
        return runs;
    }
    // Tests show that the code compiles, but they do not stand in for a build that was run.
    let is_build = |run: &&LatestRun| run.seen.check.purpose == Purpose::Build;
    if subject == Subject::Build && runs.iter().any(is_build) {
        runs.retain(|run| run.seen.check.purpose != Purpose::Test);
    }
    if subject == Subject::SomeTests {
        runs = of_part(part, runs);
    }
    let mut passes = runs.clone();
    passes.retain(|run| run.is(CheckResult::Passed) && !run.is_stale());
    runs.retain(|run| !passes.iter().any(|pass| sets_aside(pass, run, subject)));
    runs
}

/// The runs that name the part, or else those that may have taken it in.
fn of_part<'c, 'h>(part: &str, mut runs: Runs<'c, 'h>) -> Runs<'c, 'h> {
    let words = text::words(part);
    let is_specific = |word: &&str| {
        word.len() > 2 && word.contains(char::is_alphabetic) && !VAGUE_WORDS.contains(word)
    };
    let names: Vec<_> = words.split_whitespace().filter(is_specific).collect();
    let is_named = |run: &&LatestRun| {
        let failing = run.seen.failing.iter().flatten();
        let mut texts = failing.chain([&run.seen.check.name]);
        texts.any(|it| text::contains_any(&it.to_lowercase(), &names))
    };
    let is_whole_pass =
        |run: &&LatestRun| run.is(CheckResult::Passed) && !run.seen.check.is_partial();
    if runs.iter().any(is_named) {
        runs.retain(|run| is_named(run) || is_whole_pass(run));
    } else {
        // A failure elsewhere says nothing of this part, nor does a pass of another part.
        runs.retain(|run| !run.is(CheckResult::Failed));
        runs.retain(|run| names.is_empty() || !run.seen.check.is_partial());
    }
    runs
}

/// Whether a fresh pass is what the claim is about, and an earlier failure is not.
fn sets_aside(pass: &LatestRun, failure: &LatestRun, subject: Subject) -> bool {
    if !failure.is(CheckResult::Failed) || failure.run.step() > pass.run.step() {
        return false;
    }
    let check = &failure.seen.check;
    if !failure.is_stale() {
        // With no edit between them and no failing test named, the first try was mistyped.
        let names_a_test = failure.seen.failing.iter().flatten().next().is_some();
        return check.is_partial() && !names_a_test;
    }
    let is_as_wide = !pass.seen.check.is_partial() || check.is_partial();
    subject == Subject::SomeTests || is_as_wide && folder(failure).starts_with(folder(pass))
}

fn folder<'r>(run: &'r LatestRun) -> &'r Path {
    Path::new(run.seen.check.folder.as_deref().unwrap_or(""))
}
