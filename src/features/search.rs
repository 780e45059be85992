//! Searching prompts, commands, errors and paths.

use std::cmp::Reverse;

use anyhow::{Context, Result};
use regex_lite::Regex;
use serde::Serialize;

use crate::config::App;
use crate::model::{Event, EventKind, Origin};
use crate::timeline::filter::Filter;
use crate::timeline::{Session, catalog};
use crate::util::jsonl::ReadProblems;
use crate::util::text;
use crate::util::time::Time;

/// What to find, in any case.
pub enum Query {
    Phrase { lowercase: String },
    Regex(Regex),
}

impl Query {
    pub fn phrase(text: &str) -> Self {
        Self::Phrase {
            lowercase: text.to_lowercase(),
        }
    }

    pub fn regex(source: &str) -> Result<Self> {
        let regex = Regex::new(&format!("(?i){source}"));
        Ok(Self::Regex(
            regex.context("the query is not a regular expression")?,
        ))
    }

    /// Where the first match starts.
    fn find(&self, text: &str) -> Option<usize> {
        match self {
            Self::Phrase { lowercase } => text.to_lowercase().find(lowercase),
            Self::Regex(regex) => Some(regex.find(text)?.start()),
        }
    }
}

#[derive(Serialize)]
pub struct Match {
    pub session_id: String,
    pub n: usize,
    pub ts: Option<Time>,
    pub agent_id: Option<String>,
    pub field: &'static str,
    pub text: String,
    pub origin: Option<Origin>,
}

/// One match for each event that has any, the newest first.
pub fn search(app: &App, filter: &Filter, query: &Query) -> Result<(Vec<Match>, ReadProblems)> {
    let (found, problems) =
        catalog::collect(app, filter, |session| matches(&session, filter, query))?;
    let mut found: Vec<_> = found.into_iter().flatten().collect();
    found.sort_by_key(|found| Reverse(found.ts));
    Ok((found, problems))
}

fn matches(session: &Session, filter: &Filter, query: &Query) -> Vec<Match> {
    let mut matches = Vec::new();
    for (index, event) in session.events.iter().enumerate() {
        if !filter.period.holds(event.ts.or(session.modified)) {
            continue;
        }
        let first = fields(event, filter).into_iter().find_map(|(field, text)| {
            let text = text.as_deref()?;
            Some((field, excerpt(text, query.find(text)?)))
        });
        if let Some((field, text)) = first {
            matches.push(Match {
                session_id: session.id.clone(),
                n: index + 1,
                ts: event.ts,
                agent_id: event.agent_id.clone(),
                field,
                text,
                origin: event.origin.clone(),
            });
        }
    }
    matches
}

/// The texts of an event that are searched, by name.
fn fields<'a>(event: &'a Event, filter: &Filter) -> Vec<(&'static str, &'a Option<String>)> {
    match &event.kind {
        EventKind::Prompt { text, .. } if filter.tool.is_none() && filter.error.is_none() => {
            vec![("prompt", text)]
        }
        EventKind::Tool(tool) if filter.passes_call(tool) => {
            vec![
                ("command", &tool.command),
                ("error", &tool.error),
                ("path", &tool.path),
                ("prompt", &tool.user_words),
            ]
        }
        _ => Vec::new(),
    }
}

/// One line of the text, from a little before the byte `at`.
fn excerpt(whole: &str, at: usize) -> String {
    let start = whole.floor_char_boundary(if at < 60 { 0 } else { at - 30 });
    let line = text::line(text::head(&whole[start..], 1000), 240);
    if start > 0 {
        format!("…{line}")
    } else {
        line
    }
}
