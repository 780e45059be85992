//! The shape of a log line, and turning lines back into events.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use strum::VariantNames;

use crate::hosts;
use crate::model::{Context, Event, EventKind, HostId, Origin};
use crate::privacy::{Masked, Policy};
use crate::util::json::Json;
use crate::util::jsonl::{self, ReadProblems};

const FORMAT: u32 = 1;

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

/// Decodes the lines of one log, in order.
pub struct Decoder {
    file: Arc<Path>,
    known: KnownFields,
    /// The main agent's folder. Lines repeat it only when it changes.
    cwd: Option<String>,
    /// The host that the log last named.
    host: OnceCell<Option<HostId>>,
    /// The first value of each field of the context.
    pub first_context: Context,
    /// Where the host last said that its transcript is.
    pub transcript: Option<PathBuf>,
    pub problems: ReadProblems,
}

impl Decoder {
    pub fn new(file: Arc<Path>) -> Self {
        Self {
            file,
            known: KnownFields::default(),
            cwd: None,
            host: OnceCell::new(),
            first_context: Context::default(),
            transcript: None,
            problems: ReadProblems::default(),
        }
    }

    /// A line's event, unless it is from a folder that the user has excluded since.
    pub fn decode(&mut self, record: Json, line: u32, policy: &Policy) -> Option<Masked<Event>> {
        let origin = Origin {
            file: Arc::clone(&self.file),
            line,
        };
        let mut event = parse(record, origin, &mut self.problems)?;
        self.problems.unknown_fields += self.known.count_others(record, &event);
        if let Some(context) = event.context.as_deref().filter(|_| event.is_main()) {
            self.first_context.fill(context);
            if context.host.is_some() {
                self.host = context.host.clone().into();
            }
            self.cwd = context.cwd.clone().or(self.cwd.take());
            self.transcript = context
                .transcript_path
                .as_ref()
                .map(Into::into)
                .or(self.transcript.take());
        }
        if let EventKind::Tool(call) = &mut event.kind {
            call.kind = hosts::tool_kind(self.host(), &call.name);
        }
        let own_cwd = event.cwd().map(String::from);
        policy.load_from(event, own_cwd.as_deref().or(self.cwd.as_deref()))
    }

    /// The session's host. A read that began in mid-log takes it from the log's first line.
    fn host(&self) -> Option<&HostId> {
        let read = || jsonl::first(&self.file, |line, _| line.get("host").string()).map(Into::into);
        self.host.get_or_init(read).as_ref()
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

fn parse(record: Json, origin: Origin, problems: &mut ReadProblems) -> Option<Event> {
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

#[test]
fn a_tools_kind_is_the_one_that_it_has_in_the_logs_own_host() {
    use crate::model::ToolKind;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s.jsonl");
    for (host, kind) in [
        ("gemini", ToolKind::Edit),
        ("claude", ToolKind::Other),
        ("unheard-of", ToolKind::Edit),
    ] {
        let start = format!("{{\"event\":\"interrupt\",\"host\":\"{host}\"}}\n");
        let call = r#"{"event":"tool","tool":"replace"}"#;
        std::fs::write(&path, format!("{start}{call}\n")).unwrap();
        for from in [0, start.len() as u64] {
            let log = super::log::read_after(&path, &Policy::default(), from);
            let kinds = log
                .events
                .iter()
                .filter_map(|event| Some(event.tool()?.kind));
            assert_eq!(Vec::from_iter(kinds), [kind], "{host}, from byte {from}");
        }
    }
}
