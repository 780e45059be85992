//! Reading a handoff file through the privacy policy. All that shows a handoff starts here.

use std::path::Path;

use anyhow::{Context, Result};

use super::document::Document;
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
        let shown = path.display();
        let source = files::read_text(path).with_context(|| {
            format!("cannot read {shown}; `sesslog handoff list` shows the stored handoffs")
        })?;
        let handoff = Self {
            document: Document::parse(&source),
            secret_line: first_secret_line(policy, &source),
            source,
        };
        policy.load(handoff).with_context(|| {
            format!("{shown} is from an excluded folder; see `exclude` in the settings")
        })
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
    // The `dirty` line holds content hashes, which can look like keys.
    let holds_secret = |line: &str| {
        !line.starts_with("dirty:") && !line.contains(MASK) && policy.mask(line) != line
    };
    let index = text::plain(source).lines().position(holds_secret)?;
    Some(index + 1)
}
