//! The folders that are neither recorded nor read.

mod pattern;
#[cfg(test)]
mod tests;
mod words;

use std::path::Path;

use super::masker::{MASK, Masker};
use crate::model::ToolCall;
use crate::util::git::Checkout;
use crate::util::json::Json;
use crate::util::{real_path, text};
use pattern::{Names, SEPARATORS};

/// Links are followed for this many paths of one text, since each is a question to the disk.
const MAX_LOOKUPS: usize = 32;
/// A longer path is judged by its start.
const MAX_PATH_BYTES: usize = 1024;
/// How many spaces or other delimiters are looked for in the part that a wildcard matches.
const DELIMITERS_IN_WILDCARD: usize = 2;

#[derive(Debug, Default)]
pub struct Exclusions {
    /// Every spelling of each folder: with `~` expanded, with links resolved, and masked.
    patterns: Vec<Names>,
    home: String,
    /// The most delimiters in an excluded path, which is how many more words it can span.
    delimiters: usize,
}

/// Which words of a text may be paths.
#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    /// Any word may be a path.
    Command,
    /// Only a word with a slash may be a path.
    Prose,
}

impl Exclusions {
    /// Returns false, and adds nothing, if the folder is a relative path.
    pub fn add(&mut self, folder: &str, home: &Path) -> bool {
        self.home = home.to_string_lossy().into_owned();
        let Some(folder) = self.absolute(folder, None) else {
            return false;
        };
        // `acme/*` and `acme/**` mean the folder itself too.
        let mut folder = folder.trim_end_matches(SEPARATORS);
        while let Some((parent, "*" | "**")) = folder.rsplit_once(SEPARATORS) {
            folder = parent;
        }
        self.add_spelling(folder);
        if let Some(real) = resolve_links(folder) {
            self.add_spelling(&real);
        }
        true
    }

    /// Adds each folder as it looks once masked, which is how a log holds it.
    pub(super) fn add_masked(&mut self, masker: &Masker) {
        for names in self.patterns.clone() {
            self.add_spelling(&masker.mask(&format!("/{}", names.join("/"))));
        }
    }

