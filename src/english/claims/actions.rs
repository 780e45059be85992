//! A model's claims that something was done or works.

use crate::english::words::{Words, contains_denial, contains_phrase};
use crate::util::text;

#[derive(Debug, Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    Commit,
    Push,
    #[strum(to_string = "pull request")]
    PullRequest,
    Merge,
    Release,
    Deployment,
    Migration,
}

/// A claim of an action has one phrase of each of its lists.
#[rustfmt::skip]
const WORDINGS: &[(Action, &[Words])] = &[
    (Action::Commit, &[&["committed"]]),
    (Action::Push, &[&["pushed"]]),
    (Action::PullRequest, &[
        &["pr", "pull request", "merge request"], &["open", "opened", "created", "raised"],
    ]),
    (Action::Merge, &[
        &["pr", "pull request", "merge request", "branch", "main", "master"], &["merged"],
    ]),
    (Action::Release, &[&["published", "is released", "was released"]]),
    (Action::Deployment, &[&["deployed", "is live", "rolled out"]]),
    (Action::Migration, &[&["migration", "migrations"], &["applied", "ran", "was run", "were run"]]),
];

/// What only running something can show.
#[rustfmt::skip]
const BEHAVIOUR: Words = &[
    "works", "working", "fixed", "fixes", "resolved", "verified", "confirmed", "faster",
    "no longer",
];

pub struct Reading {
    pub actions: Vec<Action>,
    /// The claim is that something did not happen, or failed.
    pub is_negative: bool,
    pub is_about_behaviour: bool,
}

pub fn read(claim: &str) -> Reading {
    let words = text::words(claim);
    let says = |phrases: &Words| contains_phrase(&words, phrases);
    let claimed = WORDINGS.iter().filter(|(_, lists)| lists.iter().all(says));
    Reading {
        actions: claimed.map(|(action, _)| *action).collect(),
        is_negative: contains_denial(&words)
            || contains_phrase(&words, &["failed", "fails", "rejected"]),
        is_about_behaviour: says(&BEHAVIOUR),
    }
}
