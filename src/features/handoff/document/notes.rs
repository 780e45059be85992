//! The model's part of a handoff.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Deserializer};

use crate::util::files;

/// Each slot, and what belongs in it.
pub const SLOTS: &[(&str, &str)] = &[
    (
        "goal",
        "`[N] the work in hand, in a sentence`; N is the message that asked for it",
    ),
    (
        "completion_criteria",
        "how the next session will know that the work is done",
    ),
    (
        "constraints",
        "each rule that still holds, as `[N] exact words from message N`",
    ),
    ("decisions", "what was chosen, and why"),
    ("abandoned_approaches", "what was tried, and why it failed"),
    (
        "findings",
        "what was learned; printed as claims, so give {text, evidence} where a call shows it",
    ),
    (
        "claims",
        "statements about the state of the work, each {text, evidence?, source?}",
    ),
    ("remaining_actions", "the next steps, in order"),
    ("open_questions", "what is undecided, and who can decide it"),
    ("blockers", "what stops the work"),
    (
        "retire",
        "any carried line, goal or possible constraint that no longer holds, word for word",
    ),
];

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Notes {
    /// Replaces the work in hand. The opening request stays.
    pub goal: Lines,
    pub completion_criteria: Lines,
    pub constraints: Lines,
    pub decisions: Lines,
    #[serde(alias = "abandoned")]
    pub abandoned_approaches: Lines,
    pub findings: Vec<Finding>,
    pub claims: Vec<Claim>,
    #[serde(alias = "remaining")]
    pub remaining_actions: Lines,
    pub open_questions: Lines,
    pub blockers: Lines,
    /// Lines of the draft that no longer hold.
    pub retire: Lines,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a claim: {text, evidence?, source?}")]
pub struct Claim {
    pub text: String,
    pub evidence: Option<String>,
    pub source: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a string or {text, evidence?, source?}"
)]
pub enum Finding {
    Text(String),
    Claim(Claim),
}

/// One string or a list of them.
#[derive(Debug, Default)]
pub struct Lines(pub Vec<String>);

impl<'de> Deserialize<'de> for Lines {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a string or a list of strings")]
        enum OneOrMany {
            One(Option<String>),
            Many(Vec<String>),
        }
        Ok(Self(match OneOrMany::deserialize(deserializer)? {
            OneOrMany::One(line) => line.into_iter().collect(),
            OneOrMany::Many(lines) => lines,
        }))
    }
}

impl Notes {
    pub fn parse(text: &str) -> Result<Self> {
        let parse = || {
            ensure!(
                text.trim_start().starts_with('{'),
                "expected a JSON object on stdin; `{{}}` saves the mechanical part alone"
            );
            let notes: Self = files::parse_json(text)?;
            for (index, claim) in notes.claims.iter().enumerate() {
                ensure!(
                    !claim.text.trim().is_empty(),
                    "claims[{index}].text: is empty"
                );
            }
            Ok(notes)
        };
        parse().context("invalid notes, so nothing was written")
    }

    pub fn all_claims(&self) -> impl Iterator<Item = Claim> {
        self.claims
            .iter()
            .cloned()
            .chain(self.findings.iter().map(|finding| match finding {
                Finding::Text(text) => Claim {
                    text: text.clone(),
                    ..Claim::default()
                },
                Finding::Claim(claim) => claim.clone(),
            }))
    }
}
