use super::prelude::*;
use crate::store::prune;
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
    /// Remove the sessions and reports last written before a date or a span ago
    #[arg(long, value_name = "WHEN", group = "limit")]
    older_than: Option<When>,
    /// Remove the oldest sessions until the rest fit, such as 500M or 2G
    #[arg(long, value_name = "SIZE", group = "limit", value_parser = size::parse)]
    max_size: Option<u64>,
    /// Only say what would be removed
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let plan = prune::plan(
            &app.paths,
            self.older_than.map(|when| when.start),
            self.max_size,
        );
        if !self.dry_run {
            plan.carry_out()?;
        }
        out.report(&plan, |out, plan| {
            plan.sessions.iter().try_for_each(|id| say!(out, "{id}"))?;
            let verb = if self.dry_run {
                "Would remove"
            } else {
                "Removed"
            };
            let sessions = count(plan.sessions.len(), "session");
            let files = count(plan.files.len(), "file");
            say!(
                out,
                "{verb} {sessions} ({files}, {} bytes), keeping {}.",
                text::amount(plan.bytes),
                plan.kept_sessions
            )
        })
    }
}
