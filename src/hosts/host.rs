//! A host: constant data about it, and the parts that read what it writes.

use super::info::HostInfo;
use super::plugin::Plugin;
use super::shells::Shell;
use super::transcript::Transcripts;
use crate::model::HostId;

/// A program that runs a coding agent.
pub struct Host {
    pub info: HostInfo,
    pub transcripts: &'static dyn Transcripts,
    /// `None` if the host runs no hooks of ours, so that only its history is read.
    pub plugin: Option<&'static Plugin>,
    /// `None` if a command in one of the host's shells cannot learn its session.
    pub shell: Option<&'static dyn Shell>,
}

impl Host {
    pub fn id(&self) -> HostId {
        HostId::new(self.info.name)
    }

    /// Whether a process above this one is the host's.
    pub fn is_own_process(&self, pid: u32, name: &str) -> bool {
        self.shell
            .is_some_and(|shell| shell.is_own_process(pid, name))
    }
}
