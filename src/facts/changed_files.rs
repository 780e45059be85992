//! The files that a session's record shows it to have changed.

use std::collections::BTreeMap;
use std::path::Path;

use super::Facts;
use super::checks::{Edit, EditKind};
use crate::hosts;
use crate::shell::effects;

/// Each file with its edits. Throwaway files, and those that came and went, are left out.
pub fn of<'a>(facts: &'a Facts) -> BTreeMap<&'a Path, Vec<&'a Edit>> {
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for edit in &facts.checks().edits {
        if matches!(edit.kind, EditKind::Write | EditKind::Removal) && edit.stands_at(usize::MAX) {
            for file in edit.files.iter().filter(|file| is_work(file, edit, facts)) {
                files.entry(file.as_path()).or_default().push(edit);
            }
        }
    }
    files
}

fn is_work(file: &Path, edit: &Edit, facts: &Facts) -> bool {
    let name = file.to_string_lossy();
    let project = facts.session.context.cwd.as_deref();
    let is_hosts_own = edit.tree.is_none() && hosts::is_in_own_folder(file);
    !is_hosts_own
        && edit.tree.as_deref() != Some(file)
        && !facts.scratch().holds(file)
        && !effects::is_by_product(&name)
        && !(facts.settings.policy.exclusions()).covers_from(&name, project)
}
