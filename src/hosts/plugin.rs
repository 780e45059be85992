//! What sesslog needs from a host that runs its hooks.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::hook::{HistoryCut, HookInput, IdDelivery, Reply, StatusLineInput};
use super::installer::Installer;
use super::scope::Scope;
use super::transcript::ReadOptions;
use crate::config::Paths;
use crate::model::{SessionId, ToolCall};
use crate::util::json::Json;
use crate::util::time::Time;

pub struct Plugin {
    pub hooks: &'static dyn Hooks,
    pub installer: &'static dyn Installer,
    pub scope: &'static dyn Scope,
    pub id_delivery: IdDelivery,
    /// Whether the host's hooks say that an event is a subagent's.
    pub marks_subagents: bool,
    /// Tells the model how to reach our logging tool in this host.
    pub logging_hint: &'static str,
}

/// What a host sends to the plugin's commands, and what it accepts from them.
pub trait Hooks: Sync {
    fn read<'a>(
        &self,
        payload: Json<'a>,
        paths: &Paths,
        options: ReadOptions,
    ) -> Result<HookInput<'a>>;

    /// What the hook prints. `None` for silence, and for a reply that the host would not accept.
    fn render(&self, event_name: &str, reply: Reply) -> Option<String>;

    /// Whether a payload could only be this host's.
    fn marks_payload(&self, _payload: Json) -> bool {
        false
    }

    /// Whether a payload is another program's, though it came through this host's plugin.
    fn disowns_payload(&self, _payload: Json) -> bool {
        false
    }

    /// How the model lost history with no event to say so, if a transcript shows that after the
    /// byte `read_to`. Moves `read_to` past what it has read.
    fn history_cut(&self, _transcript: &Path, _read_to: &mut u64) -> Option<HistoryCut> {
        None
    }

    /// The file in which to look for an agent's failed calls, if hooks do not report them all.
    fn file_of_failures(&self, _transcript: &Path, _agent_id: Option<&str>) -> Option<PathBuf> {
        None
    }

    /// The failed calls in that file, oldest first, less those whose id `is_known`.
    fn failures(
        &self,
        _file: &Path,
        _since: Since,
        _is_known: &dyn Fn(&str) -> bool,
        _options: ReadOptions,
    ) -> Vec<ToolCall> {
        Vec::new()
    }

    /// Passes the session's id on to its shells, with code to run before each call, if the host
    /// has a way to.
    fn prepare_shells(&self, _id: &SessionId, _code: Option<&str>) -> Result<()> {
        Ok(())
    }

    /// What that code needs to know of the host's shells.
    fn shell_access(&self) -> Option<ShellAccess> {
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
}

/// How code that runs in a host's shell can tell which call it is in, and report back.
pub struct ShellAccess {
    /// The tool whose calls run the code.
    pub tool: &'static str,
    /// Two texts that the shell's command string holds, for a line with this start and end. A
    /// start with no end is the whole line.
    pub marks: fn((&str, Option<&str>)) -> [String; 2],
    /// The folders that a sandboxed shell of the user with this id may be able to write to.
    pub scratch: fn(u32) -> Vec<PathBuf>,
}

/// Who is calling sesslog, according to the host.
#[derive(Debug, Clone)]
pub struct Caller {
    pub session_id: SessionId,
    pub agent_id: Option<String>,
}

/// Where the part of a transcript starts that has not been read.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Since {
    pub byte: u64,
    /// What is older was there before the first hook.
    pub time: Time,
}
