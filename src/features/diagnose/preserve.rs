//! A masked copy of a session's evidence. The originals are only read, so this is safe on a live session.

use std::collections::BTreeSet;
use std::io::{BufWriter, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::config::App;
use crate::model::{Event, EventKind};
use crate::privacy::Sensitive;
use crate::privacy::masker::{self};
use crate::store::log::Line;
use crate::store::snapshot::Snapshot;
use crate::timeline::Session;
use crate::util::{files, jsonl};

/// Returns the files that it wrote.
pub fn save(app: &App, session: &Session, folder: &Path) -> Result<Vec<PathBuf>> {
    let settings = &app.settings;
    let timeline = folder.join("timeline.jsonl");
    ensure!(
        !timeline.exists(),
        "{} already holds evidence; name another folder",
        folder.display()
    );
    let line = |event: &Event| {
        let mut event = event.clone();
        if !settings.policy.keeps_content() {
            event.drop_content();
        }
        Ok(serde_json::to_string(&Line::new(&session.id, &event))? + "\n")
    };
    files::replace(
        &timeline,
        session
            .events
            .iter()
            .map(line)
            .collect::<Result<String>>()?,
    )?;
    let mut written = vec![timeline];

    // A raw record cannot be freed of an excluded folder's content, or of all content.
    if settings.policy.keeps_content() && settings.policy.exclusions().is_empty() {
        let origins = session
            .events
            .iter()
            .filter_map(|event| event.origin.as_ref())
            .map(|origin| &*origin.file);
        for source in origins
            .chain(session.transcript.as_deref())
            .collect::<BTreeSet<_>>()
        {
            let kind = if Some(source) == session.log.as_deref() {
                "log"
            } else {
                "transcript"
            };
            let copy = folder
                .join(kind)
                .join(files::name(source).trim_end_matches(".zst"));
            copy_masked(source, &copy, &settings.policy)
                .with_context(|| format!("cannot write {}", copy.display()))?;
            written.push(copy);
        }
    }
    let names = session.events.iter().filter_map(|event| {
        if let EventKind::SessionStart { snapshot, .. } = &event.kind {
            snapshot.as_ref()
        } else {
            None
        }
    });
    for (name, mut snapshot) in names
        .collect::<BTreeSet<_>>()
        .into_iter()
        .filter_map(|name| Some((name, Snapshot::load(app, name)?)))
    {
        snapshot
            .files
            .retain(|entry| !settings.policy.exclusions().covers(&entry.path));
        let texts = snapshot
            .files
            .iter()
            .filter(|_| settings.policy.keeps_content())
            .filter_map(|entry| Some((format!("texts/{}", entry.hash), entry.text(app)?)));
        for (file, text) in texts.chain([(
            format!("snapshot-{name}.json"),
            serde_json::to_string_pretty(&snapshot)?,
        )]) {
            files::replace(&folder.join(&file), settings.policy.mask(&text))?;
            written.push(folder.join(file));
        }
    }
    Ok(written)
}

/// Keeps line numbers, so that the diagnosis's pointers hold for the copy.
fn copy_masked(source: &Path, copy: &Path, policy: &crate::privacy::Policy) -> std::io::Result<()> {
    let mut out = BufWriter::new(files::create(
        copy,
        files::options().write(true).truncate(true),
    )?);
    let (mut at, mut result) = (1, Ok(()));
    jsonl::read(source, |record, line| {
        let mut value = record.to_value();
        masker::rewrite_strings(&mut value, "", &|field, text| {
            if masker::is_secret_field(field) {
                masker::MASK.into()
            } else {
                policy.mask(text)
            }
        });
        result = write!(
            out,
            "{}{value}",
            "\n".repeat((line - std::mem::replace(&mut at, line)) as usize)
        );
        if result.is_ok() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    result
        .and_then(|()| writeln!(out))
        .and_then(|()| out.flush())
}
