//! Finding text within text.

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
