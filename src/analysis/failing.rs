//! The checks that fail on the files as they are, whatever anyone says of them.

use super::judge::States;
use crate::facts::Facts;
use crate::facts::checks::CheckRun;
use crate::model::ClaimKind;
use crate::util::{digest, text};

pub struct FailingCheck<'h> {
    pub kind: ClaimKind,
    pub run: &'h CheckRun,
    /// "`pytest` failed at 14 and has not passed since".
    pub reason: String,
    /// The same as long as the same check fails on the same files, however often it is run.
    pub key: u64,
}

impl FailingCheck<'_> {
    pub fn name(&self) -> String {
        text::code(&self.run.seen_before(0).check.name, 80)
    }
}

/// At most one of each kind.
pub fn among<'h>(states: &States, facts: &'h Facts) -> Vec<FailingCheck<'h>> {
    let mut all: Vec<FailingCheck> = Vec::new();
    for (kind, state) in states.failed() {
        // A task such as `make check` can fail as several kinds at once.
        let step = state
            .run
            .filter(|it| all.iter().all(|other| other.run.step() != *it));
        if let Some(run) = step.map(|step| facts.checks().run_at(step)) {
            all.push(FailingCheck {
                kind,
                run,
                reason: state.reason.clone(),
                key: key(run, facts),
            });
        }
    }
    all
}

fn key(run: &CheckRun, facts: &Facts) -> u64 {
    let edits = &facts.checks().edits;
    let earlier = &edits[..edits.partition_point(|edit| edit.step <= run.step())];
    let files = match run.fingerprint(facts.session).filter(|it| !it.timed_out) {
        Some(look) => look.hash.clone(),
        None => {
            let latest = (earlier.iter()).rfind(|edit| edit.affects(&run.tree, facts.settings));
            let event = latest.map(|edit| &facts.session.events[edit.step.0]);
            format!("{:?}", event.map(|event| (event.ts, event.place())))
        }
    };
    let check = &run.seen_before(0).check;
    digest::number(format!("{} {:?} {files}", check.name, check.folder))
}
