//! Which sessions made a commit or edited a file, at whose request, and with what checks.

mod commit;
mod file;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::tested;
use crate::analysis::judge::{Evidence, State, Verdict};
use crate::analysis::requests::Behind;
use crate::config::App;
use crate::facts::Facts;
use crate::facts::commits::PullRequest;
use crate::model::{HostId, Origin};
use crate::timeline::filter::Filter;
use crate::timeline::{Session, catalog};
use crate::util::git::Checkout;
use crate::util::git_history::is_id;
use crate::util::jsonl::ReadProblems;
use crate::util::time::Time;
use crate::util::{string_enum, text};
pub use commit::{LONGEST_BRANCH, WantedCommit, parts_in};
pub use file::WantedFile;

const REQUEST_CHARACTERS: usize = 600;

string_enum! {
    /// How a session was matched, the surest first.
    pub enum Match { Id, SubjectAndTime, Time, PullRequest, Squash, Subject, Path, Worktree, Renamed, PathEnding }
}

pub enum Target {
    /// Oldest first, with the state of each whose repository is here.
    Commits(Vec<WantedCommit>, Vec<tested::Checks>),
    File(WantedFile),
}

/// One session's part in it.
#[derive(Serialize)]
pub struct Row {
    /// The whole id of the commit that was traced, where git knows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traced: Option<String>,
    pub session_id: String,
    pub host: Option<HostId>,
    pub title: Option<String>,
    pub repository: Option<String>,
    pub branch: Option<String>,
    #[serde(rename = "match")]
    pub matched: Match,
    /// The number of the event that made the commit, or the last edit.
    pub n: usize,
    pub ts: Option<Time>,
    pub agent_id: Option<String>,
    pub origin: Option<Origin>,
    #[serde(flatten)]
    pub deed: Deed,
    pub request: Option<String>,
    pub follow_up: Option<String>,
    pub checks: Checks,
    #[serde(skip)]
    is_subagent: bool,
}

/// What was done, as the session's record has it.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Deed {
    Commit {
        commit: Option<String>,
        subject: Option<String>,
        amends: bool,
    },
    Opened {
        pull_request: PullRequest,
    },
    Edit {
        path: String,
        edits: usize,
        removed: bool,
    },
}

#[derive(Serialize)]
pub struct Checks {
    pub verdict: Verdict,
    pub reason: String,
    /// For a commit, as its receipt has them.
    #[serde(flatten)]
    pub kinds: Option<tested::Checks>,
}

impl Checks {
    /// A session's own word stands only where no fingerprint says anything, and never for a pass.
    fn of_commit(&mut self, kinds: Option<&tested::Checks>) {
        self.kinds = kinds.cloned();
        let all = kinds.into_iter().flat_map(tested::Checks::all);
        let notable = Vec::from_iter(all.map(|(_, it)| it).filter(|it| it.is_notable()));
        let failed = notable.iter().find(|it| it.state == State::Failed);
        if let Some(deciding) = failed.or(notable.first()) {
            self.reason.clone_from(&deciding.fact);
            self.verdict = match deciding.state {
                State::Passed => Verdict::Verified,
                State::Failed => Verdict::Contradicted,
                State::NotRun => Verdict::Stale,
                State::Partial | State::Unknown => Verdict::Unverified,
            };
        } else if self.verdict == Verdict::Verified {
            self.verdict = Verdict::Unverified;
            self.reason += ", but no fingerprint shows that those were the commit's files";
        }
    }
}

impl Target {
    /// A file that is there, else a commit, else a file that is gone.
    pub fn new(app: &App, typed: &str) -> Result<Self> {
        ensure!(!typed.is_empty(), "name a commit, such as HEAD, or a file");
        let here = std::env::current_dir().context("cannot tell the current folder")?;
        let path = Path::new(typed);
        if !path.is_file() {
            // `../cart.py` is a file that is gone.
            let is_range = typed.contains("..") && !typed.contains("../") && !path.exists();
            if let Some(checkout) = Checkout::find(&here)
                && (is_range || checkout.revision(typed).is_some())
            {
                return Self::of_range(app, &checkout, typed);
            }
            ensure!(
                !is_range,
                "this folder is in no git repository; run this in the range's own"
            );
            if is_id(typed) {
                return Ok(Self::Commits(vec![WantedCommit::by_id(typed)], Vec::new()));
            }
        }
        let shown = text::line(typed, 200);
        ensure!(
            !path.is_dir(),
            "{shown:?} is a folder; name a file in it, or use `sesslog list --project`"
        );
        ensure!(
            path.exists() || !is_revision_syntax(typed),
            "git knows no commit {shown:?} here; run this in its repository, or give its id"
        );
        Ok(Self::File(WantedFile::new(app, &here, typed)))
    }

