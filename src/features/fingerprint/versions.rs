//! The fingerprints of many commits and of the working tree, and how their files differ.
//!
//! One commit is listed whole. The others are known by what differs from one to the next, so a
//! long range costs little more than one commit.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::look::{self, Look};
use crate::config::App;
use crate::model::Fingerprint;
use crate::store::sketch::Sketch;
use crate::util::digest;
use crate::util::git_contents::{Commits, KnownIds};

/// Only commands ask for these.
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Each file's value. It is 0 for one that is missing.
type Values = BTreeMap<String, u64>;

pub struct Versions {
    base: Values,
    sketch: Sketch,
    /// It has the rules by which the hashes are made.
    blank: Fingerprint,
    /// By id. One whose files git cannot list is left out.
    pub commits: HashMap<String, Version>,
}

pub struct Version {
    pub hash: String,
    changes: Values,
    /// Any of these may be a check's output, which its fingerprint left out.
    untracked: Values,
}

/// How a file that a check ran with compares with a version's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difference {
    OnlyInRun,
    Changed,
    OnlyInVersion,
}

impl Versions {
    pub fn of_commits(app: &App, root: &Path, ids: &[&str]) -> Result<Self> {
        let commits = Commits::open(root, Instant::now() + TIME_LIMIT)?;
        let base_id = ids.first().context("there is no commit")?;
        let base = Look::at_listing(app, root, commits.list(base_id)?);
        let mut versions = Self {
            sketch: base.sketch(),
            base: values(&base),
            blank: look::blank(app, root),
            commits: HashMap::new(),
        };
        // How the commit before differs from the base, if that is known.
        let mut previous = Some(Values::new());
        for (id, step) in ids.iter().zip(commits.changes(ids)?) {
            let of = |listing| values(&Look::at_listing(app, root, listing));
            let stepped = previous.zip(step).map(|(mut changes, step)| {
                changes.extend(of(step));
                changes
            });
            previous = stepped.or_else(|| Some(versions.changes_in(of(commits.list(id).ok()?))));
            if let Some(changes) = previous.clone() {
                let version = versions.version(changes, Values::new());
                versions.commits.insert((*id).into(), version);
            }
        }
        Ok(versions)
    }

    pub fn of_working_tree(&self, app: &App, root: &Path) -> Result<Version> {
        let look = Look::within(TIME_LIMIT, app, root, &mut KnownIds::default())?;
        let untracked = look.files.iter().filter(|it| !it.file.is_tracked);
        let untracked = untracked.map(|it| (it.file.path.clone(), it.value));
        Ok(self.version(self.changes_in(values(&look)), untracked.collect()))
    }

    /// Whether a check's fingerprint is of just these files.
    pub fn fits(&self, version: &Version, files: &Fingerprint) -> bool {
        let without_outputs = || {
            let mut sketch = self.sketch_with(&version.changes);
            for (path, value) in version.untracked.iter().filter(|it| !files.covers(it.0)) {
                sketch.add(digest::number(path), value.wrapping_neg());
            }
            sketch.hash() == files.hash
        };
        let may_have_outputs = !version.untracked.is_empty() && files.uncovered.is_some();
        self.blank.is_comparable_with(files)
            && (version.hash == files.hash || may_have_outputs && without_outputs())
    }

    /// `None` unless all that differs is known.
    pub fn differences<'a>(
        &'a self,
        version: &'a Version,
        files: &'a Fingerprint,
    ) -> Option<Vec<(Difference, &'a str)>> {
        let head = self.commits.get(files.head.as_ref()?)?;
        let uncommitted = files.uncommitted.as_ref()?;
        let id_in = |version: &Version, path: &str| {
            let value = version.changes.get(path).or(self.base.get(path));
            look::short_id(*value?)
        };
        let compare = |path: &'a String| {
            let of_run = (uncommitted.get(path).cloned()).unwrap_or_else(|| id_in(head, path));
            let difference = match (of_run, id_in(version, path)) {
                (a, b) if a == b => return None,
                (_, None) => Difference::OnlyInRun,
                (None, _) => Difference::OnlyInVersion,
                _ => Difference::Changed,
            };
            Some((difference, path.as_str()))
        };
        let paths = (uncommitted.keys().chain(head.changes.keys())).chain(version.changes.keys());
        let mut all = Vec::from_iter(BTreeSet::from_iter(paths).into_iter().filter_map(compare));
        all.sort();
        (self.blank.is_comparable_with(files) && !all.is_empty()).then_some(all)
    }

    fn changes_in(&self, mut whole: Values) -> Values {
        let gone = self.base.keys().filter(|path| !whole.contains_key(*path));
        let gone = Vec::from_iter(gone.map(|path| (path.clone(), 0)));
        whole.retain(|path, value| self.base.get(path) != Some(value));
        whole.extend(gone);
        whole
    }

    fn version(&self, changes: Values, untracked: Values) -> Version {
        Version {
            hash: self.sketch_with(&changes).hash(),
            changes,
            untracked,
        }
    }

    fn sketch_with(&self, changes: &Values) -> Sketch {
        let mut sketch = self.sketch.clone();
        for (path, value) in changes {
            let old = self.base.get(path).unwrap_or(&0);
            sketch.add(digest::number(path), value.wrapping_sub(*old));
        }
        sketch
    }
}

fn values(look: &Look) -> Values {
    let files = look.files.iter();
    files.map(|it| (it.file.path.clone(), it.value)).collect()
}
