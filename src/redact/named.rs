//! Secrets that are recognised by what stands before them: a name, a flag, a header or a URL's user.

use std::ops::Range;

use super::MASK;
use crate::base::phrases::Phrases;
use crate::base::text::{self, contains_any};

#[derive(Clone, Copy, PartialEq)]
pub enum Secrecy {
    /// Any value is a secret.
    Certain,
    /// An everyday word too ("unexpected token: x"), so in prose the value must look like a credential.
    Likely,
    /// The value runs to the end of the line, spaces included.
    Header,
}

/// The secret that the separator at this offset introduces.
#[inline]
pub fn at(text: &str, at: usize) -> Option<Range<usize>> {
    let secret = match text.as_bytes()[at] {
        b':' if text[at..].starts_with("://") => url_password(text, at + 3),
        b':' | b'=' => assignment(text, at),
        b' ' | b'\t' if at > 0 && !text.as_bytes()[at - 1].is_ascii_whitespace() => argument(text, at),
        b'>' => element(text, at),
        _ => None,
    }?;
    let value = &text[secret.clone()];
    let variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
    });
    (!variable && !matches!(value, "" | MASK | "true" | "false" | "null" | "None")).then_some(secret)
}

/// How surely a variable, field or flag of this name holds a secret.
pub fn secrecy(name: &str) -> Option<Secrecy> {
    const ALWAYS: &[&str] =
        &["password", "passwd", "passphrase", "passcode", "apikey", "secretkey", "accesskey", "privatekey"];
    const OFTEN: &[&str] = &["secret", "token", "credential", "credentials"];
    const KEY_KINDS: &[&str] = &[
        "api",
        "access",
        "secret",
        "private",
        "signing",
        "encryption",
        "auth",
        "license",
        "master",
        "account",
        "client",
        "app",
        "subscription",
        "service",
        "session",
        "admin",
        "shared",
        "deploy",
        "role",
        "ssh",
    ];
    const ABOUT_A_SECRET: &[&str] = &[
        "file", "path", "dir", "url", "uri", "name", "id", "type", "count", "limit", "length", "size", "ttl",
        "expiry", "endpoint", "budget", "rate", "enabled", "required",
    ];
    const STEMS: Phrases = Phrases::new(&[&[
        "pass",
        "pwd",
        "key",
        "secret",
        "token",
        "credential",
        "auth",
        "cookie",
        "_pw",
        "_pat",
    ]]);
    if !STEMS.occur_in(name) {
        return None;
    }
    let snake = text::snake_case(name);
    let parts: Vec<_> = snake.split('_').filter(|part| !part.is_empty()).collect();
    let (&last, earlier) = parts.split_last()?;
    let ends = |part: &str, words: &[&str]| words.iter().any(|word| part.ends_with(word));
    let shouted = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    let qualified = !earlier.is_empty();
    match last {
        "authorization" | "cookie" => Some(Secrecy::Header),
        _ if ends(last, ALWAYS) => Some(Secrecy::Certain),
        "secret" | "token" | "credential" | "credentials" | "auth" | "pass" | "pwd" if !qualified => {
            (name != "PWD").then_some(Secrecy::Likely)
        }
        _ if ends(last, OFTEN) => Some(Secrecy::Certain),
        "pass" | "pwd" | "pw" | "auth" | "pat" if qualified => {
            Some(if shouted { Secrecy::Certain } else { Secrecy::Likely })
        }
        "key" if earlier.last().is_some_and(|kind| KEY_KINDS.contains(kind)) => Some(Secrecy::Certain),
        "key" if shouted => Some(if qualified { Secrecy::Certain } else { Secrecy::Likely }),
        _ if ABOUT_A_SECRET.contains(&last) => None,
        _ if snake.contains("secret_key") || snake.ends_with("key_data") => Some(Secrecy::Certain),
        _ if earlier.iter().any(|part| ends(part, ALWAYS) || ends(part, OFTEN))
            || snake.contains("api_key") =>
        {
            (shouted || last.len() < 5 && !name.contains('.')).then_some(if shouted {
                Secrecy::Certain
            } else {
                Secrecy::Likely
            })
        }
        _ => None,
    }
}

/// The name that ends the text, and what stands before it.
fn last_name(text: &str) -> (&str, &str) {
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    text.split_at(text.len() - text.bytes().rev().take(80).take_while(in_name).count())
}

