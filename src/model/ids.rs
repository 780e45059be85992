//! The names of hosts and sessions.

use crate::util::string_enum;

string_enum! {
    #[derive(clap::ValueEnum)]
    pub enum HostId {
        #[serde(alias = "claude-code", alias = "claude_code")]
        #[value(alias = "claude-code")]
        Claude,
        Codex,
    }
}

/// An id that is safe to use as a file name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SessionId(String);

impl SessionId {
    pub fn new(id: &str) -> Option<Self> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
        ((1..=128).contains(&id.len()) && id.bytes().all(allowed)).then(|| Self(id.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Display for SessionId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}
