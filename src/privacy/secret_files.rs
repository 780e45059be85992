//! Files in which any value may be a secret. A part of one need not show the name beside it.

use super::masker::MASK;
use crate::util::text;

pub fn is_one(path: &str) -> bool {
    const NAMES: &[&str] = &[".netrc", ".npmrc", ".pgpass", ".pypirc", "credentials"];
    const STARTS: &[&str] = &[
        ".env",
        ".dev.vars",
        ".git-credentials",
        "id_rsa",
        "id_ed25519",
    ];
    let name = text::basename(path);
    match name.rsplit('.').next() {
        Some("example" | "sample" | "template" | "pub") => false,
        Some("env" | "pem" | "key") => name.contains('.'),
        _ => NAMES.contains(&name) || text::starts_with_any(name, STARTS),
    }
}

/// Of each line, only the name that it gives a value to.
pub fn without_values(content: &str) -> String {
    let is_name = |name: &str| {
        let name = name.trim().trim_start_matches("export ");
        name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let lines = content.lines().map(|line| match line.split_once('=') {
        _ if line.trim().is_empty() => "\n".into(),
        // Base64 ends in equals signs too.
        Some((name, value)) if is_name(name) && !value.trim_matches(['=', ' ']).is_empty() => {
            format!("{name}={MASK}\n")
        }
        _ => format!("{MASK}\n"),
    });
    lines.collect()
}
