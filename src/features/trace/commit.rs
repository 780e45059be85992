//! Finding commits among those that a session made.
//!
//! A quiet commit prints no id, and a rebase or an amendment changes it. The subject and the
//! author's time outlive both. A squash keeps the subjects in its body, or a pull request's number.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::{Deed, Match, Row};
use crate::analysis::judge::{Claim, judge};
use crate::analysis::requests::Behind;
use crate::config::App;
use crate::facts::Facts;
use crate::facts::command_lines::{self, CommandLine};
use crate::facts::commits::{self, Commit, PullRequest};
use crate::facts::place::{RepositoryPath, resolved};
use crate::timeline::Session;
use crate::util::git::Checkout;
use crate::util::git_history::Revision;
use crate::util::time::{DAY, MINUTE, Period, Time};

/// How far a commit's time may be from a call that has its subject. A call's length is not always
/// recorded, and it may have waited for a permission or a hook.
pub const SLACK: i64 = 10 * MINUTE;
/// The slack where the time is all that there is to go by. Git counts whole seconds.
const TIGHT_SLACK: i64 = 2000;
/// Two projects are unlikely to use a subject of this many words at the same time.
const DISTINCTIVE_WORDS: usize = 5;
/// How long before a squash its commits are looked for.
pub const LONGEST_BRANCH: i64 = 90 * DAY;

pub struct WantedCommit {
    /// Whole, or as much as was typed.
    pub id: String,
    /// `None` if its repository is not here.
    pub known: Option<Known>,
}

pub struct Known {
    pub revision: Revision,
    repository: PathBuf,
    /// When other commits with its subject were authored.
    namesakes: Vec<Time>,
}

/// What a session did that may be behind a commit.
struct Deeds<'a> {
    facts: &'a Facts<'a>,
    commits: Vec<Commit<'a>>,
    opened: Vec<(&'a CommandLine<'a>, usize, PullRequest)>,
}

/// For each of the commits that a session had a part in, its place and that part.
pub fn parts_in(facts: &Facts, wanted: &[WantedCommit], period: Period) -> Vec<(usize, Row)> {
    let lines = command_lines::of(facts);
    let opened = lines.iter().flat_map(|line| {
        (0..line.commands.len()).filter_map(move |position| {
            let (request, _) = commits::pull_request(line, position)?;
            (request.action == "create").then_some((line, position, request))
        })
    });
    let deeds = Deeds {
        facts,
        commits: commits::of(&lines),
        opened: opened.collect(),
    };
    let part = |(at, commit): (usize, &WantedCommit)| {
        let row = commit.among_commits(&deeds, period);
        Some((at, row.or_else(|| commit.among_requests(&deeds, period))?))
    };
    wanted.iter().enumerate().filter_map(part).collect()
}

impl WantedCommit {
    pub(super) fn by_id(id: &str) -> Self {
        Self {
            id: id.to_ascii_lowercase(),
            known: None,
        }
    }

    pub fn all(checkout: &Checkout, revisions: &[Revision], app: &App) -> Vec<Self> {
        let policy = &app.settings.policy;
        let namesakes = checkout.namesakes(revisions);
        let repository = resolved(&checkout.repository());
        let wanted = |revision: &Revision| {
            let times = namesakes[&revision.subject].iter().copied();
            Self {
                id: revision.id.clone(),
                known: Some(Known {
                    namesakes: times.filter(|time| *time != revision.authored).collect(),
                    repository: repository.clone(),
                    // Recorded subjects are masked.
                    revision: Revision {
                        subject: policy.mask(&revision.subject),
                        message: policy.mask(&revision.message),
                        ..revision.clone()
                    },
                }),
            }
        };
        revisions.iter().map(wanted).collect()
    }

    fn among_commits(&self, deeds: &Deeds, period: Period) -> Option<Row> {
        let Deeds { facts, commits, .. } = deeds;
        let session = facts.session;
        let matches = commits.iter().enumerate().filter_map(|(at, commit)| {
            let in_period = period.holds(commit.line.ts.or(session.modified));
            Some((
                self.compare(commit, session).filter(|_| in_period)?,
                Reverse(at),
            ))
        });
        let (matched, Reverse(at)) = matches.min()?;
        let commit = &commits[at];
        let index = commit.line.index;
        // An amendment holds the work of the commit that it replaces.
        let first = commits[..=at].iter().rposition(|commit| !commit.amends);
        let previous = commits[..first.unwrap_or(0)].last();
        let behind = Behind::work(facts, previous.map(|it| it.line.index), index);
        let checks = judge(&Claim::at_command(facts, index, commit.position), facts);
        let deed = Deed::Commit {
            commit: commit.id.map(Into::into),
            subject: commit.subject.map(Into::into),
            amends: commit.amends,
        };
        Some(Row::new(session, index, matched, deed, &behind, &checks))
    }

