//! What ran on exactly the files of some commits, in any session, host or worktree.
//!
//! Runs are found by content, so neither a commit's id nor its author matters. `receipt` and
//! `trace` both report this.

mod state;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use memchr::memmem::Finder;

use super::fingerprint::{Version, Versions};
use crate::analysis::judge::lone;
use crate::config::App;
use crate::facts::Facts;
use crate::facts::checks::{CheckRun, LoneRun};
use crate::facts::place::{RepositoryPath, resolved};
use crate::model::Fingerprint;
use crate::shell::checks::CheckResult;
use crate::timeline::filter::Filter;
use crate::timeline::{Session, SessionFiles, catalog};
use crate::util::git::Checkout;
use crate::util::git_history::Revision;
pub use state::{Checks, KindCheck};

/// How many of the latest runs on top of one commit are searched for a near miss.
const MOST_NEAR: usize = 20;

/// The sets of files that are asked about.
pub struct Wanted {
    root: PathBuf,
    home: PathBuf,
    repository: PathBuf,
    versions: Versions,
    /// One for each commit, and then the working tree's if it is wanted.
    targets: Vec<Target>,
    /// The hashes and commits that a fingerprint must name to be of any use.
    names: HashSet<Vec<u8>>,
    /// The commit whose files alone are checked out.
    clean_head: Option<String>,
}

struct Target {
    files: Files,
    /// The commits on top of which a run may have had nearly these files.
    near: Vec<String>,
}

enum Files {
    Commit(String),
    WorkingTree(Version),
}

/// A run in this repository, on files that are wanted or near to them.
#[derive(Clone)]
pub struct FoundRun {
    pub session_id: String,
    /// Its event's number.
    n: usize,
    run: LoneRun,
    files: Fingerprint,
    /// The files stood from its start to its end.
    is_undisturbed: bool,
    /// The line that runs it again.
    line: String,
}

#[derive(Default)]
pub struct Found {
    /// By the place of their target.
    exact: HashMap<usize, Vec<FoundRun>>,
    /// By the place of the target that they started on, and that changed while they ran.
    disturbed: HashMap<usize, Vec<FoundRun>>,
    /// By the commit that was checked out, newest first.
    near: HashMap<String, Vec<FoundRun>>,
}

impl Wanted {
    pub fn new(app: &App, checkout: &Checkout, commits: &[Revision]) -> Result<Self> {
        let head = checkout.head().commit.context("there are no commits yet")?;
        let earlier = checkout.earlier_forms(commits);
        let target = |commit: &Revision| {
            let forms = earlier.iter().filter(|it| it.authored == commit.authored);
            let forms = [commit].into_iter().chain(forms);
            let near = forms.flat_map(|form| form.parents.iter().chain([&form.id]));
            Target {
                files: Files::Commit(commit.id.clone()),
                near: near.cloned().collect(),
            }
        };
        let mut targets = Vec::from_iter(commits.iter().map(target));
        let mut seen = HashSet::new();
        let near = targets.iter().rev().flat_map(|it| it.near.iter().rev());
        let ids = near.chain([&head]).map(String::as_str);
        let ids = Vec::from_iter(ids.filter(|id| seen.insert(*id)));
        let versions = Versions::of_commits(app, &checkout.root, &ids)
            .context("git cannot list the files of those commits")?;
        let mut names: HashSet<Vec<u8>> = ids.into_iter().map(Into::into).collect();

        let is_clean = checkout.dirty_files().is_some_and(|all| all.is_empty());
        // A bare `git status` may fail too, as it does without a working tree.
        if !is_clean && let Ok(files) = versions.of_working_tree(app, &checkout.root) {
            targets.push(Target {
                files: Files::WorkingTree(files),
                near: vec![head.clone()],
            });
        }
        let all = targets.iter().filter_map(|it| it.version(&versions));
        let all = all.chain(versions.commits.values());
        names.extend(all.map(|version| version.hash.clone().into_bytes()));
        Ok(Self {
            root: checkout.root.clone(),
            home: app.paths.home.clone(),
            repository: resolved(&checkout.repository()),
            versions,
            targets,
            names,
            clean_head: is_clean.then_some(head),
        })
    }

