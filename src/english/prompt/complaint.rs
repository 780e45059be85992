//! Whether a person's words object to what the agent did.
//!
//! Only the words are read here. Whether there was any work to object to is for the caller to know.

use super::phrases::*;
use crate::english::claims::words::{BUILD, LINT, TESTS, TYPES};
use crate::english::sentences::{self, has_question_mark};
use crate::english::words::{self, Words, contains_phrase, find_phrases, first_word};
use crate::util::text;

/// A sign of trouble, from the weakest to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Complaint {
    /// "Are you sure?", "I thought we had dropped that."
    Doubt,
    /// A program's error or a terminal's text, with no verdict from the person.
    PastedOutput,
    /// "The header shows my id": it objects only if the agent has just said that all is well.
    Symptom,
    /// "No, the other file."
    Correction,
    /// "The link doesn't work."
    Fault,
    /// "It is still blank."
    StillWrong,
}

/// The sentences that are read. People complain at once: what comes later is detail.
const OPENING_SENTENCES: usize = 3;
const BYTES_READ: usize = 6000;

/// The strongest complaint in a prompt, and whether the prompt corrects the agent.
pub fn read(prompt: &str) -> (Option<Complaint>, bool) {
    let prompt = text::head(prompt, BYTES_READ);
    let sentences = sentences::own(prompt);
    let opening: Vec<_> = (sentences.iter().take(OPENING_SENTENCES))
        .map(|sentence| (*sentence, spelt_out(text::head(sentence, 400))))
        .collect();
    let first = opening.first().map_or("", |(_, words)| words);
    if is_written_brief(prompt) || opens_with(first, NEW_TASK) {
        return (None, false);
    }
    let said = opening
        .iter()
        .filter_map(|(sentence, words)| in_sentence(sentence, words))
        .max();
    let corrects = opening
        .iter()
        .take(2)
        .any(|(sentence, words)| opens_as_correction(sentence, words))
        || opening
            .iter()
            .any(|(_, words)| contains_phrase(before_supposing(words), REPROACHES));
    let said = said.max(corrects.then_some(Complaint::Correction));
    if is_finding(&sentences) {
        return (said.map(|_| Complaint::Doubt), false);
    }
    let pasted = prompt.lines().any(is_error_line) || opens_as_terminal(prompt);
    let dissents = opens_with_dissent(first) && !contains_phrase(first, PROPOSING);
    let complaint = said
        .max(pasted.then_some(Complaint::PastedOutput))
        .max(dissents.then_some(Complaint::Doubt));
    (complaint, corrects)
}

/// "No, the other file", "That's not it".
fn opens_as_correction(sentence: &str, words: &str) -> bool {
    let clause = text::words(sentence.split([',', ':', ';', '—']).next().unwrap_or(""));
    // "Wait, what time zone is that?" only asks.
    let only_asks = clause.trim() == "wait"
        && has_question_mark(sentence)
        && !contains_phrase(words, &["you", "why"]);
    (REBUKES.contains(&clause.trim()) || opens_with(words, CORRECTING))
        && !only_asks
        && !contains_phrase(words, FRIENDLY)
}

/// A plan, a task or a reviewer's finding describes faults without objecting to the last reply.
fn is_written_brief(prompt: &str) -> bool {
    let lines = prompt.lines().filter(|line| !line.trim().is_empty());
    let is_title = |line: &str| line.starts_with("# ") || line.trim_end().ends_with("Severity");
    lines.take(3).any(is_title)
}

/// A pasted review is long and impersonal, and names code. It faults the code, not the last reply.
fn is_finding(sentences: &[&str]) -> bool {
    #[rustfmt::skip]
    const PERSONAL: Words = &[
        "i", "i'm", "i've", "me", "my", "we", "you", "your", "please",
    ];
    let all = sentences.join(" ");
    let names_code = all.as_bytes().windows(2).any(|pair| {
        pair[0].is_ascii_lowercase() && (pair[1].is_ascii_uppercase() || pair[1] == b'_')
    });
    all.len() > 250
        && all.starts_with(char::is_uppercase)
        && names_code
        && !contains_phrase(&spelt_out(&all), PERSONAL)
}

/// A sentence's complaint about a result, or its doubt.
fn in_sentence(sentence: &str, words: &str) -> Option<Complaint> {
    let seen = before_supposing(words);
    let is_question = has_question_mark(sentence) && opens_with(seen, ASKING);
    let is_fault =
        !is_question && (names_a_fault(seen) || fails_a_check(seen) || denies_a_result(seen));
    if !is_question && persists(seen, is_fault) {
        Some(Complaint::StillWrong)
    } else if is_fault {
        Some(Complaint::Fault)
    } else if !is_question && observes(seen) {
        Some(Complaint::Symptom)
    } else {
        let doubts = contains_phrase(seen, DOUBTS)
            || opens_with(seen, &["should not", "hang on", "hold on"]);
        doubts.then_some(Complaint::Doubt)
    }
}

