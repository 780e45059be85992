//! The hosts that are on this machine.

use std::path::PathBuf;

use crate::config::Paths;
use crate::hosts::installer::Client;
use crate::hosts::{self, Host};

/// A host whose program is on PATH.
pub struct Target {
    pub host: &'static dyn Host,
    pub client: Client,
}

impl Target {
    pub fn find(host: &'static dyn Host, paths: &Paths) -> Option<Self> {
        let client = Client::find(host.name(), host.home(paths))?;
        Some(Self { host, client })
    }

    pub fn all(paths: &Paths) -> Vec<Self> {
        let hosts = hosts::ALL.into_iter();
        hosts.filter_map(|host| Self::find(host, paths)).collect()
    }

    /// The host's name for people, with its version.
    pub fn title(&self) -> String {
        let version = self.client.version.as_deref();
        format!(
            "{} {}",
            self.host.title(),
            version.unwrap_or("(unknown version)")
        )
    }

    /// The files that registering changes.
    pub fn settings_files(&self) -> Vec<PathBuf> {
        let names = self.host.installer().layout().settings_files;
        names
            .iter()
            .map(|name| self.client.home.join(name))
            .collect()
    }
}

/// The programs of all hosts, as "`a` or `b`" with the given conjunction.
pub fn program_names(conjunction: &str) -> String {
    let names = hosts::ALL.map(|host| format!("`{}`", host.name()));
    names.join(&format!(" {conjunction} "))
}
