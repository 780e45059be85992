//! Adding up occurrences by cause, and picking the causes that recur.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::findings::{Cause, Example};
use super::occurrences::{Occurrence, Said};
use super::population::Population;
use super::proposal;
use crate::analysis::cost::{Occurrences, SessionInfo};
use crate::analysis::signals::{SignalId, Signals};
use crate::util::{digest, text};

const MAX_CAUSES: usize = 30;
const MAX_EXAMPLES: usize = 3;
const MAX_SAID: usize = 3;
const MAX_PROJECTS: usize = 5;
/// Checks fail in the course of any work, so one way of failing them must be this common to count.
const ROUTINE_SESSIONS: usize = 5;

#[derive(Default)]
struct Tally {
    signal: Option<SignalId>,
    occurrences: Occurrences,
    wordings: BTreeMap<String, usize>,
    routine_events: usize,
    /// Positions in the [`Population`].
    sessions: Vec<usize>,
    projects: BTreeSet<String>,
    examples: Vec<Example>,
    said: Vec<Said>,
}

#[derive(Default)]
pub struct Causes(HashMap<String, Tally>);

impl Causes {
    pub fn add(&mut self, session: usize, info: &SessionInfo, occurrences: Vec<Occurrence>) {
        for occurrence in occurrences {
            let tally = self.0.entry(occurrence.key).or_default();
            if tally.occurrences.add(info, &occurrence.cost) {
                tally.sessions.push(session);
                tally.projects.extend(info.repository.clone());
            }
            tally.signal = tally.signal.or(occurrence.signal);
            tally.routine_events += usize::from(occurrence.is_routine);
            *tally.wordings.entry(occurrence.wording).or_default() += 1;
            tally.said.extend(occurrence.said);
            tally.offer(occurrence.example);
        }
    }

    /// In the [`ORDER`](super::findings::ORDER).
    pub fn finish(self, population: &Population, signals: &Signals) -> Vec<Cause> {
        let mut recurring: Vec<_> = self.0.into_iter().filter(|(_, t)| t.recurs()).collect();
        recurring.sort_by_cached_key(|(key, tally)| {
            let counts = &tally.occurrences;
            let weight = (counts.sessions, counts.cost.clone(), counts.events);
            (
                population.recency(&tally.sessions).stopped,
                tally.is_routine(),
                Reverse((counts.unattended > 0, weight)),
                key.clone(),
            )
        });
        recurring.truncate(MAX_CAUSES);
        let describe = |(key, tally): (String, Tally)| {
            let routine = tally.is_routine();
            let typed = tally.said.first().map(|said| said.typed);
            let commonest = tally.wordings.into_iter().max_by_key(|(_, count)| *count);
            let (cause, _) = commonest.unwrap_or_default();
            Cause {
                id: format!("c-{}", &digest::hex(key)[..6]),
                signal: tally.signal.map(|id| signals.describe(id).0),
                proposed_signal: (tally.signal.is_none() && typed.is_none())
                    .then(|| proposal::table(&cause)),
                cause,
                routine,
                typed,
                said: most_typical(tally.said),
                recency: population.recency(&tally.sessions),
                occurrences: tally.occurrences,
                projects: tally.projects.into_iter().take(MAX_PROJECTS).collect(),
                skills: population.skills(&tally.sessions),
                cases: tally.examples,
                trend: population.trend(&tally.sessions),
                split: population.split(&tally.sessions),
            }
        };
        let mut causes: Vec<_> = recurring.into_iter().map(describe).collect();
        tell_apart(&mut causes);
        causes
    }
}

fn most_typical(mut said: Vec<Said>) -> Vec<String> {
    said.sort_by_key(|said| said.rank);
    let mut seen = BTreeSet::new();
    let texts = said.into_iter().map(|said| said.text);
    let distinct = texts.filter(|it| seen.insert(text::words(it)));
    distinct.take(MAX_SAID).collect()
}

/// A wrong path is its repository's own cause, though another's may have the same wording.
fn tell_apart(causes: &mut [Cause]) {
    let wordings: Vec<_> = causes.iter().map(|cause| cause.cause.clone()).collect();
    for cause in causes {
        let is_shared = wordings.iter().filter(|it| **it == cause.cause).count() > 1;
        if let ([project], true) = (cause.projects.as_slice(), is_shared) {
            cause.cause += &format!(", in {project}");
        }
    }
}

impl Tally {
    /// Keeps one example for each session, and prefers those that show what worked.
    fn offer(&mut self, example: Example) {
        self.examples.push(example);
        self.examples.sort_by_key(|kept| kept.worked_next.is_none());
        let mut sessions = BTreeSet::new();
        self.examples
            .retain(|kept| sessions.insert(kept.session_id.clone()));
        self.examples.truncate(MAX_EXAMPLES);
    }

    fn is_routine(&self) -> bool {
        2 * self.routine_events > self.occurrences.events
    }

    fn recurs(&self) -> bool {
        let counts = &self.occurrences;
        if self.is_routine() {
            counts.sessions >= ROUTINE_SESSIONS
        } else {
            counts.sessions >= 2 || counts.unattended > 0 && counts.events >= 2
        }
    }
}
