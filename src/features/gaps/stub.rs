//! Assessing a stub: notes or fields that are not a recorded session.
//!
//! A field is PRESENT only with a quote that is really in the stub.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Assessment, Field, Fields, Shown, goal};
use crate::english::notes::{self, Statement, Topic};
use crate::hosts;
use crate::privacy::Policy;
use crate::shell::runners::{self, Mention};
use crate::util::text::{self, pattern};

pub fn assess_stub(name: &str, source: &str, policy: &Policy) -> Assessment {
    let source = policy.mask_within(source, 1 << 20);
    let statements = match serde_json::from_str(&source) {
        Ok(json @ serde_json::Value::Object(_)) => fields(&json, None),
        _ => notes::statements(&source),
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
        .is_some_and(|shown| notes::is_failure(&shown.quote));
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
            concrete.rfind(|(at, result)| !notes::edit_follows(result, &statements[at + 1..]))
        }
        _ => concrete.next(),
    };
    found.map(|(_, statement)| statement)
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

fn fields(json: &serde_json::Value, topic: Option<Topic>) -> Vec<Statement> {
    match json {
        serde_json::Value::String(sentence) => notes::statements(sentence)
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
            .flat_map(|(name, value)| {
                fields(value, topic.or(notes::topic_of(&name.replace('_', " "))))
            })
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

fn is_concrete(topic: Topic, sentence: &str) -> bool {
    match topic {
        Topic::Goal => goal::is_in_note(sentence) && !notes::admits_ignorance(sentence),
        Topic::Tools => !notes::is_hedged(sentence) && TOOL.is_match(sentence),
        Topic::Outcome => notes::gives_result(sentence),
        Topic::TurningPoints => notes::gives_error(sentence),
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
