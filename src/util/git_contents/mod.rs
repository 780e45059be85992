//! What each file of a working tree or a commit holds, read without changing the repository.
//!
//! A file is known by the id that git would give it, so a working tree and a commit can be compared.
//! Git's index already has that id for each unchanged file, so only the others are read.

mod commit;
mod git;
mod ids;
mod status;
mod working_tree;

use std::collections::HashMap;

pub use commit::Commits;
pub use ids::KnownIds;
pub use working_tree::read;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mode {
    Plain,
    Executable,
    Link,
    /// One that is not checked out. The files of any other are listed in its place.
    Submodule,
}

impl Mode {
    fn parse(octal: &str) -> Option<Self> {
        match octal {
            "100644" | "100664" => Some(Self::Plain),
            "100755" => Some(Self::Executable),
            "120000" => Some(Self::Link),
            "160000" => Some(Self::Submodule),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Content {
    pub mode: Mode,
    pub id: String,
}

impl Content {
    fn parse(mode: &str, id: &str) -> Option<Self> {
        Some(Self {
            mode: Mode::parse(mode)?,
            id: id.to_owned(),
        })
    }
}

pub struct File {
    pub path: String,
    /// `None` if it was deleted.
    pub content: Option<Content>,
    pub is_tracked: bool,
    /// Whether it differs from HEAD.
    pub is_uncommitted: bool,
}

#[derive(Default)]
pub struct Listing {
    pub files: Vec<File>,
    /// The top-most paths whose contents git does not list: ignored ones and other repositories.
    /// A folder's ends in a slash.
    pub unlisted: Vec<String>,
    pub head: Option<String>,
    /// A submodule is at another commit than HEAD names, so `is_uncommitted` is not the whole truth.
    pub has_moved_submodule: bool,
    /// For the index's id of each unchanged file that a filter cleaned, the id of its own bytes.
    unfiltered: HashMap<String, String>,
}

impl Listing {
    fn add_submodule(&mut self, path: &str, inner: Self) {
        let inside = |inner: &str| format!("{path}/{inner}");
        let files = inner.files.into_iter().map(|file| File {
            path: inside(&file.path),
            ..file
        });
        self.files.extend(files);
        (self.unlisted).extend(inner.unlisted.iter().map(|path| inside(path)));
        self.has_moved_submodule |= inner.has_moved_submodule;
    }
}
