//! What a conversation has beyond its events. Only transcripts have it, and it is never stored.

use super::Origin;
use crate::util::time::Time;

#[derive(Debug, Clone)]
pub struct Passage {
    pub ts: Option<Time>,
    pub agent_id: Option<String>,
    /// The message's record, or that of the call.
    pub origin: Origin,
    /// The id of the call that it belongs to. `None` for the model's words.
    pub call: Option<String>,
    pub kind: PassageKind,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum PassageKind {
    /// One message of the model.
    Words,
    /// What the call printed.
    Output,
    /// What the call changed in one file. Each line of the text is a [`DiffLine`].
    Diff { path: String },
    /// The call started the passage's agent. It has no text.
    Delegation,
}

/// What a line of a diff is, by its first character.
#[derive(Debug, Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum DiffLine {
    Added,
    Removed,
    Kept,
    /// It stands between the parts of a file.
    Heading,
}

impl DiffLine {
    pub fn of(line: &str) -> Self {
        match line.bytes().next() {
            Some(b'+') => Self::Added,
            Some(b'-') => Self::Removed,
            Some(b' ') | None => Self::Kept,
            Some(_) => Self::Heading,
        }
    }

    pub fn is_change(self) -> bool {
        matches!(self, Self::Added | Self::Removed)
    }
}
