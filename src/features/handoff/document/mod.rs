//! The handoff file, format 1: front matter, then sections of one-line items.
//! It may have been edited by hand.

mod action_claims;
pub mod chain;
pub mod claims;
pub mod loaded;
pub mod notes;
pub mod storage;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use crate::privacy::{Exclusions, FieldMasker, Sensitive};
use crate::util::text;
use crate::util::time::Time;

pub const FORMAT: u64 = 1;

/// The sections, in the order of the file. Their names are part of the format.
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
    /// What someone wrote under headings of their own.
    #[strum(to_string = "Added by hand")]
    Added,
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
    WorkingTree,
    #[strum(to_string = "Record scanned")]
    Record,
}

impl Section {
    fn of_heading(line: &str) -> Option<Self> {
        let title = line.strip_prefix('#')?.trim_matches(['#', ':', ' ']);
        title.replace('’', "'").parse().ok()
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct FrontMatter {
    pub format: Option<u64>,
    pub session_id: Option<String>,
    #[serde(serialize_with = "crate::util::os::lossy_option")]
    pub previous_handoff: Option<PathBuf>,
    pub created: Option<Time>,
    pub repository: Option<String>,
    #[serde(serialize_with = "crate::util::os::lossy_option")]
    pub checkout: Option<PathBuf>,
    pub branch: Option<String>,
    pub commit: Option<String>,
    pub dirty: Option<BTreeMap<String, String>>,
    /// One hash of the uncommitted files that `dirty` has no room for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dirty_rest: Option<String>,
    /// In a copy, the stored handoff that it is a copy of.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(serialize_with = "crate::util::os::lossy_option")]
    pub origin: Option<PathBuf>,
}

#[derive(Debug, Clone, Default)]
pub struct Document {
    pub front_matter: FrontMatter,
    /// Items are Markdown that is already escaped.
    pub sections: BTreeMap<Section, Vec<String>>,
}

impl Document {
    /// Takes what it can. `validate` says what is missing.
    pub fn parse(source: &str) -> Self {
        let source = text::plain(source);
        let (front, body) = text::front_matter(&source);
        let mut document = Self {
            front_matter: FrontMatter::parse(front.unwrap_or("")),
            ..Self::default()
        };
        let mut section = None;
        let mut inside_item = false;
        for written in body.lines() {
            let line = written.trim();
            if let Some(known) = Section::of_heading(line) {
                section = Some(known);
                inside_item = false;
                continue;
            }
            if let Some(title) = written.strip_prefix("## ") {
                section = Some(Section::Added);
                let items = document.sections.entry(Section::Added).or_default();
                items.push(format!("{}:", title.trim().trim_end_matches(':')));
                inside_item = false;
                continue;
            }
            if let Some(section) = section.filter(|_| !line.is_empty()) {
                let items = document.sections.entry(section).or_default();
                match (strip_list_marker(line), items.last_mut()) {
                    (None, Some(last)) if inside_item => *last += &format!(" {line}"),
                    (item, _) => items.push(item.unwrap_or(line).trim().to_owned()),
                }
            }
            inside_item = !line.is_empty();
        }
        document
    }

    pub fn items(&self, section: Section) -> &[String] {
        self.sections.get(&section).map_or(&[], Vec::as_slice)
    }

    pub fn render(&self) -> String {
        let fields = serde_json::json!(self.front_matter);
        let fields = fields.as_object().into_iter().flatten();
        let front: String = fields
            .map(|(name, value)| format!("{name}: {}\n", yaml_value(value)))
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

impl Sensitive for Document {
    /// Paths and ids stay as they are, since the chain and the checkout are found by them.
    fn mask(&mut self, masker: &FieldMasker) {
        masker.whole(self.sections.values_mut().flatten());
        masker.whole(&mut self.front_matter.branch);
        if let Some(dirty) = &mut self.front_matter.dirty {
            let mut files = Vec::from_iter(std::mem::take(dirty));
            masker.whole(files.iter_mut().map(|(name, _)| name));
            dirty.extend(files);
        }
    }

    /// The user asked for a handoff, so it is stored whole.
    fn drop_content(&mut self) {}

    fn is_excluded(&self, exclusions: &Exclusions) -> bool {
        let front = &self.front_matter;
        let checkout = front.checkout.as_deref().and_then(Path::to_str);
        let mut folders = front.repository.as_deref().into_iter().chain(checkout);
        folders.any(|folder| exclusions.covers(folder))
    }
}

/// The text after a bullet or a number, if the line starts a list item.
fn strip_list_marker(line: &str) -> Option<&str> {
    let (marker, item) = line.split_once(' ')?;
    let is_bullet = matches!(marker, "-" | "*" | "+");
    let is_number = marker
        .strip_suffix('.')
        .is_some_and(|number| number.parse::<u32>().is_ok());
    (is_bullet || is_number).then_some(item)
}

/// JSON is YAML too. Quotes are left off where they are not needed.
fn yaml_value(value: &Value) -> String {
    let needs_no_quotes = |text: &str| {
        !text.is_empty()
            && text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "/-_.".contains(c))
            && serde_json::from_str::<Value>(text).is_err()
    };
    match value.as_str() {
        Some(text) if needs_no_quotes(text) => text.to_owned(),
        _ => value.to_string(),
    }
}

impl FrontMatter {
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
            dirty_rest: text("dirty_rest"),
            origin: text("origin").map(Into::into),
        }
    }
}
