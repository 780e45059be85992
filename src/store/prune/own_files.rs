//! Telling the files that sesslog wrote from anything else in the data folder.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::config::Paths;
use crate::store::log;
use crate::store::snapshot::Snapshot;
use crate::util::files;

/// A state or a checkpoint of any release has one of these.
const SESSION_FIELDS: [&str; 5] = [
    "told_id",
    "open_calls",
    "open_phases",
    "goal",
    "constraints",
];

/// Whether a path is a regular file, and neither it nor its folder is a link.
pub fn is_regular(path: &Path) -> bool {
    let is_folder = |folder: &Path| folder.symlink_metadata().is_ok_and(|found| found.is_dir());
    path.symlink_metadata().is_ok_and(|found| found.is_file()) && is_folder(files::parent(path))
}

pub fn size(path: &Path) -> u64 {
    path.symlink_metadata().map_or(0, |file| file.len())
}

pub fn is_log(path: &Path) -> bool {
    is_regular(path) && (size(path) == 0 || log::is_log(path))
}

pub fn is_state_or_checkpoint(path: &Path) -> bool {
    let has_our_fields = |fields: Map<String, Value>| {
        fields.is_empty() || SESSION_FIELDS.iter().any(|name| fields.contains_key(*name))
    };
    size(path) == 0 || files::read_json(path).is_ok_and(has_our_fields)
}

/// Snapshots come before texts, since a snapshot that exists is taken to have its texts.
pub fn snapshots_and_texts(paths: &Paths) -> Vec<PathBuf> {
    let mut found = named_by_hash(&paths.snapshots());
    found.retain(|path| Snapshot::load_whole(paths, files::name(path)).is_some());
    found.extend(named_by_hash(&paths.texts()));
    found
}

fn named_by_hash(folder: &Path) -> Vec<PathBuf> {
    let is_digit = |byte: u8| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
    let is_hash = |name: &str| name.len() == 16 && name.bytes().all(is_digit);
    let mut found = files::entries(folder);
    found.retain(|path| is_hash(files::name(path)) && is_regular(path));
    found
}

/// The findings of an unfinished review, and each day's report.
pub fn reports(paths: &Paths) -> Vec<PathBuf> {
    let is_day = |folder: &Path| files::name(folder).parse::<jiff::civil::Date>().is_ok();
    let is_report = |path: &PathBuf| match files::name(path) {
        "findings.json" => files::parent(path) == paths.reviews(),
        name => {
            let number = name
                .strip_prefix("report-")
                .and_then(|rest| rest.strip_suffix(".html"));
            let is_numbered = number.is_some_and(|number| number.parse::<u32>().is_ok());
            (name == "report.html" || is_numbered) && is_day(files::parent(path))
        }
    };
    regular_files(&paths.reviews()).filter(is_report).collect()
}

/// What a write leaves behind when it is killed, or has not finished yet.
pub fn temporary(paths: &Paths) -> Vec<PathBuf> {
    let folders = [
        checkpoints(paths),
        paths.states(),
        paths.snapshots(),
        paths.texts(),
        paths.reviews(),
        paths.handoffs(),
    ];
    let found = folders.iter().flat_map(|folder| regular_files(folder));
    found.filter(|path| files::is_temporary(path)).collect()
}

pub fn checkpoints(paths: &Paths) -> PathBuf {
    paths.data.join("checkpoints")
}

/// The files in a folder and its direct subfolders, through no link.
fn regular_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    walkdir::WalkDir::new(folder)
        .follow_root_links(false)
        .min_depth(1)
        .max_depth(2)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.into_path())
}
