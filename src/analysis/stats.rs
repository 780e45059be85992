//! Pass rates. A correct stop is no failure, so only passes and failures enter a rate.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::runs::{self, Run};
use crate::analysis::judge::{Evidence, Verdict};
use crate::analysis::rate::Rate;
use crate::facts::Facts;
use crate::model::Status;
use crate::timeline::filter::Filter;
use crate::timeline::versions::Versions;
use crate::util::string_enum;
use crate::util::time::Time;

string_enum! {
    #[derive(clap::ValueEnum)]
    pub enum Grouping { Version, Task, Project, Model, Week }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    pub runs: usize,
    pub pass: usize,
    pub fail: usize,
    pub stopped: usize,
    pub blocked: usize,
    pub skipped: usize,
    pub unobserved: usize,
    pub open: usize,
    /// Passes and failures.
    pub n: usize,
    pub pass_rate: Option<f64>,
    pub interval: Option<[f64; 2]>,
    /// Verified passes, as a share of `n`.
    pub verified_rate: Option<f64>,
    pub verified_interval: Option<[f64; 2]>,
    pub verified: usize,
    pub contradicted: usize,
    pub stale: usize,
    pub unverified: usize,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct SkillStats {
    pub skill: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    #[serde(flatten)]
    pub tally: Tally,
    pub phases: Vec<PhaseStats>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PhaseStats {
    pub phase: String,
    #[serde(flatten)]
    pub tally: Tally,
}

impl SkillStats {
    pub fn label(&self) -> String {
        label(&self.skill, self.group.as_deref())
    }
}

/// "debug", or "debug [GROUP]".
pub(super) fn label(skill: &str, group: Option<&str>) -> String {
    match group {
        Some(group) => format!("{skill} [{group}]"),
        None => skill.into(),
    }
}

pub(super) fn week(ts: Time) -> String {
    ts.local("%G-W%V")
}

impl Tally {
    fn add(&mut self, status: Option<Status>, evidence: Option<&Evidence>) {
        self.runs += 1;
        *match status {
            Some(Status::Pass) => &mut self.pass,
            Some(Status::Fail) => &mut self.fail,
            Some(Status::Stopped) => &mut self.stopped,
            Some(Status::Blocked) => &mut self.blocked,
            Some(Status::Skipped) => &mut self.skipped,
            Some(Status::Unobserved) => &mut self.unobserved,
            Some(Status::Started) | None => &mut self.open,
        } += 1;
        if let Some(evidence) = evidence {
            *match evidence.verdict {
                Verdict::Verified => &mut self.verified,
                Verdict::Contradicted => &mut self.contradicted,
                Verdict::Stale => &mut self.stale,
                Verdict::Unverified => &mut self.unverified,
            } += 1;
        }
        let rate = self.rate();
        self.n = rate.of;
        self.pass_rate = rate.rate;
        self.interval = rate.interval;
        let verified = self.rate_verified();
        self.verified_rate = verified.rate;
        self.verified_interval = verified.interval;
    }

    pub fn rate(&self) -> Rate {
        Rate::new(self.pass, self.pass + self.fail)
    }

    /// The rate if only verified passes count as passes.
    pub fn rate_verified(&self) -> Rate {
        Rate::new(self.verified, self.pass + self.fail)
    }

    /// "stopped 6, open 1": what the rate leaves out.
    pub fn excluded(&self) -> String {
        nonzero_counts(&[
            ("stopped", self.stopped),
            ("blocked", self.blocked),
            ("skipped", self.skipped),
            ("unobserved", self.unobserved),
            ("open", self.open),
        ])
    }

    /// "verified 2, contradicted 1": the verdicts on the passes.
    pub fn evidence(&self) -> String {
        nonzero_counts(&[
            ("verified", self.verified),
            ("contradicted", self.contradicted),
            ("stale", self.stale),
            ("unverified", self.unverified),
        ])
    }
}

pub(super) fn nonzero_counts(counts: &[(&str, usize)]) -> String {
    counts
        .iter()
        .filter(|(_, count)| *count > 0)
        .map(|(name, count)| format!("{name} {count}"))
        .collect::<Vec<_>>()
        .join(", ")
}

/// A run with the repository that it was in.
pub type PlacedRun = (Run, Option<String>);

/// The runs of one session that pass a filter.
pub fn runs_in(facts: &Facts, filter: &Filter) -> Vec<PlacedRun> {
    let session = facts.session;
    if !session.events.iter().any(|event| event.phase().is_some()) {
        return Vec::new();
    }
    let runs = runs::of(facts);
    let repository = session.repository();
    let wanted = |run: &Run| filter.period.holds(run.ts) && filter.passes_skill(&run.skill);
    runs.into_iter()
        .filter(wanted)
        .map(|run| (run, repository.clone()))
        .collect()
}

/// Each skill's latest version alone, which is that of its newest run with a known version.
/// A skill with no known version has all its runs counted, and no group.
pub fn count_latest_versions(mut runs: Vec<PlacedRun>) -> Vec<SkillStats> {
    runs.sort_by_key(|(run, _)| run.ts);
    let versions = Versions::of(runs.iter().filter_map(|(run, _)| run.load.as_ref()));
    let version = |run: &Run| Some(versions.settle(run.load.as_ref()?)?.to_owned());
    let latest: BTreeMap<_, _> = runs
        .iter()
        .filter_map(|(run, _)| Some((run.skill.clone(), version(run)?)))
        .collect();
    runs.retain(|(run, _)| version(run).as_ref() == latest.get(&run.skill));
    let mut skills = count(runs, None);
    for skill in &mut skills {
        skill.group = latest.get(&skill.skill).cloned();
    }
    skills
}

/// By skill, and within a skill in the order in which the groups first appeared.
pub fn count(mut runs: Vec<PlacedRun>, by: Option<Grouping>) -> Vec<SkillStats> {
    runs.sort_by_key(|(run, _)| run.ts);
    let versions = Versions::of(runs.iter().filter_map(|(run, _)| run.load.as_ref()));
    let mut skills: BTreeMap<&str, Vec<SkillStats>> = BTreeMap::new();
    for (run, repository) in &runs {
        let group = by.map(|by| {
            let known = match by {
                Grouping::Version => run
                    .load
                    .as_ref()
                    .and_then(|load| versions.settle(load))
                    .map(Into::into),
                Grouping::Task => run.task.clone(),
                Grouping::Project => repository.clone(),
                Grouping::Model => run.model.clone(),
                Grouping::Week => run.ts.map(week),
            };
            known.unwrap_or("unknown".into())
        });
        let rows = skills.entry(&run.skill).or_default();
        let row = find_or_push(
            rows,
            |row| row.group == group,
            || SkillStats {
                skill: run.skill.clone(),
                group: group.clone(),
                ..Default::default()
            },
        );
        row.tally.add(run.final_status, run.evidence.as_ref());
        for attempt in &run.attempts {
            let new = || PhaseStats {
                phase: attempt.phase.clone(),
                tally: Tally::default(),
            };
            find_or_push(&mut row.phases, |row| row.phase == attempt.phase, new)
                .tally
                .add(attempt.status, attempt.evidence.as_ref());
        }
    }
    skills.into_values().flatten().collect()
}

fn find_or_push<T>(
    rows: &mut Vec<T>,
    wanted: impl Fn(&T) -> bool,
    new: impl FnOnce() -> T,
) -> &mut T {
    let index = rows.iter().position(wanted).unwrap_or_else(|| {
        rows.push(new());
        rows.len() - 1
    });
    &mut rows[index]
}
