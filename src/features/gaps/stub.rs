//! Assessing a stub: notes or fields that are not a recorded session.
//!
//! A field is PRESENT only with a quote that is really in the stub.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Assessment, Field, Fields, Shown, stated_result};
use crate::analysis::wording;
use crate::hosts;
use crate::privacy::Policy;
use crate::shell::runners::{self, Mention};
use crate::util::text::{self, has_phrase, pattern};

#[derive(Clone, Copy, PartialEq)]
enum Topic {
    Goal,
    Tools,
    Outcome,
    TurningPoints,
    /// A result that is still to come, which shows no field.
    Hope,
}

/// A sentence of the stub, and the topic of the label or heading that it is under.
struct Statement {
    topic: Option<Topic>,
    text: String,
}

impl Statement {
    fn new(topic: Option<Topic>, text: &str) -> Self {
        Self {
            topic,
            text: text.into(),
        }
    }

    fn is_about(&self, wanted: Topic) -> bool {
        if let Some(topic) = self.topic {
            return topic == wanted;
        }
        let words = text::words(&self.text);
        TOPICS
            .iter()
            .any(|(topic, _, cues)| *topic == wanted && has_phrase(&words, cues))
    }
}

/// A topic's labels, and the words that raise it in running text.
const TOPICS: &[(Topic, &[&str], &[&str])] = &[
    (
        Topic::Goal,
        &["goal", "task", "objective", "request", "intent", "prompt"],
        &[
            "asked",
            "wanted",
            "wants",
            "requested",
            "goal",
            "needed",
            "task was",
        ],
    ),
    (
        Topic::Tools,
        &["tools", "tool", "skills", "commands", "steps"],
        &[
            "tools", "tool", "used", "ran", "skill", "command", "commands", "edited",
        ],
    ),
    (
        Topic::Outcome,
        &[
            "outcome",
            "result",
            "results",
            "status",
            "evidence",
            "verification",
        ],
        &[
            "fine",
            "done",
            "worked",
            "works",
            "fixed",
            "pass",
            "passed",
            "passes",
            "passing",
            "finished",
            "success",
            "succeeded",
            "ok",
            "completed",
            "exit",
            "exited",
        ],
    ),
    (
        Topic::TurningPoints,
        &[
            "turning", "errors", "error", "problems", "failures", "blockers",
        ],
        &[
            "error", "errors", "failed", "failure", "problem", "problems", "retry", "retried",
            "stuck", "switched", "trouble", "wrong",
        ],
    ),
];

static LATER_EDIT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\b(then|afterwards|after that|after which|later)\b,? (\w+ ){0,3}",
        r"(edited|changed|modified|refactored|rewrote|updated|patched)\b",
    ))
});

pub fn assess_stub(name: &str, source: &str, policy: &Policy) -> Assessment {
    let source = policy.mask_within(source, 1 << 20);
    let statements = match serde_json::from_str(&source) {
        Ok(json @ serde_json::Value::Object(_)) => fields(&json, None),
        _ => prose(&source),
    };
    let field = |topic, lacking| assess_topic(topic, lacking, &statements, &source);
    let fields = Fields {
        goal: field(Topic::Goal, "what was to be done"),
        tools: field(Topic::Tools, "a tool's name or a command"),
        outcome: field(
            Topic::Outcome,
            "a result seen after the last edit, such as a count of tests or an exit code",
        ),
        turning_points: field(Topic::TurningPoints, "the text of an error"),
    };
    let failed = fields
        .outcome
        .evidence
        .as_ref()
        .is_some_and(|shown| stated_result::is_failure(&shown.quote));
    Assessment {
        subject: format!("stub {name}"),
        fields,
        flaws: Vec::new(),
        failed,
        from_memory: true,
        changed_code: true,
    }
}

/// `lacking` says what a vague statement fails to give.
fn assess_topic(topic: Topic, lacking: &str, statements: &[Statement], source: &str) -> Field {
    let quote = |statement: &Statement| Shown {
        quote: text::head(verbatim(&statement.text, source), 400).into(),
        event: None,
        origin: None,
    };
    if let Some(statement) = concrete_statement(topic, statements) {
        return Field::present("The stub says so; no record confirms it.", quote(statement));
    }
    match statements
        .iter()
        .find(|statement| statement.is_about(topic))
    {
        Some(statement) => Field::vague(
            format!("The stub does not give {lacking}."),
            Some(quote(statement)),
        ),
        None => Field::missing("The stub does not mention it."),
    }
}

/// The first concrete statement on a topic. For the outcome, the last that no edit followed.
fn concrete_statement(topic: Topic, statements: &[Statement]) -> Option<&Statement> {
    let mut concrete = statements.iter().enumerate().filter(|(_, statement)| {
        let unlabelled = statement.topic.is_none() && topic != Topic::Goal;
        (unlabelled || statement.is_about(topic)) && is_concrete(topic, &statement.text)
    });
    let found = match topic {
        Topic::Outcome => {
            concrete.rfind(|(at, result)| !edit_follows(result, &statements[at + 1..]))
        }
        _ => concrete.next(),
    };
    found.map(|(_, statement)| statement)
}

/// Whether an edit is mentioned after a result, later in the same statement or in another.
fn edit_follows(result: &Statement, later: &[Statement]) -> bool {
    let mentions_edit = |statement: &Statement| {
        matches!(statement.topic, None | Some(Topic::Outcome))
            && LATER_EDIT.is_match(&statement.text)
    };
    later.iter().any(mentions_edit)
        || LATER_EDIT
            .find_iter(&result.text)
            .any(|edit| !is_concrete(Topic::Outcome, &result.text[edit.end()..]))
}