    fn of_range(app: &App, checkout: &Checkout, range: &str) -> Result<Self> {
        let revisions = checkout.range(range)?;
        ensure!(
            !revisions.is_empty(),
            "there are no commits in {}",
            text::line(range, 200)
        );
        let wanted = tested::Wanted::new(app, checkout, &revisions)?;
        let (states, _) = wanted.scan(app)?.states(&wanted, &app.settings);
        Ok(Self::Commits(
            WantedCommit::all(checkout, &revisions, app),
            states,
        ))
    }
}

fn is_revision_syntax(typed: &str) -> bool {
    let base = typed.trim_end_matches(|c: char| c.is_ascii_digit());
    typed == "HEAD" || base.ends_with(['~', '^']) || typed.contains("@{")
}

/// The rows of each commit, or of the file.
pub fn trace(app: &App, filter: &Filter, target: &Target) -> Result<(Vec<Vec<Row>>, ReadProblems)> {
    let (parts, problems) = catalog::collect(app, filter, |session| match target {
        Target::Commits(all, _) => {
            parts_in(&Facts::of(&session, &app.settings), all, filter.period)
        }
        Target::File(file) => Vec::from_iter(
            file.find_in(&session, app, filter.period)
                .map(|row| (0, row)),
        ),
    })?;
    let parts = parts.into_iter().flatten();
    let Target::Commits(commits, states) = target else {
        return Ok((likeliest(parts, 1), problems));
    };
    let parts = parts.map(|(at, mut row)| {
        row.traced = commits[at].known.as_ref().map(|it| it.revision.id.clone());
        row.checks.of_commit(states.get(at));
        (at, row)
    });
    Ok((likeliest(parts, commits.len()), problems))
}

/// Sorts rows to the places of their targets, each with the likeliest first.
pub fn likeliest(parts: impl Iterator<Item = (usize, Row)>, targets: usize) -> Vec<Vec<Row>> {
    let mut all = Vec::from_iter((0..targets).map(|_| Vec::<Row>::new()));
    parts.for_each(|(at, row)| all[at].push(row));
    for rows in &mut all {
        rows.sort_by_key(|row| (row.matched, Reverse(row.ts), row.is_subagent));
        // A subagent with a file of its own is read both alone and with its parent.
        let mut seen = HashSet::new();
        rows.retain(|row| row.origin.iter().all(|at| seen.insert(at.to_string())));
        // A session may have squashed the commits of others.
        if rows.iter().any(Row::surely_wrote_the_commit) {
            rows.retain(|row| !matches!(row.matched, Match::Time | Match::Subject));
        }
    }
    all
}

impl Row {
    fn new(
        session: &Session,
        index: usize,
        matched: Match,
        deed: Deed,
        behind: &Behind,
        checks: &Evidence,
    ) -> Self {
        let event = &session.events[index];
        let quote = |words: &str| text::line(text::head(words, 8000), REQUEST_CHARACTERS);
        let so_far = session.events[..=index].iter().rev();
        let own = so_far.filter(|it| it.is_main() || it.agent_id == event.agent_id);
        let mut contexts = own.filter_map(|it| it.context.as_deref());
        let branch = contexts.find_map(|context| context.branch.clone());
        Self {
            traced: None,
            session_id: session.id.clone(),
            host: session.context.host.clone(),
            title: session.title(),
            repository: session.repository(),
            branch: branch.or(session.context.branch.clone()),
            matched,
            n: index + 1,
            ts: event.ts,
            agent_id: event.agent_id.clone(),
            origin: event.origin.clone(),
            deed,
            request: behind.request.map(quote),
            follow_up: behind.follow_up.map(quote),
            checks: Checks {
                verdict: checks.verdict,
                reason: checks.fact().into(),
                kinds: None,
            },
            is_subagent: session.parent.is_some(),
        }
    }

    /// An amendment leaves open who made the commit in the first place.
    fn surely_wrote_the_commit(&self) -> bool {
        self.matched <= Match::SubjectAndTime
            && matches!(self.deed, Deed::Commit { amends: false, .. })
    }
}
