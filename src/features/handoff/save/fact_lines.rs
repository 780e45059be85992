//! How a handoff prints the facts.

use super::compose::{Composer, OVERFLOW_PREFIX, at_most};
use crate::facts::commits::PullRequest;
use crate::features::handoff::observed::side_effects::{CommitName, SideEffectCall};
use crate::features::handoff::working_tree::WorkingTree;
use crate::util::text::{self, code};

const MAX_LISTED: usize = 50;

impl Composer<'_> {
    pub fn file_lines(&self) -> Vec<String> {
        let files = self
            .observed
            .files_changed
            .iter()
            .map(|file| code(file, 200));
        at_most(MAX_LISTED, files)
    }

    pub fn side_effect_lines(&self) -> Vec<String> {
        self.observed
            .side_effects
            .iter()
            .map(side_effect_line)
            .collect()
    }

    pub fn check_lines(&self) -> Vec<String> {
        let lines = self.observed.checks.iter().rev().map(|check| {
            let hooks = if check.hooks { "the hooks of " } else { "" };
            let mut line = format!("{hooks}{} → {}", code(&check.command, 1000), check.result);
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

fn side_effect_line(effect: &SideEffectCall) -> String {
    let commit = effect.commit.as_ref().and_then(commit_name);
    let named = commit.or_else(|| effect.pull_request.as_ref().and_then(pull_request_name));
    let what = named.unwrap_or_else(|| format!("{}: {}", effect.kind, code(&effect.command, 240)));
    format!("{what} → {}", effect.outcome)
}

fn commit_name(commit: &CommitName) -> Option<String> {
    let id = commit.id.iter().map(|id| text::head(id, 12).to_owned());
    let subject = commit.subject.iter().map(|subject| code(subject, 200));
    let mut parts: Vec<_> = id.chain(subject).collect();
    if parts.is_empty() {
        return None;
    }
    parts.extend(
        commit
            .folder
            .iter()
            .map(|folder| format!("in {}", code(folder, 200))),
    );
    if commit.amends {
        parts.push("(amends the commit before it)".into());
    }
    Some(format!("commit: {}", parts.join(" ")))
}

fn pull_request_name(request: &PullRequest) -> Option<String> {
    let number = request.number.iter().map(|number| format!("#{number}"));
    let texts = request.title.iter().chain(&request.url);
    let parts: Vec<_> = number.chain(texts.map(|text| code(text, 200))).collect();
    (!parts.is_empty()).then(|| format!("pull request: {} {}", request.action, parts.join(" ")))
}
