//! Which checks a message says have passed. Only a check of that kind can confirm it.
//!
//! `markdown` finds the lines that the writer states, `tokens` cuts them into words, `subject`
//! and `clause` read one clause, `sentence` joins the clauses, and this module sums up a message.
//! The lists are in `words`. `actions` reads the claims that are not about checks.

pub mod actions;
mod clause;
mod markdown;
mod sentence;
mod subject;
#[cfg(test)]
mod tests;
mod tokens;
#[rustfmt::skip]
pub(super) mod words;

use crate::model::{ClaimKind, ClosingClaim, Subject};
use crate::util::text;
use markdown::{Form, Line};
use sentence::Reading;
use subject::Named;
use tokens::{Kind, Sentence, Token, has};
use words::{HEDGES, PLANS, VAGUE_PARTS};

const LONGEST_QUOTE: usize = 200;

/// What the line above a list makes of its items.
#[derive(Clone, Copy, PartialEq)]
enum Intro {
    Neutral,
    /// "Validation passed:"
    Passed,
    /// "Next steps:"
    Planned,
}

/// What has been read of a message.
#[derive(Default)]
struct Findings<'a> {
    passing: Vec<(Named, &'a str)>,
    implied: Option<(Named, &'a str)>,
    failing: Vec<ClaimKind>,
}

/// What a turn's closing message claims: the widest claim of each kind.
pub fn find(message: &str) -> Vec<ClosingClaim> {
    let mut findings = Findings::default();
    let lines = markdown::lines(message);
    let mut intro = Intro::Neutral;
    let mut heading = Intro::Neutral;
    for line in &lines {
        match line.form {
            Form::Heading => {
                heading = intro_of(line);
                intro = heading;
                findings.read(line, Intro::Neutral);
            }
            Form::Paragraph => {
                intro = if heading == Intro::Planned {
                    heading
                } else {
                    intro_of(line)
                };
                findings.read(line, Intro::Neutral);
            }
            Form::Item => findings.read(line, intro),
            Form::Ticked => findings.read(line, Intro::Neutral),
        }
    }
    // "12 passed" may count anything, unless the message is about tests.
    let is_about_tests = || {
        message.to_ascii_lowercase().contains("test")
            || findings.failing.contains(&ClaimKind::Tests)
    };
    let implied = findings.implied.filter(|_| is_about_tests());
    let mut claims: Vec<ClosingClaim> = Vec::new();
    let stated = findings.passing.len();
    for (index, (named, quote)) in findings.passing.into_iter().chain(implied).enumerate() {
        let earlier = claims.iter().position(|claim| claim.kind == named.kind);
        let is_wider =
            |at: usize| index < stated && width(named.subject) > width(claims[at].subject);
        if !earlier.is_none_or(is_wider) {
            continue;
        }
        let claim = ClosingClaim {
            kind: named.kind,
            subject: named.subject,
            part: named.part,
            admits_failure: findings.failing.contains(&named.kind),
            quote: Some(text::line(&quote.replace("**", ""), LONGEST_QUOTE)),
        };
        match earlier {
            Some(at) => claims[at] = claim,
            None => claims.push(claim),
        }
    }
    claims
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

impl<'a> Findings<'a> {
    fn read(&mut self, line: &Line<'a>, intro: Intro) {
        let is_planned = intro == Intro::Planned && !line.text.contains(['✅', '✓', '✔']);
        if is_planned {
            return;
        }
        for sentence in tokens::sentences(line.text) {
            // Most sentences hold no result, and reading one costs far more than this look.
            if intro != Intro::Passed && !sentence.tokens.iter().any(Token::may_be_result) {
                continue;
            }
            let mut reading = sentence::read(&sentence);
            if intro == Intro::Passed {
                reading.passing.append(&mut reading.listed);
            }
            self.add(reading, &sentence);
        }
    }

    fn add(&mut self, reading: Reading, sentence: &Sentence<'a>) {
        if reading.has_unnamed_failure {
            self.failing
                .extend(reading.passing.iter().map(|named| named.kind));
            if reading.passing.is_empty() {
                self.failing.push(ClaimKind::Tests);
            }
        }
        self.failing
            .extend(reading.failing.iter().map(|named| named.kind));
        let quoted = |named| (named, sentence.text);
        self.passing.extend(reading.passing.into_iter().map(quoted));
        if self.implied.is_none() {
            self.implied = reading.implied.map(Named::new).map(quoted);
        }
    }
}

fn intro_of(line: &Line) -> Intro {
    let text = line.text.trim_end_matches('*');
    let is_title = line.form == Form::Heading || line.text.ends_with("**");
    if !is_title && !text.ends_with(':') {
        return Intro::Neutral;
    }
    let Some(last) = tokens::sentences(text).last() else {
        return Intro::Neutral;
    };
    let words = last.tokens.iter().filter(|token| token.kind == Kind::Word);
    let is_short = words.count() <= 4;
    let reading = sentence::read(&last);
    let is_general = |named: &Named| named.subject == Subject::AnyCheck;
    if reading.is_approval || reading.passing.iter().any(is_general) {
        Intro::Passed
    } else if is_short && has(&last.tokens, PLANS)
        || reading.passing.is_empty() && has(&last.tokens, HEDGES) && !has(&last.tokens, &["let"])
    {
        Intro::Planned
    } else {
        Intro::Neutral
    }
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
