//! How the working tree has moved since a handoff was saved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;

use crate::features::handoff::document::FrontMatter;
use crate::features::handoff::working_tree::{
    MAX_DIRTY_FILES, UNKNOWN, combined_hash, content_hash, uncommitted,
};
use crate::privacy::Policy;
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

pub fn since(saved: &FrontMatter, cwd: &Path, policy: &Policy) -> Vec<Drift> {
    let mut drift = compare(saved, cwd, policy);
    for found in &mut drift {
        found.detail = policy.mask(&found.detail);
    }
    drift
}

fn compare(saved: &FrontMatter, cwd: &Path, policy: &Policy) -> Vec<Drift> {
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
    let now = checkout.head();
    let dirty = uncommitted(&checkout, policy);
    let branch = now.branch.as_deref();
    if branch.map(|name| policy.mask(name)) != saved.branch && branch != saved.branch.as_deref() {
        drift.extend(branch_drift(
            saved,
            branch,
            dirty.as_ref().map(|_| &checkout),
        ));
    }

    let mut committed_files = Vec::new();
    if now.commit != saved.commit {
        let saved_commit = saved.commit.as_ref();
        let committed = saved_commit.and_then(|commit| checkout.changed_since(commit));
        let mut detail = format!(
            "HEAD moved to {} from {}",
            short_commit(now.commit.as_deref()),
            short_commit(saved.commit.as_deref())
        );
        match committed {
            Some(files) => committed_files = files,
            None => detail += ", which cannot be compared here",
        }
        drift.push(Drift::new(DriftKind::HeadMoved, &detail));
    }
    let (Some(before), Some(mut after)) = (&saved.dirty, dirty) else {
        let detail = "uncommitted files could not be compared";
        drift.push(Drift::new(DriftKind::Unknown, detail));
        return drift;
    };
    // A full list without `dirty_rest` may have been cut short too.
    if saved.dirty_rest.is_some() || before.len() >= MAX_DIRTY_FILES {
        let (listed, rest): (BTreeMap<_, _>, BTreeMap<_, _>) = after
            .into_iter()
            .partition(|(file, _)| before.contains_key(&policy.mask(file)));
        after = listed;
        drift.extend(unlisted_drift(saved, &combined_hash(rest.iter())));
    }
    let files = after.into_keys().chain(committed_files).collect();
    drift.extend(file_drift(before, files, &checkout.root, policy));
    drift
}

/// Compares the files that were uncommitted `before`, and `files`, which may have changed since.
/// A file that was only committed has not changed.
fn file_drift(
    before: &BTreeMap<String, String>,
    mut files: BTreeSet<String>,
    root: &Path,
    policy: &Policy,
) -> Vec<Drift> {
    let masked: BTreeSet<_> = files.iter().map(|file| policy.mask(file)).collect();
    files.extend(
        before
            .keys()
            .filter(|file| !masked.contains(*file))
            .cloned(),
    );
    let mut changed = Vec::new();
    let mut unknown = Vec::new();
    for file in files {
        let path = root.join(&file);
        if policy.exclusions().covers(&path.to_string_lossy()) {
            continue;
        }
        let name = policy.mask(&file);
        let Some(saved) = before.get(&file).or(before.get(&name)) else {
            changed.push(name);
            continue;
        };
        let hash = content_hash(&path, policy);
        if hash == UNKNOWN || saved == UNKNOWN {
            unknown.push(name);
        } else if hash != *saved {
            changed.push(name);
        }
    }
    let mut drift = Vec::new();
    for (kind, outcome, names) in [
        (DriftKind::FilesChanged, "changed", changed),
        (DriftKind::Unknown, "could not be compared", unknown),
    ] {
        if !names.is_empty() {
            let count = text::count(names.len(), "file");
            let detail = format!("{count} {outcome}: {}", names.join(", "));
            drift.push(Drift::new(kind, &detail));
        }
    }
    drift
}

fn unlisted_drift(saved: &FrontMatter, hash: &str) -> Option<Drift> {
    let before = saved.dirty_rest.as_deref().unwrap_or(UNKNOWN);
    let (kind, outcome) = if before == UNKNOWN || hash == UNKNOWN {
        (DriftKind::Unknown, "could not be compared")
    } else if before != hash {
        (DriftKind::FilesChanged, "have changed")
    } else {
        return None;
    };
    let detail = format!("the uncommitted files past the first {MAX_DIRTY_FILES} {outcome}");
    Some(Drift::new(kind, &detail))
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

/// `checkout` is `None` if git cannot be run.
fn branch_drift(
    saved: &FrontMatter,
    current: Option<&str>,
    checkout: Option<&Checkout>,
) -> Option<Drift> {
    let branch = saved.branch.as_ref()?;
    if checkout.is_some_and(|checkout| !checkout.has_branch(branch)) {
        let detail = format!("the branch {branch} is missing");
        return Some(Drift::new(DriftKind::BranchMissing, &detail));
    }
    let current = current.unwrap_or("no branch");
    let detail = format!("it was saved on {branch}, and {current} is checked out");
    Some(Drift::new(DriftKind::OtherBranch, &detail))
}

fn short_commit(commit: Option<&str>) -> &str {
    commit.map_or("no commit", |commit| text::head(commit, 12))
}
