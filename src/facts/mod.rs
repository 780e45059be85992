//! What several analyses need to know of a session. Each fact is worked out once, on first use, so
//! that no two features can answer one question differently.

pub mod changed_files;
pub mod checks;
pub mod command_lines;
pub mod commits;
pub mod files;
mod folders;
pub mod place;
pub mod scratch;
#[cfg(test)]
pub mod testing;
pub mod turns;

use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;

use crate::config::Settings;
use crate::english::prompt::{self, Reading};
use crate::model::{Event, Fingerprint};
use crate::shell::{self, Command};
use crate::timeline::Session;
use checks::CheckHistory;
use scratch::Scratch;
use turns::Turns;

pub struct Facts<'a> {
    pub session: &'a Session,
    pub settings: &'a Settings,
    /// The files as they are now, for a claim that is made after the last event.
    pub files_now: Option<Fingerprint>,
    commands: Vec<OnceCell<Vec<Command>>>,
    prompts: Vec<OnceCell<Option<Reading>>>,
    folders: OnceCell<Vec<Rc<Path>>>,
    turns: OnceCell<Turns>,
    checks: OnceCell<CheckHistory>,
    scratch: OnceCell<Scratch>,
}

impl<'a> Facts<'a> {
    pub fn of(session: &'a Session, settings: &'a Settings) -> Self {
        let events = session.events.len() + session.inherited.len();
        Self {
            session,
            settings,
            files_now: None,
            commands: vec![OnceCell::new(); events],
            prompts: vec![OnceCell::new(); events],
            folders: OnceCell::new(),
            turns: OnceCell::new(),
            checks: OnceCell::new(),
            scratch: OnceCell::new(),
        }
    }

    /// The facts as if no check had run, for a hook that needs no verdict and has no time for one.
    pub fn without_checks(session: &'a Session, settings: &'a Settings) -> Self {
        Self {
            checks: CheckHistory::default().into(),
            ..Self::of(session, settings)
        }
    }

    /// Every event with its index, starting with those that a fork inherited. Their indexes follow
    /// the session's own, so that each fact can be asked of them too.
    pub fn whole_history(&self) -> impl Iterator<Item = (usize, &'a Event)> + use<'a> {
        let own = &self.session.events;
        let inherited = (own.len()..).zip(self.session.inherited.iter());
        inherited.chain(own.iter().enumerate())
    }

    fn event(&self, index: usize) -> &'a Event {
        let Session {
            events, inherited, ..
        } = self.session;
        events
            .get(index)
            .unwrap_or_else(|| &inherited[index - events.len()])
    }

    /// With `metadata_only`, a log has no commands or paths, so only a transcript can show them.
    pub fn has_commands(&self) -> bool {
        self.session.transcript.is_some() || self.settings.policy.keeps_content()
    }

    /// The commands of the event at `index`: those of a call's line, or of the person's own `!` line.
    pub fn commands(&self, index: usize) -> &[Command] {
        self.commands[index].get_or_init(|| {
            let event = self.event(index);
            let of_call = event.call().and_then(|call| call.command.as_deref());
            let line = of_call.or(event.user_command());
            line.map(shell::parse).unwrap_or_default()
        })
    }

    /// What kind of message the person typed at the event at `index`, if they typed one.
    pub fn prompt(&self, index: usize) -> Option<Reading> {
        *self.prompts[index].get_or_init(|| self.event(index).user_words().map(prompt::read))
    }

    /// Whether the event at `index` is a request that tells the agent it got something wrong.
    pub fn is_correction(&self, index: usize) -> bool {
        self.event(index).is_request() && self.prompt(index).is_some_and(|said| said.corrects)
    }

    /// The folder that the event at `index` happened in. For a call, the one that it started in.
    pub fn folder(&self, index: usize) -> &Path {
        &self.folders.get_or_init(|| folders::of(self.session))[index]
    }

    pub fn turns(&self) -> &Turns {
        self.turns.get_or_init(|| Turns::of(self))
    }

    pub fn checks(&self) -> &CheckHistory {
        self.checks.get_or_init(|| CheckHistory::of(self))
    }

    pub fn scratch(&self) -> &Scratch {
        self.scratch.get_or_init(|| Scratch::of(self))
    }

    /// Whether an edit that matters to the project is recorded after the event at `index`.
    pub fn has_edit_after(&self, index: usize) -> bool {
        let mut edits = self.checks().edits_between((index, usize::MAX), usize::MAX);
        edits.any(|edit| {
            edit.tree
                .iter()
                .any(|tree| edit.affects(tree, self.settings))
        })
    }

    /// An event's number, or its time where the start of the session was not read.
    pub fn place(&self, index: usize) -> String {
        match self.session.events[index].ts {
            Some(ts) if self.session.is_partial => ts.local("%H:%M:%S"),
            _ => (index + 1).to_string(),
        }
    }
}
