//! Whether a sentence lays down a rule. English only.
//!
//! The same words describe as often as they prescribe ("it never loads", "only 3 pass"), so most
//! count only where they open a clause, as an order does.

use super::asks::{self, says};
use crate::util::text;

/// From the least sure to the surest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Force {
    /// "Keep it simple", "we don't need a flag".
    Preference,
    /// "Totals must be in cents."
    Requirement,
    /// "Never push."
    Order,
    /// The likeliest to be lost in a summary.
    Exception,
}

const EXCEPTIONS: &str = "exception is|one exception|an exception for|exception of|except|unless";
const ORDERS: &str = "never|always|don't|dont|do not|avoid|under no circumstances|from now on|\
    going forward|in future|in the future|stay away|stick to|stick with";
const REQUIREMENTS: &str = "must|mustn't|not allowed|off limits|should not|shouldn't|\
    should never|should always|should only|should stay|should remain|has to stay|have to stay|\
    needs to stay|may only|you can't|you cannot";
const PREFERENCES: &str = "keep|leave|remember to|prefer|not use|not add|not change|not touch";
const WISHES: &str = "i don't want|we don't want|i do not want|we don't need|we do not need|\
    no need for|no need to|i prefer|i'd prefer|i would prefer|i'd rather|like to keep|\
    want to keep|should keep|without changing|without touching|without breaking|without adding|\
    without modifying|without asking";
/// What stands before an order without changing it.
const SUBJECTS: &[&str] = &[" let's ", " lets ", " make sure you ", " make sure to "];
/// The same words where they state no rule.
const IDIOMS: &str = "never mind|don't know|dont know|don't think|don't see|don't understand|\
    don't get|don't worry|don't care|don't have|don't remember|must have been|must be a|\
    must be something|shouldn't be hard|shouldn't we|keep going|keep working|keep it up|\
    keep getting|keep seeing|leave a|try except|no problem|no worries|no thanks|no idea|no rush|\
    no such|no longer|no luck|no wait|no i|no it|no it's|no that|no that's|no the|no this|no we|\
    no you|no let's|no just|no use";

/// How the sentence binds the agent, and the words that show it.
pub fn read(sentence: &str) -> Option<(Force, &'static str)> {
    let words = text::words(sentence);
    let mut clauses = asks::clauses(sentence);
    if asks::is_question(sentence) {
        // "Can you tidy it, but don't rename anything?" holds an order.
        return opening(clauses.get(1..)?, ORDERS).map(|cue| (Force::Order, cue));
    }
    if words.split_whitespace().count() < 2 {
        return None;
    }
    clauses.retain(|clause| !says(clause, IDIOMS));
    let anywhere = |cues: &'static str| {
        let is_said = |cue: &&str| clauses.iter().any(|clause| says(clause, cue));
        cues.split('|').find(is_said)
    };
    let order = opening(&clauses, ORDERS).or_else(|| limit(sentence, &clauses));
    let found = [
        (Force::Exception, anywhere(EXCEPTIONS)),
        (Force::Order, order),
        (Force::Requirement, anywhere(REQUIREMENTS)),
        (Force::Preference, opening(&clauses, PREFERENCES)),
        (Force::Preference, anywhere(WISHES)),
    ];
    let mut found = found.into_iter();
    found.find_map(|(force, cue)| Some((force, cue?)))
}

/// Whether the sentence gives an order, whatever else it holds.
pub fn is_firm(sentence: &str) -> bool {
    let clauses = asks::clauses(sentence);
    let first = clauses.get(..1).unwrap_or(&[]);
    opening(first, ORDERS).is_some() || limit(sentence, first).is_some_and(|cue| cue != "no")
}

/// The cue that opens one of the clauses, and is followed by something.
fn opening(clauses: &[String], cues: &'static str) -> Option<&'static str> {
    cues.split('|').find(|cue| {
        clauses.iter().any(|clause| {
            let bare = SUBJECTS.iter().find_map(|start| clause.strip_prefix(start));
            let rest = bare.unwrap_or(&clause[1..]).strip_prefix(cue);
            let next = rest.and_then(|rest| rest.strip_prefix(' ')?.split_whitespace().next());
            // "…and never returns" and "always failed" describe.
            next.is_some_and(|next| !matches!(*cue, "never" | "always") || !is_inflected(next))
        })
    })
}

fn is_inflected(verb: &str) -> bool {
    verb.ends_with('s') && !verb.ends_with("ss") || verb.ends_with("ed") && !verb.ends_with("eed")
}

/// Orders that are put without "never" or "don't".
fn limit(sentence: &str, clauses: &[String]) -> Option<&'static str> {
    let first = clauses.first()?;
    let is_short = first.split_whitespace().count() <= 4;
    // "No new dependencies." forbids, and "No, the other one" does not.
    let forbids = text::starts_with_any(sentence, &["No ", "no "])
        && first.starts_with(" no ")
        && !first.starts_with(" no need ")
        && !first.ends_with("ed ")
        && !says(first, "found|is|are|was");
    if forbids && is_short {
        return Some("no");
    }
    clauses.iter().find_map(|clause| {
        let (opener, rest) = clause.trim_start().split_once(' ')?;
        let second = rest.split(' ').next()?;
        let negates = says(&text::words(sentence), "not|don't|never|no|only|always");
        match opener {
            "only" if asks::is_verb(second) => Some("only"),
            "stop" if second.ends_with("ing") => Some("stop"),
            "make" if second == "sure" && negates => Some("make sure"),
            "use" if negates || says(rest, "instead of|rather than") => Some("use"),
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
        let sentences = crate::analysis::wording::sentences(prompt);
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
        "Leave the push to me.",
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
    ] {
        assert!(!finds(prompt), "{prompt}");
    }
}
