use super::prelude::*;
use crate::analysis::signals::Signals;
use crate::features::review::errors::{self, Group, Groups, SessionInfo};
use crate::timeline::catalog;

/// Group every tool failure by its cause
#[derive(clap::Args)]
#[command(
    after_help = "The default period is the last 30 days. TIME and TOKENS are what was spent until the agent recovered.\n\n\
                        Examples:\n  sesslog errors --project .\n  sesslog errors --all --tool Bash --json"
)]
pub struct Args {
    /// Print at most this many causes [default: 25, or all with --json]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    filters: Filters,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let (filter, signals, mut groups) = (
            self.filters.resolve(Some(30))?.needing(Detail::Failures),
            Signals::new(&app.settings.signals)?,
            Groups::default(),
        );
        let problems = catalog::scan(
            app,
            &filter,
            |session| {
                (
                    SessionInfo::of(&session),
                    errors::failures(&session, &filter, &signals),
                )
            },
            |(site, failures)| {
                groups.add(&site, failures, &signals);
                Ok(())
            },
        )?;
        let mut groups = groups.finish();
        let (causes, failures) = (
            groups.len(),
            groups.iter().map(|group| group.occurrences.events).sum(),
        );
        groups.truncate(self.limit.unwrap_or(if out.json { usize::MAX } else { 25 }));
        out.report(&groups, |out, groups| {
            let row = |Group {
                           occurrences,
                           signal,
                           signature,
                           ..
                       }: &Group| {
                let counts = [
                    occurrences.events,
                    occurrences.sessions,
                    occurrences.repositories,
                ]
                .map(|count| count.to_string());
                let [events, sessions, repositories] = counts;
                [
                    events,
                    sessions,
                    repositories,
                    occurrences.cost.time(),
                    occurrences.cost.token_amount(),
                    or_dash(signal.as_ref()),
                    signature.clone(),
                ]
            };
            if !groups.is_empty() {
                out.table(
                    [
                        ">EVENTS",
                        ">SESSIONS",
                        ">REPOS",
                        ">TIME",
                        ">TOKENS",
                        "SIGNAL",
                        "CAUSE",
                    ],
                    groups.iter().map(row),
                )?;
            }
            out.notice(format!(
                "{} with {}, {}",
                count(failures, "failure"),
                count(causes, "cause"),
                filter.period
            ))
        })?;
        out.losses(&problems)
    }
}
