//! Finding a commit among those that a session made.
//!
//! A quiet commit prints no id, and a rebase or an amendment changes it. The subject and the
//! author's time outlive both.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::place::{RepositoryPath, resolved};
use super::{Deed, Match, Row};
use crate::analysis::judge::{Claim, judge};
use crate::analysis::requests::Behind;
use crate::config::App;
use crate::facts::Facts;
use crate::facts::command_lines::{self, CommandLine};
use crate::facts::commits::{self, Commit};
use crate::features::fingerprint;
use crate::model::{Event, Fingerprint};
use crate::timeline::Session;
use crate::util::git::Checkout;
use crate::util::git_history::Revision;
use crate::util::time::{MINUTE, Period, Time};

/// How far a commit's time may be from a call that has its subject. A call's length is not always
/// recorded, and it may have waited for a permission or a hook.
const SLACK: i64 = 10 * MINUTE;
/// The slack where the time is all that there is to go by. Git counts whole seconds.
const TIGHT_SLACK: i64 = 2000;
/// Two projects are unlikely to use a subject of this many words at the same time.
const DISTINCTIVE_WORDS: usize = 5;

pub struct WantedCommit {
    /// Whole, or as much as was typed.
    pub id: String,
    /// `None` if its repository is not here.
    pub known: Option<Box<Known>>,
}

pub struct Known {
    pub revision: Revision,
    repository: PathBuf,
    /// When other commits with its subject were authored.
    namesakes: Vec<Time>,
    files: Fingerprint,
}

impl WantedCommit {
    pub(super) fn by_id(id: &str) -> Self {
        Self {
            id: id.to_ascii_lowercase(),
            known: None,
        }
    }

    pub(super) fn named(checkout: &Checkout, name: &str, app: &App) -> Option<Self> {
        let policy = &app.settings.policy;
        let mut revision = checkout.revision(name)?;
        let namesakes = checkout.namesakes(&revision);
        // Recorded subjects are masked.
        revision.subject = policy.mask(&revision.subject);
        revision.first_line = policy.mask(&revision.first_line);
        Some(Self {
            id: revision.id.clone(),
            known: Some(Box::new(Known {
                files: fingerprint::of_commit(app, &checkout.root, &revision.id),
                revision,
                repository: resolved(&checkout.repository()),
                namesakes,
            })),
        })
    }

    pub(super) fn find_in(&self, session: &Session, app: &App, period: Period) -> Option<Row> {
        let facts = Facts::of(session, &app.settings);
        let lines = command_lines::of(&facts);
        let commits = commits::of(&lines);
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
        let behind = Behind::work(&facts, previous.map(|it| it.line.index), index);
        let folder = commit.line.folder(commit.position);
        let files = (self.known.as_ref()).and_then(|known| known.files_in(session, &folder));
        let mut claim = Claim::at_command(&facts, index, commit.position);
        if let Some(files) = &files {
            claim.files = [Some(files), None];
        }
        let checks = judge(&claim, &facts);
        let deed = Deed::Commit {
            commit: commit.id.map(Into::into),
            subject: commit.subject.map(Into::into),
            amends: commit.amends,
        };
        Some(Row::new(session, index, matched, deed, &behind, &checks))
    }

    fn compare(&self, commit: &Commit, session: &Session) -> Option<Match> {
        let is_same = |id: &str| id.starts_with(&self.id) || self.id.starts_with(id);
        if commit.id.is_some_and(is_same) {
            return Some(Match::Id);
        }
        let known = self.known.as_ref()?;
        let matched = known.resemblance(commit)?;
        let folder = commit.line.folder(commit.position);
        let home = session.context.cwd.as_deref().map(Path::new);
        let tree = home.filter(|home| folder.starts_with(home));
        let is_ours = match RepositoryPath::recorded(&folder, tree, session) {
            Some(place) if place.repository == known.repository => true,
            // A worktree or a clone that is gone leaves no sign of its repository.
            _ => !folder.exists() && matched == Match::SubjectAndTime && known.is_distinctive(),
        };
        is_ours.then_some(matched)
    }
}

impl Known {
    /// The commit's files, as a look at the session's tree around `folder`, which may be another
    /// worktree or gone. `None` if the session took no fingerprint there by the same rules.
    fn files_in(&self, session: &Session, folder: &Path) -> Option<Fingerprint> {
        let looks = session.events.iter().flat_map(Event::fingerprints);
        let around = looks
            .filter(|look| folder.starts_with(&look.root) && look.is_comparable_with(&self.files));
        Some(Fingerprint {
            root: around.max_by_key(|look| look.root.len())?.root.clone(),
            ..self.files.clone()
        })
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
        recorded == self.revision.first_line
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
