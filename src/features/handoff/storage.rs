//! Where handoffs are kept: in the data folder, by repository, so that removing a worktree loses none.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use super::document::{Document, Section};
use crate::config::App;
use crate::config::Paths;
use crate::model::{Event, EventKind, HandoffAction, SessionId};
use crate::store::log;
use crate::timeline::Session;
use crate::util::string_enum;
use crate::util::time::{DAY, Time};
use crate::util::{digest, files, text};

const WAITS_FOR: i64 = 7 * DAY;

string_enum! {
    pub enum HandoffStatus { Waiting, Resumed, Superseded, Old }
}

#[derive(Debug, Serialize)]
pub struct Entry {
    pub path: PathBuf,
    pub status: HandoffStatus,
    pub created: Option<Time>,
    pub session_id: Option<String>,
    pub repository: Option<String>,
    pub branch: Option<String>,
    /// The focus, else the goal.
    pub about: Option<String>,
}

pub fn repository_here() -> String {
    crate::timeline::repository_of(
        &std::env::current_dir()
            .unwrap_or_default()
            .to_string_lossy(),
    )
}

pub fn folder(paths: &Paths, repository: &str) -> PathBuf {
    let real = Path::new(repository)
        .canonicalize()
        .map_or(repository.into(), |real| {
            real.to_string_lossy().into_owned()
        });
    let name: String = text::basename(&real)
        .chars()
        .filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c))
        .take(40)
        .collect();
    paths
        .handoffs()
        .join(format!("{name}-{}", &digest::hex(&real)[..8]))
}

/// Writes a new file. It never replaces one.
pub fn store(paths: &Paths, document: &Document) -> std::io::Result<PathBuf> {
    let front = &document.front;
    let session: String = front
        .session_id
        .iter()
        .flat_map(|id| id.chars())
        .filter(char::is_ascii_alphanumeric)
        .take(8)
        .collect();
    let stem = format!(
        "{}-{session}",
        front.created.unwrap_or_default().utc("%Y%m%d-%H%M%S")
    );
    let folder = folder(paths, front.repository.as_deref().unwrap_or(""));
    let mut copy = 1;
    loop {
        let path = folder.join(if copy == 1 {
            format!("{stem}.md")
        } else {
            format!("{stem}-{copy}.md")
        });
        match files::write_new(&path, document.render()) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && path.exists() => copy += 1,
            written => return written.map(|()| path),
        }
    }
}

/// Notes in a session's log that it saved or resumed a handoff. This is what links the chain.
pub fn note(app: &App, session_id: &str, action: HandoffAction, path: &Path) -> Result<()> {
    let Some(id) = SessionId::new(session_id) else {
        return Ok(());
    };
    let event = Event::new(EventKind::Handoff {
        action,
        path: path.to_string_lossy().into_owned(),
    });
    log::append(
        app,
        &id,
        vec![event],
        Instant::now() + Duration::from_secs(2),
    )
    .map(drop)
}

/// A file beside the handoff, which itself is never changed.
pub fn mark_resumed(paths: &Paths, path: &Path) -> Result<()> {
    match path.starts_with(paths.handoffs()) {
        true => files::replace(&path.with_extension("resumed"), Time::now().to_string()),
        false => Ok(()),
    }
}

/// The handoff that this session resumed or last saved. Never just the repository's newest.
pub fn latest_of(paths: &Paths, session: &Session) -> Option<PathBuf> {
    let logged = session
        .events
        .iter()
        .rev()
        .find_map(|event| match &event.kind {
            EventKind::Handoff { path, .. } => Some(locate(paths, Path::new(path))),
            _ => None,
        });
    // The log may have been pruned, but a handoff names its session.
    logged.or_else(|| {
        let entries = list(&folder(paths, &session.repository()?), None);
        entries
            .into_iter()
            .find(|entry| entry.session_id.as_ref() == Some(&session.id))
            .map(|entry| entry.path)
    })
}

/// A stored handoff is still found after the data folder has moved.
pub fn locate(paths: &Paths, path: &Path) -> PathBuf {
    let moved = || {
        paths
            .handoffs()
            .join(files::name(files::parent(path)))
            .join(files::name(path))
    };
    if !path.exists() && moved().is_file() {
        moved()
    } else {
        path.to_owned()
    }
}

/// A folder's handoffs, newest first, less those whose files are older than `since`.
pub fn list(folder: &Path, since: Option<Time>) -> Vec<Entry> {
    let paths = files::entries(folder)
        .into_iter()
        .filter(|path| files::name(path).ends_with(".md") && files::modified(path) >= since);
    let documents: Vec<_> = paths
        .filter_map(|path| Some((Document::read(&path).ok()?, path)))
        .collect();
    let followed: Vec<_> = documents
        .iter()
        .filter_map(|(document, _)| document.front.previous_handoff.as_deref())
        .map(files::name)
        .collect();
    let entry = |(document, path): &(Document, PathBuf)| {
        let created = document
            .front
            .created
            .into_iter()
            .chain(files::modified(path))
            .min();
        let status = match () {
            _ if followed.contains(&files::name(path)) => HandoffStatus::Superseded,
            _ if path.with_extension("resumed").exists() => HandoffStatus::Resumed,
            _ if created < Some(Time::now().plus(-WAITS_FOR)) => HandoffStatus::Old,
            _ => HandoffStatus::Waiting,
        };
        let about = document
            .items(Section::Focus)
            .iter()
            .chain(document.items(Section::Goal))
            .next()
            .map(|about| text::line(about, 100));
        let front = document.front.clone();
        Entry {
            path: path.clone(),
            status,
            created,
            session_id: front.session_id,
            repository: front.repository,
            branch: front.branch,
            about,
        }
    };
    let mut entries: Vec<_> = documents.iter().map(entry).collect();
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.created));
    entries
}

/// One line for a new session. It does not start the work: the user may have come for something else.
pub fn offer(paths: &Paths, repository: &str) -> Option<String> {
    let mut waiting = list(
        &folder(paths, repository),
        Some(Time::now().plus(-WAITS_FOR)),
    );
    waiting.retain(|entry| entry.status == HandoffStatus::Waiting);
    let newest = waiting.first()?;
    let others = if waiting.len() > 1 {
        format!(" (and {} more)", waiting.len() - 1)
    } else {
        String::new()
    };
    let path = text::line(&newest.path.to_string_lossy(), 400);
    Some(format!(
        "A handoff is waiting for this repository{others}: {path}. Do not start on it unless the user asks; the resume-handoff skill picks it up."
    ))
}
