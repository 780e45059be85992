//! The hook's own small error log. A hook must stay silent, so `doctor` shows its errors.

use std::io::Write;

use serde::{Deserialize, Serialize};

use crate::config::Paths;
use crate::privacy::masker::Masker;
use crate::util::time::Time;
use crate::util::{files, text};

const LARGEST: u64 = 32 << 10;

#[derive(Debug, Serialize, Deserialize)]
pub struct HookError {
    pub ts: Time,
    pub error: String,
}

/// There is nowhere left to report a failure of this.
pub fn note(paths: &Paths, error: &str) {
    let path = paths.hook_errors();
    if path.metadata().is_ok_and(|file| file.len() > LARGEST) {
        let _ = std::fs::rename(&path, path.with_extension("old"));
    }
    let entry = HookError {
        ts: Time::now(),
        error: text::line(&Masker::default().clean(error, 1000), 400),
    };
    if let (Ok(mut file), Ok(line)) = (
        files::create(&path, files::options().append(true)),
        serde_json::to_string(&entry),
    ) {
        let _ = file.write_all((line + "\n").as_bytes());
    }
}

/// Notes a step's error and carries on: the id line is still due on a full disk.
pub fn or_note<T>(paths: &Paths, result: anyhow::Result<T>) -> Option<T> {
    result
        .inspect_err(|error| note(paths, &format!("{error:#}")))
        .ok()
}

/// The hook's errors, oldest first.
pub fn all(paths: &Paths) -> Vec<HookError> {
    let path = paths.hook_errors();
    let text: String = [path.with_extension("old"), path]
        .iter()
        .filter_map(|path| files::read_text(path).ok())
        .collect();
    text.lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect()
}
