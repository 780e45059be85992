//! The `[judge]` table of the settings.

use glob::{MatchOptions, Pattern, PatternError};
use serde::Deserialize;

use crate::util::digest;

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JudgeSettings {
    /// Whether to look at the working tree around a check, at a stop and at a logged pass.
    pub fingerprint: bool,
    /// Whether the shell notes the exit code of a check whose line hides it.
    pub exit_codes: bool,
    /// Replaces the usual kinds of prose.
    prose: Option<Vec<Glob>>,
}

impl Default for JudgeSettings {
    fn default() -> Self {
        Self {
            fingerprint: true,
            exit_codes: true,
            prose: None,
        }
    }
}

impl JudgeSettings {
    /// Whether the user's own list of prose has this file. `None` if there is no such list. The path
    /// starts at the top of the working tree, and has forward slashes.
    pub fn own_prose(&self, file: &str) -> Option<bool> {
        let globs = self.prose.as_ref()?;
        let name = file.rsplit('/').next().unwrap_or(file);
        Some(globs.iter().any(|glob| glob.matches(file, name)))
    }

    /// Equal for equal lists of the user's own.
    pub fn prose_hash(&self) -> Option<String> {
        let globs = self.prose.as_ref()?.iter();
        let mut patterns: Vec<_> = globs.map(|glob| glob.0.as_str()).collect();
        patterns.sort_unstable();
        Some(digest::hex(patterns.join("\0")))
    }
}

/// A pattern for files. With a slash it matches a path from the top of the tree, and without one a
/// name in any folder.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
struct Glob(Pattern);

impl TryFrom<String> for Glob {
    type Error = PatternError;

    fn try_from(mut text: String) -> Result<Self, PatternError> {
        if text.ends_with('/') {
            text += "**";
        }
        Pattern::new(&text).map(Self)
    }
}

impl Glob {
    fn matches(&self, file: &str, name: &str) -> bool {
        let options = MatchOptions {
            require_literal_separator: true,
            ..MatchOptions::new()
        };
        let has_folder = self.0.as_str().contains('/');
        let subject = if has_folder { file } else { name };
        self.0.matches_with(subject, options)
    }
}

#[test]
fn own_prose_is_what_the_settings_name() {
    let own = r#"prose = ["*.txt", "site/", "notes/*.md"]"#;
    for (settings, file, is_prose) in [
        ("prose = []", "README.md", false),
        (own, "a/b.txt", true),
        (own, "site/a/b.html", true),
        (own, "notes/a.md", true),
        (own, "notes/deep/a.md", false),
        (own, "README.md", false),
    ] {
        let judge: JudgeSettings = toml::from_str(settings).unwrap();
        assert_eq!(
            judge.own_prose(file),
            Some(is_prose),
            "{file} with {settings:?}"
        );
    }
    assert!(toml::from_str::<JudgeSettings>(r#"prose = ["[a"]"#).is_err());
}
