//! One pass that checks the grammar and notes where values lie. It resumes as input arrives.

use super::Json;
use super::string::is_escaped;

/// Past these bounds values are still checked but not indexed, so memory stays small.
const INDEXED_DEPTH: usize = 32;
const NODES_PER_TOP_FIELD: usize = 100_000;
const NODES: usize = 1_000_000;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub start: u32,
    pub end: u32,
    /// How many nodes the value takes, itself included.
    pub size: u32,
}

#[derive(Debug, PartialEq)]
pub enum Progress {
    /// A whole value ends before this offset.
    Done(usize),
    More,
    Invalid(usize),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Expect {
    #[default]
    Value,
    ValueOrClose,
    Key,
    KeyOrClose,
    Colon,
    CommaOrClose,
}

#[derive(Default)]
pub struct Parser {
    nodes: Vec<Node>,
    /// The closing bracket of each open container.
    closers: Vec<u8>,
    /// The nodes of the open containers that are indexed: always the outermost ones.
    open: Vec<usize>,
    expect: Expect,
    at: usize,
    /// How far an unfinished string has been searched for its end.
    searched: usize,
    top_field: usize,
}

impl Parser {
    /// Parses input that is exactly one object, array or string.
    pub fn parse<'a>(&'a mut self, bytes: &'a [u8]) -> Option<Json<'a>> {
        self.reset();
        match self.feed(bytes) {
            Progress::Done(end) if bytes[end..].trim_ascii().is_empty() => Some(self.root(bytes)),
            _ => None,
        }
    }

    pub fn reset(&mut self) {
        self.nodes.clear();
        self.closers.clear();
        self.open.clear();
        self.expect = Expect::Value;
        self.at = 0;
        self.searched = 0;
        self.top_field = 0;
    }

    /// The value, once [`Self::feed`] has returned `Done` for these bytes.
    pub fn root<'a>(&'a self, bytes: &'a [u8]) -> Json<'a> {
        Json {
            bytes,
            nodes: &self.nodes,
        }
    }

    /// Reads on. `bytes` is all the input so far, under 4 GiB.
    pub fn feed(&mut self, bytes: &[u8]) -> Progress {
        use Expect::*;
        while let Some(&byte) = bytes.get(self.at) {
            let mut end = self.at + 1;
            self.expect = match (byte, self.expect) {
                (b' ' | b'\t' | b'\r' | b'\n', same) => same,
                (b'"', Key | KeyOrClose | Value | ValueOrClose) => {
                    let Some(closed) = self.string_end(bytes) else {
                        return Progress::More;
                    };
                    end = closed;
                    self.index(end);
                    if matches!(self.expect, Key | KeyOrClose) {
                        Colon
                    } else {
                        CommaOrClose
                    }
                }
                (b':', Colon) => Value,
                (b',', CommaOrClose) if self.closers.last() == Some(&b'}') => Key,
                (b',', CommaOrClose) => Value,
                (b'{' | b'[', Value | ValueOrClose) => {
                    if self.index(end) {
                        self.open.push(self.nodes.len() - 1);
                    }
                    self.closers.push(if byte == b'{' { b'}' } else { b']' });
                    if byte == b'{' {
                        KeyOrClose
                    } else {
                        ValueOrClose
                    }
                }
                (b'}' | b']', CommaOrClose | KeyOrClose | ValueOrClose)
                    if self.closers.last() == Some(&byte) =>
                {
                    self.close(end);
                    CommaOrClose
                }
                (b'-' | b'0'..=b'9' | b't' | b'f' | b'n', Value | ValueOrClose) => {
                    let rest = &bytes[self.at..];
                    let in_literal = |byte: &u8| {
                        byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.')
                    };
                    let length = rest
                        .iter()
                        .take(400)
                        .take_while(|byte| in_literal(byte))
                        .count();
                    if length == rest.len() {
                        return Progress::More;
                    }
                    if byte.is_ascii_alphabetic()
                        && !matches!(&rest[..length], b"true" | b"false" | b"null")
                    {
                        return Progress::Invalid(self.at);
                    }
                    end = self.at + length;
                    self.index(end);
                    CommaOrClose
                }
                _ => return Progress::Invalid(self.at),
            };
            self.at = end;
            if self.expect == CommaOrClose && self.closers.is_empty() {
                return Progress::Done(end);
            }
        }
        Progress::More
    }

    fn string_end(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut from = self.searched.max(self.at + 1);
        // Most strings are names and ids, too short to repay a call to the vector search.
        for word in bytes[from..].as_chunks().0.iter().take(5) {
            const ONES: u64 = u64::from_le_bytes([1; 8]);
            let others = u64::from_le_bytes(*word) ^ (ONES * u64::from(b'"'));
            let first_quote =
                (others.wrapping_sub(ONES) & !others & (ONES << 7)).trailing_zeros() as usize / 8;
            from += first_quote;
            if first_quote < 8 {
                if bytes[from - 1] != b'\\' {
                    return Some(from + 1);
                }
                break;
            }
        }
        let quote = closing_quote(bytes, from);
        if quote.is_none() {
            self.searched = bytes.len();
        }
        quote.map(|quote| quote + 1)
    }

    fn index(&mut self, end: usize) -> bool {
        let depth = self.closers.len();
        if depth == 1 {
            self.top_field = self.nodes.len();
        }
        let fits = depth == self.open.len()
            && depth < INDEXED_DEPTH
            && self.nodes.len() < NODES.min(self.top_field + NODES_PER_TOP_FIELD);
        if fits {
            self.nodes.push(Node {
                start: self.at as u32,
                end: end as u32,
                size: 1,
            });
        }
        fits
    }

    fn close(&mut self, end: usize) {
        if self.open.len() == self.closers.len()
            && let Some(index) = self.open.pop()
        {
            self.nodes[index].size = (self.nodes.len() - index) as u32;
            self.nodes[index].end = end as u32;
        }
        self.closers.pop();
    }
}

/// The first quote from `from` on that no backslash escapes.
fn closing_quote(bytes: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let quote = from + memchr::memchr(b'"', &bytes[from..])?;
        if !is_escaped(bytes, quote) {
            return Some(quote);
        }
        from = skip_escaped_quotes(bytes, quote + 1);
    }
}

/// Source code is full of escaped quotes, and stopping at each is slow. This passes over whole
/// blocks in which every quote follows exactly one backslash. `from` is at least 2.
fn skip_escaped_quotes(bytes: &[u8], mut from: usize) -> usize {
    const BLOCK: usize = 64;
    while let Some(block) = bytes[from - 2..].first_chunk::<{ BLOCK + 2 }>() {
        // With no branch, the compiler vectorises this.
        let may_close =
            |at: usize| (block[at + 2] == b'"') & ((block[at + 1] != b'\\') | (block[at] == b'\\'));
        if (0..BLOCK).fold(false, |any, at| any | may_close(at)) {
            break;
        }
        from += BLOCK;
    }
    from
}
