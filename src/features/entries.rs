//! A session's events, with numbers and verdicts, as `show`, `tail` and `diagnose` list them.

use serde::Serialize;

use crate::analysis::judge::{Evidence, Verdict};
use crate::analysis::{claims, runs};
use crate::config::App;
use crate::facts::Facts;
use crate::model::{ClaimKind, Event};
use crate::store::log::Line;
use crate::timeline::Session;

/// An event shaped as in the log, with what reading adds to it.
#[derive(Serialize)]
pub struct Entry<'a> {
    /// The event's number in the timeline, from 1.
    pub n: usize,
    #[serde(flatten)]
    line: Line<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    /// Only a phase has this field, and it is null where there is nothing to verify.
    pub evidence: Option<Option<Verdict>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence_reason: Option<String>,
    #[serde(skip)]
    pub phase_evidence: Option<Evidence>,
    /// One for each of the event's `claims`, unless its turn was undone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub verdicts: Vec<ClaimVerdict>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<String>,
    #[serde(skip)]
    pub event: &'a Event,
}

#[derive(Serialize)]
pub struct ClaimVerdict {
    pub kind: ClaimKind,
    #[serde(flatten)]
    pub evidence: Evidence,
}

impl<'a> Entry<'a> {
    fn new(session_id: &'a str, index: usize, event: &'a Event) -> Self {
        Self {
            n: index + 1,
            line: Line::new(session_id, event),
            evidence: event.phase().map(|_| None),
            evidence_reason: None,
            phase_evidence: None,
            verdicts: Vec::new(),
            marks: Vec::new(),
            event,
        }
    }

    pub fn marked(self, marks: Vec<String>) -> Self {
        Self { marks, ..self }
    }

    pub fn has_contradicted_claim(&self) -> bool {
        self.verdicts
            .iter()
            .any(|claim| claim.evidence.verdict == Verdict::Contradicted)
    }

    pub fn all(app: &App, session: &'a Session) -> Vec<Self> {
        let mut entries: Vec<_> = (session.events.iter().enumerate())
            .map(|(index, event)| Self::new(&session.id, index, event))
            .collect();
        let has_phase = session.events.iter().any(|event| event.phase().is_some());
        if !has_phase && !claims::any_in(session) {
            return entries;
        }
        let facts = Facts::of(session, &app.settings);
        for (index, evidence) in runs::evidence_by_event(&runs::of(&facts)) {
            let entry = &mut entries[index];
            entry.evidence = entry.event.phase().map(|_| Some(evidence.verdict));
            entry.evidence_reason = Some(evidence.reason.clone());
            entry.phase_evidence = entry.event.phase().map(|_| evidence);
        }
        for judged in claims::of(&facts) {
            entries[judged.index].verdicts.push(ClaimVerdict {
                kind: judged.claim.kind,
                evidence: judged.evidence,
            });
        }
        entries
    }
}
