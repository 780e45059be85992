//! Whether a sentence lays down a rule.
//!
//! The same words describe as often as they prescribe ("it never loads", "only 3 pass"), so most
//! count only where they open a clause, as an order does.

use super::asks;
use crate::english::sentences;
use crate::english::words::{Words, contains_phrase};
use crate::util::text;

/// How a rule binds, from the least sure to the surest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Force {
    /// "Keep it simple", "we don't need a flag".
    Preference,
    /// "Totals must be in cents."
    Requirement,
    /// "Never push."
    Order,
    /// "Except the tests", which is the likeliest to be lost in a summary.
    Exception,
}

/// A longer message is mostly a brief or something pasted, even where nothing marks it so.
const TYPED_BYTES: usize = 1000;

#[rustfmt::skip]
const EXCEPTIONS: Words = &[
    "exception is", "one exception", "an exception for", "exception of", "except", "unless",
];
#[rustfmt::skip]
const ORDERS: Words = &[
    "never", "always", "don't", "dont", "do not", "under no circumstances", "from now on",
    "going forward", "in future", "in the future", "stay away", "stick to", "stick with",
];
#[rustfmt::skip]
const REQUIREMENTS: Words = &[
    "must", "mustn't", "not allowed", "off limits", "should not", "shouldn't", "should never",
    "should always", "should only", "should stay", "should remain", "has to stay", "have to stay",
    "needs to stay", "may only", "you can't", "you cannot",
];
const PREFERENCES: Words = &["keep", "leave", "avoid", "remember to", "prefer"];
#[rustfmt::skip]
const WISHES: Words = &[
    "i don't want", "we don't want", "i do not want", "we don't need", "we do not need",
    "no need for", "no need to", "i prefer", "we prefer", "i'd prefer", "we'd prefer",
    "would prefer", "prefer not", "i'd rather", "would rather", "want to avoid", "let's avoid",
    "lets avoid", "we want to be", "better not", "let's not", "lets not", "like to keep",
    "want to keep", "should keep", "without changing", "without touching", "without breaking",
    "without adding", "without modifying", "without asking",
];
/// Phrases that bind wherever they stand in a sentence.
#[rustfmt::skip]
const REMINDERS: Words = &[
    "don't forget", "dont forget", "do not forget", "please don't", "please dont", "please do not",
];
/// Words that mostly describe one task. They state a convention beside one of [`GENERAL`].
const EXPECTATIONS: Words = &["should", "we want"];
#[rustfmt::skip]
const GENERAL: Words = &[
    "wherever", "whenever", "everywhere", "anywhere", "every time", "in general", "as a rule",
    "convention", "consistent", "instead of", "rather than", "be using", "should use",
    "should follow", "should branch", "should target", "should be based",
];
/// The person is thinking aloud, or telling what they expected.
#[rustfmt::skip]
const MUSINGS: Words = &[
    "i guess", "guessing", "perhaps", "maybe", "probably", "wonder", "wondering", "considering",
    "not sure", "in theory", "i thought", "i assume", "i suppose", "thinking aloud",
    "so we don't need", "so that we don't", "should have been", "should not have",
    "shouldn't have been", "shouldn't happen",
];
/// A sentence that opens with one of these tells how things are, unless it says "should" or "must".
#[rustfmt::skip]
const NARRATORS: Words = &[
    "it", "it's", "its", "this", "that", "that's", "the", "these", "they", "there", "there's", "i",
    "i'm", "i've", "we", "everything", "nothing", "now", "currently",
];
/// An order beside one of these binds only the next reply.
#[rustfmt::skip]
const FOR_ONE_REPLY: Words = &[
    "just let me know", "just tell me", "just answer", "just explain", "just reply",
];
/// What stands before an order without changing it.
const SUBJECTS: Words = &["let's", "lets", "make sure you", "make sure to"];
/// Phrases in which a rule's words state no rule.
#[rustfmt::skip]
const IDIOMS: Words = &[
    "never mind", "don't know", "dont know", "don't think", "don't see", "don't understand",
    "don't get", "don't worry", "don't care", "don't have", "don't remember", "must have been",
    "must be a", "must be something", "shouldn't be hard", "shouldn't we", "keep going",
    "keep working", "keep it up", "keep it under", "keep getting", "keep seeing", "leave a",
    "try except", "no problem", "no worries", "no thanks", "no idea", "no rush", "no such",
    "no longer", "no luck", "no wait", "no i", "no it", "no it's", "no that", "no that's", "no the",
    "no this", "no we", "no you", "no let's", "no just", "no use", "there should", "unless i am",
    "unless i'm", "don't need to", "not worry", "don't we",
];

/// A message's sentences, without a long page that its first line only asks about or introduces.
pub fn own_sentences(message: &str) -> Vec<&str> {
    let opening = first_line(message);
    let introduces = || {
        contains_phrase(
            &text::words(opening),
            &["example", "log", "logs", "output", "page", "docs"],
        )
    };
    let is_pasted = message.len() > TYPED_BYTES
        && (opening.ends_with('?') && !asks::is_order(opening)
            || opening.ends_with([':', '?']) && introduces());
    sentences::own(if is_pasted { opening } else { message })
}

