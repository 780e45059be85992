//! Which session a process belongs to, as a host's variables and processes show it.

use crate::config::Paths;
use crate::model::{Context, HostId, SessionId};
use crate::util::os;

pub trait Shell: Sync {
    /// The session that this process's environment says it runs in.
    fn session(&self, paths: &Paths) -> Option<ShellSession>;

    /// Whether a process above this one is the host's.
    fn is_own_process(&self, pid: u32, name: &str) -> bool;

    /// What the host's shells say about their session, if no hook of ours records that.
    fn context(&self) -> Option<Context> {
        None
    }

    /// Whether this process runs in a shell of the host's that is not told its session. The
    /// session is then the one whose hooks a process above this one runs.
    fn runs_shell_without_id(&self) -> bool {
        false
    }

    /// The host's process, if it names that in the environment of its hooks.
    fn stated_pid(&self) -> Option<u32> {
        None
    }
}

/// The session that a shell belongs to.
#[derive(Debug, Clone)]
pub struct ShellSession {
    pub host: HostId,
    pub id: SessionId,
    pub agent_id: Option<String>,
    /// Whether the shell's variables tell a subagent from the main agent.
    pub names_agent: bool,
    /// The variable that held the id, or "process" if the host's process led to it.
    pub variable: &'static str,
}

impl ShellSession {
    /// The main agent of the session in the first of these variables that holds an id.
    pub(super) fn in_variables(host: HostId, names: &[&'static str]) -> Option<Self> {
        let id_in = |&name| Some((SessionId::new(&os::variable(name)?)?, name));
        let (id, variable) = names.iter().find_map(id_in)?;
        Some(Self {
            host,
            id,
            agent_id: None,
            names_agent: true,
            variable,
        })
    }
}
