//! A recorded change to files, and which trees it matters to.

use std::path::{Path, PathBuf};

use super::Step;
use crate::config::Settings;
use crate::facts::files;

pub struct Edit {
    pub step: Step,
    pub kind: EditKind,
    /// The files that it changed. Empty if the command does not name them.
    pub files: Vec<PathBuf>,
    /// Where its command ran.
    pub(super) folder: PathBuf,
    /// The tree that it was in, as far as the trees were known then.
    pub tree: Option<PathBuf>,
    /// It was in a turn that was rewound, which may or may not have put the files back.
    pub is_rewound: bool,
    /// The event that cancelled it: the pop of a stash, or the removal of a file that it made.
    pub(super) cancelled_at: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum EditKind {
    Write,
    Removal,
    /// A change to installed packages, which no fingerprint covers.
    Install,
    /// A command that changes files only if it finds something to fix.
    Possible,
}

impl Edit {
    pub fn stands_at(&self, index: usize) -> bool {
        self.cancelled_at.is_none_or(|cancelled| cancelled >= index)
    }

    /// Whether it can change what checks show in a tree.
    pub fn affects(&self, tree: &Path, settings: &Settings) -> bool {
        if self.files.is_empty() {
            return self.is_in(&self.folder, tree);
        }
        self.files_that_matter(tree, settings).next().is_some()
    }

    /// Its files that are in the tree and can matter to a check, spelt from the tree's top.
    pub fn files_that_matter<'e>(
        &'e self,
        tree: &Path,
        settings: &Settings,
    ) -> impl DoubleEndedIterator<Item = &'e str> {
        let inside = self.files.iter().filter(move |file| self.is_in(file, tree));
        inside
            .filter_map(move |file| file.strip_prefix(tree).ok()?.to_str())
            .filter(move |file| files::matters(file, settings))
    }

    /// A worktree may lie inside another tree's folder, and is no part of it.
    fn is_in(&self, path: &Path, tree: &Path) -> bool {
        let in_nested_tree =
            |own: &PathBuf| own != tree && own.starts_with(tree) && path.starts_with(own);
        path.starts_with(tree) && !self.tree.as_ref().is_some_and(in_nested_tree)
    }
}
