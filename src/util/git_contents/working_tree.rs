//! The files of a working tree.

use std::collections::{HashMap, HashSet};
use std::fs::Metadata;
use std::path::Path;
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};

use super::git::Git;
use super::ids::{self, Filter, KnownIds, OnDisk};
use super::status::Status;
use super::{Content, File, Listing, Mode};
use crate::util::os;

/// Lists each tracked file, and each untracked one that git does not ignore. Files that are not
/// `wanted` are left out, and never read.
pub fn read(
    root: &Path,
    deadline: Instant,
    known: &mut KnownIds,
    wanted: &mut dyn FnMut(&str) -> bool,
) -> Result<Listing> {
    // The status is the slow part, so the index is read meanwhile.
    let (mut entries, (git, status)) = thread::scope(|scope| {
        let status = thread::Builder::new().spawn_scoped(scope, || {
            let git = Git::open(root, deadline)?;
            let status = Status::read(&git)?;
            anyhow::Ok((git, status))
        })?;
        let entries = read_index(&Git::unconfigured(root, deadline), wanted);
        let status = status.join().map_err(|_| anyhow!("no status"))?;
        anyhow::Ok((entries?, status?))
    })?;
    add_status(&mut entries, &status, wanted);

    let all_may_differ = git.config.has_unknown_filter();
    let asked = entries
        .iter()
        .filter(|entry| entry.is_doubted || all_may_differ);
    let filters = ids::filters(&git, &Vec::from_iter(asked.map(|entry| &*entry.path)))?;
    let mut reader = Reader {
        git,
        filters,
        listing: Listing {
            unlisted: status.unlisted.clone(),
            head: status.head.clone(),
            ..Listing::default()
        },
    };
    let mut doubted = Vec::new();
    for entry in entries {
        if entry.is_doubted || reader.has_unknown_filter(&entry) {
            doubted.push(entry);
        } else {
            let content = entry.indexed.clone();
            reader.add(entry, content, &status);
        }
    }

    let (submodules, doubted): (Vec<_>, _) = doubted.into_iter().partition(|entry| {
        entry.mode() == Some(Mode::Submodule) && root.join(&entry.path).join(".git").exists()
    });
    for entry in submodules {
        let path = &entry.path;
        let wanted = &mut |inner: &str| wanted(&format!("{path}/{inner}"));
        let inner = read(&root.join(path), deadline, known, wanted)?;
        let named = entry.in_head(&status).map(|content| &content.id);
        reader.listing.has_moved_submodule |= inner.head.as_ref() != named;
        reader.listing.add_submodule(path, inner);
    }
    let contents = reader.contents(&doubted, known)?;
    for (entry, content) in doubted.into_iter().zip(contents) {
        reader.add(entry, content, &status);
    }
    Ok(reader.listing)
}

struct Entry {
    path: String,
    /// `None` if the file is untracked.
    indexed: Option<Content>,
    /// The index may not say what the file holds.
    is_doubted: bool,
}

impl Entry {
    /// Reads a line of `git ls-files -v --stage`.
    fn parse(line: &str) -> Option<Self> {
        let (fields, path) = line.split_once('\t')?;
        let mut fields = fields.split(' ');
        let tag = fields.next()?;
        let indexed = Content::parse(fields.next()?, fields.next()?)?;
        Some(Self {
            path: path.into(),
            // Any other tag marks a file that is in conflict, or one that git does not watch.
            is_doubted: tag != "H" || indexed.mode == Mode::Submodule,
            indexed: Some(indexed),
        })
    }

    fn mode(&self) -> Option<Mode> {
        Some(self.indexed.as_ref()?.mode)
    }

    fn in_head<'a>(&'a self, status: &'a Status) -> Option<&'a Content> {
        let change = status.changed.get(&self.path);
        change
            .map_or(&self.indexed, |change| &change.in_head)
            .as_ref()
    }
}

fn read_index(git: &Git, wanted: &mut dyn FnMut(&str) -> bool) -> Result<Vec<Entry>> {
    let lines = git.run(&["ls-files", "-z", "-v", "--stage"], "")?;
    let entries: Option<Vec<_>> = lines.split_terminator('\0').map(Entry::parse).collect();
    let mut entries = entries.context("git's list of files is not understood")?;
    // A file in conflict has a line for each side.
    entries.dedup_by(|a, b| a.path == b.path);
    entries.retain(|entry| wanted(&entry.path));
    Ok(entries)
}