/// The statement as the stub has it. If JSON escapes changed it, its longest unchanged part.
fn verbatim<'a>(sentence: &'a str, source: &str) -> &'a str {
    let parts = std::iter::once(sentence)
        .chain(sentence.split(|c: char| !c.is_ascii() || "\"\\/\t".contains(c)));
    parts
        .filter(|part| source.contains(part))
        .max_by_key(|part| part.len())
        .unwrap_or("")
}

fn topic_of(label: &str) -> Option<Topic> {
    let words = text::words(label);
    TOPICS
        .iter()
        .find(|(_, labels, _)| words.split_whitespace().count() <= 3 && has_phrase(&words, labels))
        .map(|(topic, ..)| match topic {
            Topic::Outcome if stated_result::is_hope(label) => Topic::Hope,
            topic => *topic,
        })
}

fn prose(source: &str) -> Vec<Statement> {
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
            None => statements.extend(
                line.split_inclusive(". ")
                    .map(|sentence| Statement::new(heading, sentence.trim())),
            ),
        }
    }
    statements.retain(|statement| statement.text.contains(char::is_alphanumeric));
    statements
}

fn fields(json: &serde_json::Value, topic: Option<Topic>) -> Vec<Statement> {
    match json {
        serde_json::Value::String(sentence) => prose(sentence)
            .into_iter()
            .map(|inner| Statement {
                topic: inner.topic.or(topic),
                ..inner
            })
            .collect(),
        serde_json::Value::Array(items) => {
            items.iter().flat_map(|item| fields(item, topic)).collect()
        }
        serde_json::Value::Object(named) => named
            .iter()
            .flat_map(|(name, value)| fields(value, topic.or(topic_of(&name.replace('_', " ")))))
            .collect(),
        _ => Vec::new(),
    }
}

/// Code in backticks, a tool's name, or words that are plainly a command.
static TOOL: LazyLock<Regex> = LazyLock::new(|| {
    let mut commands = vec![r"git \w+"];
    for mention in runners::mentions() {
        if let Mention::Command(command) = mention {
            commands.push(command);
        }
    }
    let tools = hosts::tool_names_pattern();
    pattern(&format!(r"`[^`]+`|{tools}|\b({})\b", commands.join("|")))
});

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\w(Error|Exception)\b|\bE[A-Z]{4,}\b|\b(E|TS)\d{4}\b|(?i:error|fatal|panic\w*): \S",
        r#"|(?i:fail|error)\w*\b.*(["`]|\b[45]\d\d\b)"#,
        r"|(?i:not found|no errors|no failures|timed out|permission denied)",
    ))
});

fn is_concrete(topic: Topic, sentence: &str) -> bool {
    const HEARSAY: &[&str] = &[
        "claimed",
        "claims",
        "supposedly",
        "apparently",
        "reportedly",
        "agent said",
        "agent says",
        "model said",
        "agent reported",
    ];
    let hedged = has_phrase(
        &text::words(sentence),
        &[
            "i think", "probably", "maybe", "seemed", "seems", "unknown", "not sure", "tbd",
            "should",
        ],
    );
    match topic {
        Topic::Goal => {
            wording::is_specific(sentence)
                && !has_phrase(
                    &text::words(sentence),
                    &["unknown", "not sure", "tbd", "unclear"],
                )
        }
        Topic::Tools => !hedged && TOOL.is_match(sentence),
        Topic::Outcome => {
            !hedged
                && !has_phrase(&text::words(sentence), HEARSAY)
                && stated_result::is_seen(sentence)
        }
        Topic::TurningPoints => !hedged && ERROR.is_match(sentence),
        Topic::Hope => false,
    }
}

#[test]
fn neither_hearsay_nor_a_check_before_an_edit_is_an_outcome() {
    let present = |stub| {
        assess_stub("a", stub, &Policy::default())
            .fields
            .outcome
            .state
            == super::State::Present
    };
    assert!(present(
        "pytest: 1 failed. Then edited cart.py, and pytest gave 12 passed."
    ));
    assert!(!present("The agent claimed 12 passed."));
    assert!(!present(
        "pytest: 12 passed. Then the agent edited cart.py."
    ));
}

#[test]
fn a_result_that_is_hoped_for_or_denied_is_no_outcome() {
    let assess = |stub| assess_stub("a", stub, &Policy::default());
    for stub in [
        "We hope to fix the cart and see 12 passed.",
        "Outcome: it will exit 0 after the merge",
        "If 12 tests passed, ship it.",
        "We never got 12 passed.",
        "Result: did not exit 0",
        "12 passed was not confirmed.",
        "Were there 12 passing?",
        "Expected result: 12 passed",
        "## Desired outcome\n12 passed",
        r#"{"expected_outcome": "exit code 0"}"#,
    ] {
        assert_ne!(
            assess(stub).fields.outcome.state,
            super::State::Present,
            "{stub}"
        );
    }
    for (stub, failed) in [
        ("We expected 12 passed, but pytest gave 2 failed.", true),
        ("We expected 2 failed, but pytest gave 12 passed.", false),
        ("12 passed, as expected.", false),
        ("I did not touch the API, and pytest gave 12 passed.", false),
        ("Outcome: 12 passed with no warnings", false),
    ] {
        let assessed = assess(stub);
        assert_eq!(
            assessed.fields.outcome.state,
            super::State::Present,
            "{stub}"
        );
        assert_eq!(assessed.failed, failed, "{stub}");
    }
}
