//! The `[judge]` table of the settings.

use serde::Deserialize;

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JudgeSettings {
    /// Whether to look at the working tree when a check ends and when a claim is made.
    pub fingerprint: bool,
}

impl Default for JudgeSettings {
    fn default() -> Self {
        Self { fingerprint: true }
    }
}

impl JudgeSettings {
    /// Whether a change to this file leaves checks as they were. The path starts at the top of
    /// the working tree, and has forward slashes.
    pub fn is_prose(&self, file: &str) -> bool {
        [".md", ".mdx", ".rst", ".adoc"]
            .iter()
            .any(|ending| file.ends_with(ending))
    }
}
