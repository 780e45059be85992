//! Telling the work from what was only tried out in a temporary folder.

use std::path::{Path, PathBuf};

use super::{Facts, command_lines};
use crate::shell::effects::{self, Change};
use crate::shell::path::{enter, is_scratch, is_unknown, normalise};

pub struct Scratch {
    /// The project and its worktrees, which hold work even in a temporary folder.
    work: Vec<PathBuf>,
    /// The repositories that the session started from nothing.
    created: Vec<PathBuf>,
}

impl Scratch {
    pub(super) fn of(facts: &Facts) -> Self {
        let session = facts.session;
        let cwd = session.context.cwd.clone();
        // Finding a repository that was not recorded means looking at the disk.
        let repository = match cwd.as_deref().is_some_and(is_scratch) {
            true => session.repository(),
            false => session.context.repository.clone(),
        };
        let project = cwd.into_iter().chain(repository);
        let mut scratch = Self {
            work: project.map(|folder| normalise(&folder)).collect(),
            created: Vec::new(),
        };
        for line in command_lines::of(facts) {
            for (position, command) in line.commands.iter().enumerate() {
                let folder = || line.folder(position);
                match (command.program(), command.subcommand()) {
                    ("git", ("init", args)) => {
                        let named = effects::operands(args, &["-b", "--initial-branch"]).pop();
                        scratch.created.push(enter(&folder(), named.as_deref()));
                    }
                    ("git", ("worktree", _)) if !scratch.holds(&folder()) => {
                        if let Some(Change::NewWorktree(path)) = effects::change(command) {
                            scratch.work.push(enter(&folder(), Some(&path)));
                        }
                    }
                    _ => {}
                }
            }
        }
        scratch
    }

    pub fn holds(&self, path: &Path) -> bool {
        let is_temporary =
            is_scratch(&path.to_string_lossy()) || is_unknown(path) && self.was_created(path);
        is_temporary && !self.work.iter().any(|top| path.starts_with(top))
    }

    /// Whether it is in a throwaway repository. A clone in a temporary folder has a real remote.
    pub fn holds_repository(&self, path: &Path) -> bool {
        self.holds(path) && self.was_created(path)
    }

    fn was_created(&self, path: &Path) -> bool {
        self.created.iter().any(|top| path.starts_with(top))
    }
}
