//! The files of a commit.

use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};

use super::git::Git;
use super::{Content, File, KnownIds, Listing, Mode, working_tree};

/// Lists any number of one repository's commits, each with one run of git.
pub struct Commits<'a> {
    git: Git<'a>,
    unfiltered: HashMap<String, String>,
}

impl<'a> Commits<'a> {
    pub fn open(root: &'a Path, deadline: Instant) -> Result<Self> {
        let git = Git::open(root, deadline)?;
        // A filtered file is known by its own bytes, which only the working tree has.
        let mut unfiltered = HashMap::new();
        if git.config.has_unknown_filter() {
            let known = &mut KnownIds::default();
            unfiltered = working_tree::read(root, deadline, known, &mut |_| true)?.unfiltered;
        }
        Ok(Self { git, unfiltered })
    }

    pub fn list(&self, revision: &str) -> Result<Listing> {
        let args = ["ls-tree", "-r", "-z", "--end-of-options", revision];
        let mut listing = Listing::default();
        for row in self.git.run(&args, "")?.split_terminator('\0') {
            let (path, mut content) = parse(row).context("git's tree is not understood")?;
            if content.mode == Mode::Submodule {
                let inner = self.git.root.join(path);
                if inner.join(".git").exists() {
                    let inner = Commits::open(&inner, self.git.deadline)?.list(&content.id)?;
                    listing.add_submodule(path, inner);
                    continue;
                }
            }
            if let Some(id) = self.unfiltered.get(&content.id) {
                content.id.clone_from(id);
            }
            listing.files.push(File {
                path: path.into(),
                content: Some(content),
                is_tracked: true,
                is_uncommitted: false,
            });
        }
        Ok(listing)
    }
}

fn parse(row: &str) -> Option<(&str, Content)> {
    let (fields, path) = row.split_once('\t')?;
    let mut fields = fields.split(' ');
    Some((path, Content::parse(fields.next()?, fields.nth(1)?)?))
}
