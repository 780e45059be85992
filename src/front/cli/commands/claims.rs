use std::path::Path;

use super::prelude::*;
use super::show::AROUND;
use crate::analysis::judge::Verdict;
use crate::features::claims::{self, Row};
use crate::front::cli::timeline::verdict_style;
use crate::shell;
use crate::timeline::catalog;

const AFTER_HELP: &str = "The default period is the last 30 days.

Examples:
  sesslog claims --all
  sesslog claims --project . --unverified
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
            limit: self.limit,
            path: self
                .session
                .as_deref()
                .filter(|name| Path::new(name).is_file()),
        };
        if let Some(name) = &self.session {
            let session = catalog::resolve(app, Some(name))?;
            let scope = format!("in session {}", short_id(&session.id));
            let rows = claims::of(app, &session);
            listing.print(out, &rows, &scope)?;
            if rows.is_empty() {
                out.notice(no_claim(&scope))?;
            }
            return out.losses(&session.problems);
        }

        let filter = self.filters.resolve(Some(30))?;
        let scan = claims::scan(app, &filter)?;
        let scope = format!("in {}, {}", count(scan.sessions, "session"), filter.period);
        listing.print(out, &scan.rows, &scope)?;
        let wider = match filter.period.since {
            Some(_) => " (--all drops the period)",
            None => "",
        };
        if scan.sessions == 0 {
            let looked_in = catalog::looked_in(app);
            out.notice(format!(
                "no sessions, {}{wider}; {looked_in}",
                filter.period
            ))?;
        } else if scan.rows.is_empty() {
            out.notice(no_claim(&format!("{scope}{wider}")))?;
        }
        out.losses(&scan.problems)
    }
}

fn no_claim(scope: &str) -> String {
    format!("no turn ends with a claim that tests, a build or a lint pass, {scope}")
}

struct Listing<'a> {
    unverified: bool,
    limit: Option<usize>,
    /// The file that was named as SESSION. `show` might not find it by its id.
    path: Option<&'a str>,
}

impl Listing<'_> {
    fn print(&self, out: &mut Out, rows: &[Row], scope: &str) -> Result<()> {
        if out.json {
            let limit = self.limit.unwrap_or(usize::MAX).min(rows.len());
            return out.document(&&rows[..limit]);
        }
        if rows.is_empty() {
            return Ok(());
        }
        print_totals(out, rows, scope)?;
        let listed: Vec<_> = NOT_HELD
            .into_iter()
            .filter(|verdict| self.unverified || *verdict != Verdict::Unverified)
            .flat_map(|verdict| rows.iter().filter(move |row| row.verdict == verdict))
            .collect();
        let limit = self.limit.unwrap_or(DEFAULT_LIMIT);
        for row in listed.iter().take(limit) {
            self.print_claim(out, row)?;
        }

        let mut hints = Vec::new();
        if listed.len() > limit {
            hints.push(format!("--limit shows {} more", listed.len() - limit));
        }
        if !self.unverified && rows.iter().any(|row| row.verdict == Verdict::Unverified) {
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
            row.cwd
                .as_deref()
                .map(|cwd| text::line(text::basename(cwd), 40)),
            row.ts.map(|ts| ts.local("%Y-%m-%d %H:%M")),
        ];
        let about: Vec<_> = about.into_iter().flatten().collect();
        out.line(format_args!(
            "\n{}  {}",
            paint(verdict_style(row.verdict).bold(), &row.verdict.to_string()),
            paint(DIM, &about.join(" · "))
        ))?;
        let quote = match &row.quote {
            Some(quote) => format!("\"{}\"", text::line(quote, 400)),
            None => "(words not recorded)".into(),
        };
        say!(out, "  claim   {quote}")?;
        say!(out, "  record  {}", text::line(&row.reason, 400))?;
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
        let total = rows.iter().filter(|row| row.verdict == verdict).count();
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
