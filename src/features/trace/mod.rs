//! Which sessions made a commit or edited a file, at whose request, and with what checks.

mod commit;
mod file;
mod place;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::analysis::judge::{Evidence, Verdict};
use crate::analysis::requests::Behind;
use crate::config::App;
use crate::model::{HostId, Origin};
use crate::timeline::filter::Filter;
use crate::timeline::{Session, catalog};
use crate::util::git::Checkout;
use crate::util::git_history::is_id;
use crate::util::jsonl::ReadProblems;
use crate::util::time::Time;
use crate::util::{string_enum, text};
pub use commit::WantedCommit;
pub use file::WantedFile;

const REQUEST_CHARACTERS: usize = 600;

string_enum! {
    /// How a session was matched, the surest first.
    pub enum Match { Id, SubjectAndTime, Time, Subject, Path, Worktree, PathEnding }
}

pub enum Target {
    Commit(WantedCommit),
    File(WantedFile),
}

/// One session's part in it.
#[derive(Serialize)]
pub struct Row {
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
}

impl Target {
    /// A file that is there, else a commit, else a file that is gone.
    pub fn new(app: &App, typed: &str) -> Result<Self> {
        ensure!(!typed.is_empty(), "name a commit, such as HEAD, or a file");
        let here = std::env::current_dir().context("cannot tell the current folder")?;
        let path = Path::new(typed);
        if !path.is_file() {
            let checkout = Checkout::find(&here);
            if let Some(commit) = checkout.and_then(|it| WantedCommit::named(&it, typed, app)) {
                return Ok(Self::Commit(commit));
            }
            if is_id(typed) {
                return Ok(Self::Commit(WantedCommit::by_id(typed)));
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
}

fn is_revision_syntax(typed: &str) -> bool {
    let base = typed.trim_end_matches(|c: char| c.is_ascii_digit());
    typed == "HEAD" || base.ends_with(['~', '^']) || typed.contains("@{")
}

/// The likeliest first.
pub fn trace(app: &App, filter: &Filter, target: &Target) -> Result<(Vec<Row>, ReadProblems)> {
    let (rows, problems) = catalog::collect(app, filter, |session| match target {
        Target::Commit(commit) => commit.find_in(&session, app, filter.period),
        Target::File(file) => file.find_in(&session, app, filter.period),
    })?;
    let mut rows: Vec<_> = rows.into_iter().flatten().collect();
    rows.sort_by_key(|row| (row.matched, Reverse(row.ts), row.is_subagent));
    // A subagent with a file of its own is read both alone and with its parent.
    let mut seen = HashSet::new();
    rows.retain(|row| row.origin.iter().all(|at| seen.insert(at.to_string())));
    if rows.iter().any(Row::surely_wrote_the_commit) {
        rows.retain(|row| row.matched <= Match::SubjectAndTime);
    }
    Ok((rows, problems))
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
