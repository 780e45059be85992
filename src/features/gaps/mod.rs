//! Gap reports: what a record shows, what it lacks, and whether it is enough for a purpose.

mod decision;
mod goal;
mod markdown;
mod outcome;
mod recorded;
mod sharing;
mod stub;

use serde::Serialize;

use crate::analysis::record_flaws::Flaw;
use crate::model::Origin;
use crate::timeline::Session;
use crate::util::{string_enum, text};
pub use recorded::assess_session;
pub use stub::assess_stub;

string_enum! {
    #[derive(clap::ValueEnum)]
    pub enum Intent { Summarize, Score, Package, Debug }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum State {
    Present,
    Vague,
    Missing,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Decision {
    Proceed,
    StopAndRequest,
}

#[derive(Debug, Clone, Serialize)]
pub struct Field {
    pub state: State,
    pub detail: String,
    /// Always there for a PRESENT field.
    pub evidence: Option<Shown>,
}

/// The event, or the words of a stub, that show a field.
#[derive(Debug, Clone, Serialize)]
pub struct Shown {
    pub quote: String,
    /// The event's number in `sesslog show`.
    pub event: Option<usize>,
    pub origin: Option<Origin>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Fields {
    pub goal: Field,
    pub tools: Field,
    pub outcome: Field,
    pub turning_points: Field,
}

pub struct Assessment {
    subject: String,
    fields: Fields,
    flaws: Vec<Flaw>,
    /// The outcome is a failure.
    failed: bool,
    /// Nothing was recorded, so only the user can say what happened.
    from_memory: bool,
    /// The work may have changed something that a check could show.
    changed_code: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub subject: String,
    pub intent: Intent,
    pub decision: Decision,
    /// Why it must stop.
    pub reasons: Vec<String>,
    pub fields: Fields,
    pub unknowns: Vec<String>,
    pub questions: Vec<String>,
}

fn quote_event(session: &Session, index: usize) -> Shown {
    let event = &session.events[index];
    Shown {
        quote: text::line(&event.describe(), 240),
        event: Some(index + 1),
        origin: event.origin.clone(),
    }
}

impl Field {
    fn present(detail: impl Into<String>, shown: Shown) -> Self {
        Self {
            state: State::Present,
            detail: detail.into(),
            evidence: Some(shown),
        }
    }

    fn vague(detail: impl Into<String>, shown: Option<Shown>) -> Self {
        Self {
            state: State::Vague,
            detail: detail.into(),
            evidence: shown,
        }
    }

    fn missing(detail: impl Into<String>) -> Self {
        Self {
            state: State::Missing,
            detail: detail.into(),
            evidence: None,
        }
    }
}
