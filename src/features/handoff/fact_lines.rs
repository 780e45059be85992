//! How a handoff prints the facts.

use super::compose::{Composer, OVERFLOW_PREFIX, at_most};
use super::working_tree::WorkingTree;
use crate::util::text::{self, code};

const MAX_LISTED: usize = 50;

impl Composer<'_> {
    pub fn file_lines(&self) -> Vec<String> {
        let files = self.facts.files_changed.iter().map(|file| code(file, 200));
        at_most(MAX_LISTED, files)
    }

    pub fn side_effect_lines(&self) -> Vec<String> {
        let lines = self.facts.side_effects.iter().map(|effect| {
            let command = code(&effect.command, 200);
            format!("{}: {command} → {}", effect.kind, effect.outcome)
        });
        lines.collect()
    }

    pub fn check_lines(&self) -> Vec<String> {
        let lines = self.facts.checks.iter().rev().map(|check| {
            let mut line = format!("{} → {}", code(&check.command, 160), check.result);
            if check.stale {
                line += ", stale: files were edited afterwards";
            }
            line
        });
        at_most(MAX_LISTED, lines)
    }

    pub fn tree_lines(&self) -> Vec<String> {
        let WorkingTree {
            checkout: Some(checkout),
            branch,
            commit,
            dirty,
            ..
        } = self.tree
        else {
            return vec![
                "No git checkout was found, so branch, commit and uncommitted files are unknown."
                    .into(),
            ];
        };
        let named = |name: &str| code(&self.policy.mask(name), 200);
        let branch = branch.as_deref().map_or("a detached HEAD".into(), named);
        let commit = commit.as_ref().map_or("no commit".into(), |commit| {
            code(text::head(commit, 12), 12)
        });
        let dirty = match dirty {
            None => "Uncommitted files are unknown: git could not be run.".into(),
            Some(dirty) if dirty.is_empty() => "Nothing is uncommitted.".into(),
            Some(dirty) => {
                let mut names: Vec<_> = dirty.keys().take(MAX_LISTED).map(|f| named(f)).collect();
                if let more @ 1.. = self.tree.dirty_count.saturating_sub(MAX_LISTED) {
                    names.push(format!("{OVERFLOW_PREFIX}{more} more"));
                }
                format!("Uncommitted: {}", names.join(", "))
            }
        };
        vec![
            format!(
                "{branch} at {commit}, in {}",
                named(&checkout.to_string_lossy())
            ),
            dirty,
        ]
    }
}
