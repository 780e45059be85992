//! What a repository holds that no remote has. Each answer is `None` if git cannot say.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::Serialize;

use super::git::Checkout;

#[derive(Debug, Serialize)]
pub struct Commit {
    pub id: String,
    /// A branch that holds it, or `HEAD` if none does.
    pub branch: String,
    pub subject: String,
}

impl Checkout {
    /// The commits of HEAD and of every branch that no remote was last seen to have, newest first.
    pub fn unpushed(&self) -> Option<Vec<Commit>> {
        let log = self.run(&[
            "log",
            "--no-show-signature",
            "--format=%h %S %s",
            // There is no HEAD before the first commit.
            "--ignore-missing",
            "--branches",
            "HEAD",
            "--not",
            "--remotes",
            "--",
        ])?;
        let commit = |line: &str| {
            let mut parts = line.splitn(3, ' ').map(String::from);
            Some(Commit {
                id: parts.next()?,
                branch: parts.next()?,
                subject: parts.next().unwrap_or_default(),
            })
        };
        log.lines().map(commit).collect()
    }

    /// Each stash's name and description.
    pub fn stashes(&self) -> Option<Vec<String>> {
        let list = self.run(&["stash", "list", "--format=%gd %gs"])?;
        Some(list.lines().map(Into::into).collect())
    }

    pub fn remotes(&self) -> Option<Vec<String>> {
        Some(self.run(&["remote"])?.lines().map(Into::into).collect())
    }

    /// The ignored paths, from the top of the tree. A folder stands for all that is in it.
    pub fn ignored(&self) -> Option<HashSet<PathBuf>> {
        let status = self.status("--ignored=matching")?;
        let ignored = status.split('\0').filter_map(|row| row.strip_prefix("!! "));
        Some(ignored.map(Into::into).collect())
    }
}
