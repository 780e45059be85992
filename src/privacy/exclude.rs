//! The folders that are neither recorded nor read.

use std::path::{Path, PathBuf};

use crate::util::json::Json;

#[derive(Debug, Default)]
pub struct Exclusions {
    /// Every spelling of each folder: as written, with `~` expanded, and with links resolved.
    folders: Vec<PathBuf>,
}

impl Exclusions {
    /// Returns false, and adds nothing, if the folder is a relative path.
    pub fn add(&mut self, folder: &str, home: &Path) -> bool {
        let written: PathBuf = Path::new(folder.trim_end_matches('*'))
            .components()
            .collect();
        let expanded = match written.strip_prefix("~") {
            Ok(rest) => home.join(rest),
            Err(_) => written.clone(),
        };
        if !expanded.is_absolute() {
            return false;
        }
        self.folders.extend(expanded.canonicalize());
        self.folders.extend([expanded, written]);
        self.folders.dedup();
        true
    }

    pub fn is_empty(&self) -> bool {
        self.folders.is_empty()
    }

    /// Whether a file or folder is inside an excluded one.
    pub fn covers(&self, path: &str) -> bool {
        if self.is_empty() {
            return false;
        }
        let inside = |path: &Path| self.folders.iter().any(|folder| path.starts_with(folder));
        let path = Path::new(path);
        inside(path) || path.is_absolute() && path.canonicalize().is_ok_and(|real| inside(&real))
    }

    /// Whether any text in a call's whole input names an excluded folder.
    pub fn named_in_input(&self, input: Json) -> bool {
        !self.is_empty()
            && (input.text().is_some_and(|text| self.named_in(&text))
                || input.items().any(|item| self.named_in_input(item))
                || input.fields().any(|(_, value)| self.named_in_input(value)))
    }

    /// Whether a command line, or any other text, names an excluded folder.
    pub fn named_in(&self, text: &str) -> bool {
        let continues_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        let mut folders = self.folders.iter().filter_map(|folder| folder.to_str());
        folders.any(|folder| {
            text.match_indices(folder)
                .any(|(at, _)| !text[at + folder.len()..].starts_with(continues_name))
        })
    }
}
