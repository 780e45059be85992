//! Following a session's log as it grows.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result};

use super::entries::Entry;
use crate::config::App;
use crate::model::Event;
use crate::store::log_follower::{LogFollower, NewLines};
use crate::timeline::{Session, SessionFiles};

const POLL: Duration = Duration::from_millis(150);

pub struct Tail<'a> {
    app: &'a App,
    pub session: Session,
    selection: Selection,
    follower: Option<LogFollower>,
    /// Lines that were logged after the session was read, and before the follower began.
    missed: Range<u32>,
}

/// Which of the session's events are to be shown.
enum Selection {
    /// This many at the end.
    Last(usize),
    /// The entries on these lines of the log.
    Lines(Range<u32>),
    /// All: the session holds only new events, which follow the one with this number.
    After(usize),
}

impl<'a> Tail<'a> {
    /// Starts with the last `limit` events.
    pub fn new(app: &'a App, session: Session, limit: usize) -> Self {
        Self {
            app,
            session,
            selection: Selection::Last(limit),
            follower: None,
            missed: 0..0,
        }
    }

    /// Notes where the log ends now, for [`Self::wait_for_more`] to go on from.
    pub fn start_following(&mut self) -> Result<()> {
        let Some(log) = self.session.log.as_deref() else {
            return Ok(());
        };
        let mut follower = LogFollower::new(log.into());
        let end = follower.read(&self.app.settings.policy)?.numbers.end;
        let events = self.session.events.iter();
        let last_read = events.filter_map(|event| self.log_line(event)).max();
        self.missed = last_read.unwrap_or(0) + 1..end;
        self.follower = Some(follower);
        Ok(())
    }

    /// The entries that are new since the last wait.
    pub fn entries(&self) -> Vec<Entry<'_>> {
        let mut entries = Entry::all(self.app, &self.session);
        match &self.selection {
            Selection::Last(limit) => {
                entries.drain(..entries.len().saturating_sub(*limit));
            }
            Selection::Lines(lines) => {
                let is_selected = |line| lines.contains(&line);
                entries.retain(|entry| self.log_line(entry.event).is_some_and(is_selected));
            }
            Selection::After(number) => {
                for entry in &mut entries {
                    entry.n += number;
                }
            }
        }
        entries
    }

    /// Blocks until the log has new lines.
    pub fn wait_for_more(&mut self) -> Result<()> {
        let missed = std::mem::take(&mut self.missed);
        if !missed.is_empty() {
            return self.read_session_again(missed);
        }
        let mut new = self.wait_for_lines()?;
        let has_started_again = new.numbers.start == 1;
        // A phase's verdict rests on the whole session, its transcript included.
        let has_phase = new.events.iter().any(|event| event.phase().is_some());
        if has_started_again || has_phase || new.has_damage {
            return self.read_session_again(new.numbers);
        }
        // A plugin that is registered twice logs each call twice.
        let mut previous = self.session.events.last().and_then(Event::tool).cloned();
        new.events.retain(|event| {
            let is_repeat = previous.is_some() && previous.as_ref() == event.tool();
            previous = event.tool().filter(|it| it.tool_use_id.is_some()).cloned();
            !is_repeat
        });
        self.selection = Selection::After(self.last_number());
        self.session.events = new.events;
        Ok(())
    }

    fn wait_for_lines(&mut self) -> Result<NewLines> {
        let follower = (self.follower.as_mut())
            .context("this session has no log to follow; `sesslog doctor` says why")?;
        loop {
            let new = follower.read(&self.app.settings.policy);
            let new = new.context("cannot read the session's log")?;
            if !new.numbers.is_empty() {
                return Ok(new);
            }
            std::thread::sleep(POLL);
        }
    }

    fn read_session_again(&mut self, lines: Range<u32>) -> Result<()> {
        let files = SessionFiles {
            id: self.session.id.clone(),
            log: self.session.log.clone(),
            files: None,
        };
        self.session = files.load(self.app)?;
        self.selection = Selection::Lines(lines);
        Ok(())
    }

    /// The number of the last event that has had its turn to be shown.
    fn last_number(&self) -> usize {
        let events = &self.session.events;
        match &self.selection {
            Selection::Last(_) => events.len(),
            Selection::Lines(lines) => {
                let is_later = |event: &&Event| self.log_line(event) >= Some(lines.end);
                events.len() - events.iter().filter(is_later).count()
            }
            Selection::After(number) => number + events.len(),
        }
    }

    /// `None` for an event that only the transcript has.
    fn log_line(&self, event: &Event) -> Option<u32> {
        let origin = event.origin.as_ref()?;
        (Some(&*origin.file) == self.session.log.as_deref()).then_some(origin.line)
    }
}
