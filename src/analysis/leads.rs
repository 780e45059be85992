//! Where a session may first have gone wrong. Later failures are listed under their likely cause.

use serde::Serialize;

use crate::analysis::claims::{self, JudgedClaim};
use crate::analysis::detect;
use crate::analysis::judge::{CheckHistory, Verdict};
use crate::analysis::signals::{Builtin, SignalId, Signals};
use crate::model::{Event, Origin, Outcome};
use crate::shell::checks::CheckResult;
use crate::shell::failure;
use crate::timeline::Session;
use crate::util::string_enum;
use crate::util::text;

/// This many failures, with at most two other calls between each and the next, are a streak.
const STREAK: usize = 3;

string_enum! {
    pub enum Lead {
        ContradictedClaim,
        ErrorStreak,
        Loop,
        ContradictedPass,
        BeforeCorrection,
        BeforeInterrupt,
    }
}

#[derive(Debug, Serialize)]
pub struct Boundary {
    pub lead: Lead,
    pub at: Pointer,
    /// For a contradicted claim, the recorded fact.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub last_sound_step: Option<Pointer>,
    pub symptoms: Vec<Symptom>,
}

#[derive(Debug, Serialize)]
pub struct Symptom {
    /// Set if the symptom would otherwise have been a lead of its own.
    pub lead: Option<Lead>,
    #[serde(flatten)]
    pub at: Pointer,
}

/// A place in the record.
#[derive(Debug, Clone, Serialize)]
pub struct Pointer {
    /// The event's number in the timeline.
    pub event: usize,
    pub text: String,
    pub origin: Option<Origin>,
}

impl Pointer {
    fn to(session: &Session, index: usize) -> Self {
        let event = &session.events[index];
        Self {
            event: index + 1,
            text: text::line(&event.describe(), 200),
            origin: event.origin.clone(),
        }
    }
}

/// A lead's first event, and the events that show it.
struct Episode {
    lead: Lead,
    began: usize,
    signs: Vec<usize>,
}

/// Contradicted claims come first, since the user may have acted on them. The rest are in order.
pub fn find(session: &Session, history: &CheckHistory) -> Vec<Boundary> {
    claims::of(session, history)
        .into_iter()
        .filter(|judged| judged.evidence.verdict == Verdict::Contradicted)
        .map(|judged| of_claim(session, judged))
        .chain(of_episodes(session, history))
        .collect()
}

fn of_claim(session: &Session, judged: JudgedClaim) -> Boundary {
    let mut at = Pointer::to(session, judged.index);
    at.text = match &judged.claim.quote {
        Some(quote) => text::line(quote, 200),
        None => format!("{} (words not recorded)", judged.claim.kind),
    };
    let failure = judged.evidence.calls.first().copied();
    Boundary {
        lead: Lead::ContradictedClaim,
        at,
        reason: Some(judged.evidence.reason),
        last_sound_step: last_sound(session, failure.unwrap_or(judged.index)),
        symptoms: Vec::new(),
    }
}

fn of_episodes(session: &Session, history: &CheckHistory) -> Vec<Boundary> {
    let hits = detect::hits(session, history, &Signals::default());
    let mut episodes = streaks(session);
    episodes.extend(hits.iter().filter_map(episode_of));
    episodes.sort_by_key(|episode| (episode.began, episode.lead));

    let mut boundaries: Vec<Boundary> = Vec::new();
    let mut last_sign = 0;
    for Episode { lead, began, signs } in episodes {
        let same_cause = cause_key(session, began).and_then(|key| {
            boundaries
                .iter()
                .position(|earlier| cause_key(session, earlier.at.event - 1).as_ref() == Some(&key))
        });
        let is_new = has_fresh_start(session, history, last_sign, began);
        let earlier = same_cause.or(boundaries.len().checked_sub(1).filter(|_| !is_new));
        last_sign = signs.iter().copied().fold(last_sign, usize::max);
        let position = earlier.unwrap_or(boundaries.len());
        if earlier.is_none() {
            boundaries.push(Boundary {
                lead,
                at: Pointer::to(session, began),
                reason: None,
                last_sound_step: last_sound(session, began),
                symptoms: Vec::new(),
            });
        }
        let boundary = &mut boundaries[position];
        for index in signs {
            if !boundary.lists(index + 1) {
                boundary.symptoms.push(Symptom {
                    lead: earlier.map(|_| lead),
                    at: Pointer::to(session, index),
                });
            }
        }
    }
    for boundary in &mut boundaries {
        boundary.symptoms.sort_by_key(|symptom| symptom.at.event);
    }
    boundaries
}

