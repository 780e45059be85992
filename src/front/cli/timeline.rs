//! A timeline as `show`, `tail` and `diagnose` print it.

use anstyle::Style;
use anyhow::Result;

use super::output::*;
use crate::analysis::judge::Verdict;
use crate::features::conversation::agent_tag;
use crate::features::entries::Entry;
use crate::model::{Event, EventKind, Outcome, PromptSource, ToolCall};
use crate::shell::checks::summary;
use crate::timeline::Session;
use crate::timeline::summary::Summary;
use crate::util::text::{self, count};

#[derive(Default)]
pub struct Printer {
    /// Paths are shown relative to this.
    pub cwd: Option<String>,
    pub origins: bool,
    /// The date of the last event printed.
    pub day: String,
}

impl Printer {
    pub fn print(&mut self, out: &mut Out, entry: &Entry) -> Result<()> {
        let event = entry.event;
        // A successful call to the logging tool is shown as the phase that it logged.
        if event
            .tool()
            .is_some_and(|tool| tool.is_session_log() && tool.outcome == Outcome::Ok)
            && entry.marks.is_empty()
        {
            return Ok(());
        }
        let stamp = event
            .ts
            .map(|ts| ts.local("%Y-%m-%d %H:%M:%S"))
            .unwrap_or_default();
        let (day, clock) = stamp.split_once(' ').unwrap_or((&self.day, "--:--:--"));
        if day != self.day {
            out.line(paint(DIM, &format!("     {day}")))?;
            self.day = day.to_owned();
        }
        let agent = event
            .agent_id
            .as_ref()
            .map(|id| format!("│{} ", agent_tag(id)))
            .unwrap_or_default();
        let Parts {
            style,
            mark,
            label,
            body,
            aside,
        } = parts(event);
        let aside = match (event.is_taken_back(), aside.as_str()) {
            (false, _) => aside,
            (true, "") => "undone".into(),
            (true, _) => format!("{aside}, undone"),
        };
        let style = if event.is_taken_back() { DIM } else { style };
        let body = self
            .cwd
            .as_ref()
            .map_or(body.clone(), |cwd| body.replace(&format!("{cwd}/"), ""));
        let indent = 16 + agent.chars().count();
        let room = out
            .width
            .saturating_sub(indent + label.len().max(8) + aside.len() + 3)
            .max(30);
        let body = fit(&text::line(&body, 400), room);
        let aside = if aside.is_empty() {
            aside
        } else {
            format!("  {}", paint(DIM, &aside))
        };
        let margin = paint(DIM, &format!("{:>4} {clock} {agent}", entry.n));
        let body = paint(if event.is_request() { BOLD } else { PLAIN }, &body);
        out.line(format_args!(
            "{margin}{} {body}{aside}",
            paint(style, &format!("{mark} {:<8}", text::line(&label, 60)))
        ))?;

        let error = event
            .tool()
            .and_then(|tool| tool.error.as_ref().or(tool.summary.as_ref()))
            .into_iter()
            .flat_map(|error| summary::printed_lines(error).take(3));
        let mut notes: Vec<_> = error.map(|line| (DIM, line.to_owned())).collect();
        notes.extend(
            event
                .phase()
                .and_then(|phase| phase.note.clone())
                .map(|note| (DIM, note)),
        );
        let user_words = event.tool().and_then(|tool| tool.user_words.as_ref());
        notes.extend(user_words.map(|words| (BOLD, format!("› user: {words}"))));
        if let (Some(Some(verdict)), Some(reason)) = (entry.evidence, &entry.evidence_reason) {
            notes.push((verdict_style(verdict), format!("{verdict}: {reason}")));
        }
        for claim in &entry.verdicts {
            let verdict = claim.evidence.verdict;
            let note = format!("{} claim {verdict}: {}", claim.kind, claim.evidence.reason);
            notes.push((verdict_style(verdict), note));
        }
        notes.extend(entry.marks.iter().map(|mark| (WARN, format!("▲ {mark}"))));
        for (style, note) in notes {
            out.line(format_args!(
                "{:indent$}{}",
                "",
                paint(
                    style,
                    &fit(&text::line(&note, 400), out.width.saturating_sub(indent))
                )
            ))?;
        }
        if self.origins {
            out.line(format_args!("{:indent$}{}", "", paint(DIM, &event.place())))?;
        }
        Ok(())
    }
}

pub fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Verified => GOOD,
        Verdict::Contradicted => BAD,
        Verdict::Stale | Verdict::Unverified => WARN,
    }
}

