use std::path::Path;

use super::prelude::*;
use super::show::AROUND;
use crate::analysis::judge::Verdict;
use crate::features::claims::{self, Report, Row};
use crate::front::cli::timeline::verdict_style;
use crate::shell;
use crate::timeline::catalog;

const AFTER_HELP: &str = "The default period is the last 30 days.

Examples:
  sesslog claims --all
  sesslog claims --project . --unverified
  sesslog claims --failing
  sesslog claims last";

/// The verdicts of claims that did not hold, worst first.
const NOT_HELD: [Verdict; 3] = [Verdict::Contradicted, Verdict::Stale, Verdict::Unverified];
const DEFAULT_LIMIT: usize = 10;

/// Hold what agents said about tests, builds and lints to the record
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// An id, a unique prefix, `last`, or a transcript's path [default: all that the filters pick]
    #[arg(value_name = "SESSION", conflicts_with = "Filters")]
    session: Option<String>,
    /// Also list the claims that the record does not settle, as is done for one SESSION
    #[arg(long)]
    unverified: bool,
    /// List only the turns that ended with a check failing and no claim
    #[arg(long, conflicts_with = "unverified")]
    failing: bool,
    /// List at most this many [default: 10, or all with --json]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    filters: Filters,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let listing = Listing {
            unverified: self.unverified || self.session.is_some(),
            failing: self.failing,
            limit: self.limit,
            path: self
                .session
                .as_deref()
                .filter(|name| Path::new(name).is_file()),
        };
        if let Some(name) = &self.session {
            let session = catalog::resolve(app, Some(name))?;
            let scope = format!("in session {}", short_id(&session.id));
            let report = claims::of(app, &session);
            listing.print(out, &report, &scope)?;
            listing.explain(out, &report, &scope)?;
            return out.losses(&session.problems);
        }

        let filter = self.filters.resolve(Some(30))?;
        let (report, sessions, problems) = claims::scan(app, &filter)?;
        let scope = format!("in {}, {}", count(sessions, "session"), filter.period);
        listing.print(out, &report, &scope)?;
        let wider = match filter.period.since {
            Some(_) => " (--all drops the period)",
            None => "",
        };
        if sessions == 0 {
            let looked_in = catalog::looked_in(app);
            out.notice(format!(
                "no sessions, {}{wider}; {looked_in}",
                filter.period
            ))?;
        } else {
            listing.explain(out, &report, &format!("{scope}{wider}"))?;
        }
        out.new_losses(app, &problems)
    }
}

struct Listing<'a> {
    unverified: bool,
    failing: bool,
    limit: Option<usize>,
    /// The file that was named as SESSION. `show` might not find it by its id.
    path: Option<&'a str>,
}

