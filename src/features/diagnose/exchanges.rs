//! Each message of the user's with what it led to, for a reader who traces a fault to its turn.

use crate::model::{EventKind, Outcome};
use crate::timeline::Session;
use crate::util::text;

/// Events are given by their numbers in the timeline.
#[derive(Default)]
pub struct Exchange<'a> {
    pub event: usize,
    pub words: &'a str,
    /// How the call ended, if the words refused or answered one.
    pub on_call: Option<Outcome>,
    pub calls: usize,
    pub failures: usize,
    /// The name of each file that an editing tool changed, with its first edit.
    pub edits: Vec<(&'a str, usize)>,
    pub interrupted_at: Option<usize>,
    /// The main agent's last reply.
    pub reply: Option<(usize, &'a str)>,
}

/// How many files are kept for one message.
const FILES: usize = 50;

pub fn of(session: &Session) -> Vec<Exchange<'_>> {
    let mut all: Vec<Exchange> = Vec::new();
    for (number, event) in (1..).zip(&session.events) {
        if let Some(words) = event.user_words() {
            all.push(Exchange {
                event: number,
                words,
                on_call: event.tool().map(|call| call.outcome),
                ..Exchange::default()
            });
        } else if let Some(exchange) = all.last_mut().filter(|_| !event.undone) {
            match &event.kind {
                EventKind::Tool(call) => {
                    exchange.calls += 1;
                    exchange.failures += usize::from(call.failed());
                    if call.edits_files() && !call.failed() {
                        call.files().for_each(|file| exchange.edit(file, number));
                    }
                }
                EventKind::Interrupt => exchange.interrupted_at = Some(number),
                EventKind::Stop { text, .. } if event.is_main() => {
                    exchange.reply = text.as_deref().map(|text| (number, text));
                }
                _ => {}
            }
        }
    }
    all
}

impl<'a> Exchange<'a> {
    fn edit(&mut self, file: &'a str, number: usize) {
        let name = text::basename(file);
        if self.edits.len() < FILES && self.edits.iter().all(|(known, _)| *known != name) {
            self.edits.push((name, number));
        }
    }
}
