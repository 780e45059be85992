//! Deciding which version of a skill was loaded, where a transcript fits several.

use std::collections::{BTreeSet, HashMap};

use crate::model::Skill;

#[derive(Default)]
pub struct Versions {
    /// How many loads could be each version.
    counts: HashMap<String, usize>,
    /// For each text, the whole versions that hooks have seen with it.
    with_text: HashMap<String, BTreeSet<String>>,
}

impl Versions {
    pub fn of<'a>(loads: impl IntoIterator<Item = &'a Skill>) -> Self {
        let mut all = Self::default();
        for load in loads {
            for version in possible_versions(load).iter().chain(&load.text_hash) {
                *all.counts.entry(version.clone()).or_default() += 1;
            }
            if let Some(text) = load.text_hash.clone() {
                let wholes = all.with_text.entry(text).or_default();
                wholes.extend(load.hash.clone());
            }
        }
        all
    }

    /// Of the versions that fit, the commonest: two loads agree only on the skill's real text. A
    /// text stands for the one whole version that it is known in.
    pub fn settle<'a>(&'a self, load: &'a Skill) -> Option<&'a str> {
        let fitting = possible_versions(load).iter().rev();
        let version = fitting.max_by_key(|version| self.counts.get(*version))?;
        let only = self.with_text.get(version).filter(|all| all.len() == 1);
        Some(only.and_then(BTreeSet::first).unwrap_or(version))
    }
}

fn possible_versions(load: &Skill) -> &[String] {
    if load.possible_hashes.is_empty() {
        load.hash.as_slice()
    } else {
        &load.possible_hashes
    }
}
