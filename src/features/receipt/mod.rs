//! A receipt for a branch: what ran on exactly its commits, and the sessions behind them.

mod markdown;
mod sign;

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::tested::{Checks, Found, FoundRun, Wanted};
use super::trace::{self, Row, WantedCommit};
use crate::analysis::cost::Dollars;
use crate::analysis::judge::{State, lone};
use crate::config::App;
use crate::facts::Facts;
use crate::model::{ClaimKind, HostId};
use crate::timeline::filter::Filter;
use crate::timeline::{Session, SessionFiles, catalog};
use crate::util::git::Checkout;
use crate::util::jsonl::ReadProblems;
use crate::util::text;
use crate::util::time::{Period, Time};
pub use markdown::markdown;
use sign::Signs;

#[derive(Serialize)]
pub struct Receipt {
    pub range: String,
    /// Oldest first.
    pub commits: Vec<Commit>,
    /// `None` if nothing is uncommitted.
    pub working_tree: Option<Checks>,
    /// Those that made a commit or ran a deciding check, oldest first.
    pub sessions: Vec<Contributor>,
    #[serde(flatten)]
    pub cost: Dollars,
    pub warnings: Vec<Warning>,
}

#[derive(Serialize)]
pub struct Commit {
    pub commit: String,
    pub subject: String,
    pub checks: Checks,
}

#[derive(Serialize)]
pub struct Contributor {
    pub session_id: String,
    /// `None` for checks that were run outside any session.
    pub host: Option<HostId>,
    pub title: Option<String>,
    pub started: Option<Time>,
    /// The ids of the range's commits that it made.
    pub commits: Vec<String>,
    /// Of the whole session, which may have done other work too.
    #[serde(flatten)]
    pub cost: Dollars,
}

/// A check that went from failing to passing in a way that a reviewer should look at.
#[derive(Serialize)]
pub struct Warning {
    pub session_id: String,
    pub n: usize,
    pub text: String,
}

/// What one session has for the receipt.
struct Extract {
    session: Contributor,
    runs: Vec<FoundRun>,
    made: Vec<(usize, Row)>,
    warnings: Vec<Warning>,
}

impl Receipt {
    pub fn of(app: &App, range: Option<&str>) -> Result<(Self, ReadProblems)> {
        let here = std::env::current_dir().context("cannot tell the current folder")?;
        let checkout = Checkout::find(&here)
            .context("this folder is in no git repository; run this in the one with the commits")?;
        ensure!(
            !app.settings
                .policy
                .exclusions()
                .covers(&here.to_string_lossy()),
            "`exclude` in your settings leaves this folder unrecorded"
        );
        ensure!(
            checkout.head().commit.is_some(),
            "this repository has no commits yet; a receipt is for commits"
        );
        let since_default = || Some(format!("{}..HEAD", checkout.default_branch()?));
        let range = (range.map(String::from).or_else(since_default)).unwrap_or("HEAD".into());
        let revisions = checkout.range(&range)?;
        let (wanted, commits) = rayon::join(
            || Wanted::new(app, &checkout, &revisions),
            || WantedCommit::all(&checkout, &revisions, app),
        );
        let wanted = wanted?;

        let mut found = Found::default();
        let mut extracts = Vec::new();
        let problems = scan(app, &wanted, &commits, |mut extract| {
            let runs = std::mem::take(&mut extract.runs);
            if !runs.is_empty() || !extract.made.is_empty() {
                extracts.push(extract);
            }
            runs.into_iter().for_each(|run| found.add(run, &wanted));
        })?;
        let (states, working_tree) = found.states(&wanted, &app.settings);
        let rows = revisions.into_iter().zip(states);
        let rows = rows.map(|(revision, checks)| Commit {
            commit: revision.id,
            subject: app.settings.policy.mask(&revision.subject),
            checks,
        });
        let mut receipt = Self {
            range,
            commits: rows.collect(),
            working_tree,
            sessions: Vec::new(),
            cost: Dollars::default(),
            warnings: Vec::new(),
        };
        receipt.add_contributors(extracts);
        Ok((receipt, problems))
    }