/// What an event's line is made of.
struct Parts {
    style: Style,
    mark: char,
    label: String,
    body: String,
    /// Printed dimly at the end.
    aside: String,
}

fn parts(event: &Event) -> Parts {
    let (style, mark, label, aside) = match &event.kind {
        EventKind::Tool(tool) | EventKind::Check(tool) => return call_parts(tool),
        EventKind::Prompt {
            via: PromptSource::Local,
            ..
        } => (DIM, '›', "local", String::new()),
        EventKind::Prompt { via, .. } => (
            BOLD,
            '›',
            "user",
            if *via == PromptSource::Queued {
                "queued".into()
            } else {
                String::new()
            },
        ),
        EventKind::Skill(skill) => (
            ACCENT,
            '◆',
            "skill",
            skill
                .hash
                .as_deref()
                .map_or("", |hash| text::head(hash, 8))
                .into(),
        ),
        EventKind::Phase(phase) => (
            ACCENT,
            '◆',
            "phase",
            phase
                .claimed_id
                .as_ref()
                .map(|id| format!("claimed id {}", text::line(id, 40)))
                .unwrap_or_default(),
        ),
        EventKind::Handoff { .. } => (ACCENT, '◆', "handoff", String::new()),
        EventKind::Interrupt
        | EventKind::Lost { .. }
        | EventKind::Compact { .. }
        | EventKind::ApiError { .. } => (WARN, '!', event.name(), String::new()),
        EventKind::SessionStart { .. } => (DIM, '·', "start", String::new()),
        EventKind::SessionEnd { .. } => (DIM, '·', "end", String::new()),
        EventKind::Stop { .. }
        | EventKind::AgentStart { .. }
        | EventKind::AgentStop { .. }
        | EventKind::FileChanged { .. }
        | EventKind::Background { .. } => (DIM, '·', event.name(), String::new()),
    };
    Parts {
        style,
        mark,
        label: label.replace('_', " "),
        body: event.describe(),
        aside,
    }
}

pub fn outcome_style(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Ok => GOOD,
        Outcome::Error => BAD,
        Outcome::Denied | Outcome::Interrupted | Outcome::Unknown => WARN,
    }
}

fn call_parts(tool: &ToolCall) -> Parts {
    Parts {
        style: outcome_style(tool.result()),
        mark: tool.result().mark(),
        label: tool.name.clone(),
        body: tool.subject(),
        aside: tool.aside(),
    }
}

/// Which session this is, and which files it was read from.
pub fn header(out: &mut Out, session: &Session, summary: &Summary) -> Result<()> {
    let context = &session.context;
    let counts = &summary.counts;
    let host = context.host.as_ref().map(|host| {
        format!(
            "{} {}",
            crate::hosts::by_id(host).map_or(host.as_str(), |host| host.info.title),
            context.host_version.as_deref().unwrap_or("")
        )
        .trim_end()
        .to_owned()
    });
    let about: Vec<_> = [
        host,
        summary.model.clone(),
        context.cwd.clone(),
        context.branch.clone(),
    ]
    .into_iter()
    .flatten()
    .collect();
    out.line(format_args!(
        "{}  {}",
        paint(BOLD, &session.id),
        paint(DIM, &about.join(" · "))
    ))?;
    let figures = [
        Some(count(counts.prompts, "prompt")),
        Some(format!(
            "{} ({} failed{})",
            count(counts.tool_calls, "call"),
            counts.tool_errors,
            text::and_unknown(counts.tool_unknown)
        )),
        (summary.subagents.count > 0).then(|| {
            format!(
                "{} with {}",
                count(summary.subagents.count, "subagent"),
                count(summary.subagents.counts.tool_calls, "call")
            )
        }),
        counts
            .tokens
            .map(|tokens| format!("{} tokens", text::amount(tokens.total()))),
        summary
            .ended
            .map(|ended| format!("last event {}", ended.local("%Y-%m-%d %H:%M"))),
    ];
    say!(
        out,
        "{}",
        figures.into_iter().flatten().collect::<Vec<_>>().join(", ")
    )?;
    for (name, path) in [("log", &session.log), ("transcript", &session.transcript)] {
        out.line(paint(
            DIM,
            &format!(
                "{name}: {}",
                path.as_ref()
                    .map_or("none".into(), |path| path.display().to_string())
            ),
        ))?;
    }
    if !session.inherited.is_empty() {
        out.line(paint(
            DIM,
            &format!(
                "{} copied from an earlier session, and counted there",
                count(session.inherited.len(), "event")
            ),
        ))?;
    }
    say!(out)
}
