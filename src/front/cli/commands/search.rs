use anyhow::Context;
use serde::Serialize;

use super::prelude::*;
use crate::model::{EventKind, Origin};
use crate::timeline::filter::Filter;
use crate::timeline::{Session, catalog};
use crate::util::time::Time;

/// Search prompts, commands and errors in every session
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  sesslog search 'connection refused' --since 30d\n  sesslog search --regex 'git (push|tag)'"
)]
pub struct Args {
    /// The text to find, in any case
    query: String,
    /// Take the query as a regular expression
    #[arg(long)]
    regex: bool,
    /// Print at most this many, the newest [default: 50, or all with --json]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Serialize)]
struct Match {
    session_id: String,
    n: usize,
    ts: Option<Time>,
    agent_id: Option<String>,
    field: &'static str,
    text: String,
    origin: Option<Origin>,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let filter = self.filters.resolve(None)?.needing(Detail::Failures);
        let pattern = self
            .regex
            .then(|| regex_lite::Regex::new(&format!("(?i){}", self.query)))
            .transpose()
            .context("the query is no regular expression")?;
        let query = self.query.to_lowercase();
        let find = |said: &str| {
            pattern.as_ref().map_or_else(
                || said.to_lowercase().find(&query),
                |pattern| Some(pattern.find(said)?.start()),
            )
        };
        let (found, problems) =
            catalog::collect(app, &filter, |session| matches(&session, &filter, find))?;
        let mut found: Vec<_> = found.into_iter().flatten().collect();
        found.sort_by_key(|found| std::cmp::Reverse(found.ts));
        let total = found.len();
        found.truncate(self.limit.unwrap_or(if out.json { usize::MAX } else { 50 }));
        out.report(&found, |out, found| {
            let row = |found: &Match| {
                let time = or_dash(found.ts.map(|ts| ts.local("%Y-%m-%d %H:%M")));
                [
                    short_id(&found.session_id).into(),
                    found.n.to_string(),
                    time,
                    found.field.into(),
                    found.text.clone(),
                ]
            };
            if !found.is_empty() {
                out.table(
                    ["SESSION", ">EVENT", "TIME", "IN", "TEXT"],
                    found.iter().map(row),
                )?;
            }
            out.notice(format!(
                "{} of {total} matches, {}",
                found.len(),
                filter.period
            ))
        })?;
        out.losses(&problems)
    }
}

fn matches(session: &Session, filter: &Filter, find: impl Fn(&str) -> Option<usize>) -> Vec<Match> {
    let events = session
        .events
        .iter()
        .enumerate()
        .filter(|(_, event)| filter.period.holds(event.ts.or(session.modified)));
    let matches = events.filter_map(|(index, event)| {
        let fields = match &event.kind {
            EventKind::Prompt { text, .. } if filter.tool.is_none() && filter.error.is_none() => {
                vec![("prompt", text)]
            }
            EventKind::Tool(tool) if filter.passes_call(tool) => {
                vec![
                    ("command", &tool.command),
                    ("error", &tool.error),
                    ("path", &tool.path),
                ]
            }
            _ => return None,
        };
        let (field, said, at) = fields
            .into_iter()
            .find_map(|(field, said)| Some((field, said.as_ref()?, find(said.as_ref()?)?)))?;
        let start = said.floor_char_boundary(if at < 60 { 0 } else { at - 30 });
        let text = format!(
            "{}{}",
            if start > 0 { "…" } else { "" },
            text::line(text::head(&said[start..], 1000), 240)
        );
        Some(Match {
            session_id: session.id.clone(),
            n: index + 1,
            ts: event.ts,
            agent_id: event.agent_id.clone(),
            field,
            text,
            origin: event.origin.clone(),
        })
    });
    matches.collect()
}
