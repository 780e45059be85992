//! Excerpts of a session that are safe to share: what the agent did, never what a person said.

use super::findings::{SampledSession, Window, WindowStep};
use crate::model::{Event, EventKind, PromptSource, ToolCall};
use crate::shell::quoted;
use crate::timeline::Session;
use crate::util::text;

const LONG_RUN: usize = 15;

/// The agent's two events before the one at `index`, that one, and its two after.
pub fn around(session: &Session, index: usize) -> Window {
    let same_agent = |at: &usize| session.events[*at].agent_id == session.events[index].agent_id;
    let mut shown: Vec<_> = (0..index)
        .rev()
        .filter(same_agent)
        .take(2)
        .chain((index..session.events.len()).filter(same_agent).take(3))
        .collect();
    shown.sort_unstable();
    let step = |at: usize| WindowStep {
        event: at + 1,
        text: describe(&session.events[at]),
        metadata_text: session.events[at]
            .tool()
            .map(|tool| format!("{} → {}", tool.name, tool.ending())),
        hit: at == index,
    };
    Window {
        session_id: session.id.clone(),
        events: shown.into_iter().map(step).collect(),
    }
}

/// A search or a delegated task may repeat the user's words, so only its tool is named.
pub fn label(tool: &ToolCall) -> String {
    match tool.target {
        Some(_) => tool.name.clone(),
        None => text::line(&quoted::without_prose(&tool.label()), 240),
    }
}

fn describe(event: &Event) -> String {
    match &event.kind {
        EventKind::Prompt { .. } => "(the user spoke)".into(),
        EventKind::Tool(tool) => {
            let error = tool
                .error
                .as_ref()
                .map(|error| format!(": {}", text::line(error, 200)))
                .unwrap_or_default();
            format!("{} → {}{error}", label(tool), tool.ending())
        }
        EventKind::Skill(skill) => format!("skill {}", skill.skill),
        EventKind::Phase(phase) => format!("phase {}", phase.describe()),
        _ => event.name().replace('_', " "),
    }
}

pub fn sample(session: &Session) -> SampledSession {
    let calls: Vec<_> = session
        .tools()
        .filter(|(index, _)| session.events[*index].is_main())
        .collect();
    let runs = calls.chunk_by(|a, b| a.1.name == b.1.name).take(40);
    let runs = runs.map(|run| {
        if run.len() > 1 {
            format!("{}×{}", run[0].1.name, run.len())
        } else {
            run[0].1.name.clone()
        }
    });
    let stretches = calls.chunk_by(|a, b| !session.events[a.0..b.0].iter().any(Event::is_request));
    let opening = session
        .events
        .iter()
        .find(|event| event.is_request())
        .filter(|event| {
            matches!(
                event.kind,
                EventKind::Prompt {
                    via: PromptSource::Command,
                    ..
                }
            )
        });
    SampledSession {
        session_id: session.id.clone(),
        opening_command: opening
            .and_then(Event::request)
            .and_then(|request| request.split_whitespace().next())
            .filter(|name| name.starts_with('/'))
            .map(Into::into),
        skills: session
            .skills()
            .map(|skill| skill.skill.clone())
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect(),
        tool_calls: calls.len(),
        tools: runs.collect::<Vec<_>>().join(", "),
        errors: calls
            .iter()
            .filter(|(_, tool)| tool.failed())
            .take(20)
            .map(|(index, _)| index + 1)
            .collect(),
        long_runs: stretches
            .filter(|run| run.len() >= LONG_RUN)
            .take(10)
            .map(|run| [run[0].0 + 1, run[run.len() - 1].0 + 1])
            .collect(),
    }
}
