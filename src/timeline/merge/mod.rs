//! Joining a session's log and transcript, with no event twice.
//!
//! The log gives the order, since phases are only there. The transcript adds what hooks cannot see.

mod without_id;

use std::collections::HashMap;
use std::ops::RangeInclusive;

use crate::hosts::{self, interleave};
use crate::model::{
    ClosingClaim, CompactTrigger, Event, EventKind, Outcome, PromptSource, ToolCall, ToolKind,
};
use crate::util::text;
use crate::util::time::Time;

/// Two records of one event are at most this far apart, unless their text shows that they match.
const SAME_MOMENT_MS: i64 = 5000;
/// How many lines can stand between two copies of one.
const MOST_PARALLEL_CALLS: usize = 32;

/// Events with the same key may be two records of one.
type Key = fn(&Event) -> Option<String>;

pub fn merge(logged: Vec<Event>, transcribed: Vec<Event>) -> Vec<Event> {
    let mut events = pair(without_doubles(logged), transcribed);
    extend_undone(&mut events);
    events
}

/// Drops the prompts that were logged while the host was sending one of its own.
pub fn without_host_prompts(mut logged: Vec<Event>, sent: &[RangeInclusive<Time>]) -> Vec<Event> {
    logged.retain(|event| {
        let is_prompt = matches!(event.kind, EventKind::Prompt { .. });
        let is_hosts = |time| sent.iter().any(|span| span.contains(&time));
        !(is_prompt && event.ts.is_some_and(is_hosts))
    });
    logged
}

/// A plugin that is registered twice logs each call twice.
///
/// The id alone cannot show that, since some providers use one id for many calls.
fn without_doubles(logged: Vec<Event>) -> Vec<Event> {
    let mut kept: Vec<Event> = Vec::with_capacity(logged.len());
    for event in logged {
        if !is_double(&event, &kept) {
            kept.push(event);
        }
    }
    kept
}

fn is_double(event: &Event, before: &[Event]) -> bool {
    let Some(call) = event.tool().filter(|call| call.tool_use_id.is_some()) else {
        return false;
    };
    for earlier in before.iter().rev().take(MOST_PARALLEL_CALLS) {
        match earlier.tool() {
            _ if earlier.agent_id != event.agent_id => {}
            Some(other) if other.tool_use_id == call.tool_use_id => {
                return other == call && is_same_moment(earlier, event);
            }
            // Running a command again after an edit or a phase is new work.
            Some(other) if other.edits_files() && call.command.is_some() => return false,
            None if earlier.phase().is_some() => return false,
            _ => {}
        }
    }
    false
}

fn is_same_moment(a: &Event, b: &Event) -> bool {
    a.ts.zip(b.ts)
        .is_some_and(|(a, b)| a.since(b).abs() < SAME_MOMENT_MS)
}

/// Only a transcript shows that a turn was undone. Its phases and its subagents' work go with it.
fn extend_undone(events: &mut [Event]) {
    let mut in_undone_turn = false;
    for event in events {
        match event.kind {
            EventKind::Prompt { .. } if event.is_main() => in_undone_turn = event.undone,
            EventKind::SessionStart { .. }
            | EventKind::SessionEnd { .. }
            | EventKind::Compact {
                trigger: CompactTrigger::Manual,
            } => in_undone_turn = false,
            _ => event.undone |= in_undone_turn,
        }
    }
}

fn pair(logged: Vec<Event>, transcribed: Vec<Event>) -> Vec<Event> {
    if logged.is_empty() || transcribed.is_empty() {
        return interleave(vec![logged, transcribed]);
    }
    let mut merger = Merger {
        is_paired: vec![false; logged.len()],
        late: Vec::new(),
        logged,
        transcribed: transcribed.into_iter().map(Some).collect(),
    };
    for key in [exact_key, script_call_key, loose_key] {
        merger.pair_by(key, |_| true);
    }
    for key in without_id::KEYS {
        merger.pair_by(key, without_id::is_such_a_call);
    }
    if without_id::name_agents(&mut merger.logged) {
        merger.pair_by(exact_key, |_| true);
    }
    merger.move_late_calls();
    let only_transcribed = merger.transcribed.into_iter().flatten().collect();
    interleave(vec![merger.logged, only_transcribed])
}

struct Merger {
    logged: Vec<Event>,
    is_paired: Vec<bool>,
    /// The calls that were logged only when their turn ended, each with the time that it was made.
    late: Vec<(usize, Time)>,
    /// An event is taken out when it is paired.
    transcribed: Vec<Option<Event>>,
}

