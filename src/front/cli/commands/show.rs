use super::prelude::*;
use crate::features::conversation::page::Page;
use crate::features::conversation::{self, Step, markdown};
use crate::features::entries::Entry;
use crate::front::cli::timeline::{self, Printer};
use crate::hosts::{Passages, ReadOptions};
use crate::timeline::catalog;
use crate::timeline::summary::Summary;
use crate::util::time::{Period, Time, When};

const AFTER_HELP: &str = "Examples:
  sesslog show last --errors
  sesslog show 1fc5 --around 120 --origins
  sesslog show last --full | less
  sesslog show last --format html > session.html";

/// How many events `--around` shows on each side.
pub const AROUND: usize = 10;

/// Show one session's timeline
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,
    /// The whole conversation: all that was said, printed and edited
    #[arg(long)]
    full: bool,
    /// Write the conversation as a page; --full adds output and diffs
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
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
    /// For a model: at most 12,000 bytes, each line marked as recorded text
    #[arg(long, conflicts_with = "json")]
    as_data: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
    Html,
}

#[derive(serde::Serialize)]
struct Shown<'a> {
    summary: Summary,
    events: Vec<Entry<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    conversation: Option<Vec<Step>>,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        out.quoting(self.as_data, |out| self.report(app, out))
    }

    fn report(self, app: &App, out: &mut Out) -> Result<()> {
        let is_page = self.format != Format::Text;
        anyhow::ensure!(
            !is_page || !out.json && !self.origins,
            "a page has no JSON and names no record's file; leave out --format, or --json and --origins"
        );
        let options = ReadOptions {
            passages: match (self.full, is_page) {
                (true, _) => Passages::All,
                (false, true) => Passages::Words,
                (false, false) => Passages::None,
            },
            ..ReadOptions::new(&app.settings)
        };
        let session = catalog::resolve_with(app, self.session.name.as_deref(), options)?;
        let summary = Summary::of(&session);
        let mut events = Entry::all(app, &session);
        let mut is_whole = true;
        let steps = (self.full || is_page).then(|| {
            let mut steps = conversation::steps(&session, &events);
            let all = steps.len();
            steps.retain(|step| self.wants(step.n, step.ts, &step.agent_id, step.failed));
            is_whole = steps.len() == all;
            steps
        });
        events.retain(|Entry { n, event, .. }| {
            self.wants(*n, event.ts, &event.agent_id, event.is_failure())
        });
        let is_empty = steps.as_ref().map_or(events.is_empty(), Vec::is_empty);
        let lacks_words = steps.is_some() && session.passages.is_empty();
        match steps {
            conversation if out.json => {
                out.document(&Shown {
                    summary,
                    events,
                    conversation,
                })?;
                return out.losses(&session.problems);
            }
            Some(steps) if is_page => {
                let page = Page::new(app, &session, &summary, steps, self.full, is_whole);
                let page = page.map(|page| match self.format {
                    Format::Markdown => markdown::page(&page),
                    _ => page.to_string(),
                });
                out.line(&*page)?;
            }
            Some(steps) => {
                timeline::header(out, &session, &summary)?;
                crate::front::cli::conversation::print(out, &steps, self.origins)?;
            }
            None => {
                timeline::header(out, &session, &summary)?;
                let mut printer = Printer {
                    cwd: session.context.cwd.clone(),
                    origins: self.origins,
                    ..Default::default()
                };
                events
                    .iter()
                    .try_for_each(|entry| printer.print(out, entry))?;
            }
        }
        if session.events.is_empty() {
            out.notice("the session has no events")?;
        } else if is_empty {
            out.notice("no event matches")?;
        } else if lacks_words && !app.settings.policy.keeps_content() {
            out.notice("the settings withhold the model's messages and the calls' output")?;
        } else if lacks_words && session.transcript.is_none() {
            out.notice("the model's messages are only in a transcript, and this session has none")?;
        }
        out.losses(&session.problems)
    }

    fn wants(&self, n: usize, ts: Option<Time>, agent_id: &Option<String>, failed: bool) -> bool {
        let period = Period {
            since: self.since.map(|when| when.start),
            until: self.until.map(|when| when.end),
        };
        let agent = agent_id.as_deref().unwrap_or("main");
        let is_near = |centre: &usize| centre.abs_diff(n) <= AROUND;
        period.holds(ts)
            && (self.around.is_empty() || self.around.iter().any(is_near))
            && self
                .agent
                .as_ref()
                .is_none_or(|wanted| agent.starts_with(wanted) || agent.ends_with(wanted))
            && (failed || !self.errors)
    }
}
