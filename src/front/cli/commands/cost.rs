use super::prelude::*;
use crate::features::cost::{self, By, Report, Row, Spent};
use crate::timeline::catalog;

const AFTER_HELP: &str = "The default period is the last 30 days. A period and --model select \
replies; the other filters select whole sessions. Subscribers do not pay these amounts.

Examples:
  sesslog cost --since 7d
  sesslog cost --by session --project .";

/// With the numbers beside it, a name this wide fits 80 columns.
const NAME_WIDTH: usize = 28;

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
        let (mut report, problems) = cost::report(app, self.filters.resolve(Some(30))?, self.by)?;
        let all = report.rows.len();
        let shown = all.min(self.limit.unwrap_or(if out.json { all } else { 40 }));
        if self.by == By::Day {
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
        out.losses(&problems)
    }
}

fn print(out: &mut Out, report: &Report) -> Result<()> {
    let total = &report.total;
    if total.replies == 0 {
        return Ok(());
    }
    match report.by {
        By::Day => table(out, "DAY", report)?,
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
            fit(name, NAME_WIDTH),
            text::amount(spent.tokens.input),
            text::amount(spent.tokens.output),
            text::amount(spent.tokens.cache_creation),
            text::amount(spent.tokens.cache_read),
            spent.dollars.amount(),
        ]
    };
    let rows = report.rows.iter();
    out.table(
        [
            Column::left(heading),
            Column::right("INPUT"),
            Column::right("OUTPUT"),
            Column::right("CACHE WRITE"),
            Column::right("READ"),
            Column::right("COST"),
        ],
        rows.map(|row| cells(name(row, report.by), &row.spent))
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
    let rows = report.rows.iter();
    out.table(
        [
            Column::left("SESSION"),
            Column::right("TOKENS"),
            Column::right("COST"),
            Column::left("TITLE"),
        ],
        rows.map(|row| cells(name(row, report.by), &row.spent, row.title.as_deref()))
            .chain([cells("Total", &report.total, None)]),
    )
}

fn name(row: &Row, by: By) -> &str {
    match (row.key.as_deref(), by) {
        (None, By::Skill) => "(no skill)",
        (None, _) => "(unknown)",
        (Some(path), By::Project) => text::basename(path),
        (Some(id), By::Session) => short_id(id),
        (Some(key), _) => key,
    }
}
