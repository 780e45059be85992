//! Which names of variables, fields and flags hold a secret.

use crate::util::phrases::Phrases;
use crate::util::text;

#[derive(Clone, Copy, PartialEq)]
pub enum Secrecy {
    /// Any value is a secret.
    Certain,
    /// An everyday word too ("unexpected token: x"), so in prose the value must look like a
    /// credential.
    Likely,
    /// The value runs to the end of the line, spaces included.
    Header,
}

/// How surely a variable, field or flag of this name holds a secret.
pub fn secrecy(name: &str) -> Option<Secrecy> {
    const ALWAYS: &[&str] = &[
        "password",
        "passwd",
        "passphrase",
        "passcode",
        "apikey",
        "secretkey",
        "accesskey",
        "privatekey",
        "storepass",
        "keypass",
        "passin",
        "passout",
    ];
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
        "file", "path", "dir", "url", "uri", "name", "id", "type", "count", "limit", "length",
        "size", "ttl", "expiry", "endpoint", "budget", "rate", "enabled", "required",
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
    let upper_case = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    let qualified = !earlier.is_empty();
    match last {
        "authorization" | "cookie" => Some(Secrecy::Header),
        _ if ends(last, ALWAYS) => Some(Secrecy::Certain),
        "secret" | "token" | "credential" | "credentials" | "auth" | "pass" | "pwd"
            if !qualified =>
        {
            (name != "PWD").then_some(Secrecy::Likely)
        }
        _ if ends(last, OFTEN) => Some(Secrecy::Certain),
        "pass" | "pwd" | "pw" | "auth" | "pat" if qualified => Some(if upper_case {
            Secrecy::Certain
        } else {
            Secrecy::Likely
        }),
        "key" if earlier.last().is_some_and(|kind| KEY_KINDS.contains(kind)) => {
            Some(Secrecy::Certain)
        }
        "key" if upper_case => Some(if qualified {
            Secrecy::Certain
        } else {
            Secrecy::Likely
        }),
        _ if ABOUT_A_SECRET.contains(&last) => None,
        _ if snake.contains("secret_key") || snake.ends_with("key_data") => Some(Secrecy::Certain),
        _ if earlier
            .iter()
            .any(|part| ends(part, ALWAYS) || ends(part, OFTEN))
            || snake.contains("api_key") =>
        {
            (upper_case || last.len() < 5 && !name.contains('.')).then_some(if upper_case {
                Secrecy::Certain
            } else {
                Secrecy::Likely
            })
        }
        _ => None,
    }
}

/// The name that ends the text, and what comes before it.
pub fn last_name(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.bytes().rev().take(80).take_while(is_name_byte).count())
}

pub fn is_name_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}
