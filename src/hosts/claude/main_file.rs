//! A session's main transcript, and what is read of it to compare it with others.

use std::fs::Metadata;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::wire::Record;
use crate::util::time::Time;
use crate::util::{files, jsonl};

/// The mark in the name of a copy that the client set aside: `<session>.orphaned-<time>.jsonl`.
const ORPHANED: &str = ".orphaned-";

/// Identifies a message across files.
pub type MessageKey = u64;

pub struct MainFile {
    pub path: PathBuf,
    pub modified: Option<Time>,
    pub size: u64,
    pub is_regular: bool,
    opening: OnceLock<Opening>,
    own_messages: OnceLock<Vec<(Option<Time>, MessageKey)>>,
}

/// What a file shows up to its first reply.
#[derive(Default)]
pub struct Opening {
    /// The time of the first record of any kind.
    pub created: Option<Time>,
    pub first_message: Option<(MessageKey, Option<Time>)>,
    /// The file starts at a compaction or under another session's id, so its source may start
    /// earlier.
    pub in_mid_history: bool,
    pub marked_as_copy: bool,
}

impl MainFile {
    pub fn new(path: PathBuf) -> Self {
        let metadata = path.metadata().ok().filter(Metadata::is_file);
        Self {
            modified: metadata
                .as_ref()
                .and_then(|file| file.modified().ok())
                .map(Time::from),
            size: metadata.as_ref().map_or(0, Metadata::len),
            is_regular: metadata.is_some(),
            path,
            opening: OnceLock::new(),
            own_messages: OnceLock::new(),
        }
    }

    pub fn id(&self) -> &str {
        let stem = self
            .path
            .file_stem()
            .and_then(|stem| stem.to_str())
            .unwrap_or("");
        stem.split_once(ORPHANED).map_or(stem, |(id, _)| id)
    }

    pub fn is_orphaned(&self) -> bool {
        files::name(&self.path).contains(ORPHANED)
    }

    pub fn opening(&self) -> &Opening {
        self.opening.get_or_init(|| self.read_opening())
    }

    /// The messages in order, after the last that is marked as a copy.
    pub fn own_messages(&self) -> &[(Option<Time>, MessageKey)] {
        self.own_messages.get_or_init(|| self.read_own_messages())
    }

    fn read_opening(&self) -> Opening {
        let mut opening = Opening::default();
        jsonl::read(&self.path, |json, _| {
            let record: Record = json.read();
            let time = Time::from_rfc3339(record.timestamp);
            opening.created = opening.created.or(time);
            if opening.first_message.is_none()
                && let Some(key) = message_key(&record)
            {
                let foreign = record.session_id.exists() && !record.session_id.is(self.id());
                opening.first_message = Some((key, time));
                opening.in_mid_history =
                    foreign || record.kind == "system" || record.is_compact_summary;
                opening.marked_as_copy = foreign;
            }
            opening.marked_as_copy |= is_marked_copy(&record, self.id());
            if record.kind == "assistant" {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        opening
    }

    fn read_own_messages(&self) -> Vec<(Option<Time>, MessageKey)> {
        let mut messages = Vec::new();
        jsonl::read(&self.path, |json, _| {
            let record: Record = json.read();
            if is_marked_copy(&record, self.id()) {
                messages.clear();
            } else if let Some(key) = message_key(&record) {
                messages.push((Time::from_rfc3339(record.timestamp), key));
            }
            ControlFlow::Continue(())
        });
        messages
    }
}

pub fn message_key(record: &Record) -> Option<MessageKey> {
    let is_message =
        matches!(record.kind, "user" | "assistant") || record.subtype == "compact_boundary";
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    (is_message && !record.uuid.is_empty())
        .then(|| hasher.hash_one((record.uuid, record.timestamp)))
}

pub fn is_marked_copy(record: &Record, session_id: &str) -> bool {
    let source = record.request_session_id;
    record.forked_from.is_object()
        || source.exists() && !source.is(session_id) && source.raw() != record.session_id.raw()
}
