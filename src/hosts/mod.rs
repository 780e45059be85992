//! Everything that knows a host's wire formats, tools and files. Other layers see only events.
//!
//! Each host is one folder that implements [`Host`], and one entry in [`ALL`].

mod builder;
mod call;
mod claude;
mod codex;
mod copilot;
mod gemini;
mod hook;
pub mod hook_command;
mod hook_protocol;
mod host;
pub mod installer;
mod output;
mod passages;
mod pi;
mod scope;
mod sender;
pub mod skill_version;
mod skills;
#[cfg(test)]
mod tests;
mod transcript;

use std::path::{Path, PathBuf};

use crate::config::Paths;
use crate::model::{HostId, ToolCall, ToolKind};
use crate::util::json::Json;
use crate::util::os;
pub use hook::{
    BatchCall, HistoryCut, HookEvent, HookInput, IdDelivery, Reply, StartingCall, StatusLineInput,
};
pub use host::{Host, ShellSession};
use installer::Installer;
pub use passages::Passages;
pub use scope::ScopeFile;
pub use sender::{Sender, sender_of};
pub use transcript::{Detail, LoadedFile, ReadOptions, Transcript, TranscriptFiles, interleave};

pub const ALL: [&dyn Host; 5] = [
    &claude::Claude,
    &codex::Codex,
    &copilot::Copilot,
    &gemini::Gemini,
    &pi::Pi,
];

/// The host with this name or alias.
pub fn named(name: &str) -> Option<&'static dyn Host> {
    ALL.into_iter()
        .find(|host| host.name() == name || host.aliases().contains(&name))
}

/// `None` for a host that this version does not know.
pub fn by_id(id: &HostId) -> Option<&'static dyn Host> {
    named(id.as_str())
}

/// The hosts that take our plugin, each with its installer.
pub fn with_plugin() -> impl Iterator<Item = (&'static dyn Host, &'static dyn Installer)> {
    ALL.into_iter()
        .filter_map(|host| Some((host, host.installer()?)))
}

/// The variables that tie a process to a live session of any host.
pub fn session_variables() -> impl Iterator<Item = &'static str> {
    let of_hooks = with_plugin().flat_map(|(_, installer)| installer.layout().session_variables);
    let of_shells = ALL.into_iter().flat_map(|host| host.id_variables());
    of_hooks.chain(of_shells).copied()
}

/// Whether a host started this process for its plugin.
pub fn started_by_host() -> bool {
    with_plugin().any(|(_, plugin)| os::path_variable(plugin.layout().root_variable).is_some())
}

/// The input of a status-line command, from whichever host sent it.
pub fn read_status_line(json: Json) -> Option<StatusLineInput> {
    ALL.into_iter().find_map(|host| host.read_status_line(json))
}

/// The session of a transcript that may be anywhere, under any name. `None` if no host that we
/// know could have written it.
pub fn transcript_at(path: &Path, paths: &Paths) -> Option<Box<dyn TranscriptFiles>> {
    let marked = ALL.into_iter().find(|host| host.marks_transcript(path));
    let host = marked.or_else(|| ALL.into_iter().find(|host| host.may_own_transcript(path)))?;
    Some(host.transcript_at(path, paths))
}

/// What a tool does. A log line need not say which host wrote it, so every host is asked.
pub fn tool_kind(name: &str) -> ToolKind {
    let mut kinds = ALL.into_iter().map(|host| host.tool_kind(name));
    kinds
        .find(|kind| *kind != ToolKind::Other)
        .unwrap_or_default()
}

/// Whether a script made this call, rather than the model itself.
pub fn is_made_by_script(call: &ToolCall) -> bool {
    ALL.iter().any(|host| host.is_made_by_script(call))
}

/// Whether a name that the user typed means this tool. "bash" means any host's shell.
pub fn is_tool_named(name: &str, kind: ToolKind, typed: &str) -> bool {
    let without_server = name.rsplit("__").next().unwrap_or(name);
    name.eq_ignore_ascii_case(typed)
        || without_server.eq_ignore_ascii_case(typed)
        || kind == ToolKind::Shell && typed.eq_ignore_ascii_case("bash")
}

/// The variables that lead another sesslog process to the same files, the hosts' included.
pub fn variables(paths: &Paths) -> Vec<(&'static str, PathBuf)> {
    let homes = ALL.map(|host| (host.home_variable(), host.home_variable_value(paths)));
    paths.variables().into_iter().chain(homes).collect()
}

/// The repository of a worktree that is gone, if it was where a host puts its worktrees.
pub fn repository_of_worktree(folder: &str) -> Option<String> {
    ALL.into_iter()
        .find_map(|host| host.repository_of_worktree(folder))
}

/// The top of the worktree that holds a path, if it is where a host puts its worktrees.
pub fn worktree_around(path: &str) -> Option<&str> {
    ALL.into_iter().find_map(|host| host.worktree_around(path))
}
