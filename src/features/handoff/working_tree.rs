//! The state of a git working tree, as a handoff records it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::facts::Facts;
use crate::privacy::Policy;
use crate::privacy::masker::MASK;
use crate::shell::path::normalise;
use crate::timeline::{self, Session};
use crate::util::git::Checkout;
use crate::util::{digest, files, os};

/// The most uncommitted files that a handoff names.
pub const MAX_DIRTY_FILES: usize = 500;
/// What stands in place of the hash of something that cannot be examined.
pub const UNKNOWN: &str = "unknown";

#[derive(Debug, Default, Serialize)]
pub struct WorkingTree {
    pub repository: String,
    #[serde(serialize_with = "os::lossy_option")]
    pub checkout: Option<PathBuf>,
    pub branch: Option<String>,
    pub commit: Option<String>,
    /// Uncommitted files by masked name, with a hash of each. `None` if git could not say.
    pub dirty: Option<BTreeMap<String, String>>,
    /// One hash of the files that `dirty` has no room for, if it is full.
    #[serde(skip)]
    pub dirty_rest: Option<String>,
    #[serde(skip)]
    pub dirty_count: usize,
}

impl WorkingTree {
    /// The tree where the session last worked. A removed worktree still belongs to its repository.
    pub fn of(facts: &Facts) -> Self {
        let (session, policy) = (facts.session, &facts.settings.policy);
        let folders = [session.latest_context().cwd, session.context.cwd.clone()];
        let scratch = facts.scratch();
        let checkout = folders
            .iter()
            .flatten()
            .filter(|folder| !scratch.holds_repository(&normalise(folder)))
            .filter_map(|folder| unmask(folder, policy))
            .filter(|folder| folder.is_dir())
            .find_map(|folder| Checkout::find(&folder));
        match checkout {
            Some(checkout) => Self::at(checkout, policy),
            None => Self {
                repository: repository(session, policy)
                    .or_else(|| session.repository())
                    .unwrap_or_else(current_repository),
                ..Self::default()
            },
        }
    }

    fn at(checkout: Checkout, policy: &Policy) -> Self {
        let head = checkout.head();
        let mut tree = Self {
            repository: checkout.repository().to_string_lossy().into_owned(),
            checkout: Some(checkout.root.clone()),
            branch: head.branch,
            commit: head.commit,
            ..Self::default()
        };
        if let Some(all) = uncommitted(&checkout, policy) {
            let listed = all.iter().take(MAX_DIRTY_FILES);
            let listed = listed.map(|(file, hash)| (policy.mask(file), hash.clone()));
            tree.dirty = Some(listed.collect());
            tree.dirty_count = all.len();
            tree.dirty_rest = (all.len() >= MAX_DIRTY_FILES)
                .then(|| combined_hash(all.iter().skip(MAX_DIRTY_FILES)));
        }
        tree
    }

    /// The tree as it may be shown.
    pub fn masked(self, policy: &Policy) -> Self {
        let checkout = self.checkout.as_deref().map(Path::to_string_lossy);
        Self {
            repository: policy.mask(&self.repository),
            checkout: checkout.map(|folder| policy.mask(&folder).into()),
            branch: self.branch.as_ref().map(|branch| policy.mask(branch)),
            ..self
        }
    }
}

/// The session's repository by its real name, under which its handoffs are kept.
pub fn repository(session: &Session, policy: &Policy) -> Option<String> {
    let recorded = session.repository()?;
    if !recorded.contains(MASK) {
        return Some(recorded);
    }
    let real = unmask(&recorded, policy)?;
    Some(timeline::repository_of(&real.to_string_lossy()))
}

/// The real folder behind a recorded one: the current folder or one above it, if that is masked
/// the same, else the only folder that is.
pub fn unmask(recorded: &str, policy: &Policy) -> Option<PathBuf> {
    if !recorded.contains(MASK) {
        return Some(recorded.into());
    }
    let masked = |path: &Path| PathBuf::from(policy.mask(&path.to_string_lossy()));
    let recorded = Path::new(recorded);
    let current = std::env::current_dir().unwrap_or_default();
    if let Some(folder) = current.ancestors().find(|path| masked(path) == recorded) {
        return Some(folder.to_owned());
    }
    let mut real = PathBuf::new();
    for part in recorded {
        if !part.to_string_lossy().contains(MASK) {
            real.push(part);
            continue;
        }
        let mut candidates = files::entries(&real);
        candidates.retain(|path| path.is_dir() && masked(path).ends_with(part));
        [real] = candidates.try_into().ok()?;
    }
    Some(real)
}

/// Every uncommitted file outside the excluded folders, with its hash. `None` if git cannot say.
pub fn uncommitted(checkout: &Checkout, policy: &Policy) -> Option<BTreeMap<String, String>> {
    let mut hashes = BTreeMap::new();
    for file in checkout.dirty_files()? {
        let path = checkout.root.join(&file);
        if !os::is_stand_in(&path) && !policy.exclusions().covers(&path.to_string_lossy()) {
            hashes.insert(file, content_hash(&path, policy));
        }
    }
    Some(hashes)
}

pub fn content_hash(path: &Path, policy: &Policy) -> String {
    if os::is_stand_in(path) {
        return UNKNOWN.into();
    }
    if let Ok(content) = files::read(path) {
        return digest::hex(content);
    }
    let Ok(found) = path.symlink_metadata() else {
        // Git's name for a file that is not UTF-8 does not lead back to it.
        let is_garbled = files::name(path).contains(char::REPLACEMENT_CHARACTER);
        return if is_garbled { UNKNOWN } else { "absent" }.into();
    };
    if found.is_dir() {
        return nested_checkout_hash(path, policy).unwrap_or(UNKNOWN.into());
    }
    // A link, or a file that is too large or may not be read.
    digest::hex(format!("{} {:?}", found.len(), found.modified().ok()))
}

/// Git lists a submodule as one entry, whatever changes inside it.
fn nested_checkout_hash(folder: &Path, policy: &Policy) -> Option<String> {
    let checkout = Checkout::find(folder).filter(|checkout| checkout.root == folder)?;
    let mut state = uncommitted(&checkout, policy)?;
    state.insert(".git".into(), checkout.head().commit.unwrap_or_default());
    Some(combined_hash(state.iter()))
}

/// One hash of many names and hashes. It is unknown if any of them is.
pub fn combined_hash<'a>(files: impl Iterator<Item = (&'a String, &'a String)>) -> String {
    let mut listing = String::new();
    for (file, hash) in files {
        if hash == UNKNOWN {
            return UNKNOWN.into();
        }
        listing.extend([file, "\0", hash, "\0"]);
    }
    digest::hex(listing)
}

pub fn current_repository() -> String {
    let cwd = std::env::current_dir().unwrap_or_default();
    timeline::repository_of(&cwd.to_string_lossy())
}
