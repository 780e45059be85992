//! The user's settings. A broken file never stops recording, and never records more than it asked for.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::config::Paths;
use crate::privacy::masker::Masker;
use crate::shell;
use crate::util::files;

#[derive(Debug, Default)]
pub struct Settings {
    pub metadata_only: bool,
    pub masker: Masker,
    /// The user's own checks, as the words that they start with.
    pub checks: Vec<Vec<String>>,
    pub guard: Guard,
    pub signals: Vec<UserSignal>,
    /// More folder names that a review treats as scratch.
    pub scratch: Vec<String>,
    /// Why the file could not be used.
    pub broken: Option<String>,
    excluded: Vec<PathBuf>,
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

/// A `[[signal]]` table. Its patterns are compiled by the review, so that hooks do not pay for them.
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
        let text = match files::read_text(&paths.config) {
            Ok(text) => text,
            Err(error)
                if matches!(
                    error.kind(),
                    std::io::ErrorKind::NotFound | std::io::ErrorKind::NotADirectory
                ) =>
            {
                return Self::default();
            }
            Err(error) => return Self::cautious("", error.into(), paths),
        };
        Self::parse(&text, &paths.home).unwrap_or_else(|error| Self::cautious(&text, error, paths))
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
        for folder in &file.exclude {
            ensure!(
                !spellings(folder, home).is_empty(),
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
            metadata_only: file.metadata_only,
            masker: Masker::new(patterns.collect::<Result<_>>()?),
            checks: checks.map(|command| command.words).collect(),
            guard: file.guard,
            signals: file.signal,
            scratch: file.scratch,
            broken: None,
            excluded: file
                .exclude
                .iter()
                .flat_map(|folder| spellings(folder, home))
                .collect(),
        })
    }

    /// Metadata only, and anything in the file that looks like a folder is taken to be excluded.
    fn cautious(text: &str, error: anyhow::Error, paths: &Paths) -> Self {
        let lines = text
            .lines()
            .filter(|line| !line.trim_start().starts_with('#'));
        let pieces = lines.flat_map(|line| line.split(['"', '\'', '“', '”', '=', '[', ']', ',']));
        Self {
            metadata_only: true,
            broken: Some(format!("{}: {error:#}", paths.config.display())),
            excluded: pieces
                .map(str::trim)
                .filter(|piece| piece.len() > 1)
                .flat_map(|piece| spellings(piece, &paths.home))
                .collect(),
            ..Self::default()
        }
    }

    pub fn excludes_anything(&self) -> bool {
        !self.excluded.is_empty()
    }

    pub fn excludes(&self, path: &str) -> bool {
        if !self.excludes_anything() {
            return false;
        }
        let inside = |path: &Path| self.excluded.iter().any(|folder| path.starts_with(folder));
        let path = Path::new(path);
        inside(path) || path.is_absolute() && path.canonicalize().is_ok_and(|real| inside(&real))
    }

    /// Whether a call names an excluded folder, wherever it was made from.
    pub fn excludes_call(&self, tool: &crate::model::ToolCall) -> bool {
        let named = |command: &str| {
            self.excluded
                .iter()
                .filter_map(|folder| folder.to_str())
                .any(|folder| {
                    command.match_indices(folder).any(|(at, _)| {
                        !command[at + folder.len()..]
                            .starts_with(|c: char| c.is_alphanumeric() || "-_.".contains(c))
                    })
                })
        };
        tool.files().any(|file| self.excludes(file)) || tool.command.as_deref().is_some_and(named)
    }
}

/// A folder as it was written, with `~` expanded, and with its links resolved. Empty for a relative path.
fn spellings(folder: &str, home: &Path) -> Vec<PathBuf> {
    let written: PathBuf = Path::new(folder.trim_end_matches('*'))
        .components()
        .collect();
    let expanded = written
        .strip_prefix("~")
        .map_or(written.clone(), |rest| home.join(rest));
    if !expanded.is_absolute() {
        return Vec::new();
    }
    let mut spellings: Vec<_> = [expanded.canonicalize().ok(), Some(expanded), Some(written)]
        .into_iter()
        .flatten()
        .collect();
    spellings.dedup();
    spellings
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