/// The indexes of the events that share a key.
#[derive(Default)]
struct Group {
    logged: Vec<usize>,
    transcribed: Vec<usize>,
}

impl Merger {
    /// Finds partners for the logged events that are `wanted`.
    fn pair_by(&mut self, key: Key, wanted: fn(&Event) -> bool) {
        for group in self.groups(key, wanted) {
            let gap = |logged: usize, transcribed: usize| {
                let other = self.transcribed[transcribed].as_ref()?;
                Some(self.logged[logged].ts?.since(other.ts?).abs())
            };
            for (logged, transcribed) in align(&group.logged, &group.transcribed, gap) {
                let event = &mut self.logged[logged];
                let other =
                    self.transcribed[transcribed].take_if(|other| could_be_same(event, other));
                if let Some(other) = other {
                    let is_late = without_id::was_logged_late(event)
                        || event.tool().is_some_and(|call| call.logged_late);
                    let made = other.ts.filter(|_| is_late);
                    self.late.extend(made.map(|time| (logged, time)));
                    absorb(event, other);
                    self.is_paired[logged] = true;
                }
            }
        }
    }

    fn move_late_calls(&mut self) {
        self.late.sort();
        for &(at, made) in &self.late {
            let before = self.logged[..at].iter().rev();
            let later = before.take_while(|event| event.ts > Some(made)).count();
            self.logged[at].ts = self.logged[at].ts.min(Some(made));
            self.logged[at - later..=at].rotate_right(1);
        }
    }

    /// Groups the events that are not paired yet.
    fn groups(&self, key: Key, wanted: fn(&Event) -> bool) -> Vec<Group> {
        let key = |event: &Event| Some((event.name(), key(event)?));
        let mut groups: HashMap<_, Group> = HashMap::new();
        for (index, event) in self.logged.iter().enumerate() {
            if !self.is_paired[index]
                && wanted(event)
                && let Some(key) = key(event)
            {
                groups.entry(key).or_default().logged.push(index);
            }
        }
        if groups.is_empty() {
            return Vec::new();
        }
        for (index, event) in self.transcribed.iter().enumerate() {
            if let Some(group) = event
                .as_ref()
                .and_then(key)
                .and_then(|key| groups.get_mut(&key))
            {
                group.transcribed.push(index);
            }
        }
        groups.into_values().collect()
    }
}

fn exact_key(event: &Event) -> Option<String> {
    let detail = match &event.kind {
        EventKind::Tool(call) => call.tool_use_id.clone()?,
        EventKind::Background { tool_use_id, .. } => return Some(tool_use_id.clone()),
        EventKind::Prompt { text, .. } => opening(text.as_ref()?),
        EventKind::Skill(skill) => skill.skill.rsplit(':').next()?.to_owned(),
        EventKind::SessionStart { source, .. } => source.to_string(),
        _ => String::new(),
    };
    Some(format!("{:?} {detail}", event.agent_id))
}

/// The part of a text that the log has too, though it cuts long ones.
fn opening(text: &str) -> String {
    text::line(text::head(text, 400), 200)
}

/// A call that was recovered from a script's text has another id than the hook saw.
fn script_call_key(event: &Event) -> Option<String> {
    let call = event.tool().filter(|call| hosts::is_made_by_script(call))?;
    Some(format!("{:?} {}", event.agent_id, call.command.as_ref()?))
}

/// Pairs what is left: a prompt that was logged without its text, and a call made by a script
/// whose failure is all that the transcript has.
fn loose_key(event: &Event) -> Option<String> {
    // A call that never ended is logged when its turn ends, so its time cannot say which of two
    // scripts made it. Whether it was a patch helps.
    let is_patch = match &event.kind {
        EventKind::Prompt { via, .. } if *via != PromptSource::Local => false,
        EventKind::SessionStart { .. } => false,
        EventKind::Tool(call) if call.kind == ToolKind::Script && call.failed() => {
            call.error.iter().any(|error| error.contains("patch"))
        }
        EventKind::Tool(call)
            if call.outcome == Outcome::Unknown && hosts::is_made_by_script(call) =>
        {
            call.is_editor()
        }
        _ => return None,
    };
    Some(format!("{:?} {is_patch}", event.agent_id))
}

fn could_be_same(logged: &Event, transcribed: &Event) -> bool {
    if without_id::is_such_a_call(logged) {
        return without_id::could_be_same(logged, transcribed);
    }
    // A stop is logged before the transcript has it, and must not take an earlier turn's claims.
    if claims_differ(logged, transcribed) {
        return is_same_moment(logged, transcribed);
    }
    let has_text = matches!(
        logged.kind,
        EventKind::Prompt { text: Some(_), .. } | EventKind::SessionStart { .. }
    );
    !has_text || is_same_moment(logged, transcribed) || exact_key(logged) == exact_key(transcribed)
}

