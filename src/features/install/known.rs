use std::path::PathBuf;

use crate::hosts::{self, Host};

crate::util::string_enum! {
    #[derive(clap::ValueEnum)]
    pub enum HostId { #[value(alias = "claude-code")] Claude, Codex }
}

impl HostId {
    pub const ALL: [Self; 2] = [Self::Claude, Self::Codex];

    pub fn host(self) -> &'static dyn Host {
        hosts::ALL[self as usize]
    }

    pub fn title(self) -> &'static str {
        self.host().title()
    }

    pub fn home(self, paths: &crate::config::Paths) -> PathBuf {
        self.host().home(paths)
    }
}
