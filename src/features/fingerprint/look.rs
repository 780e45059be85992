//! From git's list of a tree's files to those that count, and to their hash.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::config::App;
use crate::facts::files::matters;
use crate::hosts;
use crate::model::Fingerprint;
use crate::store::sketch::Sketch;
use crate::util::digest;
use crate::util::git_contents::{self, File, KnownIds, Listing, Mode};

/// A hook waits for a look.
const TIME_LIMIT: Duration = Duration::from_millis(900);
const MOST_UNCOVERED: usize = 200;
const MOST_UNCOMMITTED: usize = 40;

/// The files of a working tree or a commit that can matter to a check.
pub struct Look<'a> {
    app: &'a App,
    root: &'a Path,
    pub files: Vec<Counted>,
    /// Paths in which a change would not show.
    uncovered: BTreeSet<String>,
    head: Option<String>,
    has_moved_submodule: bool,
}

/// A file, with the hashes by which it is stored and summed.
pub struct Counted {
    pub file: File,
    pub name: u64,
    /// Of its path, content and mode. 0 if it was deleted.
    pub value: u64,
}

impl Counted {
    fn new(file: File) -> Self {
        let value = file.content.as_ref().map_or(0, |content| {
            let mode = match content.mode {
                Mode::Plain => "",
                Mode::Executable => " executable",
                Mode::Link => " link",
                Mode::Submodule => " submodule",
            };
            digest::number([&file.path, "\0", &content.id, mode].concat())
        });
        Self {
            name: digest::number(&file.path),
            value,
            file,
        }
    }
}

/// What [`Fingerprint::uncommitted`] says of a file with this value.
pub fn short_id(value: u64) -> Option<String> {
    (value != 0).then(|| format!("{:08x}", value >> 32))
}

pub fn timed_out(app: &App, root: &Path) -> Fingerprint {
    Fingerprint {
        timed_out: true,
        ..blank(app, root)
    }
}

pub fn blank(app: &App, root: &Path) -> Fingerprint {
    Fingerprint {
        root: root.to_string_lossy().into(),
        rules: Fingerprint::RULES,
        prose: app.settings.judge.prose_hash(),
        ..Fingerprint::default()
    }
}

impl<'a> Look<'a> {
    pub fn at_working_tree(app: &'a App, root: &'a Path, known: &mut KnownIds) -> Result<Self> {
        Self::within(TIME_LIMIT, app, root, known)
    }

    pub fn within(
        time: Duration,
        app: &'a App,
        root: &'a Path,
        known: &mut KnownIds,
    ) -> Result<Self> {
        let mut choice = Choice::new(app, root);
        let deadline = Instant::now() + time;
        let listing = git_contents::read(root, deadline, known, &mut |path| choice.wants(path))?;
        Ok(choice.look_at(listing))
    }

    /// At the files of a commit, or at some of them.
    pub fn at_listing(app: &'a App, root: &'a Path, mut listing: Listing) -> Self {
        let mut choice = Choice::new(app, root);
        listing.files.retain(|file| choice.wants(&file.path));
        choice.look_at(listing)
    }

    /// Drops each file for which `part` gives the start of its path that is left out.
    pub fn leave_out(&mut self, mut part: impl FnMut(&Counted) -> Option<&str>) {
        self.files.retain(|counted| {
            let part = part(counted);
            self.uncovered.extend(part.map(String::from));
            part.is_none()
        });
    }

    pub fn sketch(&self) -> Sketch {
        let mut sketch = Sketch::default();
        for counted in &self.files {
            sketch.add(counted.name, counted.value);
        }
        sketch
    }

    pub fn fingerprint(&self, sketch: &Sketch) -> Fingerprint {
        let is_top_most = |path: &&String| {
            let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
            !folders.any(|folder| self.uncovered.contains(folder))
        };
        let top_most = self.uncovered.iter().filter(is_top_most);
        let marks = top_most.map(|path| Fingerprint::mark(path));
        let marks: Vec<_> = marks.take(MOST_UNCOVERED + 1).collect();
        Fingerprint {
            hash: sketch.hash(),
            uncovered: Some(marks).filter(|marks| marks.len() <= MOST_UNCOVERED),
            ..blank(self.app, self.root)
        }
    }

    /// Adds the commit that is checked out, and how the files differ from it.
    pub fn relate_to_head(&self, fingerprint: &mut Fingerprint) {
        let differing = self.files.iter().filter(|it| it.file.is_uncommitted);
        let named = differing.map(|it| (it.file.path.clone(), short_id(it.value)));
        let named: BTreeMap<_, _> = named.take(MOST_UNCOMMITTED + 1).collect();
        let is_whole = named.len() <= MOST_UNCOMMITTED
            && !self.has_moved_submodule
            && named.keys().all(|path| self.may_name(path));
        fingerprint.head.clone_from(&self.head);
        fingerprint.uncommitted = (is_whole && self.head.is_some()).then_some(named);
    }

    pub fn may_name(&self, path: &str) -> bool {
        let exclusions = self.app.settings.policy.exclusions();
        !exclusions.covers_from(path, self.root.to_str())
    }
}

/// Which of a tree's files count.
struct Choice<'a> {
    app: &'a App,
    root: &'a Path,
    /// Whether each folder is excluded. An answer may need the disk, so it is asked for once.
    excluded: HashMap<String, bool>,
    /// The folders in the tree that grow with every call: our data and the hosts' transcripts.
    records: Vec<String>,
}

impl<'a> Choice<'a> {
    fn new(app: &'a App, root: &'a Path) -> Self {
        let transcripts = hosts::ALL.map(|host| host.info.folders.transcripts(&app.paths));
        let records = transcripts.iter().chain([&app.paths.data]);
        let inside = records.filter_map(|folder| folder.strip_prefix(root).ok()?.to_str());
        Self {
            app,
            root,
            excluded: HashMap::new(),
            records: inside.map(|it| it.replace('\\', "/") + "/").collect(),
        }
    }

    fn wants(&mut self, path: &str) -> bool {
        let settings = &self.app.settings;
        if !matters(path, settings) || self.records.iter().any(|it| path.starts_with(it)) {
            return false;
        }
        let exclusions = settings.policy.exclusions();
        let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        exclusions.is_empty()
            || !*(self.excluded.entry(folder.into()))
                .or_insert_with(|| exclusions.covers_from(folder, self.root.to_str()))
    }

    fn look_at(self, listing: Listing) -> Look<'a> {
        let unlisted = listing.unlisted.iter();
        let unlisted = unlisted.filter(|path| matters(path, &self.app.settings));
        let excluded = self
            .excluded
            .iter()
            .filter(|(_, is_excluded)| **is_excluded);
        // A change behind a link, or in a submodule that is not checked out, changes no id.
        let closed = listing.files.iter().filter(|file| {
            let mode = file.content.as_ref().map(|content| content.mode);
            matches!(mode, Some(Mode::Link | Mode::Submodule))
        });
        let uncovered = (unlisted.chain(&self.records))
            .chain(excluded.map(|(folder, _)| folder))
            .chain(closed.map(|file| &file.path));
        Look {
            app: self.app,
            root: self.root,
            uncovered: uncovered
                .map(|it| it.trim_end_matches('/').into())
                .collect(),
            files: listing.files.into_iter().map(Counted::new).collect(),
            head: listing.head,
            has_moved_submodule: listing.has_moved_submodule,
        }
    }
}