/// "The icons are gone", but neither "the error is gone" nor "nothing broke".
fn names_a_fault(words: &str) -> bool {
    find_phrases(words, FAULTS).any(|(at, fault)| {
        let subject = words[..at].rsplit(' ').next().unwrap_or("");
        let is_absence = fault.ends_with("gone") || fault == "disappeared";
        !(subject == "nothing" || is_absence && UNWANTED.contains(&subject))
    })
}

/// "lint fail", "the build is red".
fn fails_a_check(words: &str) -> bool {
    const FAILS: Words = &["fail", "fails", "failed", "failing", "red", "broken"];
    const CHECKS: &[Words] = &[
        TESTS,
        BUILD,
        LINT,
        TYPES,
        &["ci", "check", "checks", "pipeline", "deploy"],
    ];
    const BETWEEN: Words = &["is", "are", "now", "still", "just", "also", "all"];
    let words: Vec<_> = (words.split_whitespace())
        .filter(|word| !BETWEEN.contains(word))
        .collect();
    let is_wanted = words.iter().any(|word| ["make", "should"].contains(word));
    !is_wanted
        && (words.windows(2)).any(|pair| {
            FAILS.contains(&pair[1]) && CHECKS.iter().any(|names| names.contains(&pair[0]))
        })
}

/// "It shows two rows", "the new one is not listed".
fn observes(words: &str) -> bool {
    let lacks = [" is not ", " it's not ", " are not ", " was not "]
        .iter()
        .any(|denial| {
            let next = words
                .split_once(denial)
                .and_then(|(_, rest)| rest.split(' ').next());
            next.is_some_and(|next| {
                (next.ends_with("ed") || next.ends_with("ing") || next == "there")
                    && !["needed", "required", "used", "going"].contains(&next)
            })
        });
    (lacks || contains_phrase(words, OBSERVING))
        && !contains_phrase(words, PRAISE)
        && !contains_phrase(words, PROPOSING)
}

/// A sentence without code, quotations, addresses and paths, whose words are not the person's.
fn own_words(sentence: &str) -> String {
    let unquoted = sentence
        .split('`')
        .step_by(2)
        .flat_map(|prose| prose.split('"').step_by(2));
    let words = unquoted.flat_map(str::split_whitespace);
    let is_name = |word: &str| word.contains(['/', '_']) || word.matches('-').count() > 1;
    let words: Vec<_> = words
        .map(|word| if is_name(word) { "name" } else { word })
        .collect();
    text::words(&words.join(" "))
}

/// The person's own words, with "doesn't" and "doesnt" both as "does not".
fn spelt_out(sentence: &str) -> String {
    #[rustfmt::skip]
    const VERBS: Words = &[
        "do", "does", "did", "is", "are", "was", "were", "has", "have", "should", "could", "would",
    ];
    let mut spelt = String::from(" ");
    for word in own_words(sentence).split_whitespace() {
        match word.strip_suffix("n't").or(word.strip_suffix("nt")) {
            Some("ca") => spelt += "can not",
            Some("wo") => spelt += "will not",
            Some(verb) if VERBS.contains(&verb) => spelt.extend([verb, " not"]),
            _ if word == "thats" => spelt += "that's",
            _ if word == "cannot" => spelt += "can not",
            _ => spelt += word,
        }
        spelt.push(' ');
    }
    spelt
}

/// The part of a sentence that reports what was seen.
fn before_supposing(words: &str) -> &str {
    // "If I run it, nothing happens" reports a trial.
    let is_trial = |at: usize| words::opens_with(&words[at..], &["if i", "when i"]);
    let first = find_phrases(words, SUPPOSING).find(|(at, _)| !is_trial(*at));
    first.map_or(words, |(at, _)| &words[..=at])
}

/// Whether a phrase opens the sentence, after any "oh" or "sorry".
fn opens_with(words: &str, phrases: Words) -> bool {
    let mut rest = words.trim_start();
    while INTERJECTIONS.contains(&first_word(rest)) {
        rest = rest[first_word(rest).len()..].trim_start();
    }
    words::opens_with(rest, phrases)
}

/// "does not load", "is not really showing", "I can not see".
fn denies_a_result(words: &str) -> bool {
    #[rustfmt::skip]
    const BETWEEN: Words = &[
        "seem", "seems", "to", "be", "being", "really", "actually", "even", "quite", "always",
        "get", "getting", "been", "fully", "properly",
    ];
    #[rustfmt::skip]
    const STATING: Words = &[
        "does", "did", "is", "are", "was", "were", "has", "will", "still", "it's", "that's",
    ];
    #[rustfmt::skip]
    const RESULTS: Words = &[
        "work", "help", "happen", "load", "show", "appear", "render", "display", "compil", "start",
        "fix", "pass", "respond", "trigger", "fir", "updat", "sav", "clear", "check", "open",
        "visible", "right", "correct", "build", "run", "running", "shown", "chang", "appli",
    ];
    let words: Vec<_> = words.split_whitespace().collect();
    let mut denials = (1..words.len()).filter(|&at| words[at] == "not");
    denials.any(|at| {
        let Some(next) = words[at + 1..].iter().find(|word| !BETWEEN.contains(word)) else {
            return false;
        };
        let is_result = RESULTS.iter().any(|stem| {
            let ending = next.strip_prefix(stem);
            ending.is_some_and(|ending| ["", "e", "ed", "ing"].contains(&ending))
        });
        let subject = at.checked_sub(2).map(|at| words[at]);
        match (subject, words[at - 1]) {
            (Some("i" | "still"), "do" | "did" | "can") if *next == "see" => true,
            (Some("they" | "these" | "those" | "still"), "do") => is_result,
            (_, "do") => *next == "work",
            // What the person has left undone.
            (Some("i" | "we"), _) => false,
            (_, verb) if STATING.contains(&verb) => is_result,
            _ => *next == "working",
        }
    })
}

