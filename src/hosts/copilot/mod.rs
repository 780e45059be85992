//! GitHub's Copilot CLI. It keeps a session and its subagents in one file of events.

mod files;
mod hook;
mod install;
mod known;
mod latest;
mod prompts;
mod reader;
mod results;
mod scope;
mod subagents;
mod thread;
mod tools;
mod totals;
mod wire;

use std::path::{Path, PathBuf};

use super::hook::IdDelivery;
use super::host::Host;
use super::info::{Commands, Folders, HostInfo};
use super::plugin::Plugin;
use super::scope::{Scope, ScopeFile};
use super::shells::{Shell, ShellSession};
use super::transcript::{self, TranscriptFiles, Transcripts};
use crate::config::Paths;
use crate::model::{ContextUsage, Pause};
use crate::util::jsonl::ReadProblems;
use crate::util::process_id;
use crate::util::time::Time;

const NAME: &str = "copilot";

const FOLDERS: Folders = Folders {
    variable: "COPILOT_HOME",
    default: ".copilot",
    inner: None,
    transcripts: "session-state",
    worktrees: None,
    local_files: &[".github/copilot/settings.local.json"],
};

pub static HOST: Host = Host {
    info: HostInfo {
        name: NAME,
        aliases: &["copilot-cli"],
        title: "Copilot CLI",
        folders: FOLDERS,
        tools: tools::TOOLS,
        commands: Commands {
            resume: |session| format!("copilot --resume={session}"),
            fork: None,
            background_flag: None,
        },
        id_variables: &["COPILOT_AGENT_SESSION_ID"],
        compaction_window: |whole| whole,
    },
    transcripts: &Copilot,
    plugin: Some(&Plugin {
        hooks: &Copilot,
        installer: &install::CopilotInstaller,
        scope: &Copilot,
        id_delivery: IdDelivery::AtStartAndAfterCompaction,
        marks_subagents: true,
        logging_hint: "sesslog-session_log",
    }),
    shell: Some(&Copilot),
};

struct Copilot;

impl Transcripts for Copilot {
    fn find(
        &self,
        paths: &Paths,
        _since: Option<Time>,
        _problems: &mut ReadProblems,
    ) -> Vec<Box<dyn TranscriptFiles>> {
        transcript::boxed(files::Files::discover(&FOLDERS.transcripts(paths)))
    }

    fn at(&self, path: &Path, _paths: &Paths) -> Box<dyn TranscriptFiles> {
        Box::new(files::Files::at(path))
    }

    fn marks(&self, path: &Path) -> bool {
        files::stated_id(path).is_some()
    }

    fn context_usage(&self, transcript: &Path, from: u64) -> ContextUsage {
        latest::context_usage(transcript, from)
    }

    fn cut_short(&self, transcript: &Path, from: u64) -> Option<(Pause, Time)> {
        latest::cut_short(transcript, from)
    }
}

impl Scope for Copilot {
    fn files(&self, paths: &Paths, cwd: &Path) -> Vec<ScopeFile> {
        scope::files_in_scope(&FOLDERS.home(paths), &paths.home, cwd)
    }

    fn skill_file(&self, name: &str, paths: &Paths, cwd: &Path) -> Option<PathBuf> {
        scope::skill_file(name, self.files(paths, cwd))
    }
}

impl Shell for Copilot {
    fn session(&self, paths: &Paths) -> Option<ShellSession> {
        let mut session = ShellSession::in_variables(HOST.id(), HOST.info.id_variables)?;
        let (id, folder) = (&session.id, FOLDERS.transcripts(paths));
        if !files::has_session(&folder, id.as_str()) && !paths.log(id).exists() {
            let owner = subagents::owner_of_shell(&folder, id.as_str())?;
            (session.id, session.agent_id) = (owner.session_id, owner.agent_id);
        }
        Some(session)
    }

    /// On Linux the client bears the name of its main thread, as any Node program's does.
    fn is_own_process(&self, pid: u32, name: &str) -> bool {
        name == NAME || process_id::program_name(pid).is_some_and(|file| file.starts_with(NAME))
    }
}
