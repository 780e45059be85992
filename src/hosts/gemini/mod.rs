//! Gemini CLI. It calls a plugin an extension, a transcript a chat and a compaction a compression.

mod chat;
mod files;
mod hook;
mod install;
mod latest;
mod prompts;
mod reader;
mod results;
mod scope;
mod tools;
mod wire;

use std::path::{Path, PathBuf};

use super::hook::IdDelivery;
use super::host::Host;
use super::info::{Commands, Folders, HostInfo, Worktrees};
use super::plugin::Plugin;
use super::scope::{Scope, ScopeFile};
use super::shells::{Shell, ShellSession};
use super::transcript::{self, TranscriptFiles, Transcripts};
use crate::config::Paths;
use crate::model::{ContextUsage, FileRole, Pause};
use crate::util::jsonl::ReadProblems;
use crate::util::os;
use crate::util::process_id::Process;
use crate::util::time::Time;

const NAME: &str = "gemini";

const FOLDERS: Folders = Folders {
    // The variable stands in for the user's home folder, and not for `.gemini`.
    variable: "GEMINI_CLI_HOME",
    default: "",
    inner: Some(".gemini"),
    transcripts: "tmp",
    worktrees: Some(Worktrees::InRepository("/.gemini/worktrees/")),
    local_files: &[],
};

/// Where the client keeps its chats when it runs in the macOS sandbox.
const SANDBOXED_TRANSCRIPTS: &str = ".cache/.gemini/tmp";

pub static HOST: Host = Host {
    info: HostInfo {
        name: NAME,
        aliases: &["gemini-cli"],
        title: "Gemini CLI",
        folders: FOLDERS,
        tools: tools::TOOLS,
        commands: Commands {
            resume: |session| format!("gemini --resume {session}"),
            fork: None,
            background_flag: None,
        },
        id_variables: &[],
        // Half is the default of the client's `model.compressionThreshold`.
        compaction_window: |whole| whole / 2,
    },
    transcripts: &Gemini,
    plugin: Some(&Plugin {
        hooks: &Gemini,
        installer: &install::GeminiInstaller,
        scope: &Gemini,
        // Without a terminal, context from a start is put in front of the first prompt, and the
        // client drops a message that begins so when it resumes. After `/clear` it does not arrive.
        id_delivery: IdDelivery::WithPrompt,
        marks_subagents: false,
        logging_hint: "mcp_sesslog_session_log",
    }),
    shell: Some(&Gemini),
};

struct Gemini;

impl Transcripts for Gemini {
    fn find(
        &self,
        paths: &Paths,
        since: Option<Time>,
        problems: &mut ReadProblems,
    ) -> Vec<Box<dyn TranscriptFiles>> {
        let sandboxed = FOLDERS.variable_value(paths).join(SANDBOXED_TRANSCRIPTS);
        let roots = [FOLDERS.transcripts(paths), sandboxed];
        transcript::boxed(files::Files::discover(&roots, since, problems))
    }

    fn at(&self, path: &Path, _paths: &Paths) -> Box<dyn TranscriptFiles> {
        Box::new(files::Files::at(path))
    }

    fn marks(&self, path: &Path) -> bool {
        chat::Chat::open(path).is_ok()
    }

    fn context_usage(&self, transcript: &Path, from: u64) -> ContextUsage {
        latest::context_usage(transcript, from)
    }

    fn cut_short(&self, transcript: &Path, from: u64) -> Option<(Pause, Time)> {
        latest::cut_short(transcript, from)
    }

    /// The client looks only among the sessions of the folder that it is started in.
    fn resume_folder<'a>(&self, _transcript: &Path, visited: &[&'a str]) -> Option<&'a str> {
        visited.first().copied()
    }
}

impl Scope for Gemini {
    fn files(&self, paths: &Paths, cwd: &Path) -> Vec<ScopeFile> {
        scope::files_in_scope(&FOLDERS.home(paths), cwd)
    }

    fn skill_file(&self, name: &str, paths: &Paths, cwd: &Path) -> Option<PathBuf> {
        let wanted = Path::new(name).join("SKILL.md");
        (self.files(paths, cwd).iter())
            .filter(|file| file.role == FileRole::Skill && file.path.ends_with(&wanted))
            .map(|file| file.path.clone())
            .find(|path| path.is_file())
    }
}

impl Shell for Gemini {
    fn session(&self, _paths: &Paths) -> Option<ShellSession> {
        None
    }

    fn is_own_process(&self, pid: u32, name: &str) -> bool {
        self.stated_pid() == Some(pid) || name == NAME
    }

    fn runs_shell_without_id(&self) -> bool {
        os::variable("GEMINI_CLI").is_some()
    }

    /// The client bears Node's name. It gives this variable to its hooks, and to nothing else.
    fn stated_pid(&self) -> Option<u32> {
        os::variable("GEMINI_SESSION_ID")?;
        Some(Process::caller()?.pid)
    }
}
