//! Following a session's log as it grows.

use std::time::Duration;

use anyhow::{Context, Result};

use super::entries::Entry;
use crate::config::App;
use crate::model::Event;
use crate::timeline::{Session, SessionFiles, catalog};

const POLL: Duration = Duration::from_millis(150);

pub struct Tail<'a> {
    app: &'a App,
    pub session: Session,
    start: Start,
    /// The log's size before it was last read, where that is known.
    log_size: Option<u64>,
}

/// Where the entries that are still to be shown begin.
#[derive(Clone, Copy)]
enum Start {
    /// This many before the end.
    Last(usize),
    /// After this line of the log, if any has been shown.
    AfterLine(Option<u32>),
}

impl<'a> Tail<'a> {
    /// Starts with the last `limit` events.
    pub fn new(app: &'a App, session: Session, limit: usize) -> Self {
        Self {
            app,
            session,
            start: Start::Last(limit),
            log_size: None,
        }
    }

    /// The entries that are new since the last wait.
    pub fn entries(&self) -> Vec<Entry<'_>> {
        let mut entries = Entry::all(self.app, &self.session);
        match self.start {
            Start::Last(limit) => entries.split_off(entries.len().saturating_sub(limit)),
            Start::AfterLine(line) => {
                entries.retain(|entry| self.log_line(entry.event) > line);
                entries
            }
        }
    }

    /// Blocks until the log may have changed, and reads it again.
    pub fn wait_for_more(&mut self) -> Result<()> {
        let shown = match self.start {
            Start::Last(_) => None,
            Start::AfterLine(line) => line,
        };
        let lines = self
            .session
            .events
            .iter()
            .filter_map(|event| self.log_line(event));
        self.start = Start::AfterLine(shown.max(lines.max()));

        let log = self.session.log.clone();
        let log = log.context("this session has no log to follow; `sesslog doctor` says why")?;
        let size = || {
            let size = log.metadata().map(|file| file.len());
            size.with_context(|| format!("{} is gone", log.display()))
        };
        while Some(size()?) == self.log_size {
            std::thread::sleep(POLL);
        }
        self.log_size = Some(size()?);
        // All of it is read again, so that numbers and evidence are those that `show` gives.
        let files = SessionFiles {
            id: self.session.id.clone(),
            log: Some(log),
            files: None,
        };
        self.session = files.load(self.app).context(catalog::Excluded)?;
        Ok(())
    }

    /// `None` for an event that only the transcript has.
    fn log_line(&self, event: &Event) -> Option<u32> {
        let origin = event.origin.as_ref()?;
        (Some(&*origin.file) == self.session.log.as_deref()).then_some(origin.line)
    }
}
