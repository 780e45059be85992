//! Finding where the user took a rule back. Words cannot prove that, so the rule is still shown.

use std::collections::BTreeSet;

use serde::Serialize;

use super::goal;
use crate::analysis::requests::asks::{self, says};
use crate::analysis::requests::rules;
use crate::analysis::wording;
use crate::features::handoff::document::Document;
use crate::timeline::Session;
use crate::util::text;

const MARKER: &str = " — possibly lifted in turn ";
const PERMISSIONS: &str = "you can|you may|can now|feel free|go ahead|is fine|are fine|it's fine|\
    is ok|is okay|it's ok|it's okay|ok to|okay to|fine to|is allowed|are allowed|after all|\
    no longer|anymore|forget what|forget about|forget the|ignore what|ignore my|never mind|\
    scratch that|changed my mind";
/// A rule with one of these ends when the user orders the thing that it put off.
const FOR_A_WHILE: &str = "yet|for now|until|before i";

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
    permits: bool,
    stems: BTreeSet<String>,
}

impl<'a> Retractions<'a> {
    /// Those that `previous` has not taken account of.
    pub fn of(session: &'a Session, previous: Option<&Document>) -> Self {
        let mut found = Vec::new();
        for (turn, (event, message)) in (1..).zip(session.user_words()) {
            if goal::is_covered(event, session, previous) {
                continue;
            }
            for text in wording::sentences(text::head(message, 1000)) {
                let permits = says(&text::words(text), PERMISSIONS) && !asks::is_question(text);
                if (permits || asks::is_order(text)) && !rules::is_firm(text) {
                    found.push(Sentence {
                        text,
                        turn,
                        permits,
                        stems: stems(text),
                    });
                }
            }
        }
        Self(found)
    }

    /// The first sentence after `turn` that allows at least half of what the rule is about.
    pub fn of_rule(&self, rule: &str, turn: usize) -> Option<Retraction> {
        let is_temporary = says(&text::words(rule), FOR_A_WHILE);
        let mut clauses = asks::clauses(rule);
        if let Some(at) = clauses.iter().position(|part| rules::read(part).is_some()) {
            clauses.drain(..at);
        }
        let about = stems(&clauses.concat());
        let retraction = self.0.iter().find(|later| {
            let shared = later.stems.intersection(&about).count();
            later.turn > turn
                && (later.permits || is_temporary)
                && shared > 0
                && shared * 2 >= about.len()
        })?;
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

/// "Pushing" and "pushes" are about the same thing as "push".
fn stems(text: &str) -> BTreeSet<String> {
    let stem = |word: String| {
        let endings = ["ing", "ed", "es", "s", "e"].iter();
        let stem = endings.filter_map(|end| word.strip_suffix(end)).next();
        text::head(stem.unwrap_or(&word), 6).to_owned()
    };
    asks::subject(text).into_iter().map(stem).collect()
}
