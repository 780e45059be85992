//! What changed during a check's call, and which of it the check itself wrote.
//!
//! Who wrote a file cannot be observed. So a file is the check's own only if it is untracked, and
//! either took the check's output, or changed during the call and is named as tools name theirs.

use std::collections::{HashMap, HashSet};

use super::look::{Counted, Look};
use crate::model::Fingerprint;
use crate::shell::effects;
use crate::store::checked_trees::{CheckedTree, remember};
use crate::store::sketch::Sketch;
use crate::store::starting_looks::SeenFile;
use crate::util::digest;

const MOST_NAMED_FILES: usize = 20;

/// The files and folders that a tree's checks wrote.
pub struct Outputs(HashSet<u64>);

impl Outputs {
    pub fn of(tree: &CheckedTree) -> Self {
        Self(tree.output_files.iter().copied().collect())
    }

    /// The start of this file's path that is output.
    pub fn part<'a>(&self, counted: &'a Counted) -> Option<&'a str> {
        if self.0.is_empty() {
            return None;
        }
        let path = counted.file.path.as_str();
        let folder = effects::tool_folder(path);
        let folder = folder.filter(|folder| self.0.contains(&digest::number(folder)));
        folder.or(self.0.contains(&counted.name).then_some(path))
    }
}

/// The files as a call starts.
pub fn seen(look: &Look, tree: &CheckedTree) -> Vec<SeenFile> {
    let outputs = Outputs::of(tree);
    let is_output =
        |it: &Counted| outputs.part(it).is_some() || effects::is_tool_output(&it.file.path);
    let seen = look.files.iter().map(|counted| SeenFile {
        name: counted.name,
        value: counted.value,
        is_disposable: !counted.file.is_tracked && is_output(counted),
    });
    seen.collect()
}

/// Notes the files that take a check's output. Output that has been added to git counts from now on,
/// so that this check can vouch for a commit.
pub fn note_redirects(look: &Look, redirects: &[u64], tree: &mut CheckedTree) {
    for file in redirects {
        remember(&mut tree.output_files, *file);
    }
    if !tree.output_files.is_empty() {
        let tracked = tracked_names(look);
        tree.output_files.retain(|name| !tracked.contains(name));
    }
}

/// The tracked files, and the tools' folders that hold one.
fn tracked_names(look: &Look) -> HashSet<u64> {
    let mut names = HashSet::new();
    for counted in look.files.iter().filter(|it| it.file.is_tracked) {
        names.insert(counted.name);
        names.extend(effects::tool_folder(&counted.file.path).map(digest::number));
    }
    names
}

/// The changes that are not the check's own.
#[derive(Default)]
pub struct Changes {
    /// For each file's name, what to add to its value to undo the change.
    undoing: Vec<(u64, u64)>,
    /// Those that git still lists.
    paths: Vec<String>,
}

impl Changes {
    /// Compares a call's two looks, and notes the check's own files in the tree.
    pub fn between(before: &[SeenFile], after: &Look, tree: &mut CheckedTree) -> Self {
        let pairs = after.files.iter().map(|it| (it.name, it.value));
        if pairs.eq(before.iter().map(|it| (it.name, it.value))) {
            return Self::default();
        }
        let mut before: HashMap<_, _> = before.iter().map(|file| (file.name, file)).collect();
        let mut differing = Vec::new();
        for counted in &after.files {
            let old = before.remove(&counted.name).map_or(0, |file| file.value);
            if old != counted.value {
                differing.push((counted, old));
            }
        }
        note_outputs(differing.iter().map(|(counted, _)| *counted), after, tree);

        let outputs = Outputs::of(tree);
        let mut changes = Self::default();
        for (counted, old) in differing {
            let file = &counted.file;
            let is_first =
                old == 0 && !file.is_tracked && effects::is_made_by_first_run(&file.path);
            if !is_first && outputs.part(counted).is_none() {
                (changes.undoing).push((counted.name, old.wrapping_sub(counted.value)));
                changes.paths.push(file.path.clone());
            }
        }
        let gone = before
            .values()
            .filter(|it| it.value != 0 && !it.is_disposable);
        changes.undoing.extend(gone.map(|it| (it.name, it.value)));
        changes
    }

    /// Adds them to the fingerprint of the look after the call, which has this sketch.
    pub fn add_to(self, fingerprint: &mut Fingerprint, mut sketch: Sketch, look: &Look) {
        for (name, difference) in &self.undoing {
            sketch.add(*name, *difference);
        }
        fingerprint.before = Some(sketch.hash());
        if self.paths.len() == self.undoing.len()
            && self.paths.len() <= MOST_NAMED_FILES
            && self.paths.iter().all(|path| look.may_name(path))
        {
            fingerprint.changed_during = self.paths;
        }
    }
}

fn note_outputs<'a>(
    changed: impl Iterator<Item = &'a Counted>,
    look: &Look,
    tree: &mut CheckedTree,
) {
    let tracked = std::cell::LazyCell::new(|| tracked_names(look));
    for counted in changed {
        let path = &counted.file.path;
        if counted.file.is_tracked || !effects::is_tool_output(path) {
            continue;
        }
        // A tool's folder may hold thousands of files. One with a tracked file is the project's own.
        let folder = effects::tool_folder(path).map(digest::number);
        match folder.filter(|folder| !tracked.contains(folder)) {
            Some(folder) => remember(&mut tree.output_files, folder),
            None if effects::is_report(path) => remember(&mut tree.output_files, counted.name),
            None => {}
        }
    }
}
