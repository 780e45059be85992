//! The user's settings. With a broken file, recording goes on but keeps as little as it can.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::config::Paths;
use crate::privacy::masker::Masker;
use crate::privacy::{Exclusions, Policy};
use crate::shell;
use crate::util::files;

#[derive(Debug, Default)]
pub struct Settings {
    pub policy: Policy,
    /// The user's own checks, as the words that they start with.
    pub checks: Vec<Vec<String>>,
    pub guard: Guard,
    pub signals: Vec<UserSignal>,
    /// More folder names that a review treats as scratch.
    pub scratch: Vec<String>,
    /// Why the file could not be used.
    pub broken: Option<String>,
}

/// An unknown key is an error: it may be a misspelt `exclude`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    metadata_only: bool,
    exclude: Vec<String>,
    mask: Vec<String>,
    checks: Vec<String>,
    scratch: Vec<String>,
    guard: Guard,
    signal: Vec<UserSignal>,
}

/// Each pair of limits is the most that is still `smart`, and the most that is still `acceptable`.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Guard {
    pub enabled: bool,
    pub block: bool,
    pub grace_calls: u32,
    /// For hosts that do not report the size of the context window.
    pub window: Option<u64>,
    pub percent: [u64; 2],
    pub tokens: [u64; 2],
    pub tokens_1m: [u64; 2],
}

impl Default for Guard {
    fn default() -> Self {
        Self {
            enabled: true,
            block: false,
            grace_calls: 20,
            window: None,
            percent: [50, 75],
            tokens: [100_000, 160_000],
            tokens_1m: [200_000, 400_000],
        }
    }
}

/// A `[[signal]]` table. The review compiles its patterns, so that hooks do not pay for them.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UserSignal {
    pub name: String,
    pub title: Option<String>,
    pub error: Option<String>,
    pub command: Option<String>,
    pub without_skill: Option<String>,
    pub bucket: Option<String>,
}

impl Settings {
    pub fn load(paths: &Paths) -> Self {
        let parsed = match files::read_text_strict(&paths.config) {
            Ok(text) => Self::parse(&text, &paths.home),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(Self::default())
            }
            Err(error) => Err(error.into()),
        };
        parsed.unwrap_or_else(|error| Self::for_broken_file(error, paths))
    }

    fn parse(text: &str, home: &Path) -> Result<Self> {
        let file: File = parse_toml(text)?;
        for (name, [acceptable, dumb]) in [
            ("percent", file.guard.percent),
            ("tokens", file.guard.tokens),
            ("tokens_1m", file.guard.tokens_1m),
        ] {
            ensure!(
                acceptable <= dumb,
                "guard.{name}: the first limit is above the second"
            );
        }
        let mut exclusions = Exclusions::default();
        for folder in &file.exclude {
            let added = exclusions.add(folder, home);
            ensure!(
                added,
                "exclude: {folder:?} must be an absolute path or start with ~"
            );
        }
        let patterns =
            file.mask.iter().enumerate().map(|(index, source)| {
                Regex::new(source).with_context(|| format!("mask[{index}]"))
            });
        let checks = file
            .checks
            .iter()
            .flat_map(|line| shell::parse(line))
            .filter(|command| !command.is_glue());
        Ok(Self {
            policy: Policy::new(
                Masker::new(patterns.collect::<Result<_>>()?),
                exclusions,
                file.metadata_only,
            ),
            checks: checks.map(|command| command.words).collect(),
            guard: file.guard,
            signals: file.signal,
            scratch: file.scratch,
            broken: None,
        })
    }

    /// Metadata only, and anything in the file that looks like a folder is taken to be excluded.
    fn for_broken_file(error: anyhow::Error, paths: &Paths) -> Self {
        const SEPARATORS: [char; 8] = ['"', '\'', '“', '”', '=', '[', ']', ','];
        let text = files::read_text(&paths.config).unwrap_or_default();
        let lines = text
            .lines()
            .filter(|line| !line.trim_start().starts_with('#'));
        let pieces = lines.flat_map(|line| line.split(SEPARATORS));
        let mut exclusions = Exclusions::default();
        for piece in pieces.map(str::trim).filter(|piece| piece.len() > 1) {
            exclusions.add(piece, &paths.home);
        }
        Self {
            policy: Policy::new(Masker::default(), exclusions, true),
            broken: Some(format!("{}: {error:#}", paths.config.display())),
            ..Self::default()
        }
    }
}

/// Parses TOML. An error is one line that names the line at fault, and does not quote it.
pub fn parse_toml<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let line = error.span().map_or(0, |span| {
            text.bytes()
                .take(span.start)
                .filter(|byte| *byte == b'\n')
                .count()
        }) + 1;
        anyhow::anyhow!("line {line}: {}", error.message())
    })
}
