//! Comparing the instructions, skills and settings that a session had with today's.

use std::path::Path;

use serde::Serialize;

use crate::config::App;
use crate::hosts::{self, LoadedFile, skill_version};
use crate::model::{EventKind, FileRole, Skill};
use crate::shell::effects;
use crate::store::snapshot::{Entry, Snapshot};
use crate::timeline::Session;
use crate::util::git::Checkout;
use crate::util::string_enum;
use crate::util::{digest, files, text};

string_enum! {
    pub enum Status { Changed, Removed, Added, Unknown }
}

string_enum! {
    pub enum Record { Snapshot, Transcript }
}

#[derive(Debug, Serialize)]
pub struct Change {
    /// `None` for the checkout's commit.
    pub kind: Option<FileRole>,
    pub path: String,
    pub status: Status,
    /// False if it was merely on disk, and `None` if the record does not say.
    pub reached_model: Option<bool>,
    pub then_from: Record,
    pub diff: Option<String>,
}

#[derive(Default)]
pub struct Comparison {
    pub changes: Vec<Change>,
    pub unchanged: usize,
    pub unknowns: Vec<String>,
}

const NO_SNAPSHOT: &str = "There is no snapshot, so only the instructions and skills that the \
                           transcript kept are known.";
const SCOPE_CHANGED: &str =
    "The files in scope changed during the session. The comparison is with its first start.";

pub fn compare(app: &App, session: &Session) -> Comparison {
    let mut names = Vec::new();
    let mut commits = Vec::new();
    for event in &session.events {
        if let EventKind::SessionStart {
            snapshot, commit, ..
        } = &event.kind
        {
            names.extend(snapshot);
            commits.extend(commit);
        }
    }
    let snapshot = names.first().and_then(|name| Snapshot::load(app, name));
    let cwd = session.context.cwd.as_deref().map(Path::new);
    let mut comparer = Comparer {
        app,
        session,
        project: cwd.filter(|cwd| cwd.is_dir()),
        result: Comparison::default(),
    };
    let unknowns = &mut comparer.result.unknowns;
    if snapshot.is_none() {
        unknowns.push(NO_SNAPSHOT.into());
    } else if names.iter().any(|name| *name != names[0]) {
        unknowns.push(SCOPE_CHANGED.into());
    }
    if let (Some(cwd), None) = (cwd, comparer.project) {
        unknowns.push(format!(
            "The project folder {} is gone, so its files as they are now are unknown.",
            cwd.display()
        ));
    }

    let entries = snapshot
        .as_ref()
        .map_or(&[][..], |snapshot| &snapshot.files);
    for entry in entries {
        comparer.compare_stored(entry);
    }
    for loaded in &session.loaded {
        if !entries.iter().any(|entry| entry.path == loaded.path) {
            comparer.compare_loaded(loaded);
        }
    }
    if snapshot.is_some() {
        comparer.find_added(entries);
    }
    if let Some(commit) = commits.first() {
        let then_from = if snapshot.is_some() {
            Record::Snapshot
        } else {
            Record::Transcript
        };
        comparer.compare_commit(commit, then_from);
    }
    let mut comparison = comparer.result;
    comparison.changes.sort_by_key(|change| {
        let relevance = match change.reached_model {
            Some(true) => 0,
            None => 1,
            Some(false) => 2,
        };
        (relevance, change.status)
    });
    comparison
}

struct Comparer<'a> {
    app: &'a App,
    session: &'a Session,
    /// The session's folder, if it is still there.
    project: Option<&'a Path>,
    result: Comparison,
}

