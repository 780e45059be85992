//! Which names of variables, fields and flags hold a secret.

use super::looks::{Cue, is_among};
use super::stems::mentions_secret;
use crate::util::text;

const PASSWORDS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "storepass",
    "keypass",
    "passin",
    "passout",
    "requirepass",
    "masterauth",
    "sshpass",
    "rootpw",
    "bindpw",
];
const KEYS: &[&str] = &[
    "apikey",
    "secretkey",
    "accesskey",
    "privatekey",
    "authkey",
    "secret",
];
const SECRET_KEY_KINDS: &str = "api access secret private signing encryption auth license master \
    account client app subscription service session admin shared deploy role ssh";
/// Keys and tokens of databases, parsers, language models and paging.
pub const OTHER_KINDS: &str = "primary foreign sort partition cache public pub publishable \
    idempotency storage object map row hash unique lookup group query host next page max min pad \
    eos bos unk sep cls mask stop start end last first current prev cancellation continuation \
    unexpected per design css color theme lexer input output translation";
const ABOUT_A_SECRET: &str = "file path dir url uri name id ids type count limit length len size \
    ttl expiry endpoint budget rate enabled required set env var header prefix field policy mode \
    min max minutes seconds days timeout regex pattern error stdin usage provider method arn ref";
const PREDICATES: &str = "has is use no show hide require needs ask prompt skip allow persist";

/// How surely a variable, field or flag of this name holds a secret.
pub fn cue(name: &str) -> Option<Cue> {
    if !mentions_secret(name) || matches!(name, "OLDPWD" | "1Password" | "1password") {
        return None;
    }
    if matches!(name, "sessionid" | "PHPSESSID" | "JSESSIONID") {
        return Some(Cue::Weak);
    }
    let snake = text::snake_case(name);
    let parts: Vec<_> = snake.split('_').filter(|part| !part.is_empty()).collect();
    let (&last, earlier) = parts.split_last()?;
    let kind = earlier.last().copied().unwrap_or_default();
    let upper_case = is_upper_case(name);
    let certain_if = |sure| Some(if sure { Cue::Certain } else { Cue::Likely });
    match last {
        _ if is_among(last, ABOUT_A_SECRET) => None,
        _ if is_among(parts[0], PREDICATES) => Some(Cue::Weak),
        _ if ends_with_any(last, PASSWORDS) || ends_with_any(last, KEYS) => Some(Cue::Certain),
        "key" | "token" if is_among(kind, OTHER_KINDS) => None,
        "key" if is_among(kind, SECRET_KEY_KINDS) => Some(Cue::Certain),
        "key" if upper_case => Some(Cue::Likely),
        "key" | "signature" => Some(Cue::Weak),
        "token" => certain_if(upper_case || !earlier.is_empty()),
        "pass" | "pw" | "pat" => certain_if(upper_case && !earlier.is_empty()),
        "pwd" => Some(Cue::Certain),
        "auth" | "authorization" | "cookie" | "credential" | "credentials" | "creds" => {
            Some(Cue::Likely)
        }
        _ if last.ends_with("token") => Some(Cue::Certain),
        _ if snake.contains("secret_key") || snake.ends_with("key_data") => Some(Cue::Likely),
        // `DB_PASSWORD_PROD`, but also `token_parser`.
        _ if earlier.iter().any(|part| names_secret(part)) || snake.contains("api_key") => {
            Some(if upper_case { Cue::Likely } else { Cue::Weak })
        }
        _ => None,
    }
}

fn names_secret(word: &str) -> bool {
    word == "token" || ends_with_any(word, PASSWORDS) || ends_with_any(word, KEYS)
}

fn ends_with_any(word: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| word.ends_with(ending))
}

/// Whether people choose the secret of this name, so that it may be a word.
pub fn is_password(name: &str) -> bool {
    text::contains_any(&name.to_ascii_lowercase(), &["pass", "pw"])
}

pub fn is_upper_case(name: &str) -> bool {
    !name.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// The name that ends the text, and what comes before it.
pub fn last_name(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.bytes().rev().take(80).take_while(is_name_byte).count())
}

/// Where the name that goes on at this offset ends.
pub fn name_end(text: &str, at: usize) -> usize {
    at + text[at..].bytes().take(80).take_while(is_name_byte).count()
}

pub fn is_name_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}
