//! Finding a lost handoff by its words: in the data folder, and in transcripts.

pub mod unsaved;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::document::loaded::LoadedHandoff;
use super::document::storage::{self, HandoffStatus, Scope};
use crate::config::App;
use crate::hosts::Detail;
use crate::timeline::filter::Filter;
use crate::timeline::{Session, catalog};
use crate::util::jsonl::ReadProblems;
use crate::util::time::Time;
use crate::util::{os, text};
use unsaved::{Form, Unsaved};

/// A handoff that was found, with all its recorded texts masked.
#[derive(Serialize)]
pub struct Found {
    pub form: Form,
    /// The handoff's file, or the transcript that holds it.
    #[serde(serialize_with = "os::lossy_path")]
    pub path: PathBuf,
    /// The handoff's line in the transcript.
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
        let all = unsaved::in_session(&session, policy).into_iter();
        matching(all.map(|one| Found::unsaved(one, &session)).collect())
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
    fn unsaved(handoff: Unsaved, session: &Session) -> Self {
        Self {
            form: handoff.form,
            path: handoff.place.file.to_path_buf(),
            line: Some(handoff.place.line),
            status: None,
            created: handoff.ts.or(session.modified),
            session_id: Some(session.id.clone()),
            repository: session.repository(),
            excerpt: String::new(),
            text: handoff.text,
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