/// `NAME=value`, `name: value`, `"name": "value"` and `'name' => 'value'`.
fn assignment(text: &str, at: usize) -> Option<Range<usize>> {
    let (left, right) = (text[..at].trim_end_matches(' '), &text[at + 1..]);
    let colon = text.as_bytes()[at] == b':';
    if right.starts_with(if colon { ':' } else { '=' }) {
        return None;
    }
    let bare = left.trim_end_matches(['"', '\'', '\\', ']']);
    let (before, name) = last_name(bare);
    let in_query = !colon && before.ends_with(['?', '&']);
    let signed =
        in_query && (matches!(name, "key" | "sig") || name.to_ascii_lowercase().ends_with("signature"));
    let secrecy = if signed { Secrecy::Certain } else { secrecy(name)? };

    let spaced = right.trim_start_matches(['>', '=']);
    let rest = spaced.trim_start_matches([' ', '\t']);
    let quoted_name = bare.len() < left.len();
    // In a shell, `TOKEN= make` sets nothing.
    if !colon && !quoted_name && left.len() == at && rest.len() < spaced.len() {
        return None;
    }
    let start = text.len() - rest.len();
    if let Some(inside) = quoted(text, start) {
        return Some(if secrecy == Secrecy::Header { after_scheme(text, inside) } else { inside })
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
    let starts_line = matches!(before.trim_end_matches([' ', '\t']).chars().next_back(), None | Some('\n'));
    // "token.rs:12", "tests/auth: 3 failed", "PASS: test_1" and a nested object are no secrets.
    let located = colon && (before.ends_with('/') || name == "PASS" || value.starts_with(['{', '[']));
    if located || is_path(name, value) || secrecy == Secrecy::Likely && prose && !looks_random(value, 6) {
        return None;
    }
    let passphrase =
        colon && starts_line && name.to_ascii_lowercase().contains("pass") && line.end > word.end;
    Some(if passphrase { line } else { word })
}

/// `--password value`, `curl -u user:value`, `Bearer value`, "the password is value".
fn argument(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, name) = last_name(&text[..at]);
    // Most spaces are between ordinary words: rule those out by the last letters.
    let ending =
        name.as_bytes().last_chunk().map(|ending: &[u8; 2]| ending.map(|byte| byte.to_ascii_lowercase()));
    let telling = matches!(
        ending.as_ref(),
        Some(b"er" | b"ic" | b"is" | b"rd" | b"wd" | b"en" | b"ey" | b"et" | b"se")
    );
    if !telling && !name.starts_with('-') && !matches!(text.as_bytes().get(at + 1), Some(b'-' | b' ')) {
        return None;
    }
    let start = at + 1 + text[at + 1..].bytes().take(40).take_while(|byte| *byte == b' ').count();
    let rest = &text[start..];
    // Commands are continued over lines, so look back further than this one.
    let runs = |programs: &[&str]| {
        contains_any(&text[text.ceil_char_boundary(at.saturating_sub(600))..at], programs)
    };
    if rest.starts_with('-') {
        let attached = |flag: &str| {
            rest.strip_prefix(flag)
                .filter(|value| !value.starts_with([' ', '-']))
                .map(|value| text.len() - value.len())
        };
        return match (attached("-p"), attached("--user=").or(attached("-u"))) {
            (Some(from), _) if runs(&["mysql", "mariadb", "sshpass"]) => Some(value(text, from)),
            (_, Some(from)) if runs(&["curl"]) => after_user(text, value(text, from)),
            _ => None,
        };
    }
    if name.starts_with('-') {
        let value = value(text, start);
        let user_flag = matches!(name, "--user" | "--proxy-user" | "-U")
            || !name.starts_with("--") && name.ends_with('u');
        return match name {
            _ if user_flag && runs(&["curl"]) => after_user(text, value),
            "-p" if runs(&["sshpass", " login", "mongo"]) && !text[value.clone()].contains('/') => {
                Some(value)
            }
            "-a" if runs(&["redis-cli"]) => Some(value),
            _ if name.starts_with("--no-") || text[value.clone()].starts_with(['<', '>', '|', '&']) => None,
            _ => secrecy(name).filter(|_| !is_path(name, &text[value.clone()])).map(|_| value),
        };
    }
    let value = value(text, start);
    let found = &text[value.clone()];
    let least = match name {
        "Bearer" | "bearer" => 8,
        "Basic" => 16,
        _ if !looks_random(found, 6) => return None,
        _ => {
            let name = if name == "is" { last_name(before.trim_end()).1 } else { name };
            secrecy(name)?;
            if name.to_ascii_lowercase().contains("pass") { 6 } else { 16 }
        }
    };
    (looks_random(found, least) && !is_path("key", found)).then_some(value)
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
    let url =
        text::head(&text[start..], 2048).split(|c: char| c.is_whitespace() || "\"'<>".contains(c)).next()?;
    let authority = url.split('/').next()?;
    // A password may hold a slash, but "host:8080/a@b" is a port and a path.
    let slashed = || {
        let after_colon = authority.rsplit_once(':')?.1;
        url.find('@').filter(|_| {
            !after_colon.bytes().all(|byte| byte.is_ascii_digit()) && !after_colon.starts_with('$')
        })
    };
    let user = start..start + authority.rfind('@').or_else(slashed)?;
    after_user(text, user.clone())
        .filter(|password| !password.is_empty())
        .or_else(|| looks_random(&text[user.clone()], 20).then_some(user))
}

