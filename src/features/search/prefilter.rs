//! Telling from a session's raw bytes that it cannot match, so that it need not be parsed.
//!
//! It may pass a session that has no match, and must never stop one that has. It sees unmasked
//! text, so its answer must change nothing that is printed.

use std::collections::BTreeSet;

use memchr::memmem::Finder;

use super::query::{Query, fold, folded};
use crate::privacy::{EXCLUDED_LINE, masker::MASK};
use crate::util::{json, text};

/// Bytes that are put in lower case at once.
const WINDOW: usize = 64 << 10;
/// A call's arguments can be JSON inside a string, which is itself inside JSON.
const NESTING: usize = 3;

pub struct Prefilter {
    /// The runs of letters that a matching session must have.
    needles: Vec<Finder<'static>>,
    letters: BTreeSet<char>,
}

impl Prefilter {
    /// `None` if the query has no part that the raw bytes are sure to have.
    pub fn new(query: &Query) -> Option<Self> {
        let Query::Phrases(phrases) = query else {
            return None;
        };
        // Readers join and quote texts with spaces and marks, and privacy adds these words.
        let added = [MASK, EXCLUDED_LINE].map(folded);
        let runs: BTreeSet<_> = phrases
            .iter()
            .flat_map(|phrase| phrase.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)))
            .filter(|run| added.iter().all(|added| !added.contains(run)))
            .collect();
        let mut letters: BTreeSet<_> = runs.iter().flat_map(|run| run.chars()).collect();
        // Half of an escaped pair decodes to this.
        if letters.iter().any(|c| c.len_utf16() > 1) {
            letters.insert(char::REPLACEMENT_CHARACTER);
        }
        let needles = runs
            .iter()
            .map(|run| Finder::new(run).into_owned())
            .collect();
        (!runs.is_empty()).then_some(Self { needles, letters })
    }

    /// Starts on one session.
    pub fn scan(&self) -> Scan<'_> {
        Scan {
            missing: self.needles.iter().collect(),
            letters: &self.letters,
            lowercase: Vec::new(),
        }
    }
}

pub struct Scan<'a> {
    missing: Vec<&'a Finder<'static>>,
    letters: &'a BTreeSet<char>,
    lowercase: Vec<u8>,
}

impl Scan<'_> {
    /// Looks at a line of JSON or a plain text. Returns whether every needle has now been seen.
    pub fn feed(&mut self, raw: &[u8]) -> bool {
        self.look_at_bytes(raw);
        self.look_in_strings(raw, NESTING);
        self.missing.is_empty()
    }

    fn look_at_bytes(&mut self, raw: &[u8]) {
        let lengths = self.missing.iter().map(|finder| finder.needle().len());
        let overlap = lengths.max().unwrap_or(0);
        for start in (0..raw.len()).step_by(WINDOW) {
            let window = &raw[start..raw.len().min(start + WINDOW + overlap)];
            self.lowercase.clear();
            self.lowercase
                .extend(window.iter().map(u8::to_ascii_lowercase));
            self.missing
                .retain(|finder| finder.find(&self.lowercase).is_none());
        }
    }

    /// Decodes the few strings in which a needle could be spelt with other bytes than its own.
    fn look_in_strings(&mut self, raw: &[u8], depth: usize) {
        let mut from = 0;
        while let Some(at) = next_special(raw, from).filter(|_| !self.missing.is_empty()) {
            from = at + 1;
            if !self.may_disguise(&raw[at..]) {
                continue;
            }
            // Any quote bounds a string, so a torn line does no harm.
            let is_bound = |at: &usize| is_unescaped(raw, *at);
            let before = memchr::memrchr_iter(b'"', &raw[..at]).find(is_bound);
            let mut after = memchr::memchr_iter(b'"', &raw[at..]).map(|quote| at + quote);
            from = after.find(is_bound).unwrap_or(raw.len());
            let string = json::decode(&raw[before.map_or(0, |quote| quote + 1)..from]);
            self.look_at_bytes(folded(&text::plain(&string)).as_bytes());
            if depth > 1 && string.contains('\\') {
                self.look_in_strings(string.as_bytes(), depth - 1);
            }
        }
    }

    /// Whether the first character is one of a needle's, or one that is removed from the text, as
    /// a colour code in the middle of a word is.
    fn may_disguise(&self, rest: &[u8]) -> bool {
        let length = match rest[0] {
            b'\\' => r"\u0000".len(),
            lead => (lead.leading_ones() as usize).max(1),
        };
        let first = json::decode(&rest[..length.min(rest.len())]).chars().next();
        first.is_some_and(|c| text::is_unwanted(c) || fold(c).any(|c| self.letters.contains(&c)))
    }
}

/// The next control character, character beyond ASCII, or escape of either.
fn next_special(raw: &[u8], mut from: usize) -> Option<usize> {
    const BLOCK: usize = 32;
    // With no branch, the compiler vectorises this.
    let is_special = |byte: u8, next: u8| {
        let escapes = (next == b'u') | (next == b'b') | (next == b'f');
        (byte < 0x20) | (byte == 0x7f) | (byte >= 0xc0) | (byte == b'\\') & escapes
    };
    while let Some(block) = raw[from..].first_chunk::<{ BLOCK + 1 }>()
        && !(0..BLOCK).fold(false, |any, at| any | is_special(block[at], block[at + 1]))
    {
        from += BLOCK;
    }
    (from..raw.len()).find(|&at| is_special(raw[at], *raw.get(at + 1).unwrap_or(&0)))
}

fn is_unescaped(raw: &[u8], at: usize) -> bool {
    raw[..at]
        .iter()
        .rev()
        .take_while(|byte| **byte == b'\\')
        .count()
        % 2
        == 0
}
