//! Searching a text for any of many phrases in one pass.
//!
//! A hook is a new process each time, so an automaton built at run time would cost more than it
//! saves.

const BITS: usize = 1 << 15;

/// A filter on the first three bytes of some phrases, in any case. It lets every phrase through,
/// and little other text.
pub struct PrefixFilter([u8; BITS / 8]);

impl PrefixFilter {
    pub const NONE: Self = Self([0; BITS / 8]);

    pub const fn add(&mut self, phrases: &[&str]) {
        let mut index = 0;
        while index < phrases.len() {
            let slot = Self::slot(phrases[index].as_bytes());
            self.0[slot / 8] |= 1 << (slot % 8);
            index += 1;
        }
    }

    /// Whether a phrase may start this text, which must have at least three bytes.
    #[inline]
    pub fn may_start(&self, text: &[u8]) -> bool {
        let slot = Self::slot(text);
        self.0[slot / 8] >> (slot % 8) & 1 == 1
    }

    const fn slot(text: &[u8]) -> usize {
        let folded = u32::from_le_bytes([text[0], text[1], text[2], 0]) | 0x0020_2020;
        (folded.wrapping_mul(0x9e37_79b1) >> (32 - BITS.trailing_zeros())) as usize
    }
}

/// Lower-case ASCII phrases of at least three bytes, found in any case.
pub struct Phrases {
    lists: &'static [&'static [&'static str]],
    filter: PrefixFilter,
}

impl Phrases {
    pub const fn new(lists: &'static [&'static [&'static str]]) -> Self {
        let mut filter = PrefixFilter::NONE;
        let mut list = 0;
        while list < lists.len() {
            filter.add(lists[list]);
            list += 1;
        }
        Self { lists, filter }
    }

    pub fn occur_in(&self, text: &str) -> bool {
        let text = text.as_bytes();
        let mut windows = text.windows(3).enumerate();
        windows.any(|(at, window)| self.filter.may_start(window) && self.any_starts(&text[at..]))
    }

    fn any_starts(&self, text: &[u8]) -> bool {
        let first = text[0].to_ascii_lowercase();
        let starts = |phrase: &[u8]| {
            phrase[0] == first
                && text
                    .get(..phrase.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(phrase))
        };
        self.lists
            .iter()
            .any(|list| list.iter().any(|phrase| starts(phrase.as_bytes())))
    }
}

/// Many texts of at least three bytes, found exactly. Sorting them takes microseconds.
pub struct Openings {
    sorted: Vec<&'static str>,
    filter: PrefixFilter,
}

impl Openings {
    pub fn new(mut texts: Vec<&'static str>) -> Self {
        let mut filter = PrefixFilter::NONE;
        filter.add(&texts);
        texts.sort_unstable();
        Self {
            sorted: texts,
            filter,
        }
    }

    /// Whether `text` starts with one of them.
    pub fn open(&self, text: &str) -> bool {
        text.len() >= 3
            && self.filter.may_start(text.as_bytes())
            && self.any_starts(text.as_bytes())
    }

    pub fn occur_in(&self, text: &str) -> bool {
        let text = text.as_bytes();
        let mut windows = text.windows(3).enumerate();
        windows.any(|(at, window)| self.filter.may_start(window) && self.any_starts(&text[at..]))
    }

    fn any_starts(&self, text: &[u8]) -> bool {
        let key = |text: &[u8]| u32::from_be_bytes([0, text[0], text[1], text[2]]);
        let wanted = key(text);
        let first = (self.sorted).partition_point(|known| key(known.as_bytes()) < wanted);
        let alike = self.sorted[first..].iter().map(|known| known.as_bytes());
        alike
            .take_while(|known| key(known) == wanted)
            .any(|known| text.starts_with(known))
    }
}

#[test]
fn finds_openings_that_share_their_first_bytes() {
    let openings = Openings::new(vec!["tests failed", "test result", "✓ ok", "err"]);
    assert!(openings.open("test result: ok") && openings.open("tests failed"));
    assert!(openings.occur_in("a ✓ ok") && openings.occur_in("stderr"));
    assert!(!openings.open("Test result") && !openings.open(" err"));
    assert!(!openings.occur_in("tests fail") && !openings.occur_in("er"));
}

#[test]
fn finds_whole_phrases_in_any_case() {
    const PHRASES: Phrases = Phrases::new(&[&["not found"], &["err!"]]);
    assert!(PHRASES.occur_in("é: Not FOUND") && PHRASES.occur_in("ERR!"));
    assert!(!PHRASES.occur_in("not foun") && !PHRASES.occur_in(""));
}
