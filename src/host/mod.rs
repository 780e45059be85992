//! Everything that knows a host's wire formats and file layout. The rest of the crate sees only events.

mod builder;
mod call;
pub mod claude;
pub mod codex;
pub mod environment;
pub mod payload;
pub mod reply;
pub mod scope;
pub mod skill_text;
mod transcript;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use crate::base::files;
use crate::base::jsonl::{self, Health};
use crate::base::time::Time;
use crate::event::Host;
use crate::places::Places;
use crate::settings::Settings;
pub use transcript::{Loaded, Tokens, Transcript, Usage, interleave};

impl Host {
    pub const ALL: [Host; 2] = [Host::Claude, Host::Codex];

    pub fn title(self) -> &'static str {
        match self {
            Host::Claude => "Claude Code",
            Host::Codex => "Codex",
        }
    }

    /// The command that continues a copy of a session and leaves the original alone.
    pub fn fork_command(self, id: &str) -> String {
        let id = crate::shell::quote(id);
        match self {
            Host::Claude => format!("claude --resume {id} --fork-session"),
            Host::Codex => format!("codex fork {id}"),
        }
    }

    pub fn transcripts(self, places: &Places) -> PathBuf {
        places.host(self).join(if self == Host::Claude { "projects" } else { "sessions" })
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
pub struct Lens<'a> {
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
    pub fn discover(host: Host, places: &Places, since: Option<Time>, health: &mut Health) -> Vec<Files> {
        let found: Vec<_> = match host {
            Host::Claude => claude::Files::discover(&host.transcripts(places), health)
                .into_iter()
                .map(Files::Claude)
                .collect(),
            Host::Codex => codex::Files::discover(places.host(host), since, health)
                .into_iter()
                .map(Files::Codex)
                .collect(),
        };
        found.into_iter().filter(|files| since.is_none() || files.modified() >= since).collect()
    }

    /// The session of a transcript that may be anywhere, under any name.
    pub fn at(path: &Path, places: &Places) -> Files {
        let mut is_codex = codex::is_rollout(path);
        jsonl::read(path, |record, _| {
            is_codex |= codex::is_header(record);
            ControlFlow::Break(())
        });
        match is_codex {
            true => Files::Codex(codex::Files::at(path, places.host(Host::Codex))),
            false => Files::Claude(claude::Files::at(path)),
        }
    }

    pub fn id(&self) -> &str {
        match self {
            Files::Claude(files) => &files.id,
            Files::Codex(files) => &files.id,
        }
    }

    pub fn host(&self) -> Host {
        match self {
            Files::Claude(_) => Host::Claude,
            Files::Codex(_) => Host::Codex,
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
        threads.chain([self.path()]).filter_map(files::modified).max()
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

    pub fn read(&self, lens: Lens) -> Transcript {
        match self {
            Files::Claude(files) => files.read(lens),
            Files::Codex(files) => files.read(lens),
        }
    }
}

/// What the end of a transcript says about the model's context.
#[derive(Debug, Default)]
pub struct Reading {
    /// `None` just after a compaction, when the last figure describes a context that is gone.
    pub tokens: Option<u64>,
    pub window: Option<u64>,
}

/// Reads a bounded part of the file's end, and nothing before `floor`.
pub fn reading(host: Host, transcript: &Path, floor: u64) -> Reading {
    match host {
        Host::Claude => {
            jsonl::find_last(transcript, floor, &["\"usage\"", "compact_boundary"], claude::reading)
        }
        Host::Codex => {
            jsonl::find_last(transcript, floor, &["\"token_count\"", "\"compacted\""], codex::reading)
        }
    }
    .unwrap_or_default()
}

#[cfg(test)]
mod tests;
