//! A session's log: one JSON object per line, each batch written by one locked append.

use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use serde::Serialize;
use strum::VariantNames;

use crate::config::App;
use crate::config::Settings;
use crate::model::{Event, EventKind, Origin, SessionId};
use crate::privacy::SizeLimit;
use crate::util::json::Json;
use crate::util::jsonl::{self, ReadProblems};
use crate::util::time::Time;
use crate::util::{files, lock};

pub const FORMAT: u32 = 1;
const LONGEST_LINE: usize = 16 << 10;

/// Every field of this format. Readers count the others.
const FIELDS: &[&str] = &[
    "v",
    "ts",
    "session_id",
    "event",
    "agent_id",
    "tool",
    "tool_use_id",
    "outcome",
    "exit_code",
    "duration_ms",
    "command",
    "path",
    "paths",
    "target",
    "error",
    "summary",
    "script",
    "denied_by",
    "background",
    "call_missing",
    "text",
    "via",
    "source",
    "commit",
    "snapshot",
    "skill",
    "hash",
    "phase",
    "status",
    "final_status",
    "expect",
    "note",
    "task",
    "claimed_id",
    "data",
    "trigger",
    "agent_type",
    "action",
    "reason",
    "host",
    "host_version",
    "model",
    "mode",
    "cwd",
    "repository",
    "branch",
    "transcript_path",
    "context_window",
    "unattended",
    "origin",
];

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
    /// The lock was still held at the deadline. One write to the end of a local file is whole without it.
    WithoutLock,
}

/// Masks the events, stamps them with the time and appends them.
pub fn append(
    app: &App,
    id: &SessionId,
    mut events: Vec<Event>,
    deadline: Instant,
) -> Result<Appended> {
    let path = app.paths.log(id);
    let mut write = || -> std::io::Result<Appended> {
        let mut file = files::create(&path, files::options().read(true).append(true))?;
        let locked = lock::acquire(&file, deadline);
        let length = file.seek(SeekFrom::End(0))?;
        let mut bytes = Vec::with_capacity(1024);
        if length > 0 {
            let mut last = [0];
            file.seek(SeekFrom::Start(length - 1))?;
            file.read_exact(&mut last)?;
            // A writer died in mid-line. Its part stays, and ours starts a fresh one.
            bytes.extend((last != *b"\n").then_some(b'\n'));
        }
        for event in &mut events {
            event.ts = Some(Time::now());
            encode(event, id, &app.settings, &mut bytes)?;
        }
        if let Err(error) = file.write_all(&bytes) {
            if locked {
                let _ = file.set_len(length);
            }
            return Err(error);
        }
        Ok(if locked {
            Appended::Locked
        } else {
            Appended::WithoutLock
        })
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

fn encode(
    event: &mut Event,
    id: &SessionId,
    settings: &Settings,
    bytes: &mut Vec<u8>,
) -> std::io::Result<()> {
    if settings.metadata_only {
        event.drop_content();
    }
    let start = bytes.len();
    for squeeze in 0..16 {
        bytes.truncate(start);
        event.clean(&settings.masker, SizeLimit::Log { squeeze });
        serde_json::to_writer(&mut *bytes, &Line::new(id.as_str(), event))?;
        if bytes.len() - start < LONGEST_LINE {
            break;
        }
    }
    bytes.push(b'\n');
    Ok(())
}

/// Whether one of the latest lines records this call.
pub fn has_call(path: &Path, tool_use_id: &str) -> bool {
    jsonl::find_last(path, 0, &[tool_use_id], |line| {
        (line.get("tool_use_id").is(tool_use_id) && line.get("event").is("tool")).then_some(())
    })
    .is_some()
}

pub fn read(path: &Path, settings: &Settings) -> (Vec<Event>, ReadProblems) {
    let (file, mut events, mut problems) = (Arc::from(path), Vec::new(), ReadProblems::default());
    let damage = jsonl::read(path, |record, line| {
        events.extend(decode(
            record,
            Origin {
                file: Arc::clone(&file),
                line,
            },
            settings,
            &mut problems,
        ));
        ControlFlow::Continue(())
    });
    problems.add(&damage);
    (events, problems)
}

/// Masks again, since the user may have added a pattern, or someone else written the line.
pub fn decode(
    record: Json,
    origin: Origin,
    settings: &Settings,
    problems: &mut ReadProblems,
) -> Option<Event> {
    let name = record.get("event").tag();
    if !name.is_empty() && !EventKind::VARIANTS.contains(&name) {
        problems.unknown(name);
        return None;
    }
    let Ok(mut event) = serde_json::from_slice::<Event>(record.raw())
        .or_else(|_| serde_json::from_value(record.to_value()))
    else {
        problems.damaged(&origin.file, origin.line);
        return None;
    };
    problems.unknown_fields += record
        .fields()
        .filter(|(name, _)| !FIELDS.contains(&name.tag()))
        .count();
    event.origin = Some(origin);
    if let EventKind::Tool(call) = &mut event.kind {
        call.kind = crate::hosts::tool_kind(&call.name);
    }
    event.clean(&settings.masker, SizeLimit::Memory);
    Some(event)
}

/// Whether a file's first record is one of ours, not a transcript's.
pub fn is_log(path: &Path) -> bool {
    let mut ours = false;
    jsonl::read(path, |record, _| {
        ours = record.get("v").exists() && record.get("event").exists();
        ControlFlow::Break(())
    });
    ours
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Paths;
    use crate::model::{Phase, ToolCall};
    use crate::util::testing::{seeded, spliced};
    use proptest::prelude::*;

    const SECRET: &str = "ghp_Zq7Xk2Lm9Pw4Rt6Vy8Bn3Cd5";

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, ..seeded() })]

        #[test]
        fn what_is_appended_after_any_bytes_reads_back_short_and_masked(
            junk in spliced(&["{\"v\":1,", "\"event\":\"tool\"", "\"ts\":1", "}", "\n", "\""]),
            unit in "[\"\\\\\t✅a ]{1,4}",
            repeats in 0..6000usize,
        ) {
            let folder = tempfile::tempdir().unwrap();
            let (app, id) = (App::new(Paths::scratch(folder.path())), SessionId::new("s").unwrap());
            files::replace(&app.paths.log(&id), &junk).unwrap();
            let text = || Some(format!("{} {SECRET}", unit.repeat(repeats)));
            let tool = ToolCall { command: text(), path: text(), paths: vec![text().unwrap(); 30], error: text(), target: text(), ..Default::default() };
            let data = (0..30).map(|n| (format!("{n} {SECRET}"), text().into())).collect();
            let kinds = [EventKind::Tool(tool.into()), EventKind::Phase(Phase { note: text(), skill: text(), data, ..Default::default() }.into())];
            append(&app, &id, kinds.map(Event::new).into(), Instant::now()).unwrap();

            let stored = std::fs::read(app.paths.log(&id)).unwrap();
            let ours = String::from_utf8(stored[junk.len()..].to_vec()).unwrap();
            prop_assert!(!ours.contains(&SECRET[..6]) && ours.lines().all(|line| line.len() < LONGEST_LINE));
            let (events, _) = read(&app.paths.log(&id), &app.settings);
            prop_assert_eq!(events.iter().rev().take(2).map(Event::name).collect::<Vec<_>>(), ["phase", "tool"]);
        }
    }
}
