//! Everything that knows a host's wire formats and file layout. The rest of the crate sees only events.

mod builder;
mod call;
pub mod claude;
pub mod codex;
pub mod environment;
pub mod payload;
pub mod reply;
pub mod scope;
pub mod skill_version;
mod tools;
mod transcript;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use crate::config::Paths;
use crate::config::Settings;
use crate::model::ContextUsage;
use crate::model::HostId;
use crate::util::files;
use crate::util::jsonl::{self, ReadProblems};
use crate::util::time::Time;
pub use tools::{PLUGIN_SESSION_LOG, tool_kind};
pub use transcript::{LoadedFile, Transcript, interleave};

impl HostId {
    pub const ALL: [HostId; 2] = [HostId::Claude, HostId::Codex];

    pub fn title(self) -> &'static str {
        match self {
            HostId::Claude => "Claude Code",
            HostId::Codex => "Codex",
        }
    }

    /// The command that continues a copy of a session and leaves the original alone.
    pub fn fork_command(self, id: &str) -> String {
        let id = crate::shell::quote(id);
        match self {
            HostId::Claude => format!("claude --resume {id} --fork-session"),
            HostId::Codex => format!("codex fork {id}"),
        }
    }

    pub fn transcripts(self, paths: &Paths) -> PathBuf {
        paths.host(self).join(if self == HostId::Claude {
            "projects"
        } else {
            "sessions"
        })
    }
}

/// How much is taken from tool output, which is most of a transcript and most of the cost of reading one.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Detail {
    Outcomes,
    /// Also the telling lines of each failure.
    Failures,
    /// Also each check's summary lines.
    #[default]
    Evidence,
}

/// What a reader keeps of what it sees.
#[derive(Clone, Copy)]
pub struct ReadOptions<'a> {
    pub settings: &'a Settings,
    pub detail: Detail,
}

/// The files in which a host keeps one session.
pub enum Files {
    Claude(claude::Files),
    Codex(codex::Files),
}

impl Files {
    /// The host's sessions, less those whose files have not changed since `since`.
    pub fn discover(
        host: HostId,
        paths: &Paths,
        since: Option<Time>,
        problems: &mut ReadProblems,
    ) -> Vec<Files> {
        let found: Vec<_> = match host {
            HostId::Claude => claude::Files::discover(&host.transcripts(paths), problems)
                .into_iter()
                .map(Files::Claude)
                .collect(),
            HostId::Codex => codex::Files::discover(paths.host(host), since, problems)
                .into_iter()
                .map(Files::Codex)
                .collect(),
        };
        found
            .into_iter()
            .filter(|files| since.is_none() || files.modified() >= since)
            .collect()
    }

    /// The session of a transcript that may be anywhere, under any name.
    pub fn at(path: &Path, paths: &Paths) -> Files {
        let mut is_codex = codex::is_rollout(path);
        jsonl::read(path, |record, _| {
            is_codex |= codex::is_header(record);
            ControlFlow::Break(())
        });
        match is_codex {
            true => Files::Codex(codex::Files::at(path, paths.host(HostId::Codex))),
            false => Files::Claude(claude::Files::at(path)),
        }
    }

    pub fn id(&self) -> &str {
        match self {
            Files::Claude(files) => &files.id,
            Files::Codex(files) => &files.id,
        }
    }

    pub fn host(&self) -> HostId {
        match self {
            Files::Claude(_) => HostId::Claude,
            Files::Codex(_) => HostId::Codex,
        }
    }

    /// The main thread's newest file.
    pub fn path(&self) -> &Path {
        match self {
            Files::Claude(files) => files.path(),
            Files::Codex(files) => files.path(),
        }
    }

    pub fn modified(&self) -> Option<Time> {
        let threads = self.threads().iter().map(|(_, path)| path.as_path());
        threads
            .chain([self.path()])
            .filter_map(files::modified)
            .max()
    }

    /// The subagents that the host treats as sessions of their own, by id.
    pub fn threads(&self) -> &[(String, PathBuf)] {
        match self {
            Files::Claude(_) => &[],
            Files::Codex(files) => &files.threads,
        }
    }

    /// For such a subagent, read alone, the session that started it.
    pub fn parent(&self) -> Option<&str> {
        match self {
            Files::Claude(_) => None,
            Files::Codex(files) => files.parent.as_deref(),
        }
    }

    pub fn read(&self, options: ReadOptions) -> Transcript {
        match self {
            Files::Claude(files) => files.read(options),
            Files::Codex(files) => files.read(options),
        }
    }
}

/// Reads a bounded part of the file's end, and nothing before `floor`.
pub fn context_usage(host: HostId, transcript: &Path, floor: u64) -> ContextUsage {
    match host {
        HostId::Claude => jsonl::find_last(
            transcript,
            floor,
            &["\"usage\"", "compact_boundary"],
            claude::reading,
        ),
        HostId::Codex => jsonl::find_last(
            transcript,
            floor,
            &["\"token_count\"", "\"compacted\""],
            codex::reading,
        ),
    }
    .unwrap_or_default()
}

#[cfg(test)]
mod tests;
