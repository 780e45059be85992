//! Finding a lost handoff by its words: in the data folder, and in transcripts.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::loaded::LoadedHandoff;
use super::storage::{self, HandoffStatus, Scope};
use crate::config::App;
use crate::hosts::Detail;
use crate::model::{EventKind, Origin, ToolCall};
use crate::privacy::Policy;
use crate::timeline::filter::Filter;
use crate::timeline::{Session, catalog};
use crate::util::jsonl::{self, ReadProblems};
use crate::util::time::Time;
use crate::util::{os, string_enum, text};

/// The ends of a prompt-only handoff, as transcripts hold them.
const OPENING: &str = "Continue this work now. Test each unverified claim";
const CLOSING: &str = "so it leaves a gap in the chain.";
/// How people ask a model to write a handoff by itself.
const REQUESTS: &[&str] = &[
    "handoff",
    "hand off",
    "handover",
    "hand over",
    "continuation prompt",
    "next session",
    "new session",
    "fresh session",
    "next agent",
    "another agent",
];
/// A shorter reply only says where a handoff is, or answers something else.
const SHORTEST_REPLY: usize = 400;

string_enum! {
    pub enum Form {
        Saved,
        PromptOnly,
        /// The model's answer to a request that speaks of a handoff. It may be none.
        Reply,
    }
}

/// All its recorded texts are masked.
#[derive(Serialize)]
pub struct Found {
    pub form: Form,
    /// The handoff's file, or the transcript that holds it.
    #[serde(serialize_with = "os::lossy_path")]
    pub path: PathBuf,
    /// In the transcript.
    pub line: Option<u32>,
    pub status: Option<HandoffStatus>,
    pub created: Option<Time>,
    pub session_id: Option<String>,
    pub repository: Option<String>,
    /// The line that holds most of the words.
    pub excerpt: String,
    pub text: String,
}

/// The handoffs that hold every word, in any case. Sure ones come first, then the newest.
pub fn find(app: &App, words: &[String]) -> Result<(Vec<Found>, ReadProblems)> {
    let policy = &app.settings.policy;
    policy.require_content()?;
    let words: Vec<_> = words.iter().map(|word| word.to_lowercase()).collect();
    let matching = |all: Vec<Found>| -> Vec<Found> {
        let all = all.into_iter();
        all.filter_map(|found| found.matching(&words)).collect()
    };
    let filter = Filter::default().needing(Detail::Outcomes);
    let (transcribed, problems) = catalog::collect(app, &filter, |session| {
        let mut found = prompt_only(&session, policy);
        found.extend(replies(&session));
        matching(found)
    })?;
    let mut found = matching(saved(app));
    found.extend(transcribed.into_iter().flatten());
    found.sort_by_key(|found| (found.form == Form::Reply, Reverse(found.created)));
    // A transcript repeats a call's result, and so does each fork of it.
    let mut seen = HashSet::new();
    found.retain(|found| found.form == Form::Saved || seen.insert(found.text.clone()));
    Ok((found, problems))
}

impl Found {
    fn transcribed(
        form: Form,
        session: &Session,
        at: &Origin,
        ts: Option<Time>,
        text: String,
    ) -> Self {
        Self {
            form,
            path: at.file.to_path_buf(),
            line: Some(at.line),
            status: None,
            created: ts.or(session.modified),
            session_id: Some(session.id.clone()),
            repository: session.repository(),
            excerpt: String::new(),
            text,
        }
    }

    fn matching(mut self, words: &[String]) -> Option<Self> {
        let hits = |text: &str| {
            let text = text.to_lowercase();
            words.iter().filter(|word| text.contains(*word)).count()
        };
        let repository = self.repository.as_deref().unwrap_or("");
        if hits(&format!("{repository}\n{}", self.text)) < words.len() {
            return None;
        }
        let (_, body) = text::front_matter(&self.text);
        let lines = body.lines().map(str::trim);
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        let best = lines.min_by_key(|line| Reverse(hits(line))).unwrap_or("");
        self.excerpt = text::line(best.trim_start_matches("- "), 200);
        Some(self)
    }
}

