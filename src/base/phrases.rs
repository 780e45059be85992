//! Searching a text for any of many phrases in one pass, with a table that is built at compile time.
//!
//! A hook is a new process each time, so an automaton built at run time would cost more than it saves.

const BITS: usize = 1 << 13;

/// Lower-case ASCII phrases of at least three bytes, found in any case.
pub struct Phrases {
    lists: &'static [&'static [&'static str]],
    /// One bit for the first three bytes of each phrase.
    openings: [u64; BITS / 64],
}

const fn slot(a: u8, b: u8, c: u8) -> usize {
    let folded = u32::from_le_bytes([a, b, c, 0]) | 0x0020_2020;
    (folded.wrapping_mul(0x9e37_79b1) >> (32 - BITS.trailing_zeros())) as usize
}

impl Phrases {
    pub const fn new(lists: &'static [&'static [&'static str]]) -> Self {
        let (mut openings, mut list) = ([0; BITS / 64], 0);
        while list < lists.len() {
            let mut index = 0;
            while index < lists[list].len() {
                let phrase = lists[list][index].as_bytes();
                let slot = slot(phrase[0], phrase[1], phrase[2]);
                openings[slot / 64] |= 1 << (slot % 64);
                index += 1;
            }
            list += 1;
        }
        Self { lists, openings }
    }

    pub fn occur_in(&self, text: &str) -> bool {
        let text = text.as_bytes();
        text.windows(3).enumerate().any(|(at, window)| self.may_start(window) && self.one_starts(&text[at..]))
    }

    fn may_start(&self, text: &[u8]) -> bool {
        let slot = slot(text[0], text[1], text[2]);
        self.openings[slot / 64] >> (slot % 64) & 1 == 1
    }

    fn one_starts(&self, text: &[u8]) -> bool {
        let first = text[0].to_ascii_lowercase();
        let starts = |phrase: &[u8]| {
            phrase[0] == first
                && text.get(..phrase.len()).is_some_and(|start| start.eq_ignore_ascii_case(phrase))
        };
        self.lists.iter().any(|list| list.iter().any(|phrase| starts(phrase.as_bytes())))
    }
}

#[test]
fn finds_whole_phrases_in_any_case() {
    const PHRASES: Phrases = Phrases::new(&[&["not found"], &["err!"]]);
    assert!(PHRASES.occur_in("é: Not FOUND") && PHRASES.occur_in("ERR!"));
    assert!(!PHRASES.occur_in("not foun") && !PHRASES.occur_in(""));
}
