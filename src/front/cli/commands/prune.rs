use std::io::{self, IsTerminal, Write};

use super::prelude::*;
use crate::store::prune::{self, Summary};
use crate::util::size;
use crate::util::time::When;

const AFTER_HELP: &str = "Examples:
  sesslog prune --older-than 90d --dry-run
  sesslog prune --max-size 500M";

/// Remove old logs and their snapshots; nothing expires unasked
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("limit").required(true).multiple(true))]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Remove the sessions and reports last written before a date or a span ago, such as 90d or 6mo
    #[arg(long, value_name = "WHEN", group = "limit")]
    older_than: Option<When>,
    /// Remove the oldest sessions until the rest fit, such as 500M or 2G; a live session stays
    #[arg(long, value_name = "SIZE", group = "limit", value_parser = size::parse)]
    max_size: Option<u64>,
    /// Only say what would be removed
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first, as it does on a terminal
    #[arg(short, long)]
    yes: bool,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let plan = prune::plan(
            &app.paths,
            self.older_than.map(|when| when.start),
            self.max_size,
        );
        let planned = plan.summary();
        if self.dry_run {
            return report(out, "Would remove", &planned);
        }
        let can_ask = io::stdin().is_terminal() && io::stderr().is_terminal();
        if can_ask && !self.yes && !planned.files.is_empty() && !confirm(&planned)? {
            anyhow::bail!("nothing was removed");
        }
        report(out, "Removed", &plan.carry_out(&app.paths)?)
    }
}

fn report(out: &mut Out, verb: &str, summary: &Summary) -> Result<()> {
    out.report(summary, |out, summary| out.line(describe(verb, summary)))
}

/// Asks on stderr, so that stdout holds only the result.
fn confirm(planned: &Summary) -> Result<bool> {
    let question = describe("Would remove", planned);
    write!(io::stderr(), "{question}\nRemove them? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

fn describe(verb: &str, summary: &Summary) -> String {
    let ids: String = summary
        .sessions
        .iter()
        .map(|id| format!("{id}\n"))
        .collect();
    let sessions = count(summary.sessions.len(), "session");
    let files = count(summary.files.len(), "file");
    let bytes = text::amount(summary.bytes);
    let kept = summary.kept_sessions;
    format!("{ids}{verb} {sessions} ({files}, {bytes} bytes), keeping {kept}.")
}
