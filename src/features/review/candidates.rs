//! The model's judgment of the findings.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::privacy::{Exclusions, FieldMasker, Sensitive};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "an object with summary, candidates, judgment_notes, project and strict"
)]
pub struct Judgment {
    pub summary: Prose,
    pub candidates: Vec<Candidate>,
    pub judgment_notes: Prose,
    /// What belongs to one project rather than to a skill or a tool.
    pub project: Prose,
    /// What reading the sampled sessions showed.
    pub strict: Prose,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a candidate: an object with a cause or a signal"
)]
pub struct Candidate {
    /// The id of one of the findings' causes. Without it, the candidate is a whole signal.
    #[serde(default)]
    pub cause: String,
    #[serde(default)]
    pub signal: String,
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    pub verdict: Prose,
    #[serde(default)]
    pub form: Prose,
    #[serde(default)]
    pub owner: Prose,
    #[serde(default)]
    pub form_detail: Prose,
    #[serde(default)]
    pub evidence: Prose,
    #[serde(default)]
    pub judgment: Prose,
    #[serde(default)]
    pub remeasure: Prose,
}

impl Candidate {
    /// The cause or signal that it judges.
    pub fn name(&self) -> &str {
        if self.cause.is_empty() {
            &self.signal
        } else {
            &self.cause
        }
    }
}

/// Paragraphs. A model may write a string, a list, or objects such as `{session_id, note}`.
#[derive(Debug, Default, Serialize)]
pub struct Prose(pub Vec<String>);

impl<'de> Deserialize<'de> for Prose {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        fn flatten(value: &Value) -> String {
            match value {
                Value::String(text) => text.clone(),
                Value::Array(items) => items.iter().map(flatten).collect::<Vec<_>>().join(", "),
                Value::Object(fields) => {
                    fields.values().map(flatten).collect::<Vec<_>>().join(": ")
                }
                Value::Null => String::new(),
                other => other.to_string(),
            }
        }
        let paragraphs = match Value::deserialize(deserializer)? {
            Value::Number(_) | Value::Bool(_) => {
                return Err(serde::de::Error::custom(
                    "expected a string or a list of strings",
                ));
            }
            Value::Array(items) => items.iter().map(flatten).collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(name, value)| format!("{name}: {}", flatten(value)))
                .collect(),
            other => vec![flatten(&other)],
        };
        Ok(Self(
            paragraphs
                .into_iter()
                .filter(|paragraph: &String| !paragraph.trim().is_empty())
                .collect(),
        ))
    }
}

impl Sensitive for Judgment {
    fn mask(&mut self, masker: &FieldMasker) {
        let mut texts = vec![
            &mut self.summary,
            &mut self.judgment_notes,
            &mut self.project,
            &mut self.strict,
        ];
        for candidate in &mut self.candidates {
            masker.whole([&mut candidate.title]);
            texts.extend([
                &mut candidate.verdict,
                &mut candidate.form,
                &mut candidate.owner,
                &mut candidate.form_detail,
                &mut candidate.evidence,
                &mut candidate.judgment,
                &mut candidate.remeasure,
            ]);
        }
        masker.whole(texts.into_iter().flat_map(|prose| &mut prose.0));
    }

    /// It is written for the report and holds no record of a session, so it stays whole.
    fn drop_content(&mut self) {}

    fn is_excluded(&self, _: &Exclusions) -> bool {
        false
    }
}