impl Comparer<'_> {
    fn find_added(&mut self, then: &[Entry]) {
        let host = self.session.context.host.as_ref().and_then(hosts::by_id);
        let Some((host, project)) = host.zip(self.project) else {
            return;
        };
        for entry in &Snapshot::take(self.app, host, project).files {
            if then.iter().any(|then| then.path == entry.path) {
                continue;
            }
            let diff = self
                .current_text(&entry.path)
                .filter(|_| entry.role == FileRole::Instructions)
                .map(|now| self.diff("", &now));
            self.add_change(
                entry.role,
                &entry.path,
                Status::Added,
                Record::Snapshot,
                diff,
            );
        }
    }

    fn compare_commit(&mut self, then: &str, then_from: Record) {
        if let Some(checkout) = self.project.and_then(Checkout::find)
            && let Some(now) = checkout.head().commit.filter(|now| now != then)
        {
            self.result.changes.push(Change {
                kind: None,
                path: checkout.root.display().to_string(),
                status: Status::Changed,
                reached_model: None,
                then_from,
                diff: Some(format!("-commit {then}\n+commit {now}\n")),
            });
        }
    }

    fn compare_stored(&mut self, entry: &Entry) {
        if files::read(Path::new(&entry.path)).is_ok_and(|now| digest::hex(now) == entry.hash) {
            self.result.unchanged += 1;
            return;
        }
        let loaded = self
            .session
            .loaded
            .iter()
            .find(|loaded| loaded.path == entry.path);
        match (entry.text(self.app), loaded) {
            (None, Some(loaded)) => self.compare_loaded(loaded),
            (then, _) => {
                if entry.has_copy() && then.is_none() {
                    self.result.unknowns.push(format!(
                        "No copy was kept of {}, so its text then is unknown.",
                        entry.path
                    ));
                }
                self.add_difference(
                    entry.role,
                    &entry.path,
                    Record::Snapshot,
                    then.as_deref(),
                    self.current_text(&entry.path).as_deref(),
                );
            }
        }
    }

    fn compare_loaded(&mut self, loaded: &LoadedFile) {
        let now = self.current_text(&loaded.path);
        // A host may hand the model a skill without its front matter.
        let had_front_matter = loaded
            .text
            .test(|then| text::front_matter(&text::plain(then)).0.is_some());
        let comparable = now.as_deref().map(|now| {
            if had_front_matter {
                now
            } else {
                text::front_matter(now).1
            }
        });
        let is_unchanged = |now: &str| {
            loaded
                .text
                .test(|then| text::plain(then).trim() == now.trim())
                || loaded.versions.contains(&skill_version::version(now))
        };
        if comparable.is_some_and(is_unchanged) {
            self.result.unchanged += 1;
            return;
        }
        let then = loaded.text.masked(&self.app.settings.policy);
        self.add_difference(
            loaded.role,
            &loaded.path,
            Record::Transcript,
            Some(&then),
            comparable,
        );
    }

    fn add_difference(
        &mut self,
        role: FileRole,
        path: &str,
        then_from: Record,
        then: Option<&str>,
        now: Option<&str>,
    ) {
        // With the project gone, a missing file says nothing about what was done to it.
        let status = match now {
            Some(_) => Status::Changed,
            None if self.project.is_some() => Status::Removed,
            None => Status::Unknown,
        };
        let diff = then
            .filter(|_| status != Status::Unknown)
            .map(|then| self.diff(then, now.unwrap_or("")));
        self.add_change(role, path, status, then_from, diff);
    }

    fn current_text(&self, path: &str) -> Option<String> {
        files::read_text(Path::new(path))
            .ok()
            .map(|now| text::plain(&now).into_owned())
    }

    fn diff(&self, then: &str, now: &str) -> String {
        if self.app.settings.policy.withholds_content() {
            return String::new();
        }
        let [then, now] = [then, now].map(|text| {
            self.app.settings.policy.mask_within(text.trim(), 1 << 20)
                + if text.is_empty() { "" } else { "\n" }
        });
        let diff = similar::TextDiff::configure()
            .timeout(std::time::Duration::from_secs(2))
            .diff_lines(&then, &now);
        diff.unified_diff()
            .context_radius(2)
            .header("then", "now")
            .to_string()
    }

    fn add_change(
        &mut self,
        role: FileRole,
        path: &str,
        status: Status,
        then_from: Record,
        diff: Option<String>,
    ) {
        let loaded = &self.session.loaded;
        let reached_model = match role {
            _ if loaded.iter().any(|loaded| loaded.path == path) => Some(true),
            _ if status == Status::Added => Some(false),
            FileRole::Skill => Some(
                self.session
                    .skills()
                    .any(|load| Skill::same_name(&load.skill, effects::skill_name(path))),
            ),
            // Only a transcript that records instructions at all can show that one was left out.
            FileRole::Instructions => loaded
                .iter()
                .any(|loaded| loaded.role == FileRole::Instructions)
                .then_some(false),
            FileRole::Settings | FileRole::Plugin => None,
        };
        let path = self.app.settings.policy.mask(path);
        self.result.changes.push(Change {
            kind: Some(role),
            path,
            status,
            reached_model,
            then_from,
            diff,
        });
    }
}
