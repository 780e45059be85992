//! Secrets that follow a space: after a flag, a keyword or a few words of prose.

use std::ops::Range;

use super::names::{Secrecy, is_name_byte, last_name, secrecy};
use super::values::{after_user, is_path, looks_random, quoted, value};
use crate::util::text::{self, contains_any};

/// How each word that can introduce a secret ends. The spaces after other words are not looked at.
pub const KEYWORD_ENDINGS: &[&str] = &[
    "er ", "ic ", "is ", "rd ", "wd ", "en ", "ey ", "et ", "se ", "by ", "ho ", "tf ",
];

/// The secret after the word that ends at this offset.
pub fn after(text: &str, at: usize) -> Option<Range<usize>> {
    match last_name(&text[..at]) {
        (_, "echo" | "printf") => piped(text, operand(text, at)?),
        (_, word) if word.is_empty() || word.starts_with('-') => None,
        (before, word) => after_word(
            text,
            last_name(before.trim_end()).1,
            word,
            operand(text, at)?,
        ),
    }
}

/// The secret in or after the flag that starts at this offset.
pub fn at_flag(text: &str, at: usize) -> Option<Range<usize>> {
    if text.as_bytes()[..at].last().is_some_and(is_name_byte) {
        return None;
    }
    let end = at + text[at..].bytes().take(80).take_while(is_name_byte).count();
    inside_flag(text, at).or_else(|| match &text[at..end] {
        "-n" if text[..at].ends_with("echo ") => piped(text, operand(text, end)?),
        flag => after_flag(text, flag, operand(text, end)?),
    })
}

/// Where the next word starts, unless it is a flag.
fn operand(text: &str, end: usize) -> Option<usize> {
    let start = end
        + text[end..]
            .bytes()
            .take(40)
            .take_while(|byte| matches!(byte, b' ' | b'\t'))
            .count();
    (start > end && !text[start..].starts_with('-')).then_some(start)
}

/// Whether one of the programs is named shortly before `at`, perhaps on an earlier line.
fn follows(text: &str, at: usize, programs: &[&str]) -> bool {
    contains_any(
        &text[text.ceil_char_boundary(at.saturating_sub(600))..at],
        programs,
    )
}

const MYSQL_LIKE: &[&str] = &["mysql", "mariadb", "sshpass"];

/// `mysql -pvalue`, `curl -uuser:value`.
fn inside_flag(text: &str, start: usize) -> Option<Range<usize>> {
    let attached = |flag: &str| {
        let value = text[start..]
            .strip_prefix(flag)
            .filter(|value| !value.starts_with([' ', '-']))?;
        Some(text.len() - value.len())
    };
    match (attached("-p"), attached("--user=").or(attached("-u"))) {
        (Some(from), _) if follows(text, start, MYSQL_LIKE) => Some(value(text, from)),
        (_, Some(from)) if follows(text, start, &["curl"]) => after_user(text, value(text, from)),
        _ => None,
    }
}

/// `--password value`, `curl -u user:value`.
fn after_flag(text: &str, flag: &str, start: usize) -> Option<Range<usize>> {
    let value = value(text, start);
    let follows = |programs| follows(text, start, programs);
    let found = &text[value.clone()];
    let user_flag = matches!(flag, "--user" | "--proxy-user" | "-U")
        || !flag.starts_with("--") && flag.ends_with('u');
    match flag {
        _ if user_flag && follows(&["curl"]) => after_user(text, value),
        "-p" if follows(&["sshpass", " login", "mongo"]) && !found.contains('/') => Some(value),
        "-a" if follows(&["redis-cli"]) => Some(value),
        "-b" | "--body" | "--value" | "--secret-string"
            if follows(&["secret set", "secretsmanager", "SecureString"]) =>
        {
            Some(value)
        }
        _ if flag.starts_with("--no-") || found.starts_with(['<', '>', '|', '&']) => None,
        _ if flag.starts_with("-p") && follows(MYSQL_LIKE) => None,
        _ => secrecy(flag)
            .filter(|_| !is_path(flag, found))
            .map(|_| value),
    }
}

/// `echo value | docker login --password-stdin`.
fn piped(text: &str, start: usize) -> Option<Range<usize>> {
    const SECRET_READERS: &[&str] = &[
        "--password-stdin",
        "--with-token",
        "sudo -S",
        "secret set",
        "secret put",
        "chpasswd",
    ];
    let (printed, rest) = text::head(&text[start..], 1024).split_once('|')?;
    let reader = rest.split(['\n', ';', '&']).next().unwrap_or("");
    if contains_any(printed, &["\n", "&&", "; "]) || !contains_any(reader, SECRET_READERS) {
        return None;
    }
    let printed = printed.trim_end().trim_end_matches(['"', '\'']);
    let end = start + printed.len();
    Some(end - printed.trim_start_matches(['"', '\'']).len()..end)
}

/// `Bearer value`, `ENV API_KEY value`, `IDENTIFIED BY 'value'`, "the password is value".
fn after_word(text: &str, previous: &str, word: &str, start: usize) -> Option<Range<usize>> {
    let in_sql = word == "PASSWORD"
        || word.eq_ignore_ascii_case("by") && previous.eq_ignore_ascii_case("identified");
    if in_sql && let Some(literal) = quoted(text, start) {
        return Some(literal);
    }
    let value = value(text, start);
    let found = &text[value.clone()];
    let name = if word == "is" { previous } else { word };
    let plausible = match word {
        "Bearer" | "bearer" => looks_random(found, 8),
        "Basic" => looks_random(found, 16),
        _ if matches!(previous, "ENV" | "setenv" | "setx") => {
            secrecy(word) == Some(Secrecy::Certain)
        }
        _ if !looks_random(found, 6) => false,
        _ => {
            secrecy(name)? == Secrecy::Certain
                || found.len() >= 16
                || name.eq_ignore_ascii_case("pass")
        }
    };
    (plausible && !is_path("key", found)).then_some(value)
}