fn after_user(text: &str, pair: Range<usize>) -> Option<Range<usize>> {
    let password = pair.start + text[pair.clone()].find(':')? + 1..pair.end;
    // `-u key:` sends a key as the user.
    Some(if password.is_empty() { pair.start..pair.end - 1 } else { password })
}

/// Leaves "Bearer" or "Basic" readable.
fn after_scheme(text: &str, header: Range<usize>) -> Range<usize> {
    match text[header.clone()].split_once(' ') {
        Some((scheme, _))
            if ["bearer", "basic", "token", "digest"].contains(&scheme.to_ascii_lowercase().as_str()) =>
        {
            header.start + scheme.len() + 1..header.end
        }
        _ => header,
    }
}

fn value(text: &str, start: usize) -> Range<usize> {
    quoted(text, start).unwrap_or_else(|| word(text, start, false))
}

/// The inside of the quotes that open here, also when they are escaped because they are inside a string.
fn quoted(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start..];
    let slashes = rest.len() - rest.trim_start_matches('\\').len();
    let quote = rest[slashes..].chars().next().filter(|c| "\"'`".contains(*c))?;
    let from = start + slashes + 1;
    let inside = text::head(&text[from..], 4096);
    // In `grep "password=" file` the quote closes a string; it does not open a value.
    if inside.starts_with([' ', '\n']) && text[..start].ends_with(['=', ':']) {
        return Some(from..from);
    }
    let closes = |at: &usize| {
        let escapes = at - inside[..*at].trim_end_matches('\\').len();
        if slashes == 0 { escapes.is_multiple_of(2) } else { escapes == slashes }
    };
    let end = inside.match_indices(quote).map(|(at, _)| at).find(closes).map(|at| from + at - slashes);
    Some(from..end.unwrap_or_else(|| text[from..].find('\n').map_or(text.len(), |at| from + at)))
}

fn word(text: &str, start: usize, in_query: bool) -> Range<usize> {
    let rest = &text[start..];
    let ends = |(at, c): &(usize, char)| match c {
        '"' | '\'' | '`' => !rest[at + 1..].starts_with(char::is_alphanumeric),
        '&' => in_query || rest[at + 1..].starts_with('&'),
        c => c.is_whitespace() && !rest[..*at].ends_with('\\'),
    };
    let word = &rest[..rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at)];
    start..start + word.trim_end_matches([';', ',', ')', '}', '\\', '\n']).len()
}

/// Long enough, and not a plain word, a number or a file name.
fn looks_random(value: &str, least: usize) -> bool {
    if value.len() < least {
        return false;
    }
    let has = |test: fn(&u8) -> bool| value.bytes().skip(1).any(|byte| test(&byte));
    let file = value.rsplit_once('.').is_some_and(|(_, extension)| (1..5).contains(&extension.len()));
    let mixed = has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic)
        || value.len() >= 16 && has(u8::is_ascii_uppercase);
    mixed && !file && !value.contains('(')
}

/// `SSH_KEY=~/.ssh/id` says where a key is. A base64 secret can start with a slash, but has no dot.
fn is_path(name: &str, value: &str) -> bool {
    let rooted = value.starts_with('/')
        && (value.contains('.') || !value.bytes().any(|byte| byte.is_ascii_uppercase()));
    (rooted || text::starts_with_any(value, &["~/", "./", "../"]))
        && !name.to_ascii_lowercase().contains("pass")
}
