use super::prelude::*;
use crate::analysis::judge::Verdict;
use crate::features::trace::{self, Deed, Match, Row, Target};
use crate::front::cli::timeline::verdict_style;
use crate::shell;

const AFTER_HELP: &str = "Examples:
  sesslog trace HEAD~2
  sesslog trace 1a2b3c4
  sesslog trace src/cart.py --since 30d";

const DEFAULT_LIMIT: usize = 5;
/// The columns before a field's text.
const INDENT: usize = 11;

/// Find the sessions that made a commit or edited a file
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Anything that git resolves, a commit's id, or a file, which may be deleted
    #[arg(value_name = "COMMIT|FILE")]
    target: String,
    /// Print at most this many, the likeliest [default: 5, or all with --json]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    filters: Filters,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let filter = self.filters.resolve(None)?;
        let target = Target::new(app, &self.target)?;
        let (mut rows, problems) = trace::trace(app, &filter, &target)?;
        let total = rows.len();
        let default = if out.json { total } else { DEFAULT_LIMIT };
        rows.truncate(self.limit.unwrap_or(default));
        out.report(&rows, |out, rows| {
            if !rows.is_empty() {
                out.line(paint(BOLD, &fit(&heading(&target), out.width)))?;
            }
            rows.iter().try_for_each(|row| print(out, row))
        })?;
        if total == 0 {
            out.notice(nothing_found(&target, &self.target))?;
        } else if total > rows.len() && !out.json {
            say!(out)?;
            out.notice(format!("--limit shows {} more", total - rows.len()))?;
        }
        out.losses(&problems)
    }
}

fn heading(target: &Target) -> String {
    let heading = match target {
        Target::Commit(commit) => {
            let subject = commit.known.as_ref().map(|it| &*it.revision.subject);
            format!("commit {} {}", &commit.id[..7], subject.unwrap_or(""))
        }
        Target::File(file) => format!("file {}", text::basename(&file.path.to_string_lossy())),
    };
    text::line(&heading, 400)
}

fn nothing_found(target: &Target, typed: &str) -> String {
    let typed = text::line(typed, 200);
    match target {
        Target::Commit(commit) if commit.known.is_none() => format!(
            "no session printed the id {typed} as it committed; \
             run this in the commit's repository to match its subject too"
        ),
        Target::Commit(_) => format!("no session is recorded as making {}", heading(target)),
        Target::File(file) if file.path.exists() => {
            format!("no session is recorded as editing {typed}; `sesslog search` finds mentions")
        }
        Target::File(_) => {
            format!("{typed} is no commit or file here, and no session is recorded as editing it")
        }
    }
}

fn print(out: &mut Out, row: &Row) -> Result<()> {
    let id = short_id(&row.session_id);
    let about = [
        row.ts.map(|ts| ts.local("%Y-%m-%d %H:%M")),
        row.repository
            .as_deref()
            .map(|it| text::basename(it).into()),
        row.branch.clone(),
    ];
    let about: Vec<_> = about.into_iter().flatten().collect();
    let about = text::line(&about.join(" · "), 400);
    let about = fit(&about, out.width.saturating_sub(id.len() + 2));
    out.line(format_args!(
        "\n{}  {}",
        paint(BOLD, id),
        paint(DIM, &about)
    ))?;

    let is_request = |title: &str| {
        let start = title.trim_end_matches(text::ELLIPSIS);
        row.request.iter().any(|request| request.starts_with(start))
    };
    if let Some(title) = row.title.as_deref().filter(|title| !is_request(title)) {
        field(out, "session", PLAIN, title, 1)?;
    }
    field(out, "did", PLAIN, &deed(row), 2)?;
    field(out, "match", PLAIN, how(row.matched), 1)?;
    let quoted = |words: &String| format!("\"{words}\"");
    let request = row.request.as_ref().map(quoted);
    field(
        out,
        "request",
        PLAIN,
        request.as_deref().unwrap_or("(not recorded)"),
        3,
    )?;
    if let Some(words) = &row.follow_up {
        field(out, "then", PLAIN, &quoted(words), 1)?;
    }
    let state = match row.checks.verdict {
        Verdict::Verified => "green",
        Verdict::Contradicted => "red",
        Verdict::Stale => "stale",
        Verdict::Unverified => "unknown",
    };
    let when = match row.deed {
        Deed::Commit { .. } => "at the commit",
        Deed::Edit { .. } => "after that turn",
    };
    let checks = format!("{state} {when}: {}", row.checks.reason);
    field(out, "checks", verdict_style(row.checks.verdict), &checks, 3)?;
    let show = format!("sesslog show {} --around {}", shell::quote(id), row.n);
    field(out, "see", ACCENT, &show, 2)
}

fn deed(row: &Row) -> String {
    match &row.deed {
        Deed::Commit {
            commit,
            subject,
            amends,
        } => {
            let verb = if *amends { "amended" } else { "committed" };
            let id = commit.as_deref().map(|id| text::head(id, 10).to_owned());
            let subject = subject.as_ref().map(|subject| format!("\"{subject}\""));
            let parts: Vec<_> = [verb.to_owned()]
                .into_iter()
                .chain(id)
                .chain(subject)
                .collect();
            parts.join(" ")
        }
        Deed::Edit {
            path,
            edits,
            removed,
        } => {
            let what = if *removed {
                "removed it".into()
            } else {
                count(*edits, "edit")
            };
            match row.matched {
                Match::Path => what,
                _ => format!("{what}: {path}"),
            }
        }
    }
}

fn how(matched: Match) -> &'static str {
    match matched {
        Match::Id => "by id, which git printed as the session committed",
        Match::SubjectAndTime => "by subject and time",
        Match::Time => "by time alone, in the same repository",
        Match::Subject => "by subject alone, in the same repository",
        Match::Path => "by path",
        Match::Worktree => "by path, in another worktree of the repository",
        Match::PathEnding => "by the end of its path",
    }
}

/// A labelled text, on at most `lines` lines.
fn field(
    out: &mut Out,
    label: &str,
    style: anstyle::Style,
    text: &str,
    lines: usize,
) -> Result<()> {
    let wrapped = wrap(&text::line(text, 1000), out.width - INDENT, lines);
    for (number, line) in wrapped.iter().enumerate() {
        let label = if number == 0 { label } else { "" };
        out.line(format_args!(
            "  {label:<0$}{1}",
            INDENT - 2,
            paint(style, line)
        ))?;
    }
    Ok(())
}
