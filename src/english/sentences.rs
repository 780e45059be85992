//! Where a sentence ends, and which sentences of a message are the writer's own.

use crate::util::text;

/// A line's sentences. None ends inside code or a quotation.
pub fn split(line: &str) -> impl Iterator<Item = &str> {
    // A mark that is never closed encloses nothing.
    let pairs =
        [('`', '`'), ('"', '"'), ('“', '”')].map(|(open, close)| (open, close, line.rfind(close)));
    let mut closer = None;
    let ends = line.char_indices().filter_map(move |(at, c)| {
        if closer.is_some() {
            closer.take_if(|close| *close == c);
            return None;
        }
        let opened = pairs
            .iter()
            .find(|(open, _, last)| *open == c && *last > Some(at));
        closer = opened.map(|(_, close, _)| *close);
        matches!(c, '.' | '!' | '?').then(|| end_after(line, at))?
    });
    let mut start = 0;
    let pieces = ends
        .chain([line.len()])
        .map(move |end| line[std::mem::replace(&mut start, end)..end].trim());
    pieces.filter(|sentence| !sentence.is_empty())
}

/// What may close a sentence after its last mark: "**Done.**"
const EMPHASIS: [char; 2] = ['*', '_'];

/// Where the sentence ends, if the punctuation at `mark` ends one.
fn end_after(line: &str, mark: usize) -> Option<usize> {
    let (before, after) = line.split_at(mark + 1);
    let after = after.trim_start_matches(EMPHASIS);
    let next = after.strip_prefix(char::is_whitespace)?;
    let is_abbreviation = ["e.g.", "i.e.", "vs."]
        .iter()
        .any(|short| before.ends_with(short))
        || before.ends_with("etc.") && !next.starts_with(char::is_uppercase);
    (!is_abbreviation).then_some(line.len() - after.len())
}

pub fn has_question_mark(sentence: &str) -> bool {
    let sentence = sentence.trim_end().trim_end_matches(EMPHASIS);
    sentence.ends_with('?') || sentence.ends_with("?!")
}

/// A message's sentences, without fenced, quoted or pasted text.
pub fn own(message: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut closer: Option<String> = None;
    let unpaired_quotes = message.matches(QUOTES).count() < 2;
    for mut line in message.lines() {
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

/// A line without the mark of a list's item or a heading.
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
    #[rustfmt::skip]
    const LABELS: &[&str] = &[
        "error:", "error[", "warning:", "note:", "help:", "hint:", "fatal:", "panic:", "remote:",
        "npm error", "npm ERR!", "npm warn", "npm WARN",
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

#[test]
fn a_sentence_ends_outside_code_quotations_and_abbreviations() {
    for sentences in [
        &["**Done.**", "Is cart.py next?", "Yes!"][..],
        &[
            "Run `ruff check . --fix` first.",
            "It says \"No. Retry\" then.",
        ],
        &[
            "A 5\" screen.",
            "Ask Bo, e.g. by mail, etc.",
            "Cut, paste etc. as needed",
        ],
    ] {
        assert_eq!(split(&sentences.join(" ")).collect::<Vec<_>>(), sentences);
    }
}

#[test]
fn skips_fenced_and_pasted_text() {
    let prompt = "One, e.g. this. Two: ```\nnever\n```\n> must\n2026-01-01T00:00:00 only\n\
                      <pasted_content id=1>\nbut\n</pasted_content>\n- Three";
    assert_eq!(own(prompt), ["One, e.g. this.", "Two:", "Three"]);
}
