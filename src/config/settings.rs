//! The user's settings. With a broken file, all that can be read still applies, and only metadata
//! is recorded.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Result, anyhow};
use regex_lite::Regex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::config::Paths;
use crate::config::judge::JudgeSettings;
use crate::config::prices::Prices;
use crate::model::ClaimKind;
use crate::privacy::masker::Masker;
use crate::privacy::{Content, Exclusions, Policy};
use crate::shell;
use crate::util::files;

#[derive(Debug, Default)]
pub struct Settings {
    pub policy: Policy,
    /// The user's own checks, as the words that they start with.
    pub checks: Vec<Vec<String>>,
    pub judge: JudgeSettings,
    pub claims: Claims,
    pub guard: Guard,
    pub signals: Vec<UserSignal>,
    pub prices: Prices,
    /// More folder names that a review treats as scratch.
    pub scratch: Vec<String>,
    /// Why the file, or a part of it, could not be used.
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
    judge: JudgeSettings,
    claims: Claims,
    guard: Guard,
    signal: Vec<UserSignal>,
    price: Prices,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Claims {
    pub at_stop: AtStop,
    /// The kinds of check whose pass a turn that changed files must have.
    pub require: Vec<ClaimKind>,
}

/// What happens when a turn ends with a claim that the record does not bear out.
#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AtStop {
    /// The person gets one line.
    #[default]
    Notice,
    /// The model must go on, once in a turn.
    SendBack,
    Off,
}

/// Each pair of limits is the most that is still `smart`, and the most that is still `acceptable`.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Guard {
    pub enabled: bool,
    pub block: bool,
    pub grace_calls: u32,
    /// The size of the context window, for hosts that do not report it.
    pub window: Option<u64>,
    /// The window at which the host compacts, where that is not the host's default.
    pub compacts_at: Option<u64>,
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
            compacts_at: None,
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
        let mut faults = Faults::default();
        let file = match files::read_text_strict(&paths.config) {
            Ok(text) => File::parse(&text, &mut faults),
            Err(error) if is_missing(&error) => {
                if !has_dangling_link(&paths.config) {
                    return Self::default();
                }
                faults.add_private(anyhow!("it is behind a link that leads nowhere"));
                File::default()
            }
            Err(error) => {
                faults.add_private(error.into());
                File::default()
            }
        };
        Self::from_file(file, faults, paths)
    }

    fn from_file(file: File, mut faults: Faults, paths: &Paths) -> Self {
        let mut exclusions = Exclusions::default();
        for folder in &file.exclude {
            if !exclusions.add(folder, &paths.home) {
                faults.add_private(anyhow!(
                    "exclude: {folder:?} must be an absolute path or start with ~"
                ));
            }
        }
        let mut patterns = Vec::new();
        for (index, source) in file.mask.iter().enumerate() {
            match Regex::new(source) {
                Ok(pattern) => patterns.push(pattern),
                Err(error) => faults.add_private(anyhow!("mask[{index}]: {error}")),
            }
        }
        let mut guard = file.guard;
        if let Some(name) = guard.reversed_limits() {
            faults.add(anyhow!("guard.{name}: the first limit is above the second"));
            guard = Guard::default();
        }
        let content = if faults.private.is_some() {
            exclude_all_folders_named(paths, &mut exclusions);
            Content::Withheld
        } else if file.metadata_only || faults.other.is_some() {
            Content::ShownOnly
        } else {
            Content::Kept
        };
        let checks = file
            .checks
            .iter()
            .flat_map(|line| shell::parse(line))
            .filter(|command| !command.is_glue());
        let fault = faults.private.or(faults.other);
        Self {
            policy: Policy::new(Masker::new(patterns), exclusions, content),
            checks: checks.map(|command| command.words).collect(),
            guard,
            judge: file.judge,
            claims: file.claims,
            signals: file.signal,
            prices: file.price,
            scratch: file.scratch,
            broken: fault.map(|error| format!("{}: {error:#}", paths.config.display())),
        }
    }
}

/// The first fault of each kind.
#[derive(Default)]
struct Faults {
    /// A fault that may have lost a mask or an exclusion.
    private: Option<anyhow::Error>,
    other: Option<anyhow::Error>,
}

impl Faults {
    fn add(&mut self, error: anyhow::Error) {
        self.other.get_or_insert(error);
    }

    fn add_private(&mut self, error: anyhow::Error) {
        self.private.get_or_insert(error);
    }
}

impl File {
    /// Keeps each top-level key that is sound in itself.
    fn parse(text: &str, faults: &mut Faults) -> Self {
        let error = match parse_toml(text) {
            Ok(file) => return file,
            Err(error) => error,
        };
        let Ok(table) = parse_toml::<Table>(text) else {
            faults.add_private(error);
            return Self::default();
        };
        let (sound, faulty): (Table, Table) = table.into_iter().partition(|(key, value)| {
            let alone = Table::from_iter([(key.clone(), value.clone())]);
            alone.try_into::<Self>().is_ok()
        });
        if faulty.iter().any(|(key, value)| may_be_private(key, value)) {
            faults.add_private(error);
        } else {
            faults.add(error);
        }
        sound.try_into().unwrap_or_default()
    }
}

/// Any text under a faulty key may be a mask or an exclusion that is misspelt or misplaced.
fn may_be_private(key: &str, value: &Value) -> bool {
    match (key, value) {
        ("mask" | "exclude", _) => true,
        ("checks" | "scratch" | "metadata_only" | "at_stop" | "require" | "price", _) => false,
        (_, Value::Array(items)) => items.iter().any(|item| may_be_private(key, item)),
        (_, Value::Table(table)) => table.iter().any(|(key, value)| may_be_private(key, value)),
        _ => value.is_str(),
    }
}

impl Guard {
    /// The name of a pair of limits that is in the wrong order.
    fn reversed_limits(&self) -> Option<&'static str> {
        let pairs = [
            ("percent", self.percent),
            ("tokens", self.tokens),
            ("tokens_1m", self.tokens_1m),
        ];
        let (name, _) = pairs.into_iter().find(|(_, [low, high])| low > high)?;
        Some(name)
    }
}

fn is_missing(error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn has_dangling_link(path: &Path) -> bool {
    let nearest = path
        .ancestors()
        .find(|part| part.symlink_metadata().is_ok());
    nearest.is_some_and(|part| !part.exists())
}

/// Takes anything in the file that looks like a folder to be excluded.
fn exclude_all_folders_named(paths: &Paths, exclusions: &mut Exclusions) {
    const SEPARATORS: [char; 8] = ['"', '\'', '“', '”', '=', '[', ']', ','];
    let text = files::read_text(&paths.config).unwrap_or_default();
    let lines = text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    let pieces = lines.flat_map(|line| line.split(SEPARATORS));
    for piece in pieces.map(str::trim).filter(|piece| piece.len() > 1) {
        // A byte that did not decode could have been any character.
        exclusions.add(&piece.replace('\u{fffd}', "*"), &paths.home);
    }
}

/// Parses TOML. An error is one line that names the line at fault, and does not quote it.
pub fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let line = error.span().map_or(0, |span| {
            text.bytes()
                .take(span.start)
                .filter(|byte| *byte == b'\n')
                .count()
        }) + 1;
        anyhow!("line {line}: {}", error.message())
    })
}
