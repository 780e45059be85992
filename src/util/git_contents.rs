//! What each file of a working tree holds, read without changing the repository.
//!
//! Git's index already has an id for each unchanged file, so only the others are read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::{os, process};

/// A larger file that is not in the index is known by its size and time, and is not read.
const LARGEST_READ: u64 = 16 << 20;
const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

/// Calls `visit` with the path and content id of each tracked file, and of each untracked one that
/// git does not ignore. A deleted file has no id. Files that are not `wanted` are never read.
pub fn read(
    root: &Path,
    deadline: Instant,
    wanted: &mut dyn FnMut(&str) -> bool,
    visit: &mut dyn FnMut(&str, Option<&str>),
) -> Result<()> {
    let git = Git::new(root, deadline)?;
    let flags = ["--stage", "--modified", "--others", "--exclude-standard"];
    let listing = git.run(&[&["ls-files", "-z", "-v"], &flags[..]].concat(), "")?;
    let entries: Option<Vec<_>> = listing.split_terminator('\0').map(Entry::parse).collect();
    let entries = entries.context("git's list of files is not understood")?;
    let doubted = entries.iter().filter(|entry| !entry.is_as_indexed());
    let doubted: BTreeMap<_, _> = doubted.map(|entry| (entry.path, entry)).collect();
    for entry in &entries {
        ensure!(Instant::now() < deadline, "timed out");
        if !doubted.contains_key(entry.path) && wanted(entry.path) {
            visit(entry.path, entry.id);
        }
    }

    let mut to_hash = BTreeSet::new();
    for (path, entry) in doubted {
        ensure!(Instant::now() < deadline, "timed out");
        if !wanted(path) {
            continue;
        }
        match entry.on_disk(root)? {
            Found::Nothing => visit(path, None),
            Found::Id(id) => visit(path, Some(&id)),
            Found::File => {
                to_hash.insert(path);
            }
            Found::Submodule => read(
                &root.join(path),
                deadline,
                &mut |inner| wanted(&format!("{path}/{inner}")),
                &mut |inner, id| visit(&format!("{path}/{inner}"), id),
            )?,
        }
    }
    if !to_hash.is_empty() {
        // Git converts line endings as `git add` will, so a commit changes no id.
        let input: String = to_hash.iter().map(|path| quoted_line(path)).collect();
        let ids = git.run(&["hash-object", "--stdin-paths"], &input)?;
        ensure!(ids.lines().count() == to_hash.len(), "git left out a file");
        for (path, id) in to_hash.iter().zip(ids.lines()) {
            visit(path, Some(id));
        }
    }
    Ok(())
}

/// A line of `git ls-files -v --stage`. A modified file has two.
struct Entry<'a> {
    tag: &'a str,
    mode: &'a str,
    /// The id of the file's content in the index. `None` if the file is untracked.
    id: Option<&'a str>,
    path: &'a str,
}

enum Found {
    Nothing,
    Id(String),
    File,
    Submodule,
}

impl<'a> Entry<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (tag, rest) = line.split_at_checked(2)?;
        let tag = tag.trim_end();
        if tag == "?" {
            return Some(Self {
                tag,
                mode: "",
                id: None,
                path: rest,
            });
        }
        let (fields, path) = rest.split_once('\t')?;
        let mut fields = fields.split(' ');
        Some(Self {
            tag,
            mode: fields.next()?,
            id: Some(fields.next()?),
            path,
        })
    }

    /// Any other tag marks a file that is changed, in conflict, or one that git does not watch.
    fn is_as_indexed(&self) -> bool {
        self.tag == "H" && !matches!(self.mode, LINK | SUBMODULE)
    }

    fn on_disk(&self, root: &Path) -> Result<Found> {
        let path = root.join(self.path);
        let indexed = || self.id.map_or(Found::Nothing, |id| Found::Id(id.into()));
        if os::is_stand_in(&path) {
            return Ok(indexed());
        }
        let Ok(found) = path.symlink_metadata() else {
            let is_garbled = self.path.contains(char::REPLACEMENT_CHARACTER);
            ensure!(!is_garbled, "a changed file's name is not UTF-8");
            let is_sparse = self.tag.eq_ignore_ascii_case("S");
            return Ok(if is_sparse { indexed() } else { Found::Nothing });
        };
        Ok(if found.is_symlink() {
            Found::Id(format!("link to {}", path.read_link()?.display()))
        } else if self.mode == SUBMODULE && path.join(".git").exists() {
            Found::Submodule
        } else if !found.is_file() {
            // Such as another worktree inside this one's folder.
            Found::Nothing
        } else if found.len() > LARGEST_READ {
            Found::Id(format!("{} {:?}", found.len(), found.modified()?))
        } else {
            Found::File
        })
    }
}

/// Runs git so that it writes nothing and starts no other program.
struct Git<'a> {
    root: &'a Path,
    deadline: Instant,
    settings: Vec<String>,
}

impl<'a> Git<'a> {
    fn new(root: &'a Path, deadline: Instant) -> Result<Self> {
        let mut git = Self {
            root,
            deadline,
            settings: vec!["core.fsmonitor=".into(), "core.safecrlf=false".into()],
        };
        // Git has no switch for all filters, so each is turned off by name.
        let keys = git.run(&["config", "--list", "--name-only", "-z"], "")?;
        for key in keys.split('\0').filter(|key| key.starts_with("filter.")) {
            ensure!(!key.contains('='), "a filter cannot be turned off");
            git.settings.push(format!("{key}="));
        }
        Ok(git)
    }

    fn run(&self, args: &[&str], input: &str) -> Result<String> {
        let mut git = Command::new("git");
        for setting in &self.settings {
            git.args(["-c", setting]);
        }
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_CONFIG"] {
            git.env_remove(variable);
        }
        git.args(args)
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_NO_LAZY_FETCH", "1")
            .current_dir(self.root);
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        process::run(&mut git, input, time_left)
    }
}

fn quoted_line(path: &str) -> String {
    let escaped = path.replace('\\', r"\\").replace('"', "\\\"");
    format!("\"{}\"\n", escaped.replace('\n', r"\n"))
}
