//! Assessing a recorded session.

use std::collections::BTreeSet;

use super::{Assessment, Field, Fields, Flaw, Shown};
use crate::analysis::check_history::{CheckHistory, CheckRun, Verdict};
use crate::analysis::runs;
use crate::analysis::wording;
use crate::config::Settings;
use crate::model::{Event, EventKind, Outcome, StartSource};
use crate::shell::checks::CheckResult;
use crate::timeline::Session;
use crate::util::text::{self, count};

pub fn assess_session(session: &Session, settings: &Settings) -> Assessment {
    let history = CheckHistory::of(session, settings);
    let mut flaws = record_flaws(session);
    let fields = Fields {
        goal: goal(session),
        tools: tools(session),
        outcome: outcome(session, &history),
        turning_points: turning_points(session, flaws.is_empty()),
    };
    flaws.extend(phase_flaws(session, &history));
    let failed = history
        .latest_checks()
        .iter()
        .any(|run| run.result == CheckResult::Failed);
    Assessment {
        subject: format!("session {}", session.id),
        fields,
        flaws,
        failed,
        from_memory: false,
    }
}

fn shown(session: &Session, index: usize) -> Shown {
    let event = &session.events[index];
    Shown {
        quote: text::line(&event.describe(), 240),
        event: Some(index + 1),
        origin: event.origin.clone(),
    }
}

fn goal(session: &Session) -> Field {
    let requests = || {
        session
            .events
            .iter()
            .enumerate()
            .filter(|(_, event)| event.is_request())
    };
    let specific = |event: &Event| event.request().is_some_and(wording::is_specific);
    let inherited = session.inherited.iter().find(|event| specific(event));
    match (
        requests().find(|(_, event)| specific(event)),
        inherited,
        requests().next(),
    ) {
        (_, Some(event), _) => {
            let quote = text::line(&event.describe(), 240);
            Field::present(
                "The user stated it before this session was forked.",
                Shown {
                    quote,
                    event: None,
                    origin: event.origin.clone(),
                },
            )
        }
        (Some((index, _)), ..) => Field::present("The user stated it.", shown(session, index)),
        (.., Some((index, event))) if event.request().is_none() => Field::vague(
            "The user's words were not recorded.",
            Some(shown(session, index)),
        ),
        (.., Some((index, _))) => Field::vague(
            "No request says what the work is about.",
            Some(shown(session, index)),
        ),
        _ => Field::missing("The record has no request from the user."),
    }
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
        Some((index, _)) => Field::present(detail, shown(session, index)),
        None => Field::vague(
            format!("{detail} What they ran on was not recorded."),
            Some(shown(session, first)),
        ),
    }
}

/// Only a check that ran after the last edit is an outcome. The model's "done" is not.
fn outcome(session: &Session, history: &CheckHistory) -> Field {
    let standing = history.latest_checks();
    let (stale, fresh): (Vec<&CheckRun>, Vec<_>) =
        standing.iter().partition(|run| history.is_stale(run));
    let seen: Vec<_> = fresh
        .iter()
        .filter(|run| run.result != CheckResult::Unknown)
        .collect();
    let results = |runs: &[&&CheckRun]| {
        runs.iter()
            .rev()
            .take(5)
            .map(|run| format!("{} {}", text::code(&run.check.name, 80), run.result))
            .collect::<Vec<_>>()
            .join(", ")
    };
    if let Some(deciding) = seen
        .iter()
        .max_by_key(|run| (run.result == CheckResult::Failed, run.index))
    {
        let unsettled: Vec<_> = stale
            .iter()
            .filter(|run| run.result == CheckResult::Failed)
            .collect();
        let unsettled = if unsettled.is_empty() {
            String::new()
        } else {
            format!(" Before it, and not run again: {}.", results(&unsettled))
        };
        let when = if history.edits.is_empty() {
            "With no file edited"
        } else {
            "After the last edit"
        };
        return Field::present(
            format!("{when}: {}.{unsettled}", results(&seen)),
            shown(session, deciding.index),
        );
    }
    let last_word = session.events.iter().rposition(|event| {
        matches!(event.kind, EventKind::Stop { text: Some(_) })
            || event.phase().is_some_and(|phase| phase.claims_pass())
    });
    match (
        fresh.last(),
        stale.last().zip(history.edits.last()),
        last_word,
    ) {
        (Some(run), ..) => Field::vague(
            "A check was started after the last edit, but its result was not seen.",
            Some(shown(session, run.index)),
        ),
        (_, Some((run, edit)), _) => Field::vague(
            format!(
                "The last check is stale: {} changed afterwards, at event {}.",
                edit.describe(),
                edit.index() + 1
            ),
            Some(shown(session, run.index)),
        ),
        (.., Some(index)) => Field::vague(
            "There is only the model's own word. No test, build or lint ran.",
            Some(shown(session, index)),
        ),
        _ => Field::missing("No test, build or lint ran."),
    }
}

