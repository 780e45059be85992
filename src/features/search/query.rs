//! What to find, and where a text has it.

use std::ops::Range;

use anyhow::{Context, Result};
use regex_lite::Regex;

/// One or more terms, all of which a session must have, in any case.
pub enum Query {
    /// Already [`folded`].
    Phrases(Vec<String>),
    Regexes(Vec<Regex>),
}

/// The first place where a text has one term.
pub struct Span {
    pub term: usize,
    pub bytes: Range<usize>,
}

impl Query {
    pub fn phrases(terms: &[String]) -> Self {
        Self::Phrases(terms.iter().map(|term| folded(term)).collect())
    }

    pub fn regexes(terms: &[String]) -> Result<Self> {
        let regexes = terms.iter().map(|term| {
            Regex::new(&format!("(?i){term}"))
                .with_context(|| format!("{term:?} is not a regular expression"))
        });
        regexes.collect::<Result<_>>().map(Self::Regexes)
    }

    pub fn terms(&self) -> usize {
        match self {
            Self::Phrases(phrases) => phrases.len(),
            Self::Regexes(regexes) => regexes.len(),
        }
    }

    /// One place for each term that the text has, in the text's order.
    pub fn find(&self, text: &str) -> Vec<Span> {
        let found: Vec<_> = match self {
            Self::Phrases(phrases) => {
                let folded = folded(text);
                let find = |phrase: &String| {
                    let start = folded.find(phrase)?;
                    Some(unfold(text, start)..unfold(text, start + phrase.len()))
                };
                phrases.iter().map(find).collect()
            }
            Self::Regexes(regexes) => {
                let find = |regex: &Regex| Some(regex.find(text)?.range());
                regexes.iter().map(find).collect()
            }
        };
        let place = |(term, bytes): (_, Option<_>)| {
            Some(Span {
                term,
                bytes: bytes?,
            })
        };
        let mut places: Vec<_> = found.into_iter().enumerate().filter_map(place).collect();
        places.sort_by_key(|place| place.bytes.start);
        places
    }
}

/// Lower case that does not depend on the characters around, so the two sigmas are one.
pub fn fold(c: char) -> impl Iterator<Item = char> {
    if c == 'ς' { 'σ' } else { c }.to_lowercase()
}

pub fn folded(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut rest = text;
    // Most of any text is ASCII, which can be done in bulk.
    while let Some(at) = rest.bytes().position(|byte| !byte.is_ascii()) {
        folded.push_str(&rest[..at]);
        let mut chars = rest[at..].chars();
        folded.extend(chars.next().into_iter().flat_map(fold));
        rest = chars.as_str();
    }
    folded.push_str(rest);
    folded.make_ascii_lowercase();
    folded
}

/// The place in `text` of a byte of its folded form, which can be longer or shorter.
fn unfold(text: &str, folded_at: usize) -> usize {
    let mut length = 0;
    let reached = text.char_indices().find(|(_, c)| {
        let is_reached = length >= folded_at;
        length += fold(*c).map(char::len_utf8).sum::<usize>();
        is_reached
    });
    reached.map_or(text.len(), |(at, _)| at)
}
