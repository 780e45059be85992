//! Reading a handoff file through the privacy policy. All that shows a handoff starts here.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result};

use super::{Document, Section};
use crate::privacy::masker::MASK;
use crate::privacy::{Exclusions, FieldMasker, Masked, Policy, Sensitive};
use crate::util::{files, text};

#[derive(Debug)]
pub struct LoadedHandoff {
    /// The whole file, including any text that the parser does not know.
    pub source: String,
    pub document: Document,
    /// The first line of the file that holds a secret, counted from 1.
    pub secret_line: Option<usize>,
}

impl LoadedHandoff {
    pub fn read(policy: &Policy, path: &Path) -> Result<Masked<Self>> {
        policy.require_content()?;
        let shown = path.display();
        let source = files::read_text(path).with_context(|| {
            format!("cannot read {shown}; `sesslog handoff list` shows the stored handoffs")
        })?;
        let mut handoff = Self {
            document: Document::parse(&source),
            secret_line: first_secret_line(policy, &source),
            source,
        };
        handoff.leave_out(policy.exclusions());
        policy.load(handoff).with_context(|| {
            format!("{shown} is from an excluded folder; see `exclude` in the settings")
        })
    }

    /// Removes the recorded facts that name a folder which has been excluded since. The user's
    /// words and the model's notes stay, since one may be a rule to keep out of that folder.
    fn leave_out(&mut self, exclusions: &Exclusions) {
        let folder = self.document.front_matter.repository.clone();
        let is_excluded = |line: &str| exclusions.named_in(line, folder.as_deref());
        let mut removed = HashSet::new();
        for section in [
            Section::SideEffects,
            Section::Checks,
            Section::Files,
            Section::WorkingTree,
        ] {
            if let Some(items) = self.document.sections.get_mut(&section) {
                removed.extend(items.extract_if(.., |item| is_excluded(item)));
            }
        }
        let is_removed = |line: &str| match line.strip_prefix("- ") {
            Some(item) => removed.contains(item.trim()),
            None => line.starts_with("dirty:") && is_excluded(line),
        };
        let lines = self.source.split_inclusive('\n');
        self.source = lines.filter(|line| !is_removed(line)).collect();
    }
}

impl Sensitive for LoadedHandoff {
    /// The parsed front matter stays as it is, since it must still match git and the chain.
    fn mask(&mut self, masker: &FieldMasker) {
        masker.whole([&mut self.source]);
        masker.whole(self.document.sections.values_mut().flatten());
    }

    /// The user asked for a handoff, so it stays whole.
    fn drop_content(&mut self) {}

    fn is_excluded(&self, exclusions: &Exclusions) -> bool {
        self.document.is_excluded(exclusions)
    }
}

fn first_secret_line(policy: &Policy, source: &str) -> Option<usize> {
    // The `dirty` lines hold content hashes, which can look like keys.
    let holds_secret = |line: &str| {
        !text::starts_with_any(line, &["dirty:", "dirty_rest:"])
            && !line.contains(MASK)
            && policy.mask(line) != line
    };
    let index = text::plain(source).lines().position(holds_secret)?;
    Some(index + 1)
}
