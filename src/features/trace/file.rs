//! Finding a file among the edits that a session made, with an editor or in a shell.

use std::path::{Path, PathBuf};

use super::place::{RepositoryPath, resolved};
use super::{Deed, Match, Row};
use crate::analysis::judge::{Claim, judge};
use crate::analysis::requests::Behind;
use crate::config::App;
use crate::facts::Facts;
use crate::facts::checks::EditKind;
use crate::model::EventKind;
use crate::shell::path::normalise;
use crate::timeline::Session;
use crate::util::files;
use crate::util::time::Period;

pub struct WantedFile {
    pub path: PathBuf,
    in_main_checkout: PathBuf,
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
        Self {
            in_main_checkout: masked(&place.map_or(path.clone(), |place| place.path())),
            ending: is_unplaced.then(|| masked(&normalise(typed.trim_start_matches("./")))),
            path: masked(&path),
        }
    }

    pub(super) fn find_in(&self, session: &Session, app: &App, period: Period) -> Option<Row> {
        let name = files::name(&self.path);
        let mut calls = session.tools();
        calls.find(|(_, call)| call.subject().contains(name))?;

        let facts = Facts::of(session, &app.settings);
        let mut found = Vec::new();
        for edit in &facts.checks().edits {
            let event = &session.events[edit.step.0];
            // The host also notes what the user or a formatter changed.
            if event.tool().is_some() && period.holds(event.ts.or(session.modified)) {
                let named = edit.files.iter().filter(|file| files::name(file) == name);
                let matches = named.filter_map(|file| {
                    Some((
                        self.compare(file, edit.tree.as_deref(), session)?,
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

    fn compare(&self, file: &Path, tree: Option<&Path>, session: &Session) -> Option<Match> {
        let real = resolved(file);
        let place = RepositoryPath::recorded(file, tree, session);
        if real == self.path {
            Some(Match::Path)
        } else if place.map_or(real, |place| place.path()) == self.in_main_checkout {
            Some(Match::Worktree)
        } else {
            let ending = self.ending.as_ref()?;
            file.ends_with(ending).then_some(Match::PathEnding)
        }
    }
}

/// Every check is out of date just after an edit, so it is judged when the agent hands back.
fn end_of_turn(session: &Session, index: usize) -> usize {
    let later = session.events[index..].iter().position(|event| {
        event.is_main() && matches!(event.kind, EventKind::Stop { .. } | EventKind::Interrupt)
    });
    later.map_or(session.events.len(), |later| index + later)
}
