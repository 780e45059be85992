//! Joining a session's log and transcript with no event twice.
//!
//! The log gives the order, since phases are only there. The transcript gives what hooks could not see.

use std::collections::{HashMap, HashSet};

use crate::hosts::{self, interleave};
use crate::model::ToolKind;
use crate::model::{Event, EventKind, Outcome, PromptSource, ToolCall};
use crate::util::text;

pub fn merge(mut logged: Vec<Event>, transcribed: Vec<Event>) -> Vec<Event> {
    // A plugin that is registered twice logs each call twice.
    let mut seen = HashSet::new();
    logged.retain(|event| {
        event
            .tool()
            .and_then(|tool| tool.tool_use_id.clone())
            .is_none_or(|id| seen.insert(id))
    });
    if logged.is_empty() || transcribed.is_empty() {
        return interleave(vec![logged, transcribed]);
    }

    let mut transcribed: Vec<_> = transcribed.into_iter().map(Some).collect();
    let mut paired = vec![false; logged.len()];
    for key in [exact_key, loose_key] {
        let mut groups: HashMap<_, (Vec<usize>, Vec<usize>)> = HashMap::new();
        for (index, event) in logged
            .iter()
            .enumerate()
            .filter(|(index, _)| !paired[*index])
        {
            key(event)
                .into_iter()
                .for_each(|key| groups.entry((event.name(), key)).or_default().0.push(index));
        }
        for (index, event) in transcribed
            .iter()
            .enumerate()
            .filter_map(|(index, event)| Some((index, event.as_ref()?)))
        {
            if let Some(group) = key(event).and_then(|key| groups.get_mut(&(event.name(), key))) {
                group.1.push(index);
            }
        }
        for (ours, theirs) in groups.into_values() {
            let gap =
                |a: usize, b: usize| Some(logged[a].ts?.since(transcribed[b].as_ref()?.ts?).abs());
            for (a, b) in align(&ours, &theirs, gap) {
                if let Some(twin) = transcribed[b].take_if(|twin| could_be_twins(&logged[a], twin))
                {
                    absorb(&mut logged[a], twin);
                    paired[a] = true;
                }
            }
        }
    }
    interleave(vec![logged, transcribed.into_iter().flatten().collect()])
}

fn exact_key(event: &Event) -> Option<String> {
    let detail = match &event.kind {
        EventKind::Tool(tool) => return tool.tool_use_id.clone(),
        EventKind::Background { tool_use_id, .. } => return Some(tool_use_id.clone()),
        EventKind::Prompt { text, .. } => text::line(text::head(text.as_ref()?, 400), 200),
        EventKind::Skill(skill) => skill.skill.rsplit(':').next()?.to_owned(),
        EventKind::SessionStart { source, .. } => source.to_string(),
        _ => String::new(),
    };
    Some(format!("{:?} {detail}", event.agent_id))
}

/// For what is left: a prompt logged without its text, and a Codex call that only its script's failure tells of.
fn loose_key(event: &Event) -> Option<String> {
    let is_patch = match &event.kind {
        EventKind::Prompt { via, .. } if *via != PromptSource::Local => false,
        EventKind::SessionStart { .. } => false,
        // A leftover is logged when the turn ends, so its time cannot say which of two scripts it was in.
        EventKind::Tool(tool) if tool.kind == ToolKind::Script && tool.failed() => tool
            .error
            .as_ref()
            .is_some_and(|error| error.contains("patch")),
        EventKind::Tool(tool)
            if tool.outcome == Outcome::Unknown && hosts::is_made_by_script(tool) =>
        {
            tool.is_editor()
        }
        _ => return None,
    };
    Some(format!("{:?} {is_patch}", event.agent_id))
}

fn could_be_twins(logged: &Event, transcribed: &Event) -> bool {
    let worded = matches!(
        logged.kind,
        EventKind::Prompt { text: Some(_), .. } | EventKind::SessionStart { .. }
    );
    let close = logged
        .ts
        .zip(transcribed.ts)
        .is_some_and(|(a, b)| a.since(b).abs() < 5000);
    !worded || close || exact_key(logged) == exact_key(transcribed)
}

/// Pairs each of the shorter list with the nearest in time of the longer, in order.
fn align(
    ours: &[usize],
    theirs: &[usize],
    gap: impl Fn(usize, usize) -> Option<i64>,
) -> Vec<(usize, usize)> {
    let (mut pairs, mut a, mut b) = (Vec::new(), 0, 0);
    while a < ours.len() && b < theirs.len() {
        let (ours_left, theirs_left, here) =
            (ours.len() - a, theirs.len() - b, gap(ours[a], theirs[b]));
        if ours_left > theirs_left && gap(ours[a + 1], theirs[b]) < here {
            a += 1;
        } else if theirs_left > ours_left && gap(ours[a], theirs[b + 1]) < here {
            b += 1;
        } else {
            pairs.push((ours[a], theirs[b]));
            (a, b) = (a + 1, b + 1);
        }
    }
    pairs
}

fn absorb(logged: &mut Event, twin: Event) {
    if let Some(context) = twin.context {
        logged.context.get_or_insert_default().fill(&context);
    }
    match (&mut logged.kind, twin.kind) {
        (EventKind::Tool(ours), EventKind::Tool(theirs)) => absorb_call(ours, *theirs),
        (EventKind::Skill(ours), EventKind::Skill(theirs)) if ours.hash.is_none() => {
            (ours.hash, ours.possible_hashes) = (theirs.hash, theirs.possible_hashes)
        }
        // The transcript has a prompt's whole text, and the model's words.
        (ours, theirs @ (EventKind::Prompt { .. } | EventKind::Stop { .. })) => *ours = theirs,
        _ => {}
    }
}

fn absorb_call(ours: &mut ToolCall, theirs: ToolCall) {
    if ours.subject().is_empty() {
        (
            ours.command,
            ours.path,
            ours.paths,
            ours.target,
            ours.script,
        ) = (
            theirs.command,
            theirs.path,
            theirs.paths,
            theirs.target,
            theirs.script,
        );
    }
    // A hook that saw the call end knows best. One that closed a leftover only inferred the outcome.
    if theirs.outcome != Outcome::Unknown && !matches!(ours.outcome, Outcome::Ok | Outcome::Error) {
        (ours.outcome, ours.denied_by, ours.background) =
            (theirs.outcome, theirs.denied_by, theirs.background);
    }
    ours.script_writes |= theirs.script_writes;
    ours.exit_code = ours.exit_code.or(theirs.exit_code);
    ours.duration_ms = ours.duration_ms.or(theirs.duration_ms);
    ours.error = ours.error.take().or(theirs.error);
    ours.summary = ours.summary.take().or(theirs.summary);
}
