//! Marking the events at which the session's circumstances changed.

use crate::model::{Context, Event, EventKind, PromptSource, StartSource};
use crate::timeline::Session;

/// For each event, what changed there.
pub fn marks(session: &Session) -> Vec<Vec<String>> {
    let mut known = session.context.clone();
    let mut interrupted = false;
    let of_event = |event: &Event| {
        let mut marks = event
            .context
            .as_deref()
            .filter(|_| event.is_main())
            .map(|now| changes(&mut known, now))
            .unwrap_or_default();
        marks.extend(match &event.kind {
            EventKind::SessionStart {
                source: source @ (StartSource::Resume | StartSource::Fork | StartSource::Clear),
                ..
            } => Some(source.to_string()),
            EventKind::Compact { .. } => Some("compaction".into()),
            EventKind::ApiError { .. } => Some("API error or retry".into()),
            EventKind::Prompt {
                via: PromptSource::Queued,
                ..
            } => Some("queued message".into()),
            EventKind::Prompt { .. } if interrupted && event.is_request() => {
                Some("steering after an interrupt".into())
            }
            EventKind::AgentStart { .. } => Some("subagent starts".into()),
            EventKind::AgentStop { .. } => Some("subagent stops".into()),
            _ => None,
        });
        interrupted =
            matches!(event.kind, EventKind::Interrupt) || interrupted && !event.is_request();
        marks
    };
    session.events.iter().map(of_event).collect()
}

fn changes(known: &mut Context, now: &Context) -> Vec<String> {
    let before = known.clone();
    let Some(changed) = known.advance(now) else {
        return Vec::new();
    };
    let fields = [
        ("model", before.model, changed.model),
        ("mode", before.mode, changed.mode),
        ("directory", before.cwd, changed.cwd),
        ("branch", before.branch, changed.branch),
        ("host version", before.host_version, changed.host_version),
    ];
    fields
        .into_iter()
        .filter_map(|(name, before, after)| Some(format!("{name}: {} → {}", before?, after?)))
        .collect()
}
