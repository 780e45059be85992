//! One session's diagnosis as text. Without `--full`, the limits here keep it under 30,000
//! characters, which is what an agent gets of one shell result.

use crate::analysis::leads::{Lead, Pointer, success_claimed};
use crate::features::diagnose::Diagnosis;
use crate::features::diagnose::changes::{Change, Status};
use crate::features::entries::Entry;
use crate::front::cli::commands::prelude::*;

const LEADS_IN_DETAIL: usize = 3;
const LEADS: usize = 10;
const SYMPTOMS: usize = 5;
const USER_TURNS: usize = 50;
const CHANGES: usize = 5;
const DIFF_LINES: usize = 10;
const UNKNOWNS: usize = 10;

fn limit(most: usize, full: bool) -> usize {
    if full { usize::MAX } else { most }
}

fn left_out(out: &mut Out, all: usize, shown: usize, noun: &str) -> Result<()> {
    if all <= shown {
        return Ok(());
    }
    say!(
        out,
        "   and {}, which --full prints",
        count(all - shown, &format!("more {noun}"))
    )
}

pub fn leads(out: &mut Out, boundaries: &[Lead], full: bool) -> Result<()> {
    out.line(paint(
        BOLD,
        "Leads, likeliest first: places to check, not findings",
    ))?;
    if boundaries.is_empty() {
        return say!(
            out,
            "No rule matched, which does not mean that the session went well.\n\
             Read what the user said, above all after a claim of success."
        );
    }
    for (number, boundary) in (1..).zip(boundaries).take(limit(LEADS, full)) {
        let lead = boundary.lead.to_string().replace('_', " ");
        say!(out, "{number}. {lead}, {}", step(&boundary.at))?;
        let in_detail = number <= limit(LEADS_IN_DETAIL, full);
        if let Some(reason) = &boundary.reason {
            say!(
                out,
                "   but {}",
                text::line(reason, if in_detail { 400 } else { 140 })
            )?;
        }
        if in_detail {
            details(out, boundary, full)?;
        }
    }
    left_out(out, boundaries.len(), limit(LEADS, full), "lead")
}

fn step(pointer: &Pointer) -> String {
    format!("event {}: {}", pointer.event, pointer.text)
}

fn details(out: &mut Out, boundary: &Lead, full: bool) -> Result<()> {
    let last_sound = boundary
        .last_sound_step
        .as_ref()
        .map_or("none".into(), step);
    say!(out, "   at {}", or_dash(boundary.at.origin.as_ref()))?;
    say!(out, "   last sound step: {}", fit(&last_sound, 140))?;
    for near in &boundary.around {
        let mark = if near.event == boundary.at.event {
            '>'
        } else {
            ' '
        };
        say!(
            out,
            "   {mark} {:>4} {:<6} {}",
            near.event,
            near.kind,
            near.text
        )?;
    }
    let is_later = |at: &&Pointer| boundary.around.iter().all(|near| near.event != at.event);
    let symptoms = boundary.symptoms.iter().map(|symptom| &symptom.at);
    let symptoms: Vec<_> = symptoms.filter(is_later).collect();
    for symptom in symptoms.iter().take(limit(SYMPTOMS, full)) {
        say!(out, "   then {}", fit(&step(symptom), 160))?;
    }
    left_out(out, symptoms.len(), limit(SYMPTOMS, full), "event")
}

/// No rule knows every way to complain, so the reader gets the words too, each with the claim
/// of success that it answers.
pub fn user_words(out: &mut Out, timeline: &[Entry]) -> Result<()> {
    let mut said = Vec::new();
    let mut claim = None;
    for entry in timeline
        .iter()
        .filter(|entry| entry.event.is_main() || entry.event.user_words().is_some())
    {
        match entry.event.user_words() {
            Some(words) => said.push((entry.n, words, claim.take())),
            None => claim = success_claimed(entry.event).or(claim),
        }
    }
    out.heading("What the user said (--full prints the whole timeline)")?;
    let earlier = said.len().saturating_sub(USER_TURNS);
    if earlier > 0 {
        say!(out, "     {} left out", count(earlier, "earlier message"))?;
    }
    for (number, words, claim) in &said[earlier..] {
        if let Some(claim) = claim {
            let claim = format!("(agent: {})", text::line(claim, 50));
            say!(out, "     {}", paint(DIM, &claim))?;
        }
        say!(out, "{number:>4} {}", text::line(words, 130))?;
    }
    if said.is_empty() {
        say!(out, "Nothing was recorded.")?;
    }
    Ok(())
}

/// What has changed since, what is unknown, and how to try again.
pub fn circumstances(out: &mut Out, diagnosis: &Diagnosis, full: bool) -> Result<()> {
    out.heading("Changes: then against now")?;
    for change in diagnosis.changes.iter().take(limit(CHANGES, full)) {
        print_change(out, change, full)?;
    }
    left_out(out, diagnosis.changes.len(), limit(CHANGES, full), "change")?;
    say!(out, "{} unchanged.", count(diagnosis.unchanged, "file"))?;
    out.heading("Unknowns")?;
    for unknown in diagnosis.unknowns.iter().take(limit(UNKNOWNS, full)) {
        say!(out, "- {}", text::line(unknown, limit(300, full)))?;
    }
    left_out(
        out,
        diagnosis.unknowns.len(),
        limit(UNKNOWNS, full),
        "unknown",
    )?;
    if diagnosis.unknowns.is_empty() {
        say!(out, "None.")?;
    }
    if let Some(command) = &diagnosis.fork_command {
        out.heading("To try one change in a copy of the session")?;
        say!(out, "{command}")?;
    }
    Ok(())
}

fn print_change(out: &mut Out, change: &Change, full: bool) -> Result<()> {
    let reach = match (change.reached_model, change.kind) {
        (_, None) => "the checkout",
        (Some(true), _) => "reached the model",
        (Some(false), _) if change.status == Status::Added => "not there then",
        (Some(false), _) => "only on disk",
        (None, _) => "on disk; not known to have reached the model",
    };
    say!(
        out,
        "{} {} ({reach}; from the {})",
        change.status,
        change.path,
        change.then_from
    )?;
    let diff_lines = limit(DIFF_LINES, full);
    let diff: Vec<_> = change.diff.iter().flat_map(|diff| diff.lines()).collect();
    for line in diff.iter().take(diff_lines) {
        let style = [('+', GOOD), ('-', BAD)]
            .into_iter()
            .find(|(sign, _)| line.starts_with(*sign))
            .map_or(DIM, |(_, style)| style);
        let line = if full {
            (*line).to_owned()
        } else {
            fit(line, 120)
        };
        out.line(format_args!("  {}", paint(style, &line)))?;
    }
    left_out(out, diff.len(), diff_lines, "line")
}
