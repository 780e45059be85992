//! Trouble that the user speaks of, traced back to the reply or the call that they object to.

use super::episodes::Episode;
use super::{LeadKind, Weight};
use crate::english::claims::actions;
use crate::english::prompt::Complaint;
use crate::facts::Facts;
use crate::model::{Event, EventKind, Outcome};
use crate::timeline::Session;
use crate::util::text;

/// A fault is often noticed only after a "commit it" and a "push it".
const TURNS_BACK: usize = 4;

/// How many turns back the claim may lie that a complaint speaks against.
fn reach(complaint: Complaint) -> usize {
    match complaint {
        Complaint::Correction => 0,
        Complaint::Doubt => 1,
        Complaint::Symptom => 2,
        Complaint::PastedOutput | Complaint::Fault => TURNS_BACK,
        // A fault takes a while to come back.
        Complaint::StillWrong => 2 * TURNS_BACK,
    }
}

pub fn find<'a>(facts: &Facts<'a>) -> Vec<Episode<'a>> {
    let session = facts.session;
    let first_edit = session.tools().find(|(_, call)| call.edits_files());
    let has_edited = |index| first_edit.is_some_and(|(first, _)| first < index);
    let objection = |(index, event): (usize, &Event)| {
        let words = event.user_words()?;
        match event.tool() {
            Some(call) => (call.outcome == Outcome::Denied).then(|| refusal(facts, index, words)),
            None => of_request(facts, index, words, has_edited(index)),
        }
    };
    session
        .events
        .iter()
        .enumerate()
        .filter_map(objection)
        .collect()
}

fn weight_of(complaint: Complaint) -> usize {
    match complaint {
        Complaint::Doubt => 1,
        Complaint::PastedOutput => 2,
        Complaint::Symptom => 3,
        Complaint::Fault => 4,
        Complaint::Correction => 5,
        Complaint::StillWrong => 6,
    }
}

fn refusal<'a>(facts: &Facts, index: usize, words: &str) -> Episode<'a> {
    let plain = if words.trim_end().ends_with('?') {
        3
    } else {
        4
    };
    let weight = facts
        .prompt(index)
        .and_then(|said| said.complaint)
        .map_or(0, weight_of)
        .max(plain);
    Episode::new(
        LeadKind::RefusedCall,
        index,
        vec![index],
        Weight::of_user(weight),
    )
}

fn of_request<'a>(
    facts: &Facts<'a>,
    index: usize,
    words: &str,
    has_edited: bool,
) -> Option<Episode<'a>> {
    let session = facts.session;
    let mut complaint = facts.prompt(index)?.complaint?;
    let earlier = facts.turns().until(index.checked_sub(1)?);
    // The first request reports the fault that the session is for.
    let previous = last_step(session, *earlier.last()?, index);
    // A "no" after the agent's question may only answer it.
    let was_asked = previous
        .and_then(|step| reply_text(&session.events[step]))
        .is_some_and(|reply| reply.trim_end().ends_with('?'));
    if was_asked && complaint == Complaint::Correction && text::words(words).starts_with(" no ") {
        complaint = Complaint::Doubt;
    }
    let is_of_result = !matches!(complaint, Complaint::Correction | Complaint::Doubt);
    let claim = claim_before(session, earlier, index, reach(complaint));
    if complaint == Complaint::Symptom && claim.is_none() {
        complaint = Complaint::Doubt;
    }
    let weight = match claim {
        Some(_) if is_of_result => weight_of(complaint) + 2,
        Some(_) => weight_of(complaint) + 1,
        // With nothing changed yet, a fault is more likely the user's news than the agent's doing.
        None if is_of_result && !has_edited => weight_of(complaint) / 2,
        None => weight_of(complaint),
    };
    let weight = Weight {
        refutes: claim.is_some() && complaint > Complaint::PastedOutput,
        ..Weight::of_user(weight.max(1))
    };
    let lead = match complaint {
        Complaint::Correction => LeadKind::BeforeCorrection,
        Complaint::Doubt => LeadKind::Doubt,
        _ => LeadKind::Complaint,
    };
    let began = claim.map(|(reply, _)| reply).or(previous)?;
    Some(Episode {
        quote: claim.and_then(|(_, quote)| quote),
        reason: Some(format!(
            "the user said at {}: {}",
            index + 1,
            text::line(words, 300)
        )),
        ..Episode::new(lead, began, vec![index], weight)
    })
}

/// The main agent's last reply or call between two events.
fn last_step(session: &Session, from: usize, to: usize) -> Option<usize> {
    (from..to).rev().find(|&index| {
        let event = &session.events[index];
        let is_call = event.tool().is_some_and(|call| !call.is_bookkeeping());
        event.is_main() && (is_call || matches!(event.kind, EventKind::Stop { .. }))
    })
}

/// The reply that delivered the latest edits, and its words of success. Where the recent turns
/// edited nothing, the reply to the latest calls, if it has such words.
fn claim_before<'a>(
    session: &'a Session,
    requests: &[usize],
    end: usize,
    turns_back: usize,
) -> Option<(usize, Option<&'a str>)> {
    let mut end = end;
    let turns: Vec<_> = (requests.iter().rev().take(turns_back))
        .map(|&start| start..std::mem::replace(&mut end, start))
        .collect();
    let edits = |event: &Event| {
        event
            .tool()
            .is_some_and(|call| call.edits_files() && !call.failed())
    };
    let latest_with = |wanted: &dyn Fn(&Event) -> bool| {
        (turns.iter()).find(|turn| session.events[(*turn).clone()].iter().any(wanted))
    };
    let edited = latest_with(&edits);
    let turn = edited.or_else(|| latest_with(&|event| event.tool().is_some()))?;
    let reply = last_step(session, turn.start, turn.end)?;
    let quote = success_claimed(&session.events[reply]);
    (edited.is_some() || quote.is_some()).then_some((reply, quote))
}

fn reply_text(event: &Event) -> Option<&str> {
    match &event.kind {
        EventKind::Stop { text, .. } => text.as_deref(),
        _ => None,
    }
}

/// A reply, from the first sentence that says that the work is done.
pub fn success_claimed(event: &Event) -> Option<&str> {
    actions::from_first_success(reply_text(event)?)
}
