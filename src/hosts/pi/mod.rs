//! Pi. It has no command hooks, so its sessions are known from its files and its shells alone.

mod files;
mod messages;
mod reader;
mod tools;
mod tree;
mod usage;
mod wire;

use std::path::Path;

use super::host::Host;
use super::info::{Commands, Folders, HostInfo};
use super::shells::{Shell, ShellSession};
use super::transcript::{self, TranscriptFiles, Transcripts};
use crate::config::Paths;
use crate::model::{Context, ContextUsage};
use crate::util::jsonl::ReadProblems;
use crate::util::os;
use crate::util::time::Time;

const NAME: &str = "pi";

const FOLDERS: Folders = Folders {
    variable: "PI_CODING_AGENT_DIR",
    default: ".pi/agent",
    inner: None,
    transcripts: "sessions",
    worktrees: None,
    local_files: &[],
};

pub static HOST: Host = Host {
    info: HostInfo {
        name: NAME,
        aliases: &[],
        title: "Pi",
        folders: FOLDERS,
        tools: tools::TOOLS,
        commands: Commands {
            resume: |session| format!("pi --session {session}"),
            fork: Some(|session| format!("pi --fork {session}")),
            background_flag: None,
        },
        id_variables: &["PI_SESSION_ID"],
        compaction_window: |whole| whole,
    },
    transcripts: &Pi,
    plugin: None,
    shell: Some(&Pi),
};

struct Pi;

impl Transcripts for Pi {
    fn find(
        &self,
        paths: &Paths,
        _since: Option<Time>,
        problems: &mut ReadProblems,
    ) -> Vec<Box<dyn TranscriptFiles>> {
        let mut folders = vec![FOLDERS.transcripts(paths)];
        folders.extend(files::chosen_folder(&FOLDERS.home(paths), paths));
        transcript::boxed(files::File::discover(&folders, problems))
    }

    fn at(&self, path: &Path, _paths: &Paths) -> Box<dyn TranscriptFiles> {
        Box::new(files::File::at(path))
    }

    fn marks(&self, path: &Path) -> bool {
        wire::Header::read(path).is_some()
    }

    fn context_usage(&self, transcript: &Path, from: u64) -> ContextUsage {
        usage::context_usage(transcript, from)
    }

    /// Pi finds an id only in the folders that it names after projects.
    fn session_argument<'a>(&self, id: &'a str, transcript: &'a Path) -> &'a str {
        let folder = transcript
            .parent()
            .and_then(|folder| folder.file_name()?.to_str());
        let is_filed = folder.is_some_and(|name| name.starts_with("--"));
        transcript.to_str().filter(|_| !is_filed).unwrap_or(id)
    }
}

impl Shell for Pi {
    fn session(&self, _paths: &Paths) -> Option<ShellSession> {
        // The client always sets both. Another name in the second is that of an agent below it.
        let is_outer = os::variable("PI_CODING_AGENT").is_some()
            && os::variable("AI_AGENT").is_some_and(|agent| agent != NAME);
        ShellSession::in_variables(HOST.id(), HOST.info.id_variables).filter(|_| !is_outer)
    }

    fn is_own_process(&self, _pid: u32, name: &str) -> bool {
        matches!(name, NAME | "pi-rpc")
    }

    fn context(&self) -> Option<Context> {
        Some(Context {
            host: Some(HOST.id()),
            transcript_path: os::variable("PI_SESSION_FILE"),
            ..Default::default()
        })
    }
}
