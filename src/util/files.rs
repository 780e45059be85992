//! Reading files without hanging, and writing them atomically and for their owner only.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use encoding_rs::UTF_8;

use super::real_path;
use super::time::Time;

/// Options for owner-only files. Opening never waits, as it would on a named pipe.
pub fn options() -> OpenOptions {
    #[allow(unused_mut)]
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600),
        rustix::fs::OFlags::NONBLOCK.bits().cast_signed(),
    );
    options
}

/// Opens a regular file for reading, and returns its length too.
pub fn open(path: &Path) -> io::Result<(File, u64)> {
    let file = options().read(true).open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    Ok((file, metadata.len()))
}

/// Opens a file, creating it and its owner-only folders if needed.
pub fn create(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    match options.create(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            create_folder(parent(path))?;
            options.open(path)
        }
        opened => opened,
    }
}

pub fn create_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Puts `home` in place of a leading `~`, for a path that has passed through no shell.
pub fn expand_home(path: &str, home: &Path) -> PathBuf {
    match Path::new(path).strip_prefix("~") {
        Ok(rest) => home.join(rest),
        Err(_) => path.into(),
    }
}

pub fn parent(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Reads a regular file of at most 64 MiB.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    const LIMIT: u64 = 64 << 20;
    let (file, length) = open(path)?;
    if length > LIMIT {
        return Err(io::Error::other("larger than 64 MiB"));
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads a text file. See [`decode`].
pub fn read_text(path: &Path) -> io::Result<String> {
    read(path).map(decode)
}

/// Like [`read_text`], but bytes that do not decode are an `InvalidData` error.
pub fn read_text_strict(path: &Path) -> io::Result<String> {
    let bytes = read(path)?;
    let (text, encoding, malformed) = UTF_8.decode(&bytes);
    if malformed {
        let cause = format!("it holds bytes that are not valid {}", encoding.name());
        return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
    }
    Ok(text.into_owned())
}

/// Decodes UTF-8, or UTF-16 with a byte order mark. Bytes that do not decode become U+FFFD.
pub fn decode(bytes: Vec<u8>) -> String {
    UTF_8.decode(&bytes).0.into_owned()
}

/// Parses a JSON document. An error names the field at fault.
pub fn parse_json<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    let mut json = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut json)?;
    json.end()?;
    Ok(value)
}

pub fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let text = read_text(path).with_context(|| format!("cannot read {}", path.display()))?;
    parse_json(&text).with_context(|| path.display().to_string())
}

/// Writes a file so that a reader sees the old content or the new, never a part.
/// Anything but a regular file in its place is an error, so this never waits on a named pipe.
pub fn replace(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    // A link keeps pointing where it did.
    let target = real_path::of(path).unwrap_or_else(|_| path.to_owned());
    let write = || -> io::Result<()> {
        if is_special(&target) {
            return Err(io::Error::other("not a regular file"));
        }
        write_temporary(&target, content.as_ref())?.persist(&target)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Whether something other than a regular file is there, such as a pipe or a device.
pub fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file())
}

/// Like [`replace`], but fails with `AlreadyExists` instead of overwriting.
pub fn write_new(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    write_temporary(path, content.as_ref())?.persist_noclobber(path)?;
    Ok(())
}

fn write_temporary(path: &Path, content: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let mut file = temporary_beside(path)?;
    file.write_all(content)?;
    Ok(file)
}

/// An empty file that can take the place of `path`, and is removed unless it does.
pub fn temporary_beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    create_folder(parent(path))?;
    tempfile::NamedTempFile::new_in(parent(path))
}

/// Whether a file is named like the one that [`replace`] writes first.
pub fn is_temporary(path: &Path) -> bool {
    let is_random = |part: &str| part.len() == 6 && part.chars().all(|c| c.is_ascii_alphanumeric());
    name(path).strip_prefix(".tmp").is_some_and(is_random)
}

/// A folder's entries in name order. A folder that cannot be read has none.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    paths
}

/// The files below a folder in name order, following links but not their loops.
pub fn walk(folder: &Path) -> impl Iterator<Item = Result<PathBuf, walkdir::Error>> + use<> {
    let entries = walkdir::WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    entries
        .filter_entry(|entry| {
            entry.depth() == 0
                || !matches!(entry.file_name().to_str(), Some(".git" | "node_modules"))
        })
        .filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()))
        .map(|entry| entry.map(|entry| entry.into_path()))
}

pub fn modified(path: &Path) -> Option<Time> {
    fs::metadata(path)
        .and_then(|metadata| metadata.modified())
        .ok()
        .map(Time::from)
}

/// A path's last part, or "" if it has none that is UTF-8.
pub fn name(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or("")
}

#[test]
fn a_temporary_file_is_known_by_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(".tmp-notes");
    assert!(is_temporary(write_temporary(&path, b"").unwrap().path()));
    assert!(!is_temporary(&path));
}

#[test]
fn reads_each_encoding_and_only_the_strict_reader_refuses_bad_bytes() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let encodings: [&[u8]; 4] = [
        b"\xc3\xa9",
        b"\xef\xbb\xbf\xc3\xa9",
        b"\xff\xfe\xe9\0",
        b"\xfe\xff\0\xe9",
    ];
    for bytes in encodings {
        fs::write(&file, bytes).unwrap();
        assert_eq!(read_text(file.path()).unwrap(), "é");
        assert_eq!(read_text_strict(file.path()).unwrap(), "é");
    }
    fs::write(&file, b"caf\xe9").unwrap();
    assert_eq!(read_text(file.path()).unwrap(), "caf\u{fffd}");
    let error = read_text_strict(file.path()).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::InvalidData);
    assert!(error.to_string().contains("not valid UTF-8"));
}
