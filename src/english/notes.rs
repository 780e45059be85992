//! Notes written from memory: what each statement is about, and whether it gives a fact.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::sentences::{self, has_question_mark};
use super::words::{Words, contains_denial, contains_phrase};
use crate::util::text::{self, pattern};

#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Goal,
    Tools,
    Outcome,
    TurningPoints,
    /// A result that is still to come, which shows no field.
    Hope,
}

/// A sentence of the notes, and the topic of the label or heading that it is under.
pub struct Statement {
    pub topic: Option<Topic>,
    pub text: String,
}

impl Statement {
    fn new(topic: Option<Topic>, text: &str) -> Self {
        Self {
            topic,
            text: text.into(),
        }
    }

    pub fn is_about(&self, wanted: Topic) -> bool {
        if let Some(topic) = self.topic {
            return topic == wanted;
        }
        let words = text::words(&self.text);
        TOPICS
            .iter()
            .any(|(topic, _, cues)| *topic == wanted && contains_phrase(&words, cues))
    }
}

/// A topic's labels, and the words that raise it in running text.
#[rustfmt::skip]
const TOPICS: &[(Topic, Words, Words)] = &[
    (Topic::Goal, &["goal", "task", "objective", "request", "intent", "prompt"], &[
        "asked", "wanted", "wants", "requested", "goal", "needed", "task was",
    ]),
    (Topic::Tools, &["tools", "tool", "skills", "commands", "steps"], &[
        "tools", "tool", "used", "ran", "skill", "command", "commands", "edited",
    ]),
    (Topic::Outcome, &["outcome", "result", "results", "status", "evidence", "verification"], &[
        "fine", "done", "worked", "works", "fixed", "pass", "passed", "passes", "passing",
        "finished", "success", "succeeded", "ok", "completed", "exit", "exited",
    ]),
    (Topic::TurningPoints, &["turning", "errors", "error", "problems", "failures", "blockers"], &[
        "error", "errors", "failed", "failure", "problem", "problems", "retry", "retried", "stuck",
        "switched", "trouble", "wrong",
    ]),
];

static LATER_EDIT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\b(then|afterwards|after that|after which|later)\b,? (\w+ ){0,3}",
        r"(edited|changed|modified|refactored|rewrote|updated|patched)\b",
    ))
});

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\w(Error|Exception)\b|\bE[A-Z]{4,}\b|\b(E|TS)\d{4}\b|(?i:error|fatal|panic\w*): \S",
        r#"|(?i:fail|error)\w*\b.*(["`]|\b[45]\d\d\b)"#,
        r"|(?i:not found|no errors|no failures|timed out|permission denied)",
    ))
});

static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\b\d+(/\d+)? (tests? )?(passed|failed|passing|failing|failures?|errors?)\b",
        r"|\bexit(ed)?( with)?( code| status)?[ :=]+\d+|test result: ",
    ))
});

static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b[1-9]\d* (tests? )?(failed|failing|failures?|errors?)|exit(ed)?\D{1,12}[1-9]")
});

/// A hope reaches as far as one of these.
static TURN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i);|\b(but|instead|actual|actually|as expected|as hoped|and got|, got)\b")
});

/// A denial reaches only as far as one of these.
static CLAUSE_END: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)[,(]|\b(and|so|with no|because)\b"));

/// Wishes, plans and conditions.
#[rustfmt::skip]
const HOPES: Words = &[
    "hope", "hopes", "hoped", "hoping", "hopefully", "expect", "expects", "expected", "expecting",
    "want", "wants", "wanted", "need", "needs", "aim", "aims", "aiming", "goal", "ideally", "todo",
    "plan to", "target is", "the target", "supposed to", "meant to", "going to", "will", "we'll",
    "i'll", "would", "must", "might", "may", "if", "unless", "until", "whether", "assume",
    "assuming", "make sure", "done when", "acceptance",
];

#[rustfmt::skip]
const HEARSAY: Words = &[
    "claimed", "claims", "supposedly", "apparently", "reportedly", "agent said", "agent says",
    "model said", "agent reported",
];
const UNKNOWN: Words = &["unknown", "not sure", "tbd", "unclear"];
const GUESSES: Words = &["i think", "probably", "maybe", "seemed", "seems", "should"];

pub fn topic_of(label: &str) -> Option<Topic> {
    let words = text::words(label);
    TOPICS
        .iter()
        .find(|(_, labels, _)| {
            words.split_whitespace().count() <= 3 && contains_phrase(&words, labels)
        })
        .map(|(topic, ..)| match topic {
            Topic::Outcome if is_hope(label) => Topic::Hope,
            topic => *topic,
        })
}

pub fn statements(source: &str) -> Vec<Statement> {
    let mut statements = Vec::new();
    let mut heading = None;
    for line in source
        .lines()
        .map(|line| line.trim().trim_start_matches(['-', '*', ' ']))
    {
        let labelled = line
            .split_once([':', '='])
            .filter(|(label, _)| !label.ends_with("Error"))
            .and_then(|(label, rest)| Some((topic_of(label)?, rest.trim_matches(['*', ' ']))));
        match labelled {
            _ if line.starts_with('#') => heading = topic_of(line),
            Some((topic, "")) => heading = Some(topic),
            Some((topic, sentence)) => statements.push(Statement::new(Some(topic), sentence)),
            None => statements
                .extend(sentences::split(line).map(|sentence| Statement::new(heading, sentence))),
        }
    }
    statements.retain(|statement| statement.text.contains(char::is_alphanumeric));
    statements
}

/// Whether an edit is mentioned after a result, later in the same statement or in another.
pub fn edit_follows(result: &Statement, later: &[Statement]) -> bool {
    let mentions_edit = |statement: &Statement| {
        matches!(statement.topic, None | Some(Topic::Outcome))
            && LATER_EDIT.is_match(&statement.text)
    };
    later.iter().any(mentions_edit)
        || LATER_EDIT
            .find_iter(&result.text)
            .any(|edit| !gives_result(&result.text[edit.end()..]))
}

/// Whether a label or a heading puts what follows in the future: "Expected result".
fn is_hope(label: &str) -> bool {
    let words = text::words(label);
    contains_phrase(&words, HOPES) || contains_phrase(&words, &["desired", "planned", "target"])
}

pub fn admits_ignorance(statement: &str) -> bool {
    contains_phrase(&text::words(statement), UNKNOWN)
}

pub fn is_hedged(statement: &str) -> bool {
    admits_ignorance(statement) || contains_phrase(&text::words(statement), GUESSES)
}

pub fn gives_error(statement: &str) -> bool {
    !is_hedged(statement) && ERROR.is_match(statement)
}

/// Whether a statement gives a result that its writer saw: not one hoped for, denied or heard of.
pub fn gives_result(statement: &str) -> bool {
    !is_hedged(statement)
        && !contains_phrase(&text::words(statement), HEARSAY)
        && seen(statement).next().is_some()
}

pub fn is_failure(statement: &str) -> bool {
    seen(statement).any(|clause| FAILURE.is_match(clause))
}

/// The clauses that give a result as a fact.
fn seen(statement: &str) -> impl Iterator<Item = &str> {
    let is_fact =
        |part: &&str| !has_question_mark(part) && !contains_phrase(&text::words(part), HOPES);
    sentences::split(statement)
        .flat_map(|sentence| TURN.split(sentence))
        .filter(is_fact)
        .flat_map(|part| CLAUSE_END.split(part))
        .filter(|clause| RESULT.is_match(clause) && !contains_denial(&text::words(clause)))
}
