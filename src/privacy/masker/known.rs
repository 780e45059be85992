//! The secrets that a session has shown, so that they are masked where nothing gives them away.

use std::ops::Range;
use std::sync::Mutex;

use super::looks::{Look, look};

pub const MOST_MARKS: usize = 256;
const SHORTEST: usize = 6;
/// A word of letters alone that is shorter than this may well be met again as a word.
const SHORTEST_WORD: usize = 12;

/// Stands for a secret: its length, and 24 bits of a hash, which many other texts share.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark(pub [u8; 4]);

impl Mark {
    pub fn of(value: &str) -> Option<Self> {
        let length = u8::try_from(value.len()).ok()?;
        let hash = value.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash.rotate_left(23) ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        });
        let [a, b, c, ..] = hash.to_be_bytes();
        Some(Self([length, a, b, c]))
    }

    fn length(self) -> usize {
        self.0[0].into()
    }
}

/// Whether the value is too unusual to be met again as anything but that secret.
pub fn is_distinctive(value: &str) -> bool {
    let least = match look(value) {
        Look::Harmless => return false,
        Look::Plain if !value.bytes().all(|it| it.is_ascii_lowercase()) => return false,
        Look::Plain | Look::Joined => SHORTEST_WORD,
        Look::Mixed | Look::Random => SHORTEST,
    };
    value.len() >= least
}

#[derive(Debug, Default)]
pub struct Known(Mutex<Vec<Mark>>);

impl Known {
    /// Oldest first.
    pub fn all(&self) -> Vec<Mark> {
        self.0.lock().map_or(Vec::new(), |marks| marks.clone())
    }

    pub fn add(&self, new: impl IntoIterator<Item = Mark>) {
        let Ok(mut marks) = self.0.lock() else { return };
        for mark in new {
            if !marks.contains(&mark) {
                marks.push(mark);
            }
        }
        let excess = marks.len().saturating_sub(MOST_MARKS);
        marks.drain(..excess);
    }
}

/// Adds each place before `stop` at which a marked value stands whole.
pub fn find(mut marks: Vec<Mark>, text: &str, stop: usize, secrets: &mut Vec<Range<usize>>) {
    marks.sort_unstable();
    let bytes = text.as_bytes();
    let is_edge = |at: usize| {
        let pair = at.checked_sub(1).and_then(|before| bytes.get(before..=at));
        pair.is_none_or(|pair| !pair.iter().all(u8::is_ascii_alphanumeric))
    };
    // As in `-pvalue`, `\nvalue` and `%20value`.
    let is_joined = |at: usize| matches!(bytes[..at], [.., b'-' | b'\\', _] | [.., b'%', _, _]);
    let mut word_end = 0;
    for start in (0..stop).filter(|at| is_edge(*at) || is_joined(*at)) {
        if start >= word_end {
            let length = bytes[start..].iter().position(u8::is_ascii_whitespace);
            word_end = length.map_or(bytes.len(), |length| start + length);
        }
        for alike in marks.chunk_by(|a, b| a.length() == b.length()) {
            let end = start + alike[0].length();
            if end > word_end {
                break;
            }
            let value = text.get(start..end).filter(|_| is_edge(end));
            let is_marked = |value: &&str| Mark::of(value).is_some_and(|it| alike.contains(&it));
            if value
                .filter(is_marked)
                .is_some_and(|it| look(it) > Look::Harmless)
            {
                secrets.push(start..end);
            }
        }
    }
}
