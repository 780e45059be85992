//! What a person's message asks for, as far as its words tell. English only.

use std::collections::BTreeSet;

use crate::analysis::wording;
use crate::util::text::{self, has_phrase};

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
const LEAD_INS: &str = "actually ah alright also and anyway but cool finally first good great hey \
    hi hm hmm just maybe nah next nice now oh ok okay perfect please pls so sure thanks then well \
    yeah yep yes yup";
const VERBS: &str = "add address adjust allow analyse analyze apply audit build bump change check \
    checkout clean close commit compare configure continue convert create cut debug delete deploy \
    design disable do document draft drop edit enable ensure evaluate examine extend extract figure \
    find finish fix generate get give go handle help implement improve include install \
    investigate look make merge migrate modify move open optimise optimize plan port prepare print \
    propose publish pull push put read rebase redo refactor release remove rename replace reply \
    research resolve respond restore revert review rewrite run search set ship simplify spawn \
    speed split start stop support switch take test tidy touch try turn update upgrade use verify work write";
const REQUEST_PHRASES: &str = "can you|could you|would you|can we|could we|let's|lets|let us|\
    please|we should|we need|you should|you need|i want|i need|i'd like|i would like|how about";
const QUESTION_WORDS: &str = "are did does how is should shouldn't was were what what's whats when where \
    which who why";
const WANTS_AN_ANSWER: &str = "explain|tell me|summarize|summarise|remind me|an update|status";
const CHORES: &str = "amend branch changes ci commit commits create description draft everything \
    git latest lint main master merge merged message new open origin pr pull push pushed rebase \
    remote request run stage test tests";
const CHORE_VERBS: &str = "amend commit main merge pr pull push rebase run";
const COMPLAINTS: &str = "still|doesn't work|didn't work|won't work|not working|same error|same issue|\
    same problem|now i get|now i'm getting";
const OBJECTIONS: &[&str] = &[
    " hm ",
    " hmm ",
    " but ",
    " ok but ",
    " wait ",
    " stop for a ",
    " hold on ",
    " hang on ",
    " i meant ",
    " no ",
    " nope ",
];
/// These interrupt the agent, and order nothing.
const PAUSES: &[&str] = &[" stop for a ", " stop a "];
const ERRANDS: &str = "branch|commit|push|merge|pr|clean up|again|restart|deploy";
const POINTERS: &str = "above again also both instead it other rest same that them these this \
    those too";
/// Words that name no subject.
const FILLER: &str = "a about agree agreed ahead all am an any are as at be been both by can \
    carry continue could did do does doing don't done dont excellent fine fix for four from get \
    go going got had has have he how i i'd i'll i'm if implement in into is it it's its keep last \
    let let's lets lgtm like look looks make me more much must my need never no not of on one \
    ones only option options or our out plan proceed really recommended rest resume right s see \
    should some sounds still thank that that's the their them there these they thing things \
    think this those three to too try two up us use very want was we were what when which will \
    with work would yet you your always again";

/// Whether a list of words between spaces holds this one.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Whether the output of [`text::words`] holds one of the phrases between bars.
pub fn says(words: &str, phrases: &str) -> bool {
    phrases
        .split('|')
        .any(|phrase| has_phrase(words, &[phrase]))
}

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
        let own: Vec<_> = words.skip_while(|word| is_among(word, LEAD_INS)).collect();
        (!own.is_empty()).then(|| format!(" {} ", own.join(" ")))
    };
    parts.into_iter().filter_map(clause).collect()
}

pub fn is_verb(word: &str) -> bool {
    is_among(word, VERBS)
}

fn first_word(words: &str) -> &str {
    words.split_whitespace().next().unwrap_or("")
}

/// The words that say what a text is about.
pub fn subject(text: &str) -> BTreeSet<String> {
    let words = text::words(text);
    let names = |word: &&str| {
        !is_among(word, FILLER) && !is_among(word, LEAD_INS) && word.parse::<u8>().is_err()
    };
    let words = words.split_whitespace().filter(names);
    words.map(str::to_owned).collect()
}

