//! Saving a masked copy of a session's evidence. The originals are only read, so this is safe on
//! a live session.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::config::App;
use crate::model::EventKind;
use crate::privacy::{Exclusions, FieldMasker, Policy, Sensitive, Shareable};
use crate::store::log::Line;
use crate::store::snapshot::Snapshot;
use crate::store::{self, raw_copy};
use crate::timeline::Session;
use crate::util::files;

/// The parts of a session that [`save`] needs. It is a copy, because sharing may drop content
/// that the diagnosis still shows to the user.
pub fn shareable(session: &Session, policy: &Policy) -> Shareable<Session> {
    let events = session.events.iter().cloned();
    policy.share(Session {
        id: session.id.clone(),
        log: session.log.clone(),
        transcript: session.transcript.clone(),
        events: events.filter_map(|event| policy.load(event)).collect(),
        ..Session::default()
    })
}

/// Returns the files that it wrote.
pub fn save(app: &App, session: &Shareable<Session>, folder: &Path) -> Result<Vec<PathBuf>> {
    let policy = &app.settings.policy;
    let timeline = folder.join("timeline.jsonl");
    ensure!(
        !timeline.exists(),
        "{} already holds evidence; name another folder",
        folder.display()
    );
    write_rendered(&timeline, session, log_lines)?;
    let mut written = vec![timeline];
    if !policy.forbids_raw_copies() {
        written.extend(copy_sources(session, folder, policy)?);
    }
    for name in snapshot_names(session) {
        written.extend(copy_snapshot(app, name, folder)?);
    }
    Ok(written)
}

fn write_rendered<T>(
    path: &Path,
    value: &Shareable<T>,
    render: impl FnOnce(&T) -> serde_json::Result<String>,
) -> Result<()> {
    let mut error = None;
    let text = value.as_ref().map(|value| {
        render(value).unwrap_or_else(|cause| {
            error = Some(cause);
            String::new()
        })
    });
    match error {
        Some(error) => Err(error.into()),
        None => store::write(path, &text),
    }
}

fn log_lines(session: &Session) -> serde_json::Result<String> {
    let line = |event| Ok(serde_json::to_string(&Line::new(&session.id, event))? + "\n");
    session.events.iter().map(line).collect()
}

/// Copies the log and the transcripts that the session was read from.
fn copy_sources(session: &Session, folder: &Path, policy: &Policy) -> Result<Vec<PathBuf>> {
    let sources: BTreeSet<_> = session
        .events
        .iter()
        .filter_map(|event| Some(&*event.origin.as_ref()?.file))
        .chain(session.transcript.as_deref())
        .collect();
    let mut written = Vec::new();
    for source in sources {
        let is_log = Some(source) == session.log.as_deref();
        let copy = folder
            .join(if is_log { "log" } else { "transcript" })
            .join(files::name(source).trim_end_matches(".zst"));
        raw_copy::write(source, &copy, policy)
            .with_context(|| format!("cannot write {}", copy.display()))?;
        written.push(copy);
    }
    Ok(written)
}

fn snapshot_names(session: &Session) -> BTreeSet<&str> {
    let names = session.events.iter().filter_map(|event| match &event.kind {
        EventKind::SessionStart { snapshot, .. } => snapshot.as_deref(),
        _ => None,
    });
    names.collect()
}

fn copy_snapshot(app: &App, name: &str, folder: &Path) -> Result<Vec<PathBuf>> {
    let Some(snapshot) = Snapshot::load(app, name) else {
        return Ok(Vec::new());
    };
    let texts = snapshot
        .files
        .iter()
        .filter_map(|entry| Some((entry.hash.clone(), entry.text(app)?)))
        .collect();
    let copy = app.settings.policy.share(SnapshotCopy { snapshot, texts });
    let mut written = Vec::new();
    for (index, (hash, _)) in copy.texts.iter().enumerate() {
        let path = folder.join("texts").join(hash);
        store::write(&path, &copy.as_ref().map(|copy| &copy.texts[index].1))?;
        written.push(path);
    }
    let listing = folder.join(format!("snapshot-{name}.json"));
    write_rendered(&listing, &copy, |copy| {
        serde_json::to_string_pretty(&copy.snapshot)
    })?;
    written.push(listing);
    Ok(written)
}

struct SnapshotCopy {
    snapshot: Snapshot,
    /// The hash and text of each file that a copy was kept of.
    texts: Vec<(String, String)>,
}

impl Sensitive for SnapshotCopy {
    /// The texts were masked when they were read.
    fn mask(&mut self, masker: &FieldMasker) {
        masker.whole(self.snapshot.files.iter_mut().map(|entry| &mut entry.path));
    }

    fn drop_content(&mut self) {
        self.texts.clear();
    }

    /// Excluded files were left out when the snapshot was loaded.
    fn is_excluded(&self, _: &Exclusions) -> bool {
        false
    }
}
