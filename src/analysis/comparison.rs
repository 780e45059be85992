//! Whether a skill's latest version does better than the one before.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::skill_uses::{Ending, SkillUse};
use super::stats::PlacedRun;
use crate::analysis::rate::{Difference, MOST_TRIALS, Rate};
use crate::model::{Skill, Status};
use crate::timeline::versions::Versions;
use crate::util::time::Time;
use crate::util::{string_enum, text};

string_enum! {
    /// What a comparison counts: logged passes and failures, or green and red checks.
    pub enum Basis { Logged, Observed }
}

string_enum! {
    pub enum Answer { Better, Worse, TooFewRuns, NothingToCompare }
}

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub skill: String,
    pub basis: Basis,
    pub answer: Answer,
    pub latest: Option<VersionRate>,
    pub previous: Option<VersionRate>,
    /// The latest version's rate, less that of the one before.
    pub difference: Option<Difference>,
    /// What would settle it, if both rates held.
    pub more_runs: Option<MoreRuns>,
}

#[derive(Debug, Serialize)]
pub struct VersionRate {
    pub version: String,
    #[serde(flatten)]
    pub rate: Rate,
}

#[derive(Debug, Serialize)]
pub struct MoreRuns {
    pub latest: usize,
    pub previous: usize,
}

/// A logged run or an observed use.
struct Trial {
    ts: Option<Time>,
    version: Option<String>,
    /// `None` if it does not enter the rate.
    succeeded: Option<bool>,
}

/// One for each skill: of its logged runs if it has any, else of its observed uses.
pub fn of(runs: &[PlacedRun], uses: &[SkillUse]) -> Vec<Comparison> {
    let logged = logged_trials(runs);
    let mut observed = observed_trials(uses);
    observed.retain(|skill, _| !logged.keys().any(|name| Skill::same_name(name, skill)));
    let mut comparisons = Vec::new();
    for (basis, skills) in [(Basis::Logged, logged), (Basis::Observed, observed)] {
        for (skill, trials) in skills {
            comparisons.push(Comparison::of(skill, basis, trials));
        }
    }
    comparisons
}

fn logged_trials(runs: &[PlacedRun]) -> BTreeMap<&str, Vec<Trial>> {
    let versions = Versions::of(runs.iter().filter_map(|(run, _)| run.load.as_ref()));
    let mut skills: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for (run, _) in runs {
        skills.entry(&run.skill).or_default().push(Trial {
            ts: run.ts,
            version: run
                .load
                .as_ref()
                .and_then(|load| versions.settle(load))
                .map(Into::into),
            succeeded: match run.final_status {
                Some(Status::Pass) => Some(true),
                Some(Status::Fail) => Some(false),
                _ => None,
            },
        });
    }
    skills
}

fn observed_trials(uses: &[SkillUse]) -> BTreeMap<&str, Vec<Trial>> {
    let versions = Versions::of(uses.iter().map(|used| &used.load));
    let mut skills: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for used in uses {
        skills.entry(&used.load.skill).or_default().push(Trial {
            ts: used.ts,
            version: versions.settle(&used.load).map(Into::into),
            succeeded: match used.checks {
                Ending::Green => Some(true),
                Ending::Red => Some(false),
                _ => None,
            },
        });
    }
    skills
}

/// Removes the trials of the version that ran last, and returns their rate.
fn take_latest(trials: &mut Vec<Trial>) -> Option<VersionRate> {
    let version = trials
        .iter()
        .rev()
        .find_map(|trial| trial.version.clone())?;
    let results: Vec<_> = trials
        .iter()
        .filter(|trial| trial.version.as_ref() == Some(&version))
        .filter_map(|trial| trial.succeeded)
        .collect();
    trials.retain(|trial| trial.version.as_ref() != Some(&version));
    let successes = results.iter().filter(|succeeded| **succeeded).count();
    Some(VersionRate {
        version,
        rate: Rate::new(successes, results.len()),
    })
}

impl Comparison {
    fn of(skill: &str, basis: Basis, mut trials: Vec<Trial>) -> Self {
        trials.sort_by_key(|trial| trial.ts);
        let latest = take_latest(&mut trials);
        let previous = take_latest(&mut trials);
        let both = latest.as_ref().zip(previous.as_ref());
        let difference = both.and_then(|(new, old)| new.rate.minus(&old.rate));
        let answer = match both {
            Some((new, old)) if new.rate.is_clearly_above(&old.rate) => Answer::Better,
            Some((new, old)) if old.rate.is_clearly_above(&new.rate) => Answer::Worse,
            Some(_) => Answer::TooFewRuns,
            None => Answer::NothingToCompare,
        };
        let more_runs = both
            .filter(|_| answer == Answer::TooFewRuns)
            .and_then(|(new, old)| MoreRuns::to_tell_apart(&new.rate, &old.rate));
        Self {
            skill: skill.into(),
            basis,
            answer,
            latest,
            previous,
            difference,
            more_runs,
        }
    }
}

impl MoreRuns {
    fn to_tell_apart(latest: &Rate, previous: &Rate) -> Option<Self> {
        let each = latest.trials_to_tell_from(previous)?;
        Some(Self {
            latest: each.saturating_sub(latest.of),
            previous: each.saturating_sub(previous.of),
        })
    }
}

impl fmt::Display for MoreRuns {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let more = |runs| text::count(runs, "more run");
        match (self.latest, self.previous) {
            (new, 0) => write!(f, "{} of the latest", more(new)),
            (0, old) => write!(f, "{} of the one before", more(old)),
            (new, old) => write!(f, "{} of the latest and {old} of the one before", more(new)),
        }
    }
}

impl fmt::Display for VersionRate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let version = text::head(&self.version, 8);
        write!(f, "{} of {} in {version}", self.rate.count, self.rate.of)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let skill = text::line(&self.skill, 100);
        let (Some(latest), Some(previous)) = (&self.latest, &self.previous) else {
            return write!(f, "{skill}: no two versions to compare.");
        };
        let (mark, success, result) = match self.basis {
            Basis::Logged => ("", "Passed", "logged a pass or a failure"),
            Basis::Observed => (" (observed)", "Ended green", "ended green or red"),
        };
        let answer = match self.answer {
            Answer::Better => "the latest version is better",
            Answer::Worse => "the latest version is worse",
            Answer::TooFewRuns | Answer::NothingToCompare => "too few runs to tell",
        };
        write!(f, "{skill}{mark}: {answer}. ")?;
        let Some(difference) = self.difference else {
            let which = match (latest.rate.of, previous.rate.of) {
                (0, 0) => "either version",
                (0, _) => "the latest version",
                _ => "the version before the latest",
            };
            return write!(f, "No run of {which} {result}.");
        };
        write!(f, "{success}: {latest}, against {previous}: {difference}.")?;
        match &self.more_runs {
            Some(more) => write!(f, " At these rates, about {more} would settle it."),
            None if self.answer == Answer::TooFewRuns => write!(
                f,
                " At these rates, even {MOST_TRIALS} runs of each would not settle it."
            ),
            None => Ok(()),
        }
    }
}
