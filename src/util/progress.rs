//! A counter on the terminal, for scans that take a while.
//!
//! Not indicatif: its rate estimate links libm, and loading that slows every hook.

use std::io::{IsTerminal, Write, stderr};
use std::time::{Duration, Instant};

pub struct Progress {
    done: usize,
    total: usize,
    started: Instant,
    line_width: usize,
}

impl Progress {
    pub fn new(total: usize) -> Self {
        Self {
            done: 0,
            total,
            started: Instant::now(),
            line_width: 0,
        }
    }

    pub fn advance(&mut self, sessions: usize) {
        self.done += sessions;
        if self.started.elapsed() > Duration::from_millis(200) && stderr().is_terminal() {
            let line = format!("reading sessions: {} of {}", self.done, self.total);
            self.line_width = line.len();
            let _ = write!(stderr(), "\r{line}");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.line_width > 0 {
            let _ = write!(stderr(), "\r{:1$}\r", "", self.line_width);
        }
    }
}
