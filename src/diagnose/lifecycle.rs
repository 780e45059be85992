//! Marking the events at which the session's circumstances changed.

use crate::event::{Context, Event, Kind, Source, Via};
use crate::session::Session;

/// For each event, what changed there.
pub fn marks(session: &Session) -> Vec<Vec<String>> {
    let (mut known, mut interrupted) = (session.context.clone(), false);
    let of_event = |event: &Event| {
        let mut marks = event
            .context
            .as_deref()
            .filter(|_| event.is_main())
            .map(|now| changes(&mut known, now))
            .unwrap_or_default();
        marks.extend(match &event.kind {
            Kind::SessionStart {
                source: source @ (Source::Resume | Source::Fork | Source::Clear), ..
            } => Some(source.to_string()),
            Kind::Compact { .. } => Some("compaction".into()),
            Kind::ApiError { .. } => Some("API error or retry".into()),
            Kind::Prompt { via: Via::Queued, .. } => Some("queued message".into()),
            Kind::Prompt { .. } if interrupted && event.is_request() => {
                Some("steering after an interrupt".into())
            }
            Kind::AgentStart { .. } => Some("subagent starts".into()),
            Kind::AgentStop => Some("subagent stops".into()),
            _ => None,
        });
        interrupted = matches!(event.kind, Kind::Interrupt) || interrupted && !event.is_request();
        marks
    };
    session.events.iter().map(of_event).collect()
}

fn changes(known: &mut Context, now: &Context) -> Vec<String> {
    let before = known.clone();
    let Some(news) = known.advance(now) else { return Vec::new() };
    let fields = [
        ("model", before.model, news.model),
        ("mode", before.mode, news.mode),
        ("directory", before.cwd, news.cwd),
        ("branch", before.branch, news.branch),
        ("host version", before.host_version, news.host_version),
    ];
    fields
        .into_iter()
        .filter_map(|(name, before, after)| Some(format!("{name}: {} → {}", before?, after?)))
        .collect()
}
