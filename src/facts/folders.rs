//! The folder that each event happened in.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use crate::model::Event;
use crate::shell::path;
use crate::timeline::Session;

/// One for each of the session's own events, and then for each that it inherited.
pub fn of(session: &Session) -> Vec<Rc<Path>> {
    let first = path::normalise(session.context.cwd.as_deref().unwrap_or(""));
    [
        follow(&first, &session.events),
        follow(&first, &session.inherited),
    ]
    .concat()
}

/// A subagent is in the main agent's folder until it names its own.
fn follow(first: &Path, events: &[Event]) -> Vec<Rc<Path>> {
    let mut cwds: HashMap<_, Rc<Path>> = HashMap::from([(None, first.into())]);
    let mut folders = Vec::with_capacity(events.len());
    for event in events {
        let agent_id = event.agent_id.as_deref();
        if let Some(cwd) = event.cwd() {
            cwds.insert(agent_id, path::normalise(cwd).into());
        }
        let cwd = cwds.get(&agent_id).unwrap_or(&cwds[&None]);
        let workdir = event.call().and_then(|call| call.workdir.as_deref());
        folders.push(workdir.map_or(cwd.clone(), |workdir| path::resolve(cwd, workdir).into()));
    }
    folders
}
