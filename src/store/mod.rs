//! The data folder. The logs are the truth; all else can be deleted without losing an event.

pub mod error_log;
pub mod export_file;
pub mod handoffs;
pub mod log;
pub mod prune;
pub mod raw_copy;
pub mod snapshot;
pub mod state;

use std::path::Path;

use anyhow::Result;

use crate::privacy::Writable;
use crate::util::files;

/// Replaces a file with content that has been through the privacy policy.
pub fn write(path: &Path, content: &impl Writable) -> Result<()> {
    files::replace(path, content.bytes())
}

/// Like [`write`], but fails with `AlreadyExists` instead of overwriting.
pub fn write_new(path: &Path, content: &impl Writable) -> std::io::Result<()> {
    files::write_new(path, content.bytes())
}
