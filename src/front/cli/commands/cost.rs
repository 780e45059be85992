use super::prelude::*;
use crate::features::cost::{self, By, Report, Row, Spent};
use crate::timeline::catalog;

const AFTER_HELP: &str =
    "The default period is the last 30 days, from the start of a week or month if the rows \
are those. A period and --model select \
replies; the other filters select whole sessions. Subscribers do not pay these amounts.

Examples:
  sesslog cost --since 7d
  sesslog cost --by month --all
  sesslog cost --by session --project .";

/// Add up tokens, and dollars at list price
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// What each row is
    #[arg(long, value_enum, default_value_t = By::Day)]
    by: By,
    /// Print at most this many rows [default: 40, or all with --json]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    filters: Filters,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let names_start = self.filters.names_start();
        let mut filter = self.filters.resolve(Some(30))?;
        // Otherwise the first row would pass a few days off as a whole week or month.
        if let Some(since) = filter.period.since.as_mut().filter(|_| !names_start) {
            match self.by {
                By::Week => *since = since.start_of_week(),
                By::Month => *since = since.start_of_month(),
                _ => {}
            }
        }
        let (mut report, problems) = cost::report(app, filter, self.by)?;
        let all = report.rows.len();
        let shown = all.min(self.limit.unwrap_or(if out.json { all } else { 40 }));
        if self.by.is_period() {
            report.rows.drain(..all - shown);
        }
        report.rows.truncate(shown);
        out.report(&report, print)?;
        if all == 0 {
            let wider = report.period.since.map(|_| " (--all drops the period)");
            out.notice(format!(
                "no token counts, {}{}; {}",
                report.period,
                wider.unwrap_or_default(),
                catalog::looked_in(app)
            ))?;
        } else if shown < all {
            out.notice(format!(
                "{shown} of {all} rows, and the total of all; --limit shows more"
            ))?;
        }
        out.new_losses(app, &problems)
    }
}

fn print(out: &mut Out, report: &Report) -> Result<()> {
    let total = &report.total;
    if total.replies == 0 {
        return Ok(());
    }
    match report.by {
        By::Day => table(out, "DAY", report)?,
        By::Week => table(out, "WEEK OF", report)?,
        By::Month => table(out, "MONTH", report)?,
        By::Branch => table(out, "BRANCH", report)?,
        By::Project => table(out, "PROJECT", report)?,
        By::Model => table(out, "MODEL", report)?,
        By::Skill => table(out, "SKILL", report)?,
        By::Session => session_table(out, report)?,
    }
    let mut notes = vec![format!(
        "{}, {}.",
        count(total.sessions, "session"),
        report.period
    )];
    notes.extend(total.dollars.notes());
    if !total.dollars.unpriced.is_empty() {
        notes.push("A [[price]] table in the settings adds one.".into());
    }
    out.notes(&notes)
}

fn table(out: &mut Out, heading: &'static str, report: &Report) -> Result<()> {
    let cells = |name: &str, spent: &Spent| {
        [
            name.into(),
            text::amount(spent.tokens.input),
            text::amount(spent.tokens.output),
            text::amount(spent.tokens.cache_creation),
            text::amount(spent.tokens.cache_read),
            spent.dollars.amount(),
        ]
    };
    let rows = names(report).into_iter().zip(&report.rows);
    out.table(
        [
            Column::left(heading),
            Column::right("INPUT").optional(),
            Column::right("OUTPUT").optional(),
            Column::right("CACHE WRITE").optional(),
            Column::right("READ").optional(),
            Column::right("COST"),
        ],
        rows.map(|(name, row)| cells(&name, &row.spent))
            .chain([cells("Total", &report.total)]),
    )
}

fn session_table(out: &mut Out, report: &Report) -> Result<()> {
    let cells = |name: &str, spent: &Spent, title: Option<&str>| {
        [
            name.into(),
            text::amount(spent.tokens.total()),
            spent.dollars.amount(),
            title.unwrap_or_default().into(),
        ]
    };
    let rows = names(report).into_iter().zip(&report.rows);
    out.table(
        [
            Column::left("SESSION"),
            Column::right("TOKENS"),
            Column::right("COST"),
            Column::left("TITLE"),
        ],
        rows.map(|(name, row)| cells(&name, &row.spent, row.title.as_deref()))
            .chain([cells("Total", &report.total, None)]),
    )
}

/// What each row is called. No name is cut, since that could make two alike.
fn names(report: &Report) -> Vec<String> {
    let folders = report.rows.iter().filter_map(|row| match report.by {
        By::Project => row.key.as_deref(),
        _ => row.project.as_deref(),
    });
    let labels = text::folder_labels(folders);
    let name = |row: &Row| match (row.key.as_deref(), row.project.as_deref(), report.by) {
        (None, _, By::Skill) => "(no skill)".into(),
        (None, ..) => "(unknown)".into(),
        (Some(folder), _, By::Project) => labels[folder].into(),
        (Some(id), _, By::Session) => short_id(id).into(),
        (Some(branch), Some(folder), _) if labels.len() > 1 => {
            format!("{} ({branch})", labels[folder])
        }
        (Some(key), ..) => key.into(),
    };
    report.rows.iter().map(name).collect()
}
