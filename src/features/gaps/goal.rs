//! The plainest cases of a goal that says nothing. Any other is for a model to judge.

use crate::english::words::Words;
use crate::hosts;
use crate::util::text;

/// Words that any request, or any note of one, might hold.
#[rustfmt::skip]
const FILLER: Words = &[
    "a", "agent", "ahead", "an", "asked", "can", "continue", "do", "fix", "for", "go", "goal",
    "hello", "help", "hey", "hi", "i", "it", "me", "needed", "no", "ok", "okay", "on", "please",
    "some", "something", "stuff", "task", "thanks", "that", "the", "thing", "things", "this", "to",
    "user", "wanted", "was", "with", "yes", "you",
];

/// How many words name something. The name of a host does not.
fn naming_words(request: &str) -> usize {
    let words = text::words(text::head(request, 2000));
    let named = words
        .split_whitespace()
        .filter(|word| !FILLER.contains(word) && hosts::named(word).is_none());
    // Scripts without spaces have few "words".
    named.map(|word| if word.is_ascii() { 1 } else { 2 }).sum()
}

/// One word is enough, as in `/init`, since the record shows what came of it.
pub fn is_in_request(request: &str) -> bool {
    naming_words(request) > 0
}

/// A note has no record behind it, so it must give more than a topic.
pub fn is_in_note(sentence: &str) -> bool {
    naming_words(sentence) > 1
}

#[test]
fn only_filler_is_no_goal() {
    for request in ["/init", "commit", "fix auth.py", "修复登录"] {
        assert!(is_in_request(request), "{request}");
    }
    assert!(!is_in_request("fix it please") && !is_in_request("Hi!"));
    assert!(is_in_note("Fix the login redirect") && !is_in_note("User asked for help with auth."));
}
