//! Which of a transcript's records another session wrote first.
//!
//! A fork, and on old clients a resume, copies history into a new file. New clients mark the copies. For the
//! others, files that start alike are compared, and the history belongs to the one that had it first.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::ControlFlow;
use std::sync::OnceLock;

use super::folder::{Folder, Main};
use crate::util::json::Json;
use crate::util::jsonl;
use crate::util::time::Time;

/// What has been read of a file for comparing it, so that no file is read twice.
#[derive(Default)]
pub struct Ancestry {
    opening: OnceLock<Opening>,
    claims: OnceLock<Vec<(Option<Time>, u64)>>,
}

#[derive(Default)]
struct Opening {
    /// The time of the file's first record of any kind.
    created: Option<Time>,
    /// The key and time of its first message.
    first: Option<(u64, Option<Time>)>,
    /// It starts at a compaction, or under another session's id, so its source may start differently.
    in_mid_history: bool,
    marked: bool,
}

/// Identifies a message across files.
pub fn key(record: Json) -> Option<u64> {
    let is_message = matches!(record.get("type").tag(), "user" | "assistant")
        || record.get("subtype").is("compact_boundary");
    let uuid = Some(record.get("uuid").tag()).filter(|uuid| is_message && !uuid.is_empty())?;
    Some(
        BuildHasherDefault::<DefaultHasher>::default()
            .hash_one((uuid, record.get("timestamp").tag())),
    )
}

pub fn is_marked_copy(record: Json, session_id: &str) -> bool {
    let source = record.get("requestSessionId");
    record.get("forkedFrom").is_object()
        || source.exists()
            && !source.is(session_id)
            && source.raw() != record.get("sessionId").raw()
}

/// The keys of the messages that `main` may have copied from other files in its folder.
pub fn inherited(main: &Main, folder: &Folder) -> HashSet<u64> {
    let ours = opening(main);
    let Some((first, time)) = ours.first else {
        return HashSet::new();
    };
    // A file that stopped changing before our first message cannot hold it.
    let others = folder.mains.iter().filter(|other| {
        other.path != main.path
            && other
                .modified
                .is_some_and(|modified| Some(modified.plus(60_000)) >= time)
    });
    let related = |other: &&Main| match opening(other).first {
        Some((theirs, _)) if theirs == first => true,
        Some((_, began)) => {
            ours.in_mid_history
                && began <= time
                && claims(other).iter().any(|(_, key)| *key == first)
        }
        None => false,
    };
    let rank = |file| {
        (
            opening(file).first.map(|(_, time)| time),
            opening(file).marked,
            opening(file).created,
            claims(file),
            &file.path,
        )
    };
    let same_start = |other: &Main| opening(other).first == ours.first;
    let sources = others
        .filter(related)
        .filter(|other| !same_start(other) || rank(other) < rank(main));
    sources.flat_map(claims).map(|(_, key)| *key).collect()
}

fn opening(main: &Main) -> &Opening {
    main.ancestry.opening.get_or_init(|| {
        let mut opening = Opening::default();
        jsonl::read(&main.path, |record, _| {
            let time = Time::from_rfc3339(record.get("timestamp").tag());
            opening.created = opening.created.or(time);
            let foreign =
                record.get("sessionId").exists() && !record.get("sessionId").is(main.id());
            if let Some(key) = key(record).filter(|_| opening.first.is_none()) {
                opening.first = Some((key, time));
                opening.in_mid_history = foreign
                    || record.get("type").is("system")
                    || record.get("isCompactSummary").is_true();
                opening.marked = foreign;
            }
            opening.marked |= is_marked_copy(record, main.id());
            if record.get("type").is("assistant") {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        opening
    })
}

/// The file's messages in order, less those that it marks as copies.
fn claims(main: &Main) -> &[(Option<Time>, u64)] {
    main.ancestry.claims.get_or_init(|| {
        let mut claims = Vec::new();
        jsonl::read(&main.path, |record, _| {
            claims.extend(
                key(record).map(|key| (Time::from_rfc3339(record.get("timestamp").tag()), key)),
            );
            if is_marked_copy(record, main.id()) {
                claims.clear();
            }
            ControlFlow::Continue(())
        });
        claims
    })
}
