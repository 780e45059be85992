//! The state of a working tree's files at one moment.

use serde::{Deserialize, Serialize};

/// Taken when a check ends and when a claim is made.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fingerprint {
    /// The top of the working tree.
    pub root: String,
    /// Equal for equal contents, whatever was committed or staged.
    pub hash: String,
    /// Some of the files that differ from the session's previous fingerprint of this tree.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
}
