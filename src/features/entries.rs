//! A session's events, with numbers and verdicts, as `show`, `tail` and `diagnose` list them.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::analysis::judge::{CheckHistory, Evidence, Verdict};
use crate::analysis::runs;
use crate::config::App;
use crate::model::Event;
use crate::store::log::Line;
use crate::timeline::Session;

/// An event shaped as in the log, with what reading adds to it.
#[derive(Serialize)]
pub struct Entry<'a> {
    /// Its number in the timeline, from 1.
    pub n: usize,
    #[serde(flatten)]
    line: Line<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    /// Only a phase has this field, and it is null where there is nothing to verify.
    pub evidence: Option<Option<Verdict>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence_reason: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<String>,
    #[serde(skip)]
    pub event: &'a Event,
}

impl<'a> Entry<'a> {
    fn new(
        session_id: &'a str,
        index: usize,
        event: &'a Event,
        evidence: Option<Evidence>,
    ) -> Self {
        let (verdict, evidence_reason) = evidence
            .map(|evidence| (evidence.verdict, evidence.reason))
            .unzip();
        Self {
            n: index + 1,
            line: Line::new(session_id, event),
            evidence: event.phase().map(|_| verdict),
            evidence_reason,
            marks: Vec::new(),
            event,
        }
    }

    pub fn marked(self, marks: Vec<String>) -> Self {
        Self { marks, ..self }
    }

    pub fn all(app: &App, session: &'a Session) -> Vec<Self> {
        let mut evidence = if session.events.iter().any(|event| event.phase().is_some()) {
            runs::evidence_by_event(&runs::of(
                session,
                &CheckHistory::of(session, &app.settings),
            ))
        } else {
            BTreeMap::new()
        };
        session
            .events
            .iter()
            .enumerate()
            .map(|(index, event)| Self::new(&session.id, index, event, evidence.remove(&index)))
            .collect()
    }
}
