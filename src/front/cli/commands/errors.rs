use super::prelude::*;
use crate::features::review::errors::{self, Errors, Group};

const AFTER_HELP: &str = "\
The default period is the last 30 days. TIME and TOKENS are what was spent until the agent \
recovered.

Examples:
  sesslog errors --project .
  sesslog errors --all --tool Bash --json";

/// Group every tool failure by its cause
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Print at most this many causes [default: 25, or all with --json]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    filters: Filters,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let filter = self.filters.resolve(Some(30))?;
        let (
            Errors {
                mut groups,
                unknown,
            },
            problems,
        ) = errors::gather(app, &filter)?;
        let causes = groups.len();
        let failures = groups.iter().map(|group| group.occurrences.events).sum();
        groups.truncate(self.limit.unwrap_or(if out.json { usize::MAX } else { 25 }));
        out.report(&groups, |out, groups| {
            if !groups.is_empty() {
                out.table(
                    [
                        Column::right("EVENTS"),
                        Column::right("SESSIONS"),
                        Column::right("REPOS"),
                        Column::right("TIME"),
                        Column::right("TOKENS"),
                        Column::left("SIGNAL"),
                        Column::left("CAUSE"),
                    ],
                    groups.iter().map(row),
                )?;
            }
            let unknown = match unknown {
                0 => String::new(),
                _ => format!("; {} unknown", count(unknown, "result")),
            };
            out.notice(format!(
                "{} with {}, {}{unknown}",
                count(failures, "failure"),
                count(causes, "cause"),
                filter.period
            ))
        })?;
        out.new_losses(app, &problems)
    }
}

fn row(group: &Group) -> [String; 7] {
    let counts = &group.occurrences;
    [
        counts.events.to_string(),
        counts.sessions.to_string(),
        counts.repositories.to_string(),
        counts.cost.time(),
        counts.cost.token_amount(),
        or_dash(group.signal.as_ref()),
        group.signature.clone(),
    ]
}