    fn add_spelling(&mut self, folder: &str) {
        let names = pattern::names(folder);
        let mut delimiters = folder
            .replace(MASK, "")
            .matches(words::is_delimiter)
            .count();
        if folder.contains('*') {
            delimiters += DELIMITERS_IN_WILDCARD;
        }
        self.delimiters = self.delimiters.max(delimiters);
        if !self.patterns.contains(&names) {
            self.patterns.push(names);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// Whether a file or folder is inside an excluded one.
    pub fn covers(&self, path: &str) -> bool {
        self.covers_from(path, None)
    }

    /// Whether a session could be from an excluded folder, because it does not say where it ran.
    pub fn cannot_clear(&self, folder: Option<&str>) -> bool {
        !self.is_empty()
            && folder
                .and_then(|folder| self.absolute(folder, None))
                .is_none()
    }

    /// Like [`Self::covers`], for a path that may be relative to `folder`.
    pub fn covers_from(&self, path: &str, folder: Option<&str>) -> bool {
        !self.is_empty() && (self.matches(path, folder) || self.links_inside(path, folder))
    }

    /// Whether a call that was made in `folder` works in an excluded folder, or names one.
    pub fn covers_call(&self, call: &ToolCall, folder: Option<&str>) -> bool {
        if call.names_excluded || self.is_empty() {
            return call.names_excluded;
        }
        let workdir = call.workdir.as_deref();
        if workdir.is_some_and(|workdir| self.covers_from(workdir, folder)) {
            return true;
        }
        let workdir = workdir.and_then(|workdir| self.absolute(workdir, folder));
        let folder = workdir.as_deref().or(folder);
        let texts = call.target.iter().chain(&call.error).chain(&call.summary);
        let mut texts = texts.chain(&call.commit_subjects).chain(&call.receipts);
        let command = call.command.as_deref().unwrap_or("");
        call.files().any(|file| self.covers_from(file, folder))
            || self.search(command, folder, Syntax::Command)
            || texts.any(|text| self.named_in(text, folder))
    }

    /// Whether any text in a call's whole input names an excluded folder.
    pub fn named_in_input(&self, input: Json) -> bool {
        !self.is_empty()
            && (input.text().is_some_and(|text| self.named_in(&text, None))
                || input.items().any(|item| self.named_in_input(item))
                || input.fields().any(|(_, value)| self.named_in_input(value)))
    }

    /// Whether a text that was written in `folder` names an excluded folder.
    pub fn named_in(&self, text: &str, folder: Option<&str>) -> bool {
        !self.is_empty() && self.search(text, folder, Syntax::Prose)
    }

    fn search(&self, text: &str, folder: Option<&str>, syntax: Syntax) -> bool {
        let text = words::respell(text);
        let mut words = words::split(&text);
        let mut lookups = 0;
        let mut previous = "";
        // Where the latest `cd` led. It may have been in a subshell, so `folder` still counts.
        let mut entered: Option<String> = None;
        while let Some(place) = words.next() {
            let word = &text[place.clone()];
            let follows_cd = matches!(previous, "cd" | "pushd" | "Set-Location" | "-C");
            previous = word;
            let stands_alone = syntax == Syntax::Command || follows_cd;
            let later_ends = words.clone().take(self.delimiters).map(|word| word.end);
            for end in std::iter::once(place.end).chain(later_ends) {
                let path = words::trim(text::head(&text[place.start..end], MAX_PATH_BYTES));
                if path.is_empty() || path == MASK || !(stands_alone || path.contains(SEPARATORS)) {
                    continue;
                }
                let follow_links = end == place.end && lookups < MAX_LOOKUPS;
                lookups += usize::from(follow_links);
                let is_inside = |folder| {
                    self.matches(path, folder) || follow_links && self.links_inside(path, folder)
                };
                if is_inside(folder) || entered.is_some() && is_inside(entered.as_deref()) {
                    return true;
                }
            }
            if follows_cd {
                let target = self.absolute(word, entered.as_deref().or(folder));
                entered = target.filter(|target| target.len() <= MAX_PATH_BYTES);
            }
        }
        false
    }

    fn matches(&self, path: &str, folder: Option<&str>) -> bool {
        let Some(path) = self.absolute(path, folder) else {
            return self.may_climb_inside(path);
        };
        let path = pattern::names(&path);
        let mut patterns = self.patterns.iter();
        patterns.any(|names| pattern::covers(names, &path))
    }

    /// From an unknown folder, `../acme` is taken to be any excluded folder that ends that way.
    fn may_climb_inside(&self, path: &str) -> bool {
        if !path.starts_with("..") || path.contains(MASK) {
            return false;
        }
        let path = pattern::names(path);
        let mut endings = self
            .patterns
            .iter()
            .flat_map(|names| (0..names.len()).map(|start| &names[start..]));
        endings.any(|ending| !ending[0].starts_with('*') && pattern::covers(ending, &path))
    }

    /// Whether a path leads inside through a link, or is in a worktree of what is excluded.
    fn links_inside(&self, path: &str, folder: Option<&str>) -> bool {
        let real = self
            .absolute(path, folder)
            .and_then(|path| resolve_links(&path));
        real.is_some_and(|real| {
            self.matches(&real, None)
                || Checkout::place_in_repository(Path::new(&real))
                    .is_some_and(|place| self.matches(&place.to_string_lossy(), None))
        })
    }

    /// The path, made absolute. `None` for a relative path whose folder is unknown.
    fn absolute(&self, path: &str, folder: Option<&str>) -> Option<String> {
        let (first, rest) = path.split_once(SEPARATORS).unwrap_or((path, ""));
        let is_home = first
            .strip_prefix('~')
            .is_some_and(|user| user.is_empty() || user == text::basename(&self.home));
        if is_home {
            return (!self.home.is_empty()).then(|| format!("{}/{rest}", self.home));
        }
        if pattern::is_absolute(path) {
            return Some(path.to_owned());
        }
        Some(format!("{}/{path}", folder?))
    }
}

/// The path with links resolved in as much of it as exists.
fn resolve_links(path: &str) -> Option<String> {
    let path = Path::new(text::head(path, MAX_PATH_BYTES));
    // Asking about `//host/share` could wait for the network.
    let is_remote = path.to_str()?.starts_with("//") || path.to_str()?.starts_with(r"\\");
    if is_remote || !path.is_absolute() {
        return None;
    }
    let real = real_path::as_far_as_it_exists(path);
    Some(real.to_string_lossy().into_owned())
}
