//! Finding stored handoffs: listing them, choosing one, and linking them to sessions.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::Serialize;

use super::{Document, Section};
use crate::config::App;
use crate::features::handoff::working_tree;
use crate::model::{Event, EventKind, HandoffAction, SessionId};
use crate::privacy::{Exclusions, FieldMasker, Masked, Sensitive};
use crate::store::activity::Seat;
use crate::store::state::State;
use crate::store::{handoffs, log};
use crate::timeline::{Session, current};
use crate::util::time::{DAY, Time};
use crate::util::{files, git, string_enum, text};

/// How long a handoff is offered to new sessions.
const OFFER_PERIOD: i64 = 7 * DAY;
const LOG_TIMEOUT: Duration = Duration::from_secs(2);

string_enum! {
    pub enum HandoffStatus { Waiting, Resumed, Superseded, Old }
}

/// One row of `handoff list`.
#[derive(Debug, Serialize)]
pub struct Entry {
    #[serde(serialize_with = "crate::util::os::lossy_path")]
    pub path: PathBuf,
    pub status: HandoffStatus,
    pub created: Option<Time>,
    pub session_id: Option<String>,
    pub repository: Option<String>,
    pub branch: Option<String>,
    /// The focus, else the goal.
    pub about: Option<String>,
    #[serde(skip)]
    checkout: Option<PathBuf>,
}

/// What ties a handoff's author to the session that looks for one, strongest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Nearness {
    was_cleared: bool,
    same_worktree: bool,
    /// Some hosts report a `/clear` as any other start.
    same_process: bool,
}

impl Entry {
    fn new(path: &Path, document: &Document, superseded: bool) -> Self {
        let front = document.front_matter.clone();
        let created = front.created.into_iter().chain(files::modified(path)).min();
        let status = if superseded {
            HandoffStatus::Superseded
        } else if handoffs::was_resumed(path) {
            HandoffStatus::Resumed
        } else if created < Some(Time::now().plus(-OFFER_PERIOD)) {
            HandoffStatus::Old
        } else {
            HandoffStatus::Waiting
        };
        let focus = document.items(Section::Focus).first();
        Self {
            path: path.to_owned(),
            status,
            created,
            session_id: front.session_id,
            repository: front.repository,
            branch: front.branch,
            about: focus.or(document.items(Section::Goal).first()).cloned(),
            checkout: front.checkout,
        }
    }

    fn is_from(&self, worktree: &Path) -> bool {
        self.checkout
            .as_deref()
            .is_some_and(|own| git::worktree_of(own) == worktree)
    }

    fn nearness(&self, app: &App, seat: &Seat, worktree: &Path) -> Nearness {
        let author = self.session_id.as_deref().filter(|_| self.is_waiting());
        let author = author.and_then(SessionId::new);
        let author = author.map(|id| State::peek(&app.paths, &id).activity);
        let author = author.unwrap_or_default();
        Nearness {
            was_cleared: seat.was_cleared_of(&author),
            same_worktree: self.is_from(worktree),
            same_process: seat.shares_process_with(&author),
        }
    }

    fn is_waiting(&self) -> bool {
        self.status == HandoffStatus::Waiting
    }
}

impl Sensitive for Entry {
    fn mask(&mut self, masker: &FieldMasker) {
        masker.whole(self.about.iter_mut().chain(&mut self.branch));
        self.about = self.about.as_ref().map(|about| text::line(about, 100));
    }

    fn drop_content(&mut self) {
        self.about = None;
    }

