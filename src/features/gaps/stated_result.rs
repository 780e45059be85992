//! Telling a result that notes say was seen from one that they hope for or deny.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::util::text::{self, has_phrase, pattern};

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
    pattern(r"(?i);|\. |\b(but|instead|actual|actually|as expected|as hoped|and got|, got)\b")
});

/// A denial reaches only as far as one of these.
static CLAUSE_END: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)[,(]|\b(and|so|with no|because)\b"));

/// Wishes, plans and conditions.
const HOPES: &[&str] = &[
    "hope",
    "hopes",
    "hoped",
    "hoping",
    "hopefully",
    "expect",
    "expects",
    "expected",
    "expecting",
    "want",
    "wants",
    "wanted",
    "need",
    "needs",
    "aim",
    "aims",
    "aiming",
    "goal",
    "ideally",
    "todo",
    "plan to",
    "target is",
    "the target",
    "supposed to",
    "meant to",
    "going to",
    "will",
    "we'll",
    "i'll",
    "would",
    "must",
    "might",
    "may",
    "if",
    "unless",
    "until",
    "whether",
    "assume",
    "assuming",
    "make sure",
    "done when",
    "acceptance",
];

const DENIALS: &[&str] = &[
    "not",
    "never",
    "nobody",
    "no one",
    "cannot",
    "can't",
    "couldn't",
    "didn't",
    "don't",
    "doesn't",
    "haven't",
    "hasn't",
    "isn't",
    "wasn't",
    "won't",
    "unable",
    "failed to",
    "yet to",
    "no evidence",
    "no sign",
    "no run",
    "untrue",
    "unconfirmed",
    "unverified",
];

/// Whether a label or a heading puts what follows in the future: "Expected result".
pub fn is_hope(label: &str) -> bool {
    let words = text::words(label);
    has_phrase(&words, HOPES) || has_phrase(&words, &["desired", "planned", "target"])
}

pub fn is_seen(statement: &str) -> bool {
    seen(statement).next().is_some()
}

pub fn is_failure(statement: &str) -> bool {
    seen(statement).any(|clause| FAILURE.is_match(clause))
}

/// The clauses that give a result as a fact.
fn seen(statement: &str) -> impl Iterator<Item = &str> {
    let is_fact = |part: &&str| !part.ends_with('?') && !has_phrase(&text::words(part), HOPES);
    TURN.split(statement)
        .filter(is_fact)
        .flat_map(|part| CLAUSE_END.split(part))
        .filter(|clause| RESULT.is_match(clause) && !has_phrase(&text::words(clause), DENIALS))
}
