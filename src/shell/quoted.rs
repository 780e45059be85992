//! Shortening the quoted texts on a command line, and leaving its commands as they are.

use crate::util::text::{self, ELLIPSIS};

/// Cuts each long text short, which leaves room for the commands that follow it.
pub fn abridge(line: &str) -> String {
    const LONGEST: usize = 400;
    shorten(line, |_, inside| {
        // A cut inside `$(…)` or an escape would swallow the closing quote.
        let start = text::head(inside, LONGEST)
            .split(['$', '`'])
            .next()?
            .trim_end_matches('\\');
        (inside.len() > LONGEST).then_some(start.len())
    })
}

/// Drops each text that reads like a sentence, such as a commit message, which may repeat a
/// person's words.
pub fn without_prose(line: &str) -> String {
    shorten(line, |before, inside| {
        let is_word = |word: &&str| {
            word.trim_end_matches([',', '.', ':', '!', '?'])
                .chars()
                .all(char::is_alphabetic)
        };
        let is_script = before.ends_with(" -c ") || before.ends_with(" -lc ");
        (!is_script && inside.split_whitespace().filter(is_word).count() >= 3).then_some(0)
    })
}

/// Calls `keep` with what comes before each quoted text, and the text. It returns how many bytes to
/// keep, or `None` to keep them all.
fn shorten(line: &str, keep: impl Fn(&str, &str) -> Option<usize>) -> String {
    let mut kept = String::new();
    let mut rest = line;
    while let Some(at) = rest.find(['\'', '"', '\\']) {
        let mark = &rest[at..=at];
        let after = &rest[at + 1..];
        let unescaped =
            |end: &usize| (end - after[..*end].trim_end_matches('\\').len()).is_multiple_of(2);
        let length = match mark {
            "\\" => Some(0),
            "'" => after.find(mark),
            _ => after
                .match_indices(mark)
                .map(|(end, _)| end)
                .find(unescaped),
        };
        let (inside, after) = after.split_at(length.unwrap_or(after.len()));
        kept += &rest[..=at];
        match keep(&rest[..at], inside) {
            Some(bytes) => kept += &format!("{}{ELLIPSIS}", &inside[..bytes]),
            None => kept += inside,
        }
        // The closing quote, or the character that was escaped.
        let (closer, after) = after.split_at(after.chars().next().map_or(0, char::len_utf8));
        kept += closer;
        rest = after;
    }
    kept + rest
}
