//! The handoff file, format 1: front matter, then sections of one-line items. It may have been edited by hand.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;

use crate::util::time::Time;
use crate::util::{files, text};

pub const FORMAT: u64 = 1;

/// In the order of the file. The names are part of the format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Section {
    Goal,
    Focus,
    #[strum(to_string = "Completion criteria")]
    Criteria,
    Constraints,
    #[strum(to_string = "Possible constraints, in the user's words")]
    Candidates,
    Decisions,
    Claims,
    #[strum(to_string = "Abandoned approaches")]
    Abandoned,
    #[strum(to_string = "Remaining actions")]
    Remaining,
    #[strum(to_string = "Open questions")]
    Questions,
    Blockers,
    #[strum(to_string = "Do not repeat")]
    SideEffects,
    Checks,
    #[strum(to_string = "Open phases")]
    OpenPhases,
    #[strum(to_string = "Files changed")]
    Files,
    #[strum(to_string = "Working tree")]
    Tree,
    #[strum(to_string = "Record scanned")]
    Record,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Front {
    pub format: Option<u64>,
    pub session_id: Option<String>,
    pub previous_handoff: Option<PathBuf>,
    pub created: Option<Time>,
    pub repository: Option<String>,
    pub checkout: Option<PathBuf>,
    pub branch: Option<String>,
    pub commit: Option<String>,
    pub dirty: Option<BTreeMap<String, String>>,
    /// In a copy, the stored handoff that it is a copy of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<PathBuf>,
}

#[derive(Debug, Clone, Default)]
pub struct Document {
    pub front: Front,
    /// Items are Markdown that is already escaped.
    pub sections: BTreeMap<Section, Vec<String>>,
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::parse(&read_source(path)?))
    }

    /// Takes what it can. [`super::validate`] says what is missing.
    pub fn parse(source: &str) -> Self {
        let source = text::plain(source);
        let (front, body) = text::front_matter(&source);
        let mut document = Self {
            front: Front::parse(front.unwrap_or("")),
            ..Self::default()
        };
        let (mut section, mut continues) = (None, false);
        for line in body.lines().map(str::trim) {
            if line.starts_with('#') {
                section = line
                    .trim_matches(['#', ':', ' '])
                    .replace('’', "'")
                    .parse()
                    .ok();
            } else if let Some(section) = section.filter(|_| !line.is_empty()) {
                let items = document.sections.entry(section).or_default();
                let numbered = line
                    .split_once(". ")
                    .filter(|(number, _)| number.parse::<u32>().is_ok())
                    .map(|(_, item)| item);
                match (
                    ["- ", "* ", "+ "]
                        .iter()
                        .find_map(|bullet| line.strip_prefix(bullet))
                        .or(numbered),
                    items.last_mut(),
                ) {
                    (None, Some(last)) if continues => *last += &format!(" {line}"),
                    (item, _) => items.push(item.unwrap_or(line).trim().to_owned()),
                }
            }
            continues = !line.is_empty() && !line.starts_with('#');
        }
        document
    }

    pub fn items(&self, section: Section) -> &[String] {
        self.sections.get(&section).map_or(&[], Vec::as_slice)
    }

    pub fn render(&self) -> String {
        let fields = serde_json::json!(self.front)
            .as_object()
            .cloned()
            .unwrap_or_default();
        // JSON is YAML too. Quotes are left off where they are not needed.
        let bare = |text: &str| {
            text.chars()
                .all(|c| c.is_ascii_alphanumeric() || "/-_.".contains(c))
                && serde_json::from_str::<Value>(text).is_err()
                && !text.is_empty()
        };
        let front: String = fields
            .iter()
            .map(|(name, value)| {
                format!(
                    "{name}: {}\n",
                    value
                        .as_str()
                        .filter(|text| bare(text))
                        .map_or(value.to_string(), Into::into)
                )
            })
            .collect();
        format!("---\n{front}---\n\n# Handoff\n{}", self.body(|_| true))
    }

    pub fn body(&self, wanted: impl Fn(Section) -> bool) -> String {
        let sections = self
            .sections
            .iter()
            .filter(|(section, items)| wanted(**section) && !items.is_empty());
        sections
            .map(|(section, items)| format!("\n## {section}\n\n- {}\n", items.join("\n- ")))
            .collect()
    }
}

pub fn read_source(path: &Path) -> Result<String> {
    files::read_text(path).with_context(|| {
        format!(
            "cannot read {}; `sesslog handoff list` shows the stored handoffs",
            path.display()
        )
    })
}

impl Front {
    fn parse(front: &str) -> Self {
        let raw = |name: &str| {
            let value = front
                .lines()
                .find_map(|line| {
                    line.trim_start()
                        .strip_prefix(name)?
                        .trim_start()
                        .strip_prefix(':')
                })?
                .trim();
            Some(value).filter(|value| !matches!(*value, "" | "null" | "~" | "none"))
        };
        let text = |name| {
            raw(name).map(|value| {
                serde_json::from_str(value)
                    .unwrap_or_else(|_| value.trim_matches(['\'', '"']).to_owned())
            })
        };
        Self {
            format: text("format").and_then(|format: String| format.parse().ok()),
            session_id: text("session_id"),
            previous_handoff: text("previous_handoff").map(Into::into),
            created: text("created").and_then(|created: String| Time::from_rfc3339(&created)),
            repository: text("repository"),
            checkout: text("checkout").map(Into::into),
            branch: text("branch"),
            commit: text("commit"),
            dirty: raw("dirty").and_then(|dirty| serde_json::from_str(dirty).ok()),
            origin: text("origin").map(Into::into),
        }
    }
}
