use std::path::{Path, PathBuf};

use anyhow::Context;

use super::prelude::*;
use crate::analysis::signals::Signals;
use crate::features::review::candidates::Judgment;
use crate::features::review::findings::{Findings, Signal};
use crate::features::review::options::{self, Options};
use crate::features::review::{files, report, scan};
use crate::privacy::Shareable;

const AFTER_HELP: &str = "\
With no subcommand it scans the last 14 days and writes the report.

Examples:
  sesslog review
  sesslog review --since 60d --split 2026-03-01";

/// Name what agents keep getting wrong, in an HTML report
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
#[command(after_help = AFTER_HELP)]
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
        match self.step {
            None => {
                let findings = self.scan.run(app)?;
                let path = self
                    .page
                    .write(app, out, &findings, &Shareable::default())?;
                let mut json = serde_json::json!(findings);
                json["report"] = serde_json::json!(path.to_string_lossy());
                out.report(&json, |out, _| {
                    summarise(out, &findings, "Report", Some(&path))
                })
            }
            Some(Step::Scan { out: file, scan }) => {
                let findings = scan.run(app)?;
                let is_temporary = file.is_none();
                let path = match files::write_findings(app, &findings, file) {
                    Ok(path) => Some(path),
                    // A sandbox may forbid the data folder, and the findings are still of use.
                    Err(error) if is_temporary => {
                        out.notice(format!("{error:#}; to keep the findings, use --out FILE"))?;
                        None
                    }
                    Err(error) => return Err(error),
                };
                out.report(&findings, |out, findings| {
                    summarise(out, findings, "Findings", path.as_deref())
                })
            }
            Some(Step::Report {
                findings: file,
                candidates,
                page,
            }) => {
                let findings = files::read_findings(app, file.as_deref())?;
                let judgment = match candidates {
                    Some(path) => files::parse_judgment(app, &read_input(&path)?)
                        .with_context(|| format!("bad candidates in {}", path.display()))?,
                    None => Shareable::default(),
                };
                let path = page.write(app, out, &findings, &judgment)?;
                files::remove_temporary_findings(app, file.as_deref())?;
                let json = serde_json::json!({ "report": path.to_string_lossy() });
                out.report(&json, |out, _| say!(out, "{}", path.display()))
            }
        }
    }
}

impl ScanArgs {
    fn run(self, app: &App) -> Result<Shareable<Findings>> {
        if let Some(why) = &app.settings.broken {
            anyhow::bail!("a review needs the signals and masks in the settings: {why}");
        }
        let mut signals = app.settings.signals.clone();
        if let Some(path) = &self.signals {
            let more = options::parse_signals(&read_input(path)?);
            signals.extend(more.with_context(|| path.display().to_string())?);
        }
        scan::scan(
            app,
            &Options {
                signals: Signals::new(&signals)?,
                filter: self.filters.resolve(Some(14))?,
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
        findings: &Shareable<Findings>,
        judgment: &Shareable<Judgment>,
    ) -> Result<PathBuf> {
        let report = report::render(findings, judgment, self.focus.as_deref());
        for warning in &report.warnings {
            out.notice(format!("warning: {warning}"))?;
        }
        files::write_report(app, &report.html, self.out)
    }
}

fn row(signal: &Signal) -> [String; 7] {
    let counts = &signal.occurrences;
    [
        signal.signal.clone(),
        counts.sessions.to_string(),
        counts.unattended.to_string(),
        counts.events.to_string(),
        counts.cost.time(),
        counts.cost.token_amount(),
        or_dash(signal.subjects.first().map(|top| &top.subject)),
    ]
}

fn summarise(out: &mut Out, findings: &Findings, written: &str, path: Option<&Path>) -> Result<()> {
    let sessions = &findings.sessions;
    let left_out = sessions.excluded.phrases();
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
    say!(out)?;
    if top.is_empty() {
        say!(
            out,
            "No signal reached five sessions, two repositories or one unattended session."
        )?;
    } else {
        out.table(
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
        )?;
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
    if let Some(path) = path {
        say!(out, "\n{written}: {}", path.display())?;
    }
    out.losses(&findings.unread)
}
