//! The plainest signs that a person objects to what the agent did. The rest is for a model to read.
//!
//! Only the words are read here. Whether there was any work to object to is for the caller to know.

use crate::english::sentences::{self, has_question_mark};
use crate::english::words::{Words, contains_phrase, opens_with};
use crate::util::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Complaint {
    /// A result is wrong: "The link doesn't work."
    Fault,
    /// The agent did the wrong thing: "No, the other file."
    Correction,
}

/// Words that correct where they are the whole of a sentence's first clause.
const REBUKES: Words = &["no", "stop", "wrong"];
/// Phrases that correct where they open a clause.
const CORRECTIONS: Words = &["i meant", "you did not"];
#[rustfmt::skip]
const FAULTS: Words = &[
    "does not work", "did not work", "not working", "is still", "it's still", "still not",
    "still no", "still does not",
];
/// Beside these, a sign is supposed, wished for or friendly.
#[rustfmt::skip]
const HARMLESS: Words = &[
    "if", "until", "make sure", "thanks", "thank you", "go ahead", "fine", "still working",
];

/// People object at once: what comes later is detail.
const SENTENCES_READ: usize = 2;

pub fn read(message: &str) -> Option<Complaint> {
    let sentences = sentences::own(text::head(message, 2000));
    let opening = sentences.into_iter().take(SENTENCES_READ);
    opening.filter_map(in_sentence).max()
}

fn in_sentence(sentence: &str) -> Option<Complaint> {
    // Code and quotations are not the person's own words.
    let own: String = sentence.split(['`', '"']).step_by(2).collect();
    let words = spelt_out(&own);
    let clauses: Vec<_> = own.split([',', ':', ';', '—']).map(spelt_out).collect();
    if contains_phrase(&words, HARMLESS) {
        None
    } else if REBUKES.contains(&clauses[0].trim())
        || clauses.iter().any(|clause| opens_with(clause, CORRECTIONS))
    {
        Some(Complaint::Correction)
    } else {
        let reports = contains_phrase(&words, FAULTS) && !has_question_mark(sentence);
        reports.then_some(Complaint::Fault)
    }
}

fn spelt_out(prose: &str) -> String {
    text::words(prose).replace("n't ", " not ")
}

#[test]
fn reads_only_plain_signs() {
    use Complaint::*;
    for (message, expected) in [
        ("Wrong. Stop.", Some(Correction)),
        ("no, the other file", Some(Correction)),
        ("Sorry, I meant the staging file.", Some(Correction)),
        ("ok. You didn't run the tests", Some(Correction)),
        ("The link doesn't work.", Some(Fault)),
        ("the banner is still showing", Some(Fault)),
        ("Stop the server when tests end", None),
        ("No, go ahead", None),
        ("No problem", None),
        ("Retry if the upload does not work", None),
        ("Which ticket is still open?", None),
        ("we still need a changelog", None),
        ("print \"it does not work\" there", None),
        ("```\nwrong\n```", None),
    ] {
        assert_eq!(read(message), expected, "{message}");
    }
}
