//! Leads on the first consequential wrong step, each with its later symptoms folded under it.

use serde::Serialize;

use crate::analysis::check_history::CheckHistory;
use crate::analysis::detect;
use crate::analysis::signals::{Builtin, SignalId, Signals};
use crate::model::Origin;
use crate::model::{Event, Outcome};
use crate::shell::checks::CheckResult;
use crate::shell::failure;
use crate::timeline::Session;
use crate::util::string_enum;
use crate::util::text;

/// This many failures, with at most two other calls between each and the next, are a streak.
const STREAK: usize = 3;

string_enum! {
    pub enum Lead { ErrorStreak, Loop, ContradictedPass, BeforeCorrection, BeforeInterrupt }
}

#[derive(Debug, Serialize)]
pub struct Boundary {
    pub lead: Lead,
    pub at: Pointer,
    pub last_sound_step: Option<Pointer>,
    pub symptoms: Vec<Symptom>,
}

#[derive(Debug, Serialize)]
pub struct Symptom {
    /// Where the symptom would have been a lead of its own.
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

pub fn find(session: &Session, history: &CheckHistory) -> Vec<Boundary> {
    let mut episodes = streaks(session);
    episodes.extend(
        detect::hits(session, history, &Signals::default())
            .into_iter()
            .filter_map(|hit| {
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
            }),
    );
    episodes.sort_by_key(|episode| (episode.began, episode.lead));

    let cause = |index: usize| {
        session.events[index]
            .tool()
            .filter(|tool| tool.outcome == Outcome::Error)
            .and_then(failure::cause)
            .map(|cause| cause.key)
    };
    let (mut boundaries, mut reach): (Vec<Boundary>, usize) = (Vec::new(), 0);
    for Episode { lead, began, signs } in episodes {
        // HookError is new only after a fresh request or a check that passed. Otherwise it follows from the last.
        let afresh = began > reach
            && (session.events[reach + 1..began]
                .iter()
                .any(Event::is_request)
                && session.events[reach + 1..=began]
                    .iter()
                    .any(|event| event.tool().is_some())
                || history.checks.iter().any(|run| {
                    (reach..began).contains(&run.index) && run.result == CheckResult::Passed
                }));
        let same_cause = cause(began).and_then(|key| {
            boundaries
                .iter()
                .position(|earlier| cause(earlier.at.event - 1).as_ref() == Some(&key))
        });
        let owner = same_cause.or(boundaries.len().checked_sub(1).filter(|_| !afresh));
        reach = signs.iter().copied().fold(reach, usize::max);
        let boundary = owner.unwrap_or_else(|| {
            boundaries.push(Boundary {
                lead,
                at: Pointer::to(session, began),
                last_sound_step: last_sound(session, began),
                symptoms: Vec::new(),
            });
            boundaries.len() - 1
        });
        let boundary = &mut boundaries[boundary];
        for index in signs {
            if boundary
                .symptoms
                .iter()
                .rev()
                .take(50)
                .all(|symptom| symptom.at.event != index + 1)
                && boundary.at.event != index + 1
            {
                boundary.symptoms.push(Symptom {
                    lead: owner.map(|_| lead),
                    at: Pointer::to(session, index),
                });
            }
        }
    }
    boundaries
        .iter_mut()
        .for_each(|boundary| boundary.symptoms.sort_by_key(|symptom| symptom.at.event));
    boundaries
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
