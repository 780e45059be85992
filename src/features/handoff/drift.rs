//! How the working tree has moved since a handoff was saved.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;

use super::document::Front;
use super::facts::Tree;
use crate::util::git::Checkout;
use crate::util::string_enum;
use crate::util::text;

string_enum! {
    pub enum DriftKind { HeadMoved, FilesChanged, BranchMissing, OtherBranch, CheckoutMissing, Unknown }
}

#[derive(Debug, Serialize)]
pub struct Drift {
    pub kind: DriftKind,
    pub detail: String,
}

/// Compares with the checkout that the reader is in, if it is of the same repository or the saved one is gone.
pub fn since(front: &Front, here: &Path) -> Vec<Drift> {
    let mut drift = Vec::new();
    let mut note = |kind, detail: String| {
        drift.push(Drift {
            kind,
            detail: text::line(&detail, 1000),
        })
    };
    let saved = front
        .checkout
        .as_deref()
        .filter(|checkout| checkout.is_dir());
    if let (Some(checkout), None) = (&front.checkout, saved) {
        note(
            DriftKind::CheckoutMissing,
            format!("the checkout {} is gone", checkout.display()),
        );
    }
    let same_repository = |checkout: &Checkout| {
        saved.is_none() || checkout.repository().to_str() == front.repository.as_deref()
    };
    let checkout = Checkout::find(here)
        .filter(same_repository)
        .or_else(|| Checkout::find(saved?));
    let Some(checkout) = checkout.filter(|_| front.commit.is_some() || front.checkout.is_some())
    else {
        note(
            DriftKind::Unknown,
            "there is no git state to compare, so drift is unknown".into(),
        );
        return drift;
    };
    let now = Tree::at(&checkout.root);
    match &front.branch {
        Some(branch) if now.branch.as_ref() == Some(branch) => {}
        Some(branch) if now.dirty.is_some() && !checkout.has_branch(branch) => note(
            DriftKind::BranchMissing,
            format!("the branch {branch} is missing"),
        ),
        Some(branch) => note(
            DriftKind::OtherBranch,
            format!(
                "it was saved on {branch}, and {} is checked out",
                now.branch.as_deref().unwrap_or("no branch")
            ),
        ),
        None => {}
    }
    let mut touched = BTreeSet::new();
    if now.commit != front.commit {
        let short = |commit: &Option<String>| {
            commit
                .as_deref()
                .map_or("no commit", |commit| text::head(commit, 12))
                .to_owned()
        };
        let changed = front
            .commit
            .as_ref()
            .and_then(|commit| checkout.changed_since(commit));
        let lost = if changed.is_none() {
            ", which cannot be compared here"
        } else {
            ""
        };
        note(
            DriftKind::HeadMoved,
            format!(
                "HEAD moved to {} from {}{lost}",
                short(&now.commit),
                short(&front.commit)
            ),
        );
        touched.extend(changed.into_iter().flatten());
    }
    let (Some(before), Some(after)) = (&front.dirty, now.dirty) else {
        note(
            DriftKind::Unknown,
            "uncommitted files could not be compared".into(),
        );
        return drift;
    };
    touched.extend(before.keys().cloned().chain(after.into_keys()));
    // A file that was only committed since has not changed.
    touched.retain(|file| {
        before
            .get(file)
            .is_none_or(|hash| *hash != Tree::hash(&checkout.root.join(file)))
    });
    if !touched.is_empty() {
        note(
            DriftKind::FilesChanged,
            format!(
                "{} changed: {}",
                text::count(touched.len(), "file"),
                Vec::from_iter(touched).join(", ")
            ),
        );
    }
    drift
}