impl Boundary {
    /// Only recent symptoms are searched, which keeps a long session fast.
    fn lists(&self, event: usize) -> bool {
        let mut recent = self.symptoms.iter().rev().take(50);
        self.at.event == event || recent.any(|symptom| symptom.at.event == event)
    }
}

fn episode_of(hit: &detect::Hit) -> Option<Episode> {
    let lead = match hit.signal {
        SignalId::Builtin(Builtin::Loop) => Lead::Loop,
        SignalId::Builtin(Builtin::ContradictedPass) => Lead::ContradictedPass,
        SignalId::Builtin(Builtin::Correction) => Lead::BeforeCorrection,
        SignalId::Builtin(Builtin::Interrupt) => Lead::BeforeInterrupt,
        _ => return None,
    };
    Some(Episode {
        lead,
        began: hit.began,
        signs: vec![hit.index],
    })
}

fn cause_key(session: &Session, index: usize) -> Option<String> {
    let tool = session.events[index]
        .tool()
        .filter(|tool| tool.outcome == Outcome::Error)?;
    Some(failure::cause(tool)?.key)
}

/// Whether a new request or a passing check lies between two events. Without one, trouble at the
/// second is taken to follow from the first.
fn has_fresh_start(session: &Session, history: &CheckHistory, from: usize, to: usize) -> bool {
    if to <= from {
        return false;
    }
    let asked = session.events[from + 1..to].iter().any(Event::is_request);
    let worked = session.events[from + 1..=to]
        .iter()
        .any(|event| event.tool().is_some());
    let passed = history.runs.iter().any(|run| {
        (from..to).contains(&run.index) && run.seen_before(to).result == CheckResult::Passed
    });
    asked && worked || passed
}

fn streaks(session: &Session) -> Vec<Episode> {
    let mut episodes = Vec::new();
    for thread in session.by_agent() {
        let calls = thread
            .into_iter()
            .filter_map(|index| Some((index, session.events[index].tool()?)));
        let failures: Vec<_> = calls
            .enumerate()
            .filter(|(_, (_, tool))| tool.outcome == Outcome::Error)
            .map(|(nth, (index, _))| (nth, index))
            .collect();
        let streaks = failures
            .chunk_by(|a, b| b.0 - a.0 <= 3)
            .filter(|streak| streak.len() >= STREAK);
        episodes.extend(streaks.map(|streak| Episode {
            lead: Lead::ErrorStreak,
            began: streak[0].1,
            signs: streak.iter().map(|(_, index)| *index).collect(),
        }));
    }
    episodes
}

fn last_sound(session: &Session, before: usize) -> Option<Pointer> {
    let sound = |event: &Event| {
        let worked = event
            .tool()
            .is_some_and(|tool| tool.outcome == Outcome::Ok && !tool.is_bookkeeping());
        event.agent_id == session.events[before].agent_id && (worked || event.is_request())
    };
    session.events[..before]
        .iter()
        .rposition(sound)
        .map(|index| Pointer::to(session, index))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::testing::{Timeline, history};

    #[test]
    fn lists_later_trouble_under_its_likely_cause() {
        use Lead::*;
        let asked = || Timeline::new().prompt("fix the cart");
        let fail = |timeline: Timeline| timeline.shell("cat a", 1, "boom").edit("a.py");
        let look = |timeline: Timeline| timeline.shell("git status", 0, "");
        let streak = || asked().repeat(3, fail);
        // Each lead, its event's number, and how many symptoms it has.
        for (timeline, expected) in [
            (asked().repeat(2, fail), vec![]),
            (streak(), vec![(ErrorStreak, 2, 2)]),
            (asked().repeat(3, look), vec![(Loop, 2, 1)]),
            (look(asked()).interrupt(), vec![(BeforeInterrupt, 2, 1)]),
            (
                look(asked()).prompt("Wrong."),
                vec![(BeforeCorrection, 2, 1)],
            ),
            (streak().repeat(3, look), vec![(ErrorStreak, 2, 3)]),
            (
                streak().prompt("now the docs").repeat(3, look),
                vec![(ErrorStreak, 2, 2), (Loop, 9, 1)],
            ),
            (
                streak().shell("pytest", 0, "").repeat(3, look),
                vec![(ErrorStreak, 2, 2), (Loop, 9, 1)],
            ),
        ] {
            let session = timeline.build();
            let found: Vec<_> = find(&session, &history(&session))
                .iter()
                .map(|found| (found.lead, found.at.event, found.symptoms.len()))
                .collect();
            assert_eq!(found, expected);
        }
    }
}
