//! The judge: at one moment of a timeline, does the record show that these checks pass?
//!
//! Every verdict in sesslog comes from [`judge`]. A logged phase, a handoff's claim and a gap
//! report differ only in the [`Claim`] that they bring. `docs/judge.md` gives the rules.

mod absence;
pub mod baseline;
mod ci;
mod freshness;
mod latest;
pub mod lone;
mod mending;
mod reasons;
mod scope;
mod state;
mod subject;
#[cfg(test)]
mod tests;
mod verdict;

use serde::Serialize;

use crate::facts::Facts;
use crate::facts::checks::Step;
use crate::model::{Event, Expect, Fingerprint, Subject};
use crate::util::string_enum;
pub use freshness::Freshness;
pub use latest::Latest;
pub use reasons::in_retrospect;
pub use state::{State, States};
pub use verdict::judge;

/// A claim that checks pass.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    /// The index of the event that makes it. Nothing later is looked at.
    pub at: usize,
    /// Only a run from this event on can support it. An earlier one can still count against it.
    pub since: usize,
    pub agent_id: Option<&'a str>,
    /// `None` for every check that ran.
    pub subject: Option<Subject>,
    /// The command that it gives, or the words that pick out some of the tests.
    pub part: Option<&'a str>,
    /// How many tests it says pass.
    pub count: Option<u64>,
    /// `Fail` claims that a check fails, as a test written before its code does.
    pub expect: Expect,
    /// The files at that moment, for each tree that was looked at.
    pub files: [Option<&'a Fingerprint>; 2],
}

impl<'a> Claim<'a> {
    /// That every check passes, as claimed by the event at `at`.
    pub fn at(facts: &Facts<'a>, at: usize) -> Self {
        let event = facts.session.events.get(at);
        let mut looks = event.into_iter().flat_map(Event::fingerprints);
        Self {
            at,
            since: 0,
            agent_id: event.and_then(|event| event.agent_id.as_deref()),
            subject: None,
            part: None,
            count: None,
            expect: Expect::Pass,
            files: [looks.next(), looks.next()],
        }
    }

    /// That every check passes, as the command at `position` of that event's line runs.
    pub fn at_command(facts: &Facts<'a>, index: usize, position: usize) -> Self {
        let checks = facts.checks();
        let runs = checks.runs.iter().map(|run| run.step());
        let mut steps = runs.chain(checks.edits.iter().map(|edit| edit.step));
        // The line counts as a whole if it checks or edits first, as `make test && git commit` does.
        let counts = steps.any(|step| ((index, 0)..=(index, position)).contains(&step));
        Self {
            at: index + usize::from(counts),
            ..Self::at(facts, index)
        }
    }

    /// That every check passes, after the last event.
    pub fn at_end(facts: &'a Facts) -> Self {
        Self {
            files: [facts.files_now.as_ref(), None],
            ..Self::at(facts, facts.session.events.len())
        }
    }
}

string_enum! {
    pub enum Verdict { Verified, Contradicted, Stale, Unverified }
}

#[derive(Debug, Clone, Serialize)]
pub struct Evidence {
    pub verdict: Verdict,
    /// A recorded fact, with the numbers of its events, and the step that would settle the claim.
    pub reason: String,
    /// The indexes of the calls that it rests on, the deciding one first.
    #[serde(skip)]
    pub calls: Vec<usize>,
    /// The deciding run.
    #[serde(skip)]
    pub run: Option<Step>,
    /// The record does not just fail to show it, but shows that there is no ground for it: the
    /// check failed, never ran, ran on other files, or passed only with fewer tests.
    #[serde(skip)]
    pub is_groundless: bool,
    /// How much of the reason is fact. The rest is advice.
    #[serde(skip)]
    fact_length: usize,
}

impl Evidence {
    pub fn new(verdict: Verdict, fact: String, calls: Vec<usize>) -> Self {
        Self {
            verdict,
            fact_length: fact.len(),
            reason: fact,
            calls,
            run: None,
            is_groundless: verdict == Verdict::Contradicted,
        }
    }

    fn groundless_if(mut self, is_groundless: bool) -> Self {
        self.is_groundless = is_groundless;
        self
    }

    fn settled_by(mut self, step: String) -> Self {
        self.reason += &format!("; {step}");
        self
    }

    /// Adds to the fact, before any advice.
    pub fn add_fact(&mut self, more: &str) {
        self.reason.insert_str(self.fact_length, more);
        self.fact_length += more.len();
    }

    /// The reason without its advice, for a moment that is long past.
    pub fn fact(&self) -> &str {
        &self.reason[..self.fact_length]
    }
}
