//! The command that continues a session in its host.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use crate::model::{Event, HostId};
use crate::privacy::masker::MASK;
use crate::timeline::Session;
use crate::util::text;
use crate::{hosts, shell};

#[derive(Serialize)]
pub struct Resume {
    pub session_id: String,
    pub host: HostId,
    pub cwd: String,
    /// A line for a POSIX shell. It changes to `cwd` first.
    pub command: String,
}

/// Fails where the host could not continue the session, and says why.
pub fn command(session: &Session) -> Result<Resume> {
    let id = text::short_id(&session.id);
    let by_hand = format!("`sesslog handoff draft {id}` carries its work to a new one");
    if let Some(parent) = session.parent.as_ref().filter(|parent| !parent.is_empty()) {
        bail!("{id} is a subagent; resume the session that started it: `sesslog resume {parent}`");
    }
    let has_main_agent = session.events.is_empty() || session.events.iter().any(Event::is_main);
    ensure!(
        session.parent.is_none() && has_main_agent,
        "{id} is a subagent; resume the session that started it, which `sesslog list` shows"
    );
    let host = session.context.host.as_ref();
    let host = host.and_then(hosts::by_id).with_context(|| match host {
        Some(host) => format!("sesslog does not know how {host} resumes a session; {by_hand}"),
        None => format!("the record does not say which host ran this session; {by_hand}"),
    })?;
    let transcript = session.transcript.as_ref().with_context(|| {
        format!(
            "{} has no transcript of this session to resume; {by_hand}",
            host.info.title
        )
    })?;

    let argument = host.transcripts.session_argument(&session.id, transcript);
    let start = (host.info.commands.resume)(&shell::quote(argument));
    let mut visited: Vec<_> = session
        .contexts()
        .filter_map(|context| context.cwd.as_deref())
        .collect();
    visited.dedup();
    let cwd = host
        .transcripts
        .resume_folder(transcript, &visited)
        .with_context(|| {
            format!("the record does not name the session's folder; run `{start}` there")
        })?;
    ensure!(
        !cwd.contains(MASK),
        "the session's folder is masked, as {cwd}; run `{start}` there"
    );
    ensure!(
        Path::new(cwd).is_dir(),
        "the session's folder, {cwd}, is gone; restore it, then run `{start}` there"
    );
    Ok(Resume {
        session_id: session.id.clone(),
        host: host.id(),
        cwd: cwd.to_owned(),
        command: shell::Dialect::here().in_folder(cwd, &start),
    })
}
