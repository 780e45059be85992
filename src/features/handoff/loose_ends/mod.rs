//! What would be lost if this machine vanished. It only reads, and asks no remote.

mod touched;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::working_tree;
use crate::config::App;
use crate::model::EventKind;
use crate::privacy::Policy;
use crate::shell::path;
use crate::timeline::Session;
use crate::util::git::Checkout;
use crate::util::git_local::Commit;
use crate::util::{os, real_path, string_enum, text};
use touched::Touched;

const MOST_NAMED_PLACES: usize = 5;

string_enum! {
    pub enum Verdict {
        Clean,
        LooseEnds,
        /// Nothing was found, but not everything was seen.
        Unknown,
    }
}

/// The loose ends, with all their texts masked.
#[derive(Serialize)]
pub struct LooseEnds {
    pub session_id: String,
    pub verdict: Verdict,
    pub repositories: Vec<Repository>,
    /// Files that the session wrote in no repository.
    pub outside_git: Vec<String>,
    pub not_seen: Vec<String>,
}

/// One working tree. What worktrees share is listed under the first of them.
#[derive(Serialize)]
pub struct Repository {
    pub path: String,
    pub branch: Option<String>,
    pub remotes: Vec<String>,
    pub dirty: Vec<String>,
    pub stashes: Vec<String>,
    pub unpushed: Vec<Commit>,
    /// Files that the session wrote and git ignores.
    pub ignored: Vec<String>,
    /// False if a part of it could not be examined.
    pub complete: bool,
}

impl Repository {
    pub fn count(&self) -> usize {
        self.dirty.len() + self.stashes.len() + self.unpushed.len() + self.ignored.len()
    }
}

impl LooseEnds {
    pub fn of(app: &App, session: &Session) -> Self {
        let policy = &app.settings.policy;
        let touched = Touched::by(app, session);
        let places = Places::of(&touched, session, policy);
        let mut inspector = Inspector {
            policy,
            not_seen: gaps_in_record(session, &touched, policy),
            listed: HashSet::new(),
        };
        let trees = places.trees.values();
        let repositories = trees
            .map(|(checkout, written)| inspector.inspect(checkout, written))
            .collect();
        let not_seen = [inspector.not_seen, places.not_seen].concat();
        let mut ends = Self {
            session_id: session.id.clone(),
            verdict: Verdict::Clean,
            repositories,
            outside_git: places.outside.iter().map(|f| shown(f, policy)).collect(),
            not_seen: not_seen.iter().map(|line| policy.mask(line)).collect(),
        };
        if ends.count() > 0 {
            ends.verdict = Verdict::LooseEnds;
        } else if !ends.not_seen.is_empty() {
            ends.verdict = Verdict::Unknown;
        }
        ends
    }

    pub fn count(&self) -> usize {
        self.outside_git.len()
            + self
                .repositories
                .iter()
                .map(Repository::count)
                .sum::<usize>()
    }
}

/// What a session touched, as it is on the disk today.
#[derive(Default)]
struct Places {
    /// Each working tree by its top, with the files that the session wrote there.
    trees: BTreeMap<PathBuf, (Checkout, BTreeSet<PathBuf>)>,
    outside: BTreeSet<PathBuf>,
    not_seen: Vec<String>,
}

impl Places {
    fn of(touched: &Touched, session: &Session, policy: &Policy) -> Self {
        let mut places = Self::default();
        let mut bare_homes = Vec::new();
        for home in &touched.homes {
            let is_first = session.context.cwd.as_deref().map(Path::new) == Some(home);
            if places.tree_around(home).is_some() || is_scratch(home) && !is_first {
                continue;
            }
            // One line is enough for a folder and all that is below it.
            if !bare_homes.iter().any(|above| home.starts_with(above)) {
                let why = if home.is_dir() {
                    "is in no git repository, so only the files that the record names are known"
                } else {
                    "is not on this machine"
                };
                places.not_seen.push(format!("{} {why}", home.display()));
                bare_homes.push(home);
            }
        }
        // A worktree that was removed leaves its branches in the repository.
        let repository = working_tree::repository(session, policy).map(PathBuf::from);
        let gone = touched.homes.iter().any(|home| !home.exists());
        for folder in touched
            .visited
            .iter()
            .chain(repository.iter().filter(|_| gone))
        {
            places.tree_around(folder);
        }
        for file in &touched.written {
            let is_there = file.exists() && !os::is_stand_in(file);
            let is_work = !is_scratch(file) || bare_homes.iter().any(|h| file.starts_with(h));
            match places.tree_around(file) {
                Some(written) => {
                    written.extend(is_there.then(|| real_path::as_far_as_it_exists(file)))
                }
                None if is_there && is_work => places.outside.extend([file.clone()]),
                None => {}
            }
        }
        places
    }

