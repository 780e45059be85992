//! Which session a shell belongs to. Only the host can say: sesslog never guesses from file times.

use anyhow::{Result, bail};

use crate::config::App;
use crate::hosts::{self, ShellSession};
use crate::model::{EventKind, HostId, StartSource};
use crate::store::activity::Stage;
use crate::store::log;
use crate::store::state::{OpenCall, State};
use crate::util::process_id::Process;
use crate::util::time::Time;

pub fn session(app: &App) -> Result<Option<ShellSession>> {
    let mut sessions: Vec<_> = hosts::ALL
        .iter()
        .filter_map(|host| host.shell?.session(&app.paths))
        .collect();
    let above = session_above(app);
    sessions.extend(above.iter().map(|(session, _)| session.clone()));
    // When one host runs inside another, the shell has the variables of each.
    if let [first, second, ..] = sessions.as_slice() {
        let Some(inner) = nearest_host(above.as_ref()).or_else(|| last_started(app, &sessions))
        else {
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

/// For a host that does not tell its shells their session: the one that its hooks last reported from
/// the nearest process above this one, and that process.
fn session_above(app: &App) -> Option<(ShellSession, u32)> {
    let mut hosts = hosts::ALL.into_iter();
    let host = hosts
        .find(|host| {
            host.shell
                .is_some_and(|shell| shell.runs_shell_without_id())
        })?
        .id();
    let mut live: Vec<_> = State::ids(&app.paths)
        .map(|id| (State::peek(&app.paths, &id), id))
        .filter(|(state, _)| {
            state.context.host.as_ref() == Some(&host) && state.activity.stage != Stage::Ended
        })
        .collect();
    let process = Process::ancestors().map(Process::into_id).find(|process| {
        let mut states = live.iter();
        states.any(|(state, _)| state.activity.process.as_ref() == Some(process))
    })?;
    live.retain(|(state, _)| state.activity.process.as_ref() == Some(&process));
    // An editor runs several sessions in one process. This shell is then one of their calls.
    let tests: [fn(&OpenCall) -> bool; 2] =
        [|open| open.call.command.is_some(), |open| open.runs_sesslog];
    for could_be_this in tests {
        if live.len() > 1 {
            live.retain(|(state, _)| state.open_calls.iter().any(could_be_this));
        }
    }
    let [(_, id)] = &live[..] else { return None };
    let session = ShellSession {
        host,
        id: id.clone(),
        agent_id: None,
        names_agent: false,
        variable: "process",
    };
    Some((session, process.pid))
}

/// The host whose process is the nearest above this one, where the system shows that.
fn nearest_host(above: Option<&(ShellSession, u32)>) -> Option<HostId> {
    Process::ancestors().find_map(|process| {
        if let Some((session, _)) = above.filter(|(_, pid)| *pid == process.pid) {
            return Some(session.host.clone());
        }
        let host = hosts::ALL
            .into_iter()
            .find(|host| host.is_own_process(process.pid, &process.name))?;
        Some(host.id())
    })
}

/// The host of the session that started last, if the start of each is known.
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