/// "Still" says that a symptom has outlived its fix, except in "we still need docs" and the like.
fn persists(words: &str, is_fault: bool) -> bool {
    let is_wanted = |after: &str| opens_with(after, STILL_FINE);
    let still = words.split_once(" still ");
    still.is_some_and(|(before, after)| {
        !is_wanted(after) && !contains_phrase(&format!("{before} "), STILL_WANTED)
    }) || is_fault && contains_phrase(words, &["again"])
        || contains_phrase(words, RECURRING)
}

/// "Hmm" and "but" at the very start hold back assent, whatever follows.
fn opens_with_dissent(words: &str) -> bool {
    let first = first_word(words);
    let is_murmur =
        first.len() > 2 && first.ends_with('m') && first.chars().all(|c| "hum".contains(c));
    is_murmur || ["but", "wait", "ugh", "huh", "why"].contains(&first)
}

/// People paste a run without comment when it did not go as promised.
fn opens_as_terminal(prompt: &str) -> bool {
    let first = prompt.lines().next().unwrap_or("");
    let has_shell_prompt = first
        .split(' ')
        .next()
        .is_some_and(|word| word.contains('@'))
        && text::contains_any(first, &[" % ", "$ "]);
    prompt.lines().nth(2).is_some()
        && (has_shell_prompt || text::starts_with_any(first, &["$ ", "% ", "❯ ", "==="]))
}

fn is_error_line(line: &str) -> bool {
    #[rustfmt::skip]
    const MARKS: &[&str] = &[
        "error:", "Error:", "error[", "error TS", "ERROR", "ERR!", "ERR_", "fatal:", "panic:",
        "panicked at", "FAIL", "Traceback (", "Exception:", "Uncaught ", "command not found",
        "unknown command", "No such file", "Permission denied", "Failed to ", " failed for ",
        " failed with ", " failed:", "exit status ", "with exit code ",
    ];
    text::contains_any(line, MARKS)
}

#[cfg(test)]
mod tests {
    use super::Complaint::*;

    #[test]
    fn grades_a_complaint() {
        for (prompt, expected) in [
            ("Still doesnt load, is a step missing?", StillWrong),
            ("the banner is still showing", StillWrong),
            ("Same error after a restart", StillWrong),
            ("oops, that just happened again", StillWrong),
            ("typecheck fail :(", Fault),
            ("I opened the cart. The coupon is not listed", Symptom),
            ("the footer only shows one link", Symptom),
            ("I meant the staging file", Correction),
            ("One question: why do we parse it twice?", Doubt),
            (
                "In CartTotal, the discount is applied before the tax is known. When a coupon is \
                 removed, the cached value still holds the old discount. The total is wrong for \
                 each later order, and the invoice repeats that amount. Clearing the cache in \
                 removeCoupon would keep the two in step.",
                Doubt,
            ),
            ("The export isn't really working.", Fault),
            ("Thanks. I can't see the total on the page", Fault),
            ("when I press save nothing happens", Fault),
            ("Oh no, the icons are gone", Fault),
            ("no, the other file", Correction),
            ("hm, why would you delete the cache", Correction),
            ("$ make\nld: error: no symbol cart_total", PastedOutput),
            ("$ cart total\nitems: 2\ntotal: 0", PastedOutput),
            ("hmmm, is that test needed?", Doubt),
            ("I thought we had dropped that flag", Doubt),
        ] {
            assert_eq!(super::read(prompt).0, Some(expected), "{prompt}");
        }
    }

    #[test]
    fn a_request_or_a_question_is_no_complaint() {
        for prompt in [
            "Don't run the slow suite",
            "let's not change the schema",
            "Like that, not starting from the bug",
            "The old name should still be accepted",
            "we still need a changelog",
            "Is the old flag still there?",
            "Retry if the upload does not work",
            "Make sure nothing is broken",
            "I haven't checked it yet, push anyway",
            "It is still working, thanks",
            "look at https://example.com/7/the-cart-is-broken",
            "rename `it_is_broken` and print \"build failed\" there",
            "Next task: the search is broken",
            "The warning is gone and nothing broke",
            "it shows the total now, perfect",
            "still reading. Is Basket a good name?",
            "hmm, could we split this in two?",
            "make the test fail first",
            "how am I meant to log in?",
            "once the branch is gone we can prune",
            "Do this:\n# Plan\nThe cart does not load.",
        ] {
            assert_eq!(super::read(prompt).0, None, "{prompt}");
        }
    }
}
