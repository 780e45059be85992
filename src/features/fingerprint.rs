//! Taking a working tree's fingerprint, when a check ends and when a claim is made.
//!
//! There is none outside git, past the time limit, or where the settings forbid it. The judge then
//! goes by the recorded edits.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::config::App;
use crate::facts::Facts;
use crate::model::{Fingerprint, Outcome, SessionId, ToolCall};
use crate::shell::{self, checks, path};
use crate::store::checked_trees::{self, CheckedTree};
use crate::store::error_log::or_note;
use crate::store::sketch::Sketch;
use crate::timeline::Session;
use crate::util::git::Checkout;
use crate::util::{digest, git_contents};

const TIME_LIMIT: Duration = Duration::from_millis(900);
const MOST_NAMED_FILES: usize = 5;
/// How many agents, and how many output files, are remembered for one tree.
const MOST_REMEMBERED: usize = 256;

/// The fingerprints of one agent of a session.
pub struct Fingerprinter<'a> {
    pub app: &'a App,
    pub id: &'a SessionId,
    pub agent_id: Option<&'a str>,
}

impl Fingerprinter<'_> {
    /// For a call that has just ended, in the tree of its last check. `None` if it ran no check.
    pub fn after_call(&self, call: &ToolCall, cwd: &str) -> Option<Fingerprint> {
        let settings = &self.app.settings;
        if !settings.judge.fingerprint || call.outcome == Outcome::Denied {
            return None;
        }
        let commands = shell::parse(call.command.as_deref()?);
        let observations = checks::observe(call, &commands, &settings.checks);
        let check = &observations.last()?.check;
        if settings.policy.exclusions().covers_call(call, Some(cwd)) {
            return None;
        }
        let start = self.enter(Path::new(cwd), call.workdir.as_deref());
        let root = Checkout::find(&self.enter(&start, check.folder.as_deref()))?.root;

        let mut trees = checked_trees::load(&self.app.paths, self.id);
        for tree in &mut trees {
            tree.agents.retain(|agent| *agent != self.agent());
        }
        let known = trees.iter().position(|tree| tree.key == key(&root));
        let mut tree = known.map(|at| trees.remove(at)).unwrap_or_default();
        remember(&mut tree.agents, self.agent());
        for seen in &observations {
            let folder = shell::folder_at(&commands, seen.check.position);
            let folder = self.enter(&start, folder.as_deref());
            for file in &seen.output_files {
                if let Ok(file) = path::resolve(&folder, file).strip_prefix(&root) {
                    remember(&mut tree.output_files, key(file));
                }
            }
        }
        let fingerprint = self.take(&root, &mut tree)?;
        trees.push(tree);
        self.save(&trees);
        Some(fingerprint)
    }

    /// For a claim that goes into the log, in the tree of the latest check.
    pub fn for_logged_claim(&self) -> Option<Fingerprint> {
        let mut trees = checked_trees::load(&self.app.paths, self.id);
        let fingerprint = self.take_latest(&mut trees)?;
        self.save(&trees);
        Some(fingerprint)
    }

    /// For a claim that is judged at once. Nothing is stored.
    fn now(&self) -> Option<Fingerprint> {
        let mut trees = checked_trees::load(&self.app.paths, self.id);
        let fingerprint = self.take_latest(&mut trees)?;
        let masked = self.app.settings.policy.load(fingerprint)?;
        Some(Fingerprint::clone(&masked))
    }

    /// An agent that ran no check relies on those of other agents.
    fn take_latest(&self, trees: &mut [CheckedTree]) -> Option<Fingerprint> {
        let is_own = |tree: &CheckedTree| tree.agents.contains(&self.agent());
        let latest = trees.len().checked_sub(1)?;
        let tree = &mut trees[trees.iter().position(is_own).unwrap_or(latest)];
        // A masked path leads nowhere, but the claim is usually made from inside the tree.
        let current = std::env::current_dir().unwrap_or_default();
        let stored = PathBuf::from(&tree.last.root);
        let mut folders = current.ancestors().chain([stored.as_path()]);
        let root = folders.find(|folder| key(folder) == tree.key)?;
        self.take(root, tree)
    }

    fn take(&self, root: &Path, tree: &mut CheckedTree) -> Option<Fingerprint> {
        let settings = &self.app.settings;
        let top = root.to_str()?;
        let is_excluded = |path: &str| settings.policy.exclusions().covers_from(path, Some(top));
        if !settings.judge.fingerprint || is_excluded(top) {
            return None;
        }
        // Each answer may need the disk, so it is asked once for a folder.
        let mut excluded_folders = HashMap::new();
        let mut wanted = |file: &str| {
            let folder = file.rsplit_once('/').map_or(".", |(folder, _)| folder);
            let is_output =
                !tree.output_files.is_empty() && tree.output_files.contains(&digest::number(file));
            if is_output || !crate::facts::files::matters(file, settings) {
                return false;
            }
            settings.policy.exclusions().is_empty()
                || !*excluded_folders
                    .entry(folder.to_owned())
                    .or_insert_with(|| is_excluded(folder))
        };
        let mut sketch = Sketch::default();
        let mut files = Vec::new();
        let mut visit = |file: &str, content: Option<&str>| {
            let name = digest::number(file);
            if let Some(content) = content {
                sketch.add(name, digest::number([file, content].join("\0")));
            }
            files.push((name, file.to_owned()));
        };
        git_contents::read(root, Instant::now() + TIME_LIMIT, &mut wanted, &mut visit).ok()?;

        let before = tree.sketch.as_ref().unwrap_or(&sketch);
        files.retain(|(name, file)| sketch.differs_at(*name, before) && !is_excluded(file));
        files.truncate(MOST_NAMED_FILES);
        let mut fingerprint = Fingerprint {
            root: top.to_owned(),
            hash: sketch.hash(),
            prose: settings.judge.prose_hash(),
            ..Default::default()
        };
        tree.key = key(root);
        tree.last = settings.policy.store(fingerprint.clone())?;
        tree.sketch = Some(sketch);
        fingerprint.changed = files.into_iter().map(|(_, file)| file).collect();
        Some(fingerprint)
    }

    /// Where `cd` led. A host may report the folder from after the call, where it leads nowhere.
    fn enter(&self, from: &Path, target: Option<&str>) -> PathBuf {
        let target = path::with_home(target.unwrap_or("."), &self.app.paths.home);
        let folder = path::resolve(from, &target);
        if folder.is_dir() { folder } else { from.into() }
    }

    fn agent(&self) -> u64 {
        digest::number(self.agent_id.unwrap_or_default())
    }

    fn save(&self, trees: &[CheckedTree]) {
        let paths = &self.app.paths;
        or_note(paths, checked_trees::save(paths, self.id, trees));
    }
}

/// A session's facts, to be judged against the files as they are now.
pub fn facts_now<'a>(app: &'a App, session: &'a Session) -> Facts<'a> {
    let mut facts = Facts::of(session, &app.settings);
    if let Some(id) = &SessionId::new(&session.id) {
        let main_agent = Fingerprinter {
            app,
            id,
            agent_id: None,
        };
        facts.files_now = main_agent.now();
    }
    facts
}

fn key(path: &Path) -> u64 {
    digest::number(path.to_string_lossy().replace('\\', "/"))
}

fn remember(list: &mut Vec<u64>, item: u64) {
    list.retain(|known| *known != item);
    list.insert(0, item);
    list.truncate(MOST_REMEMBERED);
}
