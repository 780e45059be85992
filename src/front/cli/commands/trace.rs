use super::prelude::*;
use super::receipt::print_checks;
use crate::analysis::judge::Verdict;
use crate::features::trace::{self, Deed, Match, Row, Target};
use crate::front::cli::timeline::verdict_style;
use crate::shell;

const AFTER_HELP: &str = "Examples:
  sesslog trace HEAD~2
  sesslog trace main..HEAD
  sesslog trace src/cart.py --since 30d";

const DEFAULT_LIMIT: usize = 5;
/// The columns before a field's text.
const INDENT: usize = 11;

/// Find the sessions that made a commit or edited a file
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A commit, a range such as main..HEAD, or a file, which may be deleted
    #[arg(value_name = "COMMIT|FILE")]
    target: String,
    /// Print at most this many for each, the likeliest [default: 5, or all with --json]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    filters: Filters,
    /// For a model: at most 12,000 bytes, each line marked as recorded text
    #[arg(long, conflicts_with = "json")]
    as_data: bool,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        out.quoting(self.as_data, |out| self.report(app, out))
    }

    fn report(self, app: &App, out: &mut Out) -> Result<()> {
        let filter = self.filters.resolve(None)?;
        let target = Target::new(app, &self.target)?;
        let (mut groups, problems) = trace::trace(app, &filter, &target)?;
        let total: usize = groups.iter().map(Vec::len).sum();
        let default = if out.json { total } else { DEFAULT_LIMIT };
        for rows in &mut groups {
            rows.truncate(self.limit.unwrap_or(default));
        }
        let rows = Vec::from_iter(groups.iter().flatten());
        out.report(&rows, |out, _| print_all(out, &target, &groups))?;
        if total == 0 {
            out.notice(nothing_found(&target, &self.target))?;
        } else if total > rows.len() && !out.json {
            say!(out)?;
            out.notice(format!("--limit shows {} more", total - rows.len()))?;
        }
        out.new_losses(app, &problems)
    }
}

fn print_all(out: &mut Out, target: &Target, groups: &[Vec<Row>]) -> Result<()> {
    for (at, rows) in groups.iter().enumerate() {
        let state = match target {
            Target::Commits(_, states) => states.get(at),
            Target::File(_) => None,
        };
        let state = state.filter(|it| it.all().iter().any(|(_, check)| check.is_notable()));
        if rows.is_empty() && state.is_none() && groups.len() == 1 {
            break;
        }
        let gap = if at == 0 { "" } else { "\n" };
        let heading = paint(BOLD, &fit(&heading(target, at), out.width));
        out.line(format_args!("{gap}{heading}"))?;
        if let Some(state) = state {
            print_checks(out, state, false)?;
        }
        if rows.is_empty() && groups.len() > 1 {
            out.line(paint(DIM, "  no session is recorded as making it"))?;
        }
        for row in rows {
            print(out, row, state.is_none())?;
        }
    }
    Ok(())
}

fn heading(target: &Target, at: usize) -> String {
    let heading = match target {
        Target::Commits(commits, _) => {
            let subject = commits[at].known.as_ref().map(|it| &*it.revision.subject);
            format!("commit {} {}", &commits[at].id[..7], subject.unwrap_or(""))
        }
        Target::File(file) => format!("file {}", text::basename(&file.path.to_string_lossy())),
    };
    text::line(&heading, 400)
}

fn nothing_found(target: &Target, typed: &str) -> String {
    let typed = text::line(typed, 200);
    match target {
        Target::Commits(_, states) if states.is_empty() => format!(
            "no session printed the id {typed} as it committed; \
             run this in the commit's repository to match its subject too"
        ),
        Target::Commits(commits, _) if commits.len() > 1 => {
            format!("no session is recorded as making a commit of {typed}")
        }
        Target::Commits(..) => format!("no session is recorded as making {}", heading(target, 0)),
        Target::File(file) if file.path.exists() => {
            format!("no session is recorded as editing {typed}; `sesslog search` finds mentions")
        }
        Target::File(_) => {
            format!("{typed} is no commit or file here, and no session is recorded as editing it")
        }
    }
}

fn print(out: &mut Out, row: &Row, with_checks: bool) -> Result<()> {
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
        Deed::Opened { .. } => "when it was opened",
        Deed::Edit { .. } => "after that turn",
    };
    let checks = format!("{state} {when}: {}", row.checks.reason);
    if with_checks {
        field(out, "checks", verdict_style(row.checks.verdict), &checks, 3)?;
    }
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
        Deed::Opened { pull_request } => {
            format!("opened {}", pull_request.url.as_deref().unwrap_or("it"))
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
        Match::PullRequest => "by the number of the pull request that it merged",
        Match::Squash => "by a subject that the commit's body lists",
        Match::Renamed => "by a path that it had before a rename",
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
