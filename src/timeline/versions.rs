//! Deciding which version of a skill was loaded, where a transcript fits several.

use std::collections::HashMap;

use crate::model::Skill;

/// How many loads could be each version.
#[derive(Default)]
pub struct Versions(HashMap<String, usize>);

impl Versions {
    pub fn of<'a>(loads: impl IntoIterator<Item = &'a Skill>) -> Self {
        let mut counts = HashMap::new();
        loads
            .into_iter()
            .flat_map(possible_versions)
            .for_each(|version| *counts.entry(version.clone()).or_default() += 1);
        Self(counts)
    }

    /// Of the versions that fit, the commonest: two loads agree only on the skill's real text.
    pub fn settle<'a>(&self, load: &'a Skill) -> Option<&'a str> {
        possible_versions(load)
            .iter()
            .rev()
            .max_by_key(|version| self.0.get(*version))
            .map(String::as_str)
    }
}

fn possible_versions(load: &Skill) -> &[String] {
    if load.possible_hashes.is_empty() {
        load.hash.as_slice()
    } else {
        &load.possible_hashes
    }
}
