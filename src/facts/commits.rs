//! The commits and pull requests that a session made.

use serde::Serialize;

use super::Facts;
use super::command_lines::{self, CommandLine};
use crate::model::Outcome;
use crate::shell::effects::receipts::{self, Receipt};

pub struct Commit<'a> {
    /// The call that made it, with its time.
    pub line: &'a CommandLine<'a>,
    /// The command's place on that line, which gives its folder.
    pub position: usize,
    /// The id as git printed it, so usually abbreviated. A quiet commit may have none.
    pub id: Option<&'a str>,
    /// From the output, else from the command line.
    pub subject: Option<&'a str>,
    /// It replaced the commit before it.
    pub amends: bool,
    /// `Ok` if it was surely made. Attempts that surely failed are not listed.
    pub outcome: Outcome,
}

/// Something that was done to a pull request.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct PullRequest {
    /// The client's word: `create`, `merge`, `comment` or `close`.
    pub action: String,
    pub number: Option<u64>,
    pub url: Option<String>,
    pub title: Option<String>,
}

/// The commits, in order. An attempt of unknown outcome gives way to the next with its subject.
pub fn of<'a>(lines: &'a [CommandLine<'a>]) -> Vec<Commit<'a>> {
    let mut commits: Vec<Commit> = Vec::new();
    for commit in lines.iter().flat_map(made_by) {
        commits.pop_if(|last| {
            last.outcome != Outcome::Ok
                && !commit.amends
                && last.subject.is_some()
                && last.subject == commit.subject
        });
        commits.push(commit);
    }
    commits
}

/// How many were surely made, outside temporary folders. One that was amended counts once, and
/// a rewind undoes none.
pub fn count(facts: &Facts) -> usize {
    let lines = command_lines::with_rewound(facts);
    let is_work = |commit: &&Commit| {
        commit.outcome == Outcome::Ok
            && !facts.scratch().holds(&commit.line.folder(commit.position))
    };
    let all = of(&lines);
    let made = all.iter().filter(is_work).enumerate();
    made.filter(|(nth, commit)| *nth == 0 || !commit.amends)
        .count()
}

fn receipts_of<'a>(line: &CommandLine<'a>) -> impl Iterator<Item = Receipt<'a>> {
    line.call
        .receipts
        .iter()
        .filter_map(|line| Receipt::parse(line))
}

fn made_by<'a>(line: &'a CommandLine<'a>) -> Vec<Commit<'a>> {
    let commands = line.commands.iter().enumerate();
    let committing = commands.filter(|(_, command)| receipts::makes_commit(command));
    let mut commits: Vec<_> = committing
        .enumerate()
        .map(|(nth, (position, command))| {
            let in_heredoc = line.call.commit_subjects.get(nth).map(String::as_str);
            Commit {
                line,
                position,
                id: None,
                subject: in_heredoc
                    .filter(|subject| !subject.is_empty())
                    .or(receipts::subject(command)),
                amends: command.has_arg(&["--amend"]),
                outcome: outcome(line, position),
            }
        })
        .collect();
    for receipt in receipts_of(line) {
        match receipt {
            Receipt::Committed { id, subject } => {
                let is_unnamed = |commit: &Commit| commit.id.is_none() && commit.subject.is_none();
                let own = commits.iter().position(|commit| commit.awaits(subject));
                // A loop or a cherry-pick makes several commits with one command.
                let at = own.or(commits.iter().position(is_unnamed)).or_else(|| {
                    let last = commits.last()?;
                    if last.id.is_some() {
                        commits.push(Commit { ..*last });
                    }
                    Some(commits.len() - 1)
                });
                if let Some(at) = at {
                    commits[at].confirm(id, subject);
                }
            }
            // HEAD has an id whether or not the commit worked.
            Receipt::Listed { id, subject: "" } => {
                let last = commits.last_mut();
                if let Some(last) =
                    last.filter(|last| last.id.is_none() && last.outcome == Outcome::Ok)
                {
                    last.id = Some(id);
                }
            }
            Receipt::Listed { id, subject } => {
                if let Some(commit) = commits.iter_mut().find(|commit| commit.awaits(subject)) {
                    commit.confirm(id, subject);
                }
            }
            Receipt::NothingToCommit | Receipt::PullRequest { .. } => {}
        }
    }
    let was_empty = receipts_of(line).any(|receipt| receipt == Receipt::NothingToCommit);
    commits.retain(|commit| match commit.outcome {
        Outcome::Ok => true,
        Outcome::Error => false,
        _ => !was_empty,
    });
    commits
}

/// When a line fails, its last command either failed or never ran.
fn outcome(line: &CommandLine, position: usize) -> Outcome {
    let is_last = line.commands[position + 1..]
        .iter()
        .all(|later| later.is_glue());
    if line.call.outcome == Outcome::Error && is_last && line.commands[position].decides {
        return Outcome::Error;
    }
    line.outcome(position)
}

impl<'a> Commit<'a> {
    /// Git joins the lines of a message's first paragraph, so its subject may be longer.
    fn awaits(&self, printed: &str) -> bool {
        self.id.is_none() && self.subject.is_some_and(|own| printed.starts_with(own))
    }

    fn confirm(&mut self, id: &'a str, subject: &'a str) {
        self.id = Some(id);
        self.subject = Some(subject);
        self.outcome = Outcome::Ok;
    }
}

/// What the command at `position` did to a pull request, and how that ended.
pub fn pull_request(line: &CommandLine, position: usize) -> Option<(PullRequest, Outcome)> {
    let command = &line.commands[position];
    let (action, args) = receipts::pull_request_action(command)?;
    let mut request = PullRequest {
        action: action.into(),
        number: None,
        url: None,
        title: None,
    };
    if action != "create" {
        let named = args.first().map_or("", |name| name.trim_start_matches('#'));
        request.number = named.parse().ok().or(receipts::number_in_url(named));
        return Some((request, line.outcome(position)));
    }
    request.title = receipts::pull_request_title(command).map(Into::into);
    let earlier = line.commands[..position]
        .iter()
        .filter_map(receipts::pull_request_action);
    let mut printed =
        receipts_of(line).filter(|receipt| matches!(receipt, Receipt::PullRequest { .. }));
    let Some(Receipt::PullRequest { url, number }) =
        printed.nth(earlier.filter(|(action, _)| *action == "create").count())
    else {
        return Some((request, line.outcome(position)));
    };
    request.number = Some(number);
    request.url = Some(url.into());
    Some((request, Outcome::Ok))
}
