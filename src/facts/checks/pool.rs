//! Runs on the same files, from any sessions and trees, put together as if one session had made them.

use std::path::Path;

use super::{CheckHistory, CheckRun};
use crate::config::Settings;
use crate::facts::Facts;
use crate::model::{Event, EventKind, Fingerprint, ToolCall};
use crate::privacy::Masked;
use crate::shell::checks::{Extent, Observation};
use crate::timeline::Session;
use crate::util::time::Time;

/// Stands for the top of each run's own tree.
const TREE: &str = "/files";

/// A run, with all that became known of it, apart from its session.
#[derive(Clone)]
pub struct LoneRun {
    pub ts: Option<Time>,
    pub seen: Observation,
    call: ToolCall,
    at_top: bool,
}

impl CheckRun {
    pub fn alone(&self, session: &Session) -> LoneRun {
        LoneRun {
            ts: session.events[self.index].ts,
            seen: self.seen_in(Path::new(TREE)),
            call: self.call(session).clone(),
            // A session may be about one package, but a commit is all of them.
            at_top: self.inner_folder().is_empty(),
        }
    }
}

impl LoneRun {
    pub fn extent(&self) -> Extent {
        match self.at_top {
            true => self.seen.extent(),
            false => Extent::Part,
        }
    }
}

pub struct Pool<'r> {
    runs: Vec<&'r LoneRun>,
    session: Session,
    files: Fingerprint,
}

impl<'r> Pool<'r> {
    /// The nth of the runs, which are oldest first, becomes the nth event.
    pub fn new(runs: Vec<&'r LoneRun>) -> Self {
        let files = Fingerprint {
            root: TREE.into(),
            ..Fingerprint::default()
        };
        let event = |run: &&LoneRun| Event {
            ts: run.ts,
            fingerprint: Some(files.clone().into()),
            ..Event::new(EventKind::Check(run.call.clone().into()))
        };
        let session = Session {
            events: Masked::<()>::default().map(|()| runs.iter().map(event).collect()),
            is_partial: true,
            ..Session::default()
        };
        Self {
            runs,
            session,
            files,
        }
    }

    pub fn facts<'a>(&'a self, settings: &'a Settings) -> Facts<'a> {
        let run = |(index, run): (usize, &&LoneRun)| CheckRun {
            index,
            tree: TREE.into(),
            at_top: run.at_top,
            observations: vec![(index, run.seen.clone())],
            stashed_since: None,
            withdrawn_at: None,
        };
        let history = CheckHistory {
            runs: self.runs.iter().enumerate().map(run).collect(),
            ..CheckHistory::default()
        };
        Facts {
            checks: history.into(),
            files_now: Some(self.files.clone()),
            ..Facts::of(&self.session, settings)
        }
    }
}
