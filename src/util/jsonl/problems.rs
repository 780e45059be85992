//! Counts of what could not be read.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::util::text;

/// What a reader could not use. Shown to the user, so that a format change is never a silent zero.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadProblems {
    /// Lines that were not exactly one record.
    pub damaged_lines: usize,
    /// Whole records saved from those lines.
    pub recovered_records: usize,
    /// The damaged lines that held only whole records, so that nothing was lost.
    #[serde(skip_serializing_if = "is_zero")]
    pub mended_lines: usize,
    /// Places where a writer noted that it could not write.
    #[serde(skip_serializing_if = "is_zero")]
    pub holes: usize,
    pub oversized_lines: usize,
    pub unreadable_files: usize,
    /// Sessions that `exclude` hides because they do not say where they ran.
    #[serde(skip_serializing_if = "is_zero")]
    pub hidden_sessions: usize,
    /// A file ends in the middle of a record.
    pub cut_off: bool,
    pub unknown_records: BTreeMap<String, usize>,
    pub unknown_fields: usize,
    /// Where the first few losses are.
    #[serde(skip)]
    pub losses: Vec<Loss>,
}

/// A line or a file that could not be read.
#[derive(Debug, Clone, PartialEq)]
pub struct Loss {
    pub file: std::path::PathBuf,
    pub line: Option<u32>,
    pub cause: String,
}

impl ReadProblems {
    const MAX_LOSSES: usize = 100;

    /// Counts a record of a type that the reader does not know.
    pub fn unknown(&mut self, kind: &str) {
        // Keep only what looks like a type name: anything else could be private content.
        let is_type_name = kind.len() < 60
            && kind
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_-:.".contains(&byte))
            && kind.bytes().filter(u8::is_ascii_digit).count() <= 2;
        let kind = if is_type_name && !kind.is_empty() && self.unknown_records.len() < 100 {
            kind
        } else {
            "(other)"
        };
        *self.unknown_records.entry(kind.into()).or_default() += 1;
    }

    pub fn damaged(&mut self, file: &Path, line: u32) {
        self.damaged_lines += 1;
        self.note_loss(file, Some(line), "damaged line");
    }

    pub fn hole(&mut self, file: &Path, line: u32) {
        self.holes += 1;
        self.note_loss(file, Some(line), "events could not be written here");
    }

    /// Whether any part of a record is gone.
    pub fn lost_data(&self) -> bool {
        self.lost_lines() + self.holes + self.oversized_lines + self.unreadable_files > 0
    }

    pub fn lists_every_loss(&self) -> bool {
        self.losses.len() < Self::MAX_LOSSES
    }

    /// The problems other than lines that could not be read.
    pub fn without_lines(&self) -> Self {
        let mut rest = Self {
            damaged_lines: 0,
            recovered_records: 0,
            mended_lines: 0,
            holes: 0,
            oversized_lines: 0,
            ..self.clone()
        };
        rest.losses.retain(|loss| loss.line.is_none());
        rest
    }

    fn lost_lines(&self) -> usize {
        self.damaged_lines.saturating_sub(self.mended_lines)
    }

    pub fn unreadable(&mut self, file: &Path, cause: impl ToString) {
        self.unreadable_files += 1;
        self.note_loss(file, None, cause);
    }

    pub(super) fn note_loss(&mut self, file: &Path, line: Option<u32>, cause: impl ToString) {
        if self.losses.len() < Self::MAX_LOSSES {
            self.losses.push(Loss {
                file: file.to_owned(),
                line,
                cause: cause.to_string(),
            });
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.damaged_lines += other.damaged_lines;
        self.recovered_records += other.recovered_records;
        self.mended_lines += other.mended_lines;
        self.holes += other.holes;
        self.oversized_lines += other.oversized_lines;
        self.unreadable_files += other.unreadable_files;
        self.hidden_sessions += other.hidden_sessions;
        self.cut_off |= other.cut_off;
        self.unknown_fields += other.unknown_fields;
        for (kind, count) in &other.unknown_records {
            *self.unknown_records.entry(kind.clone()).or_default() += count;
        }
        self.losses.extend(
            other
                .losses
                .iter()
                .take(Self::MAX_LOSSES - self.losses.len())
                .cloned(),
        );
    }

    /// One phrase for each kind of problem that may have changed a result.
    pub fn phrases(&self) -> Vec<String> {
        let kinds: Vec<_> = self
            .unknown_records
            .iter()
            .take(5)
            .map(|(kind, n)| format!("{kind} ×{n}"))
            .collect();
        let more = if self.unknown_records.len() > kinds.len() {
            ", …"
        } else {
            ""
        };
        let recovered = match self.recovered_records {
            0 => String::new(),
            n => format!(" ({} recovered)", text::count(n, "record")),
        };
        [
            (self.lost_lines(), "damaged line", recovered),
            (
                self.holes,
                "hole",
                " where events could not be written".into(),
            ),
            (self.oversized_lines, "line", " over 64 MiB skipped".into()),
            (self.unreadable_files, "unreadable file", String::new()),
            (
                self.unknown_records.values().sum(),
                "unknown record",
                format!(" ({}{more})", kinds.join(", ")),
            ),
            (self.unknown_fields, "unknown field", String::new()),
        ]
        .into_iter()
        .filter(|(n, ..)| *n > 0)
        .map(|(n, noun, rest)| text::count(n, noun) + &rest)
        .collect()
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl std::fmt::Display for Loss {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", self.file.display(), self.cause)
    }
}
