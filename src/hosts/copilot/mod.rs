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
mod wire;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::hook::{HookInput, IdDelivery, Reply};
use super::host::{Host, ShellSession, session_variable};
use super::installer::Installer;
use super::scope::ScopeFile;
use super::skill_version;
use super::transcript::{ReadOptions, TranscriptFiles};
use crate::config::Paths;
use crate::model::{ContextUsage, Pause, Skill, ToolCall, ToolKind};
use crate::util::json::Json;
use crate::util::jsonl::ReadProblems;
use crate::util::process_id;
use crate::util::time::Time;

const NAME: &str = "copilot";

pub struct Copilot;

impl Host for Copilot {
    fn name(&self) -> &'static str {
        NAME
    }

    fn aliases(&self) -> &'static [&'static str] {
        &["copilot-cli"]
    }

    fn title(&self) -> &'static str {
        "Copilot CLI"
    }

    fn home_variable(&self) -> &'static str {
        "COPILOT_HOME"
    }

    fn tool_kind(&self, name: &str) -> ToolKind {
        tools::kind(name)
    }

    fn tool_names_pattern(&self) -> &'static str {
        r"\b(read_bash|ask_user|web_fetch)\b"
    }

    fn installer(&self) -> Option<&'static dyn Installer> {
        Some(&install::CopilotInstaller)
    }

    fn marks_payload(&self, payload: Json) -> bool {
        hook::marks_payload(payload)
    }

    fn read_hook<'a>(
        &self,
        payload: Json<'a>,
        paths: &Paths,
        options: ReadOptions,
    ) -> Result<HookInput<'a>> {
        hook::read(self.id(), payload, &self.transcript_folder(paths), options)
    }

    fn render_reply(&self, event_name: &str, reply: Reply) -> Option<String> {
        hook::render(event_name, reply)
    }

    fn id_delivery(&self) -> IdDelivery {
        IdDelivery::AtStartAndAfterCompaction
    }

    fn logging_hint(&self) -> &'static str {
        "sesslog-session_log"
    }

    fn skills_loaded_by(&self, call: &ToolCall, paths: &Paths, cwd: &Path) -> Vec<Skill> {
        let load = |name: &String| {
            let file = scope::skill_file(name, self.files_in_scope(paths, cwd));
            let hash = file.and_then(|file| skill_version::version_of_file(&file));
            Skill::new(name, hash)
        };
        let invoked = call.target.iter().filter(|_| call.kind == ToolKind::Skill);
        invoked.map(load).collect()
    }

    fn files_in_scope(&self, paths: &Paths, cwd: &Path) -> Vec<ScopeFile> {
        scope::files_in_scope(&self.home(paths), &paths.home, cwd)
    }

    fn id_variables(&self) -> &'static [&'static str] {
        &["COPILOT_AGENT_SESSION_ID"]
    }

    fn shell_session(&self, paths: &Paths) -> Option<ShellSession> {
        let (id, variable) = session_variable(self.id_variables())?;
        let folder = self.transcript_folder(paths);
        let (id, agent_id) = if files::has_session(&folder, id.as_str()) || paths.log(&id).exists()
        {
            (id, None)
        } else {
            let caller = subagents::owner_of_shell(&folder, id.as_str())?;
            (caller.session_id, caller.agent_id)
        };
        Some(ShellSession {
            host: self.id(),
            id,
            agent_id,
            names_agent: true,
            variable,
        })
    }

    /// On Linux its process bears the name of its main thread, as any Node program's does.
    fn is_own_process(&self, pid: u32, name: &str) -> bool {
        name == NAME || process_id::program_name(pid).is_some_and(|file| file.starts_with(NAME))
    }

    fn transcript_folder(&self, paths: &Paths) -> PathBuf {
        self.home(paths).join("session-state")
    }

    fn find_transcripts(
        &self,
        paths: &Paths,
        _since: Option<Time>,
        _problems: &mut ReadProblems,
    ) -> Vec<Box<dyn TranscriptFiles>> {
        let found = files::Files::discover(&self.transcript_folder(paths));
        found.map(|files| Box::new(files) as _).collect()
    }

    fn marks_transcript(&self, path: &Path) -> bool {
        files::stated_id(path).is_some()
    }

    fn transcript_at(&self, path: &Path, _paths: &Paths) -> Box<dyn TranscriptFiles> {
        Box::new(files::Files::at(path))
    }

    fn context_usage(&self, transcript: &Path, from: u64) -> ContextUsage {
        latest::context_usage(transcript, from)
    }

    fn cut_short(&self, transcript: &Path, from: u64) -> Option<(Pause, Time)> {
        latest::cut_short(transcript, from)
    }

    fn resume_command(&self, quoted_id: &str) -> String {
        format!("copilot --resume={quoted_id}")
    }
}
