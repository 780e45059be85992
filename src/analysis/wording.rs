//! The few judgments about a person's words that need no model. English only.

use crate::hosts;
use crate::util::text::{self, has_phrase};

/// A prompt's sentences, without fenced, quoted or pasted text.
pub fn sentences(prompt: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut closer: Option<String> = None;
    let unpaired_quotes = prompt.matches(QUOTES).count() < 2;
    for mut line in prompt.lines() {
        loop {
            if let Some(end) = &closer {
                let Some((_, after)) = line.split_once(end.as_str()) else {
                    break;
                };
                line = after.trim_start_matches(['>', '`', '~', ' ']);
            }
            let fence = opening(line).filter(|(_, fence, _)| fence != QUOTES || !unpaired_quotes);
            let own = fence.as_ref().map_or(line, |(before, ..)| before);
            if !looks_pasted(own) {
                sentences.extend(split(without_bullet(own.trim())));
            }
            closer = None;
            let Some((_, fence, after)) = fence else {
                break;
            };
            closer = Some(fence);
            line = after;
        }
    }
    sentences
}

const QUOTES: &str = "\"\"\"";

/// Without the mark of a list's item or a heading.
fn without_bullet(line: &str) -> &str {
    let is_mark = |mark: &str| {
        let counter = mark.strip_suffix(['.', ')']);
        mark.chars().all(|c| "-*•#".contains(c))
            || counter.is_some_and(|counter| counter.len() == 1 || counter.parse::<u8>().is_ok())
    };
    line.split_once(' ')
        .filter(|(mark, _)| is_mark(mark))
        .map_or(line, |(_, item)| item.trim_start())
}

/// If a fence or a pasted block opens here: the text before it, its closer, and the text after it.
fn opening(line: &str) -> Option<(&str, String, &str)> {
    for mark in ['`', '~', '"'] {
        if let Some(at) = line.find(&mark.to_string().repeat(3)) {
            let after = line[at..].trim_start_matches(mark);
            return Some((
                &line[..at],
                line[at..line.len() - after.len()].to_owned(),
                after,
            ));
        }
    }
    let (before, tag) = line.split_once('<').filter(|(_, tag)| {
        text::starts_with_any(tag, &["paste", "document", "system-reminder", "ide_"])
    })?;
    Some((before, format!("</{}", tag.split([' ', '>']).next()?), tag))
}

fn looks_pasted(line: &str) -> bool {
    let trimmed = line.trim();
    let bullet = without_bullet(trimmed) != trimmed && !trimmed.starts_with('#');
    let indented = (line.starts_with("    ") || line.starts_with('\t')) && !bullet;
    let symbols = trimmed
        .bytes()
        .filter(|byte| b"{}[]()<>=;|\\$".contains(byte))
        .count();
    indented
        || looks_logged(trimmed)
        || symbols * 8 > trimmed.len()
        || text::starts_with_any(trimmed, &[">", "$ ", "//", "/*", "+ ", "@@", "|"])
        || trimmed.ends_with('{')
        || trimmed.ends_with('}') && text::contains_any(trimmed, &[" }", "\":", ";"])
}

fn looks_logged(line: &str) -> bool {
    const LABELS: &[&str] = &[
        "error:",
        "error[",
        "warning:",
        "note:",
        "help:",
        "hint:",
        "fatal:",
        "panic:",
        "remote:",
        "npm error",
        "npm ERR!",
        "npm warn",
        "npm WARN",
    ];
    let mut words = line.split_whitespace();
    let first = words.next().unwrap_or("").trim_matches(['[', ']']);
    let second = words.next().unwrap_or("");
    // "INFO logs must never…" is about a level.
    let level = text::starts_with_any(first, &["ERROR", "WARN", "INFO", "DEBUG", "TRACE", "FATAL"])
        && !text::starts_with_any(
            second,
            &[
                "log", "level", "lines", "messages", "mode", "output", "must", "should",
            ],
        );
    let time = first.len() > 7
        && first.starts_with(|c: char| c.is_ascii_digit())
        && first.contains([':', '-']);
    level || time || first.ends_with("Error:") || text::starts_with_any(line, LABELS)
}

fn split(line: &str) -> impl Iterator<Item = &str> {
    let ends = line.match_indices(['.', '!', '?']).map(|(at, _)| at + 1);
    let ends = ends.filter(|&end| {
        line[end..].starts_with(' ')
            && !["e.g.", "i.e.", "etc.", "vs."]
                .iter()
                .any(|short| line[..end].ends_with(short))
    });
    let mut start = 0;
    let pieces = ends
        .chain([line.len()])
        .map(move |end| line[std::mem::replace(&mut start, end)..end].trim());
    pieces.filter(|sentence| !sentence.is_empty())
}