    fn among_requests(&self, deeds: &Deeds, period: Period) -> Option<Row> {
        let (known, facts) = (self.known.as_ref()?, deeds.facts);
        let number = known.pull_request()?;
        let (line, position, request) = deeds.opened.iter().find(|(line, position, request)| {
            request.number == Some(number)
                && line.ts < Some(known.revision.committed.plus(SLACK))
                && period.holds(line.ts.or(facts.session.modified))
                && known.holds(&line.folder(*position), facts.session)
        })?;
        let behind = Behind::work(facts, None, line.index);
        let checks = judge(&Claim::at_command(facts, line.index, *position), facts);
        let deed = Deed::Opened {
            pull_request: request.clone(),
        };
        let matched = Match::PullRequest;
        Some(Row::new(
            facts.session,
            line.index,
            matched,
            deed,
            &behind,
            &checks,
        ))
    }

    fn compare(&self, commit: &Commit, session: &Session) -> Option<Match> {
        let is_same = |id: &str| id.starts_with(&self.id) || self.id.starts_with(id);
        if commit.id.is_some_and(is_same) {
            return Some(Match::Id);
        }
        let known = self.known.as_ref()?;
        let squashed = || known.lists(commit).then_some(Match::Squash);
        let matched = known.resemblance(commit).or_else(squashed)?;
        let folder = commit.line.folder(commit.position);
        // A worktree or a clone that is gone leaves no sign of its repository.
        let is_likely =
            || !folder.exists() && matched == Match::SubjectAndTime && known.is_distinctive();
        (known.holds(&folder, session) || is_likely()).then_some(matched)
    }
}

impl Known {
    fn holds(&self, folder: &Path, session: &Session) -> bool {
        let home = session.context.cwd.as_deref().map(Path::new);
        let tree = home.filter(|home| folder.starts_with(home));
        let place = RepositoryPath::recorded(folder, tree, session);
        place.is_some_and(|place| place.repository == self.repository)
    }

    /// The number that a forge puts in the message when it merges a pull request.
    pub fn pull_request(&self) -> Option<u64> {
        let Revision {
            subject, message, ..
        } = &self.revision;
        let squashed = subject
            .strip_suffix(')')
            .and_then(|it| it.rsplit_once("(#"));
        let merged = || {
            subject
                .strip_prefix("Merge pull request #")?
                .split(' ')
                .next()
        };
        let requested = || {
            message
                .split_once("\nSee merge request ")?
                .1
                .rsplit('!')
                .next()
        };
        let number = squashed.map(|it| it.1).or_else(merged).or_else(requested);
        number?.trim().parse().ok()
    }

    /// The lines of its body that may be the subjects of squashed commits. One word says too little.
    pub fn listed_subjects(&self) -> impl Iterator<Item = &str> {
        let lines = self.revision.message.lines().skip(1);
        let items = lines.filter_map(|line| {
            let marks = ["* ", "- ", "    "];
            Some(marks.iter().find_map(|it| line.strip_prefix(it))?.trim())
        });
        items.filter(|item| item.contains(' '))
    }

    fn lists(&self, commit: &Commit) -> bool {
        let before = commit.line.ts.map(|ts| self.revision.committed.since(ts));
        before.is_none_or(|before| (-TIGHT_SLACK..LONGEST_BRANCH).contains(&before))
            && self.listed_subjects().any(|it| Some(it) == commit.subject)
    }

    fn resemblance(&self, commit: &Commit) -> Option<Match> {
        let (authored, committed) = (self.revision.authored, self.revision.committed);
        let from = |time| distance(commit.line, time);
        let has_subject = commit.subject.is_some_and(|own| self.has_subject(own));
        let (Some(from_authored), Some(from_committed)) = (from(authored), from(committed)) else {
            return has_subject.then_some(Match::Subject);
        };
        let nearest = from_authored.min(from_committed);
        if !has_subject {
            // With another subject, it is this commit only if that was reworded later.
            let fits = match commit.subject {
                Some(_) => committed != authored && from_authored <= TIGHT_SLACK,
                None if commit.amends => from_committed <= TIGHT_SLACK,
                None => from_authored <= TIGHT_SLACK,
            };
            return fits.then_some(Match::Time);
        }
        let own = if commit.amends {
            nearest
        } else {
            from_authored
        };
        if self.namesakes.iter().any(|other| from(*other) < Some(own)) {
            None
        } else if nearest <= SLACK {
            Some(Match::SubjectAndTime)
        } else {
            // A squash keeps only the subject, and cannot come before the work.
            (commit.line.ts < Some(committed)).then_some(Match::Subject)
        }
    }

    /// A forge that squashes a pull request adds its number.
    fn has_subject(&self, recorded: &str) -> bool {
        let rest = self.revision.subject.strip_prefix(recorded);
        recorded == self.revision.first_line()
            || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(" (#"))
    }

    fn is_distinctive(&self) -> bool {
        self.revision.subject.split_whitespace().count() >= DISTINCTIVE_WORDS
    }
}

/// How far a time is from a call, in milliseconds. A host may date a call by its start or its end.
fn distance(line: &CommandLine, time: Time) -> Option<i64> {
    let length = i64::try_from(line.call.duration_ms.unwrap_or(0)).ok()?;
    Some((time.since(line.ts?).abs() - length).max(0))
}
