//! The state of a working tree's files at one moment.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::is_default;
use crate::util::digest;

/// Taken around a check, at a stop and at a logged pass. Paths start at `root`, with forward slashes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fingerprint {
    /// The top of the working tree.
    pub root: String,
    /// Equal for equal contents, whatever was committed or staged. Empty if the look timed out.
    pub hash: String,
    /// The version of the rules that made the hash.
    #[serde(skip_serializing_if = "is_first")]
    pub rules: u32,
    /// A hash of the user's own list of prose, which is part of the rules.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prose: Option<String>,
    /// The look ran out of time or failed. For a check, either of its two looks did.
    #[serde(skip_serializing_if = "is_default")]
    pub timed_out: bool,
    /// Some of the files that differ from the session's previous fingerprint of this tree.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
    /// The hash just before a check's call, if there was a look then. It equals `hash` exactly when
    /// nothing changed during the call but what the check itself wrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    /// The files that changed during the call. Empty if they are many, or cannot all be named.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed_during: Vec<String>,
    /// The [`Self::mark`] of each top-most path that the look passed over. `None` if they are many.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uncovered: Option<Vec<u32>>,
    /// For a check, the commit that was checked out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    /// The files that differed from `head`, each with a short id of its content and mode, or with
    /// none if it was missing. `None` if they are many or unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uncommitted: Option<Uncommitted>,
}

pub type Uncommitted = BTreeMap<String, Option<String>>;

fn is_first(rules: &u32) -> bool {
    *rules == 1
}

/// What a line without these fields means.
impl Default for Fingerprint {
    fn default() -> Self {
        Self {
            root: String::new(),
            hash: String::new(),
            rules: 1,
            prose: None,
            timed_out: false,
            changed: Vec::new(),
            before: None,
            changed_during: Vec::new(),
            uncovered: None,
            head: None,
            uncommitted: None,
        }
    }
}

impl Fingerprint {
    /// The rules of this version. Raise it when the same files would get another hash.
    pub const RULES: u32 = 2;

    /// The most files that [`Self::changed`] names.
    pub const MOST_NAMED: usize = 5;

    /// The files that differ from the previous fingerprint, unless some may be left out.
    pub fn all_changed(&self) -> Option<&[String]> {
        (self.changed.len() < Self::MOST_NAMED && !self.timed_out).then_some(&self.changed)
    }

    /// The files that differ from those of another look on the same commit.
    pub fn differences<'a>(&'a self, other: &'a Uncommitted) -> Option<Vec<&'a str>> {
        let own = self.uncommitted.as_ref()?;
        let files = own.keys().chain(other.keys());
        let differing = files.filter(|file| own.get(*file) != other.get(*file));
        Some(differing.map(String::as_str).collect())
    }

    /// Whether the two hashes say anything about each other.
    pub fn is_comparable_with(&self, other: &Self) -> bool {
        (self.rules, &self.prose) == (other.rules, &other.prose)
            && !self.timed_out
            && !other.timed_out
    }

    /// For a check's fingerprint, whether those files stood from its start to its end.
    pub fn ran_on(&self, files: &Self) -> bool {
        self.is_comparable_with(files)
            && self.hash == files.hash
            && self.before.as_ref().is_none_or(|it| *it == self.hash)
    }

    /// Whether a change to this file, if it matters to checks, would have changed the hash.
    ///
    /// A look sees only the ignored files that exist, so ask both of the fingerprints that are
    /// compared: `.env` may have been made or removed between them.
    pub fn covers(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        let mut marks = folders.chain([path]).map(Self::mark);
        let uncovered = self.uncovered.as_ref();
        uncovered.is_some_and(|uncovered| !marks.any(|mark| uncovered.contains(&mark)))
    }

    /// Stands for a path whose name is not stored. Two paths with one mark are both uncovered.
    pub fn mark(path: &str) -> u32 {
        (digest::number(path) >> 44) as u32
    }
}

#[test]
fn an_old_fingerprint_covers_nothing_and_is_compared_only_with_its_like() {
    let old: Fingerprint = serde_json::from_str(r#"{"root":"/p","hash":"ab"}"#).unwrap();
    let new = Fingerprint {
        rules: Fingerprint::RULES,
        uncovered: Some([".env", "web/node_modules"].map(Fingerprint::mark).into()),
        ..old.clone()
    };
    assert!(!old.covers("cart.py"));
    assert!(new.covers("web/a.js") && new.covers(".env.example"));
    assert!(!new.covers(".env") && !new.covers("web/node_modules/a/b.js"));
    assert!(old.is_comparable_with(&old) && new.is_comparable_with(&new));
    let mut own_prose = new.clone();
    own_prose.prose = Some("cd".into());
    let mut timed_out = new.clone();
    timed_out.timed_out = true;
    for other in [old, own_prose, timed_out] {
        assert!(!new.is_comparable_with(&other) && !other.is_comparable_with(&new));
    }
}
