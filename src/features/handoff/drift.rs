//! How the working tree has moved since a handoff was saved.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;

use super::document::FrontMatter;
use super::working_tree::{WorkingTree, content_hash};
use crate::util::git::Checkout;
use crate::util::{string_enum, text};

string_enum! {
    pub enum DriftKind {
        HeadMoved, FilesChanged, BranchMissing, OtherBranch, CheckoutMissing, Unknown
    }
}

#[derive(Debug, Serialize)]
pub struct Drift {
    pub kind: DriftKind,
    pub detail: String,
}

impl Drift {
    fn new(kind: DriftKind, detail: &str) -> Self {
        let detail = text::line(detail, 1000);
        Self { kind, detail }
    }
}

pub fn since(saved: &FrontMatter, cwd: &Path) -> Vec<Drift> {
    let mut drift = Vec::new();
    if let Some(gone) = saved.checkout.as_ref().filter(|folder| !folder.is_dir()) {
        let detail = format!("the checkout {} is gone", gone.display());
        drift.push(Drift::new(DriftKind::CheckoutMissing, &detail));
    }
    let Some(checkout) = checkout_to_compare(saved, cwd) else {
        let detail = "there is no git state to compare, so drift is unknown";
        drift.push(Drift::new(DriftKind::Unknown, detail));
        return drift;
    };
    let now = WorkingTree::at(&checkout.root);
    drift.extend(branch_drift(saved, &now, &checkout));

    let mut changed = BTreeSet::new();
    if now.commit != saved.commit {
        let saved_commit = saved.commit.as_ref();
        let committed = saved_commit.and_then(|commit| checkout.changed_since(commit));
        let mut detail = format!(
            "HEAD moved to {} from {}",
            short_commit(now.commit.as_deref()),
            short_commit(saved.commit.as_deref())
        );
        match committed {
            Some(files) => changed.extend(files),
            None => detail += ", which cannot be compared here",
        }
        drift.push(Drift::new(DriftKind::HeadMoved, &detail));
    }
    let (Some(before), Some(after)) = (&saved.dirty, now.dirty) else {
        let detail = "uncommitted files could not be compared";
        drift.push(Drift::new(DriftKind::Unknown, detail));
        return drift;
    };
    changed.extend(before.keys().cloned().chain(after.into_keys()));
    // A file that was only committed since has not changed.
    changed.retain(|file| {
        before
            .get(file)
            .is_none_or(|hash| *hash != content_hash(&checkout.root.join(file)))
    });
    if !changed.is_empty() {
        let count = text::count(changed.len(), "file");
        let detail = format!("{count} changed: {}", Vec::from_iter(changed).join(", "));
        drift.push(Drift::new(DriftKind::FilesChanged, &detail));
    }
    drift
}

/// The reader's checkout, if it is of the same repository or the saved one is gone. Otherwise the
/// saved one.
fn checkout_to_compare(saved: &FrontMatter, cwd: &Path) -> Option<Checkout> {
    if saved.commit.is_none() && saved.checkout.is_none() {
        return None;
    }
    let current = Checkout::find(cwd);
    let Some(saved_folder) = saved.checkout.as_deref().filter(|folder| folder.is_dir()) else {
        return current;
    };
    current
        .filter(|current| current.repository().to_str() == saved.repository.as_deref())
        .or_else(|| Checkout::find(saved_folder))
}

fn branch_drift(saved: &FrontMatter, now: &WorkingTree, checkout: &Checkout) -> Option<Drift> {
    let branch = saved.branch.as_ref()?;
    if now.branch.as_ref() == Some(branch) {
        return None;
    }
    let git_works = now.dirty.is_some();
    if git_works && !checkout.has_branch(branch) {
        let detail = format!("the branch {branch} is missing");
        return Some(Drift::new(DriftKind::BranchMissing, &detail));
    }
    let current = now.branch.as_deref().unwrap_or("no branch");
    let detail = format!("it was saved on {branch}, and {current} is checked out");
    Some(Drift::new(DriftKind::OtherBranch, &detail))
}

fn short_commit(commit: Option<&str>) -> &str {
    commit.map_or("no commit", |commit| text::head(commit, 12))
}
