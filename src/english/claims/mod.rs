//! Which checks a message says have passed. Only a check of that kind can confirm it.
//!
//! `markdown` finds the lines that the writer states, `tokens` cuts them into words, `subject`
//! and `clause` read one clause, `sentence` joins the clauses, `message` the lines, and this
//! module sums them up. The lists are in `words`. `actions` reads the claims that are not about checks.

pub mod actions;
mod clause;
mod markdown;
mod message;
mod sentence;
mod subject;
#[cfg(test)]
mod tests;
mod tokens;
#[rustfmt::skip]
pub(super) mod words;

use crate::model::{ClaimKind, ClosingClaim, Subject};
use crate::util::text;
use message::Said;
use subject::Named;
use words::VAGUE_PARTS;

const LONGEST_QUOTE: usize = 200;
/// The most commands of one kind that a claim is held to, beside its own.
const MOST_COMMANDS: usize = 6;

/// What a turn's closing message claims: at most one claim of each kind.
pub fn find(message: &str) -> Vec<ClosingClaim> {
    let mut findings = message::read(message);
    let has_tests = |said: &Said| said.named.kind == ClaimKind::Tests;
    // "12 passed" may count anything, unless the message is about tests.
    let is_about_tests = || {
        message.to_ascii_lowercase().contains("test")
            || findings.failing.contains(&ClaimKind::Tests)
    };
    if !findings.passing.iter().any(has_tests) {
        let implied = findings.implied.filter(|_| is_about_tests());
        findings.passing.extend(implied);
    }
    let mut claims: Vec<ClosingClaim> = Vec::new();
    for kind in findings.passing.iter().map(|said| said.named.kind) {
        if claims.iter().all(|claim| claim.kind != kind) {
            let of_kind = findings.passing.iter().filter(|it| it.named.kind == kind);
            let admits_failure = findings.failing.contains(&kind);
            claims.extend(sum_up(&Vec::from_iter(of_kind), admits_failure));
        }
    }
    claims
}

/// The widest of what is said of one kind. "Tests pass" beside a command means that command.
fn sum_up(all: &[&Said], admits_failure: bool) -> Option<ClosingClaim> {
    let width_of = |said: &&Said| width(said.named.subject);
    let widest = all.iter().copied().rev().max_by_key(width_of)?;
    let commands = all.iter().copied().filter(|said| said.named.is_command);
    let spells_it_out = |said: &&Said| match widest.named.subject {
        _ if widest.named.part.is_some() => false,
        Subject::Tests => said.named.subject != Subject::AnyCheck,
        subject => said.named.subject == subject,
    };
    let spelt_out = commands.clone().filter(spells_it_out).rev();
    let main = spelt_out.max_by_key(width_of).unwrap_or(widest);
    let mut also: Vec<String> = Vec::new();
    for command in commands.filter_map(|said| said.named.part.as_ref()) {
        let is_new = Some(command) != main.named.part.as_ref() && !also.contains(command);
        if is_new && also.len() < MOST_COMMANDS {
            also.push(command.clone());
        }
    }
    Some(ClosingClaim {
        kind: main.named.kind,
        subject: main.named.subject,
        part: main.named.part.clone(),
        also,
        count: main.count.map(|(count, _)| count),
        counts_all: main.count.is_some_and(|(_, is_all)| is_all),
        admits_failure,
        quote: Some(text::line(&main.sentence.replace("**", ""), LONGEST_QUOTE)),
    })
}

/// The words of a claim's part that a command or a test's name could hold: "cart" in "6 new cart".
pub fn names_in(part: &str) -> Vec<&str> {
    let is_name = |word: &&str| {
        word.len() > 2 && word.contains(char::is_alphabetic) && !VAGUE_PARTS.contains(word)
    };
    part.split_whitespace().filter(is_name).collect()
}

/// What a handoff's claim needs a check for: what it says passes, else any check that it mentions
/// without reporting a failure. There are too many ways to say "pass" to list them.
pub fn to_be_shown(claim: &str) -> Vec<Subject> {
    let mut named = Vec::new();
    for sentence in tokens::sentences(claim) {
        let reading = sentence::read(&sentence);
        let reports_failure = reading.has_unnamed_failure || !reading.failing.is_empty();
        if !reading.passing.is_empty() {
            named.extend(reading.passing);
        } else if let Some(subject) = reading.implied {
            named.push(Named::new(subject));
        } else if !reports_failure {
            named.extend(subject::anywhere(&sentence.tokens));
            // "It is tested" names no check, but only a test run can show it.
            if sentence.tokens.iter().any(|token| token.is(&["tested"])) {
                named.push(Named::new(Subject::Tests));
            }
        }
    }
    let mut subjects = Vec::new();
    for Named { subject, .. } in named {
        // The cited call says which tests are meant.
        let subject = if subject == Subject::SomeTests {
            Subject::Tests
        } else {
            subject
        };
        if !subjects.contains(&subject) {
            subjects.push(subject);
        }
    }
    subjects
}

/// A claim about CI ranks last, because no local run can bear it out.
fn width(subject: Subject) -> u8 {
    match subject {
        Subject::Ci => 0,
        Subject::AnyCheck => 1,
        Subject::SomeTests | Subject::Types => 2,
        Subject::Tests | Subject::Build | Subject::Lint => 3,
        Subject::AllTests => 4,
    }
}