fn saved(app: &App) -> Vec<Found> {
    let policy = &app.settings.policy;
    let entries = storage::list(app, Scope::AllRepositories);
    let found = entries.iter().filter_map(|entry| {
        let handoff = LoadedHandoff::read(policy, &entry.path).ok()?;
        Some(Found {
            form: Form::Saved,
            path: entry.path.clone(),
            line: None,
            status: Some(entry.status),
            created: entry.created,
            session_id: entry.session_id.clone(),
            repository: entry.repository.as_ref().map(|name| policy.mask(name)),
            excerpt: String::new(),
            text: text::plain(&handoff.source).into_owned(),
        })
    });
    found.collect()
}

/// Events do not keep a call's output, so the transcript is read again, if a call could have one.
fn prompt_only(session: &Session, policy: &Policy) -> Vec<Found> {
    let events = session.events.iter();
    let saves: Vec<_> = events.filter(|e| e.tool().is_some_and(may_save)).collect();
    let Some(last) = saves.last() else {
        return Vec::new();
    };
    let origins = saves.iter().filter_map(|event| event.origin.as_ref());
    let files: BTreeSet<&Path> = origins
        .map(|origin| &*origin.file)
        .chain(session.transcript.as_deref())
        .collect();
    let marker = memchr::memmem::Finder::new(OPENING);
    let mut found = Vec::new();
    for file in files {
        jsonl::read(file, |record, line| {
            if marker.find(record.raw()).is_some()
                && let Some(handoff) = handoff_in(&record.to_value())
            {
                let is_excluded = |line: &&str| {
                    let folder = session.context.cwd.as_deref();
                    policy.exclusions().named_in(line, folder)
                };
                let lines: Vec<_> = handoff.lines().filter(|line| !is_excluded(line)).collect();
                let text = policy.mask(&text::plain(&lines.join("\n")));
                let at = Origin {
                    file: file.into(),
                    line,
                };
                found.push(Found::transcribed(
                    Form::PromptOnly,
                    session,
                    &at,
                    last.ts,
                    text,
                ));
            }
            ControlFlow::Continue(())
        });
    }
    found
}

fn may_save(call: &ToolCall) -> bool {
    let command = call.command.as_deref().unwrap_or("");
    call.name.ends_with("save_handoff") || command.contains("--prompt-only")
}

/// A result may be JSON inside a string, with the host's own words around it.
fn handoff_in(value: &Value) -> Option<String> {
    match value {
        Value::Array(items) => items.iter().find_map(handoff_in),
        Value::Object(fields) => fields.values().find_map(handoff_in),
        Value::String(whole) => {
            let handoff = format!(
                "{OPENING}{}{CLOSING}",
                text::between(whole, OPENING, CLOSING)?
            );
            if handoff.contains('\n') {
                return Some(handoff);
            }
            handoff_in(&serde_json::from_str(&format!("\"{handoff}\"")).ok()?)
        }
        _ => None,
    }
}

/// Handoffs that the model wrote in its own words, with no call to sesslog.
fn replies(session: &Session) -> Vec<Found> {
    let mut found = Vec::new();
    let mut is_asked_for = false;
    for event in session.events.iter().filter(|event| event.is_main()) {
        if let Some(request) = event.request() {
            is_asked_for |= text::has_phrase(&text::words(text::head(request, 400)), REQUESTS);
        }
        if event.tool().is_some_and(may_save) || matches!(event.kind, EventKind::Handoff { .. }) {
            is_asked_for = false;
        }
        if let EventKind::Stop {
            text: Some(reply), ..
        } = &event.kind
            && std::mem::take(&mut is_asked_for)
            && reply.len() >= SHORTEST_REPLY
            && let Some(at) = &event.origin
        {
            let reply = text::plain(reply).into_owned();
            found.push(Found::transcribed(
                Form::Reply,
                session,
                at,
                event.ts,
                reply,
            ));
        }
    }
    found
}
