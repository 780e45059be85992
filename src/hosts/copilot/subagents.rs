//! Finding the session that a running subagent belongs to. Only that session's transcript says.

use std::cmp::Reverse;
use std::path::Path;

use super::files::Files;
use super::latest;
use super::wire::Record;
use crate::hosts::TranscriptFiles;
use crate::hosts::plugin::Caller;
use crate::model::SessionId;
use crate::util::jsonl;

/// How many sessions are searched, the latest to change first.
const MOST_RUNNING: usize = 16;

/// A subagent's shell has an id that is neither its own nor its session's. The usage of the reply
/// that made the call is booked to that id.
pub fn owner_of_shell(folder: &Path, shell_id: &str) -> Option<Caller> {
    let is_booked = |record: &Record| record.usage().accounting.session == shell_id;
    latest::once_written(|| find(folder, shell_id, is_booked))
}

pub fn session_of(folder: &Path, agent_id: &str) -> Option<SessionId> {
    let caller = find(folder, agent_id, |record| record.agent_id == agent_id)?;
    Some(caller.session_id)
}

fn find(folder: &Path, needle: &str, is_it: impl Fn(&Record) -> bool) -> Option<Caller> {
    let mut sessions: Vec<_> = Files::discover(folder).collect();
    sessions.sort_by_cached_key(|session| Reverse(session.modified()));
    sessions.iter().take(MOST_RUNNING).find_map(|session| {
        jsonl::find_last(session.path(), 0, &[needle], |json| {
            let record = Some(json.read::<Record>()).filter(&is_it)?;
            Some(Caller {
                session_id: SessionId::new(session.id())?,
                agent_id: (!record.is_main()).then(|| record.agent_id.into()),
            })
        })
    })
}