/// Whether a prompt tells the agent that it got something wrong.
///
/// The words must open a sentence: "add an undo button" is no correction.
pub fn is_correction(prompt: &str) -> bool {
    const ALONE: &[&str] = &[
        "no",
        "nope",
        "wrong",
        "stop",
        "incorrect",
        "undo",
        "revert",
        "wait",
        "no no",
        "stop it",
        "stop that",
        "please stop",
    ];
    const OPENINGS: &[&str] = &[
        "that's not",
        "that is not",
        "this is not",
        "this isn't",
        "that isn't",
        "that's wrong",
        "that is wrong",
        "this is wrong",
        "wrong file",
        "not what i",
        "i said",
        "no revert",
        "i told you",
        "i didn't ask",
        "i did not ask",
        "i asked you",
        "why did you",
        "why are you",
        "you broke",
        "you forgot",
        "you missed",
        "you didn't",
        "you did not",
        "you were supposed",
        "you shouldn't",
        "undo that",
        "revert that",
        "don't do that",
        "stop doing",
        "that didn't work",
        "that doesn't work",
        "still broken",
        "still failing",
        "it still",
        "no don't",
        "no i",
        "no that",
        "no not",
    ];
    sentences(text::head(prompt, 400))
        .iter()
        .take(2)
        .any(|sentence| {
            let words = text::words(sentence);
            let clause = text::words(sentence.split([',', ':', ';', '—']).next().unwrap_or(""));
            let friendly = has_phrase(
                &words,
                &[
                    "thanks",
                    "thank you",
                    "that's fine",
                    "that's all",
                    "no problem",
                    "go ahead",
                    "go on",
                    "carry on",
                    "looks good",
                ],
            );
            // "Wait, what time zone is that?" only asks.
            let asks = clause.trim() == "wait"
                && sentence.ends_with('?')
                && !has_phrase(&words, &["you", "why"]);
            let opens = |opening: &&str| {
                words[1..]
                    .strip_prefix(opening)
                    .is_some_and(|rest| rest.starts_with(' '))
            };
            !friendly && !asks && (ALONE.contains(&clause.trim()) || OPENINGS.iter().any(opens))
        })
}

/// Whether a request says what it is about: two words that are not filler, or a file's name.
pub fn is_specific(request: &str) -> bool {
    const FILLER: &str = " \
        a about agent all an and any are asked assistant at be better can check code \
        continue could did do does for from get go goal going has have hello help helped \
        hey hi how i i'm in is issue issues it it's just keep let's like look make me my need \
        needed needs now of ok okay on or our out please problem problems s so some something \
        sort stuff task thanks that the them then there these they thing things this to up us \
        user want wanted wants was we were what with work working would yes you your fix \
        improve update handle ahead ";
    let request = text::head(request, 2000);
    let request = if request.starts_with('/') {
        request.split_once(' ').map_or("", |(_, args)| args)
    } else {
        request
    };
    let words = text::words(request);
    let specific = words
        .split_whitespace()
        .filter(|word| !FILLER.contains(&format!(" {word} ")) && hosts::named(word).is_none());
    // Scripts without spaces have few "words".
    specific
        .map(|word| {
            if word.is_ascii() {
                1
            } else {
                word.chars().count().div_ceil(4)
            }
        })
        .sum::<usize>()
        >= 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_a_correction_from_a_request() {
        for prompt in [
            "Wrong. Stop.",
            "no, the other file",
            "That's not what I asked for",
            "ok. You forgot the tests",
        ] {
            assert!(is_correction(prompt), "{prompt}");
        }
        for prompt in [
            "add an undo button",
            "Stop the server when tests end",
            "No problem, thanks",
            "No, go ahead",
            "Wait, what time zone is that in?",
            "note the wrong-answer page",
            "```\nwrong\n```",
        ] {
            assert!(!is_correction(prompt), "{prompt}");
        }
    }

    #[test]
    fn skips_fenced_and_pasted_text() {
        let prompt = "One, e.g. this. Two: ```\nnever\n```\n> must\n2026-01-01T00:00:00 only\n\
                      <pasted_content id=1>\nbut\n</pasted_content>\n- Three";
        assert_eq!(sentences(prompt), ["One, e.g. this.", "Two:", "Three"]);
    }

    #[test]
    fn a_goal_must_name_something() {
        assert!(is_specific("fix the login redirect") && is_specific("fix auth.py"));
        assert!(
            !is_specific("User asked for help with auth.")
                && !is_specific("fix it please")
                && !is_specific("/review")
        );
    }
}