    /// Whether an unparsed line of a log has a fingerprint that may be of use.
    pub fn is_named_on(&self, line: &[u8]) -> bool {
        static FIELDS: LazyLock<[Finder; 2]> =
            LazyLock::new(|| [r#""hash":""#, r#""head":""#].map(Finder::new));
        FIELDS.iter().any(|field| {
            let value = field
                .find(line)
                .map(|at| &line[at + field.needle().len()..]);
            let value = value.and_then(|rest| rest.split(|byte| *byte == b'"').next());
            value.is_some_and(|value| self.names.contains(value))
        })
    }

    /// Each of a session's runs that is of use, with what is kept of it.
    pub fn runs_in<'f>(&self, facts: &'f Facts) -> Vec<(&'f CheckRun, FoundRun)> {
        let session = facts.session;
        let is_named = |name: &String| self.names.contains(name.as_bytes());
        let mut trees = HashMap::new();
        let found = |run: &'f CheckRun| {
            let files = run.fingerprint(session)?;
            let is_on_our_commit = files.head.iter().any(is_named);
            // A repository that was moved is known by its commits.
            let is_ours =
                || self.owns(&run.tree, session) || is_on_our_commit && !run.tree.exists();
            let is_wanted = (is_named(&files.hash) || is_on_our_commit)
                && *trees
                    .entry((&run.tree, is_on_our_commit))
                    .or_insert_with(is_ours);
            let mut alone = is_wanted.then(|| run.alone(session))?;
            // Before any cut, which could leave half of a home path.
            let name = &mut alone.seen.check.name;
            *name = String::clone(&facts.settings.policy.share_text(name, &self.home));
            let found = FoundRun {
                session_id: session.id.clone(),
                n: run.index + 1,
                files: files.clone(),
                is_undisturbed: lone::files_of(run, facts).is_some(),
                line: run.command(facts),
                run: alone,
            };
            (!found.run.seen.is_false_start).then_some((run, found))
        };
        facts.checks().runs.iter().filter_map(found).collect()
    }

    fn owns(&self, tree: &Path, session: &Session) -> bool {
        let place = RepositoryPath::recorded(tree, Some(tree), session);
        place.is_some_and(|place| place.repository == self.repository)
    }

    /// Reads every log that may hold such a run.
    pub fn scan(&self, app: &App) -> Result<Found> {
        let filter = Filter {
            logged_only: true,
            with_loose_runs: true,
            ..Filter::default()
        };
        let is_worth_reading = |files: &SessionFiles| files.any_logged(|it| self.is_named_on(it));
        let runs = |session: Session| {
            let facts = Facts::of(&session, &app.settings);
            Vec::from_iter(self.runs_in(&facts).into_iter().map(|(_, found)| found))
        };
        let mut found = Found::default();
        catalog::scan_some(app, &filter, is_worth_reading, runs, |runs| {
            runs.into_iter().for_each(|run| found.add(run, self));
            Ok(())
        })?;
        Ok(found)
    }
}

impl Target {
    fn version<'a>(&'a self, versions: &'a Versions) -> Option<&'a Version> {
        match &self.files {
            Files::Commit(id) => versions.commits.get(id),
            Files::WorkingTree(version) => Some(version),
        }
    }
}

impl Found {
    pub fn add(&mut self, new: FoundRun, wanted: &Wanted) {
        let versions = &wanted.versions;
        for (at, target) in wanted.targets.iter().enumerate() {
            let version = target.version(versions);
            if new.is_undisturbed && version.is_some_and(|it| versions.fits(it, &new.files)) {
                keep_latest(self.exact.entry(at).or_default(), new.clone());
            } else if version.is_some_and(|it| new.changed_from(&it.hash)) {
                keep_latest(self.disturbed.entry(at).or_default(), new.clone());
            }
        }
        if !new.is_undisturbed || new.run.seen.result == CheckResult::Unknown {
            return;
        }
        for (id, version) in &versions.commits {
            let fits = versions.fits(version, &new.files);
            if !fits && new.files.head.as_ref() != Some(id) {
                continue;
            }
            let mut new = new.clone();
            // It might as well have run on top of the commit that its files became.
            if fits {
                new.files.head = Some(id.clone());
                new.files.uncommitted = Some(Default::default());
            }
            let near = self.near.entry(id.clone()).or_default();
            keep_latest(near, new);
            near.truncate(MOST_NEAR);
        }
    }
}

/// Of the runs of one check that ended alike on the same files, the latest says it all.
fn keep_latest(runs: &mut Vec<FoundRun>, new: FoundRun) {
    let is_alike = |old: &FoundRun| {
        let (a, b) = (&old.run.seen, &new.run.seen);
        old.files.hash == new.files.hash
            && (a.result, a.extent(), a.check.purpose) == (b.result, b.extent(), b.check.purpose)
            && (&a.check.name, &a.check.folder) == (&b.check.name, &b.check.folder)
    };
    match runs.iter().position(is_alike) {
        Some(at) if runs[at].order() > new.order() => {}
        Some(at) => runs[at] = new,
        None => runs.push(new),
    }
    runs.sort_by_key(|run| Reverse(run.order()));
}

impl FoundRun {
    fn changed_from(&self, hash: &str) -> bool {
        !self.is_undisturbed
            && self.files.before.as_deref() == Some(hash)
            && self.files.hash != hash
    }

    fn order(&self) -> impl Ord + use<> {
        (self.run.ts, self.n, self.run.seen.check.position)
    }
}
