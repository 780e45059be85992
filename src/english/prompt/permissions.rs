//! Whether a later sentence takes a rule back.

use std::collections::BTreeSet;

use super::{asks, rules};
use crate::english::words::{Words, contains_phrase};
use crate::util::text;

#[rustfmt::skip]
const PERMISSIONS: Words = &[
    "you can", "you may", "can now", "feel free", "go ahead", "is fine", "are fine", "it's fine",
    "is ok", "it's ok", "ok to", "is allowed", "after all", "no longer", "changed my mind",
];
/// A rule with one of these ends when the user orders the thing that it put off.
const FOR_A_WHILE: Words = &["yet", "for now", "until", "before i"];

/// A sentence that permits or orders something.
pub struct Permission {
    is_explicit: bool,
    stems: BTreeSet<String>,
}

/// What a rule is about.
pub struct Rule {
    is_temporary: bool,
    stems: BTreeSet<String>,
}

impl Permission {
    pub fn read(sentence: &str) -> Option<Self> {
        let allows = !asks::is_question(sentence) && rules::read(sentence).is_none();
        allows.then(|| Self {
            is_explicit: contains_phrase(&text::words(sentence), PERMISSIONS),
            stems: stems(sentence),
        })
    }

    /// Whether the sentence allows at least half of what the rule is about.
    pub fn lifts(&self, rule: &Rule) -> bool {
        let shared = self.stems.intersection(&rule.stems).count();
        (self.is_explicit || rule.is_temporary) && shared > 0 && shared * 2 >= rule.stems.len()
    }
}

impl Rule {
    pub fn read(rule: &str) -> Self {
        // What comes before the order is the task that it limits.
        let words = text::words(rule);
        let start = rules::read(rule).and_then(|(_, cue)| words.find(cue));
        Self {
            is_temporary: contains_phrase(&words, FOR_A_WHILE),
            stems: stems(&words[start.unwrap_or(0)..]),
        }
    }
}

/// "Pushing" and "pushes" are about the same thing as "push".
fn stems(text: &str) -> BTreeSet<String> {
    let stem = |word: String| {
        let endings = ["ing", "ed", "es", "s", "e"].iter();
        let stem = endings.filter_map(|end| word.strip_suffix(end)).next();
        text::head(stem.unwrap_or(&word), 6).to_owned()
    };
    asks::subject(text).into_iter().map(stem).collect()
}
