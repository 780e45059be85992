use std::time::Duration;

use anyhow::Context;

use super::prelude::*;
use crate::front::cli::timeline::{Entry, Printer};
use crate::timeline::SessionFiles;

/// Print the end of a session's log, and follow it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sesslog tail last -f")]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,
    /// Keep printing events as they are logged
    #[arg(short, long)]
    follow: bool,
    /// Start with this many events
    #[arg(short = 'n', long, value_name = "N", default_value_t = 20)]
    limit: usize,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let mut session = self.session.load(app)?;
        let mut printer = Printer {
            cwd: session.context.cwd.clone(),
            ..Default::default()
        };
        let records = SessionFiles {
            id: session.id.clone(),
            log: session.log.clone(),
            files: None,
        };
        let log_line = |entry: &Entry| {
            entry
                .event
                .origin
                .as_ref()
                .filter(|origin| Some(&*origin.file) == records.log.as_deref())
                .map(|origin| origin.line)
        };
        let (mut printed, mut length) = (None, 0);
        loop {
            let entries = Entry::all(app, &session);
            let skipped = if length == 0 {
                entries.len().saturating_sub(self.limit)
            } else {
                0
            };
            for entry in entries[skipped..]
                .iter()
                .filter(|entry| length == 0 || log_line(entry) > printed)
            {
                if out.json {
                    out.line(serde_json::to_string(entry)?)
                } else {
                    printer.print(out, entry)
                }?;
            }
            printed = printed.max(entries.iter().filter_map(log_line).max());
            if !self.follow {
                return out.losses(&session.problems);
            }
            out.flush()?;
            let log = records
                .log
                .as_ref()
                .context("this session has no log to follow; `sesslog doctor` says why")?;
            let size = || {
                log.metadata()
                    .map(|file| file.len().max(1))
                    .with_context(|| format!("{} is gone", log.display()))
            };
            while size()? == length {
                std::thread::sleep(Duration::from_millis(150));
            }
            length = size()?;
            // All of it is read again, so that numbers and evidence are those that `show` gives.
            session = records
                .load(app)
                .context(crate::timeline::catalog::Excluded)?;
        }
    }
}
