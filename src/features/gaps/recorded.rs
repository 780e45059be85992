//! Assessing a recorded session.

use std::collections::BTreeSet;

use super::{Assessment, Field, Fields, Shown, outcome, quote_event};
use crate::analysis::judge::{CheckHistory, Verdict};
use crate::analysis::record_flaws::{self, Flaw};
use crate::analysis::runs;
use crate::config::Settings;
use crate::english::prompt;
use crate::model::{Event, EventKind, Outcome};
use crate::shell::failure;
use crate::timeline::Session;
use crate::util::text::{self, count};

pub fn assess_session(session: &Session, settings: &Settings) -> Assessment {
    let history = CheckHistory::of(session, settings);
    let outcome = outcome::assess(session, &history);
    let mut flaws = record_flaws::of(session);
    let fields = Fields {
        goal: goal(session),
        tools: tools(session),
        outcome: outcome.field,
        turning_points: turning_points(session, flaws.is_empty()),
    };
    flaws.extend(outcome.loose_end);
    flaws.extend(phase_flaws(session, &history));
    Assessment {
        subject: format!("session {}", session.id),
        fields,
        flaws,
        failed: outcome.failed,
        from_memory: false,
        changed_code: history.has_edit_after(0) || !history.runs.is_empty(),
    }
}

fn goal(session: &Session) -> Field {
    let is_specific = |event: &Event| event.request().is_some_and(super::is_specific);
    if let Some(event) = session.inherited.iter().find(|event| is_specific(event)) {
        let quote = Shown {
            quote: text::line(&event.describe(), 240),
            event: None,
            origin: event.origin.clone(),
        };
        return Field::present("The user stated it before this session was forked.", quote);
    }
    if let Some(index) = session.events.iter().position(is_specific) {
        return Field::present("The user stated it.", quote_event(session, index));
    }
    let Some(first) = session.events.iter().position(Event::is_request) else {
        return Field::missing("The record has no request from the user.");
    };
    let detail = match session.events[first].request() {
        Some(_) => "No request says what the work is about.",
        None => "The user's words were not recorded.",
    };
    Field::vague(detail, Some(quote_event(session, first)))
}

fn tools(session: &Session) -> Field {
    let Some((first, _)) = session.tools().next() else {
        return Field::missing("The record has no tool call.");
    };
    let names: BTreeSet<_> = session
        .tools()
        .map(|(_, tool)| tool.name.as_str())
        .collect();
    let skills: BTreeSet<_> = session.skills().map(|skill| skill.skill.as_str()).collect();
    let skills = if skills.is_empty() {
        "no skill".into()
    } else {
        format!("skills: {}", Vec::from_iter(skills).join(", "))
    };
    let detail = format!(
        "{} ({}); {skills}.",
        count(session.tools().count(), "call"),
        Vec::from_iter(names).join(", ")
    );
    match session.tools().find(|(_, tool)| !tool.subject().is_empty()) {
        Some((index, _)) => Field::present(detail, quote_event(session, index)),
        None => Field::vague(
            format!("{detail} What they ran on was not recorded."),
            Some(quote_event(session, first)),
        ),
    }
}

fn turning_points(session: &Session, record_is_whole: bool) -> Field {
    let kind = |event: &Event| match &event.kind {
        EventKind::Tool(tool) if tool.outcome == Outcome::Error && failure::is_failure(tool) => {
            Some("failure")
        }
        EventKind::Tool(tool) if tool.outcome == Outcome::Denied => Some("refusal"),
        EventKind::Interrupt => Some("interrupt"),
        EventKind::Compact { .. } => Some("compaction"),
        EventKind::ApiError { .. } => Some("API error"),
        _ => event
            .request()
            .filter(|request| prompt::read(request).corrects)
            .map(|_| "correction"),
    };
    let mut kinds: Vec<_> = session.events.iter().filter_map(kind).collect();
    kinds.sort_unstable();
    let counts: Vec<_> = kinds
        .chunk_by(|a, b| a == b)
        .map(|same| count(same.len(), same[0]))
        .collect();
    match (
        session
            .events
            .iter()
            .position(|event| kind(event).is_some()),
        session.tools().next_back(),
    ) {
        (Some(first), _) => Field::present(
            format!("{}. The first:", counts.join(", ")),
            quote_event(session, first),
        ),
        (None, Some((last, _))) if record_is_whole => Field::present(
            "The record is whole, and runs straight to its last call.",
            quote_event(session, last),
        ),
        (None, Some(_)) => Field::vague("None is recorded, but the record has holes.", None),
        (None, None) => Field::missing("The record shows no work."),
    }
}

fn phase_flaws(session: &Session, history: &CheckHistory) -> Vec<Flaw> {
    let runs = runs::of(session, history);
    let open = runs::open_phases(&runs).into_iter().map(|phase| Flaw {
        text: format!("open phase: {phase}"),
        question: "Was the open phase finished, and with what result?",
        bears_on_outcome: true,
    });
    let contradicted = runs::evidence_by_event(&runs)
        .into_iter()
        .filter(|(_, evidence)| evidence.verdict == Verdict::Contradicted);
    let contradicted = contradicted.map(|(index, evidence)| Flaw {
        text: format!(
            "contradicted pass at event {}: {}",
            index + 1,
            evidence.reason
        ),
        question: "A pass was logged against the checks: which is right?",
        bears_on_outcome: true,
    });
    open.chain(contradicted).collect()
}
