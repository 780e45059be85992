//! The hosts that are on this machine.

use std::path::PathBuf;

use crate::config::Paths;
use crate::hosts::installer::{Client, Installer};
use crate::hosts::{self, Host};

/// A host that takes our plugin, and whose program is on PATH.
pub struct Target {
    pub host: &'static Host,
    pub installer: &'static dyn Installer,
    pub client: Client,
}

impl Target {
    pub fn find(host: &'static Host, paths: &Paths) -> Option<Self> {
        let installer = host.plugin?.installer;
        let client = Client::find(host.info.name, host.info.folders.home(paths))?;
        installer.accepts(&client).then_some(Self {
            host,
            installer,
            client,
        })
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
            self.host.info.title,
            version.unwrap_or("(unknown version)")
        )
    }

    /// The files that registering changes.
    pub fn settings_files(&self) -> Vec<PathBuf> {
        let names = self.installer.layout().settings_files;
        names
            .iter()
            .map(|name| self.client.home.join(name))
            .collect()
    }
}

/// The programs of the hosts that take our plugin, as "`a`, `b`".
pub fn program_names() -> String {
    let names: Vec<_> = hosts::with_plugin()
        .map(|(host, _)| format!("`{}`", host.info.name))
        .collect();
    names.join(", ")
}
