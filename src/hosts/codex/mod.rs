//! Codex. It calls a transcript a rollout, and keeps one for each thread.

mod calls;
mod code_mode;
mod files;
mod header;
mod hook;
mod install;
mod known;
mod messages;
mod names;
mod prompts;
mod reader;
mod results;
mod reverts;
mod scope;
mod script;
mod skills;
mod status;
mod tools;
mod usage;
mod wire;

use std::path::Path;

use super::hook::IdDelivery;
use super::host::Host;
use super::info::{Commands, Folders, HostInfo, Worktrees};
use super::plugin::Plugin;
use super::scope::{Scope, ScopeFile};
use super::shells::{Shell, ShellSession};
use super::skill_version;
use super::transcript::{self, TranscriptFiles, Transcripts};
use crate::config::Paths;
use crate::model::{ContextUsage, Pause, Skill, ToolCall};
use crate::shell::{self, effects};
use crate::util::jsonl::ReadProblems;
use crate::util::os;
use crate::util::time::Time;

const NAME: &str = "codex";

const FOLDERS: Folders = Folders {
    variable: "CODEX_HOME",
    default: ".codex",
    inner: None,
    transcripts: "sessions",
    worktrees: Some(Worktrees::InHome("/.codex/worktrees/")),
    local_files: &[],
};

pub static HOST: Host = Host {
    info: HostInfo {
        name: NAME,
        aliases: &[],
        title: "Codex",
        folders: FOLDERS,
        tools: tools::TOOLS,
        commands: Commands {
            resume: |session| format!("codex resume {session}"),
            fork: Some(|session| format!("codex fork {session}")),
            background_flag: None,
        },
        id_variables: &["CODEX_SESSION_ID"],
        compaction_window: |whole| whole,
    },
    transcripts: &Codex,
    plugin: Some(&Plugin {
        hooks: &Codex,
        installer: &install::CodexInstaller,
        scope: &Codex,
        id_delivery: IdDelivery::AtEachStart,
        marks_subagents: true,
        logging_hint: "mcp__sesslog__session_log",
    }),
    shell: Some(&Codex),
};

struct Codex;

impl Transcripts for Codex {
    fn find(
        &self,
        paths: &Paths,
        since: Option<Time>,
        problems: &mut ReadProblems,
    ) -> Vec<Box<dyn TranscriptFiles>> {
        transcript::boxed(files::Files::discover(
            &FOLDERS.home(paths),
            since,
            problems,
        ))
    }

    fn at(&self, path: &Path, paths: &Paths) -> Box<dyn TranscriptFiles> {
        Box::new(files::Files::at(path, &FOLDERS.home(paths)))
    }

    fn marks(&self, path: &Path) -> bool {
        header::is_rollout(path) || header::starts_with_header(path)
    }

    fn context_usage(&self, transcript: &Path, from: u64) -> ContextUsage {
        usage::context_usage(transcript, from)
    }

    fn cut_short(&self, transcript: &Path, from: u64) -> Option<(Pause, Time)> {
        status::cut_short(transcript, from)
    }
}

impl Scope for Codex {
    fn files(&self, paths: &Paths, cwd: &Path) -> Vec<ScopeFile> {
        scope::files_in_scope(&FOLDERS.home(paths), &paths.home, cwd)
    }

    /// Codex has no skill tool: a model loads a skill by printing its file.
    fn skills_loaded_by(&self, call: &ToolCall, _paths: &Paths, cwd: &Path) -> Vec<Skill> {
        let Some(line) = call
            .command
            .as_deref()
            .filter(|line| line.contains("/SKILL.md"))
        else {
            return Vec::new();
        };
        let load = |file| skill_version::on_disk(effects::skill_name(file), Some(&cwd.join(file)));
        let commands = shell::parse(line);
        commands
            .iter()
            .flat_map(effects::skills_read)
            .map(load)
            .collect()
    }
}

impl Shell for Codex {
    fn session(&self, _paths: &Paths) -> Option<ShellSession> {
        let variables = ["CODEX_SESSION_ID", "CODEX_THREAD_ID"];
        let mut session = ShellSession::in_variables(HOST.id(), &variables)?;
        session.agent_id = os::variable("CODEX_THREAD_ID").filter(|id| id != session.id.as_str());
        Some(session)
    }

    fn is_own_process(&self, _pid: u32, name: &str) -> bool {
        name.starts_with(NAME)
    }
}
