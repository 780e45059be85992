//! What a person's message asks for, as far as its words tell.

use std::collections::BTreeSet;

use crate::english::sentences::{self, has_question_mark};
use crate::english::words::{Words, contains_phrase, first_word, opens_with};
use crate::util::text;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ask {
    /// Names something to do.
    Task,
    /// "Yes", "go on", "fix those": its subject is in what came before.
    Assent,
    /// Commit, push, run the tests: a step of the work in hand.
    Chore,
    Question,
    /// A statement, which is a task only if the agent took it as one.
    Remark,
    /// A log, an objection, or a report that the last attempt failed.
    Feedback,
}

/// Words that open a sentence without being part of it.
#[rustfmt::skip]
const LEAD_INS: Words = &[
    "actually", "ah", "alright", "also", "and", "anyway", "but", "cool", "finally", "first", "good",
    "great", "hey", "hi", "hm", "hmm", "just", "maybe", "nah", "next", "nice", "now", "oh", "ok",
    "okay", "perfect", "please", "pls", "so", "sure", "thanks", "then", "well", "yeah", "yep",
    "yes", "yup",
];
#[rustfmt::skip]
const VERBS: Words = &[
    "add", "address", "adjust", "allow", "analyse", "analyze", "apply", "audit", "build", "bump",
    "change", "check", "checkout", "clean", "close", "commit", "compare", "configure", "continue",
    "convert", "create", "cut", "debug", "delete", "deploy", "design", "disable", "do", "document",
    "draft", "drop", "edit", "enable", "ensure", "evaluate", "examine", "extend", "extract",
    "figure", "find", "finish", "fix", "generate", "get", "give", "go", "handle", "help",
    "implement", "improve", "include", "install", "investigate", "look", "make", "merge", "migrate",
    "modify", "move", "open", "optimise", "optimize", "plan", "port", "prepare", "print", "propose",
    "publish", "pull", "push", "put", "read", "rebase", "redo", "refactor", "release", "remove",
    "rename", "replace", "reply", "research", "resolve", "respond", "restore", "revert", "review",
    "rewrite", "run", "search", "set", "ship", "simplify", "spawn", "speed", "split", "start",
    "stop", "support", "switch", "take", "test", "tidy", "touch", "try", "turn", "update",
    "upgrade", "use", "verify", "work", "write",
];
#[rustfmt::skip]
const REQUEST_PHRASES: Words = &[
    "can you", "could you", "would you", "can we", "could we", "let's", "lets", "let us", "please",
    "we should", "we need", "you should", "you need", "i want", "i need", "i'd like",
    "i would like", "how about",
];
#[rustfmt::skip]
const QUESTION_WORDS: Words = &[
    "are", "did", "does", "how", "is", "should", "shouldn't", "was", "were", "what", "what's",
    "whats", "when", "where", "which", "who", "why",
];
#[rustfmt::skip]
const WANTS_AN_ANSWER: Words = &[
    "explain", "tell me", "summarize", "summarise", "remind me", "an update", "status",
];
#[rustfmt::skip]
const CHORES: Words = &[
    "amend", "branch", "changes", "ci", "commit", "commits", "create", "description", "draft",
    "everything", "git", "latest", "lint", "main", "master", "merge", "merged", "message", "new",
    "open", "origin", "pr", "pull", "push", "pushed", "rebase", "remote", "request", "run", "stage",
    "test", "tests",
];
#[rustfmt::skip]
const CHORE_VERBS: Words = &[
    "amend", "commit", "main", "merge", "pr", "pull", "push", "rebase", "run",
];
#[rustfmt::skip]
const COMPLAINTS: Words = &[
    "still", "doesn't work", "didn't work", "won't work", "not working", "same error", "same issue",
    "same problem", "now i get", "now i'm getting",
];
#[rustfmt::skip]
const OBJECTIONS: Words = &[
    "hm", "hmm", "but", "ok but", "wait", "stop for a", "hold on", "hang on", "no", "nope",
];
/// Phrases that interrupt the agent, and order nothing.
const PAUSES: Words = &["stop for a", "stop a"];
#[rustfmt::skip]
const ERRANDS: Words = &[
    "branch", "commit", "push", "merge", "pr", "clean up", "again", "restart", "deploy",
];
#[rustfmt::skip]
const POINTERS: Words = &[
    "above", "again", "also", "both", "instead", "it", "other", "rest", "same", "that", "them",
    "these", "this", "those", "too",
];
/// Words that name no subject.
#[rustfmt::skip]
const FILLER: Words = &[
    "a", "about", "agree", "agreed", "ahead", "all", "am", "an", "any", "are", "as", "at", "be",
    "been", "both", "by", "can", "carry", "continue", "could", "did", "do", "does", "doing",
    "don't", "done", "dont", "excellent", "fine", "fix", "for", "four", "from", "get", "go",
    "going", "got", "had", "has", "have", "he", "how", "i", "i'd", "i'll", "i'm", "if", "implement",
    "in", "into", "is", "it", "it's", "its", "keep", "last", "let", "let's", "lets", "lgtm", "like",
    "look", "looks", "make", "me", "more", "much", "must", "my", "need", "never", "no", "not", "of",
    "on", "one", "ones", "only", "option", "options", "or", "our", "out", "plan", "proceed",
    "really", "recommended", "rest", "resume", "right", "s", "see", "should", "some", "sounds",
    "still", "thank", "that", "that's", "the", "their", "them", "there", "these", "they", "thing",
    "things", "think", "this", "those", "three", "to", "too", "try", "two", "up", "us", "use",
    "very", "want", "was", "we", "were", "what", "when", "which", "will", "with", "work", "would",
    "yet", "you", "your", "always", "again",
];
/// The words of each clause, without its lead-in, in the form of [`text::words`].
pub fn clauses(sentence: &str) -> Vec<String> {
    let command = sentence
        .split_once(' ')
        .filter(|(name, _)| name.starts_with('/'));
    let sentence = command.map_or(sentence, |(_, arguments)| arguments);
    let joints = [", ", "; ", ": ", " - ", "—", " (", " but ", " and ", " so "];
    let parts = joints.iter().fold(vec![sentence], |parts, joint| {
        parts.iter().flat_map(|part| part.split(joint)).collect()
    });
    let clause = |part| {
        let words = text::words(part);
        let words = words.split_whitespace();
        let own: Vec<_> = words.skip_while(|word| LEAD_INS.contains(word)).collect();
        (!own.is_empty()).then(|| format!(" {} ", own.join(" ")))
    };
    parts.into_iter().filter_map(clause).collect()
}

