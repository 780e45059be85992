//! What the hosts say through environment variables.

use std::path::Path;

use anyhow::Result;

use crate::model::{Context, HostId, SessionId};
use crate::util::{files, os, text};

/// Exported by our SessionStart hook, for clients too old to set their own.
const EXPORTED_ID: &str = "SESSLOG_SESSION_ID";

/// A session that a shell says it belongs to.
#[derive(Debug, Clone)]
pub struct ShellSession {
    pub host: HostId,
    pub id: SessionId,
    pub agent_id: Option<String>,
    pub variable: &'static str,
}

/// One for each host whose variables are set: two when one host runs inside the other.
pub fn shell_sessions() -> Vec<ShellSession> {
    let named = |host, variables: [&'static str; 2]| {
        variables.into_iter().find_map(|variable| {
            let id = SessionId::new(&os::variable(variable)?)?;
            let thread = os::variable("CODEX_THREAD_ID")
                .filter(|thread| host == HostId::Codex && thread != id.as_str());
            Some(ShellSession {
                host,
                id,
                agent_id: thread,
                variable,
            })
        })
    };
    let claude = named(HostId::Claude, ["CLAUDE_CODE_SESSION_ID", EXPORTED_ID]);
    claude
        .into_iter()
        .chain(named(
            HostId::Codex,
            ["CODEX_SESSION_ID", "CODEX_THREAD_ID"],
        ))
        .collect()
}

/// The host whose process is the nearest above this one, where the system shows that.
pub fn nearest_host() -> Option<HostId> {
    let claude = os::variable("CLAUDE_PID").and_then(|pid| pid.parse().ok());
    os::ancestors().find_map(|(pid, name)| match name.starts_with("codex") {
        true => Some(HostId::Codex),
        false => (Some(pid) == claude).then_some(HostId::Claude),
    })
}

/// Codex also sets `CLAUDE_PLUGIN_ROOT`, so that one says nothing.
pub fn in_codex_hook() -> bool {
    os::variable("PLUGIN_ROOT").is_some()
}

/// Where Claude Code was started. A hook's own folder follows the agent's `cd`.
pub fn project_folder() -> Option<String> {
    os::variable("CLAUDE_PROJECT_DIR")
}

pub fn claude_context() -> Context {
    let version =
        |agent: String| Some(text::between(&agent, "claude-code_", "_")?.replace('-', "."));
    Context {
        host_version: os::variable("AI_AGENT").and_then(version),
        unattended: os::variable("CLAUDE_CODE_ENTRYPOINT")
            .map(|entrypoint| super::claude::is_headless(&entrypoint)),
        ..Default::default()
    }
}

/// Keeps exactly one line of ours in the file that Claude Code sources before each shell command.
pub fn export_id(id: &SessionId) -> Result<()> {
    let Some(path) = os::variable("CLAUDE_ENV_FILE") else {
        return Ok(());
    };
    let (path, prefix) = (Path::new(&path), format!("export {EXPORTED_ID}="));
    let before = match files::read_text(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
        read => read?,
    };
    let ours = format!("{prefix}{id}");
    if before.lines().any(|line| line == ours) {
        return Ok(());
    }
    let others = before.lines().filter(|line| !line.starts_with(&prefix));
    files::replace(
        path,
        others
            .chain([ours.as_str(), ""])
            .collect::<Vec<_>>()
            .join("\n"),
    )
}
