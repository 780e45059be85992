//! The `[judge]` table of the settings.

use glob::{MatchOptions, Pattern, PatternError};
use serde::Deserialize;

const PROSE_EXTENSIONS: [&str; 5] = ["md", "markdown", "mdx", "rst", "adoc"];
/// Prose with no extension or with `.txt`. Other text files may be read by a build.
const PROSE_NAMES: [&str; 7] = [
    "README",
    "LICENSE",
    "COPYING",
    "NOTICE",
    "AUTHORS",
    "CHANGELOG",
    "CONTRIBUTING",
];

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JudgeSettings {
    /// Whether to look at the working tree when a check ends and when a claim is made.
    pub fingerprint: bool,
    /// Replaces the usual kinds of prose.
    prose: Option<Vec<Glob>>,
}

impl Default for JudgeSettings {
    fn default() -> Self {
        Self {
            fingerprint: true,
            prose: None,
        }
    }
}

impl JudgeSettings {
    /// Whether a change to this file leaves checks as they were. The path starts at the top of
    /// the working tree, and has forward slashes.
    pub fn is_prose(&self, file: &str) -> bool {
        let name = file.rsplit('/').next().unwrap_or(file);
        if let Some(globs) = &self.prose {
            return globs.iter().any(|glob| glob.matches(file, name));
        }
        match name.rsplit_once('.') {
            None => PROSE_NAMES.contains(&name),
            Some((stem, "txt")) => PROSE_NAMES.contains(&stem),
            Some((_, extension)) => PROSE_EXTENSIONS.contains(&extension),
        }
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
fn prose_is_the_usual_kinds_or_what_the_settings_name() {
    let own = r#"prose = ["*.txt", "site/", "notes/*.md"]"#;
    for (settings, file, is_prose) in [
        ("", "docs/guide.md", true),
        ("", "LICENSE", true),
        ("", "lib/README.txt", true),
        ("", "requirements.txt", false),
        ("", "CMakeLists.txt", false),
        ("", "guide.md/build.py", false),
        ("prose = []", "README.md", false),
        (own, "a/b.txt", true),
        (own, "site/a/b.html", true),
        (own, "notes/a.md", true),
        (own, "notes/deep/a.md", false),
        (own, "README.md", false),
    ] {
        let judge: JudgeSettings = toml::from_str(settings).unwrap();
        assert_eq!(judge.is_prose(file), is_prose, "{file} with {settings:?}");
    }
    assert!(toml::from_str::<JudgeSettings>(r#"prose = ["[a"]"#).is_err());
}
