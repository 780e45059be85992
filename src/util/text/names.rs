//! The spelling of names and ids.

use std::collections::{BTreeSet, HashMap};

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

/// The last part of a path from any platform.
pub fn basename(path: &str) -> &str {
    let path = path.trim_end_matches(['/', '\\']);
    let separator = path.bytes().rposition(|byte| matches!(byte, b'/' | b'\\'));
    &path[separator.map_or(0, |at| at + 1)..]
}

/// A label for each folder: its name, after as many of its parents as set it apart from the others.
pub fn folder_labels<'a>(folders: impl IntoIterator<Item = &'a str>) -> HashMap<&'a str, &'a str> {
    let endings = |folder: &'a str| {
        let path = folder.trim_end_matches(['/', '\\']);
        let separators = path.rmatch_indices(['/', '\\']);
        separators.map(move |(at, _)| &path[at + 1..])
    };
    let folders = BTreeSet::from_iter(folders);
    let mut uses = HashMap::<&str, usize>::new();
    for &folder in &folders {
        for ending in endings(folder).chain([folder]) {
            *uses.entry(ending).or_default() += 1;
        }
    }
    let label = |folder| endings(folder).find(|ending| uses[ending] == 1);
    let labelled = |folder| (folder, label(folder).unwrap_or(folder));
    folders.into_iter().map(labelled).collect()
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

#[test]
fn no_two_folders_share_a_label() {
    let expected = [
        ("/w/shop", "shop"),
        ("/w/one/app", "one/app"),
        ("/w/two/app", "w/two/app"),
        ("/x/two/app", "x/two/app"),
        ("/app", "/app"),
        ("/", "/"),
        (r"C:\work\app", r"work\app"),
    ];
    let folders = expected.map(|(folder, _)| folder);
    assert_eq!(folder_labels(folders.repeat(2)), expected.into());
}
