//! Where a value ends, and what it looks like.

use std::ops::Range;

use crate::util::text;

/// The password in `user:password`.
pub fn after_user(text: &str, pair: Range<usize>) -> Option<Range<usize>> {
    let password = pair.start + text[pair.clone()].find(':')? + 1..pair.end;
    // `-u key:` sends a key as the user.
    Some(if password.is_empty() {
        pair.start..pair.end - 1
    } else {
        password
    })
}

/// Leaves "Bearer" or "Basic" readable.
pub fn after_scheme(text: &str, header: Range<usize>) -> Range<usize> {
    match text[header.clone()].split_once(' ') {
        Some((scheme, _))
            if ["bearer", "basic", "token", "digest"]
                .contains(&scheme.to_ascii_lowercase().as_str()) =>
        {
            header.start + scheme.len() + 1..header.end
        }
        _ => header,
    }
}

/// The quoted string or the word that starts here.
pub fn value(text: &str, start: usize) -> Range<usize> {
    quoted(text, start).unwrap_or_else(|| word(text, start, false))
}

/// The inside of the quotes that open here, also when they are escaped because they are inside a
/// string.
pub fn quoted(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start..];
    let slashes = rest.len() - rest.trim_start_matches('\\').len();
    let quote = rest[slashes..]
        .chars()
        .next()
        .filter(|c| "\"'`".contains(*c))?;
    let from = start + slashes + 1;
    let inside = text::head(&text[from..], 4096);
    // In `grep "password=" file` the quote closes a string; it does not open a value.
    if inside.starts_with([' ', '\n']) && text[..start].ends_with(['=', ':']) {
        return Some(from..from);
    }
    let closes = |at: &usize| {
        let escapes = at - inside[..*at].trim_end_matches('\\').len();
        if slashes == 0 {
            escapes.is_multiple_of(2)
        } else {
            escapes == slashes
        }
    };
    let end = inside
        .match_indices(quote)
        .map(|(at, _)| at)
        .find(closes)
        .map(|at| from + at - slashes);
    Some(from..end.unwrap_or_else(|| text[from..].find('\n').map_or(text.len(), |at| from + at)))
}

/// The unquoted value that starts here. In a URL's query, `&` ends it.
pub fn word(text: &str, start: usize, in_query: bool) -> Range<usize> {
    let rest = &text[start..];
    let ends = |(at, c): &(usize, char)| match c {
        '"' | '\'' | '`' => !rest[at + 1..].starts_with(char::is_alphanumeric),
        '&' => in_query || rest[at + 1..].starts_with('&'),
        c => c.is_whitespace() && !rest[..*at].ends_with('\\'),
    };
    let word = &rest[..rest
        .char_indices()
        .find(ends)
        .map_or(rest.len(), |(at, _)| at)];
    let word = word.trim_end_matches([';', ',', ')', '}', '\\', '\n']);
    start..start + word.len()
}

/// Long enough, and not a plain word, a number or a file name.
pub fn looks_random(value: &str, min_length: usize) -> bool {
    if value.len() < min_length {
        return false;
    }
    let has = |test: fn(&u8) -> bool| value.bytes().skip(1).any(|byte| test(&byte));
    let file = value
        .rsplit_once('.')
        .is_some_and(|(_, extension)| (1..5).contains(&extension.len()));
    let mixed = has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic)
        || value.len() >= 16 && has(u8::is_ascii_uppercase);
    mixed && !file && !value.contains('(')
}

/// `SSH_KEY=~/.ssh/id` says where a key is. A base64 secret can start with a slash, but has no dot.
pub fn is_path(name: &str, value: &str) -> bool {
    let rooted = value.starts_with('/')
        && (value.contains('.') || !value.bytes().any(|byte| byte.is_ascii_uppercase()));
    (rooted || text::starts_with_any(value, &["~/", "./", "../"]))
        && !name.to_ascii_lowercase().contains("pass")
}