/// Doubts the files that changed, and adds those that the index lacks.
fn add_status(entries: &mut Vec<Entry>, status: &Status, wanted: &mut dyn FnMut(&str) -> bool) {
    let named = status.changed.keys().chain(&status.untracked);
    let mut unindexed: HashSet<&str> = named.map(String::as_str).collect();
    for entry in entries.iter_mut() {
        if unindexed.remove(&*entry.path) {
            let change = status.changed.get(&entry.path);
            entry.is_doubted |= change.is_none_or(|change| change.differs_from_index);
        }
    }
    // One that was taken out of the index and is now ignored is no longer listed.
    let untracked: HashSet<&str> = status.untracked.iter().map(String::as_str).collect();
    let mut unindexed = Vec::from_iter(unindexed.into_iter().filter(|path| wanted(path)));
    unindexed.sort_unstable();
    entries.extend(unindexed.into_iter().map(|path| Entry {
        path: path.into(),
        indexed: None,
        is_doubted: untracked.contains(path),
    }));
}

struct Reader<'a> {
    git: Git<'a>,
    filters: HashMap<String, Filter>,
    listing: Listing,
}

enum Found {
    Known(Option<Content>),
    File(Metadata),
}

impl Reader<'_> {
    fn has_unknown_filter(&self, entry: &Entry) -> bool {
        entry.indexed.is_some() && self.filters.get(&entry.path) == Some(&Filter::Unknown)
    }

    fn add(&mut self, entry: Entry, content: Option<Content>, status: &Status) {
        let mut as_git_has_it = content.as_ref();
        if !entry.is_doubted
            && self.has_unknown_filter(&entry)
            && let (Some(indexed), Some(own)) = (&entry.indexed, &content)
        {
            (self.listing.unfiltered).insert(indexed.id.clone(), own.id.clone());
            as_git_has_it = Some(indexed);
        }
        let in_head = entry.in_head(status);
        let is_uncommitted = as_git_has_it != in_head;
        let was_submodule = in_head.is_some_and(|content| content.mode == Mode::Submodule);
        self.listing.has_moved_submodule |= was_submodule && is_uncommitted;
        self.listing.files.push(File {
            is_tracked: entry.indexed.is_some() || in_head.is_some(),
            is_uncommitted,
            path: entry.path,
            content,
        });
    }

    /// What each entry holds on disk.
    fn contents(&self, entries: &[Entry], known: &mut KnownIds) -> Result<Vec<Option<Content>>> {
        let found = entries.iter().map(|entry| self.find(entry));
        let found = found.collect::<Result<Vec<_>>>()?;
        let mut on_disk = Vec::new();
        for (entry, found) in entries.iter().zip(&found) {
            if let Found::File(metadata) = found {
                on_disk.push(OnDisk {
                    path: &entry.path,
                    metadata: metadata.clone(),
                    filter: self.filters.get(&entry.path).copied(),
                });
            }
        }
        let mut ids = ids::of_files(&self.git, &on_disk, known)?;
        let contents = entries.iter().zip(found).map(|(entry, found)| match found {
            Found::Known(content) => content,
            Found::File(metadata) => Some(Content {
                mode: self.mode(entry, &metadata),
                id: ids.remove(&*entry.path)?,
            }),
        });
        Ok(contents.collect())
    }

    fn find(&self, entry: &Entry) -> Result<Found> {
        self.git.check_time()?;
        let path = self.git.root.join(&entry.path);
        let as_indexed_if = |is_so| Found::Known(entry.indexed.clone().filter(|_| is_so));
        if os::is_stand_in(&path) {
            return Ok(as_indexed_if(true));
        }
        let Ok(found) = path.symlink_metadata() else {
            let is_garbled = entry.path.contains(char::REPLACEMENT_CHARACTER);
            ensure!(!is_garbled, "a changed file's name is not UTF-8");
            // Even one that a sparse checkout left out, since no check can have seen it.
            return Ok(Found::Known(None));
        };
        Ok(if found.is_symlink() {
            let target = path.read_link()?;
            Found::Known(Some(Content {
                mode: Mode::Link,
                id: ids::of_bytes(&self.git, target.as_os_str().as_encoded_bytes()),
            }))
        } else if found.is_file() {
            Found::File(found)
        } else {
            as_indexed_if(entry.mode() == Some(Mode::Submodule))
        })
    }

    /// Where the file system cannot show a mode, git keeps the index's.
    fn mode(&self, entry: &Entry, metadata: &Metadata) -> Mode {
        let config = &self.git.config;
        match entry.mode() {
            Some(Mode::Link) if config.lacks_links => Mode::Link,
            Some(Mode::Executable) if config.ignores_executable_bit => Mode::Executable,
            _ if !config.ignores_executable_bit && is_executable(metadata) => Mode::Executable,
            _ => Mode::Plain,
        }
    }
}

#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}
