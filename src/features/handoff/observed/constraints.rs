//! Finding rules in the user's turns. A summary tends to drop a rule that was stated only once.

use std::collections::HashSet;

use serde::Serialize;

use super::retractions::{Retraction, Retractions};
use crate::english::prompt::rules::{self, Force};
use crate::timeline::Session;
use crate::util::text;

const MAX_QUOTE_BYTES: usize = 300;
/// No handoff or checkpoint shows more rules than this.
pub const MAX_SHOWN: usize = 40;

#[derive(Debug, Clone, Serialize)]
pub struct Candidate {
    pub quote: String,
    /// Counts the user's turns from 1.
    pub turn: usize,
    pub place: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lifted: Option<Retraction>,
}

impl Candidate {
    /// What follows the quote wherever it is shown.
    pub fn retraction_note(&self) -> String {
        self.lifted
            .as_ref()
            .map(Retraction::note)
            .unwrap_or_default()
    }
}

/// The likeliest rules first. Among equals, later turns first: they override earlier ones.
pub fn scan(session: &Session) -> Vec<Candidate> {
    let mut found = Vec::new();
    for (turn, (event, message)) in (1..).zip(session.user_words()) {
        for (sentence, force, cue) in rules::find(message) {
            let candidate = Candidate {
                quote: quote(sentence, cue),
                turn,
                place: event.place(),
                lifted: None,
            };
            found.push((force, candidate));
        }
    }
    found.sort_by_key(|(force, candidate)| std::cmp::Reverse((*force, candidate.turn)));
    let mut candidates = without_repeats(found);
    let retractions = Retractions::of(session, None);
    for candidate in candidates.iter_mut().take(MAX_SHOWN) {
        candidate.lifted = retractions.of_rule(&candidate.quote, candidate.turn);
    }
    candidates
}

fn without_repeats(found: Vec<(Force, Candidate)>) -> Vec<Candidate> {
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
