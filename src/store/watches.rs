//! The files through which a session's shells learn what to watch, and report what they saw.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::config::Paths;
use crate::model::{Exit, SessionId};
use crate::shell::watch::{self, Plan};
use crate::util::files;

const MOST_NOTES: u64 = 1 << 20;

/// The watch on one call. Its texts are parts of the command as the log stores it.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Watch {
    pub tool_use_id: String,
    /// The call has returned, and its work goes on.
    pub in_background: bool,
    pub plan: Plan,
    /// What the command string of this call's shell holds.
    pub marks: [String; 2],
    /// The file that the shell appends to. It gets no text but the names of programs.
    pub notes: String,
}

impl Watch {
    pub fn exits(&self) -> Vec<Exit> {
        let read = || {
            let mut notes = String::new();
            let (file, length) = files::open(Path::new(&self.notes)).ok()?;
            file.take(MOST_NOTES).read_to_string(&mut notes).ok()?;
            (length < MOST_NOTES).then_some(notes)
        };
        self.plan.exits(&read().unwrap_or_default())
    }

    pub fn discard(self) {
        let path = Path::new(&self.notes);
        if files::is_temporary(path) {
            let _ = fs::remove_file(path);
        }
    }
}

/// Makes an empty private file for notes. A sandboxed shell can write only to its host's
/// `scratch` folder, which is named by the user's id and is used if it is that user's alone.
pub fn new_notes(paths: &Paths, scratch: fn(u32) -> Vec<PathBuf>) -> Result<String> {
    let own = paths.states();
    let folder = private_among(scratch, &own).unwrap_or(own);
    let (_, path) = tempfile::NamedTempFile::new_in(&folder)
        .and_then(|file| Ok(file.keep()?))
        .with_context(|| format!("cannot write to {}", folder.display()))?;
    Ok(path.to_string_lossy().into_owned())
}

#[cfg(unix)]
fn private_among(folders: fn(u32) -> Vec<PathBuf>, own: &Path) -> Option<PathBuf> {
    use std::os::unix::fs::MetadataExt;

    let user = own.metadata().ok()?.uid();
    let is_private = |it: fs::Metadata| it.is_dir() && it.uid() == user && it.mode() & 0o022 == 0;
    let mut folders = folders(user).into_iter();
    folders.find(|folder| folder.symlink_metadata().is_ok_and(is_private))
}

#[cfg(not(unix))]
fn private_among(_: fn(u32) -> Vec<PathBuf>, _: &Path) -> Option<PathBuf> {
    None
}

/// Gives these watches to the session's next shells, the newest first. With none, a shell finds no
/// list and reads nothing of ours.
pub fn publish(paths: &Paths, id: &SessionId, watches: &[Watch]) -> Result<()> {
    let list = paths.watch_list(id);
    if watches.is_empty() {
        let _ = fs::remove_file(list);
        return Ok(());
    }
    let script = paths.watch_script();
    if !files::read(&script).is_ok_and(|text| text == watch::SCRIPT.as_bytes()) {
        files::replace(&script, watch::SCRIPT)?;
    }
    let entry = |it: &Watch| watch::list_entry(&it.plan, &it.marks, &it.notes);
    files::replace(&list, String::from_iter(watches.iter().rev().map(entry)))
}
