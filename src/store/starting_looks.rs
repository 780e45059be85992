//! The look at a tree from just before a check, kept until the check's call ends.
//!
//! Files are known by hashes alone.

use std::path::PathBuf;

use anyhow::Result;

use crate::config::Paths;
use crate::util::files;
use crate::util::time::{DAY, Time};

const FILE_BYTES: usize = 17;
/// No list of files has this length.
const TIMED_OUT: &[u8] = b"timed out";

pub enum StartingLook {
    TimedOut,
    Files(Vec<SeenFile>),
}

#[derive(Clone, Copy)]
pub struct SeenFile {
    pub name: u64,
    pub value: u64,
    /// A check may remove it, as it may an earlier run's report.
    pub is_disposable: bool,
}

pub fn save(paths: &Paths, call: u64, look: &StartingLook) -> Result<()> {
    // A call that was refused or interrupted never comes for its look.
    for left in files::entries(&paths.starting_looks()) {
        let is_look = left.extension().is_some_and(|ending| ending == "look");
        if is_look && files::modified(&left) < Some(Time::ago(DAY)) {
            let _ = std::fs::remove_file(left);
        }
    }
    let mut bytes = Vec::new();
    match look {
        StartingLook::TimedOut => bytes.extend(TIMED_OUT),
        StartingLook::Files(seen) => {
            for file in seen {
                bytes.extend(file.name.to_le_bytes());
                bytes.extend(file.value.to_le_bytes());
                bytes.push(file.is_disposable.into());
            }
        }
    }
    files::replace(&path(paths, call), bytes)
}

/// Removes the look, so that it serves one call.
pub fn take(paths: &Paths, call: u64) -> Option<StartingLook> {
    let path = path(paths, call);
    let bytes = files::read(&path).ok()?;
    let _ = std::fs::remove_file(path);
    let (files, []) = bytes.as_chunks::<FILE_BYTES>() else {
        return Some(StartingLook::TimedOut);
    };
    let files = files.iter().map(|bytes| {
        let (numbers, flag) = bytes.as_chunks();
        SeenFile {
            name: u64::from_le_bytes(numbers[0]),
            value: u64::from_le_bytes(numbers[1]),
            is_disposable: flag == [1],
        }
    });
    Some(StartingLook::Files(files.collect()))
}

fn path(paths: &Paths, call: u64) -> PathBuf {
    paths.starting_looks().join(format!("{call:016x}.look"))
}
