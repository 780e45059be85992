//! What a record supports. Incomplete is allowed; pretending that it is complete is not.

mod markdown;
mod recorded;
mod stub;

use serde::Serialize;

use crate::model::Origin;
use crate::util::string_enum;
pub use recorded::{assess_session, record_flaws};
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

#[derive(Debug, Serialize)]
pub struct Field {
    pub state: State,
    pub detail: String,
    /// Always there for a PRESENT field.
    pub evidence: Option<Shown>,
}

/// The event, or the words of a stub, that show a field.
#[derive(Debug, Serialize)]
pub struct Shown {
    pub quote: String,
    /// The event's number in `sesslog show`.
    pub event: Option<usize>,
    pub origin: Option<Origin>,
}

#[derive(Debug, Serialize)]
pub struct Fields {
    pub goal: Field,
    pub tools: Field,
    pub outcome: Field,
    pub turning_points: Field,
}

/// Something that the record lacks or gets wrong, beyond the four fields.
#[derive(Debug)]
pub struct Flaw {
    pub text: String,
    question: &'static str,
    /// It could change whether the work counts as a success.
    bears_on_outcome: bool,
}

pub struct Assessment {
    subject: String,
    fields: Fields,
    flaws: Vec<Flaw>,
    /// The outcome is a failure.
    failed: bool,
    /// Nothing was recorded, so only the user can say what happened.
    from_memory: bool,
}

#[derive(Debug, Serialize)]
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

impl Assessment {
    pub fn decide(self, intent: Intent) -> Report {
        use Intent::*;
        let Fields {
            goal,
            tools,
            outcome,
            turning_points,
        } = &self.fields;
        let user_only = |always: bool| {
            if always || self.from_memory {
                " (user-only)"
            } else {
                ""
            }
        };
        // Each field's name, the intents that need it, and the question that would fill it.
        let needs: [(_, _, &[Intent], _); 4] = [
            (
                "goal",
                goal,
                &[Summarize, Score, Package],
                format!(
                    "What was the goal: what exactly was asked, and what counts as done?{}",
                    user_only(true)
                ),
            ),
            (
                "outcome",
                outcome,
                &[Score, Package],
                format!(
                    "What was the outcome: which test, build or other check ran after the last edit, and what did it print?{}",
                    user_only(false)
                ),
            ),
            (
                "tools",
                tools,
                &[Summarize, Score, Package, Debug],
                format!(
                    "Which tools, skills and commands were used?{}",
                    user_only(false)
                ),
            ),
            (
                "turning points",
                turning_points,
                &[Package, Debug],
                format!(
                    "Did anything fail or change course, and what was the exact error text?{}",
                    user_only(false)
                ),
            ),
        ];
        let (mut reasons, mut questions) = (Vec::new(), Vec::new());
        for (name, field, intents, question) in needs
            .into_iter()
            .filter(|(_, field, ..)| field.state != State::Present)
        {
            let blocks =
                intents.contains(&intent) || name == "goal" && field.state == State::Missing;
            reasons.extend(blocks.then(|| format!("{name}: {}", field.state)));
            questions.push((!blocks, question));
        }
        for flaw in &self.flaws {
            let blocks = intent == Package || intent == Score && flaw.bears_on_outcome;
            reasons.extend(blocks.then(|| flaw.text.clone()));
            questions.push((!blocks, flaw.question.to_owned()));
        }
        if intent == Package && self.failed {
            reasons.push("the outcome is a failure".into());
            questions.push((
                false,
                "Was the failing check put right afterwards, or is the failure expected? (user-only)".into(),
            ));
        }
        // Those that could change the decision come first.
        questions.sort_by_key(|(later, _)| *later);
        questions.dedup();
        Report {
            subject: self.subject,
            intent,
            decision: if reasons.is_empty() {
                Decision::Proceed
            } else {
                Decision::StopAndRequest
            },
            reasons,
            fields: self.fields,
            unknowns: self.flaws.into_iter().map(|flaw| flaw.text).collect(),
            questions: questions
                .into_iter()
                .take(5)
                .map(|(_, question)| question)
                .collect(),
        }
    }
}
