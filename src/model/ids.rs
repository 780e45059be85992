//! The names of hosts and sessions.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// The agent of an event that may be a subagent's, in a host that does not say.
pub const UNKNOWN_AGENT: &str = "unknown";

/// A host's name, as logs and `--host` spell it. A later release's log may hold one that is new.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct HostId(Cow<'static, str>);

impl HostId {
    pub const fn new(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for HostId {
    /// Anything that is not a short word is "unknown", so that the name needs no masking.
    fn from(name: String) -> Self {
        let in_word = |byte: u8| byte.is_ascii_lowercase() || b"-_".contains(&byte);
        if (1..=20).contains(&name.len()) && name.bytes().all(in_word) {
            Self(name.into())
        } else {
            Self::new("unknown")
        }
    }
}

impl std::fmt::Display for HostId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// An id that is safe to use as a file name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SessionId(String);

impl SessionId {
    const OF_LOOSE_RUNS: &str = "run-";

    /// Names a log of checks that were run outside any session.
    pub fn of_loose_runs(hex: &str) -> Self {
        Self(format!("{}{hex}", Self::OF_LOOSE_RUNS))
    }

    pub fn is_of_loose_runs(id: &str) -> bool {
        id.starts_with(Self::OF_LOOSE_RUNS)
    }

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
