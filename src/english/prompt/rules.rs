//! Plain orders, for where there is no model to ask. A rule that is put any other way is missed.
//!
//! The same words describe as often as they prescribe ("it never loads"), so most count only where
//! they open a clause.

use super::asks::{self, LEAD_INS};
use crate::english::sentences;
use crate::english::words::{Words, contains_phrase, find_phrases, first_word, opens_with};
use crate::util::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Force {
    /// "Never push."
    Order,
    /// "Except the tests", which is the likeliest to be lost in a summary.
    Exception,
}

/// A longer message is mostly a brief or something pasted, even where nothing marks it so.
const TYPED_BYTES: usize = 1000;

#[rustfmt::skip]
const OPENERS: Words = &[
    "never", "always", "don't", "dont", "do not", "avoid", "only use", "only change", "no new",
];
#[rustfmt::skip]
const ANYWHERE: Words = &[
    "from now on", "you must", "must not", "must never", "must always", "must stay", "should never",
    "should always",
];
const EXCEPTIONS: Words = &["except", "exception is"];
/// After "don't", these tell of the writer, and forbid nothing.
#[rustfmt::skip]
const IDIOMS: Words = &["mind", "know", "think", "see", "understand", "worry", "care", "have", "we"];
/// A sentence that opens with one of these tells how things are.
const NARRATORS: Words = &["it", "it's", "this", "that", "they", "there", "i", "we"];

/// The orders in a message: each one's sentence, force and cue.
pub fn find(message: &str) -> Vec<(&str, Force, &'static str)> {
    let is_long = message.len() > TYPED_BYTES;
    if question_over_page(message).is_some() {
        return Vec::new();
    }
    let orders = sentences::own(message).into_iter().filter_map(|sentence| {
        let (force, cue) = read(sentence)?;
        (!is_long || opener(sentence).is_some()).then_some((sentence, force, cue))
    });
    orders.collect()
}

/// The opening question of a long message, the rest of which is most likely pasted.
pub fn question_over_page(message: &str) -> Option<&str> {
    let (opening, page) = message.trim_start().split_once('\n')?;
    (page.len() > TYPED_BYTES && asks::is_question(opening)).then_some(opening)
}

/// Whether a message says how to work, and names nothing else to do.
pub fn is_only_orders(message: &str) -> bool {
    let sentences = sentences::own(text::head(message, TYPED_BYTES));
    let excepts = |line| contains_phrase(&text::words(line), &["exception is"]);
    let mut sentences = sentences.into_iter();
    sentences.all(|line| opener(line).is_some() || excepts(line))
}

/// How the sentence binds the agent, and the words that show it.
pub(super) fn read(sentence: &str) -> Option<(Force, &'static str)> {
    if asks::is_question(sentence) {
        return None;
    }
    let words = text::words(sentence);
    let said = |cues| find_phrases(&words, cues).next().map(|(_, cue)| cue);
    let exception = said(EXCEPTIONS)
        .filter(|_| !opens_with(&words, NARRATORS) && !contains_phrase(&words, &["try except"]));
    let clauses = sentence.split([',', ';', ':', '—']);
    let mut clauses = clauses.flat_map(|clause| clause.split(" but "));
    let order = clauses.find_map(opener).or_else(|| said(ANYWHERE));
    let exception = exception.map(|cue| (Force::Exception, cue));
    exception.or(order.map(|cue| (Force::Order, cue)))
}

/// The word of command that opens a clause.
fn opener(clause: &str) -> Option<&'static str> {
    let words = text::words(clause);
    let words = words.split_whitespace();
    let own: Vec<_> = words.skip_while(|word| LEAD_INS.contains(word)).collect();
    let own = own.join(" ");
    OPENERS.iter().copied().find(|cue| {
        let rest = own.strip_prefix(cue).and_then(|it| it.strip_prefix(' '));
        rest.map(first_word).is_some_and(|next| {
            // "Never returns" and "always failed" describe.
            let ends = |ending, unless| next.ends_with(ending) && !next.ends_with(unless);
            let is_inflected = next.len() > 2 && (ends("s", "ss") || ends("ed", "eed"));
            !(IDIOMS.contains(&next) || is_inflected && matches!(*cue, "never" | "always"))
        })
    })
}

#[test]
fn finds_plain_orders_and_no_other_use_of_their_words() {
    for prompt in [
        "No new dependencies.",
        "Cache every route except /users/{id}",
        "INFO logs must never hold an address",
        "Run ```make``` but never as root.",
        "Can you tidy it, but don't rename anything?",
    ] {
        assert_eq!(find(prompt).len(), 1, "{prompt}");
    }
    for prompt in [
        "fatal: you must specify a repository",
        "It starts, never returns",
        "why must it always be a list",
        "Don't worry about it",
        "It loads except on the first visit",
        "Today, buyers must open the shop",
    ] {
        assert_eq!(find(prompt), [], "{prompt}");
    }
}
