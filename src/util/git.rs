//! What sesslog asks of git.
//!
//! Hooks use only the functions that read files, since starting `git` costs milliseconds.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::{files, process, real_path};

/// How long git may take to name HEAD. A hook waits for that.
const HEAD_TIMEOUT: Duration = Duration::from_millis(300);
/// How long git may take to compare files, which only commands ask of it.
const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Checkout {
    /// The top of this working tree.
    pub root: PathBuf,
    git_dir: PathBuf,
    /// Shared by all worktrees of the repository.
    common_dir: PathBuf,
}

#[derive(Debug, Default)]
pub struct Head {
    pub branch: Option<String>,
    pub commit: Option<String>,
}

impl Checkout {
    pub fn find(folder: &Path) -> Option<Self> {
        folder
            .ancestors()
            .filter(|root| root.is_absolute())
            .find_map(Self::at)
    }

    fn at(root: &Path) -> Option<Self> {
        let mut git_dir = root.join(".git");
        if !git_dir.metadata().ok()?.is_dir() {
            git_dir = root.join(first_line(&git_dir)?.strip_prefix("gitdir:")?.trim());
        }
        // Sandboxes and some tools leave an empty `.git`, which git itself passes over.
        if !git_dir.join("HEAD").is_file() {
            return None;
        }
        let common_dir = match first_line(&git_dir.join("commondir")) {
            Some(relative) => git_dir.join(relative),
            None => git_dir.clone(),
        };
        Some(Self {
            root: root.to_owned(),
            git_dir,
            common_dir: real_path::of(&common_dir).ok()?,
        })
    }

    /// The main checkout, or a bare repository's folder. It is the same from every worktree.
    pub fn repository(&self) -> PathBuf {
        // `.git`, or the `.bare` that sits beside its worktrees.
        if files::name(&self.common_dir).starts_with('.') {
            files::parent(&self.common_dir).to_owned()
        } else {
            self.common_dir.clone()
        }
    }

    /// Where a path of a linked worktree would be in its repository's main checkout.
    pub fn place_in_repository(path: &Path) -> Option<PathBuf> {
        let tops = path.ancestors().filter(|root| root.join(".git").is_file());
        // A submodule has such a file too, and may be inside a worktree.
        let mut linked = tops.filter_map(Self::at);
        let worktree = linked.find(|checkout| checkout.git_dir.join("commondir").is_file())?;
        let below = path.strip_prefix(&worktree.root).ok()?;
        Some(worktree.repository().join(below))
    }

    /// Reads one small file where it can, unlike [`Self::head`].
    pub fn branch(&self) -> Option<String> {
        let head = first_line(&self.git_dir.join("HEAD"))?;
        match head.strip_prefix("ref: refs/heads/")? {
            ".invalid" => self.head().branch,
            name => Some(name.into()),
        }
    }

    pub fn head(&self) -> Head {
        let head = first_line(&self.git_dir.join("HEAD"));
        let Some(name) = head.as_deref().and_then(|head| head.strip_prefix("ref: ")) else {
            return Head {
                branch: None,
                commit: head,
            };
        };
        if name == "refs/heads/.invalid" {
            // A reftable repository keeps its references in a binary format.
            let ask = |args| Some(self.run_within(HEAD_TIMEOUT, args)?.trim().to_owned());
            return Head {
                branch: ask(&["symbolic-ref", "--short", "HEAD"]),
                commit: ask(&["rev-parse", "HEAD"]),
            };
        }
        let packed = || {
            let refs = files::read_text(&self.common_dir.join("packed-refs")).ok()?;
            refs.lines()
                .find_map(|line| Some(line.strip_suffix(name)?.strip_suffix(' ')?.to_owned()))
        };
        Head {
            branch: name.strip_prefix("refs/heads/").map(Into::into),
            commit: first_line(&self.common_dir.join(name)).or_else(packed),
        }
    }

    /// Paths with uncommitted changes, untracked ones included. `None` if git cannot say.
    pub fn dirty_files(&self) -> Option<Vec<String>> {
        // The repository's settings may hide a submodule's changes.
        let status = self.status("--ignore-submodules=none")?;
        Some(
            status
                .split('\0')
                .filter_map(|entry| entry.get(3..))
                .map(Into::into)
                .collect(),
        )
    }

    /// Paths that differ between a commit and HEAD. `None` if that commit is not here.
    pub fn changed_since(&self, commit: &str) -> Option<Vec<String>> {
        let names = self.run(&[
            "diff",
            "--name-only",
            "-z",
            "--no-renames",
            "--end-of-options",
            commit,
            "HEAD",
            "--",
        ])?;
        Some(names.split_terminator('\0').map(Into::into).collect())
    }

    pub fn has_branch(&self, branch: &str) -> bool {
        self.run(&[
            "show-ref",
            "--verify",
            "--quiet",
            &format!("refs/heads/{branch}"),
        ])
        .is_some()
    }

    /// One row for each path, with a NUL after it.
    pub(super) fn status(&self, flag: &str) -> Option<String> {
        self.run(&["status", "--porcelain", "-z", "--no-renames", "-uall", flag])
    }

    pub(super) fn run(&self, args: &[&str]) -> Option<String> {
        self.run_within(TIMEOUT, args)
    }

    fn run_within(&self, timeout: Duration, args: &[&str]) -> Option<String> {
        let mut git = Command::new("git");
        git.arg("--no-optional-locks")
            .args(args)
            .current_dir(&self.root);
        process::run(&mut git, "", timeout).ok()
    }
}

/// The top of the working tree that holds a folder, else the folder itself, with links resolved.
pub fn worktree_of(folder: &Path) -> PathBuf {
    let Ok(real) = real_path::of(folder) else {
        return folder.to_owned();
    };
    Checkout::find(&real).map_or(real, |checkout| checkout.root)
}

fn first_line(path: &Path) -> Option<String> {
    Some(
        files::read_text(path)
            .ok()?
            .lines()
            .next()?
            .trim()
            .to_owned(),
    )
}

#[test]
fn finds_the_repository_of_a_bare_one_and_passes_over_an_empty_git_folder() {
    let root = tempfile::tempdir().unwrap();
    let root = real_path::of(root.path()).unwrap();
    for (file, content) in [
        ("app/.bare/worktrees/main/HEAD", "ref: refs/heads/main"),
        ("app/.bare/worktrees/main/commondir", "../.."),
        ("app/main/.git", "gitdir: ../.bare/worktrees/main"),
    ] {
        files::replace(&root.join(file), content).unwrap();
    }
    files::create_folder(&root.join("app/main/src/.git")).unwrap();
    let checkout = Checkout::find(&root.join("app/main/src")).unwrap();
    assert_eq!(checkout.root, root.join("app/main"));
    assert_eq!(checkout.repository(), root.join("app"));
}
