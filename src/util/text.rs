//! Making untrusted text safe to cut, print and embed.

use std::borrow::Cow;

/// Ends text that was cut short.
pub const ELLIPSIS: char = '…';

/// The longest prefix of at most `bytes` that ends on a character boundary.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

const LINE_BREAKS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];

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

/// One line that cannot open a Markdown block, a link or an HTML tag. Escaping twice changes
/// nothing.
pub fn markdown(text: &str) -> String {
    let line = line(text, usize::MAX);
    let mut escaped = String::with_capacity(line.len());
    let mut backslashes = 0;
    for (at, c) in line.char_indices() {
        let rest = &line[at + c.len_utf8()..];
        let special = match c {
            '<' => {
                rest.starts_with(|next: char| next.is_ascii_alphabetic() || "/!?".contains(next))
            }
            '(' => escaped.ends_with(']'),
            '#' | '>' | '|' | '=' => at == 0,
            '-' | '+' | '*' | '_' => {
                at == 0 && (rest.starts_with(' ') || rest.chars().all(|next| next == c))
            }
            '`' | '~' => at == 0 && rest.chars().take(2).eq([c, c]),
            _ => false,
        };
        if special && backslashes % 2 == 0 {
            escaped.push('\\');
        }
        backslashes = if c == '\\' { backslashes + 1 } else { 0 };
        escaped.push(c);
    }
    escaped
}

/// A Markdown code span that its content cannot close.
pub fn code(text: &str, chars: usize) -> String {
    let text = line(text, chars);
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest + 1);
    let pad = if longest > 0 { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// Lower-case words between single spaces, with a space at each end, for use with [`has_phrase`].
pub fn words(text: &str) -> String {
    let lower = text.to_lowercase().replace('’', "'");
    let words = lower
        .split(|c: char| !c.is_alphanumeric() && c != '\'')
        .map(|word| word.trim_matches('\''));
    words
        .filter(|word| !word.is_empty())
        .fold(" ".into(), |all: String, word| all + word + " ")
}

/// Whether the output of [`words`] holds one of the phrases as whole words.
pub fn has_phrase(words: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| {
        words.match_indices(phrase).any(|(at, _)| {
            words[..at].ends_with(' ') && words[at + phrase.len()..].starts_with(' ')
        })
    })
}

/// `apiKey` and `API-KEY` are `api_key`. Anything but a letter separates words.
pub fn snake_case(name: &str) -> String {
    let mut snake = String::with_capacity(name.len() + 4);
    let mut previous = '_';
    for c in name.chars() {
        if c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            snake.push('_');
        }
        snake.push(if c.is_ascii_alphabetic() {
            c.to_ascii_lowercase()
        } else {
            '_'
        });
        previous = c;
    }
    snake
}

/// A regular expression that is written in the source.
pub fn pattern(source: &str) -> regex_lite::Regex {
    regex_lite::Regex::new(source).expect("the built-in pattern is valid")
}

pub fn contains_any(text: &str, needles: &[&str]) -> bool {
    needles.iter().any(|needle| contains(text, needle))
}

/// Like `str::contains`, which on a short text spends longer setting up than searching.
pub fn contains(text: &str, needle: &str) -> bool {
    const SHORT: usize = 64;
    match (text.as_bytes(), needle.as_bytes()) {
        (bytes, needle @ [first, .., last]) if bytes.len() <= SHORT => bytes
            .windows(needle.len())
            .any(|part| part[0] == *first && part[needle.len() - 1] == *last && part == needle),
        _ => text.contains(needle),
    }
}

pub fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    // The first byte rules out most, without a call to compare the rest.
    let first = text.as_bytes().first();
    let may_fit = |prefix: &str| prefix.is_empty() || prefix.as_bytes().first() == first;
    prefixes
        .iter()
        .any(|prefix| may_fit(prefix) && text.starts_with(prefix))
}

/// The text between the first `open` and the next `close`.
pub fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

/// The last part of a path from any platform.
pub fn basename(path: &str) -> &str {
    let path = path.trim_end_matches(['/', '\\']);
    let separator = path.bytes().rposition(|byte| matches!(byte, b'/' | b'\\'));
    &path[separator.map_or(0, |at| at + 1)..]
}

pub fn is_uuid(text: &[u8]) -> bool {
    let fits = |(at, byte): (usize, &u8)| match at {
        8 | 13 | 18 | 23 => *byte == b'-',
        _ => byte.is_ascii_hexdigit(),
    };
    text.len() == 36 && text.iter().enumerate().all(fits)
}

/// Enough of an id to name it. A version 7 UUID begins with a time, so it needs more.
pub fn short_id(id: &str) -> &str {
    if !is_uuid(id.as_bytes()) {
        return id;
    }
    let version = id.as_bytes()[14];
    &id[..if version == b'7' { 13 } else { 8 }]
}

/// Splits off `---` front matter. Expects the output of [`plain`], which has no BOM or CR.
pub fn front_matter(text: &str) -> (Option<&str>, &str) {
    let split = || {
        let rest = text
            .trim_start()
            .strip_prefix("---")?
            .trim_start_matches(' ')
            .strip_prefix('\n')?;
        let mut end = 0;
        let fence = rest
            .split_inclusive('\n')
            .inspect(|line| end += line.len())
            .find(|line| line.trim_end() == "---")?;
        Some((Some(&rest[..end - fence.len()]), &rest[end..]))
    };
    split().unwrap_or((None, text))
}

/// "1 session", "2 sessions", "3 repositories".
pub fn count(n: usize, noun: &str) -> String {
    match (n, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) if !stem.ends_with(['a', 'e']) => format!("{n} {stem}ies"),
        _ if noun.ends_with(['s', 'x']) => format!("{n} {noun}es"),
        _ => format!("{n} {noun}s"),
    }
}

/// 950, 12.3k, 4.5M.
pub fn amount(n: u64) -> String {
    match n {
        0..1_000 => n.to_string(),
        1_000..100_000 => format!("{:.1}k", n as f64 / 1e3),
        100_000..1_000_000 => format!("{}k", n / 1000),
        1_000_000..1_000_000_000 => format!("{:.1}M", n as f64 / 1e6),
        _ => format!("{:.1}G", n as f64 / 1e9),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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

    #[test]
    fn markdown_cannot_forge_structure() {
        let once = markdown("## Done\n- <img src=x> \\\\<b> [a](b)");
        assert_eq!(once, r"\## Done - \<img src=x> \\\<b> [a]\(b)");
        assert_eq!(markdown(&once), once);
        assert_eq!(code("a `b`", 80), "`` a `b` ``");
    }
}
