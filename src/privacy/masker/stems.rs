//! The quick test of whether a word may name a secret.

use crate::util::phrases::Phrases;

/// Every name of a secret holds one of these.
pub const STEMS: &[&str] = &[
    "pass",
    "pwd",
    "key",
    "secret",
    "token",
    "cred",
    "auth",
    "cookie",
    "_pw",
    "_pat",
    "sess",
    "signature",
];

pub fn mentions_secret(name: &str) -> bool {
    const PHRASES: Phrases = Phrases::new(&[STEMS]);
    PHRASES.occur_in(name)
}