    fn add_contributors(&mut self, mut extracts: Vec<Extract>) {
        let parts = extracts.iter_mut().flat_map(|it| it.made.drain(..));
        let mut made: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for (commit, rows) in self
            .commits
            .iter()
            .zip(trace::likeliest(parts, self.commits.len()))
        {
            for row in rows {
                let ids = made.entry(row.session_id).or_default();
                ids.push(commit.commit.clone());
            }
        }
        let checks = self.commits.iter().map(|it| &it.checks);
        let checks = checks.chain(&self.working_tree).flat_map(Checks::all);
        let deciding: HashSet<_> = checks.filter_map(|it| it.1.session_id.as_ref()).collect();
        extracts.sort_by_key(|extract| extract.session.started);
        for mut extract in extracts {
            let session = &mut extract.session;
            session.commits = made.remove(&session.session_id).unwrap_or_default();
            if !session.commits.is_empty() || deciding.contains(&session.session_id) {
                self.cost.add(&session.cost);
                self.sessions.push(extract.session);
                self.warnings.extend(extract.warnings);
            }
        }
    }

    /// Fails unless each kind passed on the last commit.
    pub fn require(&self, kinds: &[ClaimKind]) -> Result<()> {
        let Some(last) = self.commits.last() else {
            ensure!(kinds.is_empty(), "{}", self.nothing_in_range());
            return Ok(());
        };
        let all = last.checks.all().into_iter();
        let lacking = all.filter(|(kind, it)| kinds.contains(kind) && it.state != State::Passed);
        let lacking = Vec::from_iter(lacking.map(|(kind, it)| format!("{kind}: {}", it.reason)));
        let id = text::head(&last.commit, 7);
        ensure!(
            lacking.is_empty(),
            "{id} lacks a pass\n  {}",
            lacking.join("\n  ")
        );
        Ok(())
    }

    pub fn nothing_in_range(&self) -> String {
        let range = text::line(&self.range, 200);
        format!("there are no commits in {range}; name one, as in `sesslog receipt HEAD`")
    }
}

fn scan(
    app: &App,
    wanted: &Wanted,
    commits: &[WantedCommit],
    mut consume: impl FnMut(Extract),
) -> Result<ReadProblems> {
    let signs = Signs::of(commits);
    // A log has all that is needed to tell. Without one there is no fingerprint, only commits.
    let is_worth_reading = |files: &SessionFiles| match &files.log {
        Some(_) => files.any_logged(|line| wanted.is_named_on(line) || signs.are_on(line)),
        None => {
            signs.may_be_from(files.modified())
                && files.any_raw(&app.paths, &mut |line| signs.are_on(line))
        }
    };
    let filter = Filter {
        with_loose_runs: true,
        ..Filter::default()
    };
    let mut losses = ReadProblems::default();
    let extract = |session: Session| {
        let facts = Facts::of(&session, &app.settings);
        (
            Extract::of(&facts, wanted, commits),
            session.problems.clone(),
        )
    };
    catalog::scan_some(
        app,
        &filter,
        is_worth_reading,
        extract,
        |(extract, lost)| {
            if !extract.runs.is_empty() {
                losses.add(&lost);
            }
            consume(extract);
            Ok(())
        },
    )?;
    Ok(losses)
}

impl Extract {
    fn of(facts: &Facts, wanted: &Wanted, commits: &[WantedCommit]) -> Self {
        let session = facts.session;
        let runs = wanted.runs_in(facts);
        let mut failures = HashSet::new();
        let warnings = runs.iter().filter_map(|(run, _)| {
            let (failure, how) = lone::doubtful_mending(run, facts)?;
            let name = text::code(&run.seen_before(usize::MAX).check.name, 80);
            failures.insert(failure).then(|| Warning {
                session_id: session.id.clone(),
                n: run.index + 1,
                text: format!("{name} went green {how}"),
            })
        });
        Self {
            warnings: warnings.collect(),
            runs: runs.into_iter().map(|(_, found)| found).collect(),
            made: trace::parts_in(facts, commits, Period::default()),
            session: Contributor {
                session_id: session.id.clone(),
                host: session.context.host.clone(),
                title: session.title(),
                started: session.started(),
                commits: Vec::new(),
                cost: Dollars::of(&session.usage, &session.prices),
            },
        }
    }
}
