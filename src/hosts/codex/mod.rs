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

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::hook::{HookInput, Reply};
use super::host::{Caller, Host, ShellSession, folder_below, session_variable};
use super::installer::Installer;
use super::scope::ScopeFile;
use super::transcript::{ReadOptions, TranscriptFiles};
use super::{hook_protocol, skill_version};
use crate::config::Paths;
use crate::model::{ContextUsage, Pause, Skill, ToolCall, ToolKind};
use crate::shell::{self, effects};
use crate::util::json::Json;
use crate::util::jsonl::ReadProblems;
use crate::util::os;
use crate::util::time::Time;

const NAME: &str = "codex";

pub struct Codex;

impl Host for Codex {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn home_variable(&self) -> &'static str {
        "CODEX_HOME"
    }

    fn tool_kind(&self, name: &str) -> ToolKind {
        tools::kind(name)
    }

    fn tool_names_pattern(&self) -> &'static str {
        r"\b(apply_patch|exec_command|mcp__\w+)\b"
    }

    fn is_made_by_script(&self, call: &ToolCall) -> bool {
        call.tool_use_id
            .as_ref()
            .is_some_and(|id| id.starts_with("exec-"))
    }

    fn installer(&self) -> Option<&'static dyn Installer> {
        Some(&install::CodexInstaller)
    }

    fn marks_payload(&self, payload: Json) -> bool {
        hook::marks_payload(payload)
    }

    fn disowns_payload(&self, payload: Json) -> bool {
        hook_protocol::is_imitation(payload) && !hook::names_rollout(payload)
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
        match reply {
            // Codex takes no instructions for its summariser, and names the session to our MCP
            // server itself.
            Reply::ToSummariser(_) | Reply::ReplaceInput { .. } => None,
            reply => hook_protocol::render(event_name, reply),
        }
    }

    fn logging_hint(&self) -> &'static str {
        "mcp__sesslog__session_log"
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
        let load = |file| {
            let hash = skill_version::version_of_file(&cwd.join(file));
            Skill::new(effects::skill_name(file), hash)
        };
        let commands = shell::parse(line);
        commands
            .iter()
            .flat_map(effects::skills_read)
            .map(load)
            .collect()
    }

    fn files_in_scope(&self, paths: &Paths, cwd: &Path) -> Vec<ScopeFile> {
        scope::files_in_scope(&self.home(paths), &paths.home, cwd)
    }

    fn id_variables(&self) -> &'static [&'static str] {
        &["CODEX_SESSION_ID"]
    }

    fn shell_session(&self, _paths: &Paths) -> Option<ShellSession> {
        let (id, variable) = session_variable(&["CODEX_SESSION_ID", "CODEX_THREAD_ID"])?;
        let agent_id = os::variable("CODEX_THREAD_ID").filter(|thread| thread != id.as_str());
        Some(ShellSession {
            host: self.id(),
            id,
            agent_id,
            names_agent: true,
            variable,
        })
    }

    fn is_own_process(&self, _pid: u32, name: &str) -> bool {
        name.starts_with(NAME)
    }

    fn mcp_caller(&self, meta: &Value) -> Option<Caller> {
        hook::mcp_caller(meta)
    }

    fn transcript_folder(&self, paths: &Paths) -> PathBuf {
        self.home(paths).join("sessions")
    }

    fn find_transcripts(
        &self,
        paths: &Paths,
        since: Option<Time>,
        problems: &mut ReadProblems,
    ) -> Vec<Box<dyn TranscriptFiles>> {
        let found = files::Files::discover(&self.home(paths), since, problems);
        found
            .into_iter()
            .map(|files| Box::new(files) as _)
            .collect()
    }

    fn marks_transcript(&self, path: &Path) -> bool {
        header::is_rollout(path) || header::starts_with_header(path)
    }

    fn transcript_at(&self, path: &Path, paths: &Paths) -> Box<dyn TranscriptFiles> {
        Box::new(files::Files::at(path, &self.home(paths)))
    }

    fn cut_short(&self, transcript: &Path, from: u64) -> Option<(Pause, Time)> {
        status::cut_short(transcript, from)
    }

    fn context_usage(&self, transcript: &Path, from: u64) -> ContextUsage {
        usage::context_usage(transcript, from)
    }

    fn worktree_around<'a>(&self, path: &'a str) -> Option<&'a str> {
        folder_below(path, "/.codex/worktrees/", 2)
    }

    fn resume_command(&self, quoted_id: &str) -> String {
        format!("codex resume {quoted_id}")
    }

    fn fork_command(&self, quoted_id: &str) -> Option<String> {
        Some(format!("codex fork {quoted_id}"))
    }

    /// Its worktrees are at `~/.codex/worktrees/<id>/<name>`, so only the name is known.
    fn repository_of_worktree(&self, folder: &str) -> Option<String> {
        let (home, rest) = folder.split_once("/.codex/worktrees/")?;
        let name = rest.split('/').nth(1)?;
        Some(format!("{home}/.codex/worktrees/{name}"))
    }
}
