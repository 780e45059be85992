//! What is constant about a host: its names, folders, tools and commands.

use std::path::PathBuf;

use crate::config::Paths;
use crate::model::ToolKind;
use crate::shell::failure::Wordings;

pub struct HostInfo {
    /// The name in logs and in `--host`. It is also the name of the host's program.
    pub name: &'static str,
    /// Other names that are accepted for the host.
    pub aliases: &'static [&'static str],
    /// The name for people.
    pub title: &'static str,
    pub folders: Folders,
    pub tools: Tools,
    pub commands: Commands,
    /// The variables from which a shell or a skill can take the real session id.
    pub id_variables: &'static [&'static str],
    /// How much of a model's window the host uses before it compacts.
    pub compaction_window: fn(u64) -> u64,
}

pub struct Folders {
    /// The variable that moves the host's own folder.
    pub variable: &'static str,
    /// The folder that the variable names when it is not set, below the user's home.
    pub default: &'static str,
    /// The host's own folder within that one, if the two differ.
    pub inner: Option<&'static str>,
    /// The folder of transcripts, below the host's own folder.
    pub transcripts: &'static str,
    pub worktrees: Option<Worktrees>,
    /// The files that the host keeps for itself in a project's folder, and that no team shares.
    pub local_files: &'static [&'static str],
}

impl Folders {
    /// What the variable would be set to, to name the folder that is in use.
    pub fn variable_value(&self, paths: &Paths) -> PathBuf {
        paths.program_folder(self.variable, self.default)
    }

    /// The host's own folder.
    pub fn home(&self, paths: &Paths) -> PathBuf {
        let mut home = self.variable_value(paths);
        home.extend(self.inner);
        home
    }

    pub fn transcripts(&self, paths: &Paths) -> PathBuf {
        self.home(paths).join(self.transcripts)
    }
}

/// Where a host makes git worktrees. The text is the marker that their paths hold.
#[derive(Clone, Copy)]
pub enum Worktrees {
    /// `<repository><marker><name>`
    InRepository(&'static str),
    /// `<home><marker><id>/<repository's name>`
    InHome(&'static str),
}

impl Worktrees {
    /// The top of the worktree that holds a path.
    pub fn around(self, path: &str) -> Option<&str> {
        let (marker, depth) = match self {
            Self::InRepository(marker) => (marker, 1),
            Self::InHome(marker) => (marker, 2),
        };
        let (_, below) = path.split_once(marker)?;
        let inside = below.splitn(depth + 1, '/').nth(depth);
        Some(&path[..path.len() - inside.map_or(0, |inside| inside.len() + 1)])
    }

    /// The repository of a folder in a worktree. Where the path gives only the repository's name,
    /// a path that all of its worktrees share stands in for it.
    pub fn repository_of(self, folder: &str) -> Option<String> {
        match self {
            Self::InRepository(marker) => Some(folder.split_once(marker)?.0.into()),
            Self::InHome(marker) => {
                let (home, below) = folder.split_once(marker)?;
                Some(format!("{home}{marker}{}", below.split('/').nth(1)?))
            }
        }
    }
}

pub struct Tools {
    /// What the tool with a name does.
    pub kind: fn(&str) -> ToolKind,
    /// How the host words the failures of its own tools.
    pub wordings: Wordings,
    /// A regular expression for the tools' names, as a person's notes would have them.
    pub names_pattern: Option<&'static str>,
    /// How the id of a call starts if a [`ToolKind::Script`] call made it.
    pub scripted_id_prefix: Option<&'static str>,
}

impl Tools {
    pub const fn new(kind: fn(&str) -> ToolKind) -> Self {
        Self {
            kind,
            wordings: Wordings::NONE,
            names_pattern: None,
            scripted_id_prefix: None,
        }
    }
}

/// Command lines of the host's program.
pub struct Commands {
    /// Continues a session, given the quoted argument that names it.
    pub resume: fn(&str) -> String,
    /// Continues a copy of a session, given the quoted argument that names it.
    pub fork: Option<fn(&str) -> String>,
    /// The flag that starts a session on a prompt in the background, and returns at once.
    pub background_flag: Option<&'static str>,
}
