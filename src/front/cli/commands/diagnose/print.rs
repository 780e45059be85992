//! One session's diagnosis as text. Without `--full`, the limits here keep it under 30,000
//! characters, which is what an agent gets of one shell result.

use crate::analysis::leads::{Lead, Pointer};
use crate::features::diagnose::Diagnosis;
use crate::features::diagnose::changes::{Change, Status};
use crate::features::diagnose::exchanges::Exchange;
use crate::front::cli::commands::prelude::*;
use crate::model::Outcome;

const LEADS_IN_DETAIL: usize = 3;
const LEADS: usize = 10;
const SYMPTOMS: usize = 5;
const MESSAGES: usize = 70;
/// The characters that the messages and their results share.
const ROOM: usize = 14_000;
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
        "Leads, strongest first: places to check, not findings",
    ))?;
    if boundaries.is_empty() {
        return say!(
            out,
            "No rule matched, which does not mean that the session went well.\n\
             Read what the user said."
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

/// Rules cannot tell what a person meant, so the reader gets the words, and what each led to.
pub fn user_words(out: &mut Out, exchanges: &[Exchange]) -> Result<()> {
    out.heading("What the user said, and what it led to")?;
    if exchanges.is_empty() {
        return say!(out, "Nothing was recorded.");
    }
    let share = (ROOM / exchanges.len().min(MESSAGES)).min(900);
    let middle = MESSAGES / 2..exchanges.len().saturating_sub(MESSAGES / 2);
    for (nth, exchange) in exchanges.iter().enumerate() {
        if !middle.contains(&nth) {
            print_exchange(out, exchange, share)?;
        } else if nth == middle.start {
            let messages = count(middle.len(), "message");
            say!(out, "     {messages} left out, which --brief prints")?;
        }
    }
    Ok(())
}

fn print_exchange(out: &mut Out, exchange: &Exchange, share: usize) -> Result<()> {
    let how = match exchange.on_call {
        Some(Outcome::Denied) => "(refusing a call) ",
        Some(_) => "(answering) ",
        None => "",
    };
    let words = text::line(exchange.words, share / 2);
    say!(out, "{:>4} {how}{words}", exchange.event)?;
    let mut work = count(exchange.calls, "call");
    if exchange.failures > 0 {
        work += &format!(", {} failed", exchange.failures);
    }
    if let Some(number) = exchange.interrupted_at {
        work += &format!("; interrupted at {number}");
    }
    if !exchange.edits.is_empty() {
        let files = exchange.edits.iter();
        let files = files.map(|(name, number)| format!("{name} {number}"));
        work += &format!("; edited {}", Vec::from_iter(files).join(", "));
    }
    let mut result = text::line(&work, share / 3);
    if let Some((number, reply)) = exchange.reply {
        result += &format!("; reply {number}: {reply}");
    }
    // What a short message leaves of its share goes to the result.
    let room = (share - words.chars().count()).min(share * 2 / 3) - 8;
    say!(
        out,
        "     → {}",
        paint(DIM, &text::line(&result, room.min(400)))
    )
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