fn turning_points(session: &Session, record_is_whole: bool) -> Field {
    let kind = |event: &Event| match &event.kind {
        EventKind::Tool(tool) if tool.outcome == Outcome::Error => Some("failure"),
        EventKind::Tool(tool) if tool.outcome == Outcome::Denied => Some("refusal"),
        EventKind::Interrupt => Some("interrupt"),
        EventKind::Compact { .. } => Some("compaction"),
        EventKind::ApiError { .. } => Some("API error"),
        _ => event
            .request()
            .filter(|said| wording::is_correction(said))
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
            shown(session, first),
        ),
        (None, Some((last, _))) if record_is_whole => Field::present(
            "The record is whole, and runs straight to its last call.",
            shown(session, last),
        ),
        (None, Some(_)) => Field::vague("None is recorded, but the record has holes.", None),
        (None, None) => Field::missing("The record shows no work."),
    }
}

/// The holes in a session's record.
pub fn record_flaws(session: &Session) -> Vec<Flaw> {
    let mut flaws = Vec::new();
    let mut flaw = |bears_on_outcome, question, text| {
        flaws.push(Flaw {
            text,
            question,
            bears_on_outcome,
        })
    };
    let ended = |id: &Option<String>| {
        session.events.iter().any(|event| matches!(&event.kind, EventKind::Background { tool_use_id, .. } if Some(tool_use_id) == id.as_ref()))
    };
    let unanswered: Vec<_> = session
        .tools()
        .filter(|(_, tool)| {
            tool.outcome == Outcome::Unknown && !(tool.background && ended(&tool.tool_use_id))
        })
        .collect();
    if let Some((index, tool)) = unanswered.last() {
        let text = format!(
            "{} with no result, the last at event {}: {}",
            count(unanswered.len(), "call"),
            index + 1,
            text::code(&tool.label(), 100)
        );
        flaw(
            session
                .tools()
                .next_back()
                .is_some_and(|(last, _)| last == *index),
            "How did the calls with no result end?",
            text,
        );
    }
    const FULLER_COPY: &str = "Is there a fuller copy of this session's record? (user-only)";
    let problems = &session.problems;
    let last_turn = session
        .events
        .iter()
        .rev()
        .filter(|event| event.is_main())
        .find(|event| {
            event.is_request()
                || matches!(
                    event.kind,
                    EventKind::Tool(_)
                        | EventKind::Stop { .. }
                        | EventKind::Interrupt
                        | EventKind::ApiError { .. }
                        | EventKind::SessionEnd { .. }
                )
        });
    if problems.cut_off {
        flaw(
            true,
            FULLER_COPY,
            "the record is cut off in the middle of a line".into(),
        );
    } else if problems.damaged_lines + problems.oversized_lines + problems.unreadable_files > 0 {
        flaw(
            false,
            FULLER_COPY,
            format!(
                "part of the record was not read: {}",
                problems.phrases().join(", ")
            ),
        );
    } else if last_turn.is_some_and(Event::is_request) {
        flaw(
            false,
            "What happened after the last request?",
            "the record ends with a request that has no answer".into(),
        );
    }
    if session.transcript.is_none() && session.compactions() > 0 {
        flaw(
            false,
            FULLER_COPY,
            "the session was compacted and its transcript is gone, so what the model still knew is unknown"
                .into(),
        );
    }
    let first_start = session.events.iter().find_map(|event| {
        if let EventKind::SessionStart { source, .. } = event.kind {
            Some(source)
        } else {
            None
        }
    });
    if session.transcript.is_none()
        && matches!(
            first_start,
            Some(StartSource::Resume | StartSource::Fork | StartSource::Compact)
        )
    {
        flaw(
            false,
            FULLER_COPY,
            "the log begins in mid-session and there is no transcript, so the start is unknown"
                .into(),
        );
    }
    flaws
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
