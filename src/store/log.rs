//! A session's log: one JSON object per line, each batch written by one locked append.

use std::collections::HashSet;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context as _, Result};
use serde::Serialize;
use serde_json::Value;
use strum::VariantNames;

use crate::config::App;
use crate::hosts;
use crate::model::Context;
use crate::model::{Event, EventKind, Origin, SessionId};
use crate::privacy::{Masked, Policy};
use crate::util::json::Json;
use crate::util::jsonl::{self, ReadProblems};
use crate::util::time::Time;
use crate::util::{files, lock};

pub const FORMAT: u32 = 1;
const LONGEST_LINE: usize = 16 << 10;

/// An event as a log line has it.
#[derive(Serialize)]
pub struct Line<'a> {
    v: u32,
    session_id: &'a str,
    #[serde(flatten)]
    event: &'a Event,
}

impl<'a> Line<'a> {
    pub fn new(session_id: &'a str, event: &'a Event) -> Self {
        Self {
            v: FORMAT,
            session_id,
            event,
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Appended {
    Locked,
    /// The lock was still held at the deadline. One append to a local file is whole even so.
    WithoutLock,
}

/// Stamps the events with the time, and appends those that the privacy policy lets through.
pub fn append(
    app: &App,
    id: &SessionId,
    events: Vec<Event>,
    deadline: Instant,
) -> Result<Appended> {
    let path = app.paths.log(id);
    let marker = app.paths.lost_marker(id);
    let count = events.len() as u64;
    let write = || -> std::io::Result<Appended> {
        let mut file = files::create(&path, files::options().read(true).append(true))?;
        let locked = lock::acquire(&file, deadline);
        let length = file.seek(SeekFrom::End(0))?;
        let mut bytes = Vec::with_capacity(1024);
        // A writer died in mid-line. Its part stays, and is_ours starts a fresh line.
        if length > 0 && last_byte(&mut file)? != b'\n' {
            bytes.push(b'\n');
        }
        // The time is taken under the lock, so that lines are in order of time.
        let ts = Some(Time::now());
        // Only under the lock, or two writers could both report the hole.
        let hole = if locked { lost_events(&marker) } else { None };
        let has_hole = hole.is_some();
        for event in hole.into_iter().chain(events) {
            encode(Event { ts, ..event }, id, &app.settings.policy, &mut bytes)?;
        }
        if let Err(error) = file.write_all(&bytes) {
            if locked {
                let _ = file.set_len(length);
            }
            return Err(error);
        }
        if has_hole {
            let _ = std::fs::remove_file(&marker);
        }
        Ok(if locked {
            Appended::Locked
        } else {
            Appended::WithoutLock
        })
    };
    write()
        .inspect_err(|_| mark_lost(&marker, count))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Counts lost events in the length of a sparse file, which takes no space on a full disk.
fn mark_lost(marker: &Path, count: u64) {
    if let Ok(file) = files::create(marker, files::options().write(true)) {
        let before = file.metadata().map_or(0, |file| file.len());
        let _ = file.set_len(before + count);
    }
}

/// The event that stands for those which could not be written since the last append.
fn lost_events(marker: &Path) -> Option<Event> {
    let count = Some(marker.metadata().ok()?.len()).filter(|count| *count > 0);
    Some(Event::new(EventKind::Lost { count }))
}

fn last_byte(file: &mut File) -> std::io::Result<u8> {
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    Ok(last[0])
}

fn encode(
    event: Event,
    id: &SessionId,
    policy: &Policy,
    bytes: &mut Vec<u8>,
) -> std::io::Result<()> {
    let Some(mut event) = policy.store(event) else {
        return Ok(());
    };
    let start = bytes.len();
    for halvings in 1..=16 {
        bytes.truncate(start);
        serde_json::to_writer(&mut *bytes, &Line::new(id.as_str(), &event))?;
        if bytes.len() - start < LONGEST_LINE {
            break;
        }
        policy.shorten(&mut event, halvings);
    }
    bytes.push(b'\n');
    Ok(())
}

/// Whether one of the latest lines records this call. Lines before the byte `from` do not count.
pub fn has_call(path: &Path, tool_use_id: &str, from: u64) -> bool {
    jsonl::find_last(path, from, &[tool_use_id], |line| {
        (line.get("tool_use_id").is(tool_use_id) && line.get("event").is("tool")).then_some(())
    })
    .is_some()
}

/// What a log holds.
#[derive(Default)]
pub struct Log {
    pub events: Masked<Vec<Event>>,
    /// The first value that each field had. Not masked: it decides whether the session is excluded.
    pub context: Context,
    /// Where the host last said that its transcript is.
    pub transcript: Option<PathBuf>,
    pub problems: ReadProblems,
}

/// Lines from before `since` may be skipped.
pub fn read(path: &Path, policy: &Policy, since: Option<Time>) -> Log {
    let file = Arc::from(path);
    let mut log = Log::default();
    let mut known = KnownFields::default();
    // Lines repeat the folder only when it changes, and the user may have excluded it since.
    let mut main_is_excluded = false;
    let damage = jsonl::read_since(path, since, |record, line| {
        let origin = Origin {
            file: Arc::clone(&file),
            line,
        };
        if let Some(event) = decode(record, origin, &mut log.problems) {
            log.problems.unknown_fields += known.count_others(record, &event);
            let is_excluded = event
                .cwd()
                .map_or(main_is_excluded, |cwd| policy.exclusions().covers(cwd));
            if event.is_main() {
                main_is_excluded = is_excluded;
                log.note_context(&event);
            }
            if let Some(event) = policy.load(event).filter(|_| !is_excluded) {
                log.events.push(event);
            }
        }
        ControlFlow::Continue(())
    });
    log.problems.add(&damage);
    log
}

impl Log {
    fn note_context(&mut self, event: &Event) {
        let Some(context) = &event.context else {
            return;
        };
        self.context.fill(context);
        if let Some(path) = &context.transcript_path {
            self.transcript = Some(path.into());
        }
    }
}

/// The field names that have been seen to reach an event.
#[derive(Default)]
struct KnownFields(HashSet<String>);

impl KnownFields {
    /// How many of a line's fields its event lacks. A field is known if writing the event back
    /// gives it again, so there is no list of fields to keep in step with the types.
    fn count_others(&mut self, line: Json, event: &Event) -> usize {
        if self.others(line) == 0 {
            return 0;
        }
        if let Ok(Value::Object(written)) = serde_json::to_value(Line::new("", event)) {
            self.0.extend(written.into_iter().map(|(name, _)| name));
        }
        self.others(line)
    }

    /// A field that is null, false or empty says nothing, so nothing is lost with it.
    fn others(&self, line: Json) -> usize {
        let is_empty = |value: Json| matches!(value.raw(), b"null" | b"false" | b"[]" | b"{}");
        line.fields()
            .filter(|(name, value)| !self.0.contains(name.tag()) && !is_empty(*value))
            .count()
    }
}

fn decode(record: Json, origin: Origin, problems: &mut ReadProblems) -> Option<Event> {
    let name = record.get("event").tag();
    if !name.is_empty() && !EventKind::VARIANTS.contains(&name) {
        problems.unknown(name);
        return None;
    }
    // serde_json refuses invalid Unicode, which our own reader repairs.
    let parsed = serde_json::from_slice::<Event>(record.raw())
        .or_else(|_| serde_json::from_value(record.to_value()));
    let Ok(mut event) = parsed else {
        problems.damaged(&origin.file, origin.line);
        return None;
    };
    if matches!(event.kind, EventKind::Lost { .. }) {
        problems.hole(&origin.file, origin.line);
    }
    event.origin = Some(origin);
    if let EventKind::Tool(call) = &mut event.kind {
        call.kind = hosts::tool_kind(&call.name);
    }
    // Another program may have written one of a host's other names.
    if let Some(id) = event
        .context
        .as_mut()
        .and_then(|context| context.host.as_mut())
        && let Some(host) = hosts::by_id(id)
    {
        *id = host.id();
    }
    Some(event)
}

/// Whether a file's first record is one of is_ours, not a transcript's.
pub fn is_log(path: &Path) -> bool {
    let mut is_ours = false;
    jsonl::read(path, |record, _| {
        is_ours = record.get("v").exists() && record.get("event").exists();
        ControlFlow::Break(())
    });
    is_ours
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Paths;
    use crate::model::{Phase, ToolCall};
    use crate::util::testing::{seeded, spliced};
    use proptest::prelude::*;

    const SECRET: &str = "ghp_Zq7Xk2Lm9Pw4Rt6Vy8Bn3Cd5";

    /// Events whose every text is `text`.
    fn events_full_of(text: &str) -> Vec<Event> {
        let field = Some(text.to_owned());
        let call = ToolCall {
            command: field.clone(),
            path: field.clone(),
            paths: vec![text.to_owned(); 30],
            error: field.clone(),
            target: field.clone(),
            ..Default::default()
        };
        let data = (0..30).map(|n| (format!("{n} {SECRET}"), text.into()));
        let phase = Phase {
            note: field.clone(),
            skill: field,
            data: data.collect(),
            ..Default::default()
        };
        vec![
            Event::new(EventKind::Tool(call.into())),
            Event::new(EventKind::Phase(phase.into())),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, ..seeded() })]

        #[test]
        fn what_is_appended_after_any_bytes_reads_back_short_and_masked(
            junk in spliced(&["{\"v\":1,", "\"event\":\"tool\"", "\"ts\":1", "}", "\n", "\""]),
            unit in "[\"\\\\\t✅a ]{1,4}",
            repeats in 0..6000usize,
        ) {
            let folder = tempfile::tempdir().unwrap();
            let app = App::new(Paths::scratch(folder.path()));
            let id = SessionId::new("s").unwrap();
            let path = app.paths.log(&id);
            files::replace(&path, &junk).unwrap();
            let events = events_full_of(&format!("{} {SECRET}", unit.repeat(repeats)));
            append(&app, &id, events, Instant::now()).unwrap();

            let stored = std::fs::read(&path).unwrap();
            let appended = str::from_utf8(&stored[junk.len()..]).unwrap();
            prop_assert!(!appended.contains(&SECRET[..6]));
            prop_assert!(appended.lines().all(|line| line.len() < LONGEST_LINE));
            let events = read(&path, &app.settings.policy, None).events;
            let last: Vec<_> = events.iter().rev().take(2).map(Event::name).collect();
            prop_assert_eq!(last, ["phase", "tool"]);
        }
    }
}
