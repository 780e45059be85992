//! Finding rules in the user's turns. A summary tends to drop a rule that was stated only once.

use std::collections::HashSet;

use serde::Serialize;

use super::retractions::{Retraction, Retractions};
use crate::analysis::requests::asks;
use crate::analysis::requests::rules::{self, Force};
use crate::analysis::wording;
use crate::timeline::Session;
use crate::util::text;

const MAX_QUOTE_BYTES: usize = 300;
/// A longer message is mostly a brief or something pasted, even where nothing marks it so.
const TYPED_BYTES: usize = 1000;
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
        for (sentence, force, cue) in rules_in(message, event.tool().is_some()) {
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

/// A message's sentences, without a long page that its first line only asks about or introduces.
pub fn own_sentences(message: &str) -> Vec<&str> {
    let opening = first_line(message);
    let introduces = || asks::says(&text::words(opening), "example|log|logs|output|page|docs");
    let is_pasted = message.len() > TYPED_BYTES
        && (opening.ends_with('?') && !asks::is_order(opening)
            || opening.ends_with([':', '?']) && introduces());
    wording::sentences(if is_pasted { opening } else { message })
}

fn first_line(message: &str) -> &str {
    message.trim_start().lines().next().unwrap_or("").trim()
}

/// Past its first line, a long message describes more than it prescribes. There, only plain orders
/// count, and in a brief its requirements too.
fn rules_in(message: &str, is_reason: bool) -> Vec<(&str, Force, &'static str)> {
    let read = if is_reason {
        rules::read_reason
    } else {
        rules::read
    };
    let opening = first_line(message);
    let typed = match message.len() {
        ..=TYPED_BYTES => usize::MAX,
        _ => wording::sentences(opening).len(),
    };
    let is_brief = opening.starts_with('#')
        || asks::says(&text::words(opening), "plan|task|implement|you are");
    let sentences = own_sentences(message).into_iter().enumerate();
    let rules = sentences.filter_map(|(at, line)| {
        let (force, cue) = read(line)?;
        let is_required = is_brief && matches!(force, Force::Order | Force::Requirement);
        (at < typed || is_required || rules::is_firm(line)).then_some((line, force, cue))
    });
    rules.collect()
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
