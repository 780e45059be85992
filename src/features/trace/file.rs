//! Finding a file among the edits that a session made, with an editor or in a shell.

use std::path::{Path, PathBuf};

use super::commit::SLACK;
use super::{Deed, Match, Row};
use crate::analysis::judge::{Claim, judge};
use crate::analysis::requests::Behind;
use crate::config::App;
use crate::facts::Facts;
use crate::facts::checks::EditKind;
use crate::facts::place::{RepositoryPath, resolved};
use crate::model::EventKind;
use crate::shell::path::normalise;
use crate::timeline::Session;
use crate::util::git::Checkout;
use crate::util::time::{Period, Time};
use crate::util::{files, text};

pub struct WantedFile {
    pub path: PathBuf,
    in_main_checkout: PathBuf,
    /// Where it was in the main checkout, until each rename.
    former: Vec<(PathBuf, Time)>,
    /// What was typed, if it is relative and neither a file nor a repository is here to place it.
    ending: Option<PathBuf>,
}

impl WantedFile {
    pub(super) fn new(app: &App, here: &Path, typed: &str) -> Self {
        let path = resolved(&here.join(files::expand_home(typed, &app.paths.home)));
        let place = RepositoryPath::of(&path);
        let is_unplaced = place.is_none() && !path.exists();
        // Recorded paths are masked.
        let masked = |path: &Path| app.settings.policy.mask(&path.to_string_lossy()).into();
        let former = former_paths(&path).unwrap_or_default().into_iter();
        Self {
            former: former.map(|(path, until)| (masked(&path), until)).collect(),
            in_main_checkout: masked(&place.map_or(path.clone(), |place| place.path())),
            ending: is_unplaced.then(|| masked(&normalise(typed.trim_start_matches("./")))),
            path: masked(&path),
        }
    }

    pub(super) fn find_in(&self, session: &Session, app: &App, period: Period) -> Option<Row> {
        let paths = [&self.path]
            .into_iter()
            .chain(self.former.iter().map(|it| &it.0));
        let names = Vec::from_iter(paths.map(|path| files::name(path)));
        let mut calls = session.tools();
        calls.find(|(_, call)| text::contains_any(&call.subject(), &names))?;

        let facts = Facts::of(session, &app.settings);
        let mut found = Vec::new();
        for edit in &facts.checks().edits {
            let event = &session.events[edit.step.0];
            // The host also notes what the user or a formatter changed.
            if event.tool().is_some() && period.holds(event.ts.or(session.modified)) {
                let named = edit
                    .files
                    .iter()
                    .filter(|file| names.contains(&files::name(file)));
                let matches = named.filter_map(|file| {
                    Some((
                        self.compare(file, edit.tree.as_deref(), event.ts, session)?,
                        file,
                        edit,
                    ))
                });
                found.extend(matches.take(1));
            }
        }
        let &(matched, file, edit) = found.iter().rev().min_by_key(|(matched, ..)| *matched)?;
        let index = edit.step.0;
        let deed = Deed::Edit {
            path: file.to_string_lossy().into(),
            edits: found.len(),
            removed: edit.kind == EditKind::Removal,
        };
        let claim = Claim {
            agent_id: None,
            ..Claim::at(&facts, end_of_turn(session, index))
        };
        let (behind, checks) = (Behind::step(&facts, index), judge(&claim, &facts));
        Some(Row::new(session, index, matched, deed, &behind, &checks))
    }

    fn compare(
        &self,
        file: &Path,
        tree: Option<&Path>,
        ts: Option<Time>,
        session: &Session,
    ) -> Option<Match> {
        let real = resolved(file);
        let place = RepositoryPath::recorded(file, tree, session);
        let in_main_checkout = place.map_or(real.clone(), |place| place.path());
        let was_it = |(path, until): &(PathBuf, Time)| {
            *path == in_main_checkout && ts < Some(until.plus(SLACK))
        };
        if real == self.path {
            Some(Match::Path)
        } else if in_main_checkout == self.in_main_checkout {
            Some(Match::Worktree)
        } else if self.former.iter().any(was_it) {
            Some(Match::Renamed)
        } else {
            let ending = self.ending.as_ref()?;
            file.ends_with(ending).then_some(Match::PathEnding)
        }
    }
}

fn former_paths(path: &Path) -> Option<Vec<(PathBuf, Time)>> {
    let checkout = Checkout::find(path)?;
    let inside = path.strip_prefix(&checkout.root).ok()?.to_str()?;
    let repository = resolved(&checkout.repository());
    let names = checkout.former_names(inside).into_iter();
    Some(
        names
            .map(|(name, until)| (repository.join(name), until))
            .collect(),
    )
}

/// Every check is out of date just after an edit, so it is judged when the agent hands back.
fn end_of_turn(session: &Session, index: usize) -> usize {
    let later = session.events[index..].iter().position(|event| {
        event.is_main() && matches!(event.kind, EventKind::Stop { .. } | EventKind::Interrupt)
    });
    later.map_or(session.events.len(), |later| index + later)
}