    fn is_excluded(&self, exclusions: &Exclusions) -> bool {
        let checkout = self.checkout.as_deref().and_then(Path::to_str);
        let mut folders = self.repository.as_deref().into_iter().chain(checkout);
        folders.any(|folder| exclusions.covers(folder))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    ThisRepository,
    AllRepositories,
}

/// The stored handoffs, newest first.
pub fn list(app: &App, scope: Scope) -> Vec<Masked<Entry>> {
    let folders = match scope {
        Scope::ThisRepository => vec![handoffs::folder(
            &app.paths,
            &working_tree::current_repository(),
        )],
        Scope::AllRepositories => files::entries(&app.paths.handoffs()),
    };
    let mut entries: Vec<_> = folders
        .iter()
        .flat_map(|folder| entries_in(folder, None))
        .filter_map(|entry| app.settings.policy.load(entry))
        .collect();
    entries.sort_by_key(|entry| Reverse(entry.created));
    entries
}

pub struct Choice {
    pub path: PathBuf,
    /// Why this one was taken, if it was not the only candidate.
    pub notice: Option<String>,
}

/// The named handoff, else the one that this session is offered, else this repository's newest.
pub fn choose(app: &App, named: Option<PathBuf>) -> Result<Choice> {
    if let Some(name) = named {
        return Ok(Choice {
            path: std::path::absolute(find_by_name(app, name))?,
            notice: None,
        });
    }
    let here = git::worktree_of(&std::env::current_dir()?);
    let mut entries = list(app, Scope::ThisRepository);
    let session = current::session(app).ok().flatten();
    let seat = session.map(|session| State::peek(&app.paths, &session.id).activity.seat());
    let seat = seat.unwrap_or_default();
    entries.sort_by_cached_key(|entry| Reverse(entry.nearness(app, &seat, &here)));
    let waiting: Vec<_> = entries.iter().filter(|entry| entry.is_waiting()).collect();
    let entry = waiting.first().copied().or(entries.first()).context(
        "this repository has no handoff; `sesslog handoff list --all` shows those of the others",
    )?;
    let notice = (waiting.len() != 1).then(|| {
        let which = match entry.nearness(app, &seat, &here) {
            Nearness {
                was_cleared: true, ..
            } => "that of the session that was cleared",
            Nearness {
                same_process: true, ..
            } => "the newest from this client",
            Nearness {
                same_worktree: true,
                ..
            } => "the newest of this worktree",
            _ => "the newest",
        };
        format!(
            "{} waiting here, so this is {which}; `sesslog handoff list` shows them all",
            text::count(waiting.len(), "handoff"),
        )
    });
    Ok(Choice {
        path: entry.path.clone(),
        notice,
    })
}

/// A name is a path, or the end of a stored handoff's path.
fn find_by_name(app: &App, name: PathBuf) -> PathBuf {
    if name.exists() {
        return name;
    }
    let entries = list(app, Scope::AllRepositories);
    let stored = entries.iter().find(|entry| entry.path.ends_with(&name));
    stored.map_or_else(
        || handoffs::locate(&app.paths, &name),
        |entry| entry.path.clone(),
    )
}

/// The handoff that this session resumed or last saved. Never just the repository's newest.
pub fn latest_of(app: &App, session: &Session) -> Option<PathBuf> {
    let paths = &app.paths;
    for event in session.events.iter().rev() {
        if let EventKind::Handoff { path, .. } = &event.kind {
            return Some(handoffs::locate(paths, Path::new(path)));
        }
    }
    // The log may have been pruned, but a handoff names its session.
    let repository = working_tree::repository(session, &app.settings.policy)?;
    entries_in(&handoffs::folder(paths, &repository), None)
        .into_iter()
        .find(|entry| entry.session_id.as_ref() == Some(&session.id))
        .map(|entry| entry.path)
}

pub struct Offer {
    pub to_model: String,
    pub to_person: String,
}

/// One line for a new session in `cwd`, and one for its user. It does not start the work, since
/// the user may want something else.
pub fn offer(app: &App, repository: &str, cwd: &Path, seat: &Seat) -> Option<Offer> {
    let since = Time::now().plus(-OFFER_PERIOD);
    let mut waiting = entries_in(&handoffs::folder(&app.paths, repository), Some(since));
    waiting.retain(Entry::is_waiting);
    let others = match waiting.len().checked_sub(1)? {
        0 => String::new(),
        more => format!(" (and {more} more)"),
    };
    let here = git::worktree_of(cwd);
    waiting.sort_by_cached_key(|entry| Reverse(entry.nearness(app, seat, &here)));
    let policy = &app.settings.policy;
    let entry = waiting.into_iter().find_map(|entry| policy.load(entry))?;
    let elsewhere = match entry.checkout {
        Some(_) if !entry.is_from(&here) => ", from another worktree",
        _ => "",
    };
    let path = text::line(&entry.path.to_string_lossy(), 400);
    let about = entry
        .about
        .as_ref()
        .filter(|_| policy.require_content().is_ok());
    let about = about.map_or(String::new(), |about| {
        format!(": {}", about.trim_end_matches('.'))
    });
    Some(Offer {
        to_model: format!(
            "A handoff is waiting for this repository{others}{elsewhere}: {path}. Do not start on \
             it unless the user asks; the resume-handoff skill picks it up."
        ),
        to_person: format!(
            "sesslog: a handoff is waiting{others}{elsewhere}{about}. Say \"resume the handoff\" \
             to pick it up."
        ),
    })
}

/// Records in a session's log that it saved or resumed a handoff. This is what links the chain.
pub fn log_action(app: &App, session_id: &str, action: HandoffAction, path: &Path) -> Result<()> {
    let Some(id) = SessionId::new(session_id) else {
        return Ok(());
    };
    let event = Event::new(EventKind::Handoff {
        action,
        path: path.to_string_lossy().into_owned(),
    });
    log::append(app, &id, vec![event], Instant::now() + LOG_TIMEOUT)?;
    Ok(())
}

/// A folder's handoffs, newest first. They are not masked, so only their paths may be shown.
fn entries_in(folder: &Path, since: Option<Time>) -> Vec<Entry> {
    let documents: Vec<_> = handoffs::list(folder, since)
        .into_iter()
        .filter_map(|path| Some((Document::parse(&files::read_text(&path).ok()?), path)))
        .collect();
    let superseded: HashSet<_> = documents
        .iter()
        .filter_map(|(document, _)| document.front_matter.previous_handoff.as_deref())
        .map(files::name)
        .collect();
    let mut entries: Vec<_> = documents
        .iter()
        .map(|(document, path)| Entry::new(path, document, superseded.contains(&files::name(path))))
        .collect();
    entries.sort_by_key(|entry| Reverse(entry.created));
    entries
}
