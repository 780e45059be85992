//! Finding what may be a path in a command line or any other text.

use std::ops::Range;

use super::pattern::{self, QUOTES};
use crate::privacy::masker::MASK;

/// Other spellings, and the one that each stands for.
const SPELLINGS: &[(&str, &str)] = &[
    ("${HOME}", "~"),
    ("$HOME", "~"),
    ("%USERPROFILE%", "~"),
    ("$env:USERPROFILE", "~"),
    ("${PWD}", "."),
    ("$PWD", "."),
    ("$(pwd)", "."),
    ("%20", " "),
    ("\\ ", " "),
    ("\\(", "("),
    ("\\)", ")"),
    ("\\&", "&"),
    ("\\'", ""),
    ("\\\"", ""),
];

/// The text without quotes and escapes, and with `~` for the home folder.
pub fn respell(text: &str) -> String {
    let mut text = text.to_owned();
    for (spelling, plain) in SPELLINGS {
        if text.contains(spelling) {
            text = text.replace(spelling, plain);
        }
    }
    text.replace(QUOTES, "")
}

/// Whether a character usually ends a path. A folder's name may hold it all the same.
pub fn is_delimiter(character: char) -> bool {
    !character.is_alphanumeric() && !matches!(character, '/' | '\\' | '.' | '_' | '-' | '~')
}

/// Where each word is. A mask and a drive's colon are parts of their word.
pub fn split(text: &str) -> impl Iterator<Item = Range<usize>> + Clone {
    let mut at = 0;
    std::iter::from_fn(move || {
        let mut start = at;
        while let Some(character) = text[at..].chars().next() {
            if character == '[' && text[at..].starts_with(MASK) {
                at += MASK.len();
            } else if at == start && pattern::starts_with_drive(&text[at..]) {
                at += 2;
            } else if !is_delimiter(character) {
                at += character.len_utf8();
            } else if at == start {
                at += character.len_utf8();
                start = at;
            } else {
                break;
            }
        }
        (start < at).then_some(start..at)
    })
}

/// The path without a flag before it, as in `-I/usr/include`, or a full stop after it.
pub fn trim(word: &str) -> &str {
    let word = match word.strip_prefix('-') {
        Some(flag) => flag.trim_start_matches(|c: char| c.is_ascii_alphabetic()),
        None => word,
    };
    word.strip_suffix('.')
        .filter(|rest| rest.ends_with(char::is_alphanumeric))
        .unwrap_or(word)
}