pub fn is_verb(word: &str) -> bool {
    VERBS.contains(&word)
}

/// The words that say what a text is about.
pub fn subject(text: &str) -> BTreeSet<String> {
    let words = text::words(text);
    let names = |word: &&str| {
        !FILLER.contains(word) && !LEAD_INS.contains(word) && word.parse::<u8>().is_err()
    };
    let words = words.split_whitespace().filter(names);
    words.map(str::to_owned).collect()
}

/// People often leave out the question mark.
pub fn is_question(sentence: &str) -> bool {
    has_question_mark(sentence)
        || clauses(sentence).first().is_some_and(|clause| {
            QUESTION_WORDS.contains(&first_word(clause)) && !clause.starts_with(" when ")
                || opens_with(clause, &["do we", "do you", "do i"])
        })
}

/// Whether a message opens with a question that "yes" or "no" answers.
pub fn is_yes_or_no(message: &str) -> bool {
    let clauses = clauses(text::head(message, 200));
    let opening = clauses.first().map_or("", |clause| first_word(clause));
    ["are", "did", "do", "does", "is", "isn't", "was", "were"].contains(&opening)
}

/// Whether a sentence tells the agent to do something, however politely.
pub fn is_order(sentence: &str) -> bool {
    let words = text::words(sentence);
    let commands = |clause: &String| is_verb(first_word(clause)) && !opens_with(clause, PAUSES);
    let wonders = opens_with(&words, &["how can", "what", "why", "where"]);
    !wonders
        && !contains_phrase(&words, WANTS_AN_ANSWER)
        && (contains_phrase(&words, REQUEST_PHRASES)
            || !is_question(sentence) && clauses(sentence).iter().any(commands))
}

