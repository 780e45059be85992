//! Reading what the script noted. A note that could belong to two commands tells of neither.
//!
//! `shell` says that a shell with this line started, and `armed PROGRAM` that a function is in
//! place. Each run writes `run PROGRAM start` and `run PROGRAM CODE`, with the patterns that fit it.

use super::plan::{Plan, Slot};
use crate::model::Exit;

/// The runs that fit one pattern.
#[derive(Default)]
struct Runs {
    started: usize,
    codes: Vec<i32>,
    overlapped: bool,
}

impl Plan {
    /// The exits of a line that ran to its own end.
    pub fn exits(&self, notes: &str) -> Vec<Exit> {
        if notes.lines().filter(|note| *note == "shell").count() != 1 {
            return Vec::new();
        }
        let wanted = self
            .slots
            .iter()
            .enumerate()
            .filter(|(_, slot)| slot.is_wanted);
        let exits = Vec::from_iter(wanted.map(|(at, slot)| {
            let runs = self.runs_like(slot, notes);
            Exit {
                command: slot.text.clone(),
                code: runs.as_ref().and_then(|runs| self.code_of(at, runs)),
                never_ran: runs.is_some_and(|runs| runs.started == 0),
            }
        }));
        let tells = |exit: &Exit| exit.code.is_some() || exit.never_ran;
        if exits.iter().any(tells) {
            exits
        } else {
            Vec::new()
        }
    }

    /// `None` if its program was not watched, or ran in a way that fits no pattern, or several.
    fn runs_like(&self, slot: &Slot, notes: &str) -> Option<Runs> {
        let is_armed = |note: &str| note.strip_prefix("armed ") == Some(&slot.program);
        notes.lines().find(|note| is_armed(note))?;
        let patterns = self.patterns();
        let opening = format!("run {} ", slot.program);
        let mut runs = Runs::default();
        for note in notes.lines().filter_map(|note| note.strip_prefix(&opening)) {
            let (stage, number) = note.split_once(' ')?;
            if *patterns.get(number.parse::<usize>().ok()?)? != slot.pattern {
                continue;
            }
            if stage == "start" {
                runs.overlapped |= runs.started != runs.codes.len();
                runs.started += 1;
            } else {
                runs.codes.push(stage.parse().ok()?);
            }
        }
        Some(runs)
    }

    fn code_of(&self, at: usize, runs: &Runs) -> Option<i32> {
        let slot = &self.slots[at];
        let is_alike =
            |other: &&Slot| other.program == slot.program && other.pattern == slot.pattern;
        let alike = Vec::from_iter(self.slots.iter().filter(is_alike));
        if runs.started != runs.codes.len() {
            return None;
        }
        if slot.in_loop && alike.len() == 1 {
            let failure = runs.codes.iter().find(|code| **code != 0);
            return failure.or(runs.codes.first()).copied();
        }
        // Commands that look alike are known by their order, if each ran once and in turn.
        let in_turn = !runs.overlapped
            && alike.iter().all(|slot| !slot.in_loop)
            && alike[1..].iter().all(|slot| !slot.is_piped_into);
        let place = self.slots[..at].iter().filter(is_alike).count();
        (in_turn && runs.codes.len() == alike.len()).then(|| runs.codes[place])
    }
}
