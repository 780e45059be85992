use std::path::{Path, PathBuf};

use anyhow::Context;

use super::prelude::*;
use crate::features::review::candidates::Judgment;
use crate::features::review::findings::{Findings, ORDER, Signal};
use crate::features::review::scan::Review;
use crate::features::review::{brief, files, options, report, scan};
use crate::privacy::Shareable;
use crate::util::text;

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
    step: Option<Subcommand>,
    #[command(flatten)]
    page: PageArgs,
    #[command(flatten)]
    scan: ScanArgs,
}

#[derive(clap::Subcommand)]
enum Subcommand {
    /// Count the signals, and write the findings as JSON
    Scan {
        /// Where to write them [default: a temporary file that `review report` uses and removes]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// Print only what a model needs to judge the candidates, as JSON under 30,000 characters
        #[arg(long)]
        brief: bool,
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
    /// More `[[signal]]` tables, beside those in the settings
    #[arg(long, value_name = "FILE")]
    signals: Option<PathBuf>,
    #[command(flatten)]
    scope: ReviewScope,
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
                let review = self.scan.run(app)?;
                let findings = &review.findings;
                let (path, _) = self.page.write(app, out, findings, &Shareable::default())?;
                let mut json = serde_json::json!(findings);
                json["report"] = serde_json::json!(path.to_string_lossy());
                out.report(&json, |out, _| {
                    summarise(out, &review, "Report", Some(&path))
                })
            }
            Some(Subcommand::Scan {
                out: file,
                brief,
                scan,
            }) => {
                let review = scan.run(app)?;
                let findings = &review.findings;
                let is_temporary = file.is_none();
                let path = match files::write_findings(app, findings, file) {
                    Ok(path) => Some(path),
                    // A sandbox may forbid the data folder, and the findings are still of use.
                    Err(error) if is_temporary => {
                        out.notice(format!("{error:#}; to keep the findings, use --out FILE"))?;
                        None
                    }
                    Err(error) => return Err(error),
                };
                if brief {
                    out.document(&brief::of(&review))?;
                    return out.losses(&findings.unread);
                }
                out.report(findings, |out, _| {
                    summarise(out, &review, "Findings", path.as_deref())
                })
            }
            Some(Subcommand::Report {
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
                let (path, dropped) = page.write(app, out, &findings, &judgment)?;
                if dropped.is_empty() {
                    files::remove_temporary_findings(app, file.as_deref())?;
                } else {
                    out.notice(
                        "the findings are kept: correct those, and send all candidates again",
                    )?;
                }
                let json =
                    serde_json::json!({ "report": path.to_string_lossy(), "dropped": dropped });
                out.report(&json, |out, _| say!(out, "{}", path.display()))
            }
        }
    }
}

impl ScanArgs {
    fn run(self, app: &App) -> Result<Review> {
        let more = match &self.signals {
            Some(path) => options::parse_signals(&read_input(path)?)
                .with_context(|| path.display().to_string())?,
            None => Vec::new(),
        };
        scan::scan(app, &self.scope.resolve(app, more)?)
    }
}

impl PageArgs {
    /// Returns where it wrote, and what was dropped.
    fn write(
        self,
        app: &App,
        out: &mut Out,
        findings: &Shareable<Findings>,
        judgment: &Shareable<Judgment>,
    ) -> Result<(PathBuf, Vec<String>)> {
        let report = report::render(findings, judgment, self.focus.as_deref());
        for warning in report.warnings() {
            out.notice(format!("warning: {warning}"))?;
        }
        Ok((
            files::write_report(app, &report.html, self.out)?,
            report.dropped,
        ))
    }
}

fn list_causes(out: &mut Out, review: &Review) -> Result<()> {
    say!(out, "{}", textwrap::fill(ORDER, 80))?;
    for (rank, cause) in (1..=10).zip(&review.findings.causes) {
        let (title, others) = match review.said(cause) {
            [typical, others @ ..] => (format!("\"{typical}\""), others),
            none => (cause.cause.clone(), none),
        };
        say!(
            out,
            "{rank:>2}. {} ({})",
            text::line(&title, 120),
            cause.kind()
        )?;
        say!(out, "    {}", cause.occurrences.describe())?;
        say!(out, "    Last seen: {}", cause.recency.describe())?;
        for said in others {
            say!(out, "    Also: \"{}\"", text::line(said, 120))?;
        }
        for (name, text) in cause.cases.iter().take(1).flat_map(|case| case.rows()) {
            say!(out, "    {name}: {}", text::line(text, 120))?;
        }
    }
    Ok(())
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

fn summarise(out: &mut Out, review: &Review, written: &str, path: Option<&Path>) -> Result<()> {
    let findings = &review.findings;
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
    if sessions.tool_unknown > 0 {
        let calls = count(sessions.tool_calls, "call");
        say!(
            out,
            "Results unknown: {} of {calls}.",
            sessions.tool_unknown
        )?;
    }
    let top: Vec<_> = findings
        .signals
        .iter()
        .filter(|signal| signal.candidate)
        .take(10)
        .collect();
    say!(out)?;
    if !findings.causes.is_empty() {
        list_causes(out, review)?;
        say!(out)?;
    }
    if top.is_empty() {
        say!(
            out,
            "No signal reached five sessions, two repositories or one unattended session."
        )?;
    } else {
        out.table(
            [
                Column::left("SIGNAL"),
                Column::right("SESSIONS"),
                Column::right("UNATTENDED").optional(),
                Column::right("EVENTS"),
                Column::right("TIME"),
                Column::right("TOKENS"),
                Column::left("MOSTLY"),
            ],
            top.into_iter().map(row),
        )?;
    }
    if let Some(split) = &findings.split {
        out.heading(&format!(
            "Sessions hit before and after {} ({} unclassified)",
            split.at, split.unclassified
        ))?;
        let rows = findings.comparisons().into_iter();
        out.table(
            [
                Column::left("PROBLEM"),
                Column::left("BEFORE"),
                Column::left("AFTER"),
                Column::left("READING"),
            ],
            rows.map(|(name, rates)| {
                [
                    text::line(name, 40),
                    rates.before.to_string(),
                    rates.after.to_string(),
                    rates.reading().into(),
                ]
            }),
        )?;
    }
    out.notes(&findings.dollar_notes())?;
    if let Some(path) = path {
        say!(out, "\n{written}: {}", path.display())?;
    }
    out.losses(&findings.unread)
}
