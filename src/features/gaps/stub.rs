//! Assessing notes or fields that are not a recorded session. PRESENT needs words that are really in them.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Assessment, Field, Fields, Shown};
use crate::analysis::wording;
use crate::privacy::Policy;
use crate::util::text::{self, has_phrase, pattern};

#[derive(Clone, Copy, PartialEq)]
enum Topic {
    Goal,
    Tools,
    Outcome,
    TurningPoints,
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
    pattern(
        r"(?i)\b(then|afterwards|after that|after which|later)\b,? (\w+ ){0,3}(edited|changed|modified|refactored|rewrote|updated|patched)\b",
    )
});

pub fn assess_stub(name: &str, source: &str, policy: &Policy) -> Assessment {
    let source = policy.mask_within(source, 1 << 20);
    let statements = match serde_json::from_str(&source) {
        Ok(json @ serde_json::Value::Object(_)) => fields(&json, None),
        _ => prose(&source),
    };
    let field = |wanted: Topic, what: &str| {
        let cues = TOPICS
            .iter()
            .find(|(topic, ..)| *topic == wanted)
            .map_or(&[][..], |(.., cues)| cues);
        let about = |(topic, said): &&(Option<Topic>, String)| {
            *topic == Some(wanted) || topic.is_none() && has_phrase(&text::words(said), cues)
        };
        let shown = |(_, said): &(Option<Topic>, String)| Shown {
            quote: text::head(verbatim(said, &source), 400).into(),
            event: None,
            origin: None,
        };
        let candidates = || {
            statements.iter().filter(|statement| {
                about(statement) || statement.0.is_none() && wanted != Topic::Goal
            })
        };
        // A check says nothing about work that was done after it.
        let edited_after = |statement: &(Option<Topic>, String)| {
            let mut later = statements
                .iter()
                .skip_while(|other| !std::ptr::eq(*other, statement))
                .skip(1);
            later.any(|(topic, said)| {
                matches!(topic, None | Some(Topic::Outcome)) && LATER_EDIT.is_match(said)
            }) || LATER_EDIT
                .find_iter(&statement.1)
                .any(|edit| !is_concrete(Topic::Outcome, &statement.1[edit.end()..]))
        };
        let mut concrete = candidates().filter(|statement| {
            is_concrete(wanted, &statement.1)
                && !(wanted == Topic::Outcome && edited_after(statement))
        });
        match (
            if wanted == Topic::Outcome {
                concrete.next_back()
            } else {
                concrete.next()
            },
            statements.iter().find(about),
        ) {
            (Some(statement), _) => {
                Field::present("The stub says so; no record confirms it.", shown(statement))
            }
            (None, Some(statement)) => Field::vague(
                format!("The stub does not give {what}."),
                Some(shown(statement)),
            ),
            (None, None) => Field::missing("The stub does not mention it."),
        }
    };
    let fields = Fields {
        goal: field(Topic::Goal, "what was to be done"),
        tools: field(Topic::Tools, "a tool's name or a command"),
        outcome: field(
            Topic::Outcome,
            "a result seen after the last edit, such as a count of tests or an exit code",
        ),
        turning_points: field(Topic::TurningPoints, "the text of an error"),
    };
    static FAILED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)\b[1-9]\d* (tests? )?(failed|failing|failures?|errors?)|exit(ed)?\D{1,12}[1-9]",
        )
    });
    let failed = fields
        .outcome
        .evidence
        .as_ref()
        .is_some_and(|shown| FAILED.is_match(&shown.quote));
    Assessment {
        subject: format!("stub {name}"),
        fields,
        flaws: Vec::new(),
        failed,
        from_memory: true,
    }
}

/// The statement as the stub has it. Where JSON escapes have changed it, its longest part that they have not.
fn verbatim<'a>(said: &'a str, source: &str) -> &'a str {
    let parts =
        std::iter::once(said).chain(said.split(|c: char| !c.is_ascii() || "\"\\/\t".contains(c)));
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
        .map(|(topic, ..)| *topic)
}

/// Each sentence, with the topic of the label or heading that it stands under.
fn prose(source: &str) -> Vec<(Option<Topic>, String)> {
    let (mut statements, mut heading) = (Vec::new(), None);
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
            Some((topic, said)) => statements.push((Some(topic), said.to_owned())),
            None => statements.extend(
                line.split_inclusive(". ")
                    .map(|said| (heading, said.trim().to_owned())),
            ),
        }
    }
    statements.retain(|(_, said)| said.contains(char::is_alphanumeric));
    statements
}

fn fields(json: &serde_json::Value, topic: Option<Topic>) -> Vec<(Option<Topic>, String)> {
    match json {
        serde_json::Value::String(said) => prose(said)
            .into_iter()
            .map(|(own, said)| (own.or(topic), said))
            .collect(),
        serde_json::Value::Array(items) => {
            items.iter().flat_map(|item| fields(item, topic)).collect()
        }
        serde_json::Value::Object(named) => named
            .iter()
            .flat_map(|(name, value)| fields(value, topic.or(topic_of(name))))
            .collect(),
        _ => Vec::new(),
    }
}

fn is_concrete(topic: Topic, said: &str) -> bool {
    static TOOL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"`[^`]+`|\b(Bash|Edit|Write|Grep|Glob|WebFetch|apply_patch|exec_command|mcp__\w+|pytest|jest|vitest|cargo \w+|npm \w+|pnpm \w+|go test|git \w+)\b|^Read\b",
        )
    });
    static RESULT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)\b\d+(/\d+)? (tests? )?(passed|failed|passing|failing|failures?|errors?)\b|\bexit(ed)?( with)?( code| status)?[ :=]+\d+|test result: ",
        )
    });
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"\w(Error|Exception)\b|\bE[A-Z]{4,}\b|\b(E|TS)\d{4}\b|(?i:error|fatal|panic\w*): \S|(?i:fail|error)\w*\b.*(["`]|\b[45]\d\d\b)|(?i:not found|no errors|no failures|timed out|permission denied)"#,
        )
    });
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
        &text::words(said),
        &[
            "i think", "probably", "maybe", "seemed", "seems", "unknown", "not sure", "tbd",
            "should",
        ],
    );
    match topic {
        Topic::Goal => {
            wording::is_specific(said)
                && !has_phrase(
                    &text::words(said),
                    &["unknown", "not sure", "tbd", "unclear"],
                )
        }
        Topic::Tools => !hedged && TOOL.is_match(said),
        Topic::Outcome => {
            !hedged && !has_phrase(&text::words(said), HEARSAY) && RESULT.is_match(said)
        }
        Topic::TurningPoints => !hedged && ERROR.is_match(said),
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
