//! The id that `git add` would give a file on disk, worked out without running a filter.

use std::collections::{HashMap, HashSet};
use std::fs::Metadata;

use anyhow::{Result, ensure};
use memchr::memmem;
use serde::{Deserialize, Serialize};
use sha1::Sha1;
use sha2::{Digest, Sha256};

use super::git::{Git, LFS};
use crate::util::{digest, files};

/// A larger file is known by its size and time, and is not read.
const LARGEST_READ: u64 = 64 << 20;
/// A larger file's id is kept for the next look.
const LARGEST_READ_AGAIN: u64 = 1 << 20;
const MOST_KNOWN: usize = 512;
/// How many paths fit on a command line, on any system.
const PATHS_AT_ONCE: usize = 100;
const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\n";

/// The ids of large files, each by a hash of its path, size and time. The latest comes last.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct KnownIds(Vec<(u64, String)>);

impl KnownIds {
    fn get(&self, stamp: u64) -> Option<String> {
        let (_, id) = self.0.iter().find(|(known, _)| *known == stamp)?;
        Some(id.clone())
    }

    fn add(&mut self, stamp: u64, id: &str) {
        self.0.push((stamp, id.into()));
        self.0.drain(..self.0.len().saturating_sub(MOST_KNOWN));
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Filter {
    Lfs,
    /// What it would make of a file cannot be known, so the file's own bytes stand for it.
    Unknown,
}

/// The filters of those paths that have one.
pub fn filters(git: &Git, paths: &[&str]) -> Result<HashMap<String, Filter>> {
    if git.config.filters.is_empty() || paths.is_empty() {
        return Ok(HashMap::new());
    }
    let input = paths.join("\0") + "\0";
    let answer = git.run(&["check-attr", "-z", "--stdin", "filter"], &input)?;
    let fields: Vec<_> = answer.split_terminator('\0').collect();
    let rows = fields.as_chunks().0.iter();
    let set_up = rows.filter(|[_, _, name]| git.config.filters.contains(*name));
    let filter = |name| match name {
        LFS => Filter::Lfs,
        _ => Filter::Unknown,
    };
    Ok(set_up
        .map(|&[path, _, name]| (path.into(), filter(name)))
        .collect())
}

/// A regular file whose id is wanted.
pub struct OnDisk<'a> {
    pub path: &'a str,
    pub metadata: Metadata,
    pub filter: Option<Filter>,
}

/// The id of each file, by its path.
pub fn of_files<'a>(
    git: &Git,
    on_disk: &[OnDisk<'a>],
    known: &mut KnownIds,
) -> Result<HashMap<&'a str, String>> {
    let mut ids = HashMap::new();
    let mut to_convert = Vec::new();
    for file in on_disk {
        git.check_time()?;
        let size = file.metadata.len();
        let size_and_time = format!("{size} {:?}", file.metadata.modified()?);
        let stamp = digest::number([file.path, &size_and_time].join("\0"));
        if let Some(id) = known.get(stamp) {
            ids.insert(file.path, id);
            continue;
        }
        let bytes = (size <= LARGEST_READ).then(|| files::read(&git.root.join(file.path)));
        let Some(Ok(bytes)) = bytes else {
            ids.insert(file.path, size_and_time);
            continue;
        };
        let id = match file.filter {
            Some(Filter::Lfs)
                if !bytes.is_empty() && !bytes.starts_with(LFS_POINTER.as_bytes()) =>
            {
                let oid = hex(&Sha256::digest(&bytes));
                let pointer = format!("{LFS_POINTER}oid sha256:{oid}\nsize {}\n", bytes.len());
                of_bytes(git, pointer.as_bytes())
            }
            _ => of_bytes(git, &bytes),
        };
        if file.filter.is_none() && may_be_converted(&bytes) {
            to_convert.push(file.path);
        } else if size > LARGEST_READ_AGAIN {
            known.add(stamp, &id);
        }
        ids.insert(file.path, id);
    }
    ids.extend(converted(git, to_convert)?);
    Ok(ids)
}

pub fn of_bytes(git: &Git, bytes: &[u8]) -> String {
    fn blob<D: Digest>(bytes: &[u8]) -> String {
        let header = format!("blob {}\0", bytes.len());
        hex(&D::new().chain_update(header).chain_update(bytes).finalize())
    }
    if git.config.uses_sha256 {
        blob::<Sha256>(bytes)
    } else {
        blob::<Sha1>(bytes)
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Whether git may change the line endings, the keywords or the encoding. Most files need no asking.
fn may_be_converted(bytes: &[u8]) -> bool {
    let has = |part: &str| memmem::find(bytes, part.as_bytes()).is_some();
    if has("\0") {
        return encoding_rs::Encoding::for_bom(bytes).is_some();
    }
    has("\r\n") || has("$Id:") || str::from_utf8(bytes).is_err()
}

/// The ids of those files that `git add` would convert.
fn converted<'a>(git: &Git, mut paths: Vec<&'a str>) -> Result<Vec<(&'a str, String)>> {
    let kept = keeping_their_line_endings(git, &paths)?;
    paths.retain(|path| !kept.contains(*path));
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let input: String = paths.iter().map(|path| quoted_line(path)).collect();
    let ids = git.run(&["hash-object", "--stdin-paths"], &input)?;
    ensure!(ids.lines().count() == paths.len(), "git left out a file");
    Ok(paths.into_iter().zip(ids.lines().map(Into::into)).collect())
}

/// Unless told that a file is text, `git add` leaves CRLF alone where the index has it already.
/// `git hash-object` does not read the index.
fn keeping_their_line_endings(git: &Git, paths: &[&str]) -> Result<HashSet<String>> {
    let mut kept = HashSet::new();
    for paths in paths.chunks(PATHS_AT_ONCE) {
        let args = ["--literal-pathspecs", "ls-files", "-z", "--eol", "--"];
        let rows = git.run(&[&args, paths].concat(), "")?;
        for (fields, path) in rows.split('\0').filter_map(|row| row.split_once('\t')) {
            let has_crlf = fields.starts_with("i/crlf") || fields.starts_with("i/mixed");
            if has_crlf && !fields.split(' ').any(|field| field == "attr/text") {
                kept.insert(path.to_owned());
            }
        }
    }
    Ok(kept)
}

fn quoted_line(path: &str) -> String {
    let escaped = path.replace('\\', r"\\").replace('"', "\\\"");
    format!("\"{}\"\n", escaped.replace('\n', r"\n"))
}
