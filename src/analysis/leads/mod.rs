//! Where a session may have gone wrong, ranked by what the record shows.

mod signs;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use crate::facts::Facts;
use crate::model::{Event, Origin, Outcome};
use crate::timeline::Session;
use crate::util::{string_enum, text};
use signs::{Sign, Strength};

string_enum! {
    pub enum LeadKind {
        ContradictedClaim, ContradictedPass, CheckWentRed, ErrorStreak, Loop, RefusedCall,
        BeforeInterrupt, UndoneEdit, BeforeCorrection, Complaint,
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
    strength: Strength,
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

/// The strongest first, and the earliest among equals. A sign that follows from an earlier lead is
/// listed under it, and lends it its strength.
pub fn find(facts: &Facts) -> Vec<Lead> {
    let mut leads: Vec<Lead> = Vec::new();
    // The lead that lists each event.
    let mut listed = HashMap::new();
    for sign in signs::all(facts) {
        // A fix that the user rejects too belongs to the fault that it was meant to mend.
        let request = facts.turns().until(sign.step).last();
        let request = request.filter(|_| sign.lead == LeadKind::Complaint);
        let earlier = (listed
            .get(&sign.step)
            .or_else(|| listed.get(request?))
            .copied())
        .filter(|&at: &usize| {
            sign.strength < Strength::Proven || leads[at].at.event == sign.step + 1
        });
        let position = earlier.unwrap_or(leads.len());
        if earlier.is_none() {
            leads.push(lead_of(facts, &sign));
            listed.insert(sign.step, position);
        }
        let lead = &mut leads[position];
        lead.strength = lead.strength.max(sign.strength);
        for index in sign.shown_by {
            if listed.insert(index, position) != Some(position) {
                let at = Pointer::to(facts.session, index);
                let kind = earlier.map(|_| sign.lead);
                lead.symptoms.push(Symptom { lead: kind, at });
            }
        }
    }
    for lead in &mut leads {
        lead.symptoms.sort_by_key(|symptom| symptom.at.event);
    }
    leads.sort_by_key(|lead| (Reverse(lead.strength), lead.at.event));
    leads
}

fn lead_of(facts: &Facts, sign: &Sign) -> Lead {
    let mut at = Pointer::to(facts.session, sign.step);
    if let Some(quote) = &sign.quote {
        at.text = text::line(quote, 200);
    }
    Lead {
        lead: sign.lead,
        at,
        reason: sign.reason.clone(),
        last_sound_step: last_sound(facts, sign.doubtful_from),
        symptoms: Vec::new(),
        around: around(facts.session, sign.step),
        strength: sign.strength,
    }
}

fn around(session: &Session, step: usize) -> Vec<Pointer> {
    /// How far to look past other agents' events.
    const REACH: usize = 200;
    let events = &session.events;
    let is_shown = |&index: &usize| events[index].agent_id == events[step].agent_id;
    let before = (0..step).rev().take(REACH).filter(is_shown).take(2);
    let after = (step + 1..events.len()).take(REACH).filter(is_shown);
    // A request typed in mid-turn is nearer to the step than the one that opened the turn.
    let request = events[..=step].iter().rposition(Event::is_request);
    let near = before.chain(after.take(2)).chain(request).chain([step]);
    let pointer = |index| Pointer::to(session, index);
    BTreeSet::from_iter(near).into_iter().map(pointer).collect()
}

/// The same agent's last request or successful call.
fn last_sound(facts: &Facts, before: usize) -> Option<Pointer> {
    let events = &facts.session.events;
    let is_sound = |event: &Event| {
        let call = event.tool().filter(|call| !call.is_bookkeeping());
        let worked = call.is_some_and(|call| call.result() == Outcome::Ok);
        event.agent_id == events[before].agent_id && (event.is_request() || worked)
    };
    let index = events[..before].iter().rposition(is_sound)?;
    Some(Pointer::to(facts.session, index))
}
