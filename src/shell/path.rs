//! Paths as a record spells them, on any system, without a look at the disk.
//!
//! The folders may be gone, or on another machine. A variable of unknown value stays as written.

use std::path::{Path, PathBuf};

use crate::util::text;

const HOMES: [&str; 3] = ["~", "$HOME", "${HOME}"];

/// Where `path` leads from `folder`, with forward slashes and no needless `.` or `..`.
pub fn join(folder: &str, path: &str) -> String {
    let has_drive = path.as_bytes().get(1) == Some(&b':');
    let stands_alone = has_drive || path.starts_with(['/', '\\', '~', '$', '`']);
    let whole = if stands_alone || folder.is_empty() {
        path.replace('\\', "/")
    } else {
        format!("{}/{path}", folder.trim_end_matches('/')).replace('\\', "/")
    };
    // Two slashes open a network share.
    let root = &whole[..(whole.len() - whole.trim_start_matches('/').len()).min(2)];
    let is_name = |part: &&str| *part != ".." && !part.starts_with(['~', '$', '`']);
    let mut parts: Vec<&str> = Vec::new();
    for part in whole.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && parts.last().map_or(!root.is_empty(), is_name) {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    format!("{root}{}", parts.join("/"))
}

/// One spelling for each path: that of [`join`], with a capital drive letter, and none of the
/// `/private` that macOS puts before some folders.
pub fn normalise(path: &str) -> PathBuf {
    resolve(Path::new(""), path)
}

/// Where a path leads from a folder, normalised. The home folder is the one that holds `folder`.
pub fn resolve(folder: &Path, path: &str) -> PathBuf {
    let home = || {
        folder
            .ancestors()
            .find(|up| up.has_root() && is_too_wide(up))
    };
    let mut path = match in_home(path).and_then(|rest| Some((home()?, rest))) {
        Some((home, rest)) => join(&home.to_string_lossy(), rest),
        None => join(&folder.to_string_lossy(), path),
    };
    if let [b'a'..=b'z', b':', ..] = path.as_bytes() {
        path[..1].make_ascii_uppercase();
    }
    let short = path
        .strip_prefix("/private")
        .filter(|rest| holds("/tmp", rest) || holds("/var", rest));
    short.unwrap_or(&path).into()
}

/// Where `cd` led. A host may report its folder from before the call, or from after it.
pub fn enter(cwd: &Path, target: Option<&str>) -> PathBuf {
    match target {
        Some(target) if target.starts_with(['/', '.']) || !cwd.ends_with(target) => {
            resolve(cwd, target)
        }
        _ => cwd.to_owned(),
    }
}

/// The path with `~` or `$HOME` filled in, where the real home folder is known.
pub fn with_home(path: &str, home: &Path) -> String {
    in_home(path).map_or(path.into(), |rest| join(&home.to_string_lossy(), rest))
}

/// What follows `~/` or `$HOME/`.
fn in_home(path: &str) -> Option<&str> {
    let rest = HOMES.iter().find_map(|home| path.strip_prefix(home))?;
    (rest.is_empty() || rest.starts_with(['/', '\\'])).then(|| rest.trim_start_matches(['/', '\\']))
}

/// Whether it starts with something that only the shell could fill in.
pub fn is_unknown(path: &Path) -> bool {
    path.to_string_lossy().starts_with(['$', '`', '~'])
}

/// Whether `path` is `folder`, or inside it.
pub fn holds(folder: &str, path: &str) -> bool {
    Path::new(path).starts_with(folder)
}

/// The root, a home folder or the like, which holds much that is no project.
pub fn is_too_wide(folder: &Path) -> bool {
    let in_homes = folder
        .parent()
        .is_some_and(|up| up.ends_with("home") || up.ends_with("Users"));
    in_homes || folder.components().count() <= 2
}

/// Whether a path is in a place for things that are thrown away: a system's temporary folder, a
/// variable such as `$tmp_dir`, or right inside a folder that is named for that.
pub fn is_scratch(path: &str) -> bool {
    const SYSTEM: &[&str] = &["/tmp", "/var/tmp", "/var/folders"];
    const NAMES: &[&str] = &["tmp", ".tmp", "scratch", ".scratch", "scratchpad"];
    let parts = path.split(['/', '\\']);
    let variable = parts.clone().next().and_then(|it| it.strip_prefix('$'));
    let says_so = |word: &str| {
        word.starts_with("tmp") || matches!(word, "temp" | "tempdir" | "scratch" | "scratchpad")
    };
    // Further down, such a folder may hold whole projects.
    parts.rev().take(2).any(|part| NAMES.contains(&part))
        || variable.is_some_and(|name| text::snake_case(name).split('_').any(says_so))
        || SYSTEM
            .iter()
            .any(|folder| holds(folder, path.strip_prefix("/private").unwrap_or(path)))
        || text::contains_any(path, &[r"\AppData\Local\Temp", "/AppData/Local/Temp"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_path_has_one_spelling() {
        for (folder, path, expected) in [
            ("/home/ana/shop", "./src/../a.py", "/home/ana/shop/a.py"),
            ("/home/ana/shop", "~/notes", "/home/ana/notes"),
            ("/home/ana/shop", "$HOMEWORK/a", "$HOMEWORK/a"),
            ("/home/ana/shop", "$OUT/../a", "$OUT/../a"),
            ("/", "../a", "/a"),
            ("/shop", "/private/tmp/a", "/tmp/a"),
            (r"c:\shop", r"src\a.py", "C:/shop/src/a.py"),
            (r"\\files\shop", "a.py", "//files/shop/a.py"),
        ] {
            assert_eq!(resolve(Path::new(folder), path).to_str(), Some(expected));
        }
    }

    #[test]
    fn scratch_is_told_by_whole_words() {
        for path in ["/tmp/a", "$TMPDIR/a", "${tmp_dir}", "/shop/scratch/a.py"] {
            assert!(is_scratch(path), "{path}");
        }
        for path in [
            "$TEMPLATE_DIR",
            "$ATTEMPT/a",
            "/tmpl/a",
            "/scratch/shop/a.py",
        ] {
            assert!(!is_scratch(path), "{path}");
        }
    }
}
