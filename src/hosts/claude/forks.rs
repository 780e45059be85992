//! Which of a transcript's records another session wrote first.
//!
//! A fork, and on old clients a resume, copies history into a new file. New clients mark the
//! copies. For the others, files that start alike are compared, and the history belongs to the one
//! that had it first.

use std::collections::HashSet;

use super::folder::Folder;
use super::main_file::{MainFile, MessageKey};

/// How far a file's modification time may lag behind the times in its records.
const CLOCK_SLACK_MS: i64 = 60_000;

/// The messages that `file` may have copied from other files in its folder.
pub fn inherited(file: &MainFile, folder: &Folder) -> HashSet<MessageKey> {
    folder
        .main_files
        .iter()
        .filter(|other| other.path != file.path && is_source(other, file))
        .flat_map(MainFile::own_messages)
        .map(|(_, key)| *key)
        .collect()
}

/// Whether `file` began as a copy of `other`.
fn is_source(other: &MainFile, file: &MainFile) -> bool {
    let Some((key, time)) = file.opening().first_message else {
        return false;
    };
    // A file that stopped changing before that message cannot hold it, and need not be opened.
    if other
        .modified
        .is_none_or(|modified| Some(modified.plus(CLOCK_SLACK_MS)) < time)
    {
        return false;
    }
    let Some((other_key, other_time)) = other.opening().first_message else {
        return false;
    };
    if other_key == key {
        return seniority(other) < seniority(file);
    }
    file.opening().in_mid_history
        && other_time <= time
        && other.own_messages().iter().any(|(_, own)| *own == key)
}

/// Orders files that start with the same message. The original comes first.
fn seniority(file: &MainFile) -> impl Ord {
    let opening = file.opening();
    (
        opening.marked_as_copy,
        opening.created,
        file.own_messages(),
        &file.path,
    )
}
