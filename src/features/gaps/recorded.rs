//! Assessing a recorded session.

use std::collections::BTreeSet;

use super::{Assessment, Field, Fields, Shown, goal, outcome, quote_event};
use crate::analysis::judge::Verdict;
use crate::analysis::record_flaws::{self, Flaw};
use crate::analysis::runs;
use crate::config::Settings;
use crate::facts::Facts;
use crate::model::{Event, EventKind, Outcome};
use crate::shell::failure;
use crate::timeline::Session;
use crate::util::text::{self, count};

pub fn assess_session(session: &Session, settings: &Settings) -> Assessment {
    let facts = Facts::of(session, settings);
    let outcome = outcome::assess(&facts);
    let mut flaws = record_flaws::of(session);
    let fields = Fields {
        goal: goal(session),
        tools: tools(session),
        outcome: outcome.field,
        turning_points: turning_points(&facts, flaws.is_empty()),
    };
    flaws.extend(outcome.loose_end);
    flaws.extend(phase_flaws(&facts));
    Assessment {
        subject: format!("session {}", session.id),
        fields,
        flaws,
        failed: outcome.failed,
        from_memory: false,
        changed_code: facts.has_edit_after(0) || !facts.checks().runs.is_empty(),
    }
}

fn goal(session: &Session) -> Field {
    let is_specific = |event: &Event| event.request().is_some_and(goal::is_in_request);
    if let Some(event) = session.inherited.iter().find(|event| is_specific(event)) {
        let quote = Shown {
            quote: text::line(&event.describe(), 240),
            event: None,
            origin: event.origin.clone(),
        };
        return Field::present("The user stated it before this session was forked.", quote);
    }
    if let Some(index) = session.events.iter().position(is_specific) {
        return Field::present(
            "The first request that is more than filler:",
            quote_event(session, index),
        );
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

fn turning_points(facts: &Facts, record_is_whole: bool) -> Field {
    let session = facts.session;
    let kind = |index: usize| match &session.events[index].kind {
        EventKind::Tool(tool) if tool.result() == Outcome::Error && failure::is_failure(tool) => {
            Some("failure")
        }
        EventKind::Tool(tool) if tool.outcome == Outcome::Denied => Some("refusal"),
        EventKind::Interrupt => Some("interrupt"),
        EventKind::Compact { .. } => Some("compaction"),
        EventKind::ApiError { .. } => Some("API error"),
        _ => facts.is_correction(index).then_some("correction"),
    };
    let mut kinds: Vec<_> = (0..session.events.len()).filter_map(kind).collect();
    kinds.sort_unstable();
    let counts: Vec<_> = kinds
        .chunk_by(|a, b| a == b)
        .map(|same| count(same.len(), same[0]))
        .collect();
    match (
        (0..session.events.len()).find(|index| kind(*index).is_some()),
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

fn phase_flaws(facts: &Facts) -> Vec<Flaw> {
    let runs = runs::of(facts);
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
