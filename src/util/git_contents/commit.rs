//! The files of a commit.

use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use super::git::Git;
use super::{Content, File, KnownIds, Listing, Mode, working_tree};

/// Lists any number of one repository's commits, or how they differ.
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
            let (path, content) = parse(row).context("git's tree is not understood")?;
            if content.mode == Mode::Submodule {
                let inner = self.git.root.join(path);
                if inner.join(".git").exists() {
                    let inner = Commits::open(&inner, self.git.deadline)?.list(&content.id)?;
                    listing.add_submodule(path, inner);
                    continue;
                }
            }
            listing.files.push(self.file(path, Some(content)));
        }
        Ok(listing)
    }

    /// For each commit, its files that differ from those of the one before it in the list. `None` if
    /// a submodule does. All are given by their whole ids.
    pub fn changes(&self, commits: &[&str]) -> Result<Vec<Option<Listing>>> {
        let args = "diff-tree --stdin --always -r -z --raw --no-abbrev --no-renames \
                    --ignore-submodules=none";
        let pairs = commits.iter().zip(commits.iter().take(1).chain(commits));
        let pairs = String::from_iter(pairs.map(|(id, before)| format!("{id} {before}\n")));
        let output = self.git.run(&Vec::from_iter(args.split(' ')), &pairs)?;
        let mut all: Vec<Option<Listing>> = Vec::new();
        let mut fields = output.split_terminator('\0');
        while let Some(field) = fields.next() {
            // Each commit's id comes before its rows.
            let Some(row) = field.strip_prefix(':') else {
                all.push(Some(Listing::default()));
                continue;
            };
            let row = Vec::from_iter(row.split(' '));
            let (&[old_mode, mode, _, id, _], Some(path), Some(changes)) =
                (&row[..], fields.next(), all.last_mut())
            else {
                bail!("git's list of changes is not understood");
            };
            changes.take_if(|_| {
                [old_mode, mode]
                    .map(Mode::parse)
                    .contains(&Some(Mode::Submodule))
            });
            if let Some(changes) = changes {
                changes
                    .files
                    .push(self.file(path, Content::parse(mode, id)));
            }
        }
        ensure!(all.len() == commits.len(), "git passed over a commit");
        Ok(all)
    }

    fn file(&self, path: &str, mut content: Option<Content>) -> File {
        if let Some(content) = &mut content
            && let Some(id) = self.unfiltered.get(&content.id)
        {
            content.id.clone_from(id);
        }
        File {
            path: path.into(),
            content,
            is_tracked: true,
            is_uncommitted: false,
        }
    }
}

fn parse(row: &str) -> Option<(&str, Content)> {
    let (fields, path) = row.split_once('\t')?;
    let mut fields = fields.split(' ');
    Some((path, Content::parse(fields.next()?, fields.nth(1)?)?))
}
