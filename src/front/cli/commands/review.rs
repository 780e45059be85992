use std::path::{Path, PathBuf};

use anyhow::Context;

use super::prelude::*;
use crate::analysis::signals::Signals;
use crate::config::settings::{self, UserSignal};
use crate::features::review::candidates::Judged;
use crate::features::review::findings::{Findings, Signal};
use crate::features::review::report;
use crate::features::review::scan::{self, Options};
use crate::util::files;
use crate::util::time::Time;

/// Name what agents keep getting wrong, in an HTML report
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
#[command(
    after_help = "With no subcommand it scans the last 14 days and writes the report.\n\n\
                        Examples:\n  sesslog review\n  sesslog review --since 60d --split 2026-03-01"
)]
pub struct Args {
    #[command(subcommand)]
    step: Option<Step>,
    #[command(flatten)]
    page: PageArgs,
    #[command(flatten)]
    scan: ScanArgs,
}

#[derive(clap::Subcommand)]
enum Step {
    /// Count the signals, and write the findings as JSON
    Scan {
        /// Where to write them [default: a temporary file that `review report` uses and removes]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        #[command(flatten)]
        scan: Box<ScanArgs>,
    },
    /// Render findings, with or without a model's candidates
    Report {
        /// What `review scan` wrote [default: its temporary file]
        #[arg(long, value_name = "FILE")]
        findings: Option<PathBuf>,
        /// The model's judgment as JSON, or `-` for stdin
        #[arg(long, value_name = "FILE")]
        candidates: Option<PathBuf>,
        #[command(flatten)]
        page: PageArgs,
    },
}

#[derive(clap::Args)]
struct ScanArgs {
    /// Let in scratch and eval folders
    #[arg(long)]
    include_scratch: bool,
    /// Let in subagent threads
    #[arg(long)]
    include_subagents: bool,
    /// Let in sessions that changed in the last ten minutes
    #[arg(long)]
    include_live: bool,
    /// More `[[signal]]` tables, beside those in the settings
    #[arg(long, value_name = "FILE")]
    signals: Option<PathBuf>,
    #[command(flatten)]
    split: SplitArgs,
    #[command(flatten)]
    filters: Filters,
}

#[derive(clap::Args)]
struct PageArgs {
    /// Where to write the report [default: reviews/<date>/report.html in the data folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Put one skill or signal first
    #[arg(long, value_name = "NAME")]
    focus: Option<String>,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let temporary = app.paths.reviews().join("findings.json");
        match self.step {
            None => {
                let findings = self.scan.run(app)?;
                let path = self.page.write(app, out, &findings, &Judged::default())?;
                let mut json = serde_json::json!(findings);
                json["report"] = serde_json::json!(path);
                out.report(&json, |out, _| summarise(out, &findings, "Report", &path))
            }
            Some(Step::Scan { out: file, scan }) => {
                let (findings, path) = (scan.run(app)?, file.unwrap_or(temporary));
                files::replace(&path, serde_json::to_string_pretty(&findings)? + "\n")?;
                out.report(&findings, |out, findings| {
                    summarise(out, findings, "Findings", &path)
                })
            }
            Some(Step::Report {
                findings: file,
                candidates,
                page,
            }) => {
                let findings = files::read_json(file.as_ref().unwrap_or(&temporary))
                    .context("bad findings; `sesslog review scan` writes them")?;
                let read = |path: &PathBuf| {
                    files::parse_json::<Judged>(&read_input(path)?)
                        .with_context(|| format!("bad candidates in {}", path.display()))
                };
                let judged = candidates
                    .as_ref()
                    .map(read)
                    .transpose()?
                    .unwrap_or_default();
                let path = page.write(
                    app,
                    out,
                    &findings,
                    &app.settings
                        .policy
                        .share_anonymously(judged, &app.paths.home)?
                        .0,
                )?;
                if file.is_none_or(|file| file == temporary) {
                    std::fs::remove_file(&temporary)?;
                }
                out.report(&serde_json::json!({ "report": path }), |out, _| {
                    say!(out, "{}", path.display())
                })
            }
        }
    }
}

