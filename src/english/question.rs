//! Whether a reply leaves a question for the person.

use super::sentences::{self, has_question_mark};
use super::words::contains_phrase;
use crate::util::text;

/// Room for a question, the choices that it offers, and a closing remark.
const CLOSING_SENTENCES: usize = 10;

/// It ends with a question, or has one near its end that the writer cannot be asking itself.
pub fn is_left_open(reply: &str) -> bool {
    let is_question = |sentence: &str| has_question_mark(sentence) || sentence.ends_with('？');
    let is_to_reader = |sentence: &str| {
        let signs = [
            "you", "your", "should", "shall", "me", "which", "ok", "okay",
        ];
        contains_phrase(&text::words(sentence), &signs)
    };
    let own = sentences::own(reply);
    let mut closing = own.iter().rev().take(CLOSING_SENTENCES).enumerate();
    closing.any(|(from_end, it)| is_question(it) && (from_end == 0 || is_to_reader(it)))
}

#[test]
fn a_question_that_the_reply_answers_is_not_left_open() {
    for (reply, expected) in [
        ("It is up. Red or blue?", true),
        ("**Shall I deploy it?**", true),
        ("Which port?\n\n1. 3000\n2. 8080\n\nI can do either.", true),
        ("起動しました。色はどれにしますか？", true),
        (
            "Why did it fail? The cache was stale. It is running again.",
            false,
        ),
        ("It runs:\n```\nDo you want to continue?\n```", false),
        ("The suite is running. I will report when it ends.", false),
    ] {
        assert_eq!(is_left_open(reply), expected, "{reply}");
    }
}
