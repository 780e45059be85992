//! Which repository a recorded path was in. Its working tree may be gone by now.

use std::path::{Path, PathBuf};

use super::checks::worktree_around;
use crate::shell::path::normalise;
use crate::timeline::{Session, repository_of};
use crate::util::git::Checkout;
use crate::util::real_path;

/// A path, in a form that is the same from every worktree.
#[derive(PartialEq)]
pub struct RepositoryPath {
    pub repository: PathBuf,
    inside: PathBuf,
}

impl RepositoryPath {
    pub fn of(path: &Path) -> Option<Self> {
        let path = resolved(path);
        let checkout = Checkout::find(&path).map(|checkout| checkout.root);
        let top = checkout.into_iter().chain(worktree_around(&path)).max()?;
        Self::below(&top, &repository_of(&top.to_string_lossy()), &path)
    }

    /// Like [`RepositoryPath::of`], but the session's own repository stands in for that of a working
    /// `tree` which is gone.
    pub fn recorded(path: &Path, tree: Option<&Path>, session: &Session) -> Option<Self> {
        let by_session = || {
            let (tree, repository) = (tree?, session.repository()?);
            let is_lost = !tree.exists() && Checkout::find(tree).is_none();
            let is_here = Path::new(&repository).exists();
            Self::below(tree, &repository, path).filter(|_| is_lost && is_here)
        };
        by_session().or_else(|| Self::of(path))
    }

    fn below(top: &Path, repository: &str, path: &Path) -> Option<Self> {
        Some(Self {
            repository: resolved(Path::new(repository)),
            inside: path.strip_prefix(top).ok()?.into(),
        })
    }

    /// Where it is in the main checkout.
    pub fn path(&self) -> PathBuf {
        self.repository.join(&self.inside)
    }
}

/// The path with links followed, as far as it still exists.
pub fn resolved(path: &Path) -> PathBuf {
    normalise(&real_path::as_far_as_it_exists(path).to_string_lossy())
}
