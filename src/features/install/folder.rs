//! Replacing and removing the plugin's folder while a host may be running the binary in it.
//!
//! Windows lets a running program be renamed, but not deleted, and pins the folders above it.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::util::{files, os};

const SPARE_PREFIX: &str = "plugin.spare";

/// A place beside the plugin, for its next or its previous files. Dropping it deletes them.
pub struct Spare(TempDir);

impl Spare {
    /// A new spare beside a folder. This also clears away the spares that earlier runs could not
    /// delete.
    pub fn beside(folder: &Path) -> Result<Self> {
        let parent = files::parent(folder);
        for entry in files::entries(parent) {
            if files::name(&entry).starts_with(SPARE_PREFIX) {
                let _ = fs::remove_dir_all(entry);
            }
        }
        let holder = TempDir::with_prefix_in(SPARE_PREFIX, parent);
        let holder = holder.with_context(|| format!("cannot write in {}", parent.display()))?;
        Ok(Self(holder))
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().join("plugin")
    }

    /// Trades contents with `folder`, so a second call undoes the first. Either may be missing.
    pub fn swap(&self, folder: &Path) -> Result<()> {
        let swapped = if cfg!(windows) {
            swap_each_file(&self.path(), folder)
        } else {
            swap(&self.path(), folder)
        };
        swapped.with_context(|| format!("cannot replace {}", folder.display()))
    }
}

pub fn remove(folder: &Path) -> Result<()> {
    Spare::beside(folder)?.swap(folder)
}

fn swap(a: &Path, b: &Path) -> io::Result<()> {
    let rename = |from, to| {
        files::create_folder(files::parent(to))?;
        fs::rename(from, to)
    };
    match (a.exists(), b.exists()) {
        (true, true) => os::exchange(a, b),
        (true, false) => rename(a, b),
        (false, true) => rename(b, a),
        (false, false) => Err(ErrorKind::NotFound.into()),
    }
}

/// Swaps two folders' files one by one. All of them change sides, or none.
fn swap_each_file(a: &Path, b: &Path) -> io::Result<()> {
    let below = |folder: &Path| -> Vec<PathBuf> {
        let found = files::walk(folder).flatten();
        let names = found.filter_map(|file| Some(file.strip_prefix(folder).ok()?.to_owned()));
        names.collect()
    };
    let names = Vec::from_iter(BTreeSet::from_iter([below(a), below(b)].concat()));
    let swap_file = |name: &PathBuf| swap(&a.join(name), &b.join(name));
    for (done, name) in names.iter().enumerate() {
        if let Err(error) = swap_file(name) {
            names[..done].iter().try_for_each(swap_file)?;
            return Err(error);
        }
    }
    // Only empty folders go, and of those only the ones that no process is in.
    let entries = walkdir::WalkDir::new(b).contents_first(true).into_iter();
    for entry in entries.flatten() {
        let _ = fs::remove_dir(entry.path());
    }
    Ok(())
}

#[test]
fn files_change_sides_one_by_one_and_emptied_folders_go() {
    let root = tempfile::tempdir().unwrap();
    let at = |path: &str| root.path().join(path);
    let read = |path| files::read_text(&at(path)).ok();
    for path in ["a/both", "a/new/file", "b/both", "b/old/file"] {
        files::replace(&at(path), path).unwrap();
    }
    swap_each_file(&at("a"), &at("b")).unwrap();
    assert_eq!(
        ["b/both", "b/new/file", "a/both", "a/old/file"].map(|path| read(path).unwrap()),
        ["a/both", "a/new/file", "b/both", "b/old/file"]
    );
    assert!(!at("b/old").exists());
}
