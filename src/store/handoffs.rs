//! Handoff files. They are kept by repository, so that removing a worktree loses none.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::config::Paths;
use crate::privacy::Storable;
use crate::util::time::Time;
use crate::util::{digest, files, text};

#[expect(
    clippy::disallowed_methods,
    reason = "saved handoffs are filed under this spelling"
)]
pub fn folder(paths: &Paths, repository: &str) -> PathBuf {
    let real = match Path::new(repository).canonicalize() {
        Ok(real) => real.to_string_lossy().into_owned(),
        Err(_) => repository.to_owned(),
    };
    let name: String = text::basename(&real)
        .chars()
        .filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c))
        .take(40)
        .collect();
    let hash = digest::hex(&real);
    paths.handoffs().join(format!("{name}-{}", &hash[..8]))
}

/// Writes a new handoff. If the name is taken it adds a number, so none is ever replaced.
pub fn create(folder: &Path, stem: &str, content: &Storable<String>) -> io::Result<PathBuf> {
    let mut path = folder.join(format!("{stem}.md"));
    let mut number = 1;
    loop {
        match files::write_new(&path, content.as_bytes()) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && path.exists() => {
                number += 1;
                path = folder.join(format!("{stem}-{number}.md"));
            }
            written => return written.map(|()| path),
        }
    }
}

/// A folder's handoffs, except those last modified before `since`.
pub fn list(folder: &Path, since: Option<Time>) -> Vec<PathBuf> {
    let mut paths = files::entries(folder);
    paths.retain(|path| files::name(path).ends_with(".md") && files::modified(path) >= since);
    paths
}

/// Where a handoff is now, even if the data folder has moved or the recorded path was masked.
pub fn locate(paths: &Paths, path: &Path) -> PathBuf {
    if path.exists() {
        return path.to_owned();
    }
    // A folder's name ends with a hash of its repository, which a mask on the name leaves whole.
    let recorded = files::name(files::parent(path));
    let hash = recorded.rsplit_once('-').map_or(recorded, |(_, hash)| hash);
    files::entries(&paths.handoffs())
        .into_iter()
        .filter(|folder| !hash.is_empty() && files::name(folder).ends_with(hash))
        .map(|folder| folder.join(files::name(path)))
        .find(|moved| moved.is_file())
        .unwrap_or_else(|| path.to_owned())
}

/// Leaves a marker beside a stored handoff. A copy outside the data folder gets none.
pub fn mark_resumed(paths: &Paths, path: &Path) -> Result<()> {
    if !path.starts_with(paths.handoffs()) {
        return Ok(());
    }
    files::replace(&resumed_marker(path), Time::now().to_string())
}

pub fn was_resumed(path: &Path) -> bool {
    resumed_marker(path).exists()
}

fn resumed_marker(path: &Path) -> PathBuf {
    path.with_extension("resumed")
}
