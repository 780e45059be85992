//! Everything that knows a host's wire formats, tools and files. Other layers see only events.
//!
//! Each host is one folder that defines a [`Host`], and one entry in [`ALL`].

mod builder;
mod call;
mod claude;
mod codex;
mod copilot;
mod cuts;
mod edits;
mod failures;
mod gemini;
mod hook;
pub mod hook_command;
mod hook_protocol;
mod host;
mod info;
pub mod installer;
mod line_set;
mod output;
mod passages;
mod pi;
mod plugin;
mod raw_text;
mod scope;
mod sender;
mod shared_name;
mod shells;
pub mod skill_version;
mod skills;
#[cfg(test)]
mod tests;
mod transcript;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::config::Paths;
use crate::model::{HostId, ToolCall, ToolKind};
use crate::util::json::Json;
use crate::util::os;
pub use call::exit as settle_call;
pub use failures::cause_of;
pub use hook::{
    BatchCall, HistoryCut, HookEvent, HookInput, IdDelivery, Reply, StartingCall, StatusLineInput,
    id_line,
};
pub use host::Host;
use info::Worktrees;
use installer::Installer;
pub use passages::Passages;
pub use plugin::{Caller, Plugin, ShellAccess, Since};
pub use raw_text::texts_in;
pub use scope::ScopeFile;
pub use sender::{Sender, sender_of, session_named_in};
pub use shells::ShellSession;
pub use transcript::{Detail, LoadedFile, ReadOptions, Transcript, TranscriptFiles, interleave};

pub static ALL: [&Host; 5] = [
    &claude::HOST,
    &codex::HOST,
    &copilot::HOST,
    &gemini::HOST,
    &pi::HOST,
];

/// The host with this name or alias.
pub fn named(name: &str) -> Option<&'static Host> {
    ALL.into_iter()
        .find(|host| host.info.name == name || host.info.aliases.contains(&name))
}

/// The host that a record names, if this version knows it.
pub fn by_id(id: &HostId) -> Option<&'static Host> {
    named(id.as_str())
}

/// The hosts that take our plugin, each with its installer.
pub fn with_plugin() -> impl Iterator<Item = (&'static Host, &'static dyn Installer)> {
    ALL.into_iter()
        .filter_map(|host| Some((host, host.plugin?.installer)))
}

/// The variables that tie a process to a live session of any host.
pub fn session_variables() -> impl Iterator<Item = &'static str> {
    let of_hooks = with_plugin().flat_map(|(_, installer)| installer.layout().session_variables);
    let of_shells = ALL.into_iter().flat_map(|host| host.info.id_variables);
    of_hooks.chain(of_shells).copied()
}

/// Whether a host started this process for its plugin.
pub fn started_by_host() -> bool {
    with_plugin().any(|(_, plugin)| os::path_variable(plugin.layout().root_variable).is_some())
}

/// The input of a status-line command, from whichever host sent it.
pub fn read_status_line(json: Json) -> Option<StatusLineInput> {
    ALL.iter()
        .find_map(|host| host.plugin?.hooks.read_status_line(json))
}

/// Who made an MCP call, if any host says so in the call's `_meta`.
pub fn mcp_caller(meta: &Value) -> Option<Caller> {
    ALL.iter()
        .find_map(|host| host.plugin?.hooks.mcp_caller(meta))
}

/// The session of a transcript that may be anywhere, under any name. `None` if no host that we
/// know could have written it.
pub fn transcript_at(path: &Path, paths: &Paths) -> Option<Box<dyn TranscriptFiles>> {
    let marked = ALL.into_iter().find(|host| host.transcripts.marks(path));
    let host = marked.or_else(|| ALL.into_iter().find(|host| host.transcripts.may_own(path)))?;
    Some(host.transcripts.at(path, paths))
}

/// What a tool does in a session's own host. Another program's log may name no host that we know,
/// and then the first host that has such a tool answers.
pub fn tool_kind(host: Option<&HostId>, name: &str) -> ToolKind {
    let kind_in = |host: &Host| (host.info.tools.kind)(name);
    if let Some(host) = host.and_then(by_id) {
        return kind_in(host);
    }
    let mut kinds = ALL.into_iter().map(kind_in);
    kinds
        .find(|kind| *kind != ToolKind::Other)
        .unwrap_or_default()
}

/// Whether a script made this call, rather than the model itself.
pub fn is_made_by_script(call: &ToolCall) -> bool {
    let mut prefixes = ALL
        .iter()
        .filter_map(|host| host.info.tools.scripted_id_prefix);
    (call.tool_use_id.as_ref()).is_some_and(|id| prefixes.any(|prefix| id.starts_with(prefix)))
}

/// A regular expression for the names of all hosts' tools, as a person's notes would have them.
pub fn tool_names_pattern() -> String {
    let patterns = ALL.iter().filter_map(|host| host.info.tools.names_pattern);
    Vec::from_iter(patterns).join("|")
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
    let folders = ALL.map(|host| &host.info.folders);
    let homes = folders.map(|folders| (folders.variable, folders.variable_value(paths)));
    paths.variables().into_iter().chain(homes).collect()
}

/// Whether a host keeps this file for itself, in any folder of a project.
pub fn is_local_file(path: &str) -> bool {
    let files = ALL.iter().flat_map(|host| host.info.folders.local_files);
    let mut folders = files.filter_map(|file| path.strip_suffix(file));
    folders.any(|folder| folder.is_empty() || folder.ends_with('/'))
}

/// Whether a path leads through a folder in which a host keeps its plans, notes and settings.
pub fn is_in_own_folder(path: &Path) -> bool {
    let is_own = |folder: &Path| {
        let mut all = ALL.iter().map(|host| &host.info.folders);
        all.any(|own| folder.ends_with(own.inner.unwrap_or(own.default)))
    };
    path.ancestors().any(is_own)
}

/// The repository of a worktree that is gone, if it was where a host puts its worktrees.
pub fn repository_of_worktree(folder: &str) -> Option<String> {
    worktrees().find_map(|layout| layout.repository_of(folder))
}

/// The top of the worktree that holds a path, if it is where a host puts its worktrees.
pub fn worktree_around(path: &str) -> Option<&str> {
    worktrees().find_map(|layout| layout.around(path))
}

fn worktrees() -> impl Iterator<Item = Worktrees> {
    ALL.iter().filter_map(|host| host.info.folders.worktrees)
}
