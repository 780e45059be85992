use super::prelude::*;
use crate::features::list;
use crate::timeline::catalog;
use crate::timeline::summary::Summary;
use crate::util::time::Time;

const AFTER_HELP: &str = "The default period is the last 30 days.

Examples:
  sesslog list --since yesterday
  sesslog list --project . --since 7d
  sesslog list --all --json";

/// List sessions, newest first, from logs and from the hosts' transcripts
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Print at most this many [default: 40, or all with --json]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    filters: Filters,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let filter = self.filters.resolve(Some(30))?;
        let (mut rows, problems) = list::summaries(app, &filter)?;
        rows.retain(|row| out.json || row.parent_session_id.is_none() && !row.is_empty());
        let total = rows.len();
        rows.truncate(self.limit.unwrap_or(if out.json { usize::MAX } else { 40 }));
        out.report(&rows, |out, rows| {
            if rows.is_empty() {
                Ok(())
            } else {
                table(out, rows)
            }
        })?;
        if total == 0 {
            let wider = if filter.period.since.is_some() {
                " (--all drops the period)"
            } else {
                ""
            };
            out.notice(format!(
                "no sessions, {}{wider}; {}",
                filter.period,
                catalog::looked_in(app)
            ))?;
        } else if !out.json {
            let more = if total > rows.len() {
                "; --limit shows more"
            } else {
                ""
            };
            let unknown = if rows.iter().any(|row| row.counts.tool_unknown > 0) {
                "; +N? counts the results that are unknown"
            } else {
                ""
            };
            out.notice(format!(
                "{} of {}, {}{more}{unknown}",
                rows.len(),
                count(total, "session"),
                filter.period
            ))?;
        }
        out.losses(&problems)
    }
}

fn table(out: &mut Out, rows: &[Summary]) -> Result<()> {
    let is_wide = out.width >= 140;
    let time = |time: Time| {
        if is_wide {
            time.local("%Y-%m-%d %H:%M")
        } else {
            time.brief()
        }
    };
    let row = |row: &Summary| {
        [
            short_id(&row.session_id).into(),
            or_dash(row.ended.map(time)),
            or_dash(row.host.as_ref()),
            or_dash(row.cwd.as_deref().map(text::basename)),
            or_dash(row.branch.as_ref()),
            row.counts.prompts.to_string(),
            row.counts.tool_calls.to_string(),
            match row.counts.tool_unknown {
                0 => row.counts.tool_errors.to_string(),
                unknown => format!("{}+{unknown}?", row.counts.tool_errors),
            },
            or_dash(row.counts.tokens.map(|tokens| text::amount(tokens.total()))),
            row.title.clone().unwrap_or_default(),
        ]
    };
    out.table(
        [
            Column::left("SESSION"),
            Column::left("LAST EVENT"),
            Column::left("HOST").optional(),
            Column::left("PROJECT").cuttable(),
            Column::left("BRANCH").cuttable(),
            Column::right("PROMPTS").optional(),
            Column::right("CALLS").optional(),
            Column::right("FAILED").optional(),
            Column::right("TOKENS").optional(),
            Column::left("TITLE"),
        ],
        rows.iter().map(row),
    )
}
