//! Whether a person's message names work of its own. What it means is for a model to say.

use std::collections::BTreeSet;

use crate::english::sentences::{self, has_question_mark};
use crate::english::words::{Words, contains_phrase, first_word, opens_with};
use crate::util::text;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ask {
    /// Names something to do, or to talk about.
    Task,
    /// "Yes", "go on", "fix those": its subject is in what came before.
    Assent,
    /// Commit, push, run the tests: a step of the work in hand.
    Chore,
    Question,
    /// A pasted log, or a correction.
    Feedback,
}

/// Words that open a sentence without being part of it.
#[rustfmt::skip]
pub(super) const LEAD_INS: Words = &[
    "actually", "also", "and", "but", "good", "great", "just", "next", "now", "oh", "ok", "okay",
    "please", "so", "sure", "thanks", "then", "yeah", "yep", "yes",
];
/// Words that name no subject.
#[rustfmt::skip]
const FILLER: Words = &[
    "a", "again", "ahead", "all", "always", "an", "any", "are", "as", "at", "be", "both", "can",
    "continue", "could", "do", "don't", "dont", "fine", "for", "go", "i", "in", "is", "it", "it's",
    "keep", "let's", "lets", "looks", "make", "me", "my", "never", "no", "not", "of", "on", "one",
    "option", "or", "plan", "rest", "should", "sounds", "that", "the", "them", "these", "thing",
    "this", "those", "to", "too", "up", "we", "with", "yet", "you",
];
#[rustfmt::skip]
const CHORES: Words = &[
    "amend", "branch", "changes", "commit", "main", "merge", "pr", "pull", "push", "rebase", "run",
];
const POLITE_ORDERS: Words = &["can you", "could you", "would you", "can we", "could we"];
const QUESTION_WORDS: Words = &[
    "how", "what", "what's", "where", "which", "why", "is", "does",
];

/// The words that say what a text is about.
pub fn subject(text: &str) -> BTreeSet<String> {
    let words = text::words(text);
    let names = |word: &&str| {
        !FILLER.contains(word) && !LEAD_INS.contains(word) && word.parse::<u8>().is_err()
    };
    let words = words.split_whitespace().filter(names);
    words.map(str::to_owned).collect()
}

/// People often leave out the question mark, and put an order as a question.
pub(super) fn is_question(sentence: &str) -> bool {
    let words = text::words(sentence);
    opens_with(&words, QUESTION_WORDS)
        || has_question_mark(sentence) && !contains_phrase(&words, POLITE_ORDERS)
}

pub(super) fn read(message: &str, corrects: bool) -> Ask {
    let message = text::head(message.trim(), 2000);
    let sentences = sentences::own(message);
    let subject = subject(&sentences.join(" "));
    let (chores, named): (Vec<_>, Vec<_>) = subject
        .iter()
        .partition(|word| CHORES.contains(&word.as_str()));
    // Scripts without spaces have few "words".
    let names_little = named.len() < 2 && named.iter().all(|word| word.len() < 15);
    if names_little && !chores.is_empty() {
        Ask::Chore
    } else if message.starts_with('/') && !first_word(message)[1..].contains('/') {
        Ask::Task
    } else if sentences.is_empty() || corrects {
        Ask::Feedback
    } else if sentences.iter().all(|sentence| is_question(sentence)) {
        Ask::Question
    } else if names_little {
        Ask::Assent
    } else {
        Ask::Task
    }
}

#[test]
fn tells_what_a_message_asks_for() {
    for (message, ask) in [
        ("could we cache the price list?", Ask::Task),
        ("/init", Ask::Task),
        ("Füge einen PDF-Export hinzu", Ask::Task),
        ("Implement the plan.", Ask::Assent),
        ("fix 2 and 3", Ask::Assent),
        ("ok, commit it and open a PR", Ask::Chore),
        ("how does the cache expire", Ask::Question),
        ("error: no such table\n    at load (db.js:3)", Ask::Feedback),
    ] {
        assert_eq!(read(message, false), ask, "{message}");
    }
}
