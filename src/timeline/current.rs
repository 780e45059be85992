//! Which session a shell belongs to. Only the host can say: sesslog never guesses from file times.

use anyhow::{Result, bail};

use crate::config::App;
use crate::hosts::{self, ShellSession};
use crate::model::{EventKind, HostId, StartSource};
use crate::store::log;
use crate::store::state::State;
use crate::util::process_id::Process;
use crate::util::time::Time;

pub fn session(app: &App) -> Result<Option<ShellSession>> {
    let mut sessions: Vec<_> = hosts::ALL
        .iter()
        .filter_map(|host| host.shell_session(&app.paths))
        .collect();
    // When one host runs inside another, the shell has the variables of each.
    if let [first, second, ..] = sessions.as_slice() {
        let Some(inner) = nearest_host().or_else(|| last_started(app, &sessions)) else {
            bail!(
                "this shell belongs to both {} and {}, and nothing shows which is the inner one; \
                 name the session",
                first.id,
                second.id
            );
        };
        sessions.retain(|session| session.host == inner);
    }
    let Some(mut session) = sessions.pop() else {
        return Ok(None);
    };
    if !session.names_agent {
        session.agent_id = calling_agent(app, &session);
    }
    Ok(Some(session))
}

/// The host whose process is the nearest above this one, where the system shows that.
fn nearest_host() -> Option<HostId> {
    Process::ancestors().find_map(|process| {
        let host = hosts::ALL
            .into_iter()
            .find(|host| host.is_own_process(process.pid, &process.name))?;
        Some(host.id())
    })
}

/// `None` unless the start of each session is known.
fn last_started(app: &App, sessions: &[ShellSession]) -> Option<HostId> {
    let starts = sessions
        .iter()
        .map(|session| Some((started(app, session)?, session)));
    let (_, last) = starts
        .collect::<Option<Vec<_>>>()?
        .into_iter()
        .max_by_key(|(start, _)| *start)?;
    Some(last.host.clone())
}

fn started(app: &App, session: &ShellSession) -> Option<Time> {
    let log = log::read(&app.paths.log(&session.id), &app.settings.policy, None);
    let start = log.events.iter().rfind(|event| match event.kind {
        EventKind::SessionStart { source, .. } => source != StartSource::Compact,
        _ => false,
    });
    start?.ts
}

/// The subagent whose running call is this sesslog command, if it can only be one.
fn calling_agent(app: &App, session: &ShellSession) -> Option<String> {
    let open_calls = State::peek(&app.paths, &session.id).open_calls;
    let mut callers = open_calls
        .into_iter()
        .filter(|call| call.runs_sesslog)
        .map(|call| call.agent_id);
    let first = callers.next()?;
    if callers.all(|other| other == first) {
        first
    } else {
        None
    }
}
