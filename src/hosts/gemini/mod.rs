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

use anyhow::Result;

use super::hook::{HistoryCut, HookInput, IdDelivery, Reply};
use super::host::{Host, ShellSession, folder_below};
use super::installer::Installer;
use super::scope::ScopeFile;
use super::skill_version;
use super::transcript::{ReadOptions, TranscriptFiles};
use crate::config::Paths;
use crate::model::{ContextUsage, FileRole, Pause, Skill, ToolCall, ToolKind};
use crate::util::json::Json;
use crate::util::jsonl::ReadProblems;
use crate::util::os;
use crate::util::process_id::Process;
use crate::util::time::Time;

const NAME: &str = "gemini";
const WORKTREES: &str = "/.gemini/worktrees/";

pub struct Gemini;

impl Host for Gemini {
    fn name(&self) -> &'static str {
        NAME
    }

    fn aliases(&self) -> &'static [&'static str] {
        &["gemini-cli"]
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn home_variable(&self) -> &'static str {
        "GEMINI_CLI_HOME"
    }

    /// The variable stands in for the user's home folder, and not for `.gemini`.
    fn home_variable_value(&self, paths: &Paths) -> PathBuf {
        paths.program_folder(self.home_variable(), "")
    }

    fn home(&self, paths: &Paths) -> PathBuf {
        self.home_variable_value(paths).join(".gemini")
    }

    fn tool_kind(&self, name: &str) -> ToolKind {
        tools::kind(name)
    }

    fn tool_names_pattern(&self) -> &'static str {
        r"\b(run_shell_command|activate_skill|invoke_agent|grep_search)\b"
    }

    fn installer(&self) -> Option<&'static dyn Installer> {
        Some(&install::GeminiInstaller)
    }

    fn marks_payload(&self, payload: Json) -> bool {
        hook::marks_payload(payload)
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
        hook::render(event_name, reply)
    }

    /// Without a terminal, context from a start is put in front of the first prompt, and the client
    /// drops a message that begins so when it resumes. After `/clear` it does not arrive at all.
    fn id_delivery(&self) -> IdDelivery {
        IdDelivery::WithPrompt
    }

    fn history_cut(&self, transcript: &Path, read_to: &mut u64) -> Option<HistoryCut> {
        latest::history_cut(transcript, read_to)
    }

    fn marks_subagents(&self) -> bool {
        false
    }

    fn logging_hint(&self) -> &'static str {
        "mcp_sesslog_session_log"
    }

    fn skills_loaded_by(&self, call: &ToolCall, paths: &Paths, cwd: &Path) -> Vec<Skill> {
        let name = call.target.as_deref();
        let name = name.filter(|_| call.kind == ToolKind::Skill);
        Vec::from_iter(name.map(|name| self.skill_named(name, paths, cwd)))
    }

    fn skill_named(&self, name: &str, paths: &Paths, cwd: &Path) -> Skill {
        let wanted = Path::new(name).join("SKILL.md");
        let version = (self.files_in_scope(paths, cwd).iter())
            .filter(|file| file.role == FileRole::Skill && file.path.ends_with(&wanted))
            .find_map(|file| skill_version::version_of_file(&file.path));
        Skill::new(name, version)
    }

    fn files_in_scope(&self, paths: &Paths, cwd: &Path) -> Vec<ScopeFile> {
        scope::files_in_scope(&self.home(paths), cwd)
    }

    fn shell_session(&self, _paths: &Paths) -> Option<ShellSession> {
        None
    }

    fn runs_shell_without_id(&self) -> bool {
        os::variable("GEMINI_CLI").is_some()
    }

    /// Its process bears Node's name. It gives this variable to its hooks, and to nothing else.
    fn stated_pid(&self) -> Option<u32> {
        os::variable("GEMINI_SESSION_ID")?;
        Some(Process::caller()?.pid)
    }

    fn transcript_folder(&self, paths: &Paths) -> PathBuf {
        self.home(paths).join("tmp")
    }

    fn find_transcripts(
        &self,
        paths: &Paths,
        since: Option<Time>,
        problems: &mut ReadProblems,
    ) -> Vec<Box<dyn TranscriptFiles>> {
        let found = files::Files::discover(&self.transcript_folder(paths), since, problems);
        found
            .into_iter()
            .map(|files| Box::new(files) as _)
            .collect()
    }

    fn marks_transcript(&self, path: &Path) -> bool {
        chat::Chat::open(path).is_ok()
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

    /// That is the default of its `model.compressionThreshold`.
    fn compaction_window(&self, model_window: u64) -> u64 {
        model_window / 2
    }

    fn resume_command(&self, quoted_id: &str) -> String {
        format!("gemini --resume {quoted_id}")
    }

    /// It looks only among the sessions of the folder that it is started in.
    fn resume_folder<'a>(&self, _transcript: &Path, visited: &[&'a str]) -> Option<&'a str> {
        visited.first().copied()
    }

    fn worktree_around<'a>(&self, path: &'a str) -> Option<&'a str> {
        folder_below(path, WORKTREES, 1)
    }

    fn repository_of_worktree(&self, folder: &str) -> Option<String> {
        Some(folder.split_once(WORKTREES)?.0.into())
    }
}
