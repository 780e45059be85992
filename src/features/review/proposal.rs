//! Proposing a signal for a failure that none names.

use crate::config::settings::UserSignal;
use crate::shell::failure;
use crate::util::{digest, text};

/// A `[[signal]]` table for a failure. Patterns are also tried on signatures, so its own will match.
pub fn table(signature: &str) -> String {
    let signature = signature.trim_end_matches(text::ELLIPSIS);
    let pattern = match failure::diagnostic_code(signature) {
        Some(code) => code.to_owned(),
        None => signature
            .split_whitespace()
            .map(|word| {
                if word.contains(['<', '@']) {
                    ".*".into()
                } else {
                    regex_lite::escape(word)
                }
            })
            .collect::<Vec<_>>()
            .join(" "),
    };
    let words = text::words(signature);
    let name: Vec<_> = words
        .split_whitespace()
        .filter(|word| word.is_ascii() && !matches!(*word, "name" | "path" | "n" | "id" | "url"))
        .take(4)
        .collect();
    let name = format!(
        "{}-{}",
        name.join("-").replace('\'', ""),
        &digest::hex(signature)[..4]
    );
    format!(
        "[[signal]]\n{}",
        toml::to_string(&UserSignal {
            name,
            error: Some(pattern),
            ..Default::default()
        })
        .unwrap_or_default()
    )
}
