//! Each session as one use of each instruction file that it started with, such as AGENTS.md.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Mutex;

use crate::analysis::skill_uses::{self, SkillUse};
use crate::config::App;
use crate::facts::Facts;
use crate::facts::place::RepositoryPath;
use crate::hosts::skill_version;
use crate::model::{EventKind, FileRole, Skill};
use crate::store::snapshot::{Entry, Snapshot};
use crate::timeline::Session;

pub struct Instructions<'a> {
    app: &'a App,
    /// The version of each stored text, which most sessions share.
    versions: Mutex<HashMap<String, String>>,
}

impl<'a> Instructions<'a> {
    pub fn new(app: &'a App) -> Self {
        Self {
            app,
            versions: Mutex::default(),
        }
    }

    pub fn uses_in(&self, facts: &Facts) -> Vec<SkillUse> {
        let files = self.files_of(facts.session).into_iter();
        let loads = files
            .map(|(path, version)| Skill::new(&self.label(&path, facts.session), Some(version)));
        skill_uses::of_whole_session(facts, loads.collect())
    }

    /// Each file's version: from the session's snapshot, or else as its transcript has it.
    fn files_of(&self, session: &Session) -> BTreeMap<String, String> {
        let policy = &self.app.settings.policy;
        let loaded = session.loaded.iter();
        let loaded = loaded.filter(|file| file.role == FileRole::Instructions);
        let version = |text: String| skill_version::version(&text);
        let mut files = BTreeMap::from_iter(
            loaded.map(|it| (it.path.clone(), version(it.text.masked(policy)))),
        );
        let name = session.events.iter().find_map(|event| match &event.kind {
            EventKind::SessionStart { snapshot, .. } => snapshot.as_deref(),
            _ => None,
        });
        if let Some(snapshot) = name.and_then(|name| Snapshot::load(self.app, name)) {
            let entries = snapshot.files.iter();
            let entries = entries.filter(|entry| entry.role == FileRole::Instructions);
            files = entries
                .map(|it| (it.path.clone(), self.version_of(it)))
                .collect();
        }
        files
    }

    fn version_of(&self, entry: &Entry) -> String {
        let read = || {
            entry
                .text(self.app)
                .map_or(entry.hash.clone(), |it| skill_version::version(&it))
        };
        match self.versions.lock() {
            Ok(mut known) => known.entry(entry.hash.clone()).or_insert_with(read).clone(),
            Err(_) => read(),
        }
    }

    /// The same from every worktree.
    fn label(&self, path: &str, session: &Session) -> String {
        let path = Path::new(path);
        let tree = session.context.cwd.as_deref().map(Path::new);
        let place = RepositoryPath::recorded(path, tree, session);
        let path = place.map_or(path.into(), |place| place.path());
        let label = match path.strip_prefix(&self.app.paths.home) {
            Ok(inside) => format!("~/{}", inside.display()),
            Err(_) => path.display().to_string(),
        };
        self.app.settings.policy.mask(&label)
    }
}

/// Leaves out the files that never changed.
pub fn keep_changed(uses: &mut Vec<SkillUse>) {
    let mut versions: HashMap<String, HashSet<Option<String>>> = HashMap::new();
    for Skill { skill, hash, .. } in uses.iter().map(|used| used.load.clone()) {
        versions.entry(skill).or_default().insert(hash);
    }
    uses.retain(|used| versions[&used.load.skill].len() > 1);
}