/// People often leave out the question mark.
pub fn is_question(sentence: &str) -> bool {
    sentence.ends_with('?')
        || clauses(sentence).first().is_some_and(|clause| {
            is_among(first_word(clause), QUESTION_WORDS) && !clause.starts_with(" when ")
                || text::starts_with_any(clause, &[" do we ", " do you ", " do i "])
        })
}

/// Whether a message opens with a question that "yes" or "no" answers.
pub fn is_yes_or_no(message: &str) -> bool {
    let clauses = clauses(text::head(message, 200));
    let opening = clauses.first().map_or("", |clause| first_word(clause));
    is_among(opening, "are did do does is isn't was were")
}

/// Whether a sentence tells the agent to do something, however politely.
pub fn is_order(sentence: &str) -> bool {
    let words = text::words(sentence);
    let commands =
        |clause: &String| is_verb(first_word(clause)) && !text::starts_with_any(clause, PAUSES);
    let wonders = text::starts_with_any(&words, &[" how can ", " what ", " why ", " where "]);
    !wonders
        && !says(&words, WANTS_AN_ANSWER)
        && (says(&words, REQUEST_PHRASES)
            || !is_question(sentence) && clauses(sentence).iter().any(commands))
}

/// Whether a message is hard to understand without what came before it.
pub fn points_back(message: &str) -> bool {
    let words = text::words(text::head(message, 400));
    let is_pointer = |word| is_among(word, POINTERS) || word.parse::<u8>().is_ok();
    let opening = first_word(&words);
    message.len() < 400 && (is_among(opening, LEAD_INS) || words.split_whitespace().any(is_pointer))
}

/// Whether a short message, such as "make it wider" or "yes, the docs too", leaves its subject to the
/// requests before it.
pub fn lacks_a_subject(message: &str) -> bool {
    let lacks = |opening: &&str| {
        let (words, named) = (text::words(opening), subject(opening).len());
        let extends = text::starts_with_any(&words, &[" and ", " what about "]);
        is_among(first_word(&words), "yes yeah yep yup")
            || named <= 2 && says(&words, "it|this|that|them")
            || named <= 3 && says(&words, "the rest|the others")
            || opening.ends_with('?') && (named <= 1 || named <= 2 && extends)
    };
    message.len() < 120 && wording::sentences(message).first().is_some_and(lacks)
}

/// Whether a short request is about delivering work, or trying it again.
pub fn is_errand(message: &str) -> bool {
    message.len() < 200 && {
        let words = text::words(message);
        says(&words, ERRANDS) && !says(&words, "review|debug|investigate")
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

impl Ask {
    pub fn of(message: &str) -> Self {
        let message = text::head(message.trim(), 2000);
        let sentences = wording::sentences(message);
        let Some(opening) = sentences.first() else {
            return Self::Feedback;
        };
        let own = sentences.join(" ");
        let (words, subject) = (text::words(&own), subject(&own));
        let is_short = words.split_whitespace().count() < 8;
        let others = subject.iter().filter(|word| !is_among(word, CHORES));
        let is_chore = subject.iter().any(|word| is_among(word, CHORE_VERBS))
            && others.count() <= 2
            && !says(&words, "fix|review|resolve|address|comments");
        let is_order = sentences.iter().any(|sentence| is_order(sentence));
        // Scripts without spaces have few "words".
        let names_little = subject.len() < 2 && subject.iter().all(|word| word.len() < 15);
        let objects =
            says(&text::words(opening), COMPLAINTS) || text::starts_with_any(&words, OBJECTIONS);
        if is_chore {
            Self::Chore
        } else if message.starts_with('/') && !first_word(message)[1..].contains('/') {
            Self::Task
        } else if objects && !is_order {
            Self::Feedback
        } else if !is_order && sentences.iter().take(2).any(|line| is_question(line)) {
            Self::Question
        } else if names_little && is_short || subject.is_empty() {
            Self::Assent
        } else if is_order {
            Self::Task
        } else if own.len() * 2 < message.len() || is_mostly_output(message) {
            Self::Feedback
        } else {
            Self::Remark
        }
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
        assert_eq!(Ask::of(message), ask, "{message}");
    }
}