    /// Notes the working tree that holds a path, and returns its written files.
    fn tree_around(&mut self, path: &Path) -> Option<&mut BTreeSet<PathBuf>> {
        let checkout = Checkout::find(&real_path::as_far_as_it_exists(path))?;
        let entry = self.trees.entry(checkout.root.clone());
        Some(&mut entry.or_insert((checkout, BTreeSet::new())).1)
    }
}

struct Inspector<'a> {
    policy: &'a Policy,
    not_seen: Vec<String>,
    /// The stashes and commits that were listed, each with its repository.
    listed: HashSet<(PathBuf, String)>,
}

impl Inspector<'_> {
    fn inspect(&mut self, checkout: &Checkout, written: &BTreeSet<PathBuf>) -> Repository {
        let (policy, root) = (self.policy, &checkout.root);
        let gaps_before = self.not_seen.len();
        let dirty = working_tree::uncommitted(checkout, policy);
        let dirty = self.known(dirty, "uncommitted files", root);
        let mut stashes = self.known(checkout.stashes(), "stashes", root);
        let mut unpushed = self.known(checkout.unpushed(), "unpushed commits", root);
        let remotes = self.known(checkout.remotes(), "remotes", root);
        let ignored = self.known(checkout.ignored(), "ignored files", root);
        if has_excluded_changes(checkout, policy) {
            let root = root.display();
            let gap = format!("{root} has uncommitted files that the settings exclude");
            self.not_seen.push(gap);
        }

        let repository = checkout.repository();
        let mut is_new = |name: &String| self.listed.insert((repository.clone(), name.clone()));
        stashes.retain(&mut is_new);
        unpushed.retain(|commit| is_new(&commit.id));
        for commit in &mut unpushed {
            commit.branch = policy.mask(&commit.branch);
            commit.subject = policy.mask(&commit.subject);
        }
        let written = written
            .iter()
            .filter_map(|file| file.strip_prefix(root).ok());
        Repository {
            path: shown(root, policy),
            branch: checkout.head().branch.map(|branch| policy.mask(&branch)),
            remotes: remotes.iter().map(|remote| policy.mask(remote)).collect(),
            dirty: dirty.keys().map(|file| policy.mask(file)).collect(),
            stashes: stashes.iter().map(|stash| policy.mask(stash)).collect(),
            unpushed,
            ignored: written
                .filter(|file| file.ancestors().any(|path| ignored.contains(path)))
                .map(|file| shown(file, policy))
                .collect(),
            complete: self.not_seen.len() == gaps_before,
        }
    }

    fn known<T: Default>(&mut self, answer: Option<T>, what: &str, root: &Path) -> T {
        answer.unwrap_or_else(|| {
            let gap = format!("git could not list the {what} of {}", root.display());
            self.not_seen.push(gap);
            T::default()
        })
    }
}

fn has_excluded_changes(checkout: &Checkout, policy: &Policy) -> bool {
    let exclusions = policy.exclusions();
    let is_excluded = |file: &String| exclusions.covers_from(file, checkout.root.to_str());
    !exclusions.is_empty() && checkout.dirty_files().iter().flatten().any(is_excluded)
}

/// Why the record may not name every place that the session touched.
fn gaps_in_record(session: &Session, touched: &Touched, policy: &Policy) -> Vec<String> {
    let mut gaps = Vec::new();
    if session.context.cwd.is_none() {
        gaps.push("the record does not say where the session worked".into());
    }
    if session.transcript.is_none() && policy.withholds_content() {
        gaps.push("the record holds no paths or commands, because of `metadata_only`".into());
    }
    let mut events = session.events.iter();
    if session.problems.lost_data() || events.any(|e| matches!(e.kind, EventKind::Lost { .. })) {
        gaps.push("a part of the record is lost, and may name other places".into());
    }
    if !touched.unresolved.is_empty() {
        let named = touched.unresolved.iter().take(MOST_NAMED_PLACES);
        let named: Vec<_> = named.map(|place| text::code(place, 100)).collect();
        gaps.push(format!(
            "it wrote in {} that the record does not spell out, such as {}",
            text::count(touched.unresolved.len(), "place"),
            named.join(", ")
        ));
    }
    gaps
}

fn is_scratch(path: &Path) -> bool {
    path::is_scratch(&path.to_string_lossy())
}

fn shown(path: &Path, policy: &Policy) -> String {
    policy.mask(&path.to_string_lossy())
}
