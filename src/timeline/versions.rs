//! Settling which version of a skill each load was, where a transcript leaves several readings open.

use std::collections::HashMap;

use crate::model::Skill;

/// How many loads could be each version.
#[derive(Default)]
pub struct Versions(HashMap<String, usize>);

impl Versions {
    pub fn of<'a>(loads: impl IntoIterator<Item = &'a Skill>) -> Self {
        let mut support = HashMap::new();
        loads
            .into_iter()
            .flat_map(readings)
            .for_each(|version| *support.entry(version.clone()).or_default() += 1);
        Self(support)
    }

    /// The reading that most loads share: two loads agree only on the text that is really the skill's.
    pub fn settle<'a>(&self, load: &'a Skill) -> Option<&'a str> {
        readings(load)
            .iter()
            .rev()
            .max_by_key(|version| self.0.get(*version))
            .map(String::as_str)
    }
}

fn readings(load: &Skill) -> &[String] {
    if load.possible_hashes.is_empty() {
        load.hash.as_slice()
    } else {
        &load.possible_hashes
    }
}
