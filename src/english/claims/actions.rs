//! A model's claims that something was done or works.

use crate::english::sentences::{self, has_question_mark};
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

/// Words with which a reply says that the work is done.
#[rustfmt::skip]
const DONE: Words = &[
    "done", "fixed", "resolved", "implemented", "is complete", "are complete", "completed",
    "successfully", "added", "updated", "created", "switched", "now works", "works now", "working",
    "should now", "is now", "will now", "now the", "pass", "passes", "verified", "deployed",
    "clean", "ready", "pushed",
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

/// A reply, from the first sentence that says that the work is done.
pub fn from_first_success(reply: &str) -> Option<&str> {
    let mut opening = sentences::own(text::head(reply, 2000)).into_iter().take(4);
    let claim = opening.find(|sentence| {
        let words = text::words(sentence);
        contains_phrase(&words, DONE)
            && !contains_denial(&words)
            && !contains_phrase(&words, &["if", "let me"])
            && !has_question_mark(sentence)
    })?;
    Some(&reply[reply.find(claim)?..])
}
