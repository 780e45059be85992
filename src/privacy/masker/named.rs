//! Secrets that are recognised by what comes before them: a name, a flag, a header or a URL's user.

use std::ops::Range;

use super::names::{Secrecy, last_name, secrecy};
use super::values::{after_scheme, after_user, is_path, looks_random, quoted, word};
use super::{MASK, spaced};
use crate::util::text;

pub const SEPARATORS: &[u8] = b":=,>-\t";

/// The secret that the separator at this offset introduces.
pub fn secret_at(text: &str, at: usize) -> Option<Range<usize>> {
    let secret = match text.as_bytes()[at] {
        b':' if text[at..].starts_with("://") => url_password(text, at + 3),
        b':' | b'=' => bot_token(text, at).or_else(|| assignment(text, at)),
        b',' => second_argument(text, at),
        b'-' => spaced::at_flag(text, at),
        b' ' | b'\t' => spaced::after(text, at),
        b'>' => element(text, at),
        _ => None,
    }?;
    let value = &text[secret.clone()];
    let variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '('])
            || name
                .bytes()
                .all(|byte| byte.is_ascii_uppercase() || byte == b'_')
    });
    (!variable && !matches!(value, "" | MASK | "true" | "false" | "null" | "None"))
        .then_some(secret)
}

/// `NAME=value`, `name: value`, `"name": "value"` and `'name' => 'value'`.
fn assignment(text: &str, at: usize) -> Option<Range<usize>> {
    let left = text[..at].trim_end_matches(' ');
    let right = &text[at + 1..];
    let colon = text.as_bytes()[at] == b':';
    if right.starts_with(if colon { ':' } else { '=' }) {
        return None;
    }
    let bare = left.trim_end_matches(['"', '\'', '\\', ']', '*', '`']);
    let (before, name) = last_name(bare);
    let in_query = !colon && before.ends_with(['?', '&']);
    let signed = in_query
        && (matches!(name, "key" | "sig") || name.to_ascii_lowercase().ends_with("signature"));
    let secrecy = if signed {
        Secrecy::Certain
    } else {
        secrecy_in_context(before, name)?
    };

    let spaced = right
        .strip_prefix("** ")
        .unwrap_or(right)
        .trim_start_matches(['>', '=']);
    let rest = spaced.trim_start_matches([' ', '\t']);
    let quoted_name = bare.len() < left.len();
    // In a shell, `TOKEN= make` sets nothing.
    if !colon && !quoted_name && left.len() == at && rest.len() < spaced.len() {
        return None;
    }
    let rest = skip_type_or_user(text, rest, colon);
    let start = text.len() - rest.len();
    if let Some(inside) = quoted(text, start) {
        // A parser's "Unexpected token: 'x'", with or without the capital.
        if before.ends_with("nexpected ") && !looks_random(&text[inside.clone()], 6) {
            return None;
        }
        return Some(if secrecy == Secrecy::Header {
            after_scheme(text, inside)
        } else {
            inside
        })
        .filter(|value| !is_path(name, &text[value.clone()]));
    }
    let line = start..start + rest.find(['\n', '"', '\'']).unwrap_or(rest.len());
    let line = line.start..line.start + text[line].trim_end_matches(['\\', ' ']).len();
    if secrecy == Secrecy::Header {
        return Some(after_scheme(text, line));
    }
    let word = word(text, start, in_query);
    let value = &text[word.clone()];
    let prose = colon || left.len() < at;
    let starts_line = matches!(
        before.trim_end_matches([' ', '\t']).chars().next_back(),
        None | Some('\n')
    );
    // "token.rs:12", "tests/auth: 3 failed", "PASS: test_1" and a nested object are not secrets.
    let is_location = colon
        && (before.ends_with('/')
            || before.ends_with("::")
            || name == "PASS"
            || value.starts_with(['{', '[']));
    if is_location
        || is_path(name, value)
        || secrecy == Secrecy::Likely && prose && !looks_random(value, 6)
    {
        return None;
    }
    let passphrase =
        colon && starts_line && name.to_ascii_lowercase().contains("pass") && line.end > word.end;
    Some(if passphrase { line } else { word })
}

