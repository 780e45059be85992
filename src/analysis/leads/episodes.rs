//! Trouble that shows in the calls: streaks of failures, loops, interrupts and false passes.

use super::{LeadKind, Weight};
use crate::analysis::detect::{self, Hit};
use crate::analysis::signals::{Builtin, SignalId, Signals};
use crate::facts::Facts;
use crate::model::{EventKind, Outcome};
use crate::timeline::Session;

/// This many failures, with at most two other calls between each and the next, are a streak.
const STREAK: usize = 3;

/// A lead's first event, and the events that show it.
pub struct Episode<'a> {
    pub lead: LeadKind,
    pub began: usize,
    pub signs: Vec<usize>,
    pub weight: Weight,
    /// The words of the first event that matter.
    pub quote: Option<&'a str>,
    pub reason: Option<String>,
}

impl Episode<'_> {
    pub fn new(lead: LeadKind, began: usize, signs: Vec<usize>, weight: Weight) -> Self {
        Self {
            lead,
            began,
            signs,
            weight,
            quote: None,
            reason: None,
        }
    }

    pub fn is_of_reply(&self, session: &Session) -> bool {
        matches!(session.events[self.began].kind, EventKind::Stop { .. })
    }
}

pub fn in_calls<'a>(facts: &Facts) -> Vec<Episode<'a>> {
    let session = facts.session;
    let hits = detect::hits(facts, &Signals::default());
    let mut episodes = streaks(session);
    episodes.extend(hits.iter().filter_map(|hit| of_hit(session, hit)));
    episodes
}

fn of_hit<'a>(session: &Session, hit: &Hit) -> Option<Episode<'a>> {
    let SignalId::Builtin(signal) = hit.signal else {
        return None;
    };
    let call = session.events[hit.began].tool();
    let (lead, weight) = match signal {
        Builtin::ContradictedPass => (LeadKind::ContradictedPass, Weight::CONTRADICTED),
        Builtin::Loop if call.is_some_and(|call| call.failed()) => {
            (LeadKind::Loop, Weight::of_record(1))
        }
        Builtin::Loop => (LeadKind::Loop, Weight::default()),
        // Before any call, people mostly interrupt to reword their own request.
        Builtin::Interrupt => (
            LeadKind::BeforeInterrupt,
            Weight::of_record(2 * usize::from(call.is_some())),
        ),
        _ => return None,
    };
    Some(Episode::new(lead, hit.began, vec![hit.index], weight))
}

fn streaks<'a>(session: &Session) -> Vec<Episode<'a>> {
    let mut episodes = Vec::new();
    for thread in session.by_agent() {
        let calls = thread
            .into_iter()
            .filter_map(|index| Some((index, session.events[index].tool()?)));
        let failures: Vec<_> = calls
            .enumerate()
            .filter(|(_, (_, tool))| tool.result() == Outcome::Error)
            .map(|(nth, (index, _))| (nth, index))
            .collect();
        let streaks = failures
            .chunk_by(|a, b| b.0 - a.0 <= 3)
            .filter(|streak| streak.len() >= STREAK);
        episodes.extend(streaks.map(|streak| {
            let signs = streak.iter().map(|(_, index)| *index).collect();
            Episode::new(
                LeadKind::ErrorStreak,
                streak[0].1,
                signs,
                Weight::of_record(1),
            )
        }));
    }
    episodes
}
