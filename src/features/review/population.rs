//! The sessions of a scan, and how some of them lie among the rest: in time, by skill, by side.

use std::collections::{BTreeMap, BTreeSet};

use super::findings::{BeforeAndAfter, Recency, SkillVersion, SplitCounts};
use super::options::Options;
use crate::analysis::cost::SessionInfo;
use crate::analysis::rate::Rate;
use crate::timeline::split::{Side, Split, SplitKey};
use crate::timeline::versions::Versions;
use crate::util::time::{DAY, Time};

const TREND_BINS: i64 = 30;
/// To miss this many expected sessions by chance is about one in twenty.
const MISSED_IF_STOPPED: usize = 3;

/// The methods take sessions by their positions.
pub struct Population<'a> {
    sessions: Vec<&'a SplitKey>,
    repositories: Vec<Option<&'a str>>,
    /// When each repository's sessions started, in order.
    starts: BTreeMap<Option<&'a str>, Vec<Option<Time>>>,
    versions: Versions,
    split: Option<&'a Split>,
    sides: Vec<Option<Side>>,
    /// The start of each bar of a trend.
    pub bins: Vec<Time>,
}

impl<'a> Population<'a> {
    pub fn of(all: &'a [(SessionInfo, SplitKey)], options: &'a Options) -> Self {
        let (repositories, sessions): (Vec<_>, Vec<_>) = all
            .iter()
            .map(|(info, key)| (info.repository.as_deref(), key))
            .unzip();
        let mut starts = BTreeMap::<_, Vec<_>>::new();
        for (repository, session) in repositories.iter().zip(&sessions) {
            starts.entry(*repository).or_default().push(session.started);
        }
        starts.values_mut().for_each(|starts| starts.sort());
        let versions = Versions::of(sessions.iter().flat_map(|session| &session.loads));
        let split = options.split.as_ref();
        let side = |session: &&SplitKey| split?.side(session, &versions);
        Self {
            sides: sessions.iter().map(side).collect(),
            bins: trend_bins(&sessions, options.filter.period.since),
            sessions,
            repositories,
            starts,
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

    /// Only work in the same repositories could have shown that it stopped.
    pub fn recency(&self, hit: &[usize]) -> Recency {
        let last_seen = hit.iter().filter_map(|&at| self.sessions[at].started).max();
        let repositories: BTreeSet<_> = hit.iter().map(|&at| self.repositories[at]).collect();
        let (mut until, mut since) = (0, 0);
        for starts in repositories.iter().map(|name| &self.starts[name]) {
            let earlier = starts.partition_point(|start| *start <= last_seen);
            until += earlier;
            since += starts.len() - earlier;
        }
        Recency {
            last_seen,
            sessions_since: since,
            stopped: last_seen.is_some() && since * hit.len() >= MISSED_IF_STOPPED * until,
        }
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
