//! A session's runs of skills, each pass with its evidence.

mod group;
mod open;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet};

use crate::analysis::judge::Evidence;
use crate::model::{Skill, Status};
use crate::util::text;
use crate::util::time::Time;
pub use group::of;

pub const UNNAMED: &str = "(unnamed)";

#[derive(Debug, Default)]
pub struct Run {
    pub skill: String,
    /// The load of the skill that this run followed.
    pub load: Option<Skill>,
    pub task: Option<String>,
    pub model: Option<String>,
    /// The time of its latest event.
    pub ts: Option<Time>,
    /// The indexes of its phase events.
    pub events: Vec<usize>,
    pub attempts: Vec<Attempt>,
    /// `None` while the run is open.
    pub final_status: Option<Status>,
    pub evidence: Option<Evidence>,
    /// The indexes of the events that closed it and were then corrected.
    pub corrected: Vec<usize>,
    /// The verdict on each event that claimed a pass, corrected or not.
    verdicts: Vec<(usize, Evidence)>,
    /// The phases that have started and not ended.
    open_phases: HashSet<String>,
    /// Where the work that belongs to the run begins.
    from: usize,
    /// Its logged start, or else the load of its skill.
    began: Option<usize>,
}

/// Our own skills that save a handoff.
const SAVERS: &[&str] = &["handoff", "clean-stop", "continue-in-background"];
/// Our other skills. Like those, they report on work, and their pass says nothing of its checks.
#[rustfmt::skip]
const REPORTERS: &[&str] = &[
    "resume-handoff", "next-step", "diagnose-session", "session-gaps", "review-sessions", "retro",
    "recall",
];

impl Run {
    pub fn saves_a_handoff(&self) -> bool {
        self.is_one_of(SAVERS)
    }

    fn only_reports(&self) -> bool {
        self.saves_a_handoff() || self.is_one_of(REPORTERS)
    }

    fn is_one_of(&self, skills: &[&str]) -> bool {
        skills.contains(&self.skill.trim_start_matches("sesslog:"))
    }
}

/// One attempt at one phase.
#[derive(Debug)]
pub struct Attempt {
    pub phase: String,
    pub index: usize,
    /// `None` if it started and never ended.
    pub status: Option<Status>,
    pub evidence: Option<Evidence>,
}

/// The verdict on each event that claims a pass. If an event passes both a phase and its run,
/// the run's verdict is given.
pub fn evidence_by_event(runs: &[Run]) -> BTreeMap<usize, Evidence> {
    runs.iter().flat_map(|run| run.verdicts.clone()).collect()
}

/// "debug/fix" for each phase that has started and not ended. An open run that is between
/// phases is named too.
pub fn open_phases(runs: &[Run]) -> Vec<String> {
    let of_run = |run: &Run| {
        let open = run
            .attempts
            .iter()
            .filter(|attempt| attempt.status.is_none());
        let mut names: Vec<_> = open
            .map(|attempt| format!("{}/{}", run.skill, attempt.phase))
            .collect();
        if names.is_empty() {
            let after = run
                .attempts
                .iter()
                .max_by_key(|attempt| attempt.index)
                .map(|attempt| format!(" after {}", attempt.phase))
                .unwrap_or_default();
            names.push(format!("{} (run open{after})", run.skill));
        }
        names
    };
    runs.iter()
        .filter(|run| run.final_status.is_none())
        .flat_map(of_run)
        .map(|name| text::line(&name, 100))
        .collect()
}