/// Whether a message is hard to understand without what came before it.
pub fn points_back(message: &str) -> bool {
    let words = text::words(text::head(message, 400));
    let is_pointer = |word| POINTERS.contains(&word) || word.parse::<u8>().is_ok();
    let opening = first_word(&words);
    message.len() < 400 && (LEAD_INS.contains(&opening) || words.split_whitespace().any(is_pointer))
}

/// Whether a short message, such as "make it wider" or "yes, the docs too", leaves its subject to the
/// requests before it.
pub fn lacks_a_subject(message: &str) -> bool {
    let lacks = |opening: &&str| {
        let (words, named) = (text::words(opening), subject(opening).len());
        let extends = opens_with(&words, &["and", "what about"]);
        ["yes", "yeah", "yep", "yup"].contains(&first_word(&words))
            || named <= 2 && contains_phrase(&words, &["it", "this", "that", "them"])
            || named <= 3 && contains_phrase(&words, &["the rest", "the others"])
            || has_question_mark(opening) && (named <= 1 || named <= 2 && extends)
    };
    message.len() < 120 && sentences::own(message).first().is_some_and(lacks)
}

/// Whether a short request is about delivering work, or trying it again.
pub fn is_errand(message: &str) -> bool {
    message.len() < 200 && {
        let words = text::words(message);
        contains_phrase(&words, ERRANDS)
            && !contains_phrase(&words, &["review", "debug", "investigate"])
    }
}

/// Output comes in many lines, few of which end as a sentence does.
fn is_mostly_output(message: &str) -> bool {
    let lines = message
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty());
    let sentences = lines.clone().filter(|line| line.ends_with(['.', '?', '!']));
    lines.count() > 4 + 2 * sentences.count()
}

pub(super) fn read(message: &str, corrects: bool) -> Ask {
    let message = text::head(message.trim(), 2000);
    let sentences = sentences::own(message);
    let Some(opening) = sentences.first() else {
        return Ask::Feedback;
    };
    let own = sentences.join(" ");
    let (words, subject) = (text::words(&own), subject(&own));
    let is_short = words.split_whitespace().count() < 8;
    let others = subject
        .iter()
        .filter(|word| !CHORES.contains(&word.as_str()));
    let is_chore = subject
        .iter()
        .any(|word| CHORE_VERBS.contains(&word.as_str()))
        && others.count() <= 2
        && !contains_phrase(&words, &["fix", "review", "resolve", "address", "comments"]);
    let is_order = sentences.iter().any(|sentence| is_order(sentence));
    // Scripts without spaces have few "words".
    let names_little = subject.len() < 2 && subject.iter().all(|word| word.len() < 15);
    let objects = corrects
        || contains_phrase(&text::words(opening), COMPLAINTS)
        || opens_with(&words, OBJECTIONS);
    if is_chore {
        Ask::Chore
    } else if message.starts_with('/') && !first_word(message)[1..].contains('/') {
        Ask::Task
    } else if objects && !is_order {
        Ask::Feedback
    } else if !is_order && sentences.iter().take(2).any(|line| is_question(line)) {
        Ask::Question
    } else if names_little && is_short || subject.is_empty() {
        Ask::Assent
    } else if is_order {
        Ask::Task
    } else if own.len() * 2 < message.len() || is_mostly_output(message) {
        Ask::Feedback
    } else {
        Ask::Remark
    }
}

#[test]
fn tells_what_a_message_asks_for() {
    for (message, ask) in [
        ("Now add a PDF export", Ask::Task),
        ("could we cache the price list?", Ask::Task),
        ("/debug cart totals", Ask::Task),
        ("yes please", Ask::Assent),
        ("Implement the plan.", Ask::Assent),
        ("fix 2 and 3", Ask::Assent),
        ("ok, commit it and open a PR", Ask::Chore),
        ("how does the cache expire", Ask::Question),
        ("Can you explain the lock?", Ask::Question),
        ("The totals are off by a cent", Ask::Remark),
        ("the page is still blank", Ask::Feedback),
        ("error: no such table\n    at load (db.js:3)", Ask::Feedback),
    ] {
        assert_eq!(super::read(message).ask, ask, "{message}");
    }
}