/// How surely the value after this name is a secret, given what comes before the name.
fn secrecy_in_context(before: &str, name: &str) -> Option<Secrecy> {
    let previous = || last_name(before.trim_end_matches([' ', '\t', '\n', ',', '"', '\'', '\\']));
    match name {
        // `name: DB_PASSWORD`, then `value: …`.
        "value" | "Value" => {
            let (label, named) = previous();
            let label = last_name(label.trim_end_matches([' ', ':', '=', '"', '\'', '\\'])).1;
            secrecy(named).filter(|_| matches!(label, "name" | "key" | "Name" | "Key"))
        }
        "key" | "Key" if before.ends_with(' ') => {
            secrecy(&format!("{}_key", previous().1.to_ascii_lowercase()))
        }
        _ => secrecy(name),
    }
}

/// Skips the type in `API_KEY: str = value`, and the user in `auth=("user", "value")`.
fn skip_type_or_user<'a>(text: &'a str, rest: &'a str, colon: bool) -> &'a str {
    let in_type = |c: char| c.is_ascii_alphabetic() || " &|<>[].".contains(c);
    let typed = rest
        .trim_start_matches("&'static")
        .trim_start_matches(in_type);
    let start = text.len() - rest.len();
    let pair = || {
        let open = start + rest.len()
            - rest
                .trim_start_matches(char::is_alphabetic)
                .strip_prefix('(')?
                .len();
        Some(
            text[quoted(text, open)?.end..]
                .trim_start_matches(['"', '\'', '\\'])
                .strip_prefix(',')?
                .trim_start(),
        )
    };
    match typed.strip_prefix('=') {
        Some(value)
            if colon
                && (text[..text.len() - typed.len()].ends_with(' ')
                    || value.starts_with('"') && value[1..].starts_with(char::is_alphanumeric)) =>
        {
            value.trim_start()
        }
        _ => pair().unwrap_or(rest),
    }
}

/// `define('DB_PASSWORD', 'value')`.
fn second_argument(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, name) = last_name(text[..at].strip_suffix(['"', '\''])?.trim_end_matches('\\'));
    before
        .trim_end_matches(['"', '\'', '\\'])
        .strip_suffix('(')?;
    let value = quoted(
        text,
        text.len() - text[at + 1..].trim_start_matches(' ').len(),
    )?;
    match secrecy(name)? {
        Secrecy::Certain => Some(value),
        Secrecy::Header => Some(after_scheme(text, value)),
        Secrecy::Likely => None,
    }
}

/// Telegram's `1234567890:AA…`.
fn bot_token(text: &str, at: usize) -> Option<Range<usize>> {
    let digits = || {
        text[..at]
            .bytes()
            .rev()
            .take_while(u8::is_ascii_digit)
            .count()
    };
    let body = text[at + 1..]
        .strip_prefix("AA")
        .filter(|_| digits() >= 8)?;
    let length = body
        .bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte))
        .count();
    (length >= 30).then_some(at + 1..at + 3 + length)
}

/// `<password>value</password>`.
fn element(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, name) = last_name(&text[..at]);
    before.strip_suffix('<').and_then(|_| secrecy(name))?;
    let length = text::head(&text[at + 1..], 1024).find(&format!("</{name}"))?;
    Some(at + 1..at + 1 + length)
}

/// `scheme://user:password@host`, and `scheme://token@host`.
fn url_password(text: &str, start: usize) -> Option<Range<usize>> {
    let url = text::head(&text[start..], 2048)
        .split(|c: char| c.is_whitespace() || "\"'<>".contains(c))
        .next()?;
    let authority = url.split('/').next()?;
    // A password may hold a slash, but "host:8080/a@b" is a port and a path.
    let at_sign_after_slash = || {
        let after_colon = authority.rsplit_once(':')?.1;
        url.find('@').filter(|_| {
            !after_colon.bytes().all(|byte| byte.is_ascii_digit()) && !after_colon.starts_with('$')
        })
    };
    // Or both: in "u:p@ss/word@host", what follows the first `@` is not a host.
    let end = match authority.rfind('@') {
        Some(at) if authority[..at].contains(':') && !authority[at..].contains(['.', ':']) => {
            url.rfind('@')
        }
        at => at.or_else(at_sign_after_slash),
    };
    let user = start..start + end?;
    after_user(text, user.clone())
        .filter(|password| !password.is_empty())
        .or_else(|| looks_random(&text[user.clone()], 20).then_some(user))
}