fn first_line(message: &str) -> &str {
    message.trim_start().lines().next().unwrap_or("").trim()
}

/// The rules in a message, or in the reason for a refusal: each one's sentence, force and cue.
///
/// Past its first line, a long message describes more than it prescribes. There, only plain orders
/// count, and in a brief its requirements too.
pub fn find(message: &str, is_reason: bool) -> Vec<(&str, Force, &'static str)> {
    let read = if is_reason { read_reason } else { read };
    let opening = first_line(message);
    let typed = match message.len() {
        ..=TYPED_BYTES => usize::MAX,
        _ => sentences::own(opening).len(),
    };
    let is_brief = opening.starts_with('#')
        || contains_phrase(
            &text::words(opening),
            &["plan", "task", "implement", "you are"],
        );
    let sentences = own_sentences(message).into_iter().enumerate();
    let rules = sentences.filter_map(|(at, line)| {
        let (force, cue) = read(line)?;
        let is_required = is_brief && matches!(force, Force::Order | Force::Requirement);
        (at < typed || is_required || is_firm(line)).then_some((line, force, cue))
    });
    rules.collect()
}

/// How the sentence binds the agent, and the words that show it.
pub(super) fn read(sentence: &str) -> Option<(Force, &'static str)> {
    let words = text::words(sentence);
    let mut clauses = asks::clauses(sentence);
    // In "places where we read but don't write", the rest shares that subject.
    if let Some(at) = clauses
        .iter()
        .position(|part| contains_phrase(part, &["where we", "where they", "which we"]))
    {
        clauses.truncate(at + 1);
    }
    if asks::is_question(sentence) {
        // "Can you tidy it, but don't rename anything?" holds an order.
        clauses.retain(|clause| !contains_phrase(clause, &["don't we", "don't you", "don't they"]));
        return opening(clauses.get(1..)?, ORDERS).map(|cue| (Force::Order, cue));
    }
    if words.split_whitespace().count() < 2 || contains_phrase(&words, FOR_ONE_REPLY) {
        return None;
    }
    if is_musing(&words) {
        return opening(&clauses, ORDERS)
            .filter(|_| is_firm(sentence) || sentence.contains(", but "))
            .map(|cue| (Force::Order, cue));
    }
    let narrates = narrates(&clauses);
    clauses.retain(|clause| !contains_phrase(clause, IDIOMS));
    let anywhere = |cues: Words| {
        let is_said = |cue: &&str| clauses.iter().any(|clause| contains_phrase(clause, &[cue]));
        cues.iter().copied().find(is_said)
    };
    // In "we save it and don't retry", the second verb shares the first one's subject.
    let order = opening(&clauses, ORDERS)
        .filter(|cue| {
            !narrates || !sentence.contains(&format!(" and {cue}")) || sentence.contains(',')
        })
        .or_else(|| limit(sentence, &clauses));
    let exception = anywhere(EXCEPTIONS).filter(|cue| !narrates || cue.contains("exception"));
    let convention = anywhere(EXPECTATIONS).filter(|_| contains_phrase(&words, GENERAL));
    let found = [
        (Force::Exception, exception),
        (Force::Order, order.or_else(|| anywhere(REMINDERS))),
        (Force::Requirement, anywhere(REQUIREMENTS).or(convention)),
        // Deep in a long sentence, "keep" is a detail of one task.
        (
            Force::Preference,
            opening(&clauses[..clauses.len().min(2)], PREFERENCES),
        ),
        (Force::Preference, anywhere(WISHES)),
    ];
    let mut found = found.into_iter();
    found.find_map(|(force, cue)| Some((force, cue?)))
}

/// How a refusal's reason binds the agent. What the person expects there is a correction, so it
/// binds even where it is not put as a convention.
fn read_reason(sentence: &str) -> Option<(Force, &'static str)> {
    read(sentence).or_else(|| {
        let words = text::words(sentence);
        let cue = EXPECTATIONS
            .iter()
            .copied()
            .find(|cue| contains_phrase(&words, &[cue]))?;
        (!asks::is_question(sentence) && !is_musing(&words)).then_some((Force::Preference, cue))
    })
}

/// Whether a message says how to work, and names nothing else to do.
pub fn is_only_a_rule(message: &str) -> bool {
    let opens_with_rule = |sentence: &&str| {
        let clauses = asks::clauses(sentence);
        clauses.first().is_some_and(|first| read(first).is_some())
    };
    let sentences = sentences::own(text::head(message, 2000));
    sentences.iter().all(opens_with_rule)
}

/// A closing "right" asks for agreement, with or without a question mark.
fn is_musing(words: &str) -> bool {
    contains_phrase(words, MUSINGS)
        || words.ends_with(" right ") && !contains_phrase(words, &["the right", "it right"])
}

fn narrates(clauses: &[String]) -> bool {
    let opener = clauses
        .first()
        .and_then(|first| first.split_whitespace().next());
    opener.is_some_and(|opener| NARRATORS.contains(&opener))
        && !contains_phrase(
            &clauses.concat(),
            &["should", "must", "want", "need", "needs", "can", "may"],
        )
}

