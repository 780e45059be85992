//! Finding rules in the user's turns. A summary tends to drop a rule that was stated only once.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::analysis::wording;
use crate::timeline::Session;
use crate::util::text::{self, has_phrase};

/// Cues, by how surely they mark a rule.
const CUES: &[(i32, &[&str])] = &[
    (
        6,
        &[
            "exception is",
            "one exception",
            "an exception for",
            "exception of",
            "corner case",
            "edge case",
            "special case",
            "except",
            "unless",
            "under no circumstances",
        ],
    ),
    (
        5,
        &[
            "never",
            "must",
            "mustn't",
            "always",
            "not allowed",
            "forbidden",
            "off limits",
        ],
    ),
    (
        4,
        &[
            "don't",
            "do not",
            "shouldn't",
            "should not",
            "make sure",
            "has to",
            "have to",
            "needs to stay",
            "caveat",
            "important",
            "only if",
            "only when",
        ],
    ),
    (
        3,
        &[
            "only",
            "avoid",
            "other than",
            "apart from",
            "at most",
            "no more than",
            "as long as",
            "remember",
        ],
    ),
    (
        2,
        &["but", "however", "instead", "without", "keep", "leave"],
    ),
];

/// The same words where they state no rule.
const IDIOMS: &[&str] = &[
    "never mind",
    "i don't know",
    "i don't think",
    "i don't see",
    "i don't understand",
    "i don't get",
    "don't worry",
    "not only",
    "i've never",
    "i never",
    "must have been",
    "keep going",
    "but anyway",
    "nothing but",
    "try except",
];

/// Openings with "no" that forbid nothing.
const HARMLESS_NO: &[&str] = &[
    " no problem",
    " no worries",
    " no thank",
    " no idea",
    " no rush",
    " no i ",
    " no that",
    " no it",
    " no the ",
    " no such",
];

const MAX_QUOTE_BYTES: usize = 300;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Candidate {
    pub quote: String,
    /// Counts the user's turns from 1.
    pub turn: usize,
    pub place: String,
}

/// The likeliest rules first. Among equals, later turns first: they override earlier ones.
pub fn scan(session: &Session) -> Vec<Candidate> {
    let mut found = Vec::new();
    for (turn, (event, prompt)) in (1..).zip(session.user_words()) {
        let sentences = wording::sentences(prompt);
        // A very long turn is mostly pasted, even where nothing marks it so.
        let paste_penalty = i32::from(sentences.len() > 40) * 2;
        for sentence in sentences {
            if let Some((score, cue)) = score_sentence(sentence) {
                found.push((
                    score - paste_penalty,
                    Candidate {
                        quote: quote(sentence, cue),
                        turn,
                        place: event.place(),
                    },
                ));
            }
        }
    }
    found.sort_by_key(|(score, candidate)| std::cmp::Reverse((*score, candidate.turn)));
    // Sentences that differ only in a number go last, so they cannot crowd out other rules.
    let mut seen_shapes = HashSet::new();
    let shape = |quote: &str| text::words(quote).replace(|c: char| c.is_ascii_digit(), "");
    let mut seen_words = HashSet::new();
    let mut first = Vec::new();
    let mut similar = Vec::new();
    for (_, candidate) in found {
        if !seen_words.insert(text::words(&candidate.quote)) {
            continue;
        }
        if seen_shapes.insert(shape(&candidate.quote)) {
            first.push(candidate);
        } else {
            similar.push(candidate);
        }
    }
    first.append(&mut similar);
    first
}

/// How likely the sentence is to state a rule, and its strongest cue.
fn score_sentence(sentence: &str) -> Option<(i32, &'static str)> {
    let words = IDIOMS.iter().fold(text::words(sentence), |words, idiom| {
        if words.contains(idiom) {
            words.replace(idiom, "")
        } else {
            words
        }
    });
    let mut cues = CUES.iter().filter_map(|(score, cues)| {
        Some((*score, *cues.iter().find(|cue| has_phrase(&words, &[cue]))?))
    });
    // "No new dependencies." forbids, and "No, the other one" does not.
    let forbids = text::starts_with_any(sentence, &["No ", "no "])
        && !text::starts_with_any(&words, HARMLESS_NO);
    let (score, cue) = cues
        .next()
        .filter(|(score, _)| *score > 3 || !forbids)
        .or(forbids.then_some((4, "no")))?;
    let min_words = if score > 3 { 2 } else { 3 };
    if words.split_whitespace().count() < min_words {
        return None;
    }
    let has_second_cue = cues.next().is_some();
    let names_code = sentence.contains(['`', '/', '_']);
    let question_penalty = if sentence.ends_with('?') { 5 } else { 0 };
    let bonus = i32::from(has_second_cue) + i32::from(names_code);
    Some((2 * score + bonus - question_penalty, cue))
}

/// A long sentence is cut around its cue, not before it.
fn quote(sentence: &str, cue: &str) -> String {
    let at = sentence
        .to_ascii_lowercase()
        .find(cue)
        .filter(|_| sentence.len() > MAX_QUOTE_BYTES)
        .unwrap_or(0);
    match sentence.floor_char_boundary(at.saturating_sub(MAX_QUOTE_BYTES / 3)) {
        0 => text::line(sentence, MAX_QUOTE_BYTES),
        start => format!(
            "{}{}",
            text::ELLIPSIS,
            text::line(&sentence[start..], MAX_QUOTE_BYTES)
        ),
    }
}

#[test]
fn finds_a_rule_however_it_is_written_and_none_in_pasted_output() {
    let finds = |prompt| {
        wording::sentences(prompt)
            .into_iter()
            .any(|sentence| score_sentence(sentence).is_some())
    };
    for prompt in [
        "Never deploy.",
        "No new dependencies.",
        "Cache every route except /users/{id}",
        "PROJ-1234 must stay open",
        "INFO logs must never hold an address",
        "1. Export\n    1. Totals must be in cents",
        "Docstrings open with \"\"\" here.\nNever edit the schema.",
        "Run ```make``` but never as root.",
    ] {
        assert!(finds(prompt), "{prompt}");
    }
    for prompt in [
        "npm error peer must be installed",
        "fatal: you must specify a repository",
        "No worries, go on",
        "INFO lock must be held",
    ] {
        assert!(!finds(prompt), "{prompt}");
    }
}
