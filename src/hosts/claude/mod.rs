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
mod relayed;
mod results;
mod scope;
mod skills;
mod status;
mod thread;
mod titles;
mod tools;
mod turns;
mod usage;
mod user_words;
mod wire;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::hook::{HookInput, Reply, StatusLineInput};
use super::host::{Host, ShellSession, folder_below, session_variable};
use super::installer::Installer;
use super::scope::ScopeFile;
use super::transcript::{ReadOptions, TranscriptFiles};
use super::{hook_protocol, skill_version};
use crate::config::Paths;
use crate::model::{ContextUsage, Pause, SessionId, Skill, ToolCall, ToolKind};
use crate::util::json::Json;
use crate::util::jsonl::ReadProblems;
use crate::util::os;
use crate::util::time::Time;

const NAME: &str = "claude";

pub struct Claude;

impl Host for Claude {
    fn name(&self) -> &'static str {
        NAME
    }

    fn aliases(&self) -> &'static [&'static str] {
        &["claude-code", "claude_code"]
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn home_variable(&self) -> &'static str {
        "CLAUDE_CONFIG_DIR"
    }

    fn tool_kind(&self, name: &str) -> ToolKind {
        tools::kind(name)
    }

    /// "Read" is an everyday word too, so it counts only at the start.
    fn tool_names_pattern(&self) -> &'static str {
        r"\b(Bash|Edit|Write|Grep|Glob|WebFetch|mcp__\w+)\b|^Read\b"
    }

    fn installer(&self) -> Option<&'static dyn Installer> {
        Some(&install::ClaudeInstaller)
    }

    fn disowns_payload(&self, payload: Json) -> bool {
        hook_protocol::is_imitation(payload) && !hook::names_own_transcript(payload)
    }

    fn read_hook<'a>(
        &self,
        payload: Json<'a>,
        _paths: &Paths,
        options: ReadOptions,
    ) -> Result<HookInput<'a>> {
        hook::read(self.id(), payload, options)
    }

    fn render_reply(&self, event_name: &str, reply: Reply) -> Option<String> {
        hook_protocol::render(event_name, reply)
    }

    fn logging_hint(&self) -> &'static str {
        "mcp__plugin_sesslog_sesslog__session_log, or `sesslog log` in a shell"
    }

    fn export_id(&self, id: &SessionId) -> Result<()> {
        hook::export_id(id)
    }

    fn skills_loaded_by(&self, call: &ToolCall, paths: &Paths, cwd: &Path) -> Vec<Skill> {
        let invoked = call.target.iter().filter(|_| call.kind == ToolKind::Skill);
        invoked
            .map(|name| self.skill_named(name, paths, cwd))
            .collect()
    }

    fn skill_named(&self, name: &str, paths: &Paths, cwd: &Path) -> Skill {
        let file = scope::skill_file(name, &self.home(paths), cwd);
        Skill::new(
            name,
            file.and_then(|file| skill_version::version_of_file(&file)),
        )
    }

    fn files_in_scope(&self, paths: &Paths, cwd: &Path) -> Vec<ScopeFile> {
        scope::files_in_scope(&self.home(paths), cwd)
    }

    fn id_variables(&self) -> &'static [&'static str] {
        &["CLAUDE_SESSION_ID", "CLAUDE_CODE_SESSION_ID"]
    }

    fn shell_session(&self, _paths: &Paths) -> Option<ShellSession> {
        let (id, variable) = session_variable(&["CLAUDE_CODE_SESSION_ID", hook::EXPORTED_ID])?;
        Some(ShellSession {
            host: self.id(),
            id,
            agent_id: None,
            names_agent: false,
            variable,
        })
    }

    /// Older clients do not state their pid.
    fn is_own_process(&self, pid: u32, name: &str) -> bool {
        self.stated_pid() == Some(pid) || name == NAME && os::variable("CLAUDECODE").is_some()
    }

    fn stated_pid(&self) -> Option<u32> {
        os::variable("CLAUDE_PID")?.parse().ok()
    }

    fn read_status_line(&self, json: Json) -> Option<StatusLineInput> {
        status::read_status_line(json)
    }

    fn transcript_folder(&self, paths: &Paths) -> PathBuf {
        self.home(paths).join("projects")
    }

    fn find_transcripts(
        &self,
        paths: &Paths,
        _since: Option<Time>,
        problems: &mut ReadProblems,
    ) -> Vec<Box<dyn TranscriptFiles>> {
        // A few versions kept their files under `.config`.
        let former_home = paths.program_folder(self.home_variable(), ".config/claude");
        let roots = [self.transcript_folder(paths), former_home.join("projects")];
        let found = files::Files::discover(&roots, problems);
        found
            .into_iter()
            .map(|files| Box::new(files) as _)
            .collect()
    }

    fn may_own_transcript(&self, path: &Path) -> bool {
        known::is_transcript(path)
    }

    fn transcript_at(&self, path: &Path, _paths: &Paths) -> Box<dyn TranscriptFiles> {
        Box::new(files::Files::at(path))
    }

    fn cut_short(&self, transcript: &Path, from: u64) -> Option<(Pause, Time)> {
        status::cut_short(transcript, from)
    }

    fn context_usage(&self, transcript: &Path, from: u64) -> ContextUsage {
        usage::context_usage(transcript, from)
    }

    fn compaction_window(&self, model_window: u64) -> u64 {
        model_window.min(400_000)
    }

    fn worktree_around<'a>(&self, path: &'a str) -> Option<&'a str> {
        folder_below(path, "/.claude/worktrees/", 1)
    }

    fn resume_command(&self, quoted_id: &str) -> String {
        format!("claude --resume {quoted_id}")
    }

    /// It looks for a session under the folder that it is started in, and a worktree moves the file.
    fn resume_folder<'a>(&self, transcript: &Path, visited: &[&'a str]) -> Option<&'a str> {
        let around = visited
            .iter()
            .flat_map(|folder| Path::new(*folder).ancestors());
        let mut around = around.filter_map(Path::to_str);
        let filed_under = around.find(|folder| files::is_filed_under(transcript, folder));
        filed_under.or(visited.first().copied())
    }

    fn fork_command(&self, quoted_id: &str) -> Option<String> {
        Some(format!("claude --resume {quoted_id} --fork-session"))
    }

    fn background_command(&self, prompt: &str) -> Option<Vec<String>> {
        Some([NAME, "--bg", prompt].map(String::from).into())
    }

    fn repository_of_worktree(&self, folder: &str) -> Option<String> {
        let (repository, _) = folder.split_once("/.claude/worktrees/")?;
        Some(repository.to_owned())
    }
}
