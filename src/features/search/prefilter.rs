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
        let seeks_ascii = self.letters.last().is_some_and(char::is_ascii);
        let mut from = 0;
        while let Some(at) =
            next_special(raw, from, seeks_ascii).filter(|_| !self.missing.is_empty())
        {
            from = at + 1;
            if !self.may_disguise(&raw[at..]) {
                continue;
            }
            // Any quote bounds a string, so a torn line does no harm.
            let is_bound = |at: &usize| !json::is_escaped(raw, *at);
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
        let is_escape = rest[0] == b'\\';
        let length = match rest[0] {
            b'\\' => r"\u0000".len(),
            lead => (lead.leading_ones() as usize).max(1),
        };
        let spelling = &rest[..length.min(rest.len())];
        // Some writers escape every letter of a text, so this must not allocate for each.
        let code = spelling
            .strip_prefix(b"\\u")
            .and_then(|hex| u32::from_str_radix(str::from_utf8(hex).ok()?, 16).ok());
        let first = code
            .and_then(char::from_u32)
            .or_else(|| json::decode(spelling).chars().next());
        first.is_some_and(|c| {
            // Unless it is escaped, a character that folds to itself is found as it stands.
            let is_disguised =
                |letter| (is_escape || letter != c) && self.letters.contains(&letter);
            text::is_unwanted(c) || fold(c).any(is_disguised)
        })
    }
}

/// The next control character, character beyond ASCII, or escape that could be either.
///
/// This sees every byte. Its tests have no branch, so the compiler vectorises them.
fn next_special(raw: &[u8], mut from: usize, seeks_ascii: bool) -> Option<usize> {
    const BLOCK: usize = 32;
    let is_unusual = |byte: u8, next: u8| {
        let is_escape = (byte == b'\\') & ((next == b'u') | (next == b'b') | (next == b'f'));
        is_escape | !(0x20..0x7f).contains(&byte)
    };
    let is_special = |byte: u8, next: u8| {
        let is_continuation = (0x80..0xc0).contains(&byte);
        // U+2140 to U+2FFF has the arrows and lines that fill output, and none folds to ASCII.
        let is_symbol = (byte == 0xe2) & (next > 0x84) & seeks_ascii;
        // Chinese, Japanese, Korean, Indic and Thai letters and emoji have no case.
        let is_caseless = (byte == 0xe0)
            | (0xe3..=0xe9).contains(&byte)
            | (0xeb..=0xee).contains(&byte)
            | (byte == 0xf0) & (next == 0x9f);
        // Of the two-byte letters only `İ` folds to ASCII. Among the full-width ones is the BOM.
        let is_foreign = ((0xc3..0xe0).contains(&byte) & (byte != 0xc4)
            | (byte == 0xef) & (next != 0xbb)
            | (byte == 0xea))
            & seeks_ascii;
        is_unusual(byte, next) & !is_continuation & !is_symbol & !is_caseless & !is_foreign
    };
    fn any(bytes: &[u8; BLOCK], nexts: &[u8; BLOCK], test: impl Fn(u8, u8) -> bool) -> bool {
        (0..BLOCK).fold(false, |any, at| any | test(bytes[at], nexts[at]))
    }
    let blocks = raw[from..]
        .as_chunks()
        .0
        .iter()
        .zip(raw.get(from + 1..)?.as_chunks().0);
    // The first test only saves time.
    let ordinary = blocks.take_while(|(bytes, nexts)| {
        !any(bytes, nexts, is_unusual) || !any(bytes, nexts, is_special)
    });
    from += BLOCK * ordinary.count();
    (from..raw.len()).find(|&at| is_special(raw[at], *raw.get(at + 1).unwrap_or(&0)))
}
