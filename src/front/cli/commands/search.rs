use unicode_width::UnicodeWidthStr;

use super::prelude::*;
use crate::features::search::{self, Found, Group, Keep, Query};
use crate::util::text::ELLIPSIS;

const AFTER_HELP: &str = "It looks in titles, prompts, the model's messages, commands, errors, file paths and commit subjects.

Examples:
  sesslog search 'connection refused' --since 30d
  sesslog search cart rounding
  sesslog search --regex 'git (push|tag)'";

/// Find the sessions in which something was said or done
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// What to find, in any case. A session must have every one; quote a phrase
    #[arg(required = true, value_name = "WORD")]
    terms: Vec<String>,
    /// Take each WORD as a regular expression
    #[arg(long)]
    regex: bool,
    /// Print at most this many matches [default: 30, or all with --json]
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
        let query = if self.regex {
            Query::regexes(&self.terms)?
        } else {
            Query::phrases(&self.terms)
        };
        if out.json {
            let limit = self.limit.unwrap_or(usize::MAX);
            let found = search::search(app, &filter, &query, Keep::Newest(limit))?;
            out.document(&found.newest(limit))?;
            return out.new_losses(app, &found.problems);
        }
        let found = search::search(app, &filter, &query, Keep::Best(self.limit.unwrap_or(30)))?;
        for group in &found.groups {
            print(out, group, &query)?;
        }
        out.notice(tally(&found, filter.period))?;
        out.new_losses(app, &found.problems)
    }
}

fn tally(found: &Found, period: impl std::fmt::Display) -> String {
    let shown: usize = found.groups.iter().map(|group| group.matches.len()).sum();
    let more = if shown < found.matches {
        "; --limit shows more"
    } else {
        ""
    };
    format!(
        "{shown} of {} matches in {}, {period}{more}",
        found.matches,
        count(found.sessions, "session")
    )
}

fn print(out: &mut Out, group: &Group, query: &Query) -> Result<()> {
    let id = fit(short_id(&group.session_id), 36);
    let date = or_dash(group.latest.map(|time| time.brief()));
    let project = group.cwd.as_deref().map(text::basename);
    let project = fit(&text::line(&or_dash(project), 99), 16);
    let room = out
        .width
        .saturating_sub(format!("{id}  {date}  {project}  ").width());
    let title = fit(&or_dash(group.title.as_ref()), room);
    out.line(format_args!(
        "{}  {}  {}",
        paint(ACCENT, &id),
        paint(DIM, &format!("{date}  {project}")),
        paint(BOLD, &title)
    ))?;
    for found in &group.matches {
        let label = format!("{:>6} {:<7}", found.n, found.field);
        let excerpt = marked(&found.text, query, out.width - label.len() - 1);
        out.line(format_args!("{} {excerpt}", paint(DIM, &label)))?;
    }
    match group.total - group.matches.len() {
        0 => say!(out),
        more => out.line(paint(DIM, &format!("       and {more} more\n"))),
    }
}

/// Fits an excerpt around its first match, and marks the matches so that they show without colour.
fn marked(excerpt: &str, query: &Query, columns: usize) -> String {
    let places = query.find(excerpt);
    let mut room = columns;
    let mut line = String::new();
    let mut at = 0;
    for place in places.iter().map(|place| &place.bytes) {
        if place.start < at || place.is_empty() {
            continue;
        }
        let mut before = excerpt[at..place.start].to_owned();
        if at == 0 {
            before = end_of(&before, columns / 3);
        }
        // The marks, an ellipsis after them, and some of the match.
        let Some(left) = room
            .checked_sub(before.width() + 3)
            .filter(|left| *left > 3)
        else {
            break;
        };
        let word = fit(&excerpt[place.clone()], left);
        line += &format!("{before}{}", paint(WARN.bold(), &format!("«{word}»")));
        room -= before.width() + word.width() + 2;
        at = place.end;
    }
    line + &fit(&excerpt[at..], room)
}

/// The last words of a text that fit in some columns.
fn end_of(text: &str, columns: usize) -> String {
    if text.width() <= columns {
        return text.to_owned();
    }
    let mut ends = text.char_indices().map(|(at, _)| &text[at..]);
    let end = ends.find(|end| end.width() < columns).unwrap_or("");
    let words = end.split_once(' ').map(|(_, words)| words);
    format!(
        "{ELLIPSIS}{}",
        words.filter(|words| !words.is_empty()).unwrap_or(end)
    )
}
