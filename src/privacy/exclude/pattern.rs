//! Paths as lists of names, and the wildcards that match them.

use crate::privacy::masker::MASK;

/// A path from the root, spelt one way: no `.` or `..`, no quotes, and a drive as its letter.
pub type Names = Vec<String>;

pub const SEPARATORS: [char; 2] = ['/', '\\'];
pub const QUOTES: [char; 2] = ['"', '\''];

pub fn starts_with_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(SEPARATORS) || starts_with_drive(path)
}

/// `C:\a`, `/c/a`, `/mnt/c/a` and `/cygdrive/c/a` all give the same names.
pub fn names(path: &str) -> Names {
    let path = path.strip_prefix(r"\\?\").unwrap_or(path);
    let mut names = Names::new();
    for name in path.split(SEPARATORS) {
        match name {
            "" | "." => {}
            ".." => names.truncate(names.len().saturating_sub(1)),
            _ => names.push(name.replace(QUOTES, "")),
        }
    }
    if let Some(drive) = names.first_mut().filter(|_| starts_with_drive(path)) {
        drive.truncate(1);
    }
    if let [mount, drive, ..] = names.as_slice()
        && matches!(mount.as_str(), "mnt" | "cygdrive")
        && drive.len() == 1
    {
        names.remove(0);
    }
    let on_drive = names.first().is_some_and(|first| first.len() == 1);
    if on_drive || cfg!(any(windows, target_os = "macos")) {
        names = names.iter().map(|name| name.to_lowercase()).collect();
    }
    names
}

/// Whether the pattern matches the path or a folder above it.
pub fn covers(pattern: &[String], path: &[String]) -> bool {
    match pattern.split_first() {
        None => true,
        Some((first, rest)) if first == "**" => {
            (0..=path.len()).any(|skipped| covers(rest, &path[skipped..]))
        }
        Some((first, rest)) => path
            .split_first()
            .is_some_and(|(name, below)| name_matches(first, name) && covers(rest, below)),
    }
}

/// What a mask hides is unknown, so it matches whatever the pattern has in that place.
fn name_matches(pattern: &str, name: &str) -> bool {
    let Some((before, after)) = around_masks(name) else {
        return wildcards_match(pattern, name);
    };
    let start = pattern.split(['*', '?']).next().unwrap_or("");
    let end = pattern.rsplit(['*', '?']).next().unwrap_or("");
    let has_wildcard = start.len() < pattern.len();
    (start.starts_with(before) || has_wildcard && before.starts_with(start))
        && (end.ends_with(after) || has_wildcard && after.ends_with(end))
}

/// The text before a name's first mask and after its last.
fn around_masks(name: &str) -> Option<(&str, &str)> {
    let is_mask_at = |at: &usize| {
        let found = name.get(*at..at + MASK.len());
        found.is_some_and(|found| found.eq_ignore_ascii_case(MASK))
    };
    let mut masks = name.match_indices('[').map(|(at, _)| at).filter(is_mask_at);
    let first = masks.next()?;
    let last = masks.next_back().unwrap_or(first);
    Some((&name[..first], &name[last + MASK.len()..]))
}

/// Only the latest `*` is ever retried, so the work is at most the product of the two lengths.
fn wildcards_match(mut pattern: &str, mut name: &str) -> bool {
    let mut retry = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            pattern = rest;
            retry = Some((pattern, name));
            continue;
        }
        let Some((found, rest_of_name)) = split_first(name) else {
            return pattern.is_empty();
        };
        if let Some((wanted, rest)) = split_first(pattern)
            && (wanted == '?' || wanted == found)
        {
            pattern = rest;
            name = rest_of_name;
        } else if let Some((after_star, tried)) = retry {
            pattern = after_star;
            name = split_first(tried).map_or("", |(_, rest)| rest);
            retry = Some((pattern, name));
        } else {
            return false;
        }
    }
}

fn split_first(text: &str) -> Option<(char, &str)> {
    let mut characters = text.chars();
    Some((characters.next()?, characters.as_str()))
}
