//! A client in a pseudo-terminal, whose screen goes to a file.

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::rig::Rig;

pub struct Terminal<'a> {
    rig: &'a Rig,
    child: Child,
}

impl<'a> Terminal<'a> {
    /// `script` is a command for the program of that name, with the client's variables.
    pub fn open(rig: &'a Rig, mut script: Command, line: &str) -> Self {
        rig.sandbox.provide(&["script", "stty"]);
        let line = format!("stty cols 120 rows 40; exec {line}");
        let child = script
            .args(["-qfc", &line])
            .arg(rig.sandbox.home.join("screen"))
            .env("TERM", "xterm-256color")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        Self { rig, child }
    }

    fn screen(&self) -> String {
        let screen = std::fs::read(self.rig.sandbox.home.join("screen"));
        String::from_utf8_lossy(&screen.unwrap_or_default()).into_owned()
    }

    /// Sends `keys` again and again, since the client drops or joins those that come too early.
    #[track_caller]
    pub fn press_until(&self, keys: &str, is_done: impl Fn() -> bool) {
        for _ in 0..300 {
            std::thread::sleep(Duration::from_millis(400));
            if is_done() {
                return;
            }
            let _ = self
                .child
                .stdin
                .as_ref()
                .unwrap()
                .write_all(keys.as_bytes());
        }
        let screen = self.screen();
        let from = screen.floor_char_boundary(screen.len().saturating_sub(6000));
        panic!("it never happened:\n{}", &screen[from..]);
    }

    /// Types a line, and presses Enter once the client shows it.
    #[track_caller]
    pub fn enter(&self, line: &str, is_done: impl Fn() -> bool) {
        let before = self.screen().len();
        write!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
        let last_word = line.rsplit([' ', '/']).next().unwrap();
        self.press_until("", || {
            let screen = self.screen();
            screen[screen.floor_char_boundary(before)..].contains(last_word)
        });
        self.press_until("\r", is_done);
    }
}

impl Drop for Terminal<'_> {
    /// `timeout` passes the signal on, and the client ends with its terminal.
    fn drop(&mut self) {
        let stop = format!("kill {}", self.child.id());
        let _ = Command::new("/bin/sh").args(["-c", &stop]).status();
        let _ = self.child.wait();
    }
}
