//! A session's log: one JSON object per line, each batch written by one locked append.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context as _, Result};

use super::log_decoder::Decoder;
pub use super::log_decoder::Line;
use super::secret_marks;
use crate::config::App;
use crate::model::Context;
use crate::model::{Event, EventKind, SessionId};
use crate::privacy::{Masked, Policy};
use crate::util::json::{Json, Parser};
use crate::util::jsonl::{self, ReadProblems};
use crate::util::time::Time;
use crate::util::{files, lock};

const LONGEST_LINE: usize = 16 << 10;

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
    let policy = &app.settings.policy.for_one_session();
    policy.recall(secret_marks::load(&app.paths, id));
    policy.recall(app.settings.policy.known_secrets());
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
            encode(Event { ts, ..event }, id, policy, &mut bytes)?;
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
        .inspect(|_| secret_marks::save(&app.paths, id, policy))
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
    /// The first value of each field of the context. It is unmasked, since exclusion goes by it.
    pub context: Context,
    /// Where the host last said that its transcript is.
    pub transcript: Option<PathBuf>,
    pub problems: ReadProblems,
}

/// Whether a log's last `bytes` hold this text.
pub fn end_holds(path: &Path, bytes: u64, text: &str) -> bool {
    let mut end = Vec::new();
    let read = files::open(path).and_then(|(mut file, length)| {
        file.seek(SeekFrom::Start(length.saturating_sub(bytes)))?;
        file.take(bytes).read_to_end(&mut end)
    });
    read.is_ok() && memchr::memmem::find(&end, text.as_bytes()).is_some()
}

/// Lines from before `since` may be skipped.
pub fn read(path: &Path, policy: &Policy, since: Option<Time>) -> Log {
    decode(path, policy, |visit| jsonl::read_since(path, since, visit))
}

/// Reads only the lines from the byte `from` on.
pub fn read_after(path: &Path, policy: &Policy, from: u64) -> Log {
    decode(path, policy, |visit| jsonl::read_after(path, from, visit))
}

fn decode(
    path: &Path,
    policy: &Policy,
    read: impl FnOnce(&mut dyn FnMut(Json, u32) -> ControlFlow<()>) -> ReadProblems,
) -> Log {
    let mut decoder = Decoder::new(path.into());
    let mut events: Masked<Vec<Event>> = Masked::default();
    let damage = read(&mut |record, line| {
        if let Some(event) = decoder.decode(record, line, policy) {
            events.push(event);
        }
        ControlFlow::Continue(())
    });
    decoder.problems.add(&damage);
    Log {
        events,
        context: decoder.first_context,
        transcript: decoder.transcript,
        problems: decoder.problems,
    }
}

/// The transcript that an unparsed line names, if it names one.
pub fn transcript_on(line: &[u8]) -> Option<PathBuf> {
    const FIELD: &str = "transcript_path";
    memchr::memmem::find(line, FIELD.as_bytes())?;
    Some(Parser::default().parse(line)?.get(FIELD).string()?.into())
}

/// Whether a file's first record is one of ours, not a transcript's.
pub fn is_log(path: &Path) -> bool {
    let is_ours = |record: Json| record.get("v").exists() && record.get("event").exists();
    jsonl::first(path, |record, _| Some(is_ours(record))).unwrap_or(false)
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
