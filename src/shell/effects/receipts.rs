//! How commits and pull requests are named: on the line that makes them, and in its output.

use std::borrow::Cow;

use super::{flag_value, side_effect};
use crate::shell::{self, Command};
use crate::util::git_history::is_id;
use crate::util::text;

const MOST_RECEIPTS: usize = 20;

/// A line of output that names what a command made.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Receipt<'a> {
    /// `[main 1a2b3c4] Subject`, which git prints as it commits.
    Committed {
        id: &'a str,
        subject: &'a str,
    },
    /// `1a2b3c4 Subject` or an id alone, which a later command printed.
    Listed {
        id: &'a str,
        subject: &'a str,
    },
    NothingToCommit,
    PullRequest {
        url: &'a str,
        number: u64,
    },
}

impl<'a> Receipt<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim();
        if let Some((place, subject)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']'))
        {
            let (_branch, id) = place.rsplit_once(' ')?;
            let subject = subject.trim();
            return is_id(id).then_some(Self::Committed { id, subject });
        }
        if text::starts_with_any(
            line,
            &[
                "nothing to commit",
                "nothing added to commit",
                "no changes added to commit",
            ],
        ) {
            return Some(Self::NothingToCommit);
        }
        if line.starts_with("http") && !line.contains(' ') {
            let number = number_in_url(line)?;
            return Some(Self::PullRequest { url: line, number });
        }
        let (id, rest) = line.split_once(' ').unwrap_or((line, ""));
        let decorated = rest
            .strip_prefix("(HEAD")
            .and_then(|rest| rest.split_once(") "));
        let subject = decorated.map_or(rest, |(_, subject)| subject);
        is_id(id).then_some(Self::Listed { id, subject })
    }
}

pub fn number_in_url(url: &str) -> Option<u64> {
    let (before, number) = url.trim_end_matches('/').rsplit_once('/')?;
    let is_request = matches!(text::basename(before), "pull" | "merge_requests");
    number.parse().ok().filter(|_| is_request)
}

/// Whether it writes a commit and prints its id. A merge prints none.
pub fn makes_commit(command: &Command) -> bool {
    command.program() == "git"
        && matches!(command.subcommand().0, "commit" | "cherry-pick" | "revert")
        && side_effect(command).is_some()
}

/// What a forge's client is told to do with a pull request, and the arguments after that.
pub fn pull_request_action(command: &Command) -> Option<(&str, &[String])> {
    let ("gh" | "glab", ("pr" | "mr", [action, rest @ ..])) =
        (command.program(), command.subcommand())
    else {
        return None;
    };
    side_effect(command).map(|_| (action.as_str(), rest))
}

pub fn pull_request_title(command: &Command) -> Option<&str> {
    flag_value(command.args(), &["--title", "-t"]).filter(|title| !title.contains("$("))
}

/// The first line of a commit's message, if the message is among its arguments.
pub fn subject(command: &Command) -> Option<&str> {
    let args = command.subcommand().1;
    let is_flag = |arg: &String| {
        arg.starts_with('-')
            && arg.ends_with('m')
            && arg[1..].bytes().all(|b| b.is_ascii_alphabetic())
    };
    let message = match args.iter().position(is_flag) {
        Some(at) => args.get(at + 1)?,
        None => flag_value(args, &["--message"])?,
    };
    first_line(message).filter(|line| !line.starts_with('$') && command.subcommand().0 == "commit")
}

fn first_line(message: &str) -> Option<&str> {
    message.lines().map(str::trim).find(|line| !line.is_empty())
}

/// For each commit of a line, the subject that a heredoc gives it, or an empty text. The list is
/// empty if none has one.
pub fn heredoc_subjects(commands: &[Command], bodies: &[&str]) -> Vec<String> {
    let mut bodies = bodies.iter();
    let mut last_heredoc = None;
    let mut subjects = Vec::new();
    for (position, command) in commands.iter().enumerate() {
        if command.has_heredoc {
            last_heredoc = bodies.next().map(|body| (position, command, *body));
        }
        if !makes_commit(command) {
            continue;
        }
        let file = flag_value(command.subcommand().1, &["-F", "--file"]);
        let message = last_heredoc.take().filter(|(at, reader, _)| {
            // `-F - <<EOF`, `-m "$(cat <<EOF …)"`, or a file that was written for `-F`.
            let feeds_it = match reader.redirects.first() {
                Some(written) => file == Some(written),
                None => {
                    at + 1 == position
                        && subject(command).is_none()
                        && (command.is_piped_into() || command.has_arg(&["$(…)"]))
                }
            };
            *at == position || reader.program() == "cat" && feeds_it
        });
        let subject = message.and_then(|(_, _, body)| first_line(body));
        subjects.push(subject.unwrap_or("").to_owned());
    }
    if subjects.iter().all(String::is_empty) {
        subjects.clear();
    }
    subjects
}

/// The lines of a command line's output that name the commits and pull requests which it made.
pub fn extract<'a>(
    line: &str,
    heredoc_subjects: &[String],
    output: impl FnOnce() -> Cow<'a, str>,
) -> Vec<String> {
    if !text::contains_any(
        line,
        &[" commit", " cherry-pick", " revert", " pr ", " mr "],
    ) {
        return Vec::new();
    }
    let commands = shell::parse(line);
    let last_commit = commands.iter().rposition(makes_commit);
    let opens = commands
        .iter()
        .filter_map(pull_request_action)
        .any(|(action, _)| action == "create");
    if last_commit.is_none() && !opens {
        return Vec::new();
    }
    let given = commands
        .iter()
        .filter(|command| makes_commit(command))
        .filter_map(subject);
    let subjects: Vec<_> = given
        .chain(heredoc_subjects.iter().map(String::as_str))
        .filter(|subject| !subject.is_empty())
        .collect();
    let after_commit = &commands[last_commit.unwrap_or(commands.len())..];
    let runs_after = |name| {
        after_commit
            .iter()
            .filter(move |command| command.subcommand().0 == name)
    };
    let prints_head = runs_after("rev-parse").any(|command| command.has_arg(&["HEAD"]));
    // `git status` says "nothing to commit" after a commit that worked, too.
    let prints_status = commands
        .iter()
        .any(|command| command.subcommand().0 == "status");
    let output = output();
    let output = text::plain(&output);
    let opened = opens && !output.contains("already exists");
    let is_ours = |line: &&str| match Receipt::parse(line) {
        Some(Receipt::Committed { .. }) => last_commit.is_some(),
        Some(Receipt::NothingToCommit) => last_commit.is_some() && !prints_status,
        Some(Receipt::Listed { subject: "", .. }) => prints_head,
        Some(Receipt::Listed { subject, .. }) => {
            subjects.iter().any(|own| subject.starts_with(own))
        }
        Some(Receipt::PullRequest { .. }) => opened,
        None => false,
    };
    let lines = output.lines().filter(is_ours).take(MOST_RECEIPTS);
    lines.map(|line| line.trim().to_owned()).collect()
}
