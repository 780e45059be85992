//! Making untrusted text safe to print, and cutting it to length.

use std::borrow::Cow;

/// Ends text that was cut short.
pub const ELLIPSIS: char = '…';

const LINE_BREAKS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];

/// The longest prefix of at most `bytes` that ends on a character boundary.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// Removes terminal escape sequences, control characters and direction overrides.
/// Tabs stay, and each kind of line break becomes `\n`.
pub fn plain(text: &str) -> Cow<'_, str> {
    if is_plain(text) {
        return text.into();
    }
    let mut kept = String::with_capacity(text.len());
    // Line by line, so that a sequence that is never closed cannot swallow the rest of the text.
    let mut lines = text.split_inclusive(LINE_BREAKS).peekable();
    while let Some(line) = lines.next() {
        let body = line.trim_end_matches(LINE_BREAKS);
        for printable in anstream::adapter::strip_str(body) {
            kept.extend(printable.split(is_unwanted));
        }
        let starts_crlf = !line.ends_with('\n') && lines.peek() == Some(&"\n");
        if body.len() < line.len() && !starts_crlf {
            kept.push('\n');
        }
    }
    kept.into()
}

/// Whether [`plain`] removes or replaces a character.
pub fn is_unwanted(c: char) -> bool {
    match c {
        '\n' | '\t' => false,
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' => true,
        _ => c.is_control(),
    }
}

/// Whether [`plain`] has nothing to change. Every hook asks this of every text, so it must be fast.
fn is_plain(text: &str) -> bool {
    const BLOCK: usize = 32;
    // The first bytes of the unwanted characters. With no branch, the compiler vectorises this.
    let suspect = |byte: u8| {
        (byte < 0x20) & (byte != b'\n') & (byte != b'\t')
            | (byte == 0x7f)
            | (byte == 0xc2)
            | (byte == 0xe2)
            | (byte == 0xef)
    };
    let bytes = text.as_bytes();
    !bytes
        .chunks(BLOCK)
        .enumerate()
        .filter(|(_, block)| block.iter().fold(false, |any, byte| any | suspect(*byte)))
        .flat_map(|(number, block)| number * BLOCK..number * BLOCK + block.len())
        .any(|at| suspect(bytes[at]) && text[at..].starts_with(is_unwanted))
}

/// One plain line of at most `chars` characters.
pub fn line(text: &str, chars: usize) -> String {
    let text = plain(text);
    let mut spaced = text
        .split_whitespace()
        .flat_map(|word| std::iter::once(' ').chain(word.chars()))
        .skip(1);
    let mut line: String = spaced.by_ref().take(chars).collect();
    if spaced.next().is_some() {
        line.pop();
        line.push(ELLIPSIS);
    }
    line
}

#[test]
fn strips_what_a_terminal_would_act_on() {
    let text = "\x1b[31mred\x1b[0m \x1b]0;title\x07a\x1b]8;;url\x1b\\b\u{9b}\u{202e}\0c\r\nd";
    assert_eq!(plain(text), "red abc\nd");
}

#[test]
fn every_line_break_is_kept_and_ends_an_open_sequence() {
    assert_eq!(plain("a\rb\r\nc\u{2028}d\n\ne\r"), "a\nb\nc\nd\n\ne\n");
    assert_eq!(plain("a\x1b]0;title\n1 failed"), "a\n1 failed");
    assert!(matches!(plain("a\tb — c\n"), Cow::Borrowed(_)));
}

#[test]
fn cuts_between_characters() {
    assert_eq!(head("✅✅", 4), "✅");
    assert_eq!(line("a \n b  cdef", 5), "a b …");
}
