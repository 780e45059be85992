//! Which session a shell belongs to. Only the host's word counts: there is no guessing from the newest file.

use anyhow::{Result, bail};

use crate::config::App;
use crate::hosts::environment::{self, ShellSession};
use crate::model::{EventKind, HostId, StartSource};
use crate::store::log;
use crate::store::state::State;

pub fn session(app: &App) -> Result<Option<ShellSession>> {
    let mut sessions = environment::shell_sessions();
    if let [claude, codex] = sessions.as_slice() {
        // One host runs inside the other, and the inner one is meant: the nearer process, else the later start.
        let by_start = || {
            Some(if started(app, claude)? > started(app, codex)? {
                HostId::Claude
            } else {
                HostId::Codex
            })
        };
        let Some(inner) = environment::nearest_host().or_else(by_start) else {
            bail!(
                "this shell belongs to both {} and {}, and nothing shows which is the inner one; name the session",
                claude.id,
                codex.id
            );
        };
        sessions.retain(|session| session.host == inner);
    }
    Ok(sessions.pop().map(|session| ShellSession {
        agent_id: session
            .agent_id
            .clone()
            .or_else(|| calling_agent(app, &session)),
        ..session
    }))
}

fn started(app: &App, session: &ShellSession) -> Option<crate::util::time::Time> {
    let (events, _) = log::read(&app.paths.log(&session.id), &app.settings);
    events
        .iter()
        .rev()
        .find(|event| matches!(event.kind, EventKind::SessionStart { source, .. } if source != StartSource::Compact))?
        .ts
}

/// Claude Code gives a subagent's shell no variable of its own, but PreToolUse saw whose call is running.
fn calling_agent(app: &App, session: &ShellSession) -> Option<String> {
    let state = State::peek(&app.paths, &session.id);
    let mut callers = state
        .open_calls
        .into_iter()
        .filter(|call| call.runs_sesslog)
        .map(|call| call.agent_id);
    let first = callers.next()?;
    first
        .clone()
        .filter(|_| session.host == HostId::Claude && callers.all(|other| other == first))
}
