//! The sessions of a scan, and how some of them lie among the rest: in time, by skill, by side.

use std::collections::{BTreeMap, BTreeSet};

use super::findings::{BeforeAndAfter, SkillVersion, SplitCounts};
use super::options::Options;
use crate::analysis::rate::Rate;
use crate::timeline::split::{Side, Split, SplitKey};
use crate::timeline::versions::Versions;
use crate::util::time::{DAY, Time};

const TREND_BINS: i64 = 30;

/// The methods take sessions by their positions.
pub struct Population<'a> {
    sessions: Vec<&'a SplitKey>,
    versions: Versions,
    split: Option<&'a Split>,
    sides: Vec<Option<Side>>,
    /// The start of each bar of a trend.
    pub bins: Vec<Time>,
}

impl<'a> Population<'a> {
    pub fn of(sessions: Vec<&'a SplitKey>, options: &'a Options) -> Self {
        let versions = Versions::of(sessions.iter().flat_map(|session| &session.loads));
        let split = options.split.as_ref();
        let side = |session: &&SplitKey| split?.side(session, &versions);
        Self {
            sides: sessions.iter().map(side).collect(),
            bins: trend_bins(&sessions, options.filter.period.since),
            sessions,
            versions,
            split,
        }
    }

    pub fn trend(&self, hit: &[usize]) -> Vec<usize> {
        let mut trend = vec![0; self.bins.len()];
        for started in hit.iter().filter_map(|&at| self.sessions[at].started) {
            let after = self.bins.partition_point(|start| *start <= started);
            trend[after.saturating_sub(1)] += 1;
        }
        trend
    }

    pub fn skills(&self, hit: &[usize]) -> Vec<String> {
        let loads = hit.iter().flat_map(|&at| &self.sessions[at].loads);
        let skills: BTreeSet<_> = loads.map(|load| load.skill.clone()).collect();
        skills.into_iter().collect()
    }

    pub fn split(&self, hit: &[usize]) -> Option<BeforeAndAfter> {
        let on = |side| hit.iter().filter(|&&at| self.sides[at] == side).count();
        let rate = |side| Rate::new(on(Some(side)), self.all_on(Some(side)));
        self.split.map(|_| BeforeAndAfter {
            before: rate(Side::Before),
            after: rate(Side::After),
            unclassified: on(None),
        })
    }

    pub fn split_counts(&self) -> Option<SplitCounts> {
        self.split.map(|split| SplitCounts {
            at: split.to_string(),
            before: self.all_on(Some(Side::Before)),
            after: self.all_on(Some(Side::After)),
            unclassified: self.all_on(None),
        })
    }

    fn all_on(&self, side: Option<Side>) -> usize {
        self.sides.iter().filter(|other| **other == side).count()
    }

    pub fn skill_versions(&self) -> Vec<SkillVersion> {
        skill_versions(&self.sessions, &self.versions)
    }
}

/// Whole days, from the first session to the last.
fn trend_bins(sessions: &[&SplitKey], since: Option<Time>) -> Vec<Time> {
    let days = || {
        sessions
            .iter()
            .filter_map(|session| session.started)
            .map(|started| started.max(since.unwrap_or(started)).0.div_euclid(DAY))
    };
    let Some((first, last)) = days().min().zip(days().max()) else {
        return Vec::new();
    };
    (first..=last)
        .step_by(((last - first) / TREND_BINS + 1) as usize)
        .map(|day| Time(day * DAY))
        .collect()
}

fn skill_versions(sessions: &[&SplitKey], versions: &Versions) -> Vec<SkillVersion> {
    let mut found: BTreeMap<(&str, &str), (usize, BTreeSet<usize>)> = BTreeMap::new();
    for (index, session) in sessions.iter().enumerate() {
        for (load, hash) in session
            .loads
            .iter()
            .filter_map(|load| Some((load, versions.settle(load)?)))
        {
            let (loads, loaded_in) = found.entry((&load.skill, hash)).or_default();
            *loads += 1;
            loaded_in.insert(index);
        }
    }
    let version =
        |((skill, hash), (loads, loaded_in)): ((&str, &str), (usize, BTreeSet<usize>))| {
            let times = || {
                loaded_in
                    .iter()
                    .filter_map(|&index| sessions[index].started)
            };
            SkillVersion {
                skill: skill.into(),
                hash: hash.into(),
                loads,
                sessions: loaded_in.len(),
                first_seen: times().min(),
                last_seen: times().max(),
            }
        };
    let mut all: Vec<_> = found.into_iter().map(version).collect();
    all.sort_by(|a, b| (&a.skill, a.first_seen).cmp(&(&b.skill, b.first_seen)));
    all
}
