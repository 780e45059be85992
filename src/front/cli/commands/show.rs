use super::prelude::*;
use crate::features::entries::Entry;
use crate::front::cli::timeline::{self, Printer};
use crate::model::{Event, EventKind};
use crate::timeline::summary::Summary;
use crate::util::time::{Period, When};

const AFTER_HELP: &str = "Examples:
  sesslog show last --errors
  sesslog show 1fc5 --around 120 --origins";

/// How many events `--around` shows on each side.
pub const AROUND: usize = 10;

/// Show one session's timeline
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,
    /// Only failed calls and API errors
    #[arg(long)]
    errors: bool,
    /// Only from a date and time, or a span ago
    #[arg(long, value_name = "WHEN")]
    since: Option<When>,
    /// Only up to a date and time, or a span ago
    #[arg(long, value_name = "WHEN")]
    until: Option<When>,
    /// Only one agent: `main`, or the start or end of a subagent's id
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// Only the ten events on each side of this one, or of several: 14,62
    #[arg(long, value_name = "N", value_delimiter = ',')]
    around: Vec<usize>,
    /// Print the file and line of each event
    #[arg(long)]
    origins: bool,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let session = self.session.load(app)?;
        let summary = Summary::of(&session);
        let mut events = Entry::all(app, &session);
        events.retain(|entry| self.wants(entry.event) && self.is_near(entry.n));
        if out.json {
            #[derive(serde::Serialize)]
            struct Shown<'a> {
                summary: Summary,
                events: Vec<Entry<'a>>,
            }
            out.document(&Shown { summary, events })?;
        } else {
            timeline::header(out, &session, &summary)?;
            let mut printer = Printer {
                cwd: session.context.cwd.clone(),
                origins: self.origins,
                ..Default::default()
            };
            events
                .iter()
                .try_for_each(|entry| printer.print(out, entry))?;
            if events.is_empty() {
                out.notice(if session.events.is_empty() {
                    "the session has no events"
                } else {
                    "no event matches"
                })?;
            }
        }
        out.losses(&session.problems)
    }

    fn is_near(&self, n: usize) -> bool {
        self.around.is_empty()
            || self
                .around
                .iter()
                .any(|centre| centre.abs_diff(n) <= AROUND)
    }

    fn wants(&self, event: &Event) -> bool {
        let period = Period {
            since: self.since.map(|when| when.start),
            until: self.until.map(|when| when.end),
        };
        let agent = event.agent_id.as_deref().unwrap_or("main");
        period.holds(event.ts)
            && self
                .agent
                .as_ref()
                .is_none_or(|wanted| agent.starts_with(wanted) || agent.ends_with(wanted))
            && (!self.errors
                || event.tool().is_some_and(|tool| tool.failed())
                || matches!(event.kind, EventKind::ApiError { .. }))
    }
}
