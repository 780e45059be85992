//! Claude Code.

mod attachments;
mod file_changes;
mod files;
mod folder;
mod forks;
mod hook;
mod install;
mod known;
mod main_file;
mod messages;
mod queue;
mod reader;
mod recorded_cost;
mod relayed;
mod results;
mod scope;
mod shell;
mod skills;
mod status;
mod thread;
mod titles;
mod tools;
mod turns;
mod unreported;
mod usage;
mod user_words;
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
use crate::model::{ContextUsage, Pause};
use crate::util::jsonl::ReadProblems;
use crate::util::os;
use crate::util::time::Time;

const NAME: &str = "claude";

const FOLDERS: Folders = Folders {
    variable: "CLAUDE_CONFIG_DIR",
    default: ".claude",
    inner: None,
    transcripts: "projects",
    worktrees: Some(Worktrees::InRepository("/.claude/worktrees/")),
    local_files: &[
        ".claude/settings.local.json",
        ".claude/scheduled_tasks.json",
        ".claude/scheduled_tasks.lock",
    ],
};

pub static HOST: Host = Host {
    info: HostInfo {
        name: NAME,
        aliases: &["claude-code", "claude_code"],
        title: "Claude Code",
        folders: FOLDERS,
        tools: tools::TOOLS,
        commands: Commands {
            resume: |session| format!("claude --resume {session}"),
            fork: Some(|session| format!("claude --resume {session} --fork-session")),
            background_flag: Some("--bg"),
        },
        id_variables: &["CLAUDE_SESSION_ID", "CLAUDE_CODE_SESSION_ID"],
        compaction_window: |whole| whole.min(400_000),
    },
    transcripts: &Claude,
    plugin: Some(&Plugin {
        hooks: &Claude,
        installer: &install::ClaudeInstaller,
        scope: &Claude,
        id_delivery: IdDelivery::AtEachStart,
        marks_subagents: true,
        logging_hint: "mcp__plugin_sesslog_sesslog__session_log, or `sesslog log` in a shell",
    }),
    shell: Some(&Claude),
};

struct Claude;

impl Transcripts for Claude {
    fn find(
        &self,
        paths: &Paths,
        _since: Option<Time>,
        problems: &mut ReadProblems,
    ) -> Vec<Box<dyn TranscriptFiles>> {
        // A few versions kept their files under `.config`.
        let former_home = paths.program_folder(FOLDERS.variable, ".config/claude");
        let roots = [FOLDERS.transcripts(paths), former_home.join("projects")];
        transcript::boxed(files::Files::discover(&roots, problems))
    }

    fn at(&self, path: &Path, _paths: &Paths) -> Box<dyn TranscriptFiles> {
        Box::new(files::Files::at(path))
    }

    /// No record is sure to be in a transcript of Claude Code's, and in no other host's.
    fn marks(&self, _path: &Path) -> bool {
        false
    }

    fn may_own(&self, path: &Path) -> bool {
        known::is_transcript(path)
    }

    fn context_usage(&self, transcript: &Path, from: u64) -> ContextUsage {
        usage::context_usage(transcript, from)
    }

    fn cut_short(&self, transcript: &Path, from: u64) -> Option<(Pause, Time)> {
        status::cut_short(transcript, from)
    }

    /// The client looks under the folder that it is started in, and a worktree moves the file.
    fn resume_folder<'a>(&self, transcript: &Path, visited: &[&'a str]) -> Option<&'a str> {
        let around = visited
            .iter()
            .flat_map(|folder| Path::new(*folder).ancestors());
        let mut around = around.filter_map(Path::to_str);
        let filed_under = around.find(|folder| files::is_filed_under(transcript, folder));
        filed_under.or(visited.first().copied())
    }
}

impl Scope for Claude {
    fn files(&self, paths: &Paths, cwd: &Path) -> Vec<ScopeFile> {
        scope::files_in_scope(&FOLDERS.home(paths), cwd)
    }

    fn skill_file(&self, name: &str, paths: &Paths, cwd: &Path) -> Option<PathBuf> {
        scope::skill_file(name, &FOLDERS.home(paths), cwd)
    }
}

impl Shell for Claude {
    fn session(&self, _paths: &Paths) -> Option<ShellSession> {
        let variables = ["CLAUDE_CODE_SESSION_ID", shell::EXPORTED_ID];
        Some(ShellSession {
            names_agent: false,
            ..ShellSession::in_variables(HOST.id(), &variables)?
        })
    }

    /// Older clients do not state their pid.
    fn is_own_process(&self, pid: u32, name: &str) -> bool {
        self.stated_pid() == Some(pid) || name == NAME && os::variable("CLAUDECODE").is_some()
    }

    fn stated_pid(&self) -> Option<u32> {
        os::variable("CLAUDE_PID")?.parse().ok()
    }
}
