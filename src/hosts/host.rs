//! What sesslog needs from a host.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::Value;

use super::hook::{HistoryCut, HookInput, IdDelivery, Reply, StatusLineInput};
use super::installer::Installer;
use super::scope::ScopeFile;
use super::transcript::{ReadOptions, TranscriptFiles};
use crate::config::Paths;
use crate::model::{Context, ContextUsage, HostId, Pause, SessionId, Skill, ToolCall, ToolKind};
use crate::util::json::Json;
use crate::util::jsonl::ReadProblems;
use crate::util::time::Time;

/// A program that runs a coding agent.
pub trait Host: Sync {
    /// The name in logs and in `--host`. It is also the name of the host's program.
    fn name(&self) -> &'static str;

    /// Other names that are accepted for it.
    fn aliases(&self) -> &'static [&'static str] {
        &[]
    }

    /// The name for people.
    fn title(&self) -> &'static str;

    fn id(&self) -> HostId {
        HostId::new(self.name())
    }

    /// The variable that moves the host's own folder.
    fn home_variable(&self) -> &'static str;

    /// What that variable would be set to, to name the folder that is in use.
    fn home_variable_value(&self, paths: &Paths) -> PathBuf {
        self.home(paths)
    }

    /// The host's own folder.
    fn home(&self, paths: &Paths) -> PathBuf {
        paths.program_folder(self.home_variable(), &format!(".{}", self.name()))
    }

    fn tool_kind(&self, name: &str) -> ToolKind;

    /// A regular expression for its tools' names, as a person's notes would have them.
    fn tool_names_pattern(&self) -> &'static str;

    /// Whether a call was made by one of the host's [`ToolKind::Script`] calls.
    fn is_made_by_script(&self, _call: &ToolCall) -> bool {
        false
    }

    /// `None` for a host that has no plugin of ours. Only its history is read.
    fn installer(&self) -> Option<&'static dyn Installer> {
        None
    }

    // Hooks. A host without an installer needs none of these.

    /// Whether a payload could only be this host's.
    fn marks_payload(&self, _payload: Json) -> bool {
        false
    }

    /// Whether a payload is another program's, though it came through this host's plugin.
    fn disowns_payload(&self, _payload: Json) -> bool {
        false
    }

    fn read_hook<'a>(
        &self,
        _payload: Json<'a>,
        _paths: &Paths,
        _options: ReadOptions,
    ) -> Result<HookInput<'a>> {
        bail!(
            "sesslog has no hooks for {}; nothing was recorded",
            self.title()
        )
    }

    /// What the hook prints. `None` for silence, and for a reply that the host would not accept.
    fn render_reply(&self, _event_name: &str, _reply: Reply) -> Option<String> {
        None
    }

    fn id_delivery(&self) -> IdDelivery {
        IdDelivery::AtEachStart
    }

    /// How the model lost history with no event to say so, if a transcript shows that after the
    /// byte `read_to`. Moves `read_to` past what it has read.
    fn history_cut(&self, _transcript: &Path, _read_to: &mut u64) -> Option<HistoryCut> {
        None
    }

    /// Whether its hooks say that an event is a subagent's.
    fn marks_subagents(&self) -> bool {
        true
    }

    /// Tells the model how to reach our logging tool in this host.
    fn logging_hint(&self) -> &'static str {
        "`sesslog log` in a shell"
    }

    /// Passes the session's id on to its shells, if the host needs our help with that.
    fn export_id(&self, _id: &SessionId) -> Result<()> {
        Ok(())
    }

    /// The skills that a successful call loaded.
    fn skills_loaded_by(&self, _call: &ToolCall, _paths: &Paths, _cwd: &Path) -> Vec<Skill> {
        Vec::new()
    }

    /// A skill that the user invoked by name, with its version if its file can be found.
    fn skill_named(&self, name: &str, _paths: &Paths, _cwd: &Path) -> Skill {
        Skill::new(name, None)
    }

    /// The instructions, settings, skills and plugins that the host would find from a folder.
    fn files_in_scope(&self, _paths: &Paths, _cwd: &Path) -> Vec<ScopeFile> {
        Vec::new()
    }

    // Shells and the MCP server.

    /// The variables from which a shell or a skill can take the real session id.
    fn id_variables(&self) -> &'static [&'static str] {
        &[]
    }

    /// The session that this process's environment says it runs in.
    fn shell_session(&self, paths: &Paths) -> Option<ShellSession>;

    /// What its shells say about their session, if no hook of ours records that.
    fn shell_context(&self) -> Option<Context> {
        None
    }

    /// Whether this process runs in a shell of the host's that is not told its session. The
    /// session is then the one whose hooks a process above this one runs.
    fn runs_shell_without_id(&self) -> bool {
        false
    }

    /// Whether a process above this one is the host's.
    fn is_own_process(&self, pid: u32, name: &str) -> bool {
        self.stated_pid() == Some(pid) || name == self.name()
    }

    /// The host's process, if it names that in the environment of its hooks.
    fn stated_pid(&self) -> Option<u32> {
        None
    }

    /// The input of a status-line command, if the host runs one.
    fn read_status_line(&self, _json: Json) -> Option<StatusLineInput> {
        None
    }

    /// Who made an MCP call, if the host says so in the call's `_meta`.
    fn mcp_caller(&self, _meta: &Value) -> Option<Caller> {
        None
    }

    // Transcripts.

    fn transcript_folder(&self, paths: &Paths) -> PathBuf;

    /// The host's sessions. Those that have not changed since `since` may be left out.
    fn find_transcripts(
        &self,
        paths: &Paths,
        since: Option<Time>,
        problems: &mut ReadProblems,
    ) -> Vec<Box<dyn TranscriptFiles>>;

    /// Whether a file could only be this host's transcript.
    fn marks_transcript(&self, _path: &Path) -> bool {
        false
    }

    /// Whether a file that bears no host's mark reads as this host's transcript.
    fn may_own_transcript(&self, _path: &Path) -> bool {
        false
    }

    fn transcript_at(&self, path: &Path, paths: &Paths) -> Box<dyn TranscriptFiles>;

    /// Reads a bounded part of a transcript's end, and nothing before the byte `from`.
    fn context_usage(&self, _transcript: &Path, _from: u64) -> ContextUsage {
        ContextUsage::default()
    }

    /// Why and when the last turn was cut short, if a transcript shows that after the byte `from`.
    fn cut_short(&self, _transcript: &Path, _from: u64) -> Option<(Pause, Time)> {
        None
    }

    /// How much of a model's window it uses before it compacts.
    fn compaction_window(&self, model_window: u64) -> u64 {
        model_window
    }

    /// What names a session in the commands that continue it.
    fn session_argument<'a>(&self, id: &'a str, _transcript: &'a Path) -> &'a str {
        id
    }

    /// The command that continues a session.
    fn resume_command(&self, quoted_id: &str) -> String;

    /// Where to run that command, given the folders that the session worked in, in order.
    fn resume_folder<'a>(&self, _transcript: &Path, visited: &[&'a str]) -> Option<&'a str> {
        visited.last().copied()
    }

    /// The command that continues a copy of a session and leaves the original alone.
    fn fork_command(&self, _quoted_id: &str) -> Option<String> {
        None
    }

    /// The program and arguments that start a session in the background and return at once.
    fn background_command(&self, _prompt: &str) -> Option<Vec<String>> {
        None
    }

    /// The top of the worktree that holds a path, if it is one of those that this host makes.
    fn worktree_around<'a>(&self, _path: &'a str) -> Option<&'a str> {
        None
    }

    /// The repository of a folder inside one of the worktrees that this host makes.
    fn repository_of_worktree(&self, _folder: &str) -> Option<String> {
        None
    }
}

/// Who is calling sesslog, according to the host.
#[derive(Debug, Clone)]
pub struct Caller {
    pub session_id: SessionId,
    pub agent_id: Option<String>,
}

/// The session that a shell belongs to.
#[derive(Debug, Clone)]
pub struct ShellSession {
    pub host: HostId,
    pub id: SessionId,
    pub agent_id: Option<String>,
    /// False if a subagent's shell has the same variables as the main agent's.
    pub names_agent: bool,
    /// The variable that held the id, or "process" if the host's process led to it.
    pub variable: &'static str,
}

/// The first of these variables that holds a session id.
pub fn session_variable(names: &[&'static str]) -> Option<(SessionId, &'static str)> {
    names.iter().find_map(|&name| {
        let id = SessionId::new(&crate::util::os::variable(name)?)?;
        Some((id, name))
    })
}

/// A path up to the end of the first `depth` names after `marker`.
pub fn folder_below<'a>(path: &'a str, marker: &str, depth: usize) -> Option<&'a str> {
    let (_, below) = path.split_once(marker)?;
    let rest = below
        .splitn(depth + 1, '/')
        .nth(depth)
        .map_or(0, |rest| rest.len() + 1);
    Some(&path[..path.len() - rest])
}
