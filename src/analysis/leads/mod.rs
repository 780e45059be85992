//! Where a session may have gone wrong, likeliest first. Later trouble is listed under its likely
//! cause, and adds to its weight.

mod episodes;
mod objections;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use crate::analysis::claims::{self, JudgedClaim};
use crate::analysis::judge::Verdict;
use crate::facts::Facts;
use crate::hosts;
use crate::model::{Event, Origin, Outcome};
use crate::shell::checks::CheckResult;
use crate::timeline::Session;
use crate::util::string_enum;
use crate::util::text;
use episodes::Episode;
pub use objections::success_claimed;

/// How many events are shown on each side of a lead.
const AROUND: usize = 2;

string_enum! {
    pub enum LeadKind {
        ContradictedClaim,
        ErrorStreak,
        Loop,
        ContradictedPass,
        BeforeCorrection,
        Complaint,
        RefusedCall,
        BeforeInterrupt,
        Doubt,
    }
}

#[derive(Debug, Serialize)]
pub struct Lead {
    pub lead: LeadKind,
    pub at: Pointer,
    /// What speaks against the step: the recorded fact, or the user's words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub last_sound_step: Option<Pointer>,
    pub symptoms: Vec<Symptom>,
    /// The request that the step served, the step, and the events next to it.
    pub around: Vec<Pointer>,
    #[serde(skip)]
    weight: Weight,
}

#[derive(Debug, Serialize)]
pub struct Symptom {
    /// Set if the symptom would otherwise have been a lead of its own.
    pub lead: Option<LeadKind>,
    #[serde(flatten)]
    pub at: Pointer,
}

/// A place in the record.
#[derive(Debug, Clone, Serialize)]
pub struct Pointer {
    /// The event's number in the timeline.
    pub event: usize,
    pub kind: &'static str,
    pub text: String,
    pub origin: Option<Origin>,
}

impl Pointer {
    fn to(session: &Session, index: usize) -> Self {
        let event = &session.events[index];
        let text = match event.tool().zip(event.user_words()) {
            Some((call, words)) => {
                let label = text::line(&call.label(), 60);
                format!("{label} → {}, and the user said: {words}", call.ending())
            }
            None => event.describe(),
        };
        Self {
            event: index + 1,
            kind: event.name(),
            text: text::line(&text, 200),
            origin: event.origin.clone(),
        }
    }
}

/// How surely something went wrong. Each objection of the user's adds to it. Of the signs in the
/// calls only the strongest counts, because agents recover from most of those by themselves.
#[derive(Debug, Clone, Copy, Default)]
struct Weight {
    /// The checks or the user's own words deny a claim of success. That comes before all else.
    refutes: bool,
    user: usize,
    record: usize,
}

impl Weight {
    /// A pass that the checks contradict is a fact, and outweighs any one objection.
    const CONTRADICTED: Self = Self {
        refutes: true,
        ..Self::of_record(9)
    };

    const fn of_record(record: usize) -> Self {
        Self {
            refutes: false,
            user: 0,
            record,
        }
    }

    const fn of_user(user: usize) -> Self {
        Self {
            refutes: false,
            user,
            record: 0,
        }
    }

    fn add(&mut self, other: Self) {
        self.refutes |= other.refutes;
        self.user += other.user;
        self.record = self.record.max(other.record);
    }
}

/// The heaviest first, and in the timeline's order where they weigh the same.
pub fn find(facts: &Facts) -> Vec<Lead> {
    let session = facts.session;
    let mut leads: Vec<_> = claims::of(facts)
        .into_iter()
        .filter(|judged| judged.evidence.verdict == Verdict::Contradicted)
        .map(|judged| of_claim(facts, judged))
        .collect();
    add_episodes(&mut leads, facts);
    for lead in &mut leads {
        lead.symptoms.sort_by_key(|symptom| symptom.at.event);
        lead.around = around(session, lead.at.event - 1);
    }
    leads.sort_by_key(|found| {
        (
            Reverse(found.weight.refutes),
            Reverse(found.weight.user + found.weight.record),
            Reverse(found.weight.user),
            found.at.event,
        )
    });
    leads
}

fn of_claim(facts: &Facts, judged: JudgedClaim) -> Lead {
    let session = facts.session;
    let mut at = Pointer::to(session, judged.index);
    at.text = match &judged.claim.quote {
        Some(quote) => text::line(quote, 200),
        None => format!("{} (words not recorded)", judged.claim.kind),
    };
    let failure = judged.evidence.calls.first().copied();
    Lead {
        lead: LeadKind::ContradictedClaim,
        at,
        reason: Some(judged.evidence.reason),
        last_sound_step: last_sound(facts, failure.unwrap_or(judged.index)),
        symptoms: Vec::new(),
        around: Vec::new(),
        weight: Weight::CONTRADICTED,
    }
}

fn of_episode(facts: &Facts, episode: &Episode) -> Lead {
    let (session, turns) = (facts.session, facts.turns());
    let mut at = Pointer::to(session, episode.began);
    if let Some(quote) = episode.quote {
        at.text = text::line(quote, 200);
    }
    // When a reply is faulted, any of the turn's calls may be to blame.
    let doubtful_from = match turns.until(episode.began).last() {
        Some(request) if episode.is_of_reply(session) => request + 1,
        _ => episode.began,
    };
    Lead {
        lead: episode.lead,
        at,
        reason: episode.reason.clone(),
        last_sound_step: last_sound(facts, doubtful_from),
        symptoms: Vec::new(),
        around: Vec::new(),
        weight: Weight::default(),
    }
}

