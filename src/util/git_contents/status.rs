//! How a working tree differs from its index and from HEAD, as `git status` says.

use std::collections::HashMap;

use anyhow::{Context, Result};

use super::Content;
use super::git::Git;

#[derive(Default)]
pub struct Status {
    pub head: Option<String>,
    pub changed: HashMap<String, Change>,
    pub untracked: Vec<String>,
    /// Ignored paths, and repositories inside this one.
    pub unlisted: Vec<String>,
}

pub struct Change {
    pub in_head: Option<Content>,
    pub differs_from_index: bool,
}

impl Status {
    pub fn read(git: &Git) -> Result<Self> {
        let args = [
            "status",
            "--porcelain=v2",
            "-z",
            "--branch",
            "--no-ahead-behind",
            "--no-renames",
            "--untracked-files=all",
            "--ignored=matching",
            // Git would run a submodule's own filters to look inside it.
            "--ignore-submodules=dirty",
        ];
        let mut status = Self::default();
        for row in git.run(&args, "")?.split_terminator('\0') {
            status.add(row).context("git's status is not understood")?;
        }
        Ok(status)
    }

    fn add(&mut self, row: &str) -> Option<()> {
        match row.split_once(' ')? {
            ("#", header) => {
                if let Some(id) = header.strip_prefix("branch.oid ") {
                    self.head = (id != "(initial)").then(|| id.to_owned());
                }
            }
            ("!", path) => self.unlisted.push(path.into()),
            ("?", path) if path.ends_with('/') => self.unlisted.push(path.into()),
            ("?", path) => self.untracked.push(path.into()),
            ("1", rest) => {
                let [letters, _, mode, _, _, id, _, path] = fields(rest)?;
                self.add_change(path, Content::parse(mode, id), !letters.ends_with('.'));
            }
            // In a conflict, the second stage is HEAD's.
            ("u", rest) => {
                let [_, _, _, mode, _, _, _, id, _, path] = fields(rest)?;
                self.add_change(path, Content::parse(mode, id), true);
            }
            _ => return None,
        }
        Some(())
    }

    fn add_change(&mut self, path: &str, in_head: Option<Content>, differs_from_index: bool) {
        let change = Change {
            in_head,
            differs_from_index,
        };
        self.changed.insert(path.into(), change);
    }
}

fn fields<const N: usize>(row: &str) -> Option<[&str; N]> {
    Vec::from_iter(row.splitn(N, ' ')).try_into().ok()
}
