//! What sesslog asks of git.
//!
//! Hooks use only the functions that read files, since starting `git` costs milliseconds.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::files;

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
            .find_map(|root| {
                let dot_git = root.join(".git");
                let git_dir = match dot_git.metadata().ok()?.is_dir() {
                    true => dot_git,
                    false => root.join(first_line(&dot_git)?.strip_prefix("gitdir:")?.trim()),
                };
                let common_dir = first_line(&git_dir.join("commondir"))
                    .map_or(git_dir.clone(), |up| git_dir.join(up));
                Some(Self {
                    root: root.to_owned(),
                    git_dir,
                    common_dir: common_dir.canonicalize().ok()?,
                })
            })
    }

    /// The main checkout: the same from every worktree.
    pub fn repository(&self) -> PathBuf {
        match self.common_dir.ends_with(".git") {
            true => files::parent(&self.common_dir).to_owned(),
            false => self.common_dir.clone(),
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
            let ask = |args| self.run(args).map(|answer| answer.trim().to_owned());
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
        let status = self.run(&[
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
        ])?;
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

    fn run(&self, args: &[&str]) -> Option<String> {
        let mut git = Command::new("git");
        git.arg("--no-optional-locks")
            .args(args)
            .current_dir(&self.root)
            .stdin(Stdio::null());
        let output = git.output().ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).into_owned())
    }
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