impl ScanArgs {
    fn run(self, app: &App) -> Result<Findings> {
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct File {
            signal: Vec<UserSignal>,
        }
        if let Some(why) = &app.settings.broken {
            anyhow::bail!("a review needs the signals and masks in the settings: {why}");
        }
        let read = |path: &PathBuf| {
            settings::parse_toml::<File>(&read_input(path)?)
                .with_context(|| path.display().to_string())
        };
        let more = self
            .signals
            .as_ref()
            .map(read)
            .transpose()?
            .map(|file| file.signal)
            .unwrap_or_default();
        scan::scan(
            app,
            &Options {
                signals: Signals::new(&[app.settings.signals.clone(), more].concat())?,
                filter: self.filters.resolve(Some(14))?.needing(Detail::Failures),
                split: self.split.resolve(),
                include_scratch: self.include_scratch,
                include_subagents: self.include_subagents,
                include_live: self.include_live,
            },
        )
    }
}

impl PageArgs {
    fn write(
        self,
        app: &App,
        out: &mut Out,
        findings: &Findings,
        judged: &Judged,
    ) -> Result<PathBuf> {
        let (page, warnings) = report::render(findings, judged, self.focus.as_deref())?;
        warnings
            .iter()
            .try_for_each(|warning| out.notice(format!("warning: {warning}")))?;
        let path = self.out.unwrap_or_else(|| {
            app.paths
                .reviews()
                .join(Time::now().local("%Y-%m-%d"))
                .join("report.html")
        });
        files::replace(&path, page)?;
        Ok(path)
    }
}

fn summarise(out: &mut Out, findings: &Findings, written: &str, path: &Path) -> Result<()> {
    let (sessions, left_out) = (&findings.sessions, findings.sessions.excluded.phrases());
    say!(
        out,
        "Scanned {} in {}, {}.",
        count(sessions.scanned, "session"),
        count(sessions.repositories, "repository"),
        findings.period
    )?;
    if !left_out.is_empty() {
        say!(out, "Left out: {}.", left_out.join("; "))?;
    }
    let top: Vec<_> = findings
        .signals
        .iter()
        .filter(|signal| signal.candidate)
        .take(10)
        .collect();
    let row = |Signal {
                   signal,
                   occurrences,
                   subjects,
                   ..
               }: &Signal| {
        let [sessions, unattended, events] = [
            occurrences.sessions,
            occurrences.unattended,
            occurrences.events,
        ]
        .map(|count| count.to_string());
        [
            signal.clone(),
            sessions,
            unattended,
            events,
            occurrences.cost.time(),
            occurrences.cost.token_amount(),
            or_dash(subjects.first().map(|top| &top.subject)),
        ]
    };
    say!(out)?;
    match top.is_empty() {
        true => say!(
            out,
            "No signal reached five sessions, two repositories or one unattended session."
        )?,
        false => out.table(
            [
                "CANDIDATE",
                ">SESSIONS",
                ">UNATTENDED",
                ">EVENTS",
                ">TIME",
                ">TOKENS",
                "MOSTLY",
            ],
            top.into_iter().map(row),
        )?,
    }
    if let Some(split) = &findings.split {
        out.heading(&format!(
            "Sessions hit before and after {} ({} unclassified)",
            split.at, split.unclassified
        ))?;
        let rows = findings
            .signals
            .iter()
            .filter_map(|signal| Some((&signal.signal, signal.split.as_ref()?)));
        out.table(
            ["SIGNAL", "BEFORE", "AFTER", "READING"],
            rows.map(|(name, rates)| {
                [
                    name.clone(),
                    rates.before.to_string(),
                    rates.after.to_string(),
                    rates.reading().into(),
                ]
            }),
        )?;
    }
    say!(out, "\n{written}: {}", path.display())?;
    out.losses(&findings.unread)
}
