//! The files that Gemini CLI loads: instructions, settings, skills and extensions.

use std::path::{Path, PathBuf};

use super::install;
use crate::hosts::scope::{ScopeFile, ScopeList};
use crate::model::FileRole;
use crate::util::files;

/// Of two skills with one name, the one that the client uses comes first.
pub fn files_in_scope(home: &Path, cwd: &Path) -> Vec<ScopeFile> {
    let mut list = ScopeList::default();
    let extensions: Vec<_> = (files::entries(&home.join("extensions")).iter())
        .filter(|path| path.is_dir())
        .map(|entry| install::linked_folder(entry).unwrap_or(entry.clone()))
        .collect();
    let extension_folders = extensions.iter().map(PathBuf::as_path);
    for folder in cwd.ancestors().chain([home]).chain(extension_folders) {
        list.add(FileRole::Instructions, folder, &["GEMINI.md"]);
    }
    let mut parents = vec![cwd, files::parent(home)];
    parents.dedup();
    let mut folders = Vec::new();
    for parent in parents {
        list.add(FileRole::Settings, parent, &[".gemini/settings.json"]);
        folders.extend([parent.join(".agents"), parent.join(".gemini")]);
    }
    for extension in &extensions {
        list.add(FileRole::Plugin, extension, &["gemini-extension.json"]);
    }
    folders.extend(extensions);
    list.add_plugins_and_skills(&folders, &[]);
    list.0
}