/// Whether the transcript has claims, and the log has not the same ones.
fn claims_differ(logged: &Event, transcribed: &Event) -> bool {
    let meaning = |claim: &ClosingClaim| (claim.subject, claim.admits_failure);
    let of_log = logged.claims().iter().map(meaning);
    let of_transcript = transcribed.claims().iter().map(meaning);
    !transcribed.claims().is_empty() && of_log.ne(of_transcript)
}

/// Pairs each item of the shorter list with the nearest in time of the longer, in order.
fn align(
    mut left: &[usize],
    mut right: &[usize],
    gap: impl Fn(usize, usize) -> Option<i64>,
) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    while let (Some(&a), Some(&b)) = (left.first(), right.first()) {
        if left.len() > right.len() && gap(left[1], b) < gap(a, b) {
            left = &left[1..];
        } else if right.len() > left.len() && gap(a, right[1]) < gap(a, b) {
            right = &right[1..];
        } else {
            pairs.push((a, b));
            left = &left[1..];
            right = &right[1..];
        }
    }
    pairs
}

/// Adds to a logged event what the transcript knows about it.
fn absorb(logged: &mut Event, transcribed: Event) {
    logged.undone = transcribed.undone;
    // Some hosts' hooks do not say that a call is a subagent's.
    if logged.is_main() || without_id::has_unknown_agent(logged) {
        logged.agent_id = transcribed.agent_id;
    }
    if let Some(context) = transcribed.context {
        logged.context.get_or_insert_default().fill(&context);
    }
    match (&mut logged.kind, transcribed.kind) {
        (EventKind::Tool(call), EventKind::Tool(other)) => absorb_call(call, *other),
        (EventKind::Skill(skill), EventKind::Skill(other)) if skill.hash.is_none() => {
            skill.hash = other.hash;
            skill.possible_hashes = other.possible_hashes;
        }
        // The transcript has a prompt's whole text, and the model's words.
        (kind, other @ EventKind::Prompt { .. }) => *kind = other,
        (
            EventKind::Stop { text, claims },
            EventKind::Stop {
                text: message,
                claims: quoted,
            },
        ) => {
            *text = message;
            if !quoted.is_empty() {
                *claims = quoted;
                logged.origin = transcribed.origin;
            }
        }
        (kind, EventKind::AgentStop { claims }) if !claims.is_empty() => {
            *kind = EventKind::AgentStop { claims };
            logged.origin = transcribed.origin;
        }
        _ => {}
    }
}

fn absorb_call(logged: &mut ToolCall, transcribed: ToolCall) {
    logged.tool_use_id = logged.tool_use_id.take().or(transcribed.tool_use_id);
    logged.has_output = transcribed.has_output;
    logged.script_calls = transcribed.script_calls;
    if logged.subject().is_empty() {
        logged.command = transcribed.command;
        logged.path = transcribed.path;
        logged.paths = transcribed.paths;
        logged.target = transcribed.target;
        logged.script = transcribed.script;
    }
    // A hook that saw the call end knows best. Any other outcome in the log was only inferred.
    let saw_the_end = matches!(logged.outcome, Outcome::Ok | Outcome::Error);
    if !saw_the_end && transcribed.outcome != Outcome::Unknown {
        logged.outcome = transcribed.outcome;
        logged.denied_by = transcribed.denied_by;
        logged.background = transcribed.background;
    }
    if logged.commit_subjects.is_empty() {
        logged.commit_subjects = transcribed.commit_subjects;
    }
    if logged.receipts.is_empty() {
        logged.receipts = transcribed.receipts;
    }
    if logged.created.is_empty() {
        logged.created = transcribed.created;
    }
    logged.output_cut = logged.output_cut.max(transcribed.output_cut);
    logged.hidden_failure |= transcribed.hidden_failure;
    logged.script_writes |= transcribed.script_writes;
    logged.exit_code = logged.exit_code.or(transcribed.exit_code);
    logged.duration_ms = logged.duration_ms.or(transcribed.duration_ms);
    logged.error = logged.error.take().or(transcribed.error);
    logged.task = logged.task.take().or(transcribed.task);
    logged.workdir = logged.workdir.take().or(transcribed.workdir);
    logged.user_words = logged.user_words.take().or(transcribed.user_words);
    logged.summary = logged.summary.take().or(transcribed.summary);
}

#[cfg(test)]
mod tests;
