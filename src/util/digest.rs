//! Content hashes that stay the same across releases.

use sha2::{Digest, Sha256};

/// The first 16 hex digits of the SHA-256, as `sha256sum` prints them.
pub fn hex(bytes: impl AsRef<[u8]>) -> String {
    format!("{:016x}", number(bytes))
}

pub fn number(bytes: impl AsRef<[u8]>) -> u64 {
    Sha256::digest(bytes)
        .iter()
        .take(8)
        .fold(0, |sum, &byte| sum << 8 | u64::from(byte))
}

#[test]
fn agrees_with_sha256sum() {
    assert_eq!(hex("abc"), "ba7816bf8f01cfea");
}
