//! Pi. It has no command hooks, so its sessions are known from its files and its shells alone.

mod files;
mod messages;
mod reader;
mod tools;
mod tree;
mod usage;
mod wire;

use std::path::{Path, PathBuf};

use super::host::{Host, ShellSession, session_variable};
use super::transcript::TranscriptFiles;
use crate::config::Paths;
use crate::model::{Context, ContextUsage, ToolKind};
use crate::util::jsonl::ReadProblems;
use crate::util::os;
use crate::util::time::Time;

const NAME: &str = "pi";

pub struct Pi;

impl Host for Pi {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Pi"
    }

    fn home_variable(&self) -> &'static str {
        "PI_CODING_AGENT_DIR"
    }

    fn home(&self, paths: &Paths) -> PathBuf {
        paths.program_folder(self.home_variable(), ".pi/agent")
    }

    fn tool_kind(&self, name: &str) -> ToolKind {
        tools::kind(name)
    }

    /// Its other tools are named by everyday words.
    fn tool_names_pattern(&self) -> &'static str {
        r"\b(codemode|mcp__\w+)\b"
    }

    fn id_variables(&self) -> &'static [&'static str] {
        &["PI_SESSION_ID"]
    }

    fn shell_session(&self, _paths: &Paths) -> Option<ShellSession> {
        // The client always sets both. Another name in the second is that of an agent below it.
        let is_outer = os::variable("PI_CODING_AGENT").is_some()
            && os::variable("AI_AGENT").is_some_and(|agent| agent != NAME);
        let (id, variable) = session_variable(self.id_variables()).filter(|_| !is_outer)?;
        Some(ShellSession {
            host: self.id(),
            id,
            agent_id: None,
            names_agent: true,
            variable,
        })
    }

    fn shell_context(&self) -> Option<Context> {
        Some(Context {
            host: Some(self.id()),
            transcript_path: os::variable("PI_SESSION_FILE"),
            ..Default::default()
        })
    }

    fn is_own_process(&self, _pid: u32, name: &str) -> bool {
        matches!(name, NAME | "pi-rpc")
    }

    fn transcript_folder(&self, paths: &Paths) -> PathBuf {
        self.home(paths).join("sessions")
    }

    fn find_transcripts(
        &self,
        paths: &Paths,
        _since: Option<Time>,
        problems: &mut ReadProblems,
    ) -> Vec<Box<dyn TranscriptFiles>> {
        let mut folders = vec![self.transcript_folder(paths)];
        folders.extend(files::chosen_folder(&self.home(paths), paths));
        let found = files::File::discover(&folders, problems);
        found.into_iter().map(|file| Box::new(file) as _).collect()
    }

    fn marks_transcript(&self, path: &Path) -> bool {
        wire::Header::read(path).is_some()
    }

    fn transcript_at(&self, path: &Path, _paths: &Paths) -> Box<dyn TranscriptFiles> {
        Box::new(files::File::at(path))
    }

    fn context_usage(&self, transcript: &Path, from: u64) -> ContextUsage {
        usage::context_usage(transcript, from)
    }

    /// It finds an id only in the folders that it names after projects.
    fn session_argument<'a>(&self, id: &'a str, transcript: &'a Path) -> &'a str {
        let folder = transcript
            .parent()
            .and_then(|folder| folder.file_name()?.to_str());
        let is_filed = folder.is_some_and(|name| name.starts_with("--"));
        transcript.to_str().filter(|_| !is_filed).unwrap_or(id)
    }

    fn resume_command(&self, quoted_id: &str) -> String {
        format!("pi --session {quoted_id}")
    }

    fn fork_command(&self, quoted_id: &str) -> Option<String> {
        Some(format!("pi --fork {quoted_id}"))
    }
}
