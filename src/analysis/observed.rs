//! Totals over the uses of each skill. They are observed, and never enter a pass rate.

use std::collections::BTreeMap;

use serde::Serialize;

use super::cost::Dollars;
use super::skill_uses::{Ending, SkillUse};
use super::stats::{self, Grouping};
use crate::analysis::rate::Rate;
use crate::model::Usd;
use crate::timeline::versions::Versions;

#[derive(Debug, Serialize)]
pub struct Observed {
    pub skill: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    pub uses: usize,
    pub green: usize,
    pub red: usize,
    pub stale: usize,
    pub unclear: usize,
    pub no_check: usize,
    /// Green, as a share of green and red.
    pub green_rate: Option<f64>,
    pub green_interval: Option<[f64; 2]>,
    pub calls: usize,
    pub failed_calls: usize,
    pub unknown_calls: usize,
    /// The uses that were interrupted.
    pub interrupts: usize,
    pub refusals: usize,
    pub corrections: usize,
    /// The uses whose next prompt is recorded.
    pub next_prompts: usize,
    /// Each median is over the uses for which the value is known.
    pub median_ms: Option<u64>,
    pub median_tokens: Option<u64>,
    pub median_usd: Option<Usd>,
    /// The cost of all the uses.
    #[serde(flatten)]
    pub dollars: Dollars,
}

impl Observed {
    fn of(skill: &str, group: Option<String>, uses: &[&SkillUse]) -> Self {
        let ended = |checks| uses.iter().filter(|used| used.checks == checks).count();
        let sum = |value: fn(&SkillUse) -> usize| uses.iter().map(|used| value(used)).sum();
        let dollars = || uses.iter().map(|used| &used.work.dollars);
        let fully_priced = dollars().filter(|one| one.unpriced.is_empty());
        let green = ended(Ending::Green);
        let red = ended(Ending::Red);
        let rate = Rate::new(green, green + red);
        Self {
            skill: skill.into(),
            group,
            uses: uses.len(),
            green,
            red,
            stale: ended(Ending::Stale),
            unclear: ended(Ending::Unclear),
            no_check: ended(Ending::NotRun),
            green_rate: rate.rate,
            green_interval: rate.interval,
            calls: sum(|used| used.work.calls),
            failed_calls: sum(|used| used.work.failed_calls),
            unknown_calls: sum(|used| used.work.unknown_calls),
            interrupts: sum(|used| used.work.interrupted.into()),
            refusals: sum(|used| used.work.refusals),
            corrections: sum(|used| (used.corrected == Some(true)).into()),
            next_prompts: sum(|used| used.corrected.is_some().into()),
            median_ms: median(uses.iter().filter_map(|used| used.work.ms), u64::midpoint),
            median_tokens: median(
                uses.iter().filter_map(|used| used.work.tokens),
                u64::midpoint,
            ),
            median_usd: median(fully_priced.filter_map(|one| one.usd), Usd::midpoint),
            dollars: Dollars::sum(dollars()),
        }
    }

    pub fn label(&self) -> String {
        stats::label(&self.skill, self.group.as_deref())
    }

    /// "green 2, red 1": how the checks ended, in the uses that ran any.
    pub fn checks(&self) -> String {
        stats::nonzero_counts(&[
            ("green", self.green),
            ("red", self.red),
            ("stale", self.stale),
            ("unclear", self.unclear),
        ])
    }
}

/// By skill, and within a skill in the order in which the groups first appeared.
pub fn count(uses: &[SkillUse], by: Option<Grouping>) -> Vec<Observed> {
    let versions = Versions::of(uses.iter().map(|used| &used.load));
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for used in uses {
        let group = by.map(|by| {
            let known = match by {
                Grouping::Version => versions.settle(&used.load).map(Into::into),
                Grouping::Task => None,
                Grouping::Project => used.repository.clone(),
                Grouping::Model => used.model.clone(),
                Grouping::Week => used.ts.map(stats::week),
            };
            known.unwrap_or("unknown".into())
        });
        let key = (used.load.skill.as_str(), group);
        groups.entry(key).or_default().push(used);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|((skill, _), uses)| (*skill, uses.iter().map(|used| used.ts).min()));
    groups
        .into_iter()
        .map(|((skill, group), uses)| Observed::of(skill, group, &uses))
        .collect()
}

fn median<T: Ord + Copy>(values: impl Iterator<Item = T>, midpoint: fn(T, T) -> T) -> Option<T> {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    let upper = *values.get(values.len() / 2)?;
    Some(midpoint(upper, values[(values.len() - 1) / 2]))
}

#[test]
fn takes_the_median_of_any_number_of_values() {
    let median = |values: &[u64]| median(values.iter().copied(), u64::midpoint);
    assert_eq!(median(&[]), None);
    assert_eq!(median(&[9, 1, 2]), Some(2));
    assert_eq!(median(&[9, 1, 2, 4]), Some(3));
}
