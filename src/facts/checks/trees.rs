//! Telling working trees apart by their paths alone, since the folders may be gone.

use std::path::{Path, PathBuf};

use crate::hosts;
use crate::model::Context;
use crate::shell::path::{self, is_too_wide, normalise};

/// The top folders of the working trees that a session is known to have used.
pub struct Trees {
    project: PathBuf,
    others: Vec<PathBuf>,
}

impl Trees {
    pub fn new(context: &Context) -> Self {
        let cwd = normalise(context.cwd.as_deref().unwrap_or(""));
        let repository = context.repository.as_deref().map(normalise);
        let project = worktree_around(&cwd).or(repository.filter(|top| cwd.starts_with(top)));
        Self {
            project: project.unwrap_or(cwd),
            others: Vec::new(),
        }
    }

    /// Notes a folder that is known to be the top of a tree.
    pub fn add(&mut self, top: PathBuf) {
        if self.project.starts_with(&top) {
            self.project = top;
        } else if !self.others.contains(&top) {
            self.others.push(top);
        }
    }

    /// The top of the innermost known tree that holds a path.
    pub fn around(&self, path: &Path) -> Option<PathBuf> {
        let known = self.others.iter().chain([&self.project]);
        let holding = known.filter(|top| path.starts_with(top)).cloned();
        holding
            .chain(worktree_around(path))
            .max_by_key(|top| top.as_os_str().len())
    }

    /// The tree in which a check ran. A folder outside all known trees is the top of a new one.
    pub fn of_check(&mut self, folder: &Path) -> PathBuf {
        if let Some(top) = self.around(folder) {
            return top;
        }
        // A session may start in one package of a larger project.
        if self.project.starts_with(folder) && !is_too_wide(folder) {
            self.project = folder.to_owned();
        } else if !is_too_wide(folder) {
            self.others.push(folder.to_owned());
        }
        folder.to_owned()
    }

    /// Whether the work that a claim is about could be in this tree.
    pub fn can_hold_work(&self, top: &Path) -> bool {
        top == self.project || !path::is_scratch(&top.to_string_lossy())
    }
}

/// A worktree in one of the places where hosts and people usually put them.
pub fn worktree_around(path: &Path) -> Option<PathBuf> {
    let text = path.to_str().filter(|text| text.contains("worktrees/"))?;
    if let Some(top) = hosts::worktree_around(text) {
        return Some(top.into());
    }
    let is_top = |folder: &&Path| folder.parent().is_some_and(|up| up.ends_with(".worktrees"));
    path.ancestors().find(is_top).map(Into::into)
}
