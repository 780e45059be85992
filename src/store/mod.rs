//! The data folder. The logs are the truth; all else can be deleted without losing an event.

pub mod activity;
pub mod checked_trees;
pub mod error_log;
pub mod export_cursor;
pub mod export_file;
pub mod handoffs;
pub mod log;
mod log_decoder;
pub mod log_follower;
pub mod prune;
pub mod raw_copy;
pub mod secret_marks;
pub mod sketch;
pub mod snapshot;
pub mod starting_looks;
pub mod state;
pub mod told_losses;
pub mod unknown_hosts;
pub mod watches;

use std::path::Path;

use anyhow::{Context, Result};

use crate::privacy::{Shareable, Storable, Writable};
use crate::util::files;

/// Content that has been through the privacy policy. Its kind decides where it may go.
pub trait Content {
    fn write_to(&self, path: &Path) -> Result<()>;
}

/// Hooks write this, so it never goes to a pipe, where it could wait for ever.
impl<T: AsRef<[u8]>> Content for Storable<T> {
    fn write_to(&self, path: &Path) -> Result<()> {
        files::replace(path, self.bytes())
    }
}

/// The user says where this goes, which may be a pipe or a device such as `/dev/stdout`.
impl<T: AsRef<[u8]>> Content for Shareable<T> {
    fn write_to(&self, path: &Path) -> Result<()> {
        if !files::is_special(path) {
            return files::replace(path, self.bytes());
        }
        std::fs::write(path, self.bytes())
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

/// Replaces a file's content.
pub fn write(path: &Path, content: &impl Content) -> Result<()> {
    content.write_to(path)
}

/// Like [`write`], but fails with `AlreadyExists` instead of overwriting.
pub fn write_new(path: &Path, content: &impl Writable) -> std::io::Result<()> {
    files::write_new(path, content.bytes())
}
