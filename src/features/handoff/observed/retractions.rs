//! Finding where the user took a rule back. Words cannot prove that, so the rule is still shown.

use serde::Serialize;

use super::goal;
use crate::english::prompt::permissions::{Permission, Rule};
use crate::english::sentences;
use crate::features::handoff::document::Document;
use crate::timeline::Session;
use crate::util::text;

const MARKER: &str = " — possibly lifted in turn ";

#[derive(Debug, Clone, Serialize)]
pub struct Retraction {
    pub quote: String,
    pub turn: usize,
}

impl Retraction {
    pub fn note(&self) -> String {
        format!("{MARKER}{}: \"{}\"", self.turn, self.quote)
    }
}

pub fn without_note(line: &str) -> &str {
    line.split_once(MARKER).map_or(line, |(rule, _)| rule)
}

/// The sentences in which the user permits or orders something.
pub struct Retractions<'a>(Vec<Sentence<'a>>);

struct Sentence<'a> {
    text: &'a str,
    turn: usize,
    permission: Permission,
}

impl<'a> Retractions<'a> {
    /// The sentences that `previous` has not taken account of.
    pub fn of(session: &'a Session, previous: Option<&Document>) -> Self {
        let mut found = Vec::new();
        for (turn, (event, message)) in (1..).zip(session.user_words()) {
            if goal::is_covered(event, session, previous) {
                continue;
            }
            for text in sentences::own(text::head(message, 1000)) {
                found.extend(Permission::read(text).map(|permission| Sentence {
                    text,
                    turn,
                    permission,
                }));
            }
        }
        Self(found)
    }

    /// The first sentence after `turn` that takes the rule back.
    pub fn of_rule(&self, rule: &str, turn: usize) -> Option<Retraction> {
        let rule = Rule::read(rule);
        let retraction = self
            .0
            .iter()
            .find(|later| later.turn > turn && later.permission.lifts(&rule))?;
        Some(Retraction {
            quote: text::line(retraction.text, 200),
            turn: retraction.turn,
        })
    }

    /// A line of the previous handoff, with its retraction if this session holds one.
    pub fn annotate(&self, line: &str) -> String {
        let rule = line.rsplit_once("\" (turn ").map_or(line, |(rule, _)| rule);
        match self.of_rule(rule, 0) {
            Some(retraction) if !line.contains(MARKER) => format!("{line}{}", retraction.note()),
            _ => line.to_owned(),
        }
    }
}
