use std::collections::{HashMap, HashSet};

use super::prelude::*;
use crate::analysis::check_state::{CheckState, Checks};
use crate::features::list::{self, List, Row};
use crate::timeline::catalog;
use crate::util::time::{DAY, Time};

const AFTER_HELP: &str = "The default period is the last 30 days.

Examples:
  sesslog list --since yesterday
  sesslog list --project . --since 7d
  sesslog list --all --json";

/// From this width on, there is room for whole dates and the counts of calls.
const WIDE: usize = 140;
/// About as much as shows of a project in 80 columns.
const NARROW_PROJECT: usize = 12;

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
        let limit = self.limit.unwrap_or(if out.json { usize::MAX } else { 40 });
        let List {
            rows,
            total,
            problems,
        } = list::newest(app, &filter, limit, out.json)?;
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
            let has_unknown = |row: &Row| row.summary.counts.tool_unknown > 0;
            let unknown = if out.width >= WIDE && rows.iter().any(has_unknown) {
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
        out.new_losses(app, &problems)
    }
}

fn table(out: &mut Out, rows: &[Row]) -> Result<()> {
    let width = out.width;
    let projects = projects(rows, width);
    let cells = |Row { summary, results }: &Row| {
        let counts = &summary.counts;
        [
            short_id(&summary.session_id).into(),
            or_dash(summary.ended.map(|time| when(time, width))),
            or_dash(summary.host.as_ref()),
            or_dash(summary.cwd.as_deref().map(|cwd| &projects[cwd])),
            or_dash(summary.branch.as_ref()),
            or_dash(results.checks.as_ref().map(checks)),
            or_dash(results.files_changed),
            or_dash(results.commits),
            results.dollars.amount(),
            counts.prompts.to_string(),
            counts.tool_calls.to_string(),
            match counts.tool_unknown {
                0 => counts.tool_errors.to_string(),
                unknown => format!("{}+{unknown}?", counts.tool_errors),
            },
            or_dash(counts.tokens.map(|tokens| text::amount(tokens.total()))),
            summary.title.clone().unwrap_or_default(),
        ]
    };
    let kept_at_80 = |column: Column| {
        if width < 80 {
            column.optional()
        } else {
            column
        }
    };
    out.table(
        [
            Column::left("SESSION"),
            Column::left("WHEN"),
            Column::left("HOST").optional(),
            Column::left("PROJECT").cuttable(),
            kept_at_80(Column::left("BRANCH").cuttable()),
            Column::left("CHECKS"),
            Column::right("FILES"),
            kept_at_80(Column::right("COMMITS")),
            Column::right("COST"),
            Column::right("PROMPTS").optional(),
            Column::right("CALLS").optional(),
            Column::right("FAILED").optional(),
            Column::right("TOKENS").optional(),
            Column::left("TITLE"),
        ],
        rows.iter().map(cells),
    )
}

/// The label of each folder. Where it may be cut, its parents are shortened as far as they still
/// differ, which leaves room for its name.
fn projects(rows: &[Row], width: usize) -> HashMap<&str, String> {
    let labels = text::folder_labels(rows.iter().filter_map(|row| row.summary.cwd.as_deref()));
    let shorten = |label: &str, letters: usize| {
        let (parents, name) = label.rsplit_once(['/', '\\'])?;
        let parents = parents.split(['/', '\\']);
        let parents = parents.map(|it| String::from_iter(it.chars().take(letters)) + "/");
        Some(String::from_iter(parents) + name).filter(|_| label.len() > NARROW_PROJECT)
    };
    let with = |letters: usize| -> HashMap<_, _> {
        let short = |label: &str| shorten(label, letters).unwrap_or_else(|| label.into());
        let all = labels.iter();
        all.map(|(folder, label)| (*folder, short(label))).collect()
    };
    let differ = |all: &HashMap<_, _>| all.values().collect::<HashSet<_>>().len() == all.len();
    let shortest = (1..NARROW_PROJECT).map(with).find(differ);
    shortest
        .filter(|_| width < WIDE)
        .unwrap_or_else(|| with(usize::MAX))
}

fn when(time: Time, width: usize) -> String {
    if width >= WIDE {
        time.local("%Y-%m-%d %H:%M")
    } else if time.local("%F") == Time::now().local("%F") {
        time.local("%H:%M")
    } else if time > Time::ago(330 * DAY) {
        time.local("%b %d")
    } else {
        time.local("%Y-%m")
    }
}

/// What `status` says, in one word.
fn checks(checks: &Checks) -> &'static str {
    match checks.state {
        CheckState::TestsGreen if checks.is_partial() => "partial",
        CheckState::TestsGreen => "green",
        CheckState::ChecksGreen => "no test",
        CheckState::Red => "red",
        CheckState::EditedSince => "stale",
        CheckState::Unclear => "unclear",
        CheckState::NotRun if checks.has_edits => "not run",
        CheckState::NotRun => "-",
        CheckState::Unknown => "unknown",
    }
}
