use super::prelude::*;
use crate::features::search::{self, Match, Query};

const AFTER_HELP: &str = "Examples:
  sesslog search 'connection refused' --since 30d
  sesslog search --regex 'git (push|tag)'";

/// Search prompts, commands and errors in every session
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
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

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let filter = self.filters.resolve(None)?.needing(Detail::Failures);
        let query = if self.regex {
            Query::regex(&self.query)?
        } else {
            Query::phrase(&self.query)
        };
        let (mut found, problems) = search::search(app, &filter, &query)?;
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
