//! Paths with their links resolved, spelt as people and hosts spell them.

use std::io;
use std::path::{Path, PathBuf};

/// Fails if the path does not exist.
#[expect(clippy::disallowed_methods, reason = "this is its replacement")]
pub fn of(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().map(plain)
}

/// Resolves as much of an absolute path as exists.
pub fn as_far_as_it_exists(path: &Path) -> PathBuf {
    let resolved = |above: &Path| {
        let rest = path.strip_prefix(above).ok()?;
        Some(
            of(above)
                .ok()?
                .components()
                .chain(rest.components())
                .collect(),
        )
    };
    let mut ancestors = path.ancestors().filter(|above| above.has_root());
    ancestors
        .find_map(resolved)
        .unwrap_or_else(|| plain(path.into()))
}

/// The path without the `\\?\` that Windows puts before a resolved path.
fn plain(path: PathBuf) -> PathBuf {
    let Some(rest) = path.to_str().and_then(|path| path.strip_prefix(r"\\?\")) else {
        return path;
    };
    match rest.strip_prefix(r"UNC\") {
        Some(share) => format!(r"\\{share}").into(),
        None if rest.get(1..2) == Some(":") => rest.into(),
        // A volume with no drive letter has no other spelling.
        None => path,
    }
}

#[test]
fn drives_and_shares_lose_the_prefix() {
    for (resolved, expected) in [
        (r"\\?\C:\dev\Shop", r"C:\dev\Shop"),
        (r"\\?\UNC\host\share\Shop", r"\\host\share\Shop"),
        (r"\\?\Volume{1}\Shop", r"\\?\Volume{1}\Shop"),
        ("/dev/shop", "/dev/shop"),
    ] {
        assert_eq!(plain(resolved.into()).to_str(), Some(expected));
    }
}