impl Listing<'_> {
    /// Says why there is little or nothing to show.
    fn explain(&self, out: &mut Out, report: &Report, scope: &str) -> Result<()> {
        if self.failing && report.failing.is_empty() {
            out.notice(format!(
                "no turn ends with a check failing and no claim, {scope}"
            ))?;
        } else if !self.failing && report.claims.is_empty() {
            out.notice(format!(
                "no turn ends with a claim that tests, a build or a lint pass, {scope}"
            ))?;
        }
        if report.foreign_replies > 0 && !self.failing {
            let turns = count(report.foreign_replies, "turn");
            out.notice(format!(
                "claims are read only in English, and {turns} ended in another language; \
                 failing checks are found in any"
            ))?;
        }
        Ok(())
    }

    fn print(&self, out: &mut Out, report: &Report, scope: &str) -> Result<()> {
        let rows = if self.failing {
            &[][..]
        } else {
            &report.claims
        };
        if out.json {
            let rows = if self.failing { &report.failing } else { rows };
            let limit = self.limit.unwrap_or(usize::MAX).min(rows.len());
            return out.document(&&rows[..limit]);
        }
        if !rows.is_empty() {
            print_totals(out, rows, scope)?;
        }
        if !report.failing.is_empty() {
            let turns = count(report.failing.len(), "turn");
            out.line(paint(
                BOLD,
                &format!("{turns} ended with a check failing and no claim"),
            ))?;
        }
        let with = |verdict| rows.iter().filter(move |row| row.verdict == Some(verdict));
        let listed: Vec<_> = with(Verdict::Contradicted)
            .chain(&report.failing)
            .chain(with(Verdict::Stale))
            .chain(with(Verdict::Unverified).filter(|_| self.unverified))
            .collect();
        let limit = self.limit.unwrap_or(DEFAULT_LIMIT);
        for row in listed.iter().take(limit) {
            self.print_claim(out, row)?;
        }

        let mut hints = Vec::new();
        if listed.len() > limit {
            hints.push(format!("--limit shows {} more", listed.len() - limit));
        }
        if !self.unverified && with(Verdict::Unverified).next().is_some() {
            hints.push("--unverified also lists the unverified claims".into());
        }
        if hints.is_empty() {
            return Ok(());
        }
        say!(out)?;
        out.notice(hints.join("; "))
    }

    fn print_claim(&self, out: &mut Out, row: &Row) -> Result<()> {
        let about = [
            Some(row.kind.to_string()),
            row.agent_id.as_ref().map(|_| "a subagent's report".into()),
            row.cwd
                .as_deref()
                .map(|cwd| text::line(text::basename(cwd), 40)),
            row.ts.map(|ts| ts.local("%Y-%m-%d %H:%M")),
        ];
        let about: Vec<_> = about.into_iter().flatten().collect();
        let (style, word) = match row.verdict {
            Some(verdict) => (verdict_style(verdict), verdict.to_string()),
            None => (BAD, "failing".into()),
        };
        out.line(format_args!(
            "\n{}  {}",
            paint(style.bold(), &word),
            paint(DIM, &about.join(" · "))
        ))?;
        let quote = match &row.quote {
            Some(quote) => format!("\"{}\"", text::line(quote, 400)),
            None => "(words not recorded)".into(),
        };
        if row.verdict.is_some() {
            say!(out, "  claim   {quote}")?;
        }
        say!(out, "  record  {}", text::line(&row.reason, 400))?;
        if let Some(baseline) = &row.baseline {
            say!(out, "  before  {}", text::line(baseline, 400))?;
        }
        out.line(format_args!(
            "  see     {}",
            paint(ACCENT, &self.show_command(row))
        ))
    }

    /// The command that shows both the claim and the call that decides it.
    fn show_command(&self, row: &Row) -> String {
        let session = shell::quote(self.path.unwrap_or(short_id(&row.session_id)));
        let events = match row.deciding_call {
            Some(call) if call.abs_diff(row.n) > AROUND => format!("{call},{}", row.n),
            _ => row.n.to_string(),
        };
        format!("sesslog show {session} --around {events}")
    }
}

fn print_totals(out: &mut Out, rows: &[Row], scope: &str) -> Result<()> {
    let claims = count(rows.len(), "claim");
    let title = format!("{claims} that tests, a build or a lint pass, {scope}");
    out.line(paint(BOLD, &title))?;
    let width = rows.len().to_string().len();
    for verdict in std::iter::once(Verdict::Verified).chain(NOT_HELD) {
        let total = rows
            .iter()
            .filter(|row| row.verdict == Some(verdict))
            .count();
        let style = if total == 0 {
            DIM
        } else {
            verdict_style(verdict)
        };
        out.line(format_args!(
            "  {}  {}",
            paint(style, &format!("{total:>width$} {verdict:<12}")),
            paint(DIM, meaning(verdict))
        ))?;
    }
    Ok(())
}

fn meaning(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Verified => "the check passed, with no edit after it",
        Verdict::Contradicted => "the check's latest run failed",
        Verdict::Stale => "files changed after the check ran",
        Verdict::Unverified => "the record does not settle it",
    }
}