/// Whether the sentence gives an order, whatever else it holds.
pub(super) fn is_firm(sentence: &str) -> bool {
    let clauses = asks::clauses(sentence);
    let first = clauses.get(..1).unwrap_or(&[]);
    opening(first, ORDERS).is_some()
        || contains_phrase(&clauses.concat(), REMINDERS)
        || opening(first, &["avoid"]).is_some()
        || limit(sentence, first).is_some_and(|cue| cue != "no")
}

/// The cue that opens one of the clauses, and is followed by something.
fn opening(clauses: &[String], cues: Words) -> Option<&'static str> {
    cues.iter().copied().find(|cue| {
        clauses.iter().any(|clause| {
            let bare = SUBJECTS
                .iter()
                .find_map(|start| clause[1..].strip_prefix(start)?.strip_prefix(' '));
            let rest = bare.unwrap_or(&clause[1..]).strip_prefix(cue);
            let next = rest.and_then(|rest| rest.strip_prefix(' ')?.split_whitespace().next());
            // "…and never returns" and "always failed" describe.
            next.is_some_and(|next| !matches!(*cue, "never" | "always") || !is_inflected(next))
        })
    })
}

fn is_inflected(verb: &str) -> bool {
    let ends = |ending, unless| verb.ends_with(ending) && !verb.ends_with(unless);
    verb.len() > 2 && (ends("s", "ss") || ends("ed", "eed"))
}

/// Orders that are put without "never" or "don't".
fn limit(sentence: &str, clauses: &[String]) -> Option<&'static str> {
    let first = clauses.first()?;
    let is_short = first.split_whitespace().count() <= 4;
    // "No new dependencies." forbids, and "No, the other one" does not.
    let forbids = text::starts_with_any(sentence, &["No ", "no "])
        && first.starts_with(" no ")
        && !first.starts_with(" no need ")
        && !first.split_whitespace().nth(1).is_some_and(asks::is_verb)
        && !first.ends_with("ed ")
        && !contains_phrase(first, &["found", "is", "are", "was"]);
    if forbids && is_short {
        return Some("no");
    }
    let rejects_another = contains_phrase(&clauses.concat(), &["not", "instead of", "rather than"]);
    clauses.iter().find_map(|clause| {
        let (opener, rest) = clause.trim_start().split_once(' ')?;
        let second = rest.split(' ').next()?;
        let negates = contains_phrase(clause, &["not", "don't", "never", "no", "only", "always"]);
        match opener {
            "only" if asks::is_verb(second) => Some("only"),
            "stop" if second.ends_with("ing") => Some("stop"),
            "make" if second == "sure" && negates => Some("make sure"),
            // A bare "use pnpm" picks a tool for the rest of the work.
            "use" if rejects_another || is_short && clauses.len() == 1 => Some("use"),
            _ if asks::is_verb(opener) && (second == "only" || rest.ends_with(" only ")) => {
                Some("only")
            }
            _ => None,
        }
    })
}

#[test]
fn finds_a_rule_however_it_is_written_and_none_in_other_uses_of_its_words() {
    let finds = |prompt| {
        let sentences = sentences::own(prompt);
        sentences.into_iter().any(|line| read(line).is_some())
    };
    for prompt in [
        "Never deploy.",
        "No new dependencies.",
        "Cache every route except /users/{id}",
        "PROJ-1234 must stay open",
        "INFO logs must never hold an address",
        "1. Export\n    1. Totals must be in cents",
        "Docstrings open with \"\"\" here.\nNever edit the schema.",
        "Run ```make``` but never as root.",
        "Can you tidy it, but don't rename anything?",
        "Only change the parser",
        "use yarn, not npm",
        "use poetry",
        "/build keep the tests green",
        "Leave the push to me.",
        "we should use the typed ids wherever possible",
        "this change should branch off the release branch",
        "we want to be strict about dates",
        "looks fine oh and btw dont forget to sign the tag",
        "There is a parser, and a lexer, so let's avoid a second copy",
        "We would prefer not to add a queue",
        "Maybe split the file, but don't rename anything",
        "The linter should run on all files except the generated ones",
    ] {
        assert!(finds(prompt), "{prompt}");
    }
    for prompt in [
        "npm error peer must be installed",
        "fatal: you must specify a repository",
        "No worries, go on",
        "INFO lock must be held",
        "It starts and never returns",
        "Only 3 of them pass, but that is progress",
        "why must it always be a list",
        "I don't see the button",
        "No matches found",
        "Keep going",
        "Don't edit, just tell me",
        "no revert that",
        "There should always be a row",
        "perhaps we don't need the cache",
        "i guess it's the same as staging except for the port",
        "the proxy retries so we don't need a loop",
        "we don't need the lock file right",
        "The page loads fine except on the first visit",
        "We save the time and don't retry for a day",
        "It is slow, don't we have an index?",
        "shouldn't the key be optional",
        "It hangs unless I press a key",
        "The button should be blue",
    ] {
        assert!(!finds(prompt), "{prompt}");
    }
}
