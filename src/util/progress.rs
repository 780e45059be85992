//! A counter on the terminal, for scans that take a while.
//!
//! Not indicatif: its rate estimate links libm, and loading that slows every hook.

use std::io::{IsTerminal, Write, stderr};
use std::time::{Duration, Instant};

pub struct Progress {
    done: usize,
    total: usize,
    started: Instant,
    shown: usize,
}

impl Progress {
    pub fn new(total: usize) -> Self {
        Self {
            done: 0,
            total,
            started: Instant::now(),
            shown: 0,
        }
    }

    pub fn advance(&mut self, sessions: usize) {
        self.done += sessions;
        if self.started.elapsed() > Duration::from_millis(200) && stderr().is_terminal() {
            let line = format!("reading sessions: {} of {}", self.done, self.total);
            self.shown = line.len();
            let _ = write!(stderr(), "\r{line}");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.shown > 0 {
            let _ = write!(stderr(), "\r{:1$}\r", "", self.shown);
        }
    }
}