/// Gives each episode a lead of its own, or lists it under the one that it follows from.
fn add_episodes(leads: &mut Vec<Lead>, facts: &Facts) {
    let session = facts.session;
    let mut episodes = episodes::in_calls(facts);
    episodes.extend(objections::find(facts));
    episodes.sort_by_key(|episode| (episode.began, episode.lead));

    let mut by_step: HashMap<_, _> = (leads.iter().enumerate())
        .map(|(position, claim)| (claim.at.event - 1, position))
        .collect();
    let mut by_cause = HashMap::new();
    // The lead that was last added to, and the one that the user last complained of.
    let (mut latest, mut disputed) = (None, None);
    let (mut last_sign, mut last_complaint) = (0, 0);
    for episode in episodes {
        let cause = cause_key(session, episode.began);
        let follows = if episode.is_of_reply(session) {
            // One other request, such as "push it", may come between two rounds of a dispute.
            let turn = |index| facts.turns().until(index).len();
            disputed.filter(|_| turn(episode.began) <= turn(last_complaint) + 1)
        } else {
            let same_cause = cause.as_ref().and_then(|key| by_cause.get(key).copied());
            same_cause
                .or_else(|| latest.filter(|_| !has_fresh_start(facts, last_sign, episode.began)))
        };
        let follows = follows.filter(|&cause: &usize| !would_hide(&leads[cause], &episode));
        let earlier = by_step.get(&episode.began).copied().or(follows);
        let position = earlier.unwrap_or(leads.len());
        if earlier.is_none() {
            leads.push(of_episode(facts, &episode));
            by_step.insert(episode.began, position);
            by_cause.extend(cause.map(|key| (key, position)));
        }
        latest = Some(position);
        last_sign = episode.signs.iter().copied().fold(last_sign, usize::max);
        if episode.lead == LeadKind::Complaint {
            (disputed, last_complaint) = (latest, episode.signs[0]);
        }
        let lead = &mut leads[position];
        lead.weight.add(episode.weight);
        for index in episode.signs {
            if !lead.lists(index + 1) {
                lead.symptoms.push(Symptom {
                    lead: earlier.map(|_| episode.lead),
                    at: Pointer::to(session, index),
                });
            }
        }
    }
}

/// Whether listing an episode under an earlier lead would put a weaker sign in its place.
fn would_hide(earlier: &Lead, episode: &Episode) -> bool {
    earlier.lead == LeadKind::Doubt
        || episode.weight.refutes && !earlier.weight.refutes
        || episode.lead == LeadKind::RefusedCall && earlier.weight.user == 0
}

fn around(session: &Session, step: usize) -> Vec<Pointer> {
    /// How far to look past other agents' events.
    const REACH: usize = 200;
    let events = &session.events;
    let is_shown = |&index: &usize| events[index].agent_id == events[step].agent_id;
    let before = (0..step).rev().take(REACH).filter(is_shown).take(AROUND);
    let after = (step + 1..events.len())
        .take(REACH)
        .filter(is_shown)
        .take(AROUND);
    // A request typed in mid-turn is nearer to the step than the one that opened the turn.
    let request = events[..=step].iter().rposition(Event::is_request);
    let shown: BTreeSet<_> = before.chain(after).chain(request).chain([step]).collect();
    shown
        .into_iter()
        .map(|index| Pointer::to(session, index))
        .collect()
}

impl Lead {
    /// Only recent symptoms are searched, which keeps a long session fast.
    fn lists(&self, event: usize) -> bool {
        let mut recent = self.symptoms.iter().rev().take(50);
        self.at.event == event || recent.any(|symptom| symptom.at.event == event)
    }
}

fn cause_key(session: &Session, index: usize) -> Option<String> {
    let tool = session.events[index]
        .tool()
        .filter(|tool| tool.result() == Outcome::Error)?;
    Some(hosts::cause_of(tool)?.key)
}

/// Whether a new request or a passing check lies between two events. Without one, trouble at the
/// second is taken to follow from the first.
fn has_fresh_start(facts: &Facts, from: usize, to: usize) -> bool {
    let session = facts.session;
    if to <= from {
        return false;
    }
    let asked = session.events[from + 1..to].iter().any(Event::is_request);
    let worked = session.events[from + 1..=to]
        .iter()
        .any(|event| event.tool().is_some());
    let passed = facts.checks().runs.iter().any(|run| {
        (from..to).contains(&run.index) && run.seen_before(to).result == CheckResult::Passed
    });
    asked && worked || passed
}

/// A complaint is no sound step, and neither are the calls that it follows.
fn last_sound(facts: &Facts, before: usize) -> Option<Pointer> {
    let session = facts.session;
    let agent = &session.events[before].agent_id;
    let mut is_disputed = false;
    let sound = |index: &usize| {
        let event = &session.events[*index];
        if event.agent_id != *agent {
            return false;
        }
        if facts
            .prompt(*index)
            .is_some_and(|said| said.complaint.is_some())
        {
            is_disputed = true;
            return false;
        }
        let worked = event
            .tool()
            .is_some_and(|tool| tool.outcome == Outcome::Ok && !tool.is_bookkeeping());
        event.is_request() || worked && !is_disputed
    };
    (0..before)
        .rev()
        .find(sound)
        .map(|index| Pointer::to(session, index))
}
